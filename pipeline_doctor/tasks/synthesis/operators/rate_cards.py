"""Operators that take a fee or a rate from a table with one row for each entity."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.frames import Frame
from pipeline_doctor.tasks.synthesis.algebra.functions import fill_null
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Join
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount, list_flat_fees
from pipeline_doctor.tasks.synthesis.operators.reference_joins import get_reference, list_identifiers, to_temporary
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import capitalize
from pipeline_doctor.tasks.synthesis.sources import DataContext


@register_operator(id="negotiated_discount", phase=Phase.PRICE, family="nulls", group="discount")
def apply_negotiated_discount(context: OperatorContext) -> RuleTemplate:
    """Accounts with no negotiated discount get a default, which a negotiated 0 overrides."""
    amount, (account, key) = get_amount(context, "charge"), get_reference(context, "account")
    percent = context.create_column("negotiated_pct", "integer", "other", "The discount, in percent.")

    def create_rows(data: DataContext) -> Frame:
        identifiers = list_identifiers(context, data, "account")
        identifiers = identifiers[data.select_rows(len(identifiers), 0.6)]
        return {key.name: identifiers, percent.name: data.choose_values([0, 6, 8, 10, 12], len(identifiers))}

    table = context.add_source(
        f"{account.name}_discounts", f"At most one row for each {account.noun}.", [key, percent], create_rows
    )
    return RuleTemplate(
        title="Apply negotiated discounts",
        label="discounted",
        options={"default": context.random.sample([2, 3, 4, 5], 3)},
        build=lambda default: [
            Join(table, [key], [replace(to_temporary(percent), nullable=True)]),
            Derive(amount, amount * (1 - fill_null(percent, default) / 100)),
        ],
        describe=lambda default: [
            f"{amount} is reduced by the {account.noun}'s {percent} in `{table}`, even if that is 0. With "
            "no row there, "
            f"it is reduced by {default}%.",
            f"{capitalize(account.plural)} that are missing from `{table}` get {default}% off {amount}. The others get "
            f"exactly their {percent}.",
        ],
    )


@register_operator(id="migrated_site_fee", phase=Phase.PRICE, family="schema_drift")
def add_site_fee(context: OperatorContext) -> RuleTemplate:
    """A fee table is partly migrated to a column in another unit, and one column takes precedence."""
    amount, (site, key) = get_amount(context, "charge"), get_reference(context, "site")
    major = context.create_column(
        "facility_fee", "number", "other", f"From the billing system, in {amount.unit}. May be empty.", nullable=True
    )
    minor = context.create_column(
        "facility_fee_minor",
        "integer",
        "other",
        f"From the contracts system, in hundredths of one {amount.unit}. May be empty.",
        nullable=True,
    )
    fee = context.create_column(["applied_fee", "fee_due"], "number")
    typical = list_flat_fees(amount)[0]

    def create_rows(data: DataContext) -> Frame:
        identifiers = list_identifiers(context, data, "site")
        fees = data.sample_amounts(len(identifiers), typical, 0.3)
        minor_fees = np.round(data.sample_amounts(len(fees), fees, 0.15) * 100)
        cases = data.choose_values(range(3), len(fees))
        return {
            key.name: identifiers,
            major.name: np.where(cases == 1, np.nan, fees),
            minor.name: np.where(cases == 2, np.nan, minor_fees),
        }

    description = f"One row for each {site.noun}, with at least one of its two fee columns filled."
    table = context.add_source(f"{site.name}_facility_fees", description, [key, major, minor], create_rows)

    def describe(prefers_minor: bool) -> list[str]:
        first, second = (f"{minor} / 100", major) if prefers_minor else (major, f"{minor} / 100")
        return [
            f"The {site.noun}'s fee in `{table}` is added to {amount}. It is {first}, or {second} where that is empty.",
            f"{amount} is increased by the {site.noun}'s {first}. Only if that is empty is {second} added instead.",
        ]

    return RuleTemplate(
        title="Add the facility fee",
        label="with_facility_fee",
        options={"prefers_minor": [False, True]},
        build=lambda prefers_minor: [
            Join(table, [key], [to_temporary(major), to_temporary(minor)]),
            Derive(fee, fill_null(minor / 100, major) if prefers_minor else fill_null(major, minor / 100)),
            Derive(amount, amount + fee),
        ],
        describe=describe,
    )
