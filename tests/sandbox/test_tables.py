"""Arrow tables as sources, and structured table results."""

import datetime

import pandas as pd
import pyarrow as pa
import pytest

from pipeline_doctor.sandbox.graph import create_source_node
from tests.sandbox.builders import SOURCES, create_node

ARROW_TABLE = pa.table(
    {
        "id": [1, 2],
        "quantity": [1, None],
        "flag": [True, None],
        "label": ["a", None],
        "category": pa.array(["a", None]).dictionary_encode(),
        "day": [datetime.date(2024, 1, 2), None],
        "at": pa.array([0, None], pa.timestamp("s", "Europe/Paris")),
    }
)
NULLABLE_TABLE = pa.Table.from_pandas(pd.DataFrame({"quantity": pd.array([1, None], dtype="Int64")}))


@pytest.mark.parametrize("table", [ARROW_TABLE, ARROW_TABLE[:1], ARROW_TABLE[:0], NULLABLE_TABLE])
def test_an_arrow_source_declares_the_dtypes_that_a_stage_receives(runner, table):
    source = create_source_node(table)
    result = runner.get_result(create_node("result = df", inputs={"orders": source}))
    assert (source.row_count, source.dtypes) == (result.row_count, result.dtypes)
    assert list(source.dtypes) == table.column_names


def test_a_query_returns_its_table_beside_the_text(runner):
    reply = runner.run_query("sql", "SELECT id, region || ' | x' AS label FROM orders LIMIT 3", SOURCES)
    assert reply.table.columns == ["id", "label"]
    assert reply.table.rows == [["1", '"north | x"'], ["2", '"South  | x"'], ["3", "NaN"]]
    assert reply.text == '3 rows, 2 columns\nid | label\n1 | "north | x"\n2 | "South  | x"\n3 | NaN'
    assert runner.run_query("pandas", "result = 1", SOURCES).table is None


def test_a_preview_is_truncated_and_has_no_memory_addresses(runner):
    table = runner.run_query("pandas", "result = pd.DataFrame([[object()] * 41] * 51)", SOURCES).table
    assert (table.row_count, table.column_count) == (51, 41)
    assert table.rows == [["<object object>"] * 40] * 50


def test_an_inspection_returns_column_profiles(runner):
    profile = runner.inspect_table(SOURCES["orders"]).table.profiles[1]
    assert (profile.name, profile.dtype, profile.null_count, profile.distinct_count) == ("region", "str", 1, 3)
    assert profile.summary == '"north" x2, "East" x2, "South " x1'
