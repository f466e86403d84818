"""The order of an entity's events, and the cases that rules on consecutive events need in the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.steps import SortKey, Window, WindowFunction
from pipeline_doctor.tasks.synthesis.domains import DimensionKind
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount
from pipeline_doctor.tasks.synthesis.sources import DataContext

PAIR_SHARE = 0.015
"""The share of rows that get a successor at each planted gap."""


@dataclass(frozen=True, kw_only=True)
class EventHistory:
    """The rows of each account, item or site, in a total order."""

    owner_noun: str
    owner_table: str
    owner_key: Column
    time: Column
    event_key: Column

    @property
    def order_text(self) -> str:
        return f"by {self.time} and then by {self.event_key}"

    def list_sort_keys(self, *, descending: bool = False) -> list[SortKey]:
        return [SortKey(self.time, descending), SortKey(self.event_key, descending)]

    def create_window(
        self,
        column: Column,
        function: WindowFunction,
        argument: Column | None = None,
        *,
        within: Sequence[Column] = (),
        descending: bool = False,
        size: int = 1,
    ) -> Window:
        """An ordered window, partitioned by `owner_key` and `within`."""
        order = self.list_sort_keys(descending=descending)
        return Window(column, function, argument, [self.owner_key, *within], order, size)


def get_history(context: OperatorContext, kind: DimensionKind = "account") -> EventHistory:
    """Requires one row for each event, and no null in the partition and sort keys."""
    dimension, key = context.get_dimension(kind)
    require(context.table.grain == (context.key.name,) and not key.nullable and not context.time.nullable)
    return EventHistory(
        owner_noun=dimension.noun, owner_table=dimension.table, owner_key=key, time=context.time, event_key=context.key
    )


def get_non_null_amount(context: OperatorContext, *kinds: str) -> Column:
    amount = get_amount(context, *kinds)
    require(not amount.nullable)
    return amount


def get_whole_quantity(context: OperatorContext) -> Column:
    """The event's own quantity column, if it holds integers and no null."""
    quantity = context.event.quantity
    require(quantity)
    assert quantity
    column = context.get_column(quantity.name)
    require(column.type == "integer" and not column.nullable)
    return column


def create_month_column(context: OperatorContext) -> Column:
    """A temporary column to partition by."""
    return context.create_column(["billing_month", "calendar_month", "activity_month"], "month")


def plant_event_pairs(context: OperatorContext, gaps: Sequence[int], shared_keys: Sequence[Column]) -> None:
    """For each of `gaps`, plant pairs of events that are that many seconds apart and equal in `shared_keys`."""
    event = context.event
    time_names = [event.timestamp, *([event.completion.name] if event.completion else [])]

    def plant_pairs(data: DataContext, frame: Frame) -> Frame:
        times = frame[event.timestamp]
        row_count = count_rows(frame)
        offsets = np.repeat(gaps, max(2, round(row_count * PAIR_SHARE)))
        first_rows = data.rng.integers(row_count, size=len(offsets))
        targets = times[first_rows] + offsets
        # The first event after each target time moves back to it, which keeps the timestamps sorted.
        second_rows, pairs = np.unique(np.searchsorted(times, targets, "right"), return_index=True)
        is_in_range = second_rows < row_count
        second_rows = second_rows[is_in_range]
        pairs = pairs[is_in_range]
        shifts = targets[pairs] - times[second_rows]
        for name in time_names:
            frame[name][second_rows] += shifts
        for key in shared_keys:
            frame[key.name][second_rows] = frame[key.name][first_rows[pairs]]
        return frame

    context.adjust_true_rows(plant_pairs)


def list_boundary_gaps(limits: Sequence[int]) -> list[int]:
    """Each of `limits`, and one second to either side."""
    return [limit + offset for limit in limits for offset in (-1, 0, 1)]
