result = (
    df
    .assign(month=lambda d: d.placed.dt.strftime('%Y-%m'))
    .groupby(['month', 'category'], as_index=False)
    .agg(net=('net', 'sum'), orders=('order_id', 'nunique'), units=('qty', 'sum'))
    .assign(per_order=lambda d: d.net / d.orders)
)
