"""Operators that match an event to the agreement or campaign whose dates cover it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Expression, Operand
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    is_below,
    select_case,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import AsOf, Derive, Join, Step
from pipeline_doctor.tasks.synthesis.domains import DimensionKind
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount
from pipeline_doctor.tasks.synthesis.operators.reference_joins import (
    create_date_column,
    get_reference,
    list_identifiers,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext


@dataclass(frozen=True, kw_only=True)
class IntervalTable:
    """A source that gives each entity a `value` during date intervals that neither overlap nor touch."""

    name: str
    key: Column
    start: Column
    end: Column
    value: Column
    time: Column
    date: Column

    def build_lookup(self) -> list[Step]:
        """Join the latest interval that has started, which may have ended."""
        columns = [replace(column, temporary=True, nullable=True) for column in (self.end, self.value)]
        return [
            Derive(self.date, to_date(self.time)),
            Join(self.name, [self.key], columns, as_of=AsOf(self.date, self.start)),
        ]

    def select_value(self, value: Expression, *, default: Operand, includes_end: bool) -> Call:
        return select_case((is_below(self.date, self.end, inclusive=includes_end), value), default=default)

    def describe_match(self, *, includes_end: bool) -> str:
        return (
            f"the UTC date of {self.time} is on or after its {self.start} and "
            f"{'on or before' if includes_end else 'strictly before'} its {self.end}"
        )


def add_interval_table(
    context: OperatorContext,
    kind: DimensionKind,
    noun: str,
    value: Column,
    sample: Callable[[DataContext, int], np.ndarray],
) -> IntervalTable:
    """Add a source of intervals called `noun`. `sample` gives `value` for a number of rows."""
    dimension, key = get_reference(context, kind)
    start = context.create_column(f"{noun}_start", "date", "other", "As YYYY-MM-DD.")
    end = context.create_column(f"{noun}_end", "date", "other", "As YYYY-MM-DD.")

    def create_rows(data: DataContext) -> Frame:
        identifiers = list_identifiers(context, data, kind)
        identifiers = identifiers[data.select_rows(len(identifiers), 0.9)]
        days = (
            data.rng.integers(6, 22, (len(identifiers), 6)).cumsum(axis=1) - 12
        )  # Three starts and ends, alternating.
        dates = data.period.start + days * SECONDS_PER_DAY
        return {
            key.name: np.repeat(identifiers, 3),
            start.name: dates[:, ::2].ravel(),
            end.name: dates[:, 1::2].ravel(),
            value.name: sample(data, 3 * len(identifiers)),
        }

    description = f"One row for each {noun}. Those of one {dimension.noun} never overlap."
    name = context.add_source(f"{dimension.name}_{noun}s", description, [key, start, end, value], create_rows)
    date = create_date_column(context)
    return IntervalTable(name=name, key=key, start=start, end=end, value=value, time=context.time, date=date)


@register_operator(id="agreement_interval_join", phase=Phase.ENRICH, family="joins", group="interval_join")
def join_agreement(context: OperatorContext) -> RuleTemplate:
    """An event takes the level of the agreement that covers its date."""
    account, _ = context.get_dimension("account")
    levels = ("basic", "enhanced", "priority")
    level = context.create_column("agreed_level", "text", "other", f"{format_values(levels)}.")
    table = add_interval_table(
        context, "account", "agreement", level, lambda data, count: data.choose_texts(levels, count)
    )
    values = (*levels, "uncovered")
    coverage = context.create_column(
        ["coverage_level", "support_level"], "text", "category", f"{format_values(values)}.", values=values
    )
    return RuleTemplate(
        title="Match service agreements",
        label="with_coverage",
        options={"includes_end": [False, True]},
        build=lambda includes_end: [
            *table.build_lookup(),
            Derive(coverage, table.select_value(level, default=values[-1], includes_end=includes_end)),
        ],
        describe=lambda includes_end: [
            f"A row of `{table.name}` covers its {account.noun}'s {context.noun} if "
            f"{table.describe_match(includes_end=includes_end)}. {coverage} is that row's {level}, or "
            f"`{values[-1]}` if "
            "there is none.",
            f"{coverage} is `{values[-1]}`, unless the {account.noun} has an agreement such that "
            f"{table.describe_match(includes_end=includes_end)}. Then it is the agreement's {level}.",
        ],
    )


@register_operator(id="campaign_discount", phase=Phase.PRICE, family="joins", group="interval_join")
def apply_campaign_discount(context: OperatorContext) -> RuleTemplate:
    """An item is discounted while one of its campaigns runs."""
    amount, (item, _) = get_amount(context, "charge"), context.get_dimension("item")
    percent = context.create_column(["discount_pct", "percent_off"], "integer", "other", "The discount, in percent.")
    table = add_interval_table(
        context, "item", "campaign", percent, lambda data, count: data.choose_values([5, 10, 15, 20, 25], count)
    )
    return RuleTemplate(
        title="Apply campaign discounts",
        label="campaign_priced",
        options={"includes_end": [False, True]},
        build=lambda includes_end: [
            *table.build_lookup(),
            Derive(amount, table.select_value(amount * (1 - percent / 100), default=amount, includes_end=includes_end)),
        ],
        describe=lambda includes_end: [
            f"A row of `{table.name}` applies to its {item.noun}'s {context.plural} where "
            f"{table.describe_match(includes_end=includes_end)}. It reduces {amount} by {percent} percent.",
            f"{amount} is reduced by the {percent} of the {item.noun}'s campaign if "
            f"{table.describe_match(includes_end=includes_end)}. With no such campaign it is unchanged.",
        ],
    )
