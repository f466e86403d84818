family: clean
difficulty: medium
max_steps: 20
summary: Remove duplicates, normalise text, parse dates and fill nulls in an order table.
rows: 100
penalties: {per_error: 0.02}
ticket: |
  `orders` was concatenated from several shops' exports. Convert it to its expected schema.
  - Each order appears once.
  - country is a two-letter code in upper case, with no spaces.
  - order_date is a datetime. Dates with slashes put the month first, and dates with dots put the day first.
  - A missing quantity becomes 1.
  - A missing currency becomes the most frequent currency of its batch.
targets:
  orders:
    key: order_id
    columns: {order_id: int64, country: str, order_date: datetime, quantity: int64, currency: str, amount: float64}
checks:
  - {table: orders, column: order_id, type: duplicate, rule: repeat an earlier order_id}
  - {table: orders, column: country, type: format, pattern: "[A-Z]{2}", rule: have a malformed country}
  - {table: orders, column: quantity, type: missing, rule: have no quantity}
  - {table: orders, column: currency, type: missing, rule: have no currency}
rubric:
  - {name: duplicates, weight: 0.25, table: orders, wants: unique}
  - {name: country, weight: 0.25, table: orders, columns: [country]}
  - {name: order_date, weight: 0.25, table: orders, columns: [order_date]}
  - {name: quantity, weight: 0.15, table: orders, columns: [quantity]}
  - {name: currency, weight: 0.1, table: orders, columns: [currency]}
repair:
  - {action_type: drop_duplicates}
  - {action_type: normalize_values, column: country, method: trim}
  - {action_type: normalize_values, column: country, method: upper}
  - {action_type: cast_type, column: order_date, target_type: datetime}
  - {action_type: cast_type, column: quantity, target_type: int64}
  - {action_type: fill_nulls, column: quantity, value: 1}
  - {action_type: fill_nulls, column: currency, strategy: mode}
