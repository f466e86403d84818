family: quality
difficulty: medium
max_steps: 20
summary: Sales with currency text, five date formats, negative quantities and repeated ids.
rows: 40
issue_registry: true
penalties: {out_of_steps: 0.05}
ticket: |
  Clean `sales` for the monthly report.
  - revenue must be a number.
  - date must be text in the form YYYY-MM-DD. Dates that end in the year put the month first if they have slashes,
    and the day first if they have dashes.
  - Drop the rows with a negative quantity. Zero is allowed.
  - Where a transaction_id repeats, keep its first row.
targets:
  sales:
    key: transaction_id
    columns: {transaction_id: str, date: str, product: str, quantity: int64, revenue: float64}
checks:
  - {table: sales, column: date, type: format, pattern: '\d{4}-\d\d-\d\d', rule: have a date not in the form YYYY-MM-DD}
  - {table: sales, column: quantity, type: outlier, range: [0, .inf], rule: have a negative quantity}
  - {table: sales, column: transaction_id, type: duplicate, rule: repeat an earlier transaction_id}
rubric:
  - {name: revenue, weight: 0.35, table: sales, columns: [revenue]}
  - {name: date, weight: 0.25, table: sales, columns: [date]}
  - {name: negative quantities, weight: 0.2, table: sales, wants: dropped}
  - {name: duplicates, weight: 0.2, table: sales, wants: unique}
repair:
  - {action_type: cast_type, column: revenue, target_type: float64, strip_chars: "$,"}
  - {action_type: cast_type, column: date, target_type: datetime, output_format: "%Y-%m-%d"}
  - {action_type: filter_rows, column: quantity, operator: gte, value: 0}
  - {action_type: drop_duplicates, subset: [transaction_id]}
