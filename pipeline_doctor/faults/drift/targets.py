"""Builds drifts that change one column in a subset of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.notices import compose_notice
from pipeline_doctor.faults.drift.scopes import MIN_ROWS, DriftScope, sample_scopes
from pipeline_doctor.faults.registry import Drift

MAX_DRIFTS = 3
MAX_COLUMNS_TRIED = 8

type ValueTransform = Callable[[pd.Series], pd.Series]


@dataclass(frozen=True, eq=False)
class DriftTarget:
    """The column and the rows that a drift changes."""

    feed: Feed
    random: Random
    column: ColumnProfile
    scope: DriftScope

    @property
    def column_code(self) -> str:
        """The Python expression that selects the column in repair code."""
        return self.feed.format_column(self.column.name)

    @property
    def affected_mask(self) -> np.ndarray:
        """Selects the non-null rows of the visible batch that are in scope."""
        return self.scope.affected_mask & self.column.non_null_mask

    @property
    def control_mask(self) -> np.ndarray:
        """Selects the non-null rows of the scope's control group."""
        return self.scope.control_mask & self.column.non_null_mask

    @property
    def value_counts(self) -> tuple[np.ndarray, np.ndarray]:
        """The frequency of each distinct value in the affected rows and in the control rows."""
        value_indexes, values = self.column.factorized
        affected_counts, control_counts = (
            np.bincount(value_indexes[mask], minlength=len(values)) for mask in (self.affected_mask, self.control_mask)
        )
        return affected_counts, control_counts

    @property
    def common_value_indexes(self) -> np.ndarray:
        """The indexes of the distinct values that occur at least 3 times in both the affected and the control rows."""
        return np.flatnonzero(np.minimum(*self.value_counts) >= 3)

    def format_cast(self, code: str) -> str:
        """Return the expression `code` cast to the column's original dtype."""
        return f"{code}.astype({format_literal(str(self.column.values.dtype))})"

    def build_drift(
        self, caveats: Sequence[str], apply: Callable[[pd.DataFrame, np.ndarray], pd.DataFrame], *repair_lines: str
    ) -> Drift:
        """Return a drift that calls `apply(frame_copy, scope_mask)` and is reverted by `repair_lines`."""
        scope = self.scope
        table = self.feed.variable

        def apply_drift(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
            return apply(frame.reset_index(drop=True), scope.compute_mask(frame))

        repair_code = "\n".join([f"{table} = {table}.copy()", *repair_lines])
        drift = Drift(compose_notice(self.feed, self.random, scope, caveats), apply_drift, repair_code)
        condition = scope.format_condition(self.feed)
        rivals = [
            (description, replace(drift, repair=repair_code.replace(condition, wider.format_condition(self.feed))))
            for description, wider in scope.list_wider_scopes()
            if condition in repair_code
        ]
        if scope.cut_over:
            late_scope = replace(scope, cut_over=scope.cut_over.shift_day(1))

            def apply_to_first_day(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
                return apply(frame.reset_index(drop=True), scope.compute_mask(frame) & ~late_scope.compute_mask(frame))

            # A late repair leaves the first day unrepaired, whether or not the reference repair names a date.
            rivals.append(("from one day later", replace(drift, apply=apply_to_first_day, repair="")))
        return replace(drift, rivals=tuple(rivals))

    def build_value_drift(
        self,
        caveats: Sequence[str],
        transform: ValueTransform,
        restore_expression: str,
        *,
        setup_line: str = "",
        unaffected_transform: ValueTransform | None = None,
    ) -> Drift:
        """Return a drift that applies `transform` to the values in scope.

        `unaffected_transform` converts the other values if the dtype changes. The repair runs `setup_line`, then
        assigns `restore_expression` to the column.
        """
        name = self.column.name

        def transform_column(frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
            values = frame[name]
            frame[name] = (unaffected_transform(values) if unaffected_transform else values).mask(
                mask, transform(values)
            )
            return frame

        return self.build_drift(
            caveats, transform_column, *filter(None, [setup_line]), f"{self.column_code} = {restore_expression}"
        )

    def format_mask_assignment(self) -> tuple[str, str]:
        """Return a variable name for the scope's row mask, and the repair statement that assigns it."""
        mask_name = self.feed.choose_variable_name("changed")
        return mask_name, f"{mask_name} = {self.scope.format_condition(self.feed)}"


def find_targets(
    feed: Feed,
    random: Random,
    columns: Sequence[ColumnProfile],
    is_detectable: Callable[[DriftTarget], object] = lambda target: True,
) -> Iterator[DriftTarget]:
    """Yield up to `MAX_DRIFTS` targets in `columns` that have `MIN_ROWS` values and satisfy `is_detectable`."""
    target_count = 0
    for column in random.sample(columns, min(len(columns), MAX_COLUMNS_TRIED)):
        for scope in sample_scopes(feed, random, [column.name]):
            target = DriftTarget(feed, random, column, scope)
            if min(target.affected_mask.sum(), target.control_mask.sum()) >= MIN_ROWS and is_detectable(target):
                yield target
                target_count += 1
                break
        if target_count == MAX_DRIFTS:
            return
