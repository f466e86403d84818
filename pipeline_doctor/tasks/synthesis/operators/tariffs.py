"""Operators whose price or weight depends on when an event happened or on how much it used."""

import calendar

from pipeline_doctor.tasks.synthesis.algebra.frames import count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    clip_lower,
    clip_upper,
    count_days_in_month,
    get_day_of_month,
    get_hour,
    get_weekday,
    select_case,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import (
    choose_percentages,
    choose_source_category,
    get_amount,
    get_quantity,
    round_price,
    scale_amount,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_percent, format_quantity, join_words


@register_operator(id="peak_hour_surcharge", phase=Phase.PRICE, family="time", group="time_premium", is_inferable=True)
def add_peak_surcharge(context: OperatorContext) -> RuleTemplate:
    """Events in a daily window cost more."""
    amount, time = get_amount(context, "charge"), context.time
    hour = context.create_column(["utc_hour", "hour_of_day"], "integer")
    first_hour = context.random.choice([7, 11, 15, 16])
    rate = context.random.choice([0.1, 0.15, 0.2, 0.25])

    def build(start: int, end: int) -> list[Step]:
        is_peak = (hour >= start) & (hour < end)
        return [
            Derive(hour, get_hour(time)),
            Derive(amount, select_case((is_peak, scale_amount(amount, rate)), default=amount)),
        ]

    return RuleTemplate(
        title="Add the peak surcharge",
        label="peak_priced",
        options={"start": [first_hour, first_hour + 1], "end": [first_hour + 3, first_hour + 4]},
        build=build,
        describe=lambda start, end: [
            f"{amount} is increased by {format_percent(rate)} where {time} is at or after {start:02}:00 and before "
            f"{end:02}:00 UTC, on any day.",
            f"Peak time is {start:02}:00:00 to {end - 1:02}:59:59 UTC inclusive, every day. Where {time} is in it, "
            f"{format_percent(rate)} is added to {amount}.",
        ],
    )


@register_operator(id="weekend_premium", phase=Phase.PRICE, family="time", group="time_premium", is_inferable=True)
def add_weekend_premium(context: OperatorContext) -> RuleTemplate:
    """Events at the end of the week carry a premium."""
    amount, time = get_amount(context, "charge", "payout"), context.time

    def describe(first_day: int, rate: float) -> list[str]:
        days = join_words(calendar.day_name[first_day:], "or")
        return [
            f"{amount} is increased by {format_percent(rate)} where {time} falls on a {days}, in UTC.",
            f"{capitalize(context.plural)} on a {days}, by the UTC date of {time}, have a premium of "
            f"{format_percent(rate)} added to {amount}.",
        ]

    return RuleTemplate(
        title="Add the weekend premium",
        label="with_premium",
        options={"first_day": [4, 5, 6], "rate": choose_percentages(context, (10, 15, 20, 25, 50))},
        build=lambda first_day, rate: [
            Derive(amount, select_case((get_weekday(time) >= first_day, scale_amount(amount, rate)), default=amount))
        ],
        describe=describe,
    )


@register_operator(id="rate_cutover", phase=Phase.PRICE, family="incremental", is_inferable=True)
def apply_rate_cutover(context: OperatorContext) -> RuleTemplate:
    """An uplift applies from a cut-over date."""
    amount, time = get_amount(context, "charge", "payout", "value"), context.time
    return RuleTemplate(
        title="Apply the rate increase",
        label="uplifted",
        options={"date": context.choose_dates(), "rate": choose_percentages(context, (2, 2.5, 3, 4, 5, 6))},
        build=lambda date, rate: [
            Derive(amount, select_case((to_date(time) >= date, scale_amount(amount, rate)), default=amount))
        ],
        describe=lambda date, rate: [
            f"{amount} is increased by {format_percent(rate)} where the UTC date of {time} is {date} or later.",
            f"Rates rose by {format_percent(rate)} at 00:00 UTC on {date}, which the recorded {amount} "
            "does not reflect. "
            f"The increase is applied where {time} is at or after that moment.",
        ],
    )


@register_operator(id="first_month_proration", phase=Phase.PRICE, family="time")
def prorate_first_month(context: OperatorContext) -> RuleTemplate:
    """The first charge of a monthly plan covers only the rest of the month."""
    amount, time = get_amount(context, "charge"), context.time
    description = f"1 if the {context.noun} starts a plan that is billed by calendar month, otherwise 0."
    starts_plan = context.add_source_column(
        context.create_column("starts_monthly_plan", "integer", "other", description),
        lambda data, frame: data.select_rows(count_rows(frame), 0.2),
    )
    month_days = context.create_column(["days_in_month", "month_length"], "integer")
    billed_days = context.create_column(["days_billed", "days_remaining"], "integer")

    def build(counts_first_day: bool) -> list[Step]:
        remaining = month_days - get_day_of_month(time)
        return [
            Derive(month_days, count_days_in_month(time)),
            Derive(billed_days, remaining + 1 if counts_first_day else remaining),
            Derive(amount, select_case((starts_plan.equals(1), amount * billed_days / month_days), default=amount)),
        ]

    def describe(counts_first_day: bool) -> list[str]:
        days = f"the days of its calendar month {'on or after' if counts_first_day else 'after'} the UTC date of {time}"
        return [
            f"Where {starts_plan} is 1, {amount} is prorated: multiplied by {days}, and divided by all "
            "days of that month.",
            f"{capitalize(add_article(context.noun))} with {starts_plan} 1 pays only for {days}. Its "
            f"{amount} is scaled "
            "by their share of that month's actual length.",
        ]

    return RuleTemplate(
        title="Prorate the first month",
        label="prorated",
        options={"counts_first_day": [False, True]},
        build=build,
        describe=describe,
    )


@register_operator(id="graduated_unit_price", phase=Phase.PRICE, family="units", group="usage_price")
def price_graduated_units(context: OperatorContext) -> RuleTemplate:
    """Units beyond a first tier are cheaper. An event with no amount of its own is recharged internally."""
    quantity, currency = get_quantity(context), context.plan.domain.currency
    if own_amount := context.event.amount:
        require(own_amount.kind == "charge")
        names, description = ["handling_charge", "usage_charge"], f"Billed separately, in {currency}."
        price = round_price(own_amount.typical / 10 / quantity.thresholds[1])
    else:
        names, description = ["recharge_amount", "internal_charge"], f"Recharged internally, in {currency}."
        price = context.random.choice([0.8, 1.2, 2.5, 4.0, 6.0])
    charge = context.create_column(names, "number", "amount", description, unit=currency)
    first_tier = context.create_column(["first_tier_units", "base_units"], "integer")

    def describe(limit: float, lower_price: float) -> list[str]:
        first, further = format_quantity(price, currency), format_quantity(lower_price, currency)
        return [
            f"{charge} is graduated by {quantity}: the first {limit} {quantity.unit} of {add_article(context.noun)} "
            f"cost {first} each, and only those beyond that cost {further} each.",
            f"{charge} is {first} for each unit of {quantity} up to and including {limit}, plus {further} for each "
            "further unit.",
        ]

    return RuleTemplate(
        title="Price usage by tier",
        label="tiered",
        options={
            "limit": context.choose_thresholds(quantity, 2),
            "lower_price": [round_price(price * share) for share in (0.5, 0.75)],
        },
        build=lambda limit, lower_price: [
            Derive(first_tier, clip_upper(quantity, limit)),
            Derive(charge, first_tier * price + (quantity - first_tier) * lower_price),
        ],
        describe=describe,
    )


@register_operator(id="overage_fee", phase=Phase.PRICE, family="units", group="usage_price")
def add_overage_fee(context: OperatorContext) -> RuleTemplate:
    """Usage beyond an included allowance is charged by the unit."""
    amount = get_amount(context, "charge")
    usage = context.choose_column(
        "measurement", "quantity", exact=True, where=lambda column: column.source and len(column.thresholds) > 2
    )
    prices = [round_price(share * amount.thresholds[0] / usage.thresholds[0]) for share in (0.25, 0.4)]

    def describe(allowance: float, price: float) -> list[str]:
        included, unit_price = format_quantity(allowance, usage.unit), format_quantity(price, amount.unit)
        return [
            f"Each {context.noun} includes {included} of {usage}. Any excess, not rounded, is added to {amount} at "
            f"{unit_price} a unit.",
            f"Where {usage} exceeds {included}, the exact excess times {unit_price} is added to {amount}.",
        ]

    return RuleTemplate(
        title="Add the overage fee",
        label="with_overage",
        options={"allowance": context.choose_thresholds(usage, 2), "price": prices},
        build=lambda allowance, price: [Derive(amount, amount + clip_lower(usage - allowance, 0) * price)],
        describe=describe,
    )


@register_operator(id="workload_points", phase=Phase.ENRICH, family="units")
def compute_workload_points(context: OperatorContext) -> RuleTemplate:
    """For capacity planning, the units of one category weigh more."""
    quantity, category = get_quantity(context), choose_source_category(context)
    points = context.create_column(
        ["workload_points", "effort_points"], "integer", "count", "The weighted workload, for capacity planning."
    )
    return RuleTemplate(
        title="Weight the workload",
        label="weighted",
        options={"value": category.values[:3], "weight": [2, 3]},
        build=lambda value, weight: [
            Derive(points, select_case((category.equals(value), quantity * weight), default=quantity))
        ],
        describe=lambda value, weight: [
            f"{points} is {weight} times {quantity} where {category} is `{value}`, and equals {quantity} otherwise.",
            f"Each unit of {quantity} adds 1 to {points}, or {weight} if the {context.noun}'s {category} is `{value}`.",
        ],
    )
