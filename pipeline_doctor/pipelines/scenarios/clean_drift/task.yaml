family: clean
difficulty: expert
max_steps: 40
summary: Clean a live table while 7 dirty rows arrive every 5 steps.
rows: 100
penalties: {per_error: 0.02}
stream: {row_count: 56, rows_per_arrival: 7, steps_per_arrival: 5}
ticket: |
  `transactions` is a live feed. Every 5 steps, 7 more rows arrive and are processed by the stages that you have added.
  The episode ends only at finish or the step limit. It is always graded on the whole stream, including rows that
  have not arrived, so you do not need to wait. Convert the table to its expected schema.
  - Each transaction_id appears once.
  - Drop the rows with no amount, and those whose amount is below 0 or above 1000.
  - category is books, garden or toys, in lower case with no leading or trailing spaces.
  - A missing region becomes "unknown".
  - event_date is a datetime. Dates with slashes put the month first.
  Notice from the feed's owners: the remaining rows come from a new point-of-sale system, which pads categories with
  spaces and may use a different letter case.
targets:
  transactions:
    key: transaction_id
    columns: {transaction_id: int64, amount: float64, category: str, region: str, event_date: datetime}
checks:
  - {table: transactions, column: transaction_id, type: duplicate, rule: repeat an earlier transaction_id}
  - {table: transactions, column: amount, type: missing, rule: have no amount}
  - {table: transactions, column: amount, type: outlier, range: [0, 1000], rule: have an amount outside 0 to 1000}
  - {table: transactions, column: category, type: format, pattern: books|garden|toys, rule: have an unknown category}
  - {table: transactions, column: region, type: missing, rule: have no region}
rubric:
  - {name: duplicates, weight: 0.15, table: transactions, wants: unique}
  - {name: amount, weight: 0.15, table: transactions, columns: [amount]}
  - {name: missing amounts, weight: 0.1, table: transactions, wants: dropped}
  - {name: outliers, weight: 0.15, table: transactions, wants: dropped}
  - {name: category, weight: 0.2, table: transactions, columns: [category]}
  - {name: region, weight: 0.1, table: transactions, columns: [region]}
  - {name: event_date, weight: 0.15, table: transactions, columns: [event_date]}
repair:
  - {action_type: drop_duplicates, subset: [transaction_id]}
  - {action_type: cast_type, column: amount, target_type: float64}
  - {action_type: filter_rows, column: amount, operator: notnull}
  - {action_type: filter_outliers, column: amount, method: bounds, lower: 0, upper: 1000}
  - {action_type: normalize_values, column: category, method: lower}
  - {action_type: normalize_values, column: category, method: trim}
  - {action_type: fill_nulls, column: region, value: unknown}
  - {action_type: cast_type, column: event_date, target_type: datetime}
