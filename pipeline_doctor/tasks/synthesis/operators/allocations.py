"""Operators that spread a balance, payment, quota or cost from another source over the rows."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    clip_lower,
    clip_upper,
    divide_down,
    fill_null,
    get_remainder,
    is_in,
    select_case,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Derive,
    Filter,
    Join,
    Measure,
    SortKey,
    Step,
    Window,
)
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.event_history import get_history, get_non_null_amount, get_whole_quantity
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

PAYMENT_STATES = ("cleared", "in_transit", "bounced")


def _sum_true_rows(data: DataContext, source: str, key: Column, value: Column) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of `key` in the true rows of `source`, and the sum of `value` for each."""
    rows = data.get_rows(source)
    identifiers, groups = np.unique(rows[key.name], return_inverse=True)
    is_present = ~np.isnan(identifiers)
    return identifiers[is_present], np.abs(np.bincount(groups, np.nan_to_num(rows[value.name])))[is_present]


@register_operator(id="running_balance", phase=Phase.SEQUENCE, family="incremental", group="receivables")
def add_running_balance(context: OperatorContext) -> RuleTemplate:
    """Each row carries its account's balance, which starts from the one brought forward."""
    amount, history, source = get_non_null_amount(context, "charge", "payout"), get_history(context), context.source
    key, owner = history.owner_key, history.owner_noun
    opening = context.create_column(["opening_balance", "brought_forward"], "number", description=f"In {amount.unit}.")
    total = context.create_column(["accrued", "accrued_to_date"], "number")
    balance = context.create_column(
        ["balance", "running_balance"], "number", description=f"The {owner}'s balance, in {amount.unit}."
    )

    def create_balances(data: DataContext) -> Frame:
        identifiers, totals = _sum_true_rows(data, source, key, amount)
        identifiers = identifiers[data.select_rows(len(identifiers), 0.7)]
        return {
            key.name: identifiers,
            opening.name: data.sample_amounts(len(identifiers), float(np.median(totals)) / 3),
        }

    table = context.add_source(
        f"{context.event.name}_opening_balances",
        f"Balances from the previous period, at most one for each {owner}.",
        [key, opening],
        create_balances,
    )

    def build(moment: str) -> list[Step]:
        closing = fill_null(opening, 0) + total
        return [
            Join(table, [key], [replace(opening, temporary=True, nullable=True)]),
            history.create_window(total, "running_sum", amount),
            Derive(balance, closing if moment == "including" else closing - amount),
        ]

    return RuleTemplate(
        title="Carry the balance forward",
        label="with_balance",
        options={"moment": ["including", "excluding"]},
        build=build,
        describe=lambda moment: [
            f"{balance} is the {owner}'s {opening} in `{table}`, or 0 with none, plus its {amount} so far, {moment} "
            f"this {context.noun}. The order is {history.order_text}.",
            f"Each {owner} starts from its {opening} (0 if it is not in `{table}`), and each {amount} is added, "
            f"{history.order_text}. {balance} is the total up to the row, {moment} the row itself.",
        ],
    )


@register_operator(id="payment_allocation", phase=Phase.SEQUENCE, family="joins", group="receivables")
def allocate_payments(context: OperatorContext) -> RuleTemplate:
    """An account's payments settle its charges in order."""
    amount, history, source = get_non_null_amount(context, "charge"), get_history(context), context.source
    key, owner = history.owner_key, history.owner_noun
    reference = Column("remittance_id", "identifier", "key", "The remittance.", prefix="RM")
    state = Column("clearing_state", "text", description=f"{format_values(PAYMENT_STATES)}.")
    value = Column("remitted_amount", "number", description=f"In {amount.unit}.")
    received = context.create_column("received", "number", nullable=True)
    billed = context.create_column("billed_to_date", "number")
    available = context.create_column("unapplied", "number")
    settled = context.create_column(
        ["settled_amount", "amount_covered"],
        "number",
        "amount",
        f"The part of {amount} that is paid.",
        unit=amount.unit,
    )

    def create_payments(data: DataContext) -> Frame:
        identifiers, totals = _sum_true_rows(data, source, key, amount)
        payers = np.repeat(np.flatnonzero(data.select_rows(len(identifiers), 0.85)), 2)
        return {
            reference.name: data.create_identifiers(len(payers)),
            key.name: identifiers[payers],
            state.name: data.choose_texts(PAYMENT_STATES, len(payers), skew=1.5),
            value.name: data.sample_amounts(len(payers), totals[payers] / 4),
        }

    table = context.add_source(
        f"{context.event.name}_remittances",
        f"Payments on account towards {context.plural}.",
        [reference, key, state, value],
        create_payments,
    )

    def build(states: tuple[str, ...], direction: str) -> list[Step]:
        totals: list[Step] = [Filter(is_in(state, states)), Aggregate([key], [Measure(received, "sum", value)])]
        return [
            Join(table, [key], [received], totals, alias="receipts"),
            history.create_window(billed, "running_sum", amount, descending=direction == "descending"),
            Derive(available, clip_lower(fill_null(received, 0) - (billed - amount), 0)),
            Derive(settled, clip_upper(amount, available)),
        ]

    def describe(states: tuple[str, ...], direction: str) -> list[str]:
        funds = f"total {value} in `{table}` with {state} {format_values(states)} (0 with none)"
        return [
            f"Each {owner}'s {funds} is applied to its {context.plural} in {direction} order {history.order_text}. "
            f"{settled} is the lesser of {amount} and what remains: that total less the {amount} of the rows before it "
            "in that order, and never below 0.",
            f"{settled} is {amount}, limited to the {owner}'s remaining funds. These are its {funds}, minus the "
            f"{amount} of its preceding rows in {direction} order {history.order_text}, or 0 if that is negative.",
        ]

    return RuleTemplate(
        title="Allocate payments to charges",
        label="settled",
        options={"states": [PAYMENT_STATES[:1], PAYMENT_STATES[:2]], "direction": ["ascending", "descending"]},
        build=build,
        describe=describe,
    )


@register_operator(id="quota_allocation", phase=Phase.SEQUENCE, family="windows")
def allocate_quota(context: OperatorContext) -> RuleTemplate:
    """The limited units of an item or site go to rows in order of priority."""
    history = get_history(context, context.random.choice(["item", "site"]))
    quantity, key, owner, source = get_whole_quantity(context), history.owner_key, history.owner_noun, context.source
    flag = context.choose_column("flag", where=lambda column: column.name in context.event.flags)
    quota = context.create_column("quota", "integer", description=f"In {quantity.unit}, for the whole period.")
    demand = context.create_column("cumulative_demand", "integer")
    available = context.create_column("quota_remaining", "integer")
    allocated = context.create_column(
        [f"in_quota_{quantity.name}", f"allocated_{quantity.name}"],
        "integer",
        "quantity",
        f"The part of {quantity} that the {owner}'s quota covers.",
        unit=quantity.unit,
    )

    def create_quotas(data: DataContext) -> Frame:
        identifiers, totals = _sum_true_rows(data, source, key, quantity)
        return {key.name: identifiers, quota.name: np.ceil(totals * data.rng.uniform(0.25, 0.9, len(totals)))}

    table = context.add_source(
        f"{context.event.name}_quotas", f"At most one quota for each {owner}.", [key, quota], create_quotas
    )
    orders = {
        history.order_text: history.list_sort_keys(),
        f"with {flag} 1 first, then {history.order_text}": [SortKey(flag, descending=True), *history.list_sort_keys()],
    }
    return RuleTemplate(
        title="Allocate the quota",
        label="allocated",
        options={"order": list(orders)},
        build=lambda order: [
            Join(table, [key], [replace(quota, temporary=True, nullable=True)]),
            Window(demand, "running_sum", quantity, [key], orders[order]),
            Derive(available, clip_lower(fill_null(quota, 0) - (demand - quantity), 0)),
            Derive(allocated, clip_upper(quantity, available)),
        ],
        describe=lambda order: [
            f"Each {owner}'s {quota} in `{table}` (0 with none) goes to its {context.plural} {order}. {allocated} is "
            f"the lesser of {quantity} and what remains: the quota less the {quantity} of the rows before, never below "
            "0.",
            f"The {context.plural} of {add_article(owner)} are ordered {order}. {allocated} is {quantity}, limited to "
            f"the {owner}'s {quota} (0 with none) minus the {quantity} of the preceding rows, or to 0 if that is "
            "negative.",
        ],
    )


@register_operator(id="shared_cost_allocation", phase=Phase.SEQUENCE, family="units")
def allocate_shared_cost(context: OperatorContext) -> RuleTemplate:
    """A site's cost is split equally over its rows in whole minor units, with nothing lost."""
    history = get_history(context, "site")
    key, owner = history.owner_key, history.owner_noun
    unit = "pence" if context.plan.domain.currency == "GBP" else "cents"
    cost = context.create_column(f"period_cost_{unit}", "integer", description=f"In whole {unit}.")
    pool = context.create_column("cost_pool", "integer")
    count = context.create_column("sharing_count", "integer")
    position = context.create_column("share_seq", "integer")
    share = context.create_column(
        f"overhead_{unit}", "integer", description=f"The {context.noun}'s part of its {owner}'s cost, in {unit}."
    )

    def create_costs(data: DataContext) -> Frame:
        identifiers = data.get_rows(history.owner_table)[key.name]
        identifiers = identifiers[data.select_rows(len(identifiers), 0.9)]
        return {
            key.name: identifiers,
            cost.name: np.ceil(data.sample_amounts(len(identifiers), 20 * data.batch.row_count)),
        }

    table = context.add_source(
        f"{context.event.name}_overheads", f"Fixed costs, at most one row for each {owner}.", [key, cost], create_costs
    )
    remainder = get_remainder(pool, count)
    end = context.random.choice(["first", "last"])
    extras = {
        f"one each to the {end} rows": select_case((position <= remainder, 1), default=0),
        f"all to the {end} row": select_case((position.equals(1), remainder), default=0),
    }
    extra = context.create_column(f"leftover_{unit}", "integer")
    return RuleTemplate(
        title="Allocate the overhead",
        label="costed",
        options={"method": list(extras)},
        build=lambda method: [
            Join(table, [key], [replace(cost, temporary=True, nullable=True)]),
            Derive(pool, fill_null(cost, 0)),
            Window(count, "count", partition=[key]),
            history.create_window(position, "row_number", descending=end == "last"),
            Derive(extra, extras[method]),
            Derive(share, divide_down(pool, count) + extra),
        ],
        describe=lambda method: [
            f"Each {owner}'s {cost} in `{table}` (0 with none) is split equally over its {context.plural} as {share}, "
            f"rounded down. The {unit} left over go {method}, {history.order_text}.",
            f"{share} is the {owner}'s {cost}, or 0 with none, divided by its number of {context.plural} and rounded "
            f"down. With its rows ordered {history.order_text}, the remaining {unit} are added {method}.",
        ],
    )
