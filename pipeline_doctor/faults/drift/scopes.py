"""Selects the rows that a drift affects: those of one sender, those from a cut-over date on, or both."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal

MIN_ROWS = 8
"""The minimum number of affected rows, and of control rows, for a drift to be detectable."""
CUT_OVER_QUANTILES = (0.3, 0.75)


@dataclass(frozen=True)
class SenderFilter:
    column: str
    value: str


@dataclass(frozen=True)
class CutOver:
    column: str
    day: str
    threshold: str | int
    """Midnight at the start of `day`, in the column's representation."""
    in_utc: bool
    ticks_per_day: int | None = None
    """The resolution of an epoch column, and None for any other column."""

    def shift_day(self, day_count: int) -> CutOver:
        day = np.datetime64(self.day) + np.timedelta64(day_count, "D")
        return replace(self, day=str(day), threshold=_get_threshold(day, self.ticks_per_day))


@dataclass(frozen=True, eq=False)
class DriftScope:
    sender: SenderFilter | None
    cut_over: CutOver | None
    affected_mask: np.ndarray
    """Selects the rows of the visible batch that are in scope."""
    control_mask: np.ndarray
    """Selects the rows to compare with: the sender's rows before the cut-over, or all other rows without one."""

    def compute_mask(self, frame: pd.DataFrame) -> np.ndarray:
        """Return the mask of the rows in scope in `frame`, which may be from any batch."""
        mask = np.ones(len(frame), dtype=bool)
        if self.sender:
            mask &= (frame[self.sender.column] == self.sender.value).to_numpy(dtype=bool, na_value=False)
        if self.cut_over:
            mask &= (frame[self.cut_over.column] >= self.cut_over.threshold).to_numpy(dtype=bool, na_value=False)
        return mask

    def list_wider_scopes(self) -> list[tuple[str, DriftScope]]:
        """Return the nearest scopes that include unaffected rows, with descriptions. Their masks are not updated."""
        scopes = []
        if self.cut_over:
            scopes.append(("from one day earlier", replace(self, cut_over=self.cut_over.shift_day(-1))))
        if self.cut_over and self.sender:
            scopes.append((f"for every `{self.sender.column}`", replace(self, sender=None)))
        return scopes

    def format_condition(self, feed: Feed) -> str:
        """Return the Python expression that computes the scope's mask in repair code."""
        conditions = []
        if self.sender:
            conditions.append(f"{feed.format_column(self.sender.column)}.isin([{format_literal(self.sender.value)}])")
        if self.cut_over:
            conditions.append(
                f"{feed.format_column(self.cut_over.column)} >= {format_literal(self.cut_over.threshold)}"
            )
        return conditions[0] if len(conditions) == 1 else " & ".join(f"({condition})" for condition in conditions)


def sample_scopes(feed: Feed, random: Random, changed_columns: Collection[str] = ()) -> Iterator[DriftScope]:
    """Yield up to four random scopes, usually narrowest first. `changed_columns` are not used as sender columns."""
    senders = [column for column in feed.sender_columns if column.name not in changed_columns]
    scope_types = [(True, True), (True, True), (True, False), (False, True)]
    start_index = random.choice([0, 0, 0, 2, 3])
    for by_sender, by_day in scope_types[start_index:] + scope_types[:start_index]:
        if (by_sender and not senders) or (by_day and feed.event_time_column is None):
            continue
        sender = None
        cut_over = None
        sender_mask = cut_over_mask = np.ones(len(feed.frame), dtype=bool)
        if by_sender:
            column = random.choice(senders)
            value_indexes, values = column.factorized
            value_index = random.randrange(len(values))
            sender = SenderFilter(column.name, values[value_index])
            sender_mask = value_indexes == value_index
        if by_day and feed.event_time_column:
            if (cut_over := _sample_cut_over(feed.event_time_column, feed.event_days[sender_mask], random)) is None:
                continue
            cut_over_mask = feed.event_days >= np.datetime64(cut_over.day)
        affected_mask = sender_mask & cut_over_mask
        control_mask = sender_mask & ~cut_over_mask if by_day else ~sender_mask
        if min(affected_mask.sum(), control_mask.sum()) >= MIN_ROWS:
            yield DriftScope(sender, cut_over, affected_mask, control_mask)


def _sample_cut_over(time_column: ColumnProfile, days: np.ndarray, random: Random) -> CutOver | None:
    """Sample a central one of `days` that has rows on the day before too, so that a shift either way moves rows."""
    day_numbers = days.view("int64")
    low, high = np.quantile(day_numbers, CUT_OVER_QUANTILES, method="nearest")
    distinct = np.unique(day_numbers)
    candidates = distinct[(distinct >= low) & (distinct <= high) & np.isin(distinct - 1, distinct)]
    if not len(candidates):
        return None
    day = np.datetime64(random.choice(candidates.tolist()), "D")
    ticks_per_day = 86_400 * (time_column.ticks_per_second or 1) if time_column.role == "epoch" else None
    in_utc = time_column.role == "epoch" or (time_column.role == "time" and time_column.is_utc)
    return CutOver(time_column.name, str(day), _get_threshold(day, ticks_per_day), in_utc, ticks_per_day)


def _get_threshold(day: np.datetime64, ticks_per_day: int | None) -> str | int:
    return int(day.astype("int64")) * ticks_per_day if ticks_per_day else str(day)
