"""Queries and scripts on SQLite, run in this process."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.engines import database_executor
from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.registry import READING, SQL, get_engine

MAX_ROWS = 10_000
TABLES = {"t": WorkerTable(pd.DataFrame({"a": [1, 2]}))}


def run_script(script, inputs=None):
    inputs = inputs or {"database": run_script("", TABLES).database}
    return database_executor.run_script(script, inputs, MAX_ROWS, lambda frame: str(frame.to_dict("list")))


def run_query(query):
    return get_engine(SQL).execute(query, TABLES, MAX_ROWS).frame


def read_database(result, query):
    return get_engine(READING).execute(query, {"database": result.database}, MAX_ROWS)


def test_functions_and_rounding_do_not_depend_on_the_host():
    frame = run_query("SELECT round(2.675, 2), concat('a', NULL, 1), string_agg(a, '+'), sqrt(4) FROM t")
    assert frame.iloc[0].tolist() == [2.67, "a1", "1+2", 2.0]


@pytest.mark.parametrize(
    "definition", ["b CHECK (b > 0)", "b NOT NULL DEFAULT 1 CHECK (b > 0)", "b AS (a + 1) NOT NULL"]
)
def test_a_column_with_a_constraint_can_be_added(definition):
    result = run_script(f"ALTER TABLE t ADD COLUMN {definition}")
    assert list(read_database(result, "SELECT * FROM t")) == ["a", "b"]
    assert result.table_states == {"t": "table"}


def test_an_added_constraint_is_checked_against_existing_rows():
    with pytest.raises(CodeRejectedError, match="CHECK constraint failed"):
        run_script("ALTER TABLE t ADD COLUMN b DEFAULT 0 CHECK (b > 0)")


@pytest.mark.parametrize("run", [run_query, run_script])
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("SELECT * FROM authorizations", "Line 1: SQL error: no such table: authorizations"),
        ("SELECT [not authorized] FROM t", "Line 1: SQL error: no such column: not authorized"),
        ("SELECT [one statement] FROM t", "Line 1: SQL error: no such column: one statement"),
        ("SELECT '\0'", "SQL error: the query contains a null character"),
        ("SELECT ?", "SQL error: Statement has 1 bindings"),
        ("SELECT CAST(x'ff' AS TEXT)", "SQL error: 'utf-8' codec can't decode"),
    ],
)
def test_an_invalid_statement_is_not_reported_as_denied(run, code, expected):
    with pytest.raises(CodeRejectedError) as raised:
        run(code)
    assert str(raised.value).startswith(expected)


def test_a_trigger_error_keeps_its_message():
    trigger = "CREATE TRIGGER guard BEFORE DELETE ON t BEGIN SELECT RAISE(ABORT, 'not authorized'); END"
    with pytest.raises(CodeRejectedError, match=r"^SQL error: not authorized$"):
        run_script(f"{trigger}; DELETE FROM t")


@pytest.mark.parametrize("query", ["SELECT ';' AS a; -- end", "; SELECT ';' AS a;;", "/* ; */ SELECT ';' AS a /* ;"])
def test_empty_statements_do_not_count_as_a_second_query(query):
    assert run_query(query).to_dict("list") == {"a": [";"]}


@pytest.mark.parametrize(
    ("script", "expected_text", "written_count"),
    [
        ("BEGIN; DELETE FROM t; ROLLBACK", "", 0),
        ("BEGIN; DROP TABLE t; CREATE TABLE u (b); ROLLBACK", "", 0),
        ("BEGIN; DELETE FROM t; SELECT count(*) AS n FROM t; ROLLBACK", "{'n': [0]}", 0),
        ("INSERT INTO t VALUES (3); BEGIN; DELETE FROM t; ROLLBACK", "1 rows changed.", 1),
        ("SAVEPOINT s; DELETE FROM t; ROLLBACK TO S; INSERT INTO t VALUES (3); RELEASE s", "1 rows changed.", 1),
        ("BEGIN; DELETE FROM t; EXPLAIN QUERY PLAN ROLLBACK; END", "2 rows changed.", 1),
        ("-- none match\nDELETE FROM t WHERE a > 2", "0 rows changed.", 1),
    ],
)
def test_only_committed_changes_are_reported(script, expected_text, written_count):
    result = run_script(script)
    assert result.text.startswith(expected_text)
    assert result.text.count("changed") == expected_text.count("changed")
    assert result.written_count == written_count


COMMANDS = ["BEGIN", "COMMIT", "ROLLBACK", *["INSERT INTO t VALUES (0)"] * 3]
COMMANDS += [f"{verb} {name}" for verb in ("SAVEPOINT", "RELEASE", "ROLLBACK TO") for name in "xy"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(COMMANDS), min_size=8, max_size=20))
def test_reported_changes_equal_the_rows_that_remain(commands):
    statements = []
    for command in [*commands, "COMMIT"]:
        try:
            run_script(";".join([*statements, command]), TABLES)
        except CodeRejectedError as error:
            if "left open" not in str(error):
                continue
        statements.append(command)
    result = run_script(";".join(statements))
    inserted_count = len(read_database(result, "SELECT * FROM t")) - 2
    assert result.text.count("1 rows changed.") == inserted_count
    assert result.written_count == min(inserted_count, 1)
