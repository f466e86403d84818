"""Scalar functions for operators. Times are ISO text in stage code, and seconds since 1970 in the interpreter."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pipeline_doctor.tasks.synthesis.algebra.expressions import (
    Call,
    Constant,
    Expression,
    Function,
    Operand,
    ValueType,
)

SECONDS_PER_HOUR, SECONDS_PER_DAY = 3_600, 86_400
TIMESTAMP_FORMAT, DATE_FORMAT = '"%Y-%m-%d %H:%M:%S"', '"%Y-%m-%d"'

CASE = Function(
    evaluate=lambda *arguments: np.select(arguments[:-1:2], arguments[1::2], arguments[-1]),
    pandas=("",),  # Variadic, so each renderer has code for it.
    sql=("",),
    is_exact=True,
)
_IS_IN = Function(
    evaluate=lambda value, choices: np.isin(value, choices),
    pandas=("{0:atom}.isin({1})",),
    sql=("{0:left} IN {1}",),
    result_type="boolean",
    sql_precedence=3,
)
_IS_NOT_IN = Function(
    evaluate=lambda value, choices: ~np.isin(value, choices),
    pandas=("~{0:atom}.isin({1})",),
    sql=("{0:left} NOT IN {1}",),
    result_type="boolean",
    pandas_precedence=6,
    sql_precedence=3,
)


def select_case(*branches: tuple[Expression, Operand], default: Operand) -> Call:
    """The value of the first branch whose condition holds. A condition on null does not hold."""
    return CASE(*(operand for branch in branches for operand in branch), default)


def is_in(expression: Expression, values: Iterable[str]) -> Call:
    choices = tuple(values)
    return expression.equals(choices[0]) if len(choices) == 1 else _IS_IN(expression, Constant(choices, "text"))


def is_not_in(expression: Expression, values: Iterable[str]) -> Call:
    """`expression` must never be null."""
    choices = tuple(values)
    if len(choices) == 1:
        return expression.differs_from(choices[0])
    return _IS_NOT_IN(expression, Constant(choices, "text"))


def is_above(expression: Expression, limit: Operand, *, inclusive: bool) -> Call:
    return expression >= limit if inclusive else expression > limit


def is_below(expression: Expression, limit: Operand, *, inclusive: bool) -> Call:
    return expression <= limit if inclusive else expression < limit


is_null = Function(
    evaluate=np.isnan, pandas=("{0:atom}.isna()",), sql=("{0:left} IS NULL",), result_type="boolean", sql_precedence=3
)
is_not_null = Function(
    evaluate=lambda value: ~np.isnan(value),
    pandas=("{0:atom}.notna()",),
    sql=("{0:left} IS NOT NULL",),
    result_type="boolean",
    sql_precedence=3,
)
fill_null = Function(
    evaluate=lambda value, default: np.where(np.isnan(value), default, value),
    pandas=("{0:atom}.fillna({1})",),
    sql=("COALESCE({0}, {1})", "IFNULL({0}, {1})"),
    is_exact=True,
)
# The limit of `clip_upper` and `clip_lower` must be numeric and never null.
clip_upper = Function(
    evaluate=np.minimum, pandas=("{0:atom}.clip(upper={1})", "np.minimum({0:atom}, {1})"), sql=("MIN({0}, {1})",),
    is_exact=True,
)  # fmt: skip
clip_lower = Function(
    evaluate=np.maximum, pandas=("{0:atom}.clip(lower={1})", "np.maximum({0:atom}, {1})"), sql=("MAX({0}, {1})",),
    is_exact=True,
)  # fmt: skip
get_absolute = Function(evaluate=np.abs, pandas=("{0:atom}.abs()",), sql=("ABS({0})",), is_exact=True)
# The operands of the next three are whole numbers, or exact values and a whole divisor.
divide_down = Function(
    evaluate=lambda left, right: np.floor(left / right),
    pandas=("{0:left} // {1:right}",),
    sql=("FLOOR({0:atom} / {1:float})",),
    result_type="integer",
    pandas_precedence=5,
)
divide_up = Function(
    evaluate=lambda left, right: np.ceil(left / right),
    pandas=("np.ceil({0:atom} / {1:atom})",),
    sql=("CEIL({0:atom} / {1:float})",),
    result_type="integer",
)
get_remainder = Function(  # Of non-negative whole numbers.
    evaluate=np.mod,
    pandas=("{0:left} % {1:right}",),
    sql=("{0:left} % {1:right}",),
    result_type="integer",
    pandas_precedence=5,
    sql_precedence=5,
)
round_to_integer = Function(  # For a value that is whole but for floating-point error: the engines differ on halves.
    evaluate=np.round, pandas=("{0:atom}.round()",), sql=("ROUND({0})",), result_type="integer"
)


def _define_text_function(evaluate: Callable[..., Any], pandas: str, sql: str, result: ValueType = "text") -> Function:
    return Function(
        evaluate=evaluate,
        pandas=(pandas,),
        sql=(sql,),
        result_type=result,
        sql_precedence=3 if result == "boolean" else 9,
        takes_text=True,
        is_exact=True,
    )


to_lower = _define_text_function(str.lower, "{0:atom}.str.lower()", "LOWER({0})")
to_upper = _define_text_function(str.upper, "{0:atom}.str.upper()", "UPPER({0})")
trim_text = _define_text_function(str.strip, "{0:atom}.str.strip()", "TRIM({0})")
replace_text = _define_text_function(str.replace, "{0:atom}.str.replace({1}, {2})", "REPLACE({0}, {1}, {2})")
get_prefix = _define_text_function(lambda text, size: text[:size], "{0:atom}.str[:{1}]", "SUBSTR({0}, 1, {1})")
get_suffix = _define_text_function(lambda text, size: text[-size:], "{0:atom}.str[-{1}:]", "SUBSTR({0}, -{1})")
# LIKE ignores letter case and has wildcards, so the data must be in one case and the pattern hold no _ or %.
starts_with = _define_text_function(str.startswith, "{0:atom}.str.startswith({1})", "{0} LIKE '{1:raw}%'", "boolean")
ends_with = _define_text_function(str.endswith, "{0:atom}.str.endswith({1})", "{0} LIKE '%{1:raw}'", "boolean")
parse_number = _define_text_function(float, "pd.to_numeric({0})", "CAST({0} AS REAL)", "number")


def truncate_seconds(seconds: np.ndarray, unit: str) -> np.ndarray:
    """The start of the numpy time `unit` that holds each time."""
    starts = np.nan_to_num(seconds).astype("int64").astype("datetime64[s]").astype(f"datetime64[{unit}]")
    return np.where(np.isnan(seconds), np.nan, starts.astype("datetime64[s]").astype("int64"))


def _count_months(seconds: np.ndarray) -> np.ndarray:
    """Months since January 1970."""
    return np.round(truncate_seconds(seconds, "M") / (SECONDS_PER_DAY * 365.25 / 12))


def _count_days_in_month(seconds: np.ndarray) -> np.ndarray:
    start = truncate_seconds(seconds, "M")
    return (truncate_seconds(start + 32 * SECONDS_PER_DAY, "M") - start) / SECONDS_PER_DAY


def _convert_zone(seconds: np.ndarray, zone: str) -> np.ndarray:
    local = pd.to_datetime(np.nan_to_num(seconds).astype("int64"), unit="s", utc=True).tz_convert(zone)
    return np.where(np.isnan(seconds), np.nan, local.tz_localize(None).as_unit("s").asi8)


def _define_time_part(evaluate: Callable[..., Any], attribute: str, directive: str) -> Function:
    return Function(
        evaluate=evaluate,
        pandas=(f"pd.to_datetime({{0}}).dt.{attribute}",),
        sql=(f"CAST(STRFTIME('{directive}', {{0}}) AS INTEGER)",),
        result_type="integer",
    )


to_date = Function(
    evaluate=lambda seconds: np.floor(seconds / SECONDS_PER_DAY) * SECONDS_PER_DAY,
    pandas=("{0:atom}.str[:10]", f"pd.to_datetime({{0}}).dt.strftime({DATE_FORMAT})"),
    sql=("DATE({0})",),
    result_type="date",
)
to_month = Function(
    evaluate=lambda seconds: truncate_seconds(seconds, "M"),
    pandas=("{0:atom}.str[:7]", 'pd.to_datetime({0}).dt.strftime("%Y-%m")'),
    sql=("STRFTIME('%Y-%m', {0})", "SUBSTR({0}, 1, 7)"),
    result_type="month",
)
get_hour = _define_time_part(lambda seconds: np.floor(seconds / SECONDS_PER_HOUR) % 24, "hour", "%H")
get_year = _define_time_part(lambda seconds: np.floor(_count_months(seconds) / 12) + 1970, "year", "%Y")
get_month_number = _define_time_part(lambda seconds: _count_months(seconds) % 12 + 1, "month", "%m")
get_day_of_month = _define_time_part(
    lambda seconds: np.floor((seconds - truncate_seconds(seconds, "M")) / SECONDS_PER_DAY) + 1, "day", "%d"
)
get_weekday = Function(  # Monday is 0.
    evaluate=lambda seconds: (np.floor(seconds / SECONDS_PER_DAY) + 3) % 7,
    pandas=("pd.to_datetime({0}).dt.day_of_week",),
    sql=("(STRFTIME('%w', {0}) + 6) % 7",),
    result_type="integer",
    sql_precedence=5,
)
count_days_in_month = Function(
    evaluate=_count_days_in_month,
    pandas=("pd.to_datetime({0}).dt.days_in_month",),
    sql=("CAST(STRFTIME('%d', {0}, 'start of month', '+1 month', '-1 day') AS INTEGER)",),
    result_type="integer",
)
count_seconds = Function(  # From the first timestamp to the second.
    evaluate=lambda start, end: end - start,
    pandas=("(pd.to_datetime({1}) - pd.to_datetime({0})).dt.total_seconds()",),
    sql=("UNIXEPOCH({1}) - UNIXEPOCH({0})",),
    result_type="integer",
    sql_precedence=4,
)
count_days = Function(  # From the first date to the second.
    evaluate=lambda start, end: (end - start) / SECONDS_PER_DAY,
    pandas=("(pd.to_datetime({1}) - pd.to_datetime({0})).dt.days",),
    sql=("CAST(JULIANDAY({1}) - JULIANDAY({0}) AS INTEGER)",),
    result_type="integer",
)
add_hours = Function(
    evaluate=lambda seconds, hours: seconds + hours * SECONDS_PER_HOUR,
    pandas=(f'(pd.to_datetime({{0}}) + pd.to_timedelta({{1}}, unit="h")).dt.strftime({TIMESTAMP_FORMAT})',),
    sql=("DATETIME({0}, {1:hours})",),
    result_type="timestamp",
)
add_days = Function(  # To a date.
    evaluate=lambda seconds, days: seconds + days * SECONDS_PER_DAY,
    pandas=(f'(pd.to_datetime({{0}}) + pd.to_timedelta({{1}}, unit="D")).dt.strftime({DATE_FORMAT})',),
    sql=("DATE({0}, {1:days})",),
    result_type="date",
)
CONVERT_ZONE = Function(
    evaluate=_convert_zone,
    pandas=(f"pd.to_datetime({{0}}, utc=True).dt.tz_convert({{1}}).dt.strftime({TIMESTAMP_FORMAT})",),
    sql=(),
    result_type="timestamp",
)


def convert_zone(timestamp: Expression, zone: str) -> Call:
    """The local time in the IANA `zone` of a UTC `timestamp`. SQLite cannot express it."""
    return CONVERT_ZONE(timestamp, Constant(zone, "text"))
