"""Operators that take a deduction, a commission or a processing fee out of an amount."""

from collections.abc import Sequence

from pipeline_doctor.tasks.synthesis.algebra.frames import count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import clip_lower, clip_upper, is_in, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.pricing import (
    choose_percentages,
    get_amount,
    require_small_rows,
    scale_amount,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_percent, format_quantity, format_values


@register_operator(id="payout_deductible", phase=Phase.PRICE, family="units", group="amount_floor", is_inferable=True)
def subtract_deductible(context: OperatorContext) -> RuleTemplate:
    """A fixed first part of each payout is not paid."""
    require_small_rows(context)
    amount = get_amount(context, "payout")
    return RuleTemplate(
        title="Subtract the deductible",
        label="after_deductible",
        options={"deductible": amount.thresholds[:3]},
        build=lambda deductible: [Derive(amount, clip_lower(amount - deductible, 0))],
        describe=lambda deductible: [
            f"A deductible of {format_quantity(deductible, amount.unit)} is subtracted from each {amount}. A negative "
            "result becomes 0.",
            f"{amount} is reduced by {format_quantity(deductible, amount.unit)} for each {context.noun}, "
            "but not below 0.",
        ],
    )


@register_operator(id="tax_withholding", phase=Phase.PRICE, family="units", group="amount_floor")
def withhold_tax(context: OperatorContext) -> RuleTemplate:
    """Tax is withheld from the part of a payout above an allowance."""
    require_small_rows(context)
    amount = get_amount(context, "payout")
    return RuleTemplate(
        title="Withhold tax",
        label="after_withholding",
        options={"allowance": amount.thresholds[:2], "rate": choose_percentages(context, (10, 15, 20, 25, 30))},
        build=lambda allowance, rate: [Derive(amount, amount - clip_lower(amount - allowance, 0) * rate)],
        describe=lambda allowance, rate: [
            f"{format_percent(rate)} of the part of {amount} above {format_quantity(allowance, amount.unit)} is "
            f"withheld, and subtracted from {amount}.",
            f"The first {format_quantity(allowance, amount.unit)} of each {amount} is paid in full. The rest is "
            f"reduced by {format_percent(rate)} withholding tax.",
        ],
    )


@register_operator(id="capped_commission", phase=Phase.PRICE, family="units", group="amount_limit")
def compute_commission(context: OperatorContext) -> RuleTemplate:
    """A percentage commission has a ceiling for each row."""
    amount = get_amount(context, "charge", "value")
    commission = context.create_column(
        ["commission", "agent_commission"],
        "number",
        "amount",
        f"Owed to the introducer, in {amount.unit}.",
        unit=amount.unit,
    )
    return RuleTemplate(
        title="Compute the commission",
        label="with_commission",
        options={"rate": choose_percentages(context, (3, 4, 5, 6, 8)), "limit": amount.thresholds[-3:]},
        build=lambda rate, limit: [Derive(commission, clip_upper(amount, limit) * rate)],
        describe=lambda rate, limit: [
            f"{commission} is {format_percent(rate)} of {amount}. Any part of {amount} above "
            f"{format_quantity(limit, amount.unit)} earns none.",
            f"{commission} is {format_percent(rate)} of the lesser of {amount} and "
            f"{format_quantity(limit, amount.unit)}.",
        ],
    )


@register_operator(id="processing_fee", phase=Phase.PRICE, family="filters")
def subtract_processing_fee(context: OperatorContext) -> RuleTemplate:
    """Some payment methods cost a percentage and a flat fee."""
    amount = get_amount(context, "charge", "payout")
    methods = ("credit_card", "debit_card", "bank_transfer", "wallet")
    method = context.add_source_column(
        context.create_column(
            ["settlement_method", "settled_by"], "text", "category", f"{format_values(methods)}.", values=methods
        ),
        lambda data, frame: data.choose_texts(methods, count_rows(frame)),
    )
    flat_fee = context.random.choice([0.1, 0.2, 0.25, 0.3])

    def build(charged: Sequence[str], rate: float) -> list[Step]:
        return [
            Derive(
                amount, select_case((is_in(method, charged), scale_amount(amount, -rate) - flat_fee), default=amount)
            )
        ]

    def describe(charged: Sequence[str], rate: float) -> list[str]:
        condition, fee = f"{method} is {format_values(charged)}", format_quantity(flat_fee, amount.unit)
        return [
            f"Where {condition}, {amount} is reduced by {format_percent(rate)} and then by {fee}, even below 0.",
            f"A processing fee of {fee} plus {format_percent(rate)} of {amount} is subtracted from {amount} where "
            f"{condition}. The result may be negative.",
        ]

    return RuleTemplate(
        title="Subtract processing fees",
        label="net_of_fees",
        options={
            "charged": [methods[:2], (methods[0], methods[3]), (*methods[:2], methods[3])],
            "rate": choose_percentages(context, (1.4, 1.75, 2, 2.5, 2.9)),
        },
        build=build,
        describe=describe,
    )
