"""Scores one target table on one batch. Rows are paired by key, so each defect is counted separately."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.graders.comparison import compare_tables
from pipeline_doctor.graders.comparison.tolerance import are_close
from pipeline_doctor.graders.rubric.config import RubricItem, TargetTable
from pipeline_doctor.graders.rubric.keys import KeyMatch, match_keys
from pipeline_doctor.graders.rubric.memoization import MemoCache, memoize_by_data

RETENTION_EXPONENT = 8
"""Applied to the share of valid data retained, so that losing 10% of the valid rows costs over half the credit."""


@dataclass(frozen=True, kw_only=True)
class TableScore:
    """The defaults are the score of a missing table."""

    gains: Mapping[str, float] = field(default_factory=dict)
    """Rubric item name to the share of the source's defects that are repaired."""
    retention: float = 0.0
    """Decreases from 1 as valid rows are lost, rows are duplicated or valid columns are modified."""
    row_score: float = 0.0
    column_score: float = 0.0
    is_correct: bool = False


def get_type_name(data_type: pa.DataType) -> str:
    """Return the `ColumnType` that `data_type` satisfies, or its Arrow name if there is none."""
    if pa.types.is_integer(data_type):
        return "int64"
    if pa.types.is_timestamp(data_type) or pa.types.is_date(data_type):
        return "datetime"
    if pa.types.is_floating(data_type):
        return "float64"
    return "str" if pa.types.is_large_string(data_type) else str(data_type)


class TableScorer:
    """Scores versions of `target` against `expected`.

    `source_table` is the unmodified source of its rows. `dropped_keys` maps the name of a rubric item to the keys of
    the rows that the item requires to be removed.
    """

    def __init__(
        self,
        target: TargetTable,
        items: Sequence[RubricItem],
        expected: pa.Table,
        source_table: pa.Table,
        dropped_keys: Mapping[str, pa.Array],
    ) -> None:
        self.target = target
        self.items = items
        self.expected = expected
        self.source_table = source_table
        self.dropped_keys = dropped_keys
        self._source_cache: MemoCache = {}

    def score_table(self, actual: pa.Table | None, cache: MemoCache) -> TableScore:
        """Score `actual`. `cache` holds results from the previous version of the table."""
        if actual is None:
            return TableScore()
        if self.target.key is None:
            return self._score_unkeyed_table(actual)
        pairing = RowPairing(self, actual, cache)
        expected_count = self.expected.num_rows
        masks = pairing.match_masks
        column_count = len({*actual.column_names, *self.expected.column_names})
        has_same_columns = column_count == actual.num_columns == self.expected.num_columns
        correct_row_count = int(np.logical_and.reduce(list(masks.values())).sum()) if has_same_columns else 0
        correct_column_count = sum(mask.sum() == expected_count == actual.num_rows for mask in masks.values())
        row_score = correct_row_count / (expected_count + actual.num_rows - correct_row_count)
        return TableScore(
            gains={item.name: self._compute_gain(item, pairing) for item in self.items},
            retention=self._compute_retention(pairing, actual.num_rows),
            row_score=row_score,
            column_score=float(correct_column_count / column_count),
            is_correct=row_score == 1.0,
        )

    def get_arrived_row_indices(self, source_row_count: int) -> np.ndarray:
        """Return the indices of the expected rows that come from the first `source_row_count` rows of the source."""
        return self.source_keys.expected_indices[self.source_keys.actual_indices < source_row_count]

    @cached_property
    def source_keys(self) -> KeyMatch:
        return self._pair_source_rows().keys

    @cached_property
    def source_value_masks(self) -> dict[str, np.ndarray]:
        """Column name to a mask of the expected rows that are non-null in both the expected table and the source."""
        pairing = self._pair_source_rows()
        indices = pairing.expected_indices
        masks = {name: np.zeros(self.expected.num_rows, bool) for name in self.expected.column_names}
        for name, mask in masks.items():
            mask[indices] = pairing.get_non_null_mask(name) & self.expected[name].is_valid().to_numpy()[indices]
        return masks

    @cached_property
    def _source_defect_counts(self) -> dict[str, int]:
        pairing = self._pair_source_rows()
        return {item.name: pairing.count_defects(item) for item in self.items}

    def _pair_source_rows(self) -> RowPairing:
        """Not cached: a pairing refers to its scorer, and the cycle would delay freeing an evicted task's tables."""
        return RowPairing(self, self.source_table, self._source_cache)

    def _score_unkeyed_table(self, actual: pa.Table) -> TableScore:
        comparison = compare_tables(actual, self.expected)
        gain = max(2 * comparison.row_score - 1, 0) ** (RETENTION_EXPONENT // 2)
        return TableScore(
            gains={item.name: gain for item in self.items},
            retention=1.0,
            row_score=comparison.row_score,
            column_score=comparison.column_score,
            is_correct=comparison.is_equal,
        )

    def _compute_gain(self, item: RubricItem, pairing: RowPairing) -> float:
        """The source's defects are counted only if a defect remains."""
        defect_count = pairing.count_defects(item)
        return max(1 - defect_count / self._source_defect_counts[item.name], 0.0) if defect_count else 1.0

    def _compute_retention(self, pairing: RowPairing, actual_row_count: int) -> float:
        defective_columns = {name for item in self.items if item.wants == "values" for name in item.columns}
        valid_columns = pairing.match_masks.keys() - defective_columns - {self.target.key}
        retained_counts = [len(pairing.expected_indices), *(pairing.match_masks[name].sum() for name in valid_columns)]
        duplication_factor = min(self.source_table.num_rows / max(actual_row_count, 1), 1)
        retained_share = min(retained_counts) / self.expected.num_rows * duplication_factor
        return round(float(retained_share**RETENTION_EXPONENT), 6)


class RowPairing:
    """Pairs each expected row with the first row of `actual` that has the same key."""

    def __init__(self, scorer: TableScorer, actual: pa.Table, cache: MemoCache) -> None:
        self._scorer = scorer
        self._actual = actual
        key = scorer.target.key or ""
        actual_keys = self._cast_to_expected_type(key)
        self._column_cache: MemoCache
        """Valid while the keys and their order are unchanged."""
        self.keys, self._column_cache = memoize_by_data(
            cache, "keys", actual_keys, lambda: (match_keys(actual_keys, scorer.expected[key]), {})
        )
        self.expected_indices = self.keys.expected_indices
        self.actual_indices = self.keys.actual_indices

    @cached_property
    def match_masks(self) -> dict[str, np.ndarray]:
        """Expected column name to a mask of the pairs that have the same value and type."""
        columns = {name: self._get_column(name) for name in self._scorer.expected.column_names}
        return {
            name: memoize_by_data(self._column_cache, name, column, partial(self._compute_match_mask, name, column))
            for name, column in columns.items()
        }

    def get_non_null_mask(self, name: str) -> np.ndarray:
        """Return a mask of the pairs in which the actual column `name` is not null."""
        return np.asarray(self._get_column(name).is_valid().to_numpy()[self.actual_indices], bool)

    def count_defects(self, item: RubricItem) -> int:
        """Return the number of rows that violate `item`."""
        expected_count = self._scorer.expected.num_rows
        if item.wants == "unique":
            return self.keys.duplicate_count
        if item.wants == "dropped":
            return self._count_undropped_rows(item)
        if item.wants == "values":
            return expected_count - min(int(self.match_masks[name].sum()) for name in item.columns)
        if any(self._scorer.target.renamed[name] in self._actual.column_names for name in item.columns):
            return expected_count
        masks = (self._compute_match_mask(name, self._cast_to_expected_type(name)) for name in item.columns)
        return expected_count - min(int(mask.sum()) for mask in masks)

    def _count_undropped_rows(self, item: RubricItem) -> int:
        """Count the rows that `item` requires to be removed, and the rows whose key is not in the source."""
        keys = self.keys.unexpected_keys
        if not len(keys):
            return 0
        is_new_key = pc.invert(pc.is_in(keys, self._scorer.source_keys.unexpected_keys))
        is_dropped_key = pc.is_in(keys, self._scorer.dropped_keys[item.name].cast(keys.type))
        return int(pc.or_(is_dropped_key, is_new_key).to_numpy().sum())

    def _get_column(self, name: str) -> pa.ChunkedArray:
        """Return the column by its expected name or its source name, so that it can be repaired before its rename."""
        for label in (name, self._scorer.target.renamed.get(name)):
            if label in self._actual.column_names:
                return self._actual[label]
        return pa.chunked_array([pa.nulls(self._actual.num_rows)])

    def _cast_to_expected_type(self, name: str) -> pa.ChunkedArray:
        """Return the column in its expected type, or all nulls if the cast fails."""
        data_type = self._scorer.expected[name].type
        try:
            return self._get_column(name).cast(data_type)
        except pa.ArrowException:
            return pa.chunked_array([pa.nulls(self._actual.num_rows, data_type)])

    def _compute_match_mask(self, name: str, column: pa.ChunkedArray) -> np.ndarray:
        expected = self._scorer.expected[name]
        no_matches = np.zeros(len(self.expected_indices), bool)
        if get_type_name(column.type) != get_type_name(expected.type) or getattr(column.type, "tz", None):
            return no_matches
        try:
            actual = column.take(self.actual_indices).cast(expected.type)
        except pa.ArrowException:
            return no_matches
        if len(self.expected_indices) < len(expected):
            expected = expected.take(self.expected_indices)
        if pa.types.is_floating(expected.type):
            return are_close(actual.to_numpy(), expected.to_numpy())
        both_null = pc.and_(actual.is_null(), expected.is_null())
        return np.asarray(pc.coalesce(pc.equal(actual, expected), both_null).to_numpy(), bool)
