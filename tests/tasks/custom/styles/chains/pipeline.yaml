name: web-shop
description: Net sales of a web shop by month and category, and its customers' spending.
sources:
  orders: data/orders.csv
  items: data/items.csv
  products: data/products.csv
stages:
  - {id: paid_orders, inputs: [orders], code: stages/paid_orders.py}
  - {id: lines, inputs: [items, paid_orders, products], code: stages/lines.py}
  - {id: monthly, inputs: [lines], code: stages/monthly.py}
  - {id: spend, inputs: [lines], code: stages/spend.py}
outputs: [monthly, spend]
