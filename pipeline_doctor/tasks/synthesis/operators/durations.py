"""Operators on the time from an event to its completion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Function
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    count_seconds,
    divide_down,
    divide_up,
    is_above,
    select_case,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step
from pipeline_doctor.tasks.synthesis.domain_sources import list_round_values
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import (
    choose_percentages,
    choose_source_category,
    get_amount,
    get_non_null_column,
    round_price,
    scale_amount,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_above, format_percent, format_quantity
from pipeline_doctor.tasks.synthesis.sources import DataContext

MIN_TYPICAL_MINUTES_FOR_HOURS = 600
MIN_TYPICAL_MINUTES_FOR_BUSINESS_DAYS = 1_400
BOUNDARY_SHARE = 0.015
"""Of rows, for each planted duration."""


@dataclass(frozen=True, kw_only=True)
class Duration:
    """The time from `start` to `end`, measured in `unit`."""

    name: str
    start: Column
    end: Column
    unit: str
    unit_seconds: int
    thresholds: tuple[int, ...]

    def count_units(self, *, rounds_up: bool = False) -> Call:
        return (divide_up if rounds_up else divide_down)(count_seconds(self.start, self.end), self.unit_seconds)

    def describe(self, *, rounds_up: bool = False) -> str:
        return f"the time from {self.start} to {self.end}, rounded {'up' if rounds_up else 'down'} to whole {self.unit}"


def get_duration(context: OperatorContext) -> Duration:
    completion = context.event.completion
    require(completion)
    assert completion
    unit, unit_seconds = (
        ("hours", 3_600) if completion.typical_minutes >= MIN_TYPICAL_MINUTES_FOR_HOURS else ("minutes", 60)
    )
    typical = completion.typical_minutes * 60 / unit_seconds
    return Duration(
        name=completion.duration.removesuffix("_time"),
        start=context.time,
        end=get_non_null_column(context, completion.name),
        unit=unit,
        unit_seconds=unit_seconds,
        thresholds=list_round_values(0.7 * typical, 2 * typical),
    )


def plant_durations(context: OperatorContext, duration: Duration, limits: Sequence[float]) -> None:
    """Plant rows whose duration, rounded down, is on each of `limits` and one unit to either side."""
    values = np.unique([limit + offset for limit in limits for offset in (-1, 0, 1)])

    def set_end_times(data: DataContext, frame: Frame) -> Frame:
        rows = data.select_rows(count_rows(frame), BOUNDARY_SHARE * len(values))
        seconds = np.resize(values, rows.sum()) * duration.unit_seconds
        seconds += data.rng.integers(duration.unit_seconds, size=len(seconds))
        frame[duration.end.name][rows] = frame[duration.start.name][rows] + seconds
        return frame

    context.adjust_true_rows(set_end_times)


@register_operator(id="completion_duration", phase=Phase.ENRICH, family="time", group="duration")
def add_duration(context: OperatorContext) -> RuleTemplate:
    """The duration is reported in whole units."""
    duration = get_duration(context)
    column = context.create_column(
        f"{duration.name}_{duration.unit}",
        "integer",
        "duration",
        f"How long it took, in whole {duration.unit}.",
        unit=duration.unit,
        thresholds=duration.thresholds,
    )
    return RuleTemplate(
        title=f"Compute {column.label}",
        label="timed",
        options={"rounds_up": [False, True]},
        build=lambda rounds_up: [Derive(column, duration.count_units(rounds_up=rounds_up))],
        describe=lambda rounds_up: [
            f"{column} is {duration.describe(rounds_up=rounds_up)}.",
            f"{column} counts the {duration.unit} from {duration.start} to {duration.end}. An incomplete last one "
            f"{'counts in full' if rounds_up else 'does not count'}.",
        ],
    )


def _define_business_day_count(day_count: int) -> Function:
    """The days from the first date up to the second, of the first `day_count` days of each week. Pandas only."""
    weekmask = ("1" * day_count).ljust(7, "0")

    def evaluate(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        dates = ((seconds // SECONDS_PER_DAY).astype("int64").astype("datetime64[D]") for seconds in (start, end))
        return np.busday_count(next(dates), next(dates), weekmask=weekmask).astype(float)

    arguments = "".join(f'    {{{index}:atom}}.to_numpy("datetime64[D]"),\n' for index in (0, 1))
    template = f'np.busday_count(\n{arguments}    weekmask="{weekmask}",\n)'
    return Function(evaluate=evaluate, pandas=(template,), sql=(), result_type="integer")


BUSINESS_DAY_COUNTS = {"Friday": _define_business_day_count(5), "Saturday": _define_business_day_count(6)}


@register_operator(id="business_day_count", phase=Phase.ENRICH, family="time", group="duration", weight=2)
def count_business_days(context: OperatorContext) -> RuleTemplate:
    """A long duration is reported in business days."""
    duration, completion = get_duration(context), context.event.completion
    require(completion and completion.typical_minutes >= MIN_TYPICAL_MINUTES_FOR_BUSINESS_DAYS)
    start_date = context.create_column(["start_date", "from_date"], "date")
    end_date = context.create_column(["end_date", "to_date"], "date")
    column = context.create_column(
        f"{duration.name}_business_days", "integer", "duration", "How long it took, in business days.", unit="days"
    )
    return RuleTemplate(
        title="Count business days",
        label="timed",
        options={"last_day": list(BUSINESS_DAY_COUNTS)},
        build=lambda last_day: [
            Derive(start_date, to_date(duration.start)),
            Derive(end_date, to_date(duration.end)),
            Derive(column, BUSINESS_DAY_COUNTS[last_day](start_date, end_date)),
        ],
        describe=lambda last_day: [
            f"{column} counts the days, Monday to {last_day}, from the UTC date of {duration.start} inclusive to that "
            f"of {duration.end} exclusive. Holidays count like other days.",
            f"Business days are Monday to {last_day}, with no holidays. {column} is the number of them on or after the "
            f"UTC date of {duration.start} and before the UTC date of {duration.end}.",
        ],
    )


@register_operator(id="billing_increments", phase=Phase.PRICE, family="time", group="duration_price")
def add_time_charge(context: OperatorContext) -> RuleTemplate:
    """Time is charged in whole increments."""
    amount, duration = get_amount(context, "charge"), get_duration(context)
    require(duration.unit == "minutes")
    sizes = [size for size in (2, 5, 10, 15, 30, 60) if size <= duration.thresholds[0]][-2:]
    price = round_price(0.2 * amount.thresholds[0] * sizes[0] / duration.thresholds[0])
    increments = context.create_column(["billed_increments", "time_blocks"], "integer")

    def build(size: int, rounds_up: bool) -> list[Step]:
        return [
            Derive(increments, replace(duration, unit_seconds=size * 60).count_units(rounds_up=rounds_up)),
            Derive(amount, amount + increments * price),
        ]

    def describe(size: int, rounds_up: bool) -> list[str]:
        interval, fee = f"from {duration.start} to {duration.end}", format_quantity(price, amount.unit)
        return [
            f"{fee} is added to {amount} for every {'started' if rounds_up else 'complete'} {size} minutes {interval}.",
            f"The time {interval} is rounded {'up' if rounds_up else 'down'} to whole blocks of {size} minutes, and "
            f"each block adds {fee} to {amount}.",
        ]

    return RuleTemplate(
        title="Add the time charge",
        label="time_charged",
        options={"size": sizes, "rounds_up": [False, True]},
        build=build,
        describe=describe,
    )


@register_operator(id="late_completion_credit", phase=Phase.PRICE, family="time", group="duration_price")
def credit_late_completion(context: OperatorContext) -> RuleTemplate:
    """A charge is reduced when completion took too long."""
    amount, duration = get_amount(context, "charge"), get_duration(context)
    elapsed = context.create_column([f"elapsed_{duration.unit}", f"{duration.unit}_taken"], "integer")
    limits = duration.thresholds[-2:]
    plant_durations(context, duration, limits)

    def build(limit: int, inclusive: bool, rate: float) -> list[Step]:
        is_late = is_above(elapsed, limit, inclusive=inclusive)
        return [
            Derive(elapsed, duration.count_units()),
            Derive(amount, select_case((is_late, scale_amount(amount, -rate)), default=amount)),
        ]

    def describe(limit: int, inclusive: bool, rate: float) -> list[str]:
        condition = (
            f"{duration.describe()}, is {format_above(format_quantity(limit, duration.unit), inclusive=inclusive)}"
        )
        return [
            f"{amount} is reduced by {format_percent(rate)} where {condition}.",
            f"If {condition}, a credit of {format_percent(rate)} is taken off {amount}.",
        ]

    return RuleTemplate(
        title="Credit long completion times",
        label="credited",
        options={"limit": limits, "inclusive": [False, True], "rate": choose_percentages(context, (5, 10, 15, 20, 25))},
        build=build,
        describe=describe,
    )


@register_operator(id="sla_breach_flag", phase=Phase.CLASSIFY, family="time")
def flag_sla_breaches(context: OperatorContext) -> RuleTemplate:
    """Completion has a target time, which is shorter for one category."""
    duration, category = get_duration(context), choose_source_category(context)
    elapsed = context.create_column([f"elapsed_{duration.unit}", f"{duration.unit}_taken"], "integer")
    target = context.create_column(f"target_{duration.unit}", "integer")
    flag = context.create_column(
        ["is_sla_breach", "is_over_target"], "integer", "flag", "1 if it missed its target time, otherwise 0."
    )
    short_limit, limit = duration.thresholds[0], context.random.choice(duration.thresholds[-2:])
    plant_durations(context, duration, [short_limit, limit])

    def describe(value: str, inclusive: bool) -> list[str]:
        targets = (
            f"{format_quantity(short_limit, duration.unit)} where {category} is `{value}`, and "
            f"{format_quantity(limit, duration.unit)} otherwise"
        )
        condition = f"{duration.describe()}, is {format_above('the target', inclusive=inclusive)}"
        return [
            f"The target is {targets}. {flag} is 1 if {condition}.",
            f"{flag} is 1 where {condition}, and 0 elsewhere. The target is {targets}.",
        ]

    return RuleTemplate(
        title="Flag missed targets",
        label="sla_checked",
        options={"value": category.values[:3], "inclusive": [False, True]},
        build=lambda value, inclusive: [
            Derive(elapsed, duration.count_units()),
            Derive(target, select_case((category.equals(value), short_limit), default=limit)),
            Derive(flag, is_above(elapsed, target, inclusive=inclusive)),
        ],
        describe=describe,
    )
