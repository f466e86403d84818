"""Operators that decide which rows count."""

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    count_days,
    is_above,
    is_below,
    is_in,
    is_not_in,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Filter, Step
from pipeline_doctor.tasks.synthesis.domain_sources import list_round_values
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import (
    add_article,
    capitalize,
    format_above,
    format_below,
    format_quantity,
    format_values,
)
from pipeline_doctor.tasks.synthesis.sources import DataContext


@register_operator(id="status_filter", phase=Phase.FILTER, family="filters", weight=30, is_inferable=True)
def filter_by_status(context: OperatorContext) -> RuleTemplate:
    """Only some statuses count."""
    event, status = context.event, context.get_column("status")
    lists_exclusions = context.random.random() < 0.5

    def list_statuses(counts_pending: bool) -> tuple[list[str], list[str]]:
        kept = [*event.valid_statuses, *[event.pending_status] * counts_pending]
        return kept, [value for value in status.values if value not in kept]

    def build(counts_pending: bool) -> list[Step]:
        kept, dropped = list_statuses(counts_pending)
        return [Filter(is_not_in(status, dropped) if lists_exclusions else is_in(status, kept))]

    def describe(counts_pending: bool) -> list[str]:
        kept, dropped = list_statuses(counts_pending)
        return [
            f"Only {context.plural} whose {status} is {format_values(kept)} count.",
            f"{capitalize(context.plural)} with {status} {format_values(dropped)} are left out. All others count.",
        ]

    return RuleTemplate(
        title=f"Keep valid {context.plural}",
        label="valid",
        options={"counts_pending": [False, True]},
        build=build,
        describe=describe,
    )


@register_operator(id="minimum_size_filter", phase=Phase.FILTER, family="filters", is_inferable=True)
def filter_small_rows(context: OperatorContext) -> RuleTemplate:
    """Rows under a materiality threshold are left out."""
    column = context.choose_column("amount", "measurement", exact=True, where=lambda column: column.thresholds)

    def describe(limit: float, inclusive: bool) -> list[str]:
        size = format_quantity(limit, column.unit)
        return [
            f"Only {context.plural} whose {column} is {format_above(size, inclusive=inclusive)} are reported.",
            f"{capitalize(context.plural)} whose {column} is {format_below(size, inclusive=not inclusive)} "
            "are left out.",
        ]

    return RuleTemplate(
        title=f"Drop small {context.plural}",
        label="material",
        options={"limit": column.thresholds[:2], "inclusive": [False, True]},
        build=lambda limit, inclusive: [Filter(is_above(column, limit, inclusive=inclusive))],
        describe=describe,
    )


@register_operator(id="go_live_filter", phase=Phase.FILTER, family="time", is_inferable=True)
def filter_before_go_live(context: OperatorContext) -> RuleTemplate:
    """Rows from before the go-live date are trial data."""
    time, period = context.time, context.plan.period
    first_day = context.random.randint(4, 10)
    spacing = context.random.choice([1, 3])
    return RuleTemplate(
        title="Drop rows before go-live",
        label="launched",
        options={"date": [period.format_date(first_day + index * spacing) for index in range(3)]},
        build=lambda date: [Filter(to_date(time) >= date)],
        describe=lambda date: [
            f"Only {context.plural} whose {time} is on or after the go-live date, {date}, count.",
            f"{capitalize(context.plural)} with {time} before {date} 00:00:00 are trial data, and are left out.",
        ],
    )


@register_operator(id="outlier_filter", phase=Phase.FILTER, family="filters", is_inferable=True)
def filter_outliers(context: OperatorContext) -> RuleTemplate:
    """Values above a plausibility limit are entry errors."""
    column = context.choose_column(
        "amount", "quantity", "measurement", exact=True, where=lambda item: item.thresholds and context.can_claim(item)
    )
    limits = list_round_values(2 * column.thresholds[-1], 5 * column.thresholds[-1])[:2]

    def plant_outliers(data: DataContext, frame: Frame) -> Frame:
        values = frame[column.name]
        rows = data.select_rows(len(values), 0.015)
        values[rows] = (values[rows] * 10 + limits[-1]).round(2)
        return frame

    def describe(limit: float, inclusive: bool) -> list[str]:
        size = format_quantity(limit, column.unit)
        return [
            f"{capitalize(context.plural)} whose {column} is {format_above(size, inclusive=not inclusive)} are entry "
            "errors, and are left out.",
            f"{capitalize(add_article(context.noun))} counts only if its {column} is "
            f"{format_below(size, inclusive=inclusive)}.",
        ]

    context.adjust_true_rows(plant_outliers)
    return RuleTemplate(
        title=f"Drop implausible {column.label}",
        label="plausible",
        options={"limit": limits, "inclusive": [False, True]},
        build=lambda limit, inclusive: [Filter(is_below(column, limit, inclusive=inclusive))],
        describe=describe,
    )


@register_operator(id="combination_filter", phase=Phase.FILTER, family="filters", is_inferable=True)
def filter_category_combination(context: OperatorContext) -> RuleTemplate:
    """One combination of two categories is reported elsewhere."""
    first = context.choose_column("category", where=lambda column: column.values)
    second = context.choose_column("category", where=lambda column: column.values and column is not first)
    return RuleTemplate(
        title=f"Drop out-of-scope {context.plural}",
        label="reportable",
        options={
            "first_value": context.random.sample(first.values, 2),
            "second_value": context.random.sample(second.values, 2),
        },
        build=lambda first_value, second_value: [Filter(~(first.equals(first_value) & second.equals(second_value)))],
        describe=lambda first_value, second_value: [
            f"{capitalize(context.plural)} that have both {first} `{first_value}` and {second} `{second_value}` are "
            "left out.",
            f"Where {first} is `{first_value}`, {context.plural} with {second} `{second_value}` are out of scope. All "
            "other combinations count.",
        ],
    )


@register_operator(id="late_arrival_filter", phase=Phase.FILTER, family="time")
def filter_late_arrivals(context: OperatorContext) -> RuleTemplate:
    """Rows that arrive too long after the event are rejected."""
    time = context.time
    shortest = context.random.choice([2, 3, 5, 7])

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        delays = data.rng.integers(2, size=count_rows(frame)).astype(float)
        is_late = data.select_rows(len(delays), 0.15)
        delays[is_late] = data.choose_values(range(shortest, shortest + 5), int(is_late.sum()))
        return to_date.evaluate(frame[time.name]) + delays * SECONDS_PER_DAY

    description = "The UTC date on which the record reached head office."
    received = context.add_source_column(
        context.create_column(["received_on", "uploaded_on", "synced_on"], "date", description=description), generate
    )
    delay = context.create_column(["delay_days", "arrival_lag"], "integer")
    return RuleTemplate(
        title="Reject late arrivals",
        label="timely",
        options={"limit": [shortest, shortest + 1, shortest + 2]},
        build=lambda limit: [Derive(delay, count_days(to_date(time), received)), Filter(delay <= limit)],
        describe=lambda limit: [
            f"{capitalize(add_article(context.noun))} is left out if its {received} is more than {limit} calendar days "
            f"after the date of its {time}.",
            f"Only {context.plural} whose {received} is at most {limit} calendar days after the date of {time} count.",
        ],
    )


@register_operator(id="pilot_sample_filter", phase=Phase.FILTER, family="filters", weight=0.6, is_inferable=True)
def filter_pilot_sample(context: OperatorContext) -> RuleTemplate:
    """Only a fixed sample of the rows from a pilot is reported."""
    description = f"1 if the {context.noun} was recorded by the pilot system, otherwise 0."
    flag = context.add_source_column(
        context.create_column(["is_pilot", "from_pilot"], "integer", description=description),
        lambda data, frame: data.select_rows(count_rows(frame), 0.2),
    )
    bucket = context.add_source_column(
        context.create_column(["sample_bucket", "hash_bucket"], "integer", description="A random digit, 0 to 9."),
        lambda data, frame: data.choose_values(range(10), count_rows(frame)),
    )
    smallest = context.random.randint(2, 6)
    return RuleTemplate(
        title=f"Sample pilot {context.plural}",
        label="sampled",
        options={"limit": [smallest, smallest + 1, smallest + 2]},
        build=lambda limit: [Filter(flag.equals(0) | (bucket < limit))],
        describe=lambda limit: [
            f"{capitalize(context.plural)} with {flag} 1 count only if their {bucket} is below {limit}. "
            "The others all count.",
            f"Where {flag} is 1, {context.plural} with a {bucket} of {limit} or more are left out.",
        ],
    )
