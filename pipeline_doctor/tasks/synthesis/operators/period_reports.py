"""Operators that summarise rows by day, week or month."""

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Function
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    DATE_FORMAT,
    SECONDS_PER_DAY,
    add_days,
    add_hours,
    count_days,
    divide_down,
    get_weekday,
    to_date,
    to_month,
)
from pipeline_doctor.tasks.synthesis.algebra.steps import Aggregate, Derive, Measure, SortKey, Step, Window
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.operators.report_columns import (
    choose_category_key,
    create_account_count,
    create_measures,
    get_non_null_dimension,
    sum_subtotals,
)
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate

MIN_MINUTES_ACROSS_DAYS, MIN_MINUTES_ACROSS_MONTHS = 90, 1_000
"""The typical durations from which enough events end in another day, or month, than they start in."""


def _define_week_start(weekday: int, frequency: str) -> Function:
    """`weekday` is the first day of a week, with Monday as 0. The pandas `frequency` names the last day."""
    return Function(
        evaluate=lambda seconds: (
            (np.floor(seconds / SECONDS_PER_DAY) - (get_weekday.evaluate(seconds) - weekday) % 7) * SECONDS_PER_DAY
        ),
        pandas=(f'pd.to_datetime({{0}}).dt.to_period("{frequency}").dt.start_time.dt.strftime({DATE_FORMAT})',),
        sql=(f"DATE({{0}}, '-6 days', 'weekday {(weekday + 1) % 7}')",),
        result_type="date",
    )


WEEK_STARTS = {"Monday": _define_week_start(0, "W-SUN"), "Sunday": _define_week_start(6, "W-SAT")}


def list_time_bases(context: OperatorContext, min_minutes: int) -> dict[str, Column]:
    """The event's time, and its completion time if the two are typically at least `min_minutes` apart."""
    completion = context.event.completion
    ends = [
        column
        for column in context.list_columns("end_time")
        if completion and column.name == completion.name and completion.typical_minutes >= min_minutes
    ]
    return {str(column): column for column in (context.time, *ends)}


def create_report_month(context: OperatorContext) -> Column:
    return context.create_column(["month", "report_month"], "month", "period", "The calendar month, as YYYY-MM.")


@register_operator(id="monthly_totals", phase=Phase.REPORT, family="time")
def summarize_by_month(context: OperatorContext) -> RuleTemplate:
    """Totals for each calendar month and category."""
    key, month, measures = choose_category_key(context), create_report_month(context), create_measures(context)
    times = list_time_bases(context, MIN_MINUTES_ACROSS_MONTHS)
    return RuleTemplate(
        title="Total by month",
        label="monthly",
        table_name=f"monthly_{context.table.entity.table}",
        options={"time": list(times)},
        build=lambda time: [Derive(month, to_month(times[time])), Aggregate([month, key], measures)],
        describe=lambda time: [
            f"Each {context.noun} is reported in the calendar month of its {time}, under its {key}.",
            f"Totals are by {key} and by the calendar month that {time} falls in.",
        ],
    )


@register_operator(id="weekly_totals", phase=Phase.REPORT, family="time")
def summarize_by_week(context: OperatorContext) -> RuleTemplate:
    """Totals for each week and category."""
    key, measures = choose_category_key(context), create_measures(context)
    week = context.create_column(["week_start", "week_of"], "date", "period", "The week's first day, as YYYY-MM-DD.")
    times = list_time_bases(context, MIN_MINUTES_ACROSS_MONTHS)
    return RuleTemplate(
        title="Total by week",
        label="weekly",
        table_name=f"weekly_{context.table.entity.table}",
        options={"first_day": list(WEEK_STARTS), "time": list(times)},
        build=lambda first_day, time: [
            Derive(week, WEEK_STARTS[first_day](times[time])),
            Aggregate([week, key], measures),
        ],
        describe=lambda first_day, time: [
            f"Totals are by {key} and by the week that {time} falls in. Weeks start on {first_day}.",
            f"Each {context.noun} is reported under its {key} and the latest {first_day} on or before the date of "
            f"{time}.",
        ],
    )


@register_operator(id="daily_totals", phase=Phase.REPORT, family="time")
def summarize_by_day(context: OperatorContext) -> RuleTemplate:
    """Totals for each reporting day, which starts in the early morning."""
    key, measures, time = choose_category_key(context), create_measures(context), context.time
    day = context.create_column(["report_date", "reporting_day"], "date", "period", "The reporting day, as YYYY-MM-DD.")
    return RuleTemplate(
        title="Total by day",
        label="daily",
        table_name=f"daily_{context.table.entity.table}",
        options={"hour": context.random.choice([(4, 5, 6), (5, 6, 7), (3, 5, 7)])},
        build=lambda hour: [Derive(day, to_date(add_hours(time, -hour))), Aggregate([day, key], measures)],
        describe=lambda hour: [
            f"Totals are by {key} and {day}. A reporting day starts at {hour:02}:00:00 by {time}, and anything earlier "
            "belongs to the day before.",
            f"There is one row for each {key} and {day} that occur. {day} is the date of {time} minus {hour} hours.",
        ],
    )


@register_operator(id="account_statement", phase=Phase.REPORT, family="time")
def summarize_statements(context: OperatorContext) -> RuleTemplate:
    """Totals for each account and billing cycle."""
    account, key = get_non_null_dimension(context, "account")
    measures, time = create_measures(context), context.time
    cycle = context.create_column(
        ["statement_month", "cycle_month"], "month", "period", "The month in which the cycle starts, as YYYY-MM."
    )
    return RuleTemplate(
        title=f"Build {account.noun} statements",
        label="statements",
        table_name=f"{account.name}_statements",
        options={"first_day": context.random.choice([(5, 6, 10), (10, 15, 16), (20, 21, 25)])},
        build=lambda first_day: [
            Derive(cycle, to_month(add_days(time, 1 - first_day))),
            Aggregate([key, cycle], measures),
        ],
        describe=lambda first_day: [
            f"There is one row for each {account.noun} and cycle with {context.plural}. By the date of {time}, a cycle "
            f"runs from day {first_day} of a month to day {first_day - 1} of the next, both included.",
            f"Totals are by {key} and {cycle}. A {time} on or after day {first_day} of a month belongs to that month's "
            "cycle, and an earlier one to the previous month's.",
        ],
    )


@register_operator(id="weekly_cohorts", phase=Phase.REPORT, family="windows")
def summarize_cohorts(context: OperatorContext) -> RuleTemplate:
    """Activity by the week of an account's first event, and by the weeks since."""
    account, key = get_non_null_dimension(context, "account")
    measures, time = [*create_measures(context), create_account_count(context)], context.time
    week = context.create_column("activity_week", "date")
    cohort = context.create_column("cohort_week", "date", description="The first day of the cohort's week.")
    age = context.create_column(["week_index", "tenure_week"], "integer", description="The week within the cohort.")

    def build(first_day: str, first_index: int) -> list[Step]:
        elapsed = divide_down(count_days(cohort, week), 7)
        return [
            Derive(week, WEEK_STARTS[first_day](time)),
            Window(cohort, "first", week, [key], [SortKey(week)]),
            Derive(age, elapsed + first_index if first_index else elapsed),
            Aggregate([cohort, age], measures),
        ]

    return RuleTemplate(
        title="Build weekly cohorts",
        label="cohorts",
        table_name=f"{account.name}_cohorts",
        options={"first_day": list(WEEK_STARTS), "first_index": [0, 1]},
        build=build,
        describe=lambda first_day, first_index: [
            f"Weeks start on {first_day}. Each {account.noun}'s {cohort} is the week of its earliest {time} among "
            f"these rows. {age} is {first_index} in that week and rises by 1 each calendar week. Totals are by both.",
            f"Totals are by {cohort}, the {first_day} on or before the {account.noun}'s earliest {time} in the input, "
            f"and by {age}, which numbers the 7-day periods from that date, starting at {first_index}.",
        ],
    )


@register_operator(id="active_accounts", phase=Phase.REPORT, family="deduplication")
def count_active_accounts(context: OperatorContext) -> RuleTemplate:
    """The accounts with enough activity in each month."""
    account, key = get_non_null_dimension(context, "account")
    month, measures, time = create_report_month(context), create_measures(context), context.time
    activity = context.create_column("activity", "integer")
    active = context.create_column(
        f"active_{account.table}", "integer", "other", f"The number of {account.plural} that were active in the month."
    )
    _, site_key = get_non_null_dimension(context, "site")
    bases = {f"dates of {time}": to_date(time), f"values of {site_key}": site_key}

    def build(minimum: int, basis: str) -> list[Step]:
        return [
            Derive(month, to_month(time)),
            Aggregate([month, key], [*measures, Measure(activity, "count_distinct", bases[basis])]),
            Aggregate([month], [Measure(active, "sum", activity >= minimum), *sum_subtotals(measures)]),
        ]

    return RuleTemplate(
        title=f"Count active {account.plural}",
        label="active",
        table_name=f"monthly_active_{account.table}",
        options={"minimum": [2, 3, 4], "basis": list(bases)},
        build=build,
        describe=lambda minimum, basis: [
            f"There is one row for each calendar month of {time}. {active} counts the {account.plural} whose "
            f"{context.plural} in it have at least {minimum} distinct {basis}. The totals cover all {account.plural}.",
            f"All {context.plural} are totalled by the calendar month of {time}. Each {account.noun} is active in a "
            f"month if its {context.plural} in that month span {minimum} or more different {basis}.",
        ],
    )
