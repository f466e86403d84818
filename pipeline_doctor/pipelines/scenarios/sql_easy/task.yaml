family: sql
difficulty: easy
max_steps: 10
summary: Create a view of the customers who spent over 1,000.
rows: 40
database: true
penalties: {per_error: 0.05}
ticket: |
  Marketing needs an up-to-date list of high-value customers.
  Create a view named `high_value_customers` with the columns id, name and total_spent, containing the rows of
  `customers` whose total_spent is above 1000.0. It must be a view, not a table. Do not modify `customers`.
targets:
  high_value_customers: {key: id, source: customers}
  customers: {key: id}
rubric:
  - name: being a view
    weight: 0.5
    table: high_value_customers
    wants: dropped
    requires: SELECT count(*) FROM sqlite_master WHERE type = 'view' AND lower(name) = 'high_value_customers'
    unmet: it is a table, not a view
  - {name: the right rows, weight: 0.5, table: high_value_customers, wants: dropped}
repair:
  - action_type: execute_sql
    sql: CREATE VIEW high_value_customers AS SELECT id, name, total_spent FROM customers WHERE total_spent > 1000.0
