family: sql
difficulty: medium
max_steps: 15
summary: Standardise product categories and turn price text into numbers.
rows: 40
database: true
penalties: {per_error: 0.05}
ticket: |
  `products` was entered manually by several suppliers.
  - category must be exactly ELECTRONICS, FURNITURE or CLOTHING. Correct the other spellings in place.
  - Add a REAL column named price_usd that contains the amount in `price` as a number. Every price is in US dollars.
  Keep every row, and do not modify id, name or price.
targets:
  products: {key: id}
rubric:
  - name: a REAL column of prices
    weight: 0.3
    table: products
    columns: [price_usd]
    requires: >-
      SELECT count(*) FROM pragma_table_xinfo('products') WHERE lower(name) = 'price_usd'
      AND (type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUB%')
    unmet: price_usd is missing or not declared REAL (SQLite does not treat DECIMAL or NUMERIC as REAL)
  - {name: categories, weight: 0.3, table: products, columns: [category]}
  - {name: the right prices, weight: 0.4, table: products, columns: [price_usd]}
repair:
  - action_type: execute_sql
    sql: |
      UPDATE products SET category = CASE substr(upper(trim(category)), 1, 4)
        WHEN 'ELEC' THEN 'ELECTRONICS' WHEN 'FURN' THEN 'FURNITURE' WHEN 'CLOT' THEN 'CLOTHING' END
  - action_type: execute_sql
    sql: |
      ALTER TABLE products ADD COLUMN price_usd REAL;
      UPDATE products SET price_usd = CAST(replace(replace(replace(price, '$', ''), ',', ''), ' USD', '') AS REAL)
