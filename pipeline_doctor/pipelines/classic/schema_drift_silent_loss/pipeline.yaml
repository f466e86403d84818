version: 1
name: schema_drift_silent_loss
description: Combines exports from the shop, the warehouse and the help desk into each store's daily margin.
parameters:
  pallet_charge: [4.5, 6.0, 7.5]
sources:
  orders:
    description: The shop's export, one row per order.
    key: [order_id]
    columns:
      order_id: Identifies the order.
      order_date: The day of the order, as YYYY-MM-DD.
      store: The store that made the sale.
      gross_amount: The order at list prices, in US dollars.
      discount: US dollars taken off by a voucher. Null if none was used.
  shipments:
    description: The warehouse's export, one row per parcel. An order that the customer collects has none.
    key: [parcel_id]
    columns:
      parcel_id: Identifies the parcel.
      order_id: The order it belongs to.
      carrier: "`post`, `courier` or `freight`."
      shipping_cost: What the carrier charged, in US dollars. Null if the carrier waived the charge.
  refunds:
    description: The help desk's export, one row per refund.
    key: [refund_id]
    columns:
      refund_id: Identifies the refund.
      order_id: The order it was given on.
      reason: "`returned`, `damaged` or `goodwill`."
      refund_amount: What was paid back, in US dollars.
stages:
  - id: load_orders
    inputs: [orders]
    code: stages/load_orders.py
    contract: {columns: [order_id, order_date, store, net_sales], not_null: [net_sales], unique: [order_id]}
  - id: load_shipments
    inputs: [shipments]
    code: stages/load_shipments.py
    contract: {not_null: [shipping], unique: [order_id], range: {shipping: [0, null]}}
  - id: load_refunds
    inputs: [refunds]
    code: stages/load_refunds.py
    contract: {not_null: [refunded], unique: [order_id], range: {refunded: [0, null]}}
  - id: order_margin
    inputs: [load_orders, load_shipments, load_refunds]
    code: stages/order_margin.sql
    contract: {not_null: [margin], unique: [order_id]}
  - id: daily_store_margin
    inputs: [order_margin]
    code: stages/daily_store_margin.sql
    contract: {columns: [order_date, store, orders, net_sales, margin], unique: [order_date, store]}
outputs:
  daily_store_margin:
    description: One row for each day and store with an order.
    columns:
      order_date: The day of the orders.
      store: The store.
      orders: How many orders it took.
      net_sales: Their net sales, in US dollars.
      margin: Their margin, in US dollars.
rules:
  net_sales: An order's net sales are its value at list prices less any voucher.
  shipping: An order's shipping is the total that the carriers charged for its parcels. A null charge counts as 0.
  refunds: Refunds count against the original order.
  margin: Margin is net sales less shipping and refunds. Every order counts, on the day it was placed.
