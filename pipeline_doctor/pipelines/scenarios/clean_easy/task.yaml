family: clean
difficulty: easy
max_steps: 10
summary: Fix the nulls and types of a small customer table.
rows: 50
penalties: {per_error: 0.02}
ticket: |
  `customers` came from a CSV export, with numbers stored as text and some nulls. Convert it to its expected schema.
  - A missing age becomes the median of the known ages.
  - A missing spend becomes the mean of the known amounts, unrounded.
  - A missing city becomes "Unknown".
  Keep every customer.
targets:
  customers:
    key: customer_id
    columns: {customer_id: int64, age: int64, spend: float64, city: str}
checks:
  - {table: customers, column: age, type: missing, rule: have no age}
  - {table: customers, column: spend, type: missing, rule: have no spend}
  - {table: customers, column: city, type: missing, rule: have no city}
rubric:
  - {name: age, weight: 0.4, table: customers, columns: [age]}
  - {name: spend, weight: 0.4, table: customers, columns: [spend]}
  - {name: city, weight: 0.2, table: customers, columns: [city]}
repair:
  - {action_type: cast_type, column: age, target_type: int64}
  - {action_type: fill_nulls, column: age, strategy: median}
  - {action_type: cast_type, column: spend, target_type: float64}
  - {action_type: fill_nulls, column: spend, strategy: mean}
  - {action_type: fill_nulls, column: city, value: Unknown}
