"""Operators that bring in columns of the shared dimensions."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    count_days,
    is_below,
    is_not_in,
    select_case,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Filter, Join, Step
from pipeline_doctor.tasks.synthesis.domain_sources import DIMENSION_KINDS
from pipeline_doctor.tasks.synthesis.domains import Dimension, DimensionKind
from pipeline_doctor.tasks.synthesis.operators.context import NotApplicableError, OperatorContext, Table, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import capitalize, format_above, format_below, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext


def choose_dimension_category(context: OperatorContext) -> tuple[Dimension, Column, Table, Column]:
    """A dimension, the reference to it, its table, and one of its categories that the context's table lacks.

    Dimensions that have a stage of their own come first, so that those stages are shared.
    """
    kinds = context.random.sample(DIMENSION_KINDS, len(DIMENSION_KINDS))
    for kind in sorted(kinds, key=lambda kind: not context.dimensions[kind].operator_ids):
        dimension, key = context.get_dimension(kind)
        table = context.dimensions[kind]
        names = [name for name in dimension.categories if name in table.columns and name not in context.table.columns]
        if names:
            return dimension, key, table, table.columns[context.random.choice(names)]
    raise NotApplicableError


@register_operator(id="dimension_attribute", phase=Phase.JOIN, family="joins", weight=3)
def join_dimension_attribute(context: OperatorContext) -> RuleTemplate:
    """Each row takes a category from the entity that it refers to."""
    dimension, key, table, category = choose_dimension_category(context)
    return RuleTemplate(
        title=f"Add the {dimension.noun}'s {category.label}",
        label=f"with_{category.name}",
        build=lambda: [Join(table.name, [key], [category])],
        describe=lambda: [
            f"Each {context.noun} takes the {category} of its {dimension.noun}.",
            f"{category} is that of the {context.noun}'s {dimension.noun}, in `{table.name}`.",
        ],
    )


@register_operator(id="dimension_exclusion", phase=Phase.JOIN, family="joins")
def exclude_by_dimension(context: OperatorContext) -> RuleTemplate:
    """Rows of entities in one category are out of scope."""
    dimension, key, table, category = choose_dimension_category(context)
    return RuleTemplate(
        title=f"Keep {dimension.plural} in scope",
        label="in_scope",
        options={"excluded": category.values[-2:]},
        build=lambda excluded: [
            Join(table.name, [key], [category], inner=True),
            Filter(is_not_in(category, [excluded])),
        ],
        describe=lambda excluded: [
            f"Each {context.noun} takes its {dimension.noun}'s {category}, and is left out if that is `{excluded}`.",
            f"{capitalize(context.plural)} of {dimension.plural} whose {category} is `{excluded}` are out of scope. "
            f"The others carry their {dimension.noun}'s {category}.",
        ],
    )


def _get_time_bases(context: OperatorContext) -> list[Column]:
    """The event's timestamp and its completion time, if it has one, as the choices of an option."""
    return [context.time, *context.list_columns("end_time")[:1]]


def _join_start_date(context: OperatorContext, kind: DimensionKind) -> tuple[Dimension, Column, Join]:
    """A dimension, its start date as a temporary column, and the join that adds it."""
    dimension, key = context.get_dimension(kind)
    require(dimension.since not in context.table.columns)
    table = context.dimensions[kind]
    since = replace(table.columns[dimension.since], temporary=True)
    return dimension, since, Join(table.name, [key], [since])


@register_operator(id="tenure_at_event", phase=Phase.JOIN, family="time", weight=0.7, group="tenure")
def add_tenure(context: OperatorContext) -> RuleTemplate:
    """The age of a referenced entity on the day of the event."""
    staged = [kind for kind in DIMENSION_KINDS if context.dimensions[kind].operator_ids]
    kind = context.random.choice(staged or DIMENSION_KINDS)
    dimension, since, join = _join_start_date(context, kind)
    term = "tenure" if kind == "account" else "age"
    description = f"The {dimension.noun}'s {term} at the {context.noun}, in days."
    tenure = context.create_column(f"{dimension.name}_{term}_days", "integer", description=description, unit="days")

    def build(time: Column, first_day: int) -> list[Step]:
        days = count_days(since, to_date(time))
        return [join, Derive(tenure, days + first_day if first_day else days)]

    return RuleTemplate(
        title=f"Add the {dimension.noun}'s {term}",
        label=f"with_{term}",
        options={"time": _get_time_bases(context), "first_day": [0, 1]},
        build=build,
        describe=lambda time, first_day: [
            f"{tenure} counts calendar days from the {dimension.noun}'s {since}, which is day {first_day}, to the date "
            f"of {time}.",
            f"{tenure} is {first_day} if {time} falls on the {dimension.noun}'s {since}, and rises by 1 with each "
            "later calendar day.",
        ],
    )


@register_operator(id="tenure_band", phase=Phase.JOIN, family="time", group="tenure")
def add_tenure_band(context: OperatorContext) -> RuleTemplate:
    """An account is new for a number of days, and established afterwards."""
    account, since, join = _join_start_date(context, "account")
    time, key = context.time, join.keys[0]
    limits = context.random.choice([(90, 120), (100, 120), (120, 150), (150, 180)])
    labels = context.random.choice([("new", "established"), ("recent", "long_standing")])
    description = f"The {account.noun}'s standing at the {context.noun}: {format_values(labels)}."
    band = context.create_column(["tenure_band", "tenure_group"], "text", "category", description, values=labels)
    days = context.create_column("days_since_start", "integer")

    def plant_anniversaries(data: DataContext, frame: Frame) -> Frame:
        """Assign some events to an account whose tenure on that day is at or next to a limit."""
        accounts = data.get_rows(account.table)
        order = np.argsort(accounts[since.name])
        starts = accounts[since.name][order]
        tenures = [limit + offset for limit in limits for offset in (-1, 0, 1)]
        targets = to_date.evaluate(frame[time.name]) - data.choose_values(tenures, count_rows(frame)) * SECONDS_PER_DAY
        indices = np.minimum(np.searchsorted(starts, targets), len(starts) - 1)
        rows = np.flatnonzero(starts[indices] == targets)
        rows = data.rng.permutation(rows)[: len(targets) // 20]
        frame[key.name][rows] = accounts[key.name][order][indices[rows]]
        return frame

    def build(limit: int, inclusive: bool) -> list[Step]:
        label = select_case((is_below(days, limit, inclusive=inclusive), labels[0]), default=labels[1])
        return [join, Derive(days, count_days(since, to_date(time))), Derive(band, label)]

    context.adjust_true_rows(plant_anniversaries)
    return RuleTemplate(
        title=f"Band {account.plural} by tenure",
        label="with_tenure_band",
        options={"limit": limits, "inclusive": [False, True]},
        build=build,
        describe=lambda limit, inclusive: [
            f"{band} is `{labels[0]}` if the date of {time} is {format_below(f'{limit} days', inclusive=inclusive)} "
            f"after the {account.noun}'s {since}, and otherwise `{labels[1]}`.",
            f"{band} is `{labels[1]}` when the date of {time} minus the {account.noun}'s {since} is "
            f"{format_above(f'{limit} days', inclusive=not inclusive)}. Until then it is `{labels[0]}`.",
        ],
    )
