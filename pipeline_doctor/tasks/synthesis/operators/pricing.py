"""Operators that adjust an amount of money row by row."""

from collections.abc import Sequence

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Call, Column, Expression
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import clip_lower, clip_upper, is_above, select_case, starts_with
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step
from pipeline_doctor.tasks.synthesis.domain_sources import list_round_values
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_above, format_percent, format_quantity
from pipeline_doctor.tasks.synthesis.sources import DataContext


def get_amount(context: OperatorContext, *kinds: str) -> Column:
    """The event's own amount column, if its kind is one of `kinds`."""
    amount = context.event.amount
    require(amount and amount.kind in kinds)
    assert amount
    return get_non_null_column(context, amount.name)


def get_quantity(context: OperatorContext) -> Column:
    """The event's own quantity column."""
    quantity = context.event.quantity
    require(quantity)
    assert quantity
    column = get_non_null_column(context, quantity.name)
    require(column.is_exact and len(column.thresholds) > 2)
    return column


def get_non_null_column(context: OperatorContext, name: str) -> Column:
    column = context.get_column(name)
    require(not column.nullable)
    return column


def choose_source_category(context: OperatorContext) -> Column:
    """A category of the event, or one of a dimension that no earlier rule can have filtered on."""

    def is_eligible(column: Column) -> bool:
        is_unread = bool(column.source) and column.name not in context.table.read
        return len(column.values) > 2 and (column.source == context.source or is_unread)

    return context.choose_column("category", where=is_eligible)


def require_small_rows(context: OperatorContext) -> None:
    """A rule on the lowest amounts has no effect once small rows have been filtered out."""
    require("minimum_size_filter" not in context.table.operator_ids)


def choose_percentages(context: OperatorContext, percentages: Sequence[float] = (4, 5, 8, 10, 12, 15)) -> list[float]:
    """Two consecutive `percentages` as fractions, as the choices of an option."""
    start = context.random.randrange(len(percentages) - 1)
    return [round(percentage / 100, 4) for percentage in percentages[start : start + 2]]


def list_flat_fees(amount: Column) -> tuple[int, ...]:
    """Ascending round fees that are small beside a typical `amount`."""
    return list_round_values(amount.thresholds[0] / 5, amount.thresholds[0])


def scale_amount(amount: Expression, change: float) -> Call:
    """`amount` changed by the fraction `change`, which is negative for a reduction."""
    return amount * round(1 + change, 6)


def round_price(value: float) -> float:
    """`value` to two significant digits."""
    return float(f"{value:.2g}")


@register_operator(id="amount_cap", phase=Phase.PRICE, family="units", group="amount_limit", is_inferable=True)
def cap_amount(context: OperatorContext) -> RuleTemplate:
    """No single row counts for more than a cap."""
    amount = get_amount(context, "charge", "payout")
    return RuleTemplate(
        title=f"Cap {amount.label}",
        label="capped",
        options={"cap": amount.thresholds[-3:]},
        build=lambda cap: [Derive(amount, clip_upper(amount, cap))],
        describe=lambda cap: [
            f"{amount} is capped at {format_quantity(cap, amount.unit)} for each {context.noun}.",
            f"Where {amount} exceeds {format_quantity(cap, amount.unit)}, it is reduced to that limit.",
        ],
    )


@register_operator(id="flag_surcharge", phase=Phase.PRICE, family="units", is_inferable=True)
def add_flag_surcharge(context: OperatorContext) -> RuleTemplate:
    """Flagged rows pay a flat surcharge."""
    amount = get_amount(context, "charge")
    flag = context.choose_column("flag", where=lambda column: column.name in context.event.flags)
    return RuleTemplate(
        title="Add the handling surcharge",
        label="surcharged",
        options={"fee": list_flat_fees(amount)[:3]},
        build=lambda fee: [Derive(amount, select_case((flag.equals(1), amount + fee), default=amount))],
        describe=lambda fee: [
            f"{capitalize(add_article(context.noun))} that {context.event.flags[flag.name]} has "
            f"{format_quantity(fee, amount.unit)} added to its {amount}.",
            f"A flat {format_quantity(fee, amount.unit)} is added to {amount} where {flag} is 1.",
        ],
    )


@register_operator(id="minimum_charge", phase=Phase.PRICE, family="units", group="amount_floor", is_inferable=True)
def apply_minimum_charge(context: OperatorContext) -> RuleTemplate:
    """No single row counts for less than a minimum."""
    require_small_rows(context)
    amount = get_amount(context, "charge", "payout")
    return RuleTemplate(
        title=f"Apply the minimum {amount.label}",
        label="with_minimum",
        options={"minimum": amount.thresholds[:3]},
        build=lambda minimum: [Derive(amount, clip_lower(amount, minimum))],
        describe=lambda minimum: [
            f"Where {amount} is below {format_quantity(minimum, amount.unit)}, it is raised to that minimum.",
            f"Each {context.noun} has a minimum {amount} of {format_quantity(minimum, amount.unit)}. A lower value is "
            "replaced by the minimum.",
        ],
    )


@register_operator(id="volume_discount", phase=Phase.PRICE, family="filters", group="discount", is_inferable=True)
def apply_volume_discount(context: OperatorContext) -> RuleTemplate:
    """The whole amount is discounted once the quantity passes a threshold."""
    amount, quantity = get_amount(context, "charge"), get_quantity(context)

    def build(limit: float, inclusive: bool, rate: float) -> list[Step]:
        qualifies = is_above(quantity, limit, inclusive=inclusive)
        return [Derive(amount, select_case((qualifies, scale_amount(amount, -rate)), default=amount))]

    def describe(limit: float, inclusive: bool, rate: float) -> list[str]:
        condition = f"{quantity} is {format_above(format_quantity(limit), inclusive=inclusive)}"
        return [
            f"Where {condition}, the whole {amount} is reduced by {format_percent(rate)}.",
            f"A volume discount takes {format_percent(rate)} off the {amount} of each {context.noun} "
            f"whose {condition}.",
        ]

    limits = context.choose_thresholds(quantity, 2)
    return RuleTemplate(
        title="Apply the volume discount",
        label="discounted",
        options={"limit": limits, "inclusive": [False, True], "rate": choose_percentages(context)},
        build=build,
        describe=describe,
    )


@register_operator(id="promotion_code_discount", phase=Phase.PRICE, family="text", group="discount")
def apply_promotion_code(context: OperatorContext) -> RuleTemplate:
    """Only one series of promotion codes gives a discount."""
    amount = get_amount(context, "charge")
    series = context.random.sample(["WEB", "REF", "MAIL", "LOYAL", "PRESS"], 3)
    codes = [f"{prefix}-{number}" for prefix in series for number in context.random.sample(range(100, 1000), 3)]

    def generate_codes(data: DataContext, frame: Frame) -> np.ndarray:
        values = np.full(count_rows(frame), np.nan)
        has_code = data.select_rows(len(values), 0.4)
        values[has_code] = data.choose_texts(codes, has_code.sum(), skew=0)
        return values

    description = "The code that was quoted. Empty if there was none."
    code = context.add_source_column(
        context.create_column(["promo_code", "offer_code"], "text", "other", description, nullable=True), generate_codes
    )
    return RuleTemplate(
        title="Apply promotion codes",
        label="promoted",
        options={"prefix": [f"{prefix}-" for prefix in series], "rate": choose_percentages(context)},
        build=lambda prefix, rate: [
            Derive(amount, select_case((starts_with(code, prefix), scale_amount(amount, -rate)), default=amount))
        ],
        describe=lambda prefix, rate: [
            f"A {code} that starts with `{prefix}` takes {format_percent(rate)} off {amount}. Any other code, or "
            "none, has no effect.",
            f"{amount} is reduced by {format_percent(rate)} only where {code} is present and starts with `{prefix}`.",
        ],
    )


@register_operator(id="discount_and_fee", phase=Phase.PRICE, family="units", group="discount")
def apply_discount_and_fee(context: OperatorContext) -> RuleTemplate:
    """Every row pays a flat fee, and one category gets a discount, before or after the fee."""
    amount, category = get_amount(context, "charge"), choose_source_category(context)
    value, fee = context.random.choice(category.values[:2]), context.random.choice(list_flat_fees(amount)[:3])

    def build(discounts_fee: bool, rate: float) -> list[Step]:
        discount = Derive(amount, select_case((category.equals(value), scale_amount(amount, -rate)), default=amount))
        addition = Derive(amount, amount + fee)
        return [addition, discount] if discounts_fee else [discount, addition]

    def describe(discounts_fee: bool, rate: float) -> list[str]:
        addition = f"a service fee of {format_quantity(fee, amount.unit)} is added to every {context.noun}'s {amount}"
        discount = f"{amount} is reduced by {format_percent(rate)} where {category} is `{value}`"
        first, second = (addition, discount) if discounts_fee else (discount, addition)
        return [
            f"First {first}. Then {second}.",
            f"{capitalize(addition)}, and {discount}. The discount "
            f"{'also applies' if discounts_fee else 'does not apply'} "
            "to the fee.",
        ]

    return RuleTemplate(
        title="Apply discount and service fee",
        label="with_service_fee",
        options={"discounts_fee": [False, True], "rate": choose_percentages(context)},
        build=build,
        describe=describe,
    )


@register_operator(id="category_tax", phase=Phase.PRICE, family="units", group="tax", is_inferable=True)
def add_category_tax(context: OperatorContext) -> RuleTemplate:
    """Tax is added at a standard rate, or at a reduced rate for one category."""
    amount, category = get_amount(context, "charge"), choose_source_category(context)
    standard_rate = context.random.choice([0.15, 0.19, 0.2, 0.21])

    def build(value: str, rate: float) -> list[Step]:
        reduced = (category.equals(value), scale_amount(amount, rate))
        return [Derive(amount, select_case(reduced, default=scale_amount(amount, standard_rate)))]

    return RuleTemplate(
        title="Add sales tax",
        label="taxed",
        options={"value": category.values[:3], "rate": choose_percentages(context, (5, 6, 7, 9, 10))},
        build=build,
        describe=lambda value, rate: [
            f"Tax is added to {amount}: {format_percent(rate)} where {category} is `{value}`, and "
            f"{format_percent(standard_rate)} otherwise.",
            f"{amount} is increased by {format_percent(standard_rate)} tax, except that {context.plural} with "
            f"{category} `{value}` are taxed at {format_percent(rate)}.",
        ],
    )


@register_operator(id="included_tax_removal", phase=Phase.PRICE, family="units", group="tax", is_inferable=True)
def remove_included_tax(context: OperatorContext) -> RuleTemplate:
    """Amounts include tax, except in an exempt category, and are reported without it."""
    amount, category = get_amount(context, "charge"), choose_source_category(context)
    return RuleTemplate(
        title="Remove the included tax",
        label="net_of_tax",
        options={"exempt": category.values[:2], "rate": choose_percentages(context, (10, 15, 19, 20, 21, 23))},
        build=lambda exempt, rate: [
            Derive(amount, select_case((category.equals(exempt), amount), default=amount / round(1 + rate, 6)))
        ],
        describe=lambda exempt, rate: [
            f"{amount} includes tax at {format_percent(rate)} of the net value, and is replaced by the net value. "
            f"{capitalize(context.plural)} with {category} `{exempt}` are exempt and stay as they are.",
            f"Unless {category} is `{exempt}`, {amount} is divided by {1 + rate:.10g} to remove the tax in it.",
        ],
    )
