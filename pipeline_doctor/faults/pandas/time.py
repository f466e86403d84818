"""Faults in dates, durations and time zones."""

import ast
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import perturb_number, without_option
from pipeline_doctor.faults.pandas.syntax import get_argument, get_name, get_receiver, get_string
from pipeline_doctor.faults.registry import fault

_ZONES = ("America/New_York", "Europe/Berlin", "Asia/Singapore")
_ZONE_NAME = re.compile(r"[A-Z][a-z]+(/[A-Z][\w+-]*)+", re.ASCII)
_SOLSTICES = (datetime(2025, 12, 21), datetime(2025, 6, 21))


def _find_local_zones(code: PythonCode) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Yield each conversion to a named time zone other than UTC, with the zone argument."""
    for call in code.find_method_calls("tz_convert", "tz_localize"):
        zone = code.resolve_variable(get_argument(call, "tz", 0))
        if zone and _ZONE_NAME.fullmatch(get_string(zone)):
            yield call, zone


@fault("pandas", "time", id="day_month_swapped")
def swap_day_and_month(code: PythonCode) -> Iterator[Edits]:
    """Day-first dates are parsed as month-first."""
    yield from without_option(code, "dayfirst", True, "to_datetime", "read_csv")
    for call in code.find_calls("to_datetime"):
        date_format = code.resolve_variable(get_argument(call, "format"))
        if date_format and re.match(r"%d.%m", get_string(date_format)):
            yield code.set_value(date_format, re.sub(r"%d(.)%m", r"%m\1%d", get_string(date_format)))


@fault("pandas", "time", id="first_format_wins")
def infer_single_date_format(code: PythonCode) -> Iterator[Edits]:
    """The format is inferred from the first date, so dates in other formats fail to parse."""
    yield from without_option(code, "format", "mixed", "to_datetime")
    yield from without_option(code, "format", "ISO8601", "to_datetime")


@fault("pandas", "time", id="utc_day_for_local_day")
def remove_zone_conversion(code: PythonCode) -> Iterator[Edits]:
    """Calendar fields are computed in UTC instead of the reporting time zone."""
    for call, _ in _find_local_zones(code):
        if get_name(call) == "tz_convert":
            yield code.remove_chain_link(call)


@fault("pandas", "time", id="fixed_offset_ignores_dst")
def use_fixed_offset(code: PythonCode) -> Iterator[Edits]:
    """A fixed offset replaces a time zone that has daylight saving time."""
    for _, zone in _find_local_zones(code):
        try:
            zone_info = ZoneInfo(get_string(zone))
        except KeyError, ValueError, OSError:
            continue
        offsets = sorted({offset for solstice in _SOLSTICES if (offset := zone_info.utcoffset(solstice)) is not None})
        if len(offsets) > 1:
            yield from (code.set_value(zone, str(timezone(offset))) for offset in offsets)


@fault("pandas", "time", id="wrong_time_zone")
def replace_time_zone(code: PythonCode) -> Iterator[Edits]:
    """Timestamps use the time zone of another region."""
    for _, zone in _find_local_zones(code):
        region = get_string(zone).partition("/")[0]
        yield code.set_value(zone, next(other for other in _ZONES if not other.startswith(f"{region}/")))


@fault("pandas", "time", id="iso_week_calendar_year")
def replace_iso_year(code: PythonCode) -> Iterator[Edits]:
    """An ISO week is paired with the calendar year instead of the ISO year."""
    for call in code.find_method_calls("strftime"):
        date_format = code.resolve_variable(get_argument(call, "date_format", 0))
        if date_format and "%G" in get_string(date_format):
            yield code.set_value(date_format, get_string(date_format).replace("%G", "%Y"))
    years = [node for node in code.find_nodes(ast.Subscript) if get_string(node.slice) == "year"]
    for year in [*years, *code.find_attributes("year")]:
        calendar = code.resolve_variable(get_receiver(year))
        if get_name(calendar) == "isocalendar" and (dates := get_receiver(calendar)):
            yield code.replace_node(year, f"{code.format_operand(dates)}.year")


@fault("pandas", "time", id="seconds_component")
def use_seconds_component(code: PythonCode) -> Iterator[Edits]:
    """`seconds` replaces `total_seconds()`, so whole days are lost from a duration."""
    for call in code.find_method_calls("total_seconds"):
        yield code.replace_method_call(call, "seconds")


@fault("pandas", "time", id="period_length_wrong")
def change_period_length(code: PythonCode) -> Iterator[Edits]:
    """A grace period, deadline or lookback interval has the wrong length."""
    for call in code.find_calls("Timedelta", "timedelta", "DateOffset"):
        is_in_division = isinstance(getattr(code.get_parent(call), "op", None), ast.Div | ast.FloorDiv)
        if len(call.keywords) == 1 and not is_in_division:
            yield perturb_number(code, call.args[0] if call.args else call.keywords[0].value)
