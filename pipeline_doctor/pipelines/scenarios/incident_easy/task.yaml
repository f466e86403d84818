family: incident
difficulty: easy
max_steps: 15
summary: A broken CSV parser left a user table with the wrong types.
rows: 100
penalties:
  per_error: 0.0075
  free_step_share: 0.4
  max_step_penalty: 0.05
  cost_budget: 20
  per_unit_over_budget: 0.02
severity: P3
ticket: |
  INCIDENT #1044 (P3): aggregations on `users` crash.
  Last night's load used a faulty CSV parser, and the analytics team can no longer average ages or salaries.
  Convert `users` to its expected schema. Where a salary is missing, use the mean of the known salaries, unrounded.
  Keep every user.
alerts:
  - "salary_report: TypeError while taking the mean of a column"
  - "warehouse: disk use at 71%, within its usual range"
  - "users: user_id values are displayed with a trailing .0"
  - "login service: latency rose for two minutes and recovered"
targets:
  users:
    key: user_id
    columns: {user_id: int64, plan: str, age: int64, salary: float64}
checks:
  - {table: users, column: salary, type: missing, rule: have no salary}
rubric:
  - {name: user_id, weight: 0.25, table: users, columns: [user_id]}
  - {name: age, weight: 0.25, table: users, columns: [age]}
  - {name: salary, weight: 0.5, table: users, columns: [salary]}
repair:
  - {action_type: cast_type, table: users, column: user_id, target_type: int64}
  - {action_type: cast_type, table: users, column: age, target_type: int64}
  - {action_type: cast_type, table: users, column: salary, target_type: float64}
  - {action_type: fill_nulls, table: users, column: salary, strategy: mean}
