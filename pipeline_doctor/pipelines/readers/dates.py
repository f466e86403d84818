"""Rewrites dates in other spellings as ISO 8601 text."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import ReadContext
from pipeline_doctor.pipelines.readers.text_arrays import (
    SAMPLE_SIZE,
    find_first_mismatch,
    match_values,
    matches_all,
    matches_any,
)
from pipeline_doctor.pipelines.readers.usage import ColumnUsage, Use

ISO_PATTERN = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:.*)?"
_NAMED_MONTH_DATE = (
    r"(?:[A-Za-z]+, )?(?:\d{1,2}[A-Za-z]{0,2}[ -][A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d{1,2}[A-Za-z]{0,2}),?[ -]\d{2,4}"
)
_DATE_PART = rf"\d{{1,4}}[./年-] ?\d{{1,2}}[./月-] ?\d{{1,4}}日?|{_NAMED_MONTH_DATE}"
_TIME_PART = r"\d{1,2}:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:[ \x{202f}]?[AaPp][Mm])?"
DATE_PATTERN = rf"(?P<date>{_DATE_PART})(?:,?[ T](?P<time>{_TIME_PART}) ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d)?)?"
SERIAL_PATTERN = r"[2-6]\d{4}(?:\.\d+)?"
"""Spreadsheet day numbers from 1954 to 2091."""
_UNIX_EPOCH_SERIAL = 25_569
_ISO_LITERAL_PATTERN = re.compile(r"\d{4}(-\d\d(-\d\d([ T][\d:.]+)?)?)?-?[%*]?|%Y-%m-%d.*|ISO8601|%-\d\d-%")
_ISO_FIELD_STARTS = {0, 5, 8, 11, 14, 17}
_UNORDERED_FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%d.%m.%Y"),
    *(
        layout.replace("%b", month).replace("%Y", year)
        for layout in ("%d %b %Y", "%d-%b-%Y", "%b %d %Y")
        for month in ("%b", "%B")
        for year in ("%Y", "%y")
    ),
]
_FORMATS_BY_ORDER = {"day": ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"], "month": ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"]}
# Version numbers and bank codes also have these forms.
_CODE_LIKE_FORMATS = ["%Y.%m.%d", "%d.%m.%y"]
_UNAMBIGUOUS_PATTERNS = {
    "day": r"(?:1[3-9]|2\d|3[01])[/-](?:0?[1-9]|1[0-2])[/-]\d\d.*",
    "month": r"(?:0?[1-9]|1[0-2])[/-](?:1[3-9]|2\d|3[01])[/-]\d\d.*",
}
_TIME_FORMATS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p", "%I:%M:%S.%f%p"]
_PLAUSIBLE_YEARS = {*range(1700, 2300), 1, 2999, 9999}


class AmbiguousDatesError(PipelineError):
    """The values are dates, but the file does not determine which."""


class IsoDates(NamedTuple):
    texts: pa.Array
    description: str


def depends_on_spelling(usage: ColumnUsage, example: str) -> bool:
    """Return whether stages need dates spelled like `example`, as opposed to ISO 8601."""
    if usage.has_use(Use.TEXT) or not all(map(_ISO_LITERAL_PATTERN.fullmatch, usage.literals)):
        return True
    fields = list(re.finditer(r"[^\W_]+", example))
    starts, stops = {field.start() for field in fields}, {field.end() for field in fields}
    return any(
        start not in _ISO_FIELD_STARTS or (start in starts and stop in stops) or stop not in (4, 7, 10, 13, 16, 19)
        for start, stop in usage.substrings
    )


def apply_date_format(name: str, values: pa.Array, date_format: str) -> IsoDates:
    """Parse `values` with the declared `date_format`. One without time fields also accepts a time after the date."""
    description = f"format {date_format}"
    if not re.search("%[HIMSTRXc]", date_format) and matches_all(values, DATE_PATTERN):
        parts = pc.extract_regex(values, f"^{DATE_PATTERN}$")
        dates = pc.struct_field(parts, "date").dictionary_encode()
        parsed = _parse_all(dates.dictionary.to_pylist(), [date_format, "%Y-%m-%d"])
        if parsed is not None and (texts := _join_parts(parsed, dates.indices, parts)) is not None:
            return IsoDates(texts, description)
    has_time = re.search("%[HITRXc]", date_format)
    iso_texts: list[str | None] = []
    for value in values.to_pylist():
        if value is None:
            iso_texts.append(None)
        elif timestamp := _parse_text(value, [date_format]):
            iso_texts.append(timestamp.isoformat(" ") if has_time else timestamp.date().isoformat())
        else:
            raise PipelineError(f"in column {name!r}, {value[:40]!r} does not match `date_format` {date_format!r}")
    return IsoDates(pa.array(iso_texts, pa.large_string()), description)


def find_order_hint(columns: Iterable[pa.Array]) -> str | None:
    """Return the order of day and month that the unambiguous dates of `columns` agree on, if there is one."""
    orders = {
        order
        for texts in columns
        if matches_any(texts[:SAMPLE_SIZE], r"\d\d?/\d\d?/\d\d.*|\d\d?-\d\d?-\d{4}.*")
        for order, pattern in _UNAMBIGUOUS_PATTERNS.items()
        if matches_any(pc.unique(texts), pattern)
    }
    return orders.pop() if len(orders) == 1 else None


def convert_serials(values: pa.Array) -> IsoDates:
    """Convert day numbers of the 1900 date system, rounded to seconds."""
    seconds = pc.round(pc.multiply(pc.subtract(values.cast(pa.float64()), _UNIX_EPOCH_SERIAL), 86_400))
    return IsoDates(seconds.cast(pa.int64()).cast(pa.timestamp("s")).cast(pa.large_string()), "spreadsheet day numbers")


def fits_date_format(value: str, date_format: str) -> bool:
    return any(_parse_text(text, [date_format]) for text in (value, re.sub(r",?[ T]\d+:.*", "", value)))


def infer_dates(name: str, values: pa.Array, context: ReadContext, *, is_date: bool) -> IsoDates | None:
    """Return None unless `values` are dates. Forms that codes also have need `is_date`, which asserts that."""
    if not matches_all(values, DATE_PATTERN):
        if is_date and _is_mostly_non_iso(values):
            raise AmbiguousDatesError(
                f"column {name!r} has {find_first_mismatch(values, DATE_PATTERN)!r} among its dates; correct the "
                "cell, or set `null_values` or `date_format`"
            )
        return None
    parts = pc.extract_regex(values, f"^{DATE_PATTERN}$")
    dates = pc.struct_field(parts, "date").dictionary_encode()
    texts = [_simplify_date(text) for text in dates.dictionary.to_pylist()]
    common_formats = [*_UNORDERED_FORMATS, *(_CODE_LIKE_FORMATS if is_date else [])]
    readings = {
        order: parsed
        for order, formats in _FORMATS_BY_ORDER.items()
        if (parsed := _parse_all(texts, [*formats, *common_formats]))
        and all(timestamp.year in _PLAUSIBLE_YEARS for timestamp in parsed)
    }
    if not readings:
        if is_date:
            raise AmbiguousDatesError(
                f"no single format fits the dates of column {name!r}; correct them, or set `date_format`"
            )
        return None
    order = next(iter(readings))
    description = f"{order} first"
    if len(readings) == 1:
        context.log.date_orders[name] = order
    elif readings["day"] == readings["month"]:
        description = "one possible order"
    elif name in context.log.date_orders:
        order = context.log.date_orders[name]
        description = f"{order} first, as in `sources`"
    elif context.date_order_hint:
        order = context.log.date_orders[name] = context.date_order_hint
        description = f"{order} first, as in the other columns"
    else:
        example = next(text for text, day, month in zip(texts, *readings.values(), strict=True) if day != month)
        options = [
            f'`date_format: "{candidate}"`'
            for formats in _FORMATS_BY_ORDER.values()
            for candidate in formats
            if _parse_text(example, [candidate])
        ]
        raise AmbiguousDatesError(
            f"in column {name!r}, {example!r} can have the day or the month first; set {' or '.join(options)}"
        )
    iso_texts = _join_parts(readings[order], dates.indices, parts)
    return None if iso_texts is None else IsoDates(iso_texts, description)


def _is_mostly_non_iso(values: pa.Array) -> bool:
    """ISO dates among other text sort and parse correctly as they are."""
    non_iso_count = match_values(values, DATE_PATTERN).true_count - match_values(values, ISO_PATTERN).true_count
    return 2 * non_iso_count > len(values) - values.null_count


def _simplify_date(text: str) -> str:
    """Remove a weekday, an ordinal suffix and optional punctuation."""
    text = re.sub(r"^\w+, |(?<=\d)(?:st|nd|rd|th)\b|,|(?<=[a-z])\.|(?<=\d[./-]) ", "", text)
    return re.sub(r"\bSept\b", "Sep", text)


def _parse_text(text: str, formats: Sequence[str]) -> datetime | None:
    for candidate in formats:
        try:
            return datetime.strptime(text, candidate)
        except ValueError, re.PatternError:
            continue
    return None


def _parse_all(texts: Sequence[str], formats: Sequence[str]) -> list[datetime] | None:
    """Parse each text with a format that fits. `strptime` caches few formats, so the last one that fit goes first."""
    candidates = list(formats)
    parsed = []
    for text in texts:
        for candidate in candidates:
            if timestamp := _parse_text(text, [candidate]):
                break
        else:
            return None
        if candidate != candidates[0]:
            candidates.insert(0, candidates.pop(candidates.index(candidate)))
        parsed.append(timestamp)
    return parsed


def _join_parts(dates: Sequence[datetime], date_indices: pa.Array, parts: pa.StructArray) -> pa.Array | None:
    """Append each value's time and offset in `parts` to its date. Return None if a time is invalid."""
    times = pc.struct_field(parts, "time").dictionary_encode()
    time_texts = [re.sub(r"\s", "", text) for text in times.dictionary.to_pylist()]
    if (parsed_times := _parse_all([text or "0:00" for text in time_texts], _TIME_FORMATS)) is None:
        return None
    iso_times = [text and f" {parsed.time()}" for text, parsed in zip(time_texts, parsed_times, strict=True)]
    zones = pc.replace_substring_regex(pc.struct_field(parts, "zone"), r"^([+-]\d\d)(\d\d)$", r"\1:\2")
    return pc.binary_join_element_wise(
        pa.array([timestamp.date().isoformat() for timestamp in dates], pa.large_string()).take(date_indices),
        pa.array(iso_times, pa.large_string()).take(times.indices),
        pc.replace_substring(zones, "UTC", "Z"),
        pa.scalar("", pa.large_string()),
    )
