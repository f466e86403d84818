"""Converts the raw columns of a CSV, Excel or JSON Lines source to typed columns."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import dates, numbers
from pipeline_doctor.pipelines.readers.context import RawColumn, RawTable, ReadContext, ReadLog
from pipeline_doctor.pipelines.readers.parsing import (
    NULL_MARKERS,
    get_null_markers,
    is_read_as_text,
    parse_column,
    trim_values,
)
from pipeline_doctor.pipelines.readers.text_arrays import SAMPLE_SIZE, matches_any, replace_with_null
from pipeline_doctor.pipelines.readers.usage import Use
from pipeline_doctor.pipelines.readers.values import (
    MixedColumnError,
    build_column,
    sample_value_kinds,
)


def infer_table(table: RawTable, context: ReadContext) -> pa.Table:
    context.decimal_hint = numbers.find_decimal_hint(
        trim_values(name, _select_text_cells(column, 4 * SAMPLE_SIZE), context.source).drop_null()
        for name, column in table.items()
        if context.source.types.get(name) != "text" and not is_read_as_text(context.usage.get_column(name))
    )
    context.date_order_hint = dates.find_order_hint(column.texts for column in table.values())
    columns = {}
    plain_names = []
    for name, column in table.items():
        note_count = len(context.log.notes)
        is_text = column.cells is None
        columns[name] = parse_column(name, column.texts, context) if is_text else _infer_cells(name, column, context)
        if is_text and (len(context.log.notes) == note_count or columns[name].type == pa.large_string()):
            plain_names.append(name)
    _check_null_markers({name: (table[name].texts, columns[name]) for name in plain_names}, context)
    return pa.table(columns)


def _select_text_cells(column: RawColumn, row_count: int | None = None) -> pa.Array:
    """Return the first `row_count` cells, with null for those that the file does not store as text."""
    if column.cells is None:
        return column.texts[:row_count]
    return pa.array([cell if isinstance(cell, str) else None for cell in column.cells[:row_count]], pa.large_string())


def _check_null_markers(columns: dict[str, tuple[pa.Array, pa.Array]], context: ReadContext) -> None:
    """`columns` has the texts and the parsed values of each column."""
    source = context.source
    columns = {
        name: pair
        for name, pair in columns.items()
        if get_null_markers(name, source) is None and name not in source.types
    }
    null_column_by_marker = {
        marker: name
        for name, (texts, values) in reversed(columns.items())
        if values.null_count > texts.null_count
        for marker in pc.unique(texts.filter(values.is_null())).to_pylist()
        if marker in NULL_MARKERS
    }
    for marker, null_column in sorted(null_column_by_marker.items()):
        for name, (_, values) in columns.items():
            if values.type == pa.large_string() and values.index(marker).as_py() >= 0:
                raise PipelineError(
                    f"{marker!r} marks a missing value in column {null_column!r}, but may be a code in the text column "
                    f"{name!r}; set `null_values: ['{marker}']` if it is always missing, or `types: {{{name}: text}}`"
                )


def _infer_cells(name: str, column: RawColumn, context: ReadContext) -> pa.Array:
    """Keep the stored types, and infer the type of text cells."""
    cells = column.cells or []
    source = context.source
    kinds = sample_value_kinds(cells)
    declared_type = source.types.get(name)
    if kinds.keys() == {"text"} and all(isinstance(cell, str | None) for cell in cells):
        return parse_column(name, column.texts, context)
    has_stored_numbers = "numbers" in kinds and declared_type in ("integer", "float")
    if (declared_type and not has_stored_numbers) or (
        isinstance(source.date_format, dict) and name in source.date_format
    ):
        return parse_column(name, column.texts, context)
    try:
        # Stored numbers have no notation.
        plain_source = source.model_copy(update={"decimal": None, "thousands": None, "types": {}})
        values = build_column(name, cells, plain_source)
    except MixedColumnError:
        if (values := _merge_text_cells(name, column, context)) is None:
            usage = context.usage.get_column(name)
            texts = trim_values(name, column.texts, source)
            numbers.check_unparsed_numbers(name, texts, usage, is_text_allowed=False)
            if declared_type or usage.has_use(Use.ARITHMETIC, Use.VALUE, Use.DATE_PARSER) or "dates" in kinds:
                raise
            context.add_note(f"{name}: read as text, because it mixes {' and '.join(kinds)}")
            return replace_with_null(column.texts, get_null_markers(name, source) or [])
    if declared_type:
        return build_column(name, values.to_pylist(), plain_source.model_copy(update={"types": source.types}))
    return values


def _merge_text_cells(name: str, column: RawColumn, context: ReadContext) -> pa.Array | None:
    """Parse the text cells as the type of the other cells. Return None if they do not have that type."""
    cells: Sequence[Any] = column.cells or []
    texts = _select_text_cells(column)
    kinds = sample_value_kinds(cells).keys() - {"text"}
    if kinds not in ({"numbers"}, {"dates"}) or any(isinstance(cell, list | dict) for cell in cells):
        return None
    declared_type = "float" if "numbers" in kinds else "datetime"
    if declared_type == "float" and matches_any(texts, rf"{numbers.CODE_PATTERN}|\d{{16,}}|.*\d\s*[\pL%].*"):
        return None
    source = context.source.model_copy(update={"types": {name: declared_type}})
    try:
        parsed = parse_column(name, texts, replace(context, source=source, log=ReadLog())).to_pylist()
    except PipelineError:
        return None
    # Excel converts only the dates that are valid in its own locale, and swaps their day and month.
    may_be_swapped = all(cell.day <= 12 for cell in cells if isinstance(cell, datetime))
    if declared_type == "datetime" and may_be_swapped and not matches_any(texts, r"\d{4}-.*"):
        return None
    if declared_type == "float" and all(value is None or value.is_integer() for value in parsed):
        parsed = [None if value is None else int(value) for value in parsed]
    context.add_note(f"{name}: text cells converted to {kinds.pop()}")
    merged = [value if isinstance(cell, str) else cell for cell, value in zip(cells, parsed, strict=True)]
    return build_column(name, merged, context.source.model_copy(update={"types": {}}))
