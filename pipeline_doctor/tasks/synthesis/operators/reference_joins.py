"""Operators that look up the exchange rate or the unit cost of a date in a reference table."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    add_days,
    get_day_of_month,
    get_weekday,
    to_date,
    to_month,
    truncate_seconds,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import AsOf, Derive, Join, Step
from pipeline_doctor.tasks.synthesis.domains import Dimension, DimensionKind
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount, get_quantity
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

USD_VALUES = {"USD": 1.0, "EUR": 1.09, "GBP": 1.28, "CAD": 0.73, "AUD": 0.66, "CHF": 1.14}
"""The typical value of one unit of each currency."""


def to_temporary(column: Column) -> Column:
    return replace(column, temporary=True)


def create_date_column(context: OperatorContext) -> Column:
    """A temporary column for the event's date."""
    return context.create_column([f"{context.event.name}_date", "event_date", "utc_date"], "date")


def get_reference(context: OperatorContext, kind: DimensionKind) -> tuple[Dimension, Column]:
    """A dimension and the event's non-null reference to it."""
    dimension, key = context.get_dimension(kind)
    require(not key.nullable)
    return dimension, key


def list_identifiers(context: OperatorContext, data: DataContext, kind: DimensionKind) -> np.ndarray:
    """Every identifier in a dimension or in the events that refer to it."""
    dimension, key = context.get_dimension(kind)
    identifiers = np.union1d(data.get_rows(dimension.table)[key.name], data.get_rows(context.source)[key.name])
    return identifiers[~np.isnan(identifiers)]


def _sample_rates(data: DataContext, typical: np.ndarray) -> np.ndarray:
    return (typical * data.rng.normal(1, 0.012, len(typical))).round(4)


@register_operator(id="fx_as_of_rate", phase=Phase.ENRICH, family="joins", group="currency")
def convert_foreign_cost(context: OperatorContext) -> RuleTemplate:
    """A cost in a foreign currency is converted at the latest published rate."""
    time, home = context.time, context.plan.domain.currency
    codes = tuple(context.random.sample([code for code in USD_VALUES if code != home], 3))
    typical = context.event.amount.typical / 8 if context.event.amount else 12
    currency = context.add_source_column(
        context.create_column(["cost_currency", "vendor_currency"], "text", "other", f"{format_values(codes)}."),
        lambda data, frame: data.choose_texts(codes, count_rows(frame)),
    )
    cost = context.add_source_column(
        context.create_column(
            ["vendor_cost", "partner_cost"], "number", "other", f"What a foreign supplier billed for it, in {currency}."
        ),
        lambda data, frame: data.sample_amounts(count_rows(frame), typical),
    )
    date, rate_date = create_date_column(context), context.create_column("rate_date", "date", "other", "As YYYY-MM-DD.")
    rates = {
        name: context.create_column(f"{name}_rate", "number", "other", f"{home} for one unit, at the day's {moment}.")
        for name, moment in (("opening", "open"), ("closing", "close"))
    }
    converted = context.create_column(
        f"{cost.name}_{home.lower()}", "number", "amount", f"{cost} in {home}.", unit=home
    )

    def create_rows(data: DataContext) -> Frame:
        dates = np.arange(data.period.start - 14 * SECONDS_PER_DAY, data.period.end, SECONDS_PER_DAY)
        dates = dates[get_weekday.evaluate(dates) < 5]
        values = np.repeat([USD_VALUES[code] / USD_VALUES[home] for code in codes], len(dates))
        return {
            currency.name: np.repeat(data.texts.encode_all(codes), len(dates)),
            rate_date.name: np.tile(dates, len(codes)),
            **{rate.name: _sample_rates(data, values) for rate in rates.values()},
        }

    columns = [replace(currency, source=""), rate_date, *rates.values()]
    table = context.add_source("fx_rates", "Exchange rates, published Monday to Friday.", columns, create_rows)

    def describe(basis: str, inclusive: bool) -> list[str]:
        row = f"the latest {rate_date} {'on or before' if inclusive else 'strictly before'} the UTC date of {time}"
        return [
            f"{converted} is {cost} times the {rates[basis]} in `{table}` for its {currency} and {row}.",
            f"{cost} is multiplied by its currency's {rates[basis]} to give {converted}. The rate is that of {row}.",
        ]

    return RuleTemplate(
        title=f"Convert {cost.label}",
        label="converted",
        options={"basis": list(rates), "inclusive": [False, True]},
        build=lambda basis, inclusive: [
            Derive(date, to_date(time)),
            Join(table, [currency], [to_temporary(rates[basis])], as_of=AsOf(date, rate_date, inclusive)),
            Derive(converted, cost * rates[basis]),
        ],
        describe=describe,
    )


@register_operator(id="reporting_currency", phase=Phase.CLASSIFY, family="units", group="currency")
def convert_to_reporting_currency(context: OperatorContext) -> RuleTemplate:
    """The final amount is also reported in the parent company's currency, at a monthly rate."""
    amount, time, home = get_amount(context, "charge", "payout", "value"), context.time, context.plan.domain.currency
    target = context.random.choice([code for code in ("USD", "EUR", "GBP") if code != home])
    month = context.create_column("rate_month", "month", "other", "As YYYY-MM.")
    rates = {
        name: context.create_column(f"{name}_rate", "number", "other", f"{home} for one {target}, {clause}.")
        for name, clause in (("average", "over the month"), ("month_end", "on its last day"), ("budget", "as planned"))
    }
    converted = context.create_column(
        f"{amount.name}_{target.lower()}",
        "number",
        "amount",
        f"{amount} in {target}, for group reporting.",
        unit=target,
    )

    def create_rows(data: DataContext) -> Frame:
        dates = data.period.start + np.arange(-120, data.period.day_count + 28, 14) * SECONDS_PER_DAY
        months = np.unique(truncate_seconds(dates, "M"))
        values = np.full(len(months), USD_VALUES[target] / USD_VALUES[home])
        return {month.name: months, **{rate.name: _sample_rates(data, values) for rate in rates.values()}}

    table = context.add_source("group_rates", "One row for each month.", [month, *rates.values()], create_rows)
    return RuleTemplate(
        title=f"Convert to {target}",
        label=f"in_{target.lower()}",
        options={"basis": list(rates)},
        build=lambda basis: [
            Derive(to_temporary(month), to_month(time)),
            Join(table, [month], [to_temporary(rates[basis])]),
            Derive(converted, amount / rates[basis]),
        ],
        describe=lambda basis: [
            f"{converted} is {amount} divided by the {rates[basis]} in `{table}` for the UTC month of {time}.",
            f"{amount} is converted to {converted} at the {rates[basis]} of the UTC month that holds {time}.",
        ],
    )


@register_operator(id="standard_cost_as_of", phase=Phase.ENRICH, family="joins")
def add_standard_cost(context: OperatorContext) -> RuleTemplate:
    """Units are costed from a price list that changes over time."""
    time, quantity, currency = context.time, get_quantity(context), context.plan.domain.currency
    item, key = get_reference(context, "item")
    typical = context.event.amount.typical / 4 / quantity.thresholds[0] if context.event.amount else 3
    date = context.create_column(["costing_date", "cost_date"], "date")
    start = context.create_column("effective_from", "date", "other", "The first day on which the row applies.")
    unit_cost = context.create_column("unit_cost", "number", "other", f"In {currency}.")
    cost = context.create_column(
        "standard_cost", "number", "amount", f"Its cost at standard, in {currency}.", unit=currency
    )

    def create_rows(data: DataContext) -> Frame:
        identifiers = list_identifiers(context, data, "item")
        dates = np.arange(data.period.start, data.period.end, SECONDS_PER_DAY)
        is_month_start = get_day_of_month.evaluate(dates) == 1
        candidates = (dates - 120 * SECONDS_PER_DAY, dates[is_month_start], dates[~is_month_start])
        costs = np.tile(data.sample_amounts(len(identifiers), max(typical, 1), 0.3), len(candidates))
        return {
            key.name: np.tile(identifiers, len(candidates)),
            start.name: np.concatenate([data.rng.choice(choices, len(identifiers)) for choices in candidates]),
            unit_cost.name: data.sample_amounts(len(costs), costs, 0.1),
        }

    table = context.add_source(
        f"{context.event.name}_unit_costs",
        f"The cost history of each {item.noun}. A row applies until the {item.noun}'s next one.",
        [key, start, unit_cost],
        create_rows,
    )

    def build(at_month_start: bool) -> list[Step]:
        return [
            Derive(date, add_days(to_date(time), 1 - get_day_of_month(time)) if at_month_start else to_date(time)),
            Join(table, [key], [to_temporary(unit_cost)], as_of=AsOf(date, start)),
            Derive(cost, quantity * unit_cost),
        ]

    def describe(at_month_start: bool) -> list[str]:
        day = f"the first day of the UTC month of {time}" if at_month_start else f"the UTC date of {time}"
        return [
            f"{cost} is {quantity} times the {item.noun}'s {unit_cost} in `{table}` that is in effect on {day}.",
            f"{cost} is {quantity} times {unit_cost}, from the {item.noun}'s row with the latest {start} "
            f"on or before {day}.",
        ]

    return RuleTemplate(
        title="Add the standard cost",
        label="costed",
        options={"at_month_start": [False, True]},
        build=build,
        describe=describe,
    )
