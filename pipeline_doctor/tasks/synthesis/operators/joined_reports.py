"""Operators that join a summary to a calendar, a dimension or a ledger."""

from collections.abc import Sequence

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import (
    SECONDS_PER_DAY,
    fill_null,
    is_in,
    to_date,
    to_month,
    truncate_seconds,
)
from pipeline_doctor.tasks.synthesis.algebra.grouping import encode_groups
from pipeline_doctor.tasks.synthesis.algebra.steps import (
    Aggregate,
    Derive,
    Filter,
    Join,
    Measure,
    Step,
    list_written_columns,
)
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.event_history import get_non_null_amount
from pipeline_doctor.tasks.synthesis.operators.period_reports import (
    MIN_MINUTES_ACROSS_DAYS,
    MIN_MINUTES_ACROSS_MONTHS,
    create_report_month,
    list_time_bases,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.operators.report_columns import (
    RATIO_SCALES,
    compute_ratio,
    create_measures,
    get_non_null_dimension,
    include_total,
)
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

POSTING_STATES = ("posted", "accrued", "voided")


def _join_zero_filled_totals(context: OperatorContext, period: Derive, totals: Aggregate, alias: str) -> list[Step]:
    """Join `totals` of the stage's input to a spine. A report is its stage's first rule, so that input is a table."""
    columns = list_written_columns(totals)
    join = Join(context.table.name, totals.keys, columns, [period, totals], alias=alias)
    return [join, *(Derive(column, fill_null(column, 0)) for column in columns)]


@register_operator(id="date_spine", phase=Phase.REPORT, family="nulls")
def summarize_on_date_spine(context: OperatorContext) -> RuleTemplate:
    """Daily totals, with zeros on the days that have no rows."""
    key, measures = context.choose_column("category"), create_measures(context)
    day = context.create_column(["calendar_date", "report_date"], "date", "period", "As YYYY-MM-DD.")
    first_day = context.create_column("first_date", "date")
    times = list_time_bases(context, MIN_MINUTES_ACROSS_DAYS)
    calendar = context.add_source(
        "reporting_calendar",
        "One row for each day of the reporting period.",
        [day],
        lambda data: {day.name: np.arange(data.period.start, data.period.end, SECONDS_PER_DAY)},
    )

    def build(time: str) -> list[Step]:
        date = to_date(times[time])
        return [
            Aggregate([key], [Measure(first_day, "min", date)]),
            Join(calendar, [], [day]),
            Filter(day >= first_day),
            *_join_zero_filled_totals(context, Derive(day, date), Aggregate([day, key], measures), "daily_totals"),
        ]

    return RuleTemplate(
        title="Build the daily series",
        label="series",
        table_name=f"{context.event.name}_daily_series",
        grain=(day.name, key.name),
        options={"time": list(times)},
        build=build,
        describe=lambda time: [
            f"Each {key} has one row for every date in `{calendar}` on or after the date of its earliest {time}, and "
            f"for no other. {context.plural.capitalize()} count on the date of {time}. A day with none has totals of "
            "0.",
            f"Totals are by {key} and the date of {time}, for the dates in `{calendar}` only. Each {key}'s series "
            f"starts on its first date with {context.plural}, and later days with none are filled with 0.",
        ],
    )


@register_operator(id="site_scorecard", phase=Phase.REPORT, family="joins")
def build_site_scorecard(context: OperatorContext) -> RuleTemplate:
    """Monthly totals for every site, including those with no rows."""
    site, key = get_non_null_dimension(context, "site")
    sites = context.dimensions["site"].name
    month, measures = create_report_month(context), create_measures(context)
    count = measures[0].column
    overall = context.create_column("month_total", "integer")
    share = context.create_column("share_of_month", "number", "ratio", f"The {site.noun}'s share of the month's rows.")
    times = list_time_bases(context, MIN_MINUTES_ACROSS_MONTHS)

    def build(time: str, scale: str) -> list[Step]:
        period = Derive(month, to_month(times[time]))
        return [
            period,
            Aggregate([month], [Measure(overall, "count")]),
            Join(sites, [], [key]),
            *_join_zero_filled_totals(context, period, Aggregate([month, key], measures), f"{site.name}_totals"),
            Derive(share, compute_ratio(count, overall, scale)),
        ]

    return RuleTemplate(
        title=f"Build the {site.noun} scorecard",
        label="scorecard",
        table_name=f"{site.name}_scorecard",
        grain=(month.name, key.name),
        options={"time": list(times), "scale": list(RATIO_SCALES)},
        build=build,
        describe=lambda time, scale: [
            f"Every {site.noun} in `{sites}` has a row for each calendar month of {time} that occurs in the input, "
            f"with totals of 0 if it has no {context.plural}. {share} is {count} as {scale} of all input rows in that "
            "month, not rounded.",
            f"The rows are the {site.plural} in `{sites}` crossed with the calendar months that any {time} falls in. "
            f"Missing totals are 0. {share} is {count} over the month's number of input rows, as {scale}, unrounded.",
        ],
    )


@register_operator(id="ledger_reconciliation", phase=Phase.REPORT, family="joins")
def reconcile_with_ledger(context: OperatorContext) -> RuleTemplate:
    """Each site's monthly total against what the ledger holds."""
    amount, event, time = get_non_null_amount(context, "charge", "payout"), context.event, context.time
    site, key = get_non_null_dimension(context, "site")
    month, measures = create_report_month(context), create_measures(context)
    total = include_total(context, measures, amount)
    entry = Column("journal_id", "identifier", "key", "The journal entry.", prefix="JE")
    state = Column("posting_state", "text", description=f"{format_values(POSTING_STATES)}.")
    value = Column("journal_amount", "number", description=f"In {amount.unit}.")
    booked = context.create_column(
        "ledger_amount", "number", description=f"What the ledger holds, in {amount.unit}.", is_exact=False
    )
    variance = context.create_column(["variance", "unreconciled"], "number", description=f"{total} against {booked}.")

    def create_entries(data: DataContext) -> Frame:
        rows = data.get_rows(event.table)
        is_valid = np.isin(rows["status"], data.texts.encode_all(event.valid_statuses))
        rows = take_rows(rows, is_valid & ~np.isnan(rows[key.name]))
        weeks, months = (truncate_seconds(rows[event.timestamp], unit) for unit in "WM")
        groups = encode_groups([months, weeks, rows[key.name]], count_rows(rows))
        first_rows = np.unique(groups, return_index=True)[1]
        return {
            entry.name: data.create_identifiers(len(first_rows)),
            key.name: rows[key.name][first_rows],
            month.name: months[first_rows],
            state.name: data.choose_texts(POSTING_STATES, len(first_rows), skew=2.5),
            value.name: np.abs(np.bincount(groups, np.nan_to_num(rows[amount.name]))).round(2),
        }

    ledger = context.add_source(
        f"{event.name}_journal",
        f"General ledger entries for {context.plural}, several for each {site.noun} and month.",
        [entry, key, month, state, value],
        create_entries,
    )
    differences = {f"{total} minus {booked}": total - booked, f"{booked} minus {total}": booked - total}

    def build(states: Sequence[str], difference: str) -> list[Step]:
        totals: list[Step] = [Filter(is_in(state, states)), Aggregate([month, key], [Measure(booked, "sum", value)])]
        return [
            Derive(month, to_month(time)),
            Aggregate([month, key], measures),
            Join(ledger, [month, key], [booked], totals, alias="ledger"),
            Derive(booked, fill_null(booked, 0)),
            Derive(variance, differences[difference]),
        ]

    return RuleTemplate(
        title="Reconcile with the ledger",
        label="reconciled",
        table_name=f"{event.name}_reconciliation",
        options={"states": [POSTING_STATES[:1], POSTING_STATES[:2]], "difference": list(differences)},
        build=build,
        describe=lambda states, difference: [
            f"There is one row for each {site.noun} and calendar month of {time} with {context.plural}. {booked} sums "
            f"its {value} in `{ledger}` where {state} is {format_values(states)}, or is 0. {variance} is {difference}.",
            f"Totals are by {key} and the calendar month of {time}; entries of `{ledger}` add no rows. Only those that "
            f"are {format_values(states)} count in {booked}, which is 0 with none. {variance} is {difference}.",
        ],
    )
