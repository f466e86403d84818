"""Operators that price a row according to its account's other rows."""

from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_HOUR,
    clip_lower,
    clip_upper,
    count_days,
    get_remainder,
    select_case,
    to_date,
    to_month,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step, Window
from pipeline_doctor.tasks.synthesis.domain_sources import list_round_values
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.event_history import (
    create_month_column,
    get_history,
    get_non_null_amount,
    get_whole_quantity,
    plant_event_pairs,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_percent, format_quantity


def _list_limits(thresholds: tuple[float, ...], low_factor: float, high_factor: float) -> tuple[int, ...]:
    """Two or three round values between the two multiples of the median of `thresholds`."""
    require(thresholds)
    typical = thresholds[len(thresholds) // 2]
    limits = list_round_values(typical * low_factor, typical * high_factor)[:3]
    require(len(limits) > 1)
    return limits


@register_operator(id="first_n_allowance", phase=Phase.SEQUENCE, family="windows", group="free_events")
def apply_first_n_allowance(context: OperatorContext) -> RuleTemplate:
    """An account's first few events in a month are free."""
    amount, history = get_non_null_amount(context, "charge"), get_history(context)
    month = create_month_column(context)
    position = context.create_column(["nth_in_month", "monthly_seq"], "integer")
    return RuleTemplate(
        title="Apply the monthly free allowance",
        label="billable",
        options={"count": [2, 3, 4]},
        build=lambda count: [
            Derive(month, to_month(history.time)),
            history.create_window(position, "row_number", within=[month]),
            Derive(amount, select_case((position <= count, 0), default=amount)),
        ],
        describe=lambda count: [
            f"Each {history.owner_noun}'s first {count} {context.plural} in a calendar month are free: their {amount} "
            f"becomes 0. Months and order go by {history.time}, and the lower {context.key} comes first in a tie.",
            f"{amount} is set to 0 on the {count} earliest {context.plural} of each {history.owner_noun} in each "
            f"calendar month, {history.order_text}.",
        ],
    )


@register_operator(id="every_nth_free", phase=Phase.SEQUENCE, family="windows", group="free_events", weight=0.7)
def waive_every_nth_charge(context: OperatorContext) -> RuleTemplate:
    """A loyalty scheme makes every Nth event of an account free."""
    amount, history = get_non_null_amount(context, "charge"), get_history(context)
    position = context.create_column(["loyalty_seq", "stamp_number"], "integer")
    return RuleTemplate(
        title="Apply the loyalty reward",
        label="rewarded",
        options={"interval": context.random.choice([(5, 6, 8), (6, 8, 10)])},
        build=lambda interval: [
            history.create_window(position, "row_number"),
            Derive(amount, select_case((get_remainder(position, interval).equals(0), 0), default=amount)),
        ],
        describe=lambda interval: [
            f"Every {interval}th {context.noun} of each {history.owner_noun}, counted over all these rows "
            f"{history.order_text}, is free: its {amount} becomes 0.",
            f"Each {history.owner_noun}'s {context.plural} are numbered from 1, {history.order_text}, with no monthly "
            f"reset. {amount} is set to 0 where the number is a multiple of {interval}.",
        ],
    )


@register_operator(id="monthly_overage", phase=Phase.SEQUENCE, family="windows")
def compute_overage(context: OperatorContext) -> RuleTemplate:
    """Events consume a monthly allowance in order, and the units beyond it are overage."""
    get_non_null_amount(context, "charge")
    quantity, history = get_whole_quantity(context), get_history(context)
    month = create_month_column(context)
    used = context.create_column(["used_to_date", "month_to_date"], "integer")
    overage = context.create_column(
        [f"overage_{quantity.name}", f"excess_{quantity.name}"],
        "integer",
        "quantity",
        f"The part of {quantity} that the allowance does not cover.",
        unit=quantity.unit,
    )

    def describe(allowance: int) -> list[str]:
        size = format_quantity(allowance, quantity.unit)
        return [
            f"Each {history.owner_noun} has an allowance of {size} for each calendar month of {history.time}, used up "
            f"{history.order_text}. {overage} is the month's running total of {quantity}, this row included, less the "
            f"allowance: raised to 0 if negative, then limited to the row's own {quantity}.",
            f"{overage} is the lesser of {quantity} and the excess, or 0 if there is none, of the "
            f"{history.owner_noun}'s month-to-date {quantity} over {size}. That total includes the row, runs "
            f"{history.order_text}, and restarts each calendar month.",
        ]

    return RuleTemplate(
        title="Compute the overage",
        label="with_overage",
        options={"allowance": _list_limits(quantity.thresholds, 1.5, 4)},
        build=lambda allowance: [
            Derive(month, to_month(history.time)),
            history.create_window(used, "running_sum", quantity, within=[month]),
            Derive(overage, clip_upper(clip_lower(used - allowance, 0), quantity)),
        ],
        describe=describe,
    )


@register_operator(id="monthly_amount_cap", phase=Phase.SEQUENCE, family="incremental")
def cap_monthly_amount(context: OperatorContext) -> RuleTemplate:
    """An account is charged or paid no more than a cap in one month."""
    amount, history = get_non_null_amount(context, "charge", "payout"), get_history(context)
    month = create_month_column(context)
    total = context.create_column(["running_amount", "amount_to_date"], "number")
    headroom = context.create_column(["headroom", "cap_remaining"], "number")

    def describe(cap: int) -> list[str]:
        size = format_quantity(cap, amount.unit)
        return [
            f"Each {history.owner_noun} has a cap of {size} for each calendar month of {history.time}. {amount} is "
            f"limited to what remains of it: the cap less the uncapped {amount} of the month's earlier "
            f"{context.plural}, {history.order_text}, and never less than 0.",
            f"{amount} becomes the lesser of itself and the {history.owner_noun}'s remaining monthly limit. That is "
            f"{size} minus the sum, before this rule, of {amount} over its earlier {context.plural} in the calendar "
            f"month ({history.order_text}), or 0 if that is negative.",
        ]

    return RuleTemplate(
        title="Apply the monthly cap",
        label="limited",
        options={"cap": _list_limits(amount.thresholds, 3, 7)},
        build=lambda cap: [
            Derive(month, to_month(history.time)),
            history.create_window(total, "running_sum", amount, within=[month]),
            Derive(headroom, clip_lower(cap - (total - amount), 0)),
            Derive(amount, clip_upper(amount, headroom)),
        ],
        describe=describe,
    )


@register_operator(id="frequency_discount", phase=Phase.SEQUENCE, family="aggregation", group="history_discount")
def apply_frequency_discount(context: OperatorContext) -> RuleTemplate:
    """An account with enough events in a month gets a discount on all of them."""
    amount, history = get_non_null_amount(context, "charge"), get_history(context)
    month = create_month_column(context)
    count = context.create_column(["monthly_count", "count_in_month"], "integer")
    return RuleTemplate(
        title="Apply the frequency discount",
        label="discounted",
        options={"minimum": [3, 4, 5], "rate": context.random.choice([(0.05, 0.1), (0.1, 0.15)])},
        build=lambda minimum, rate: [
            Derive(month, to_month(history.time)),
            Window(count, "count", partition=[history.owner_key, month]),
            Derive(amount, select_case((count >= minimum, amount * round(1 - rate, 2)), default=amount)),
        ],
        describe=lambda minimum, rate: [
            f"If {add_article(history.owner_noun)} has at least {minimum} {context.plural} in a calendar month of "
            f"{history.time}, {amount} is reduced by {format_percent(rate)} on all of them, without rounding.",
            f"{format_percent(rate)} comes off {amount}, unrounded, on every {context.noun} of a calendar month (by "
            f"{history.time}) in which its {history.owner_noun} has {minimum} or more.",
        ],
    )


@register_operator(id="follow_up_discount", phase=Phase.SEQUENCE, family="time", group="history_discount")
def apply_follow_up_discount(context: OperatorContext) -> RuleTemplate:
    """An event soon after the account's previous one is discounted."""
    amount, history = get_non_null_amount(context, "charge"), get_history(context)
    day = context.create_column(["service_date", "charge_date"], "date")
    previous = context.create_column(["previous_date", "last_date"], "date")
    return RuleTemplate(
        title="Apply the follow-up rate",
        label="repriced",
        options={"days": context.random.choice([(2, 3, 5), (3, 5, 7)]), "rate": [0.2, 0.25]},
        build=lambda days, rate: [
            Derive(day, to_date(history.time)),
            history.create_window(previous, "lag", day),
            Derive(amount, select_case((count_days(previous, day) <= days, amount * (1 - rate)), default=amount)),
        ],
        describe=lambda days, rate: [
            f"{amount} is reduced by {format_percent(rate)}, unrounded, if the calendar date of {history.time} is at "
            f"most {days} days after that of the {history.owner_noun}'s previous {context.noun}, {history.order_text}.",
            f"{capitalize(add_article(context.noun))} is a follow-up if its {history.owner_noun}'s previous one, "
            f"{history.order_text}, is dated the same day or up to {days} calendar days earlier. Follow-ups get "
            f"{format_percent(rate)} off {amount}, without rounding.",
        ],
    )


@register_operator(id="daily_access_fee", phase=Phase.SEQUENCE, family="deduplication")
def add_daily_fee(context: OperatorContext) -> RuleTemplate:
    """A fixed fee is charged once a day."""
    amount, history, sites = get_non_null_amount(context, "charge"), get_history(context), get_history(context, "site")
    day = context.create_column(["fee_date", "usage_date"], "date")
    position = context.create_column(["nth_of_day", "daily_seq"], "integer")
    scopes = {history.owner_noun: [day], f"{history.owner_noun}, {sites.owner_noun}": [sites.owner_key, day]}
    fees = _list_limits(amount.thresholds, 0.08, 0.4)[:2]
    plant_event_pairs(context, [SECONDS_PER_HOUR], [history.owner_key, sites.owner_key])

    def build(fee: int, scope: str) -> list[Step]:
        return [
            Derive(day, to_date(history.time)),
            history.create_window(position, "row_number", within=scopes[scope]),
            Derive(amount, select_case((position.equals(1), amount + fee), default=amount)),
        ]

    return RuleTemplate(
        title="Add the daily fee",
        label="with_daily_fee",
        options={"fee": fees, "scope": list(scopes)},
        build=build,
        describe=lambda fee, scope: [
            f"{format_quantity(fee, amount.unit)} is added to {amount} on the first {context.noun}, "
            f"{history.order_text}, for each {scope} and calendar date of {history.time}.",
            f"A fee of {format_quantity(fee, amount.unit)} is due once for each {scope} and calendar date of "
            f"{history.time}. It goes into the {amount} of the earliest {context.noun}, {history.order_text}.",
        ],
    )
