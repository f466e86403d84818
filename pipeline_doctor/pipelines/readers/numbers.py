"""Parses numbers from text: plain ones, and those with a decimal comma, grouping, a currency or accounting signs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import ReadContext
from pipeline_doctor.pipelines.readers.text_arrays import (
    find_first_mismatch,
    match_values,
    matches_all,
    matches_any,
    view_bytes,
)
from pipeline_doctor.pipelines.readers.usage import ColumnUsage, Use

CODE_PATTERN = r"[+-]?0\d.*|\+\d{8,}"
"""Leading zeros, or a telephone number."""
INTEGER_PATTERN = r"[+-]?\d+"
MAX_EXACT_FLOAT_INTEGER = 2**53
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD"
_CURRENCY = rf"(?:[A-Z]{{0,3}}\p{{Sc}}|{_CURRENCY_CODES}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
_UNIT = r"(?:%|°?[A-Za-zµ]{1,6})"  # `\pL` takes milliseconds to compile, and Arrow compiles on every call.
_MULTIPLIERS = {"k", "K", "m", "M", "B", "bn"}
_MINUS = r"[\-\x{2212}\x{2013}]"
_SIGN = rf"(?:[+(]|{_MINUS})"
_DIGITS = rf"(?:[.,]?\d(?:(?:[\d.,'\x{{2019}}]|{_SPACE})*\d)?\.?(?:[eE][+-]?\d+)?)"
_PREFIX = rf"(?:{_SIGN}?{_SPACE}*(?:{_CURRENCY}{_SPACE}*)?|{_CURRENCY}{_SPACE}*{_SIGN}{_SPACE}*)"
_CLOSER = rf"(?:\)|{_MINUS})"
FORMATTED_PATTERN = rf"{_PREFIX}{_DIGITS}{_CLOSER}?(?:{_SPACE}*(?:{_CURRENCY}|{_UNIT}){_CLOSER}?)?"
_PLACEHOLDER_PATTERN = rf"{_CURRENCY}?{_SPACE}*(?:{_MINUS}|\x{{2014}}){_SPACE}*{_CURRENCY}?"
_NEGATIVE_PATTERN = rf"\D*(?:{_MINUS}|\().*|.*{_MINUS}\D*"
_MAX_FLOAT_DIGITS = 17
_MIN_LONG_ID = 10**5
"""A long decimal of at least this magnitude is taken for an id. A smaller one is usually a computed fraction."""
_FULLWIDTH_PATTERN = r".*[\x{ff01}-\x{ff5e}].*"
_SPREADSHEET_ERROR_PATTERN = r"#[A-Z/0]+[!?]|#{3,}"
_THREE_DECIMALS_PATTERN = r"[+-]?(?:\d{1,3}|[1-9]\d{0,2}\.\d{3})"


class Notation(NamedTuple):
    decimal: str
    thousands: str | None = None

    @property
    def grouping_pattern(self) -> str:
        return {" ": _SPACE, "'": r"['\x{2019}]"}.get(self.thousands or "", re.escape(self.thousands or ""))

    @property
    def pattern(self) -> str:
        point = re.escape(self.decimal)
        mark = self.grouping_pattern
        integer_part = rf"(?:\d+|[1-9]\d{{0,2}}(?:{mark}\d{{2,3}})*{mark}\d{{3}})" if mark else r"\d+"
        return rf"[+-]?(?:(?:{integer_part}(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))"

    def normalize_digits(self, values: pa.Array) -> pa.Array:
        if self.thousands:
            values = pc.replace_substring_regex(values, self.grouping_pattern, "")
        return pc.utf8_ltrim(pc.replace_substring(values, self.decimal, "."), "+")


_NOTATIONS = [Notation(decimal, mark) for mark in (None, ",", ".", " ", "'") for decimal in ".," if mark != decimal]


def get_declared_notation(source: Source) -> Notation:
    if source.decimal and source.decimal == source.thousands:
        raise PipelineError("`decimal` and `thousands` must differ")
    return Notation(source.decimal or ("," if source.thousands == "." else "."), source.thousands)


def cast_plain_numbers(texts: pa.Array) -> pa.Array | None:
    """The fast path for columns of only `-12.5` and the like. Return None if a value may be a code or too long."""
    data, starts, stops = view_bytes(texts)
    if not len(data) or data.min() < ord("-") or data.max() > ord("9"):
        return None
    first_bytes = data[starts]
    digit_starts = starts + (first_bytes == ord("-"))
    zero_rows = np.flatnonzero(data.take(digit_starts, mode="clip") == ord("0"))
    next_positions = digit_starts[zero_rows] + 1
    if (data[next_positions[next_positions < stops[zero_rows]]] != ord(".")).any():
        return None
    try:
        if not (data == ord(".")).any():
            return texts.cast(pa.int64())
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    magnitude = max(map(abs, pc.min_max(numbers).as_py().values()))
    may_be_id = magnitude >= _MIN_LONG_ID and (stops - starts).max() > _MAX_FLOAT_DIGITS + 1
    return None if may_be_id or magnitude >= MAX_EXACT_FLOAT_INTEGER else numbers


def cast_numbers(normalized: pa.Array, usage: ColumnUsage) -> pa.Array | None:
    """Cast values in Python's notation. Return None if they are codes, or if a number type would lose digits."""
    if matches_all(normalized, INTEGER_PATTERN):
        for arrow_type in (pa.int64(), pa.uint64()):
            try:
                return normalized.cast(arrow_type)
            except pa.ArrowInvalid:
                continue
        return None
    numbers = normalized.cast(pa.float64())
    is_overflow = pc.and_(pc.is_inf(numbers), match_values(normalized, r".*\d.*"))
    if pc.any(is_overflow).as_py():
        return None
    if usage.has_use(Use.ARITHMETIC):
        return numbers
    is_code = matches_all(normalized, r"\d+(?:[eE]\d+)?|(?i:inf|infinity)") and matches_any(normalized, r"\d+[eE]\d+")
    long_integers = numbers.filter(match_values(normalized, r"-?\d{16,}"))
    loses_digits = pc.any(pc.greater_equal(pc.abs(long_integers), float(MAX_EXACT_FLOAT_INTEGER))).as_py()
    significant_digits = pc.replace_substring_regex(normalized, r"^-|\.|0+$|.*[eE].*", "")
    is_long = pc.greater(pc.utf8_length(significant_digits), _MAX_FLOAT_DIGITS)
    has_long_id = pc.any(pc.and_(is_long, pc.greater_equal(pc.abs(numbers), _MIN_LONG_ID))).as_py()
    return None if is_code or loses_digits or has_long_id else numbers


def has_dotted_codes(texts: pa.Array) -> bool:
    """Return whether `texts` has two values such as `1.1` and `1.10`, which would become the same number."""
    values = set(texts.drop_null().to_pylist())
    return any(f"{value}0" in values and re.fullmatch(r"\d+\.\d*[1-9]", value) for value in values)


def find_decimal_hint(samples: Iterable[pa.Array]) -> str | None:
    """Return the decimal mark that all the unambiguous columns of `samples` use, if there is one."""
    marks = set()
    for sample in samples:
        digits = _extract_digits(sample.filter(match_values(sample, FORMATTED_PATTERN)))
        if 2 * len(digits) > len(sample) and not matches_any(digits, CODE_PATTERN):
            column_marks = {notation.decimal for notation in _NOTATIONS if matches_all(digits, notation.pattern)}
            if len(column_marks) == 1 and not _has_only_long_groups(digits):
                marks |= column_marks
    return marks.pop() if len(marks) == 1 else None


def is_plain(values: pa.Array, context: ReadContext) -> bool:
    """Return whether `values` are in the declared notation, or by default in Python's, with no other reading."""
    source = context.source
    if not matches_all(values, get_declared_notation(source).pattern):
        return False
    may_group_with_points = context.separator == ";" or (context.decimal_hint == "," and context.separator != ",")
    if source.decimal or source.thousands or not may_group_with_points:
        return True
    return not matches_all(values, _THREE_DECIMALS_PATTERN) or matches_all(values, INTEGER_PATTERN)


class FormattedNumbers(NamedTuple):
    normalized: pa.Array
    """The values in Python's notation."""
    description: str


class AmbiguousNumbersError(PipelineError):
    """The values are numbers, but the file does not determine which."""


def normalize_formatted(
    name: str, values: pa.Array, context: ReadContext, *, is_numeric: bool
) -> FormattedNumbers | None:
    """Return None unless `values` are numbers. Forms that codes also have need `is_numeric`, which asserts that."""
    if matches_any(values, _FULLWIDTH_PATTERN):
        values = pc.if_else(match_values(values, _FULLWIDTH_PATTERN), pc.utf8_normalize(values, "NFKC"), values)
    if not matches_all(values, rf"{FORMATTED_PATTERN}|{_PLACEHOLDER_PATTERN}"):
        return None
    values = pc.if_else(match_values(values, _PLACEHOLDER_PATTERN), None, values)
    if values.null_count == len(values) or (not is_numeric and is_plain(values, context)):
        return None
    if not matches_all(values, r"[^()]*|[^()]*\([^()]*\)[^()\-]*"):
        return None
    digits = _extract_digits(values)
    affixes = pc.replace_substring_regex(values, rf"{_DIGITS}|{_SIGN}|{_CLOSER}|{_SPACE}", "")
    units = sorted(filter(None, pc.unique(affixes).to_pylist()))
    is_currency = bool(units) and matches_all(pa.array(units), _CURRENCY)
    if matches_any(digits, CODE_PATTERN) or matches_any(values, r"\+.* .*"):
        return None
    is_code_like = (
        (units and not is_currency)
        or (not units and _has_only_long_groups(digits))
        or matches_all(values, r"\(\d+\)|\d+-|[A-Z]{3}\d+")
    )
    if is_code_like and not is_numeric:
        return None
    has_partial_multiplier = not _MULTIPLIERS.isdisjoint(units) and matches_any(affixes, "")
    if len(units) > 1 or has_partial_multiplier:
        if context.usage.get_column(name).has_use(Use.SQL_SUM):
            raise AmbiguousNumbersError(
                f"column {name!r} mixes the currencies or units {' and '.join([*units, 'none'][:2])}; set "
                f"`types: {{{name}: text}}` and convert them in a stage"
            )
        return None
    if (notation := _select_notation(name, digits, units, context)) is None:
        return None
    magnitudes = notation.normalize_digits(digits)
    negated = pc.utf8_replace_slice(magnitudes, 0, 0, "-")
    details = [f"decimal mark {notation.decimal!r}"]
    details += [f"thousands mark {notation.thousands!r}"] if notation.thousands else []
    details += [f"without {unit!r}" for unit in units]
    return FormattedNumbers(
        pc.if_else(match_values(values, _NEGATIVE_PATTERN), negated, magnitudes), ", ".join(details)
    )


def _extract_digits(values: pa.Array) -> pa.Array:
    return pc.struct_field(pc.extract_regex(values, rf"^{_PREFIX}(?P<digits>{_DIGITS})"), 0)


def _has_only_long_groups(digits: pa.Array) -> bool:
    """IP addresses and telephone numbers have this form."""
    return matches_all(digits, rf"\d+(?:\.\d+){{2,}}|\d+(?:{_SPACE}\d+){{2,}}")


def _select_notation(name: str, digits: pa.Array, units: list[str], context: ReadContext) -> Notation | None:
    source = context.source
    matching = [notation for notation in _NOTATIONS if matches_all(digits, notation.pattern)]
    if not matching:
        return None
    example = find_first_mismatch(digits, r"\d+")
    if source.decimal or source.thousands:
        declared = get_declared_notation(source)
        for notation in matching:
            if notation.decimal == declared.decimal and notation.thousands in (
                None,
                source.thousands or notation.thousands,
            ):
                return notation
        raise AmbiguousNumbersError(
            f"column {name!r} contains numbers written like {example!r}; change `decimal` or `thousands`, or set "
            f"`types: {{{name}: text}}`"
        )
    by_decimal = {notation.decimal: notation for notation in reversed(matching)}
    if len(by_decimal) == 1 or not matches_any(digits, r".*[.,].*"):
        return matching[0]
    mark = "," if matches_any(digits, r".*,.*") else "."
    if context.decimal_hint:
        return by_decimal[context.decimal_hint]
    if units in (["$"], ["£"]):
        return by_decimal["."]
    # A writer that pads 1.5 to `1.500` also pads 3 to `3.000`.
    if matches_any(digits, r"\d+") and matches_any(digits, r".*[.,]\d\d0"):
        return by_decimal["," if mark == "." else "."]
    raise AmbiguousNumbersError(
        f'in column {name!r}, {example!r} can be read two ways; set `decimal: "{mark}"` or `thousands: "{mark}"`'
    )


def check_unparsed_numbers(name: str, values: pa.Array, usage: ColumnUsage, *, is_text_allowed: bool) -> None:
    """Reject a column that is text only because of a few cells, if that would corrupt its numbers."""
    if not matches_any(values, FORMATTED_PATTERN):
        return
    digits = r"[+-]?\d[\d.,]*"
    number_pattern = digits if is_text_allowed else FORMATTED_PATTERN
    if matches_all(values, f"{number_pattern}|{_SPREADSHEET_ERROR_PATTERN}") and (
        example := find_first_mismatch(values, number_pattern)
    ):
        raise PipelineError(
            f"column {name!r} has the spreadsheet error {example!r} among its numbers; correct the cell, or set "
            f"`null_values: [{example!r}]` or `types: {{{name}: text}}`"
        )
    # SQLite reads a number at the start of a text, and a text without digits as 0.
    if (
        usage.has_use(Use.SQL_SUM)
        and not is_text_allowed
        and (example := find_first_mismatch(values, rf"{Notation('.').pattern}\D*|\D*"))
    ):
        example = find_first_mismatch(values, FORMATTED_PATTERN) or example
        raise PipelineError(
            f"a stage adds up column {name!r}, which is text because of values such as {example!r}; correct them, or "
            f"set `null_values`, or `types: {{{name}: text}}`"
        )
