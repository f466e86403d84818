"""Operators that put each row in a band, or flag it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Expression
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    count_days,
    get_absolute,
    get_hour,
    is_below,
    is_null,
    select_case,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Join, Step
from pipeline_doctor.tasks.synthesis.operators.calendars import list_time_columns
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.pricing import get_quantity
from pipeline_doctor.tasks.synthesis.operators.reference_joins import to_temporary
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import capitalize, format_below, format_quantity, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext


def create_band_column(context: OperatorContext, names: str | Sequence[str], values: tuple[str, ...]) -> Column:
    return context.create_column(names, "text", "category", f"{format_values(values)}.", values=values)


def select_band(value: Expression, band: Column, limits: Sequence[float], *, inclusive: bool) -> Call:
    """The first of `band.values` whose upper limit `value` is within. The last band has no limit."""
    conditions = (is_below(value, limit, inclusive=inclusive) for limit in limits)
    return select_case(*zip(conditions, band.values[:-1], strict=True), default=band.values[-1])


def describe_bands(band: Column, limits: Sequence[float], unit: str, *, inclusive: bool) -> str:
    clauses = [
        f"`{name}` if {format_below(format_quantity(limit, unit), inclusive=inclusive)}"
        for name, limit in zip(band.values[:-1], limits, strict=True)
    ]
    return f"{', otherwise '.join(clauses)}, and otherwise `{band.values[-1]}`"


def choose_size_column(context: OperatorContext) -> Column:
    """A number from the source, so that witness rows are planted around its thresholds."""

    def is_eligible(column: Column) -> bool:
        may_be_clipped = column.role == "amount" and column.name in context.table.read
        return column.source == context.source and len(column.thresholds) > 3 and not may_be_clipped

    return context.choose_column("quantity", "measurement", "amount", exact=True, where=is_eligible)


@register_operator(id="size_bands", phase=Phase.CLASSIFY, family="filters")
def assign_size_bands(context: OperatorContext) -> RuleTemplate:
    """Rows fall in three bands by size."""
    column = choose_size_column(context)
    names = context.random.choice([("small", "medium", "large"), ("low", "mid", "high")])
    band = create_band_column(context, [f"{column.name}_band", "size_band"], names)

    def describe(lower: float, upper: float, inclusive: bool) -> list[str]:
        bands = describe_bands(band, (lower, upper), column.unit, inclusive=inclusive)
        return [
            f"{band} goes by {column}: {bands}.",
            f"Each {context.noun}'s {column} sets its {band}, which is {bands}.",
        ]

    return RuleTemplate(
        title=f"Band by {column.label}",
        label="banded",
        options={"lower": column.thresholds[:2], "upper": column.thresholds[2:5][-2:], "inclusive": [False, True]},
        build=lambda lower, upper, inclusive: [
            Derive(band, select_band(column, band, (lower, upper), inclusive=inclusive))
        ],
        describe=describe,
    )


@register_operator(id="ageing_buckets", phase=Phase.CLASSIFY, family="time")
def assign_ageing_buckets(context: OperatorContext) -> RuleTemplate:
    """Rows fall in three buckets by their age on a stated date."""
    time, period = context.time, context.plan.period
    age = context.create_column(["age_days", "days_old"], "integer")
    bucket = create_band_column(context, ["age_bucket", "ageing_bucket"], ("recent", "ageing", "old"))

    def describe(date: str, limits: Sequence[int]) -> list[str]:
        days = f"the number of days from the UTC date of {time} to {date}"
        bands = describe_bands(bucket, limits, "days", inclusive=True)
        return [f"{bucket} goes by {days}: {bands}.", f"The age is {days}, so 0 on that date. {bucket} is {bands}."]

    return RuleTemplate(
        title="Assign ageing buckets",
        label="aged",
        options={
            "date": [period.format_date(period.day_count + offset) for offset in (-1, 0, 4)],
            "limits": [(30, 60), (28, 56)],
        },
        build=lambda date, limits: [
            Derive(age, count_days(to_date(time), date)),
            Derive(bucket, select_band(age, bucket, limits, inclusive=True)),
        ],
        describe=describe,
    )


@register_operator(id="shift_assignment", phase=Phase.CLASSIFY, family="time")
def assign_shifts(context: OperatorContext) -> RuleTemplate:
    """Each row belongs to one of three eight-hour shifts."""
    times = list_time_columns(context)
    hour = context.create_column(["shift_hour", "clock_hour"], "integer")
    shift = create_band_column(context, ["work_shift", "duty_shift"], ("early", "late", "night"))

    def build(start: int, time: str) -> list[Step]:
        is_night = (hour < start) | (hour >= start + 16)
        return [
            Derive(hour, get_hour(times[time])),
            Derive(shift, select_case((is_night, "night"), (hour < start + 8, "early"), default="late")),
        ]

    def describe(start: int, time: str) -> list[str]:
        starts = f"`early` at {start:02}:00, `late` at {start + 8}:00 and `night` at {start + 16}:00"
        return [
            f"Shifts start, in UTC: {starts}. {shift} is the last one to start at or before `{time}`.",
            f"{shift} is the eight-hour shift that holds `{time}`. Each includes its start in UTC: {starts}.",
        ]

    return RuleTemplate(
        title="Assign shifts",
        label="with_shift",
        options={"start": [5, 6, 7], "time": list(times)},
        build=build,
        describe=describe,
    )


@register_operator(id="manual_review_flag", phase=Phase.CLASSIFY, family="filters")
def flag_for_review(context: OperatorContext) -> RuleTemplate:
    """Size and a flag, alone or together, send a row to manual review."""
    column = choose_size_column(context)
    indicator = context.choose_column("flag", where=lambda column: column.name in context.event.flags)
    flag = context.create_column(
        ["is_referred", "is_escalated"], "integer", "flag", "1 if a supervisor must check it, otherwise 0."
    )

    def build(limit: float, needs_both: bool) -> list[Step]:
        is_large, is_set = column > limit, indicator.equals(1)
        return [Derive(flag, is_large & is_set if needs_both else is_large | is_set)]

    def describe(limit: float, needs_both: bool) -> list[str]:
        size = f"{column} is more than {format_quantity(limit, column.unit)}"
        return [
            f"{flag} is 1 where {size} {'and' if needs_both else 'or'} {indicator} is 1. Otherwise it is 0.",
            f"{flag} is 1 if {'both' if needs_both else 'at least one'} of these "
            f"hold{'' if needs_both else 's'}: {size}; "
            f"{indicator} is 1.",
        ]

    return RuleTemplate(
        title=f"Flag {context.plural} for review",
        label="screened",
        options={"limit": column.thresholds[2:4], "needs_both": [False, True]},
        build=build,
        describe=describe,
    )


@register_operator(id="tolerance_reconciliation", phase=Phase.CLASSIFY, family="nulls")
def reconcile_quantity(context: OperatorContext) -> RuleTemplate:
    """A quantity is compared with an auditor's count, which may be missing."""
    key, quantity = context.key, get_quantity(context)
    audited = context.create_column(
        f"audited_{quantity.name}", "integer", "other", f"The auditor's own count of {quantity.unit}."
    )
    variance = context.create_column(["count_variance", "audit_difference"], "integer")
    result = create_band_column(
        context, ["audit_status", "reconciliation_status"], ("matched", "mismatched", "unaudited")
    )

    def create_rows(data: DataContext) -> Frame:
        events = data.get_rows(context.source)
        rows = data.select_rows(count_rows(events), 0.85) & ~np.isnan(events[quantity.name])
        errors = data.choose_values([0, 1, -1, 2, -2, 3, -3, 4, 6], rows.sum(), skew=1)
        return {key.name: events[key.name][rows], audited.name: np.maximum(events[quantity.name][rows] + errors, 0)}

    description = f"At most one row for each {context.noun}. An audit never changes the recorded {quantity}."
    table = context.add_source(f"{context.event.name}_audit_counts", description, [key, audited], create_rows)

    def build(tolerance: int, is_symmetric: bool) -> list[Step]:
        branches = [(is_null(audited), "unaudited"), (variance <= tolerance, "matched")]
        return [
            Join(table, [key], [replace(to_temporary(audited), nullable=True)]),
            Derive(variance, get_absolute(quantity - audited) if is_symmetric else quantity - audited),
            Derive(result, select_case(*branches, default="mismatched")),
        ]

    def describe(tolerance: int, is_symmetric: bool) -> list[str]:
        relation = "differs, in either direction, from" if is_symmetric else "exceeds"
        condition = f"{quantity} {relation} {audited} by more than {tolerance}"
        return [
            f"{result} is `unaudited` if the {context.noun} has no row in `{table}`, `mismatched` if {condition}, and "
            "`matched` otherwise.",
            f"{capitalize(context.plural)} in `{table}` have {result} `matched`, or `mismatched` where "
            f"{condition}. All "
            "others are `unaudited`.",
        ]

    return RuleTemplate(
        title="Reconcile with the audit",
        label="reconciled",
        options={"tolerance": [1, 2], "is_symmetric": [False, True]},
        build=build,
        describe=describe,
    )
