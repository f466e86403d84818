"""Infers the type of a text column. Ambiguous input raises `PipelineError`."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import dates, numbers
from pipeline_doctor.pipelines.readers.context import ReadContext
from pipeline_doctor.pipelines.readers.spellings import unify_spellings
from pipeline_doctor.pipelines.readers.text_arrays import (
    SAMPLE_SIZE,
    find_first_mismatch,
    match_values,
    matches_all,
    matches_any,
    replace_with_null,
    view_bytes,
)
from pipeline_doctor.pipelines.readers.usage import ColumnUsage, Use

NULL_MARKERS = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "NaT", "None", "\\N"]
SAMPLED_ROWS = 1_000
_BOOLEAN_PATTERN = r"(?i:true|false)"
_TYPED_VALUE_PATTERN = (
    rf"{numbers.FORMATTED_PATTERN}|{dates.DATE_PATTERN}|{dates.ISO_PATTERN}|{_BOOLEAN_PATTERN}"
    r"|[+-]?(?i:inf|infinity)|[#\p{Pd}\p{Sc}].*|.*[\x{ff10}-\x{ff19}].*"
)


def get_null_markers(name: str, source: Source) -> list[str] | None:
    """Return the `null_values` of `source` for the column `name`, or None if it declares none."""
    markers = source.null_values.get(name) if isinstance(source.null_values, dict) else source.null_values
    # A column of floats writes -999 as -999.0, and a workbook does the reverse.
    integer_markers = [marker.removesuffix(".0") for marker in markers or [] if re.fullmatch(r"-?\d+(\.0)?", marker)]
    return markers and [*markers, *integer_markers, *(f"{integer_part}.0" for integer_part in integer_markers)]


def trim_values(name: str, texts: pa.Array, source: Source) -> pa.Array:
    """Return `texts` without surrounding whitespace, and with null for each marker of a missing value."""
    markers = get_null_markers(name, source)
    return replace_with_null(pc.utf8_trim_whitespace(texts), ["", *(NULL_MARKERS if markers is None else markers)])


def is_read_as_text(usage: ColumnUsage) -> bool:
    """Return whether a stage would fail or change its result if the column held numbers instead of text."""
    return usage.has_use(Use.TEXT) or bool(usage.literals or usage.substrings)


def parse_column(name: str, texts: pa.Array, context: ReadContext) -> pa.Array:
    """Convert the `large_string` array `texts` to the column's declared or inferred type."""
    source = context.source
    if markers := get_null_markers(name, source):
        texts = replace_with_null(texts, markers)
    if source.types.get(name) == "text":
        return replace_with_null(texts, [""])
    is_declared = name in source.types or _get_declared_date_format(name, source) is not None
    if not is_declared and (column := _parse_common_column(name, texts, context)) is not None:
        return column
    # Every other decision and conversion is made once for each distinct value.
    encoded = texts.dictionary_encode()
    values = trim_values(name, encoded.dictionary, source)
    if is_declared:
        return _parse_declared_column(name, values, context).take(encoded.indices)
    if not len(encoded.dictionary) and len(texts):
        return pa.nulls(len(texts), pa.float64())
    if (parsed := _infer_column(name, values, context)) is None:
        return unify_spellings(name, texts, context)
    return parsed.take(encoded.indices)


def _get_declared_date_format(name: str, source: Source) -> str | None:
    return source.date_format.get(name) if isinstance(source.date_format, dict) else None


def _parse_common_column(name: str, texts: pa.Array, context: ReadContext) -> pa.Array | None:
    """Handle plain text, plain numbers and ISO dates without a regular expression over all rows."""
    source = context.source
    usage = context.usage.get_column(name)
    head = trim_values(name, texts[:SAMPLED_ROWS], source).drop_null()
    sample = head[:SAMPLE_SIZE]
    if not len(sample) or source.date_format:
        return None
    if not matches_any(sample, _TYPED_VALUE_PATTERN) or (
        matches_all(sample, r"\d+") and matches_any(sample, numbers.CODE_PATTERN)
    ):
        return unify_spellings(name, texts, context)
    if context.separator is None:
        return None
    if matches_all(sample, dates.ISO_PATTERN):
        data, starts, stops = view_bytes(texts)
        is_iso = (stops - starts).min() >= 10 and (data[starts + 4] == ord("-")).all() and data[stops - 1].min() > 32
        return texts if is_iso else None
    if numbers.get_declared_notation(source) != numbers.Notation(".") or not numbers.is_plain(sample, context):
        return None
    if not usage.has_use(Use.ARITHMETIC, Use.VALUE) and _is_dotted_code_column(head):
        context.add_note(f"{name}: kept as text, because it has codes such as 1.1 and 1.10")
        return texts
    column = numbers.cast_plain_numbers(texts)
    if column is None and get_null_markers(name, source) is None:
        column = numbers.cast_plain_numbers(replace_with_null(texts, NULL_MARKERS))
    # Integers in the sample say nothing about the meaning of a point further down.
    if column is not None and pa.types.is_floating(column.type) and matches_all(sample, numbers.INTEGER_PATTERN):
        return column if context.separator == "," else None
    return column


def _is_dotted_code_column(head: pa.Array) -> bool:
    return matches_any(head, r".*\..*0") and matches_all(head, r"\d+(?:\.\d+)*") and numbers.has_dotted_codes(head)


def _infer_column(name: str, values: pa.Array, context: ReadContext) -> pa.Array | None:
    """Convert the distinct, trimmed `values`. Return None if the column is text."""
    if values.null_count == len(values):
        return None
    is_delimited = context.separator is not None
    if matches_all(values, _BOOLEAN_PATTERN):
        return values.cast(pa.bool_()) if is_delimited else None
    if (quoted_value := _find_quoted_value(values, context)) is not None:
        context.add_note(f"{name}: kept as typed, because a stage has the text {quoted_value!r}")
        return None
    if (iso_texts := _infer_dates(name, values, context)) is not None:
        return iso_texts
    if matches_all(values, dates.ISO_PATTERN):
        usage = context.usage.get_column(name)
        needs_timestamps = usage.has_use(Use.DATE_ACCESSOR) and not usage.has_use(Use.DATE_PARSER, Use.TEXT)
        if context.has_date_cells and needs_timestamps:
            return _cast_timestamps(values)
        return values if is_delimited else None
    return _infer_numbers(name, values, context)


def _find_quoted_value(values: pa.Array, context: ReadContext) -> str | None:
    """Return one of `values` that is a string constant in a stage, and that a conversion would respell.

    A stage may reach such a value where the analysis cannot follow it, as in an inline lookup table or a pivot.
    """
    # A constant may hold a lone surrogate, which Arrow rejects.
    strings = pa.array([text for text in context.usage.strings if text.isprintable()], values.type)
    unchanged_pattern = f"{numbers.get_declared_notation(context.source).pattern}|{dates.ISO_PATTERN}"
    quoted = values.filter(pc.is_in(values, strings))
    if not len(quoted):
        return None
    formatted = quoted.filter(match_values(quoted, f"{numbers.FORMATTED_PATTERN}|{dates.DATE_PATTERN}"))
    return find_first_mismatch(formatted, unchanged_pattern)


def _infer_dates(name: str, values: pa.Array, context: ReadContext) -> pa.Array | None:
    usage = context.usage.get_column(name)
    example = values.drop_null()[0].as_py()
    date_format = context.source.date_format
    has_format = isinstance(date_format, str) and dates.fits_date_format(example, date_format)
    if not has_format and matches_all(values, dates.ISO_PATTERN):
        return None
    if dates.depends_on_spelling(usage, example):
        if has_format or matches_all(values, dates.DATE_PATTERN):
            context.add_note(f"{name}: kept as typed, because a stage reads it as text")
        return None
    try:
        if has_format:
            result: dates.IsoDates | None = dates.apply_date_format(name, values, str(date_format))
        else:
            result = dates.infer_dates(name, values, context, is_date=_is_used_as_date(usage, example))
    except dates.AmbiguousDatesError as error:
        if not usage.has_use(Use.DATE_PARSER) and (usage.has_use(Use.VALUE) or usage.substrings):
            raise
        context.add_note(f"{name}: kept as typed, because {error}")
        if usage.has_use(Use.JOIN_KEY):
            context.log.ambiguous_keys.add(name)
        return None
    if result is None:
        return None
    context.add_note(f"{name}: dates converted to ISO 8601 ({result.description})")
    context.log.converted_texts[name] = values.filter(pc.not_equal(values, result.texts))
    is_compared_as_text = usage.has_use(Use.JOIN_KEY) or usage.literals or usage.substrings
    return _cast_timestamps(result.texts) if context.has_date_cells and not is_compared_as_text else result.texts


def _is_used_as_date(usage: ColumnUsage, example: str) -> bool:
    """Version numbers are ordered too, so a dotted value also needs the zero padding of a date."""
    is_version_like = re.fullmatch(r"\d+\.\d+\.\d+", example) and not re.fullmatch(r"\d\d+\.\d\d\.\d\d+", example)
    return usage.has_use(Use.VALUE, Use.DATE_PARSER) and not is_version_like


def _infer_numbers(name: str, values: pa.Array, context: ReadContext) -> pa.Array | None:
    usage = context.usage.get_column(name)
    is_delimited = context.separator is not None
    keeps_text = is_read_as_text(usage)
    if numbers.is_plain(values, context):
        if matches_any(values, numbers.CODE_PATTERN):
            return None
        normalized = numbers.get_declared_notation(context.source).normalize_digits(values)
        column = numbers.cast_numbers(normalized, usage)
        if is_delimited or column is None:
            return column
        if keeps_text or usage.has_use(Use.JOIN_KEY) or not _is_text_cell_number(values, column, usage):
            return None
        context.add_note(f"{name}: numbers stored as text converted")
        context.log.converted_texts[name] = values
        return column
    try:
        formatted = numbers.normalize_formatted(name, values, context, is_numeric=usage.has_use(Use.ARITHMETIC))
    except numbers.AmbiguousNumbersError as error:
        is_bare = matches_all(values, r"[+-]?[\d.,]+")
        if not keeps_text and ((is_delimited and is_bare) or usage.has_use(Use.ARITHMETIC, Use.VALUE)):
            raise
        context.add_note(f"{name}: kept as typed, because {error}")
        return None
    if formatted is None:
        numbers.check_unparsed_numbers(name, values, usage, is_text_allowed=keeps_text)
        return None
    if keeps_text:
        context.add_note(f"{name}: kept as typed, because a stage reads it as text")
        return None
    if (column := numbers.cast_numbers(formatted.normalized, usage)) is not None:
        context.add_note(f"{name}: converted to numbers ({formatted.description})")
        context.log.converted_texts[name] = values
    return column


def _is_text_cell_number(values: pa.Array, column: pa.Array, usage: ColumnUsage) -> bool:
    """Digits that a file stores as text may be a code, so they need evidence from a stage, or a lossless cast."""
    if usage.has_use(Use.ARITHMETIC, Use.VALUE) or not matches_all(values, numbers.Notation(".").pattern):
        return True
    return pa.types.is_floating(column.type) and matches_all(values, r"-?\d{1,9}(?:\.\d{0,5}[1-9]|\.0)?")


def _parse_declared_column(name: str, values: pa.Array, context: ReadContext) -> pa.Array:
    declared_type = context.source.types.get(name)
    try:
        if declared_type == "boolean":
            _require_pattern(values, f"{_BOOLEAN_PATTERN}|0|1")
            return values.cast(pa.bool_())
        if declared_type in ("datetime", None):
            iso_texts = _parse_declared_dates(name, values, context)
            return iso_texts if declared_type is None else _cast_timestamps(iso_texts)
        notation = numbers.get_declared_notation(context.source)
        if numbers.is_plain(values, context):
            normalized = notation.normalize_digits(values)
        elif formatted := numbers.normalize_formatted(name, values, context, is_numeric=True):
            normalized = formatted.normalized
            context.add_note(f"{name}: converted to numbers ({formatted.description})")
        else:
            _require_pattern(values, numbers.FORMATTED_PATTERN)
            _require_pattern(values, notation.pattern)
            normalized = notation.normalize_digits(values)
        if declared_type == "float":
            return normalized.cast(pa.float64())
        return pc.replace_substring_regex(normalized, r"\.0*$", "").cast(pa.int64())
    except PipelineError:
        raise
    except ValueError as error:
        option = {"datetime": "`date_format`", "boolean": "`types`"}.get(declared_type or "", "`types`, `decimal`")
        raise PipelineError(
            f"column {name!r} cannot be read as {declared_type}: {error}; change {option} or `null_values`"
        ) from None


def _parse_declared_dates(name: str, values: pa.Array, context: ReadContext) -> pa.Array:
    source = context.source
    date_format = _get_declared_date_format(name, source)
    examples = values.drop_null()[:1].to_pylist()
    if isinstance(source.date_format, str) and examples and dates.fits_date_format(examples[0], source.date_format):
        date_format = source.date_format
    if date_format is None and matches_all(values, dates.ISO_PATTERN):
        return values
    if date_format is None and matches_all(values, r"(?:19|20)\d{6}"):
        date_format = "%Y%m%d"
    if date_format is None and matches_all(values, dates.SERIAL_PATTERN):
        result: dates.IsoDates | None = dates.convert_serials(values)
    elif date_format is not None:
        result = dates.apply_date_format(name, values, date_format)
    else:
        result = dates.infer_dates(name, values, context, is_date=True)
    if result is None:
        raise ValueError(f"it contains {find_first_mismatch(values, dates.ISO_PATTERN)!r}")
    context.add_note(f"{name}: dates converted to ISO 8601 ({result.description})")
    return result.texts


def _cast_timestamps(iso_texts: pa.Array) -> pa.Array:
    has_offset = matches_all(iso_texts, r".{16,}(?:Z|[+-]\d\d(?::?\d\d)?)") and iso_texts.null_count < len(iso_texts)
    return iso_texts.cast(pa.timestamp("us", "UTC" if has_offset else None))


def _require_pattern(values: pa.Array, pattern: str) -> None:
    if (mismatch := find_first_mismatch(values, pattern)) is not None:
        raise ValueError(f"it contains {mismatch!r}")
