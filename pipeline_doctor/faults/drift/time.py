"""Drift in the format and time zone of dates and timestamps."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind

SPREADSHEET_EPOCH = "1899-12-30"
OFFSET_MINUTES = (-480, -420, -300, 330, 480, 540, 600)


def _parse_datetimes(column: ColumnProfile, values: pd.Series) -> pd.Series:
    return pd.to_datetime(values, format=(column.datetime_format or "").removesuffix("Z"), exact=False)


def _format_datetimes(times: pd.Series, datetime_format: str) -> pd.Series:
    return times.dt.strftime(datetime_format).astype("str")


def _format_datetime_repair(target: DriftTarget, parse_expression: str) -> tuple[str, str]:
    """Return the expression that restores the column from `parse_expression`, and the statement that precedes it."""
    parsed_name = target.feed.choose_variable_name("parsed")
    format_code = format_literal(target.column.datetime_format or "")
    return (
        f"{parsed_name}.dt.strftime({format_code}).fillna({target.column_code})",
        f"{parsed_name} = {parse_expression}",
    )


def _build_date_format_drift(target: DriftTarget, date_format: str) -> Drift:
    column = target.column
    time_format = (column.datetime_format or "")[len("%Y-%m-%d ") :].removesuffix("Z")
    datetime_format = f"{date_format} {time_format}".strip()
    restore_expression, parse_assignment = _format_datetime_repair(
        target, f'pd.to_datetime({target.column_code}, format={format_literal(datetime_format)}, errors="coerce")'
    )
    return target.build_value_drift(
        GENERIC_CAVEATS,
        lambda values: _format_datetimes(_parse_datetimes(column, values), datetime_format),
        restore_expression,
        setup_line=parse_assignment,
    )


@fault("drift", "time", id="second_date_layout")
@repairable_blind
def mix_date_formats(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some dates use a second, unambiguous format."""
    for target in find_targets(feed, random, feed.get_columns("date", "time")):
        yield _build_date_format_drift(target, random.choice(["%d %b %Y", "%b %d, %Y", "%d-%b-%Y"]))


def _has_detectable_day_order(target: DriftTarget) -> bool:
    """Return whether the affected rows have both days above 12 and days that could be parsed as months."""
    days = [int(value[8:10]) for value in target.column.values.iloc[np.flatnonzero(target.affected_mask)[:200]]]
    return sum(day > 12 for day in days) >= 3 and sum(day <= 12 for day in days) >= 3


@fault("drift", "time", id="day_first_dates_appear")
@repairable_blind
def use_day_first_dates(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some dates use a numeric day-first format."""
    for target in find_targets(feed, random, feed.get_columns("date", "time"), _has_detectable_day_order):
        yield _build_date_format_drift(target, random.choice(["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"]))


def _to_serial_numbers(column: ColumnProfile, values: pd.Series) -> pd.Series:
    return (_parse_datetimes(column, values) - pd.Timestamp(SPREADSHEET_EPOCH)).dt.days.astype("Int64").astype("str")


@fault("drift", "time", id="dates_become_serial_numbers")
@repairable_blind
def convert_dates_to_serial_numbers(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some dates are spreadsheet serial numbers."""
    caveats = (
        "These rows pass through an Excel workbook, and dates may be exported as Excel serial numbers.",
        "It delivers Excel files, which are loaded cell by cell without applying their date formats.",
    )
    for target in find_targets(
        feed, random, feed.get_columns("date"), lambda target: target.column.non_null_values.min() > "1901"
    ):
        days_expression = f'pd.to_numeric({target.column_code}, errors="coerce")'
        restore_expression, parse_assignment = _format_datetime_repair(
            target, f'pd.to_datetime({days_expression}, unit="D", origin="{SPREADSHEET_EPOCH}")'
        )
        yield target.build_value_drift(
            caveats, partial(_to_serial_numbers, target.column), restore_expression, setup_line=parse_assignment
        )


def _get_utc_columns(feed: Feed) -> list[ColumnProfile]:
    time_columns = feed.get_columns("time")
    # If another column is in local time, a notice that unmarked times are in UTC would be false.
    return (
        []
        if any(column.mentions_word("local") for column in time_columns)
        else [column for column in time_columns if column.is_utc]
    )


def _format_local_times(column: ColumnProfile, offset_minutes: int, suffix: str, values: pd.Series) -> pd.Series:
    times = _parse_datetimes(column, values) + pd.Timedelta(minutes=offset_minutes)
    return _format_datetimes(times, (column.datetime_format or "").removesuffix("Z")) + suffix


@fault("drift", "time", id="utc_offsets_appear")
@repairable_blind
def add_utc_offsets(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some timestamps are in local time with a UTC offset instead of in UTC."""
    caveats = (
        "It may write local time. A timestamp that is not in UTC includes its offset.",
        "Timestamps in these rows follow ISO 8601 and denote the correct instant, but are not necessarily in UTC.",
    )
    for target in find_targets(feed, random, _get_utc_columns(feed)):
        offset_minutes = random.choice(OFFSET_MINUTES)
        suffix = "{}{:02}:{:02}".format("-" if offset_minutes < 0 else "+", *divmod(abs(offset_minutes), 60))
        parse_expression = f'pd.to_datetime({target.column_code}, format="ISO8601", utc=True)'
        restore_expression = f"{parse_expression}.dt.strftime({format_literal(target.column.datetime_format or '')})"
        yield target.build_value_drift(
            caveats, partial(_format_local_times, target.column, offset_minutes, suffix), restore_expression
        )


def _localize_column(
    column: ColumnProfile, new_name: str, offset_minutes: int, frame: pd.DataFrame, mask: np.ndarray
) -> pd.DataFrame:
    frame[column.name] = frame[column.name].mask(
        mask, _format_local_times(column, offset_minutes, "", frame[column.name])
    )
    frame[new_name] = np.where(mask, offset_minutes, 0)
    return frame


@fault("drift", "time", id="local_time_sent")
@repairable_blind
def convert_to_local_time(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some timestamps are in naive local time, with the UTC offset in a new column."""
    for target in find_targets(
        feed, random, [column for column in _get_utc_columns(feed) if "Z" not in (column.datetime_format or "")]
    ):
        name = target.column.name
        datetime_format = format_literal(target.column.datetime_format or "")
        caveats = (
            f"It may give `{name}` in local time, and no other field. If so, a new column has the UTC offset.",
            f"`{name}`, alone, may be wall-clock time in these rows; a new column then holds local time minus UTC.",
        )
        new_name = feed.choose_column_name(
            random, ["utc_offset_minutes", "tz_offset_min", "offset_mins", "clock_offset_minutes"]
        )
        offset_name = feed.choose_variable_name("offset")
        yield target.build_drift(
            caveats,
            partial(_localize_column, target.column, new_name, random.choice(OFFSET_MINUTES)),
            f'{offset_name} = pd.to_timedelta({feed.variable}.pop({format_literal(new_name)}), unit="min")',
            f"{target.column_code} = (pd.to_datetime({target.column_code}) - {offset_name})"
            f".dt.strftime({datetime_format})",
        )


def _move_time_of_day(old_name: str, new_name: str, frame: pd.DataFrame, mask: np.ndarray) -> pd.DataFrame:
    frame[new_name] = frame[old_name].str[11:].where(mask)
    frame[old_name] = frame[old_name].mask(mask, frame[old_name].str[:10])
    return frame


@fault("drift", "time", id="time_of_day_split_off")
@repairable_blind
def split_timestamp(feed: Feed, random: Random) -> Iterator[Drift]:
    """In some rows, a timestamp column has only the date, and the time of day is in a new column."""
    caveats = (
        "It stores the date and the time of day separately, and may deliver them in separate columns.",
        "A timestamp in these rows may be split across two columns. The time zone is unchanged.",
    )
    for target in find_targets(feed, random, feed.get_columns("time")):
        old_name = target.column.name
        new_name = feed.choose_column_name(random, [f"{old_name}_time", f"{old_name}_tod", f"{old_name}_clock"])
        separator = format_literal(target.column.sample[0][10])
        join_expression = f"{target.column_code} + {separator} + {feed.variable}.pop({format_literal(new_name)})"
        yield target.build_drift(
            caveats,
            partial(_move_time_of_day, old_name, new_name),
            f"{target.column_code} = ({join_expression}).fillna({target.column_code})",
        )
