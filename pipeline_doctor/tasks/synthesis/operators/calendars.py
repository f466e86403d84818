"""Operators that assign an event to a local day, a week, a billing month or a fiscal quarter."""

import calendar
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    add_days,
    add_hours,
    convert_zone,
    count_days_in_month,
    divide_down,
    get_day_of_month,
    get_hour,
    get_month_number,
    get_remainder,
    get_suffix,
    get_weekday,
    is_in,
    parse_number,
    select_case,
    to_date,
    to_month,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Join, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount
from pipeline_doctor.tasks.synthesis.operators.reference_joins import (
    create_date_column,
    get_reference,
    list_identifiers,
    to_temporary,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import capitalize, format_values, join_words
from pipeline_doctor.tasks.synthesis.sources import DataContext

ZONES_BY_CURRENCY = {
    "AUD": ("Australia/Sydney", "Australia/Perth", "Pacific/Auckland"),
    "CAD": ("America/Toronto", "America/Winnipeg", "America/Halifax"),
    "CHF": ("Europe/Zurich", "Europe/London", "America/New_York"),
    "EUR": ("Europe/Berlin", "Europe/Lisbon", "Europe/Helsinki"),
    "GBP": ("Europe/London", "Europe/Paris", "America/New_York"),
    "USD": ("America/New_York", "America/Chicago", "America/Los_Angeles"),
}
UTC_OFFSETS_BY_CURRENCY = {"AUD": (10, 8, 11), "CAD": (-5, -8, -6, -4), "EUR": (1, 2, 0), "USD": (-5, -6, -8, -7)}
"""In hours. Only currencies that are used across several time zones."""


def list_time_columns(context: OperatorContext) -> dict[str, Column]:
    """The event's timestamp and any non-null end time, by name, as the choices of an option."""
    return {column.name: column for column in (context.time, *context.list_columns("end_time")[:1])}


@register_operator(id="zone_local_date", phase=Phase.ENRICH, family="time", group="reporting_date")
def add_zone_local_date(context: OperatorContext) -> RuleTemplate:
    """Days follow the head office's time zone."""
    time = context.time
    local_time = context.create_column(["local_time", "office_time"], "timestamp")
    date = context.create_column(
        ["local_date", "office_date"], "date", "period", "The head office's date, as YYYY-MM-DD."
    )
    return RuleTemplate(
        title="Add the local date",
        label="localized",
        options={"zone": ZONES_BY_CURRENCY[context.plan.domain.currency]},
        build=lambda zone: [Derive(local_time, convert_zone(time, zone)), Derive(date, to_date(local_time))],
        describe=lambda zone: [
            f"{date} is the calendar date of {time} in the `{zone}` time zone, with any daylight saving time.",
            f"{time} is converted from UTC to `{zone}` local time, and its date is {date}.",
        ],
    )


@register_operator(id="site_local_date", phase=Phase.ENRICH, family="time", group="reporting_date")
def add_site_local_date(context: OperatorContext) -> RuleTemplate:
    """Days follow each site's own UTC offset."""
    offsets = UTC_OFFSETS_BY_CURRENCY.get(context.plan.domain.currency, ())
    require(offsets)
    site, key = get_reference(context, "site")
    times = list_time_columns(context)
    offset = context.create_column("utc_offset_hours", "integer", "other", "Local time minus UTC, all year.")
    date = context.create_column(
        ["local_date", f"{site.name}_date"], "date", "period", f"The date at the {site.noun}, as YYYY-MM-DD."
    )

    def create_rows(data: DataContext) -> Frame:
        identifiers = list_identifiers(context, data, "site")
        return {key.name: identifiers, offset.name: data.choose_values(offsets, len(identifiers))}

    table = context.add_source(f"{site.name}_utc_offsets", f"One row for each {site.noun}.", [key, offset], create_rows)
    return RuleTemplate(
        title=f"Add the {site.noun}'s date",
        label="localized",
        options={"time": list(times)},
        build=lambda time: [
            Join(table, [key], [to_temporary(offset)]),
            Derive(date, to_date(add_hours(times[time], offset))),
        ],
        describe=lambda time: [
            f"{date} is the date of `{time}` once the {site.noun}'s {offset} from `{table}` is added to it.",
            f"`{time}` is shifted to local time by the {offset} that `{table}` gives for the {site.noun}. The date of "
            f"the result is {date}.",
        ],
    )


@register_operator(id="trading_day", phase=Phase.ENRICH, family="time", group="reporting_date")
def add_trading_day(context: OperatorContext) -> RuleTemplate:
    """The early hours belong to the previous day."""
    time = context.time
    date = context.create_column(
        ["trading_day", "operating_day"], "date", "period", "The day that it is reported under, as YYYY-MM-DD."
    )
    first_hour = context.random.randint(3, 5)
    return RuleTemplate(
        title=f"Assign the {date.label}",
        label="dated",
        options={"hour": range(first_hour, first_hour + 3)},
        build=lambda hour: [Derive(date, to_date(add_hours(time, -hour)))],
        describe=lambda hour: [
            f"{date} is the UTC date of {time}, or the previous date if {time} is before {hour:02}:00:00.",
            f"Each {date} starts at {hour:02}:00:00 UTC on its own date and lasts 24 hours. "
            f"{capitalize(context.plural)} "
            f"are assigned to it by {time}.",
        ],
    )


@register_operator(id="posting_date", phase=Phase.ENRICH, family="incremental", group="reporting_date")
def add_posting_date(context: OperatorContext) -> RuleTemplate:
    """Events that miss the daily cut-off are posted on the next day."""
    time = context.time
    date = context.create_column(["posting_date", "batch_date"], "date", "period", "When it is posted, as YYYY-MM-DD.")
    first_hour = context.random.randint(15, 18)
    return RuleTemplate(
        title=f"Assign the {date.label}",
        label="posted",
        options={"hour": range(first_hour, first_hour + 3)},
        build=lambda hour: [
            Derive(date, to_date(time)),
            Derive(date, select_case((get_hour(time) >= hour, add_days(date, 1)), default=date)),
        ],
        describe=lambda hour: [
            f"{date} is the UTC date of {time}, or the next calendar day if {time} is at or after {hour}:00:00.",
            f"The daily cut-off is {hour}:00 UTC. Where {time} is strictly before it, {date} is the same "
            "date; otherwise "
            "it is the next calendar day, weekends included.",
        ],
    )


@register_operator(id="week_start_date", phase=Phase.ENRICH, family="time", group="reporting_period")
def add_week_start(context: OperatorContext) -> RuleTemplate:
    """Weeks are named by their first day."""
    time = context.time
    day_index = context.create_column(["days_into_week", "week_offset"], "integer")
    week = context.create_column(
        ["week_start", "week_commencing"], "date", "period", "The first day of its reporting week, as YYYY-MM-DD."
    )

    def build(first_day: int) -> list[Step]:
        weekday = get_weekday(time)
        return [
            Derive(day_index, get_remainder(weekday + (7 - first_day), 7) if first_day else weekday),
            Derive(week, add_days(to_date(time), -day_index)),
        ]

    return RuleTemplate(
        title="Assign the reporting week",
        label="with_week",
        options={"first_day": [0, 5, 6]},
        build=build,
        describe=lambda first_day: [
            f"{week} is the latest {calendar.day_name[first_day]} on or before the UTC date of {time}.",
            f"Weeks run from {calendar.day_name[first_day]} to {calendar.day_name[(first_day + 6) % 7]}, "
            f"in UTC. {week} is "
            f"the first date of the week that holds {time}.",
        ],
    )


@register_operator(id="fiscal_quarter", phase=Phase.ENRICH, family="time", group="reporting_period")
def add_fiscal_quarter(context: OperatorContext) -> RuleTemplate:
    """The fiscal year does not start in January."""
    time = context.time
    month_index = context.create_column(["months_into_year", "fiscal_month_index"], "integer")
    quarter = context.create_column("fiscal_quarter", "integer", "period", "The quarter of the fiscal year, 1 to 4.")
    return RuleTemplate(
        title="Assign the fiscal quarter",
        label="fiscal",
        options={"first_month": context.random.sample([2, 3, 4, 7, 9, 10], 3)},
        build=lambda first_month: [
            Derive(month_index, get_remainder(get_month_number(time) + (12 - first_month), 12)),
            Derive(quarter, divide_down(month_index, 3) + 1),
        ],
        describe=lambda first_month: [
            f"The fiscal year starts on 1 {calendar.month_name[first_month]}. {quarter} is the quarter of it that "
            f"holds {time}, in UTC.",
            f"{quarter} goes by the UTC month of {time}. Each quarter is three calendar months, and quarter 1 starts "
            f"with {calendar.month_name[first_month]}.",
        ],
    )


@register_operator(id="statement_month", phase=Phase.ENRICH, family="incremental", group="reporting_period")
def add_statement_month(context: OperatorContext) -> RuleTemplate:
    """Events after the closing day go on the next month's statement."""
    time = context.time
    date = create_date_column(context)
    month = context.create_column(
        ["statement_month", "ledger_month"], "month", "period", "The month that it is booked in, as YYYY-MM."
    )

    def build(closing_day: int) -> list[Step]:
        is_after_close = get_day_of_month(time) > closing_day
        return [
            Derive(date, to_date(time)),
            Derive(date, select_case((is_after_close, add_days(date, 15)), default=date)),  # Into the next month.
            Derive(month, to_month(date)),
        ]

    return RuleTemplate(
        title=f"Assign the {month.label}",
        label="booked",
        options={"closing_day": [20, 24, 25]},
        build=build,
        describe=lambda closing_day: [
            f"{month} is the UTC month of {time} up to and including day {closing_day}, and the next month after that.",
            f"Each month closes at the end of day {closing_day}, in UTC. {month} is the month of the first close after "
            f"{time}.",
        ],
    )


@register_operator(id="non_working_day_flag", phase=Phase.ENRICH, family="joins")
def flag_non_working_days(context: OperatorContext) -> RuleTemplate:
    """Weekends and some of the dates in a calendar table are not working days."""
    time, kinds = context.time, ("holiday", "training_day")
    date = context.create_column("calendar_date", "date", "other", "As YYYY-MM-DD. No date is listed twice.")
    kind = context.create_column("day_type", "text", "other", f"{format_values(kinds)}.")
    flag = context.create_column(
        "is_non_working_day", "integer", "flag", "1 if it fell on a non-working day, otherwise 0."
    )

    def create_rows(data: DataContext) -> Frame:
        dates = np.arange(data.period.start, data.period.end, SECONDS_PER_DAY)
        dates = data.rng.choice(dates[get_weekday.evaluate(dates) < 5], 6, replace=False)
        return {date.name: dates, kind.name: data.choose_texts(kinds, len(dates))}

    table = context.add_source("special_days", "Dates with special working arrangements.", [date, kind], create_rows)

    def describe(first_day: int, listed: Sequence[str]) -> list[str]:
        days = join_words(calendar.day_name[first_day:], "or")
        condition = f"is a {days}, or is in `{table}` with {kind} {format_values(listed)}"
        return [
            f"{flag} is 1 if the UTC date of {time} {condition}. Otherwise it is 0.",
            f"A date is a non-working day if it {condition}. {flag} goes by the UTC date of {time}.",
        ]

    return RuleTemplate(
        title="Flag non-working days",
        label="with_day_flag",
        options={"first_day": [5, 6], "listed": [kinds[:1], kinds]},
        build=lambda first_day, listed: [
            Derive(to_temporary(date), to_date(time)),
            Join(table, [date], [replace(to_temporary(kind), nullable=True)]),
            Derive(flag, (get_weekday(time) >= first_day) | is_in(kind, listed)),
        ],
        describe=describe,
    )


@register_operator(id="payment_due_date", phase=Phase.ENRICH, family="parsing")
def add_due_date(context: OperatorContext) -> RuleTemplate:
    """The days of credit are parsed from a code, and run from the event or from the end of its month."""
    get_amount(context, "charge", "payout")
    time, codes = context.time, ("NET30", "NET14", "NET45", "NET60")
    terms = context.add_source_column(
        context.create_column(
            ["payment_terms", "terms_code"], "text", "other", "`NET`, then two digits: the days of credit."
        ),
        lambda data, frame: data.choose_texts(codes, count_rows(frame)),
    )
    days = context.create_column(["days_to_pay", "credit_days"], "number")
    due_date = context.create_column(
        ["due_date", "payment_due_on"], "date", "other", "When payment is due, as YYYY-MM-DD."
    )

    def build(from_month_end: bool) -> list[Step]:
        to_month_end = Derive(days, days + count_days_in_month(time) - get_day_of_month(time))
        return [
            Derive(days, parse_number(get_suffix(terms, 2))),
            *[to_month_end] * from_month_end,
            Derive(due_date, add_days(to_date(time), days)),
        ]

    def describe(from_month_end: bool) -> list[str]:
        start = f"the last day of the UTC month of {time}" if from_month_end else f"the UTC date of {time}"
        return [
            f"{due_date} is {start} plus the number of calendar days in {terms}.",
            f"The calendar days of credit in {terms} are added to {start} to give {due_date}, even on a weekend.",
        ]

    return RuleTemplate(
        title="Compute the due date",
        label="with_due_date",
        options={"from_month_end": [False, True]},
        build=build,
        describe=describe,
    )
