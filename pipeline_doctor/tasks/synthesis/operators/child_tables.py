"""Operators that bring in a summary of an event's rows in a child table."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Expression
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    clip_lower,
    fill_null,
    is_in,
    to_date,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Deduplicate,
    Derive,
    Filter,
    Join,
    Measure,
    SortKey,
    Step,
)
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import (
    add_article,
    capitalize,
    format_values,
)
from pipeline_doctor.tasks.synthesis.sources import DataContext


def add_child_table(
    context: OperatorContext,
    noun: str,
    columns: Sequence[Column],
    create_values: Callable[[DataContext, Frame], Frame],
    *,
    parent_share: float,
) -> str:
    """Add a source in which `parent_share` of the events have one to three rows.

    `create_values` takes the parent of each child row, and gives `columns`.
    """
    key = context.key
    child_key = context.create_column(f"{noun}_id", "identifier", "key", f"The {noun.replace('_', ' ')}.")

    def create_rows(data: DataContext) -> Frame:
        events = data.get_rows(context.source)
        rows = np.flatnonzero(data.select_rows(count_rows(events), parent_share))
        parents = take_rows(events, np.repeat(rows, data.choose_values([1, 2, 3], len(rows), skew=1).astype(int)))
        identifiers = data.rng.permutation(data.create_identifiers(count_rows(parents)))
        return {child_key.name: identifiers, key.name: parents[key.name], **create_values(data, parents)}

    description = (
        f"One row for each {child_key.label}. {capitalize(add_article(context.noun))} may have none or several."
    )
    return context.add_source(f"{context.event.name}_{noun}s", description, [child_key, key, *columns], create_rows)


def join_child_total(table: str, key: Column, total: Column, argument: Column, condition: Expression) -> Join:
    """Add `total`, the sum of `argument` over the child rows that meet `condition`, or null if there is none."""
    steps: list[Step] = [Filter(condition), Aggregate([key], [Measure(total, "sum", argument)])]
    return Join(
        table, [key], [replace(total, nullable=True, is_exact=total.type != "number")], steps, alias=f"{table}_total"
    )


def _sample_parts(data: DataContext, amounts: np.ndarray, low: float, high: float) -> np.ndarray:
    """Positive amounts between the shares `low` and `high` of `amounts`."""
    return np.maximum((np.abs(np.nan_to_num(amounts)) * data.rng.uniform(low, high, len(amounts))).round(2), 0.01)


@register_operator(id="refund_netting", phase=Phase.ENRICH, family="aggregation")
def subtract_refunds(context: OperatorContext) -> RuleTemplate:
    """A charge is reported net of its refunds."""
    amount, key, states = get_amount(context, "charge"), context.key, ("paid", "approved", "requested", "declined")
    refund = context.create_column("refund_amount", "number", "other", f"In {amount.unit}.")
    state = context.create_column("refund_status", "text", "other", f"{format_values(states)}.")
    total = context.create_column(["refunded", "refund_total"], "number")

    def create_values(data: DataContext, parents: Frame) -> Frame:
        return {
            refund.name: _sample_parts(data, parents[amount.name], 0.05, 0.3),
            state.name: data.choose_texts(states, count_rows(parents)),
        }

    table = add_child_table(context, "refund", [refund, state], create_values, parent_share=0.2)
    return RuleTemplate(
        title="Subtract refunds",
        label="net_of_refunds",
        options={"counted": [states[:1], states[:2], states[:3]]},
        build=lambda counted: [
            join_child_total(table, key, total, refund, is_in(state, counted)),
            Derive(amount, amount - fill_null(total, 0)),
        ],
        describe=lambda counted: [
            f"Every {refund} in `{table}` whose {state} is {format_values(counted)} is subtracted from its "
            f"{context.noun}'s {amount}.",
            f"{amount} is reported net of the sum of the {context.noun}'s refunds with {state} "
            f"{format_values(counted)}. "
            "With none, it is unchanged.",
        ],
    )


@register_operator(id="outstanding_balance", phase=Phase.CLASSIFY, family="incremental")
def compute_outstanding_balance(context: OperatorContext) -> RuleTemplate:
    """The balance is the final amount less the instalments paid by a closing date."""
    amount, key, time = get_amount(context, "charge", "payout"), context.key, context.time
    payment = context.create_column("instalment_amount", "number", "other", f"In {amount.unit}.")
    paid_on = context.create_column(["paid_on", "cleared_on"], "date", "other", "As YYYY-MM-DD.")
    total = context.create_column(["paid_to_date", "paid_total"], "number")
    balance = context.create_column(
        ["outstanding_balance", "balance_due"],
        "number",
        "amount",
        f"Unpaid at the close, in {amount.unit}.",
        unit=amount.unit,
    )

    def create_values(data: DataContext, parents: Frame) -> Frame:
        delays = data.rng.integers(0, 30, count_rows(parents)) * SECONDS_PER_DAY
        return {
            payment.name: _sample_parts(data, parents[amount.name], 0.2, 0.55),
            paid_on.name: to_date.evaluate(parents[time.name]) + delays,
        }

    table = add_child_table(context, "instalment", [payment, paid_on], create_values, parent_share=0.85)

    def build(date: str, allows_credit: bool) -> list[Step]:
        difference = amount - fill_null(total, 0)
        return [
            join_child_total(table, key, total, payment, paid_on <= date),
            Derive(balance, difference if allows_credit else clip_lower(difference, 0)),
        ]

    def describe(date: str, allows_credit: bool) -> list[str]:
        negative = f"A negative result {'is kept' if allows_credit else 'becomes 0'}."
        return [
            f"{balance} is {amount} less every {payment} of the {context.noun} in `{table}` with "
            f"{paid_on} on or before "
            f"{date}. {negative}",
            f"Instalments count if {paid_on} is {date} or earlier. {balance} is {amount} minus their sum, "
            "which is 0 if "
            f"there are none. {negative}",
        ]

    period = context.plan.period
    return RuleTemplate(
        title="Compute the outstanding balance",
        label="with_balance",
        options={
            "date": [period.format_date(period.day_count + offset) for offset in (-1, 4, 9)],
            "allows_credit": [False, True],
        },
        build=build,
        describe=describe,
    )


@register_operator(id="logged_staff_time", phase=Phase.ENRICH, family="aggregation")
def add_staff_time(context: OperatorContext) -> RuleTemplate:
    """Some kinds of logged work count towards an event's staff time."""
    key, kinds = context.key, ("direct", "rework", "admin")
    minutes = context.create_column("logged_minutes", "integer", "other", "Whole minutes of work.")
    kind = context.create_column("work_type", "text", "other", f"{format_values(kinds)}.")
    total = context.create_column(
        ["staff_minutes", "labour_minutes"],
        "integer",
        "duration",
        "The staff time that counts towards it.",
        unit="minutes",
    )

    def create_values(data: DataContext, parents: Frame) -> Frame:
        row_count = count_rows(parents)
        return {
            minutes.name: np.ceil(data.sample_amounts(row_count, 12)),
            kind.name: data.choose_texts(kinds, row_count),
        }

    table = add_child_table(context, "work_log", [minutes, kind], create_values, parent_share=0.6)
    return RuleTemplate(
        title="Add logged staff time",
        label="with_staff_time",
        options={"counted": [kinds[:1], kinds[:2], kinds[::2]]},
        build=lambda counted: [
            join_child_total(table, key, total, minutes, is_in(kind, counted)),
            Derive(total, fill_null(total, 0)),
        ],
        describe=lambda counted: [
            f"{total} is the sum of {minutes} over the {context.noun}'s rows in `{table}` with {kind} "
            f"{format_values(counted)}, or 0 if it has none.",
            f"Only work logs whose {kind} is {format_values(counted)} count. Their {minutes} add up to the "
            f"{context.noun}'s {total}, which is 0 without any.",
        ],
    )


@register_operator(id="deciding_review", phase=Phase.ENRICH, family="deduplication")
def join_deciding_review(context: OperatorContext) -> RuleTemplate:
    """One of an event's quality reviews decides its outcome."""
    key, time, outcomes = context.key, context.time, ("passed", "minor_issue", "failed")
    values = (*outcomes, "not_reviewed")
    date = context.create_column(["reviewed_on", "checked_on"], "date", "other", "As YYYY-MM-DD.")
    outcome = context.create_column(
        ["review_outcome", "qa_result"], "text", "category", f"{format_values(values)}.", values=values
    )

    def create_values(data: DataContext, parents: Frame) -> Frame:
        delays = data.rng.integers(1, 5, count_rows(parents)) * SECONDS_PER_DAY
        return {
            date.name: to_date.evaluate(parents[time.name]) + delays,
            outcome.name: data.choose_texts(outcomes, len(delays), skew=1),
        }

    delivered = replace(outcome, description=f"{format_values(outcomes)}.", values=outcomes)
    table = add_child_table(context, "qa_review", [date, delivered], create_values, parent_share=0.7)
    review_key = Column("qa_review_id", "identifier")

    def build(takes_latest: bool, takes_highest_id: bool) -> list[Step]:
        order = [SortKey(date, descending=takes_latest), SortKey(review_key, descending=takes_highest_id)]
        return [
            Join(
                table, [key], [replace(outcome, nullable=True)], [Deduplicate([key], order)], alias="deciding_reviews"
            ),
            Derive(outcome, fill_null(outcome, values[-1])),
        ]

    def describe(takes_latest: bool, takes_highest_id: bool) -> list[str]:
        first = f"the {'latest' if takes_latest else 'earliest'} {date}"
        second = f"the {'highest' if takes_highest_id else 'lowest'} {review_key}"
        return [
            f"{outcome} comes from the {context.noun}'s row in `{table}` with {first}, and {second} in a tie. With no "
            f"row it is `{values[-1]}`.",
            f"Of {add_article(context.noun)}'s reviews, the one with {first} decides {outcome}; on the "
            "same date, the one "
            f"with {second}. {capitalize(context.plural)} with no review get `{values[-1]}`.",
        ]

    return RuleTemplate(
        title="Add the review outcome",
        label="reviewed",
        options={"takes_latest": [False, True], "takes_highest_id": [False, True]},
        build=build,
        describe=describe,
    )
