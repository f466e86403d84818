family: clean
difficulty: hard
max_steps: 30
summary: Merge two tables, remove outliers and derive a column.
rows: 100
penalties: {per_error: 0.02}
ticket: |
  Build a table named `merged` for the yearly sales review, with its expected schema.
  - It has one row per order in `orders`, with the region and tier of its customer from `customers`.
  - Drop the orders whose amount is more than 1.5 interquartile ranges outside the quartiles of all orders.
    Price levels differ between batches, so compute the bounds from the data.
  - order_date is a datetime, and order_year is its year.
  Only `merged` is graded.
targets:
  merged:
    key: order_id
    source: orders
    columns:
      order_id: int64
      customer_id: int64
      amount: float64
      order_date: datetime
      region: str
      tier: str
      order_year: int64
checks:
  - {table: merged, column: amount, type: outlier, rule: have an outlying amount}
rubric:
  - {name: the join, weight: 0.3, table: merged, columns: [region, tier]}
  - {name: outliers, weight: 0.3, table: merged, wants: dropped}
  - {name: order_date, weight: 0.15, table: merged, columns: [order_date]}
  - {name: order_year, weight: 0.25, table: merged, columns: [order_year]}
repair:
  - {action_type: join_tables, left: orders, right: customers, "on": customer_id, how: left, output: merged}
  - {action_type: filter_outliers, table: merged, column: amount, method: iqr, threshold: 1.5}
  - {action_type: cast_type, table: merged, column: order_date, target_type: datetime}
  - {action_type: add_derived_column, table: merged, column: order_year, source_column: order_date, transform: year}
