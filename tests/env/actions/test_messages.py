"""Action results are accurate and name the remedy."""

import pytest

from tests.env.scenario_steps import SCENARIO_TASK_IDS, apply_action, apply_actions, get_table_values, send_action

CREATE_VIEW_SQL = "CREATE VIEW High_Value_Customers AS SELECT id AS ID, name AS Name, total_spent FROM customers"


def reset_with_column(env, column):
    env.reset("clean_drift", feedback="final")
    apply_action(env, "add_stage", table="t", code=f"result = pd.DataFrame({{'x': {column}}})")


def test_sql_query_reads_the_database_and_cannot_write(env):
    env.reset("sql_easy", feedback="final")
    apply_action(env, "execute_sql", sql=f"CREATE TABLE t (id INTEGER PRIMARY KEY); {CREATE_VIEW_SQL}")
    assert (
        '"id" | "INTEGER" | 0 | NaN | 1'
        in apply_action(env, "query", engine="sql", code="PRAGMA table_info(t)").last_action_result
    )
    object_types = apply_action(
        env, "query", engine="sql", code="SELECT type FROM sqlite_master WHERE name LIKE 'high%'"
    )
    assert object_types.last_action_result.endswith('"view"')
    assert "read-only" in send_action(env, "query", engine="sql", code="DELETE FROM customers").last_action_result
    assert apply_action(env, "query", engine="sql", code="SELECT count(*) FROM customers").last_action_result.endswith(
        "\n40"
    )


@pytest.mark.parametrize(
    ("date_format", "text"),
    [
        ("YYYY-MM-DD", "2024-02-03"),
        ("YYYY-MM-DDThh:mm:ss", "2024-02-03T04:05:06"),
        ("yyyy-mm-dd HH:MM", "2024-02-03 04:05"),
        ("DD MMM YY", "03 Feb 24"),
        ("%Y%m%d", "20240203"),
    ],
)
def test_date_formats_accept_ticket_notation(env, date_format, text):
    reset_with_column(env, ["03/02/2024 04:05:06"])
    formats = {"date_formats": ["DD/MM/YYYY hh:mm:ss"], "output_format": date_format}
    apply_action(env, "cast_type", table="t", column="x", target_type="datetime", **formats)
    assert get_table_values(env, "t") == {"x": [text]}


@pytest.mark.parametrize(
    ("column", "action", "fields", "message"),
    [
        (
            ["$1", "2", None],
            "cast_type",
            {"target_type": "float64", "errors": "coerce"},
            'x: now float64 (was str), 1 values became null (such as "$1").',
        ),
        ([1, None, None], "fill_nulls", {"value": 0}, "x: 2 nulls filled."),
        (["a", "B", None], "normalize_values", {"method": "upper"}, "x: 1 values changed."),
        ([1, 9], "filter_outliers", {"method": "bounds", "upper": 5, "treatment": "clip"}, "1 values changed."),
        ([1, 2, 3], "filter_rows", {"operator": "gt", "value": 2}, "2 rows removed."),
        (["a"], "normalize_values", {"method": "map", "mapping": {"b": "c"}}, "Nothing matched"),
        ([1, 2], "filter_rows", {"operator": "notnull"}, "Nothing matched"),
    ],
)
def test_operation_reports_its_changes(env, column, action, fields, message):
    reset_with_column(env, column)
    assert message in apply_action(env, action, table="t", column="x", **fields).last_action_result


def test_values_coerced_to_null_remain_an_issue(env):
    env.reset("quality_medium")
    after = apply_action(env, "cast_type", column="revenue", target_type="float64", errors="coerce")
    lost_count = env.task.expected_tables["sales"].num_rows
    assert f"sales: over-cleaning: {lost_count} good rows have lost their revenue, now null" in after.detected_issues


@pytest.mark.parametrize(
    ("action", "fields", "option"),
    [
        ("cast_type", {"target_type": "float64"}, "`strip_chars`"),
        ("cast_type", {"target_type": "datetime"}, "`date_formats`"),
        ("cast_type", {"target_type": "datetime", "date_formats": ["iso"]}, "`date_formats` cannot"),
        ("cast_type", {"target_type": "datetime", "output_format": "ISO8601"}, "`output_format` cannot"),
        ("cast_type", {"target_type": "datetime", "output_format": "%Y-%Q"}, "`output_format` cannot"),
        ("cast_type", {"target_type": "datetime", "output_format": "%I:mm"}, "`output_format` cannot"),
        ("normalize_values", {"method": "pattern", "pattern": "("}, "`pattern`"),
        ("normalize_values", {"method": "pattern", "pattern": "1", "replacement": r"\2"}, "`replacement`"),
        ("fill_nulls", {"strategy": "mean"}, "`strip_chars`"),
        ("filter_rows", {"operator": "gt", "value": 1}, "`value`"),
        ("filter_outliers", {"method": "iqr"}, "cast_type"),
        ("add_derived_column", {"column": "y", "source_column": "x", "transform": "year"}, "`date_formats`"),
    ],
)
def test_failed_operation_names_the_option_and_shows_no_code(env, action, fields, option):
    reset_with_column(env, ["$1"])
    after = send_action(env, action, table="t", **{"column": "x", **fields})
    assert after.last_action_error
    assert option in after.last_action_result
    assert not any(word in after.last_action_result for word in ("Line ", "Error", "Arrow", "df[", "\n"))


@pytest.mark.parametrize("name", ["raw_appointments", "load_appointments"])
def test_operation_on_a_source_or_stage_names_the_table(env, name):
    env.reset("quality_hard")
    assert "Use 'appointments'" in send_action(env, "drop_duplicates", table=name).last_action_result
    assert "Use 'appointments'" in send_action(env, "add_stage", table=name, code="result = df").last_action_result


def test_database_names_are_case_insensitive(env):
    env.reset("sql_easy")
    apply_action(env, "execute_sql", sql=CREATE_VIEW_SQL)
    apply_action(env, "inspect_data", stage_id="High_Value_Customers", column="id")
    assert "40 rows" in apply_action(env, "validate_table", table="HIGH_VALUE_CUSTOMERS").last_action_result
    script = f"DROP VIEW high_value_customers; {CREATE_VIEW_SQL} WHERE total_spent > 1000"
    assert apply_action(env, "execute_sql", sql=script).current_score == 1
    for task_id in ("sql_medium", "sql_hard"):
        env.reset(task_id)
        script = ";".join(action["sql"] for action in env.task.reference_actions)
        assert apply_action(env, "execute_sql", sql=script.upper()).current_score == 1


@pytest.mark.parametrize(
    ("task_id", "old", "new", "issue"),
    [
        ("sql_easy", "VIEW", "TABLE", "not a view"),
        ("sql_medium", "price_usd REAL", "price_usd decimal(10,2)", "not declared REAL"),
        ("sql_hard", " REFERENCES doctors (id)", "", "FOREIGN KEYs"),
    ],
)
def test_unmet_requirement_is_reported_as_an_issue(env, task_id, old, new, issue):
    env.reset(task_id)
    after = apply_action(
        env, "execute_sql", sql=";".join(action["sql"] for action in env.task.reference_actions).replace(old, new)
    )
    assert [issue in text for text in after.detected_issues] == [True]
    assert issue in apply_action(env, "check_pipeline_health").last_action_result


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE VIEW v AS SELECT nowhere FROM customers", "no such column: nowhere"),
        ("CREATE VIEW v AS SELECT * FROM customers; DROP TABLE customers", "no such table"),
        ("CREATE VIEW v AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n", "too long"),
    ],
)
def test_unreadable_view_is_rolled_back(env, script, message):
    before = env.reset("sql_easy")
    after = send_action(env, "execute_sql", sql=script)
    assert after.last_action_error
    assert message in after.last_action_result
    assert (after.schema_dump, after.pipeline_stages) == (before.schema_dump, before.pipeline_stages)


def test_fix_with_an_unreadable_view_fails_until_the_view_is_dropped(env):
    env.reset("sql_easy")
    after = send_action(env, "submit_fix", stage_id="load_database", fixed_code="CREATE VIEW v AS SELECT nowhere")
    assert after.last_action_result.startswith("load_database: FAILING. v cannot be read")
    assert set(apply_action(env, "execute_sql", sql="DROP VIEW v").stage_statuses.values()) == {"PASSING"}


@pytest.mark.parametrize("task_id", SCENARIO_TASK_IDS)
def test_repeated_reset_needs_no_worker_and_replays_identically(env, task_id):
    first = env.reset(task_id, 7, feedback="final")
    steps = apply_actions(env, env.task.build_solution("final"))
    assert env.reset(task_id, 7, feedback="final") == first
    assert env.episode.worker_pids == []
    assert apply_actions(env, env.task.build_solution("final")) == steps
    assert (steps[-1][0].current_score, steps[-1][0].detected_issues) == (1, [])
