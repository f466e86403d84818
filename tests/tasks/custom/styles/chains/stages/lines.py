result = (
    items
    .merge(paid_orders, on='order_id')
    .merge(products, on='sku', how='left')
    .fillna({'discount': 0, 'category': 'other'})
    .loc[lambda d: d.qty > 0]
    .assign(net=lambda d: d.qty * d.price_cents / 100 * (1 - d.discount))
)
