family: incident
difficulty: hard
max_steps: 20
summary: An inner join silently lost orders, and its keys differ in name and type.
rows: 100
penalties:
  per_error: 0.0075
  free_step_share: 0.4
  max_step_penalty: 0.05
  cost_budget: 20
  per_unit_over_budget: 0.02
severity: P2
ticket: |
  INCIDENT #2847 (P2): the BI dashboard is missing 15% of orders.
  A hotfix rebuilt `orders_enriched` from `orders` and `customers` with an inner join. That table was dropped.
  Convert `orders` to its expected schema, and rebuild `orders_enriched`: one row for every order, with its
  customer's region and segment. Both are null where the customer is unknown. Customers without orders do not appear.
alerts:
  - "dashboard: the order count is below the checkout service's"
  - "crm export: closed accounts are no longer included"
  - "orders: SUM(order_total) failed in an ad hoc query"
  - "dashboard: cache hit rate fell after a restart"
targets:
  orders:
    key: order_id
    columns: {order_id: int64, customer_id: int64, order_total: float64}
    renamed: {customer_id: cust_id}
  orders_enriched:
    key: order_id
    source: orders
    columns: {order_id: int64, customer_id: int64, order_total: float64, region: str, segment: str}
    renamed: {customer_id: cust_id}
rubric:
  - {name: key name, weight: 0.1, table: orders, wants: names, columns: [customer_id]}
  - {name: key type, weight: 0.15, table: orders, columns: [customer_id]}
  - {name: order_total, weight: 0.15, table: orders, columns: [order_total]}
  - {name: the join, weight: 0.4, table: orders_enriched, columns: [region, segment]}
  - {name: the joined types, weight: 0.2, table: orders_enriched, columns: [region, customer_id, order_total]}
repair:
  - {action_type: rename_column, table: orders, old_name: cust_id, new_name: customer_id}
  - {action_type: cast_type, table: orders, column: customer_id, target_type: int64}
  - {action_type: cast_type, table: orders, column: order_total, target_type: float64}
  - {action_type: join_tables, left: orders, right: customers, "on": customer_id, how: left, output: orders_enriched}
