result = (
    df
    .assign(
        status=lambda d: d.status.str.strip().str.lower(),
        placed=lambda d: pd.to_datetime(d.placed),
        updated=lambda d: pd.to_datetime(d.updated),
    )
    .sort_values('updated')
    .drop_duplicates('order_id', keep='last')  # the export repeats edited orders
    .query("status != 'cancelled'")
    .loc[:, ['order_id', 'customer', 'placed', 'discount']]
)
