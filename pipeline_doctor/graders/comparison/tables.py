"""Compares tables as multisets of whole rows, by value and not by storage type."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pipeline_doctor.graders.comparison.columns import EncodedColumn, encode_columns
from pipeline_doctor.graders.comparison.pairing import pair_rows
from pipeline_doctor.graders.comparison.tolerance import are_close


@dataclass(frozen=True, slots=True)
class TableComparison:
    row_score: float
    """Multiset Jaccard index of whole rows; 0 if the tables have different column names."""
    column_score: float
    """The share of all column names whose multiset of values is the same in both tables."""

    @property
    def is_equal(self) -> bool:
        return self.row_score == 1.0


_EQUAL_TABLES = TableComparison(row_score=1.0, column_score=1.0)


def are_tables_equal(actual: pa.Table, expected: pa.Table) -> bool:
    """Return whether the tables have the same rows, ignoring row order, column order and storage types."""
    row_count = expected.num_rows
    if actual.num_rows != row_count or set(actual.schema.names) != set(expected.schema.names):
        return False
    if actual.equals(expected):
        return True
    return bool(pair_rows(_encode_shared_columns(actual, expected), row_count, row_count).all())


def compare_tables(actual: pa.Table, expected: pa.Table) -> TableComparison:
    """Return the similarity of the tables by rows and by columns."""
    has_same_length = actual.num_rows == expected.num_rows
    if has_same_length and actual.equals(expected):
        return _EQUAL_TABLES
    column_count = len({*actual.schema.names, *expected.schema.names})
    has_same_names = column_count == actual.num_columns == expected.num_columns
    if not has_same_names and not has_same_length:
        return TableComparison(row_score=0.0, column_score=0.0)
    columns = _encode_shared_columns(actual, expected)
    row_score = 0.0
    if has_same_names:
        is_paired = pair_rows(columns, actual.num_rows, expected.num_rows)
        if is_paired.all():
            return _EQUAL_TABLES
        pair_count = int(np.count_nonzero(is_paired)) // 2
        row_score = pair_count / (len(is_paired) - pair_count)
    equal_count = sum(_has_same_values(column, expected.num_rows) for column in columns) if has_same_length else 0
    return TableComparison(row_score=row_score, column_score=equal_count / column_count)


def find_unmatched_rows(actual: pa.Table, expected: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """Return the ascending indices of each table's rows that have no match in the other, on the shared columns."""
    is_unmatched = ~pair_rows(_encode_shared_columns(actual, expected), actual.num_rows, expected.num_rows)
    return np.flatnonzero(is_unmatched[: actual.num_rows]), np.flatnonzero(is_unmatched[actual.num_rows :])


def _encode_shared_columns(actual: pa.Table, expected: pa.Table) -> list[EncodedColumn]:
    actual_names = set(actual.schema.names)
    return [encode_columns(actual[name], expected[name]) for name in expected.schema.names if name in actual_names]


def _has_same_values(column: EncodedColumn, row_count: int) -> bool:
    floats = column.floats
    if floats is not None and not are_close(np.sort(floats[:row_count]), np.sort(floats[row_count:])).all():
        return False
    if len(column.keys) > 1:
        return bool(pair_rows([EncodedColumn(column.keys)], row_count, row_count).all())
    return np.array_equal(np.sort(column.keys[0][:row_count]), np.sort(column.keys[0][row_count:]))
