"""Ordinary code runs unchanged and returns what plain Python or SQLite returns."""

import datetime
import sqlite3
import warnings
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import ORDERS, SOURCES, create_node
from tests.sandbox.snippets import SNIPPETS


@pytest.mark.parametrize("code", SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_gives_what_plain_python_gives(runner, code):
    scope = {"pd": pd, "np": np, "df": ORDERS.copy(), "__name__": "__main__"}
    scope["orders"] = scope["df"]
    with warnings.catch_warnings():
        exec(code, scope)
    assert runner.get_result(create_node(code)).error == ""
    assert are_tables_equal(
        runner.fetch_table(create_node(code)), pa.Table.from_pandas(scope["result"], preserve_index=False)
    )


def test_parquet_in_memory_can_be_read_back(runner):
    code = "import io\nresult = pd.read_parquet(io.BytesIO(df.to_parquet()), columns=['id', 'region'])"
    assert runner.get_result(create_node(code)).error == ""
    assert runner.fetch_table(create_node(code)).equals(
        runner.fetch_table(create_node("result = df[['id', 'region']]"))
    )


def test_randomness_is_pinned():
    code = "import random, uuid; print(hash('a'), random.random(), np.random.rand(), np.random.default_rng().random(), uuid.uuid4())"  # noqa: E501
    outputs = set()
    for _ in range(2):
        with SandboxRunner() as runner:
            outputs.add(
                (
                    runner.run_query("pandas", code, SOURCES).printed,
                    runner.run_query("sql", "SELECT random()", SOURCES).text,
                )
            )
    assert len(outputs) == 1
    assert all(*outputs)


@pytest.mark.parametrize(
    ("code", "engine", "message"),
    [
        ("x = 1\nresult = df['nope']", "pandas", "Line 2: KeyError: 'nope'\n    result = df['nope']"),
        ("def f(x):\n    return 1 / 0\nresult = df.id.map(f)", "pandas", "Line 2: ZeroDivisionError"),
        ("x = 1\nresult = (", "pandas", "Line 2: SyntaxError"),
        ("import os", "pandas", "Line 1: importing os is not allowed"),
        ("\nopen('x')", "pandas", "Line 2: open() is not available"),
        ("().__class__.__bases__", "pandas", "the attribute __bases__ is not available"),
        ("getattr(print, '__self__')", "pandas", "the attribute __self__ is not available"),
        ("pd.DataFrame.merge = None", "pandas", "DataFrame is shared by every stage"),
        ("setattr(pd, 'merge', None)", "pandas", "pandas is shared by every stage"),
        ("pd.read_parquet('orders.parquet')", "pandas", "'orders.parquet'"),
        ("x = 1", "pandas", "must assign a DataFrame to `result`"),
        ("result = df['id']", "pandas", "must be a DataFrame, not Series"),
        ("raise SystemExit", "pandas", "Line 1: SystemExit"),
        ("raise ValueError('\\ud800')", "pandas", "ValueError: \\ud800"),
        ("raise ValueError(pd)", "pandas", "from 'pandas/__init__.py'"),
        ("x = '\0'", "pandas", "null bytes"),
        ("(" * 5000, "pandas", "SyntaxError"),
        ("SELECT id,\n  nope\nFROM data", "sql", "Line 2: SQL error: no such column: nope"),
        ("DELETE FROM orders", "sql", "one read-only SELECT"),
        ("SELECT 1; SELECT 2", "sql", "one read-only SELECT"),
        ("-- nothing", "sql", "one SELECT query"),
    ],
)
def test_an_error_says_what_to_change(runner, code, engine, message):
    assert message in runner.get_result(create_node(code, engine)).error


TYPED_FRAME = pd.DataFrame(
    {
        "n": [1, 2, 3],
        "gap": pd.array([2**60 + 1, None, 3], dtype="Int64"),
        "x": [0.5, np.nan, 2.0],
        "flag": [True, False, True],
        "the text": ["007", None, "é"],
        "at": pd.to_datetime(["2024-01-02 00:00:00", None, "2024-01-02 03:04:05"]),
        "fine": pd.to_datetime(["2024-01-02 00:00:00.250"] * 3),
        "zoned": pd.to_datetime(["2024-07-01"] * 3).tz_localize("Europe/Paris"),
        "day": [datetime.date(2024, 1, 2)] * 3,
    }
)


@pytest.mark.parametrize(
    "query",
    [
        'SELECT n, x, flag, "the text", at, fine, zoned, day, CAST(gap AS TEXT) AS gap FROM t',
        "SELECT typeof(n) AS a, typeof(x) AS b, typeof(flag) AS c, typeof(at) AS d, n / 2 AS e FROM T",
        "SELECT COUNT(*) AS c FROM t",
        "SELECT COUNT(*) AS c FROM t NATURAL JOIN t AS u",
        "SELECT COUNT(*) AS c FROM (SELECT DISTINCT * /* all */ FROM t)",
        "SELECT t.n, value FROM t, json_each('[1,2]') WHERE t.rowid = 2 AND [the text] IS NULL;",
        "SELECT name, type FROM pragma_table_info('t')",
    ],
)
def test_sql_sees_what_to_sql_would_store(runner, query):
    with closing(sqlite3.connect(":memory:")) as connection:
        TYPED_FRAME.to_sql("t", connection, index=False)
        expected = pd.read_sql_query(query, connection)
    assert are_tables_equal(
        runner.fetch_table(create_node(query, "sql", {"t": create_source_node(TYPED_FRAME)})),
        pa.Table.from_pandas(expected),
    )


def test_data_has_a_rowid_whatever_else_the_query_names(runner):
    query = "SELECT COUNT(*) AS orders FROM data WHERE rowid IN (SELECT MIN(rowid) FROM data GROUP BY region)"
    assert runner.fetch_table(create_node(query, "sql")).to_pydict() == {"orders": [4]}


def test_sql_keeps_large_integers_beside_nulls(runner):
    table = runner.fetch_table(create_node("SELECT gap FROM data", "sql", {"t": create_source_node(TYPED_FRAME)}))
    assert table["gap"].to_pylist() == [2**60 + 1, None, 3]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(row_count=st.integers(0, 900), column_count=st.integers(1, 9))
def test_any_shape_of_table_passes_through_sql_unchanged(row_count, column_count):
    frame = pd.DataFrame(np.arange(row_count * column_count).reshape(row_count, column_count)).add_prefix("c")
    with SandboxRunner() as runner:
        table = runner.fetch_table(create_node("SELECT * FROM data", "sql", {"t": create_source_node(frame)}))
    assert table.to_pydict() == frame.to_dict("list")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("pd.Categorical(['b', None, 'a'])", ["b", None, "a"]),
        ("pd.Series([1, 2.5, None], dtype=object)", [1.0, 2.5, None]),
        ("pd.Series([7, '7', None], dtype=object)", ["\x007", "7", None]),
        ("[decimal.Decimal('1.5'), None, 2]", [Decimal("1.5"), None, 2]),
        ("np.array([1, 2, 3], dtype='int8')", [1, 2, 3]),
        ("pd.period_range('2024-01', periods=3, freq='M')", ["2024-01", "2024-02", "2024-03"]),
        ("[[1], [2], None]", ["\x00[1]", "\x00[2]", None]),
        ("pd.arrays.SparseArray([1.5, None, 2], dtype=float)", [1.5, None, 2]),
        (
            "[pd.Timestamp(0).date(), pd.Timestamp(3600, unit='s').to_pydatetime(), None]",
            [datetime.datetime(1970, 1, 1), datetime.datetime(1970, 1, 1, 1), None],
        ),
        ("[None, None, None]", [None, None, None]),
        ("pd.Series(list('abcdef'))[2:5].reset_index(drop=True)", ["c", "d", "e"]),
    ],
)
def test_columns_are_fetched_as_plain_values(runner, values, expected):
    table = runner.fetch_table(create_node(f"import decimal\nresult = pd.DataFrame({{'v': {values}}})"))
    assert table["v"].to_pylist() == expected


def test_group_keys_left_in_the_index_are_columns(runner):
    table = runner.fetch_table(create_node("result = df.groupby('region')[['id']].sum()"))
    assert table.to_pydict() == {"region": ["East", "South ", "north"], "id": [11, 2, 5]}
