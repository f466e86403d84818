result = (
    df
    .groupby('customer')
    .agg(net=('net', 'sum'), first_order=('placed', 'min'), last_order=('placed', 'max'))
    .reset_index()
    .assign(days_active=lambda d: (d.last_order - d.first_order).dt.days, big=lambda d: d.net >= 250)
)
