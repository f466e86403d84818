"""Operators whose result for a row depends on the rows before it."""

from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    SECONDS_PER_HOUR,
    count_days,
    count_seconds,
    divide_down,
    fill_null,
    is_above,
    is_null,
    select_case,
    to_date,
    to_month,
)
from pipeline_doctor.tasks.synthesis.algebra.grouping import encode_groups
from pipeline_doctor.tasks.synthesis.algebra.steps import AsOf, Deduplicate, Derive, Filter, Join, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.event_history import (
    get_history,
    get_non_null_amount,
    list_boundary_gaps,
    plant_event_pairs,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_above, format_below, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

MAX_SESSION_EVENT_MINUTES = 60
TOUCH_CHANNELS = ("email", "paid_search", "social", "referral")


def _create_previous_time(context: OperatorContext) -> Column:
    return context.create_column(["previous_at", f"prev_{context.time.name}", "prior_at"], "timestamp")


@register_operator(id="sessionization", phase=Phase.SEQUENCE, family="windows", group="short_gaps", weight=1.5)
def assign_sessions(context: OperatorContext) -> RuleTemplate:
    """An idle gap starts a new session."""
    history, noun, completion = get_history(context), context.noun, context.event.completion
    require("session" not in noun and (not completion or completion.typical_minutes <= MAX_SESSION_EVENT_MINUTES))
    previous = _create_previous_time(context)
    gap = context.create_column(["idle_seconds", "gap_seconds"], "integer")
    is_start = context.create_column("is_new_session", "integer", "flag", f"1 if the {noun} opens a session, else 0.")
    number = context.create_column(
        ["session_number", "session_seq"], "integer", description=f"Counts each {history.owner_noun}'s sessions from 1."
    )
    timeouts = context.random.choice([(1800, 3600), (3600, 7200), (2700, 5400)])
    plant_event_pairs(context, list_boundary_gaps(timeouts), [history.owner_key])

    def describe(timeout: int, inclusive: bool) -> list[str]:
        limit = f"{timeout // 60} minutes"
        return [
            f"Each {history.owner_noun}'s {context.plural} are ordered {history.order_text}. The first opens a "
            f"session, as does any whose {history.time} is {format_above(limit, inclusive=inclusive)} after the "
            "previous one's.",
            f"{capitalize(add_article(noun))} continues the session of its {history.owner_noun}'s previous one, "
            f"{history.order_text}, if their times are {format_below(limit, inclusive=not inclusive)} apart. Any other "
            f"{noun} opens a session.",
        ]

    return RuleTemplate(
        title="Assign sessions",
        label="sessionized",
        options={"timeout": timeouts, "inclusive": [False, True]},
        build=lambda timeout, inclusive: [
            history.create_window(previous, "lag", history.time),
            Derive(gap, count_seconds(previous, history.time)),
            Derive(is_start, is_null(gap) | is_above(gap, timeout, inclusive=inclusive)),
            history.create_window(number, "running_sum", is_start),
        ],
        describe=describe,
    )


@register_operator(id="repeat_suppression", phase=Phase.SEQUENCE, family="deduplication", group="short_gaps")
def drop_quick_repeats(context: OperatorContext) -> RuleTemplate:
    """A repeat for the same account and item within a cooling-off window does not count."""
    history, items, noun = get_history(context), get_history(context, "item"), context.noun
    previous = _create_previous_time(context)
    gap = context.create_column(["seconds_since_last", "repeat_gap"], "integer")
    windows = context.random.choice([(60, 120), (300, 600), (600, 900)])
    plant_event_pairs(context, list_boundary_gaps(windows), [history.owner_key, items.owner_key])

    def describe(window: int, inclusive: bool) -> list[str]:
        limit = format_below(f"{window} seconds", inclusive=not inclusive)
        owners = f"the same {history.owner_noun} and {items.owner_noun}"
        return [
            f"{capitalize(add_article(noun))} is left out if it comes {limit} after the previous one for {owners}, "
            f"{history.order_text}, even if that one is itself left out by this rule.",
            f"{capitalize(context.plural)} for {owners} are ordered {history.order_text}. Gaps are measured first, and "
            f"then each {noun} that is {limit} after its predecessor is dropped as a repeat.",
        ]

    return RuleTemplate(
        title="Drop quick repeats",
        label="debounced",
        options={"window": windows, "inclusive": [False, True]},
        build=lambda window, inclusive: [
            history.create_window(previous, "lag", history.time, within=[items.owner_key]),
            Derive(gap, count_seconds(previous, history.time)),
            Filter(is_null(gap) | is_above(gap, window, inclusive=inclusive)),
        ],
        describe=describe,
    )


@register_operator(id="one_per_day", phase=Phase.SEQUENCE, family="deduplication", group="short_gaps", weight=0.7)
def keep_one_event_per_day(context: OperatorContext) -> RuleTemplate:
    """An account counts at most one event for an item on one day."""
    history, items = get_history(context), get_history(context, "item")
    day = context.create_column(["activity_date", "event_day"], "date")
    plant_event_pairs(context, [0, 1500, 2 * SECONDS_PER_HOUR], [history.owner_key, items.owner_key])
    return RuleTemplate(
        title="Apply the daily limit",
        label="counted",
        options={"kept": ["first", "last"]},
        build=lambda kept: [
            Derive(day, to_date(history.time)),
            Deduplicate([history.owner_key, items.owner_key, day], history.list_sort_keys(descending=kept == "last")),
        ],
        describe=lambda kept: [
            f"Of the {context.plural} with the same {history.owner_noun}, {items.owner_noun} and date of "
            f"{history.time}, only the {kept} counts, {history.order_text}.",
            f"Each {history.owner_noun} counts one {context.noun} for each {items.owner_noun} and date of "
            f"{history.time}: the {kept} in ascending order {history.order_text}.",
        ],
    )


@register_operator(id="days_since_previous", phase=Phase.SEQUENCE, family="time")
def add_days_since_previous(context: OperatorContext) -> RuleTemplate:
    """The number of days since the account's previous event."""
    history, noun = get_history(context), context.noun
    previous = _create_previous_time(context)
    days = context.create_column(
        ["days_since_previous", "days_since_last", "gap_days"],
        "integer",
        description=f"Days since the {history.owner_noun}'s previous {noun}.",
        nullable=True,
    )
    bases = {
        "the difference between the two calendar dates": count_days(to_date(previous), to_date(history.time)),
        "the number of complete 24-hour periods": divide_down(count_seconds(previous, history.time), SECONDS_PER_DAY),
    }
    return RuleTemplate(
        title=f"Measure gaps between {context.plural}",
        label="with_gaps",
        options={"basis": list(bases), "first_value": ["empty", "0"]},
        build=lambda basis, first_value: [
            history.create_window(previous, "lag", history.time),
            Derive(days, bases[basis] if first_value == "empty" else fill_null(bases[basis], 0)),
        ],
        describe=lambda basis, first_value: [
            f"{days} is measured from the {history.owner_noun}'s previous {noun}, {history.order_text}, as {basis}. It "
            f"is {first_value} if there is none.",
            f"With each {history.owner_noun}'s {context.plural} ordered {history.order_text}, {days} is {first_value} "
            f"for the first. For the others it runs from the one before, as {basis}.",
        ],
    )


@register_operator(id="new_or_returning", phase=Phase.SEQUENCE, family="windows")
def classify_new_and_returning(context: OperatorContext) -> RuleTemplate:
    """An account is new at the start of its history, and returning afterwards."""
    history, time = get_history(context), context.time
    first_time = context.create_column(["first_at", f"first_{time.name}"], "timestamp")
    kind = context.create_column(
        ["lifecycle", "lifecycle_stage"], "text", "category", "`new` or `returning`.", values=("new", "returning")
    )
    conditions = {
        "calendar date": to_date(time).equals(to_date(first_time)),
        "calendar month": to_month(time).equals(to_month(first_time)),
    }
    return RuleTemplate(
        title="Separate new from returning",
        label="with_lifecycle",
        options={"period": list(conditions)},
        build=lambda period: [
            history.create_window(first_time, "first", time),
            Derive(kind, select_case((conditions[period], "new"), default="returning")),
        ],
        describe=lambda period: [
            f"{kind} is `new` if {time} has the same {period} as the {history.owner_noun}'s earliest {time} among "
            "these rows, and otherwise `returning`.",
            f"Each {history.owner_noun} is `new` throughout the {period} of its earliest {time} among these rows. Its "
            f"later {context.plural} have {kind} `returning`.",
        ],
    )


@register_operator(id="trailing_mean", phase=Phase.SEQUENCE, family="windows")
def add_trailing_mean(context: OperatorContext) -> RuleTemplate:
    """The mean of a value over the last few events."""
    history = get_history(context, context.random.choice(["account", "item", "site"]))
    subject = context.choose_column("measurement", "amount", "quantity")
    mean = context.create_column(
        [f"recent_avg_{subject.name}", f"rolling_{subject.name}"], "number", description=f"A moving mean of {subject}."
    )
    return RuleTemplate(
        title="Add the moving average",
        label="smoothed",
        options={"size": context.random.choice([(3, 4, 5), (4, 5, 6), (3, 5, 7)])},
        build=lambda size: [history.create_window(mean, "rolling_mean", subject, size=size)],
        describe=lambda size: [
            f"{mean} is the mean {subject} of the {context.noun} and up to {size - 1} before it for the same "
            f"{history.owner_noun}, {history.order_text}. It is not rounded.",
            f"{mean} averages {subject}, unrounded, over the {history.owner_noun}'s last {size} {context.plural} "
            f"including this one, or over as many as there are. The order is {history.order_text}.",
        ],
    )


@register_operator(id="last_touch_attribution", phase=Phase.SEQUENCE, family="joins")
def attribute_to_last_touch(context: OperatorContext) -> RuleTemplate:
    """A sale is credited to the channel of the account's latest marketing contact, if that is recent enough."""
    get_non_null_amount(context, "charge")
    history, source, time_name = get_history(context), context.source, context.event.timestamp
    require("UTC" in history.time.description)
    key = history.owner_key
    touched_at = context.create_column("touched_at", "timestamp", description="When the contact was made, in UTC.")
    channel = context.create_column("touch_channel", "text", description=f"{format_values(TOUCH_CHANNELS)}.")
    age = context.create_column("touch_age_days", "integer")
    values = (*TOUCH_CHANNELS, "direct")
    result = context.create_column("attributed_channel", "text", "category", f"{format_values(values)}.", values=values)

    def create_touches(data: DataContext) -> Frame:
        events = data.get_rows(source)
        rows = data.select_rows(count_rows(events), 0.5)
        row_count = int(rows.sum())
        delays = data.rng.integers(1, 12 * SECONDS_PER_DAY, row_count) * ~data.select_rows(row_count, 0.08)
        touches = {key.name: events[key.name][rows], touched_at.name: events[time_name][rows] - delays}
        touches = take_rows(touches, np.unique(encode_groups([*touches.values()], row_count), return_index=True)[1])
        return touches | {channel.name: data.choose_texts(TOUCH_CHANNELS, count_rows(touches))}

    description = f"Marketing contacts. No {history.owner_noun} has two at the same time."
    table = context.add_source("marketing_touches", description, [key, touched_at, channel], create_touches)
    joined = [replace(column, temporary=True, nullable=True) for column in (touched_at, channel)]

    def build(days: int, inclusive: bool) -> list[Step]:
        return [
            Join(table, [key], joined, as_of=AsOf(history.time, touched_at, inclusive)),
            Derive(age, count_days(to_date(touched_at), to_date(history.time))),
            Derive(result, select_case((age <= days, channel), default="direct")),
        ]

    def describe(days: int, inclusive: bool) -> list[str]:
        touch = f"the {history.owner_noun}'s latest row of `{table}` {'at or' if inclusive else 'strictly'} before"
        return [
            f"{result} is the {channel} of {touch} {history.time}, if their calendar dates are at most {days} days "
            "apart. Otherwise, or with no such row, it is `direct`.",
            f"Each {context.noun} is attributed to {touch} its {history.time}. It is `direct` if there is none, or if "
            f"the calendar dates of the two differ by more than {days} days.",
        ]

    return RuleTemplate(
        title="Attribute to a channel",
        label="attributed",
        options={"days": context.random.choice([(3, 7), (5, 7), (7, 10)]), "inclusive": [False, True]},
        build=build,
        describe=describe,
    )
