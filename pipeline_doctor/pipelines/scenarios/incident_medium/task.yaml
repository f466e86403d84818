family: incident
difficulty: medium
max_steps: 15
summary: A migration kept camelCase names and copied some orders twice.
rows: 100
penalties:
  per_error: 0.0075
  free_step_share: 0.4
  max_step_penalty: 0.05
  cost_budget: 20
  per_unit_over_budget: 0.02
severity: P2
ticket: |
  INCIDENT #1891 (P2): revenue is overstated, and jobs that read `orders` cannot find their columns.
  The table was migrated from a legacy Node.js service, and the migration script retried some of its batches.
  Convert `orders` to its expected schema, with each order exactly once. A user can order the same product twice.
alerts:
  - "revenue_daily: KeyError 'user_id'"
  - "finance reconciliation: the order count is 25% above the payment provider's"
  - "legacy service: its TLS certificate expires in 40 days"
  - "orders: a failover of the read replica may have dropped rows (unconfirmed)"
targets:
  orders:
    key: order_id
    columns: {order_id: int64, user_id: int64, product_id: int64, order_amount: float64, status: str}
    renamed: {user_id: userId, product_id: productId}
checks:
  - {table: orders, column: order_id, type: duplicate, rule: repeat an earlier order_id}
rubric:
  - {name: user_id, weight: 0.2, table: orders, wants: names, columns: [user_id]}
  - {name: product_id, weight: 0.2, table: orders, wants: names, columns: [product_id]}
  - {name: duplicates, weight: 0.35, table: orders, wants: unique}
  - {name: order_amount, weight: 0.25, table: orders, columns: [order_amount]}
repair:
  - {action_type: rename_column, table: orders, old_name: userId, new_name: user_id}
  - {action_type: rename_column, table: orders, old_name: productId, new_name: product_id}
  - {action_type: drop_duplicates, table: orders}
  - {action_type: cast_type, table: orders, column: order_amount, target_type: float64}
