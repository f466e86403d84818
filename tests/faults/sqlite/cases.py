"""One case for each SQL fault kind."""

import pandas as pd

from tests.faults.harness import RewriteCase


def _build_table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())


TABLES = {
    "orders": _build_table(
        "id customer region status qty price fee day placed_at loaded_at",
        (1, "a", "north", "paid", 1, 19.99, 1.0, "2025-01-01", "2025-01-01 09:00:00", "2025-01-01 10:00:00"),
        (2, "a", "north", "paid", 3, 100.0, None, "2025-01-01", "2025-01-01 15:00:00", "2025-02-03 10:00:00"),
        (3, "a", "south", None, 2, 50.0, 2.0, "2025-01-05", "2025-01-05 12:00:00", "2025-01-05 13:00:00"),
        (4, "b", "south", "void", 5, 150.0, None, "2025-01-31", "2025-01-31 18:00:00", "2025-01-31 19:00:00"),
        (5, "b", "north", "open", 4, 50.0, 3.0, "2025-02-01", "2025-02-01 00:00:00", "2025-02-01 01:00:00"),
        (6, "x", "south", "paid", 7, 250.0, 1.0, "2025-02-02", "2025-02-02 08:00:00", "2025-02-02 09:00:00"),
    ),
    "customers": _build_table("customer tier", ("a", "gold"), ("b", "silver"), ("c", "gold")),
    "targets": _build_table("customer region target", ("a", "north", 10), ("a", "south", 20), ("b", "north", 30)),
    "lines": _build_table("id units", (1, 2), (1, 2), (2, 5)),
    "blocked": _build_table("customer", ("b",), (None,)),
    "rates": _build_table("rate valid_from valid_to", (1, "2025-01-01", "2025-01-31"), (2, "2025-01-31", None)),
    "typed": _build_table(
        "email code amount size seen_at sent login",
        ("A@x.example", " k1", "1,200.50", "9", "2025-01-01T08:00:00", "2025/01/05", "qa_1"),
        ("a@x.example", "k1 ", "80", "10", "2025-01-01T18:00:00", "2025/02/06", "qatar"),
    ),
}


def _build_case(kind, query, original, correct, incorrect):
    """Build a case whose three versions replace `@@` in `query`."""
    tables = {name: table for name, table in TABLES.items() if name in f"{query} {original} {correct} {incorrect}"}
    return RewriteCase(
        kind, tables, *(query.replace("@@", fragment) for fragment in (original, correct, incorrect)), "sql"
    )


_VALUE = "SELECT id, @@ AS v FROM orders"
_FILTER = "SELECT id FROM orders WHERE @@"
_TOTAL = "SELECT customer, @@ AS v FROM orders GROUP BY customer"
_TIER = "SELECT o.id, c.tier FROM orders o @@"
_RATE = "SELECT id, rate FROM orders JOIN rates ON day >= valid_from AND @@"
_TYPED = "SELECT @@ AS v FROM typed"

CASES = [
    _build_case(
        "null_spreads_in_arithmetic",
        _VALUE,
        "price - COALESCE(fee, 0)",
        "IFNULL(price - fee, price)",
        "COALESCE(price - fee, 0)",
    ),
    _build_case(
        "sql_coalesce_dropped",
        _VALUE,
        "ifnull(status, 'open')",
        "IIF(status IS NULL, 'open', status)",
        "ifnull(status, '')",
    ),
    _build_case("sql_null_compared_with_equals", _FILTER, "fee IS NULL", "fee ISNULL", "fee = ''"),
    _build_case(
        "sql_inner_join_drops_orphans",
        _TIER,
        "LEFT OUTER JOIN customers c USING (customer)",
        "LEFT JOIN customers c ON c.customer = o.customer",
        "LEFT JOIN customers c USING (customer) WHERE tier NOTNULL",
    ),
    _build_case(
        "sql_partial_composite_key",
        "SELECT id, target FROM orders o JOIN targets t @@",
        "USING (customer, region)",
        "ON (t.customer, t.region) = (o.customer, o.region)",
        "USING (customer) GROUP BY id",
    ),
    _build_case(
        "sql_join_condition_dropped",
        _TIER,
        "JOIN customers c ON c.customer = o.customer AND tier = 'gold'",
        "JOIN customers c USING (customer) WHERE tier = 'gold'",
        "LEFT JOIN customers c ON c.customer = o.customer AND tier = 'gold'",
    ),
    _build_case(
        "where_undoes_left_join",
        _TIER,
        "LEFT JOIN customers c ON c.customer = o.customer AND tier = 'gold'",
        "LEFT JOIN (SELECT * FROM customers WHERE tier = 'gold') c USING (customer)",
        "LEFT JOIN customers c USING (customer) WHERE tier = 'gold' OR tier IS NULL",
    ),
    _build_case(
        "join_fanout",
        "SELECT SUM(price) AS price, SUM(units) AS units FROM orders JOIN @@ USING (id)",
        "(SELECT id, SUM(units) AS units FROM lines GROUP BY id)",
        "(SELECT DISTINCT id, SUM(units) OVER (PARTITION BY id) AS units FROM lines)",
        "(SELECT DISTINCT id, units FROM lines)",
    ),
    _build_case(
        "union_drops_repeats",
        "SELECT SUM(n) AS n FROM (SELECT qty AS n FROM orders @@ FROM lines)",
        "UNION ALL SELECT units",
        "UNION ALL SELECT SUM(units)",
        "UNION ALL SELECT DISTINCT units",
    ),
    _build_case(
        "sql_distinct_dropped",
        "SELECT @@",
        "DISTINCT customer, region FROM orders",
        "customer, region FROM orders GROUP BY 1, 2",
        "customer, region FROM orders GROUP BY 1",
    ),
    _build_case(
        "count_star_after_left_join",
        "SELECT customer, @@ AS n FROM customers LEFT JOIN orders USING (customer) GROUP BY 1",
        "COUNT(id)",
        "SUM(id IS NOT NULL)",
        "COUNT(*) - 1",
    ),
    _build_case("sql_count_includes_nulls", _TOTAL, "count(fee)", "SUM(fee NOTNULL)", "COUNT(IFNULL(fee, 0))"),
    _build_case(
        "sql_count_not_distinct",
        _TOTAL,
        "COUNT(DISTINCT region)",
        "JSON_ARRAY_LENGTH(JSON_GROUP_ARRAY(DISTINCT region))",
        "COUNT(DISTINCT id)",
    ),
    _build_case(
        "sql_flags_counted_not_summed",
        _TOTAL,
        "SUM(CASE WHEN qty > 2 THEN 1 ELSE 0 END)",
        "COUNT(*) FILTER (WHERE qty > 2)",
        "COUNT(qty > 2)",
    ),
    _build_case("sql_aggregate_swapped", _TOTAL, "SUM(qty)", "TOTAL(qty)", "MAX(qty) * COUNT(*)"),
    _build_case(
        "sql_weights_ignored",
        _TOTAL,
        "SUM(price * qty) / SUM(qty)",
        "AVG(price * qty) / AVG(qty)",
        "SUM(price) / SUM(qty)",
    ),
    _build_case(
        "running_total_ties",
        _VALUE,
        "SUM(qty) OVER (ORDER BY day, id ROWS UNBOUNDED PRECEDING)",
        "SUM(qty) OVER (ORDER BY day, id)",
        "SUM(qty) OVER (PARTITION BY day ORDER BY id)",
    ),
    _build_case(
        "last_value_default_frame",
        _VALUE,
        "LAST_VALUE(qty) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
        "FIRST_VALUE(qty) OVER (ORDER BY id DESC)",
        "LAST_VALUE(qty) OVER (ORDER BY id DESC)",
    ),
    _build_case(
        "rank_keeps_ties",
        "SELECT id FROM (SELECT id, @@) AS n FROM orders) WHERE n = 1",
        "ROW_NUMBER() OVER (PARTITION BY customer ORDER BY day, id",
        "RANK() OVER (PARTITION BY customer ORDER BY day, id",
        "DENSE_RANK() OVER (PARTITION BY customer ORDER BY day",
    ),
    _build_case(
        "sql_partition_key_dropped",
        _VALUE,
        "SUM(qty) OVER (PARTITION BY customer)",
        "(SELECT SUM(qty) FROM orders o WHERE o.customer = orders.customer)",
        "SUM(qty) OVER (PARTITION BY customer ORDER BY id)",
    ),
    _build_case(
        "sql_window_order_flipped",
        "SELECT id, ROW_NUMBER() OVER w AS n FROM orders WINDOW w AS (ORDER BY @@)",
        "price DESC, id",
        "-price, id",
        "price DESC, id DESC",
    ),
    _build_case(
        "sql_frame_off_by_one",
        "SELECT id, SUM(qty) OVER (ORDER BY id @@) AS v FROM orders",
        "ROWS BETWEEN 2 PRECEDING AND CURRENT ROW",
        "ROWS 2 PRECEDING",
        "ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING",
    ),
    _build_case(
        "sql_rolling_rows_not_days",
        "SELECT id, SUM(qty) OVER (ORDER BY @@) AS v FROM orders",
        "JULIANDAY(day) RANGE BETWEEN 2 PRECEDING AND CURRENT ROW",
        "UNIXEPOCH(day) RANGE 172800 PRECEDING",
        "day GROUPS 2 PRECEDING",
    ),
    _build_case(
        "sql_lag_lead_swapped",
        _VALUE,
        "LAG(qty) OVER (ORDER BY id)",
        "LEAD(qty) OVER (ORDER BY id DESC)",
        "LAG(qty) OVER (ORDER BY id DESC)",
    ),
    _build_case(
        "between_loses_last_day",
        _FILTER,
        "DATE(placed_at) BETWEEN '2025-01-01' AND '2025-01-31'",
        "placed_at >= '2025-01-01' AND placed_at < '2025-02-01'",
        "placed_at BETWEEN '2025-01-01' AND '2025-02-01 00:00:00'",
    ),
    _build_case(
        "sql_date_modifier_dropped",
        _VALUE,
        "DATE(day, '+30 days')",
        "DATE(JULIANDAY(day) + 30)",
        "DATE(day, '+1 month')",
    ),
    _build_case("sql_key_case_mismatch", _TYPED, "LOWER(email)", "LOWER(UPPER(email))", "UPPER(email)"),
    _build_case("sql_key_padding", _TYPED, "TRIM(code)", "REPLACE(code, ' ', '')", "RTRIM(code)"),
    _build_case("sql_boundary_flipped", _FILTER, "price >= 100", "NOT price < 100", "price > 100.0"),
    _build_case("sql_threshold_wrong", _FILTER, "price >= 100", "100 <= price", "price >= 150"),
    _build_case(
        "sql_condition_dropped",
        _FILTER,
        "status = 'paid' AND qty BETWEEN 2 AND 9",
        "qty BETWEEN 2 AND 9 AND status IN ('paid')",
        "status <> 'void' AND qty BETWEEN 2 AND 9",
    ),
    _build_case(
        "sql_list_member_missing",
        _FILTER,
        "status IN ('paid', 'open')",
        "status = 'paid' OR status = 'open'",
        "status IS NOT 'void'",
    ),
    _build_case(
        "and_binds_before_or",
        _FILTER,
        "(status = 'paid' OR status = 'open') AND qty > 2",
        "status IN ('paid', 'open') AND qty > 2",
        "status = 'paid' OR (status = 'open' AND qty > 2)",
    ),
    _build_case(
        "inequality_drops_nulls",
        _FILTER,
        "status IS NOT 'void'",
        "COALESCE(status, '') <> 'void'",
        "status NOT IN ('void')",
    ),
    _build_case(
        "not_in_with_null",
        _FILTER,
        "NOT EXISTS (SELECT 1 FROM blocked b WHERE b.customer = orders.customer)",
        "customer NOT IN (SELECT customer FROM blocked WHERE customer IS NOT NULL)",
        "NOT customer IN (SELECT customer FROM blocked)",
    ),
    _build_case(
        "output_column_misnamed",
        "SELECT customer, @@ FROM orders GROUP BY 1",
        "SUM(qty) AS units",
        'SUM(qty) "units"',
        "SUM(qty) AS units, SUM(qty) AS total_units",
    ),
    _build_case(
        "union_by_position",
        "SELECT qty, price FROM orders WHERE id < 3 UNION ALL SELECT @@ FROM orders",
        "qty, price",
        "orders.qty, orders.price",
        "price AS price, qty AS qty",
    ),
    _build_case("sql_sign_flipped", _VALUE, "price - qty", "-qty + price", "qty - price"),
    _build_case("sql_unit_factor_dropped", _VALUE, "qty / 100.0", "qty * 0.01", "qty / 100"),
    _build_case(
        "sql_cents_truncated",
        _VALUE,
        "CAST(ROUND(price * 100) AS INTEGER)",
        "CAST(price * 100 + 0.5 AS INT)",
        "CAST(ROUND(price, 2) * 100 AS INT)",
    ),
    _build_case(
        "watermark_misses_late_rows",
        "SELECT id, placed_at FROM orders WHERE @@",
        "loaded_at > '2025-02-01'",
        "DATE(loaded_at) >= '2025-02-01'",
        "placed_at > DATE('2025-02-01', '-3 days')",
    ),
    _build_case(
        "scd_open_row_missed",
        _RATE,
        "(valid_to IS NULL OR day < valid_to)",
        "day < IFNULL(valid_to, '9999-12-31')",
        "day < valid_to OR valid_to IS NULL",
    ),
    _build_case(
        "scd_boundary_matches_twice",
        _RATE,
        "day < COALESCE(valid_to, '9999-12-31')",
        "(day < valid_to) IS NOT FALSE",
        "day <= COALESCE(valid_to, '9999-12-31') GROUP BY id",
    ),
    _build_case("integer_division", _VALUE, "qty * 1.0 / id", "CAST(qty AS REAL) / id", "CAST(qty / id AS REAL)"),
    _build_case("unknown_quoted_name_is_text", _TOTAL, 'SUM("price")', "SUM([price])", "SUM('price')"),
    _build_case(
        "numbers_compared_as_text", _TYPED, "MAX(CAST(size AS INTEGER))", "MAX(size + 0)", "CAST(MAX(size) AS INTEGER)"
    ),
    _build_case(
        "cast_reads_prefix",
        _TYPED,
        "CAST(REPLACE(amount, ',', '') AS REAL)",
        "REPLACE(amount, ',', '') * 1.0",
        "CAST(REPLACE(amount, ',', '.') AS REAL)",
    ),
    _build_case(
        "timestamp_separator",
        "SELECT size FROM typed WHERE @@",
        "DATETIME(seen_at) >= '2025-01-01 12:00:00'",
        "seen_at >= '2025-01-01T12:00:00'",
        "DATE(seen_at) >= '2025-01-01'",
    ),
    _build_case(
        "bare_column_in_group",
        "SELECT customer, region, SUM(qty) AS qty FROM orders GROUP BY @@",
        "customer, region",
        "2, 1",
        "customer, region, id",
    ),
    _build_case(
        "date_function_gives_null",
        _TYPED,
        "STRFTIME('%Y-%m', REPLACE(sent, '/', '-'))",
        "REPLACE(SUBSTR(sent, 1, 7), '/', '-')",
        "SUBSTR(sent, 1, 7)",
    ),
    _build_case(
        "month_addition_overflows",
        _VALUE,
        "STRFTIME('%Y-%m', day, 'start of month', '+1 month')",
        "SUBSTR(DATE(day, 'start of month', '+32 days'), 1, 7)",
        "STRFTIME('%Y-%m', day, '+30 days')",
    ),
    _build_case(
        "like_underscore_wildcard",
        "SELECT size FROM typed WHERE @@",
        "login NOT LIKE 'qa!_%' ESCAPE '!'",
        "login NOT GLOB 'qa_*'",
        "login NOT LIKE 'qa\\_%'",
    ),
]
