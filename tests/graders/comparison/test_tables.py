from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pipeline_doctor.graders.comparison import TableComparison, are_tables_equal, compare_tables, find_unmatched_rows

pytestmark = pytest.mark.filterwarnings("error")


def create_table(values):
    return pa.table({"x": values})


@pytest.mark.parametrize(
    ("left", "right", "is_equal"),
    [
        ([50], [50.0], True),
        ([True, False], [0, 1], True),
        ([np.nan], pa.array([None], pa.timestamp("s")), True),
        ([-0.0], [0], True),
        ([0.1 + 0.2], [Decimal("0.3")], True),
        ([0.12345649999], [0.12345650001], True),
        ([1.0], [1.000002], False),
        ([1e8 + 0.01], [1e8 + 0.02], True),
        ([2**53 + 1], [2.0**53], False),
        ([1e12], [1e12 + 1], False),
        ([10**12], [1e12 + 1.5], False),
        ([-1], pa.array([2**64 - 1], pa.uint64()), False),
        ([np.inf], [1.7e308], False),
        ([0], pa.array([None], pa.int64()), False),
        (["7"], [7], False),
        (["007"], ["7"], False),
        (["\x007"], ["7"], False),
        (["a"], ["A"], False),
        (["a"], ["a "], False),
        ([""], [None], False),
        (["2024-01-05"], [date(2024, 1, 5)], True),
        (["2024-01-05", "n/a"], ["n/a", "2024-01-05T00:00:00"], True),
        (["2024-01-05 "], [date(2024, 1, 5)], False),
        (["2024-01-05\n"], [date(2024, 1, 5)], False),
        (["2023-02-29"], [date(2023, 3, 1)], False),
        (["2024-01-05 10:00:00Z"], [datetime(2024, 1, 5, 10)], False),
        (["2024-01-05 11:00+01"], ["2024-01-05 12:00+02"], True),
        ([datetime(2024, 1, 5, tzinfo=UTC)], [datetime(2024, 1, 5)], False),
        (["1970-01-01 00:00:00.000000001"], pa.array([1], pa.timestamp("ns")), True),
        (["1970-01-01 00:00:00.000000001"], ["1970-01-01"], False),
        (pa.array([2**62], pa.timestamp("s")), pa.array([0], pa.timestamp("ns")), False),
        (pa.array([-(2**63)], pa.timestamp("ns")), pa.array([None], pa.timestamp("s")), False),
        (pa.array([5], pa.duration("s")), pa.array([5], pa.timestamp("s")), False),
        (pa.array([5], pa.duration("s")), [5], False),
        ([time(1), time(2)], [time(2), time(1)], True),
        ([[1]], ["[1]"], False),
    ],
)
def test_value_equality(left, right, is_equal):
    assert are_tables_equal(create_table(left), create_table(right)) is is_equal
    assert compare_tables(create_table(right), create_table(left)).is_equal is is_equal


def test_storage_types_from_pandas_are_ignored():
    untyped = pd.DataFrame({"n": [1.0, None], "s": ["a", "b"], "t": ["2024-01-01", None]})
    typed = untyped.astype({"n": "Int16", "s": "category", "t": "datetime64[s]"})
    assert are_tables_equal(pa.Table.from_pandas(typed), pa.Table.from_pandas(untyped))


def test_duplicate_rows_are_counted():
    assert compare_tables(create_table([1, 1, 2]), create_table([1, 2, 2])) == TableComparison(
        row_score=0.5, column_score=0
    )
    assert [list(indices) for indices in find_unmatched_rows(create_table([1, 1, 2]), create_table([2, 1, 2]))] == [
        [1],
        [2],
    ]


def test_equal_columns_in_different_rows_are_not_equal_tables():
    result = compare_tables(pa.table({"a": [1, 2], "b": [3, 4]}), pa.table({"a": [1, 2], "b": [4, 3]}))
    assert (result.row_score, result.column_score, result.is_equal) == (0, 1, False)


def test_missing_and_extra_columns():
    actual = pa.table({"a": [1, 2], "b": [0, 0]})
    expected = pa.table({"a": [2, 1], "c": [0, 0]})
    assert compare_tables(actual, expected) == TableComparison(row_score=0, column_score=1 / 3)
    assert not are_tables_equal(actual, expected)
    assert [len(indices) for indices in find_unmatched_rows(actual, expected)] == [0, 0]


def test_empty_tables():
    full = create_table([1])
    assert compare_tables(create_table(pa.chunked_array([], pa.string())), full[:0]) == TableComparison(1, 1)
    assert (
        compare_tables(full[:0], full)
        == compare_tables(full.select([]), full)
        == compare_tables(pa.table({}), full)
        == TableComparison(0, 0)
    )
    assert compare_tables(pa.table({}), full[:0]) == TableComparison(0, 0)
    assert are_tables_equal(pa.table({}), pa.table({}))


def test_closeness_is_not_transitive():
    chain = np.arange(20_000) * 0.9e-6
    expected = create_table(np.repeat(chain[[0, -1]], 10_000))
    assert compare_tables(create_table(chain), expected) == TableComparison(row_score=4 / 39_996, column_score=0)
    assert (
        compare_tables(pa.table({"x": chain, "y": chain}), expected.append_column("y", expected["x"])).row_score
        == 4 / 39_996
    )


def test_rounding_noise_does_not_unpair_rows_with_close_values():
    rng = np.random.default_rng(0)
    points = rng.integers(40, size=(3, 3000)) * 0.6e-6
    noisy = rng.permutation(points, axis=1) + rng.normal(size=points.shape) * 1e-15
    assert are_tables_equal(pa.table(list(noisy), names=list("abc")), pa.table(list(points), names=list("abc")))
