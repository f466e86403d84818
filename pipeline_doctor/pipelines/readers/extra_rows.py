"""Removes the rows of a CSV or Excel table that are not data: units, repeated headers, notes and totals."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import RawTable, ReadContext
from pipeline_doctor.pipelines.readers.grid import is_blank
from pipeline_doctor.pipelines.readers.parsing import SAMPLED_ROWS, trim_values
from pipeline_doctor.pipelines.readers.text_arrays import matches_all
from pipeline_doctor.pipelines.readers.totals import find_total_rows

NOTE_PATTERN = re.compile(
    r"```|# |\*+ ?\w|\(?\d+ (?:rows?|records?)\b|(?:sources?|notes?):|(?:generated|exported|printed)\b|end of\b",
    re.IGNORECASE,
)
_UNIT_PATTERN = re.compile(r"[(\[].*[)\]]|[^\d\s]{1,10}[23]?")
_MAX_NOTE_ROWS = 10
_MAX_FOOTER_ROWS = 3
_MIN_ROWS_ABOVE_FOOTER = 3
_MAX_LISTED_ROWS = 5


def remove_extra_rows(table: RawTable, header: Sequence[Any], context: ReadContext) -> RawTable:
    """`header` has the header's cell for each column of `table`."""
    if not table:
        return table
    source = context.source
    # A stage that drops trailing rows by position must receive them, or it would drop data instead.
    footer_row_count = max((stage.dropped_last_row_count for stage in context.usage.stages), default=0)
    if source.header_row != 0:
        table = _drop_rows(table, _find_repeated_headers(table, header), "repeated header", context)
    if source.header_row is None:
        table = _drop_rows(table, _find_units_row(table, context), "units", context)
    if source.footer_rows is None:
        note_rows = [index for index in _find_note_rows(table) if index < _count_rows(table) - footer_row_count]
        table = _drop_rows(table, note_rows, "note", context)
    if source.total_rows == "drop" or (source.total_rows is None and source.footer_rows != 0):
        end_index = _count_rows(table) - (0 if source.total_rows else footer_row_count)
        total_rows = [index for index in find_total_rows(table, context) if index < end_index]
        table = _drop_rows(table, total_rows, "total", context)
    if source.footer_rows is None and not footer_row_count:
        _check_last_rows(table)
    return table


def _drop_rows(table: RawTable, row_indices: list[int], kind: str, context: ReadContext) -> RawTable:
    if not row_indices:
        return table
    row_numbers = ", ".join(str(index + 1) for index in row_indices[:_MAX_LISTED_ROWS])
    remainder = f" and {len(row_indices) - _MAX_LISTED_ROWS:,} more" if len(row_indices) > _MAX_LISTED_ROWS else ""
    context.add_note(f"{kind} left out: data row {row_numbers}{remainder}")
    return {name: column.drop_rows(row_indices) for name, column in table.items()}


def _count_rows(table: RawTable) -> int:
    return len(next(iter(table.values())).texts)


def _list_cells(table: RawTable, row_index: int) -> dict[str, str]:
    """Return the trimmed non-blank cells of a row, by column."""
    cells = {name: column.texts[row_index].as_py() for name, column in table.items()}
    return {name: cell.strip() for name, cell in cells.items() if not is_blank(cell)}


def _find_repeated_headers(table: RawTable, header: Sequence[Any]) -> list[int]:
    """In a table of one column, a repeated header cannot be told from a value."""
    labels = ["" if cell is None else str(cell).strip() for cell in header]
    if len(table) < 2:
        return []
    # The last column is searched, because concatenated files leave a byte order mark in the first.
    last_texts = next(reversed(table.values())).texts
    spellings = pa.array([str(header[-1]), labels[-1], labels[-1].upper(), labels[-1].lower()], last_texts.type)
    row_indices = pc.indices_nonzero(pc.is_in(last_texts, spellings))
    for column, label in zip(table.values(), labels, strict=True):
        cells = pc.utf8_lower(pc.utf8_trim(column.texts.take(row_indices), ' \ufeff"'))
        row_indices = row_indices.filter(pc.equal(cells, label.lower()))
    return row_indices.to_pylist()


def _find_units_row(table: RawTable, context: ReadContext) -> list[int]:
    """A second header row would make every numeric column text."""
    if _count_rows(table) < 3:
        return []
    cells = _list_cells(table, 0)
    if any(re.match(r"[+-]?\d", cell) for cell in cells.values()):
        return []
    numeric_names = []
    for name in cells:
        values = trim_values(name, table[name].texts[:SAMPLED_ROWS], context.source)
        if (
            values[0].is_valid
            and name not in context.source.types
            and values.null_count < len(values) - 1
            and not re.search(r"\d.*\d|^\W*\d", cells[name])
            and matches_all(values[1:], r"[+-]?\d[\d.,]*")
        ):
            numeric_names.append(name)
    if not numeric_names:
        return []
    has_only_units = all(
        _UNIT_PATTERN.fullmatch(cell) and (name in numeric_names or cell[0] in "([-") for name, cell in cells.items()
    )
    if has_only_units and (len(cells) < len(table) or all(cell[0] in "([-" for cell in cells.values())):
        return [0]
    name = numeric_names[0]
    raise PipelineError(
        f"column {name!r} has {cells[name][:40]!r} above its numbers, like a row of units or a header below a title; "
        "set `header_row` to that row, with `names` if it has units, or to the header's own row if it is data"
    )


def _find_note_rows(table: RawTable) -> list[int]:
    row_count = _count_rows(table)
    row_indices: list[int] = []
    for row_index in range(row_count - 1, max(row_count - _MAX_NOTE_ROWS, 0), -1):
        cells = _list_cells(table, row_index)
        if len(table) < 2 or cells.keys() != {next(iter(table))} or not NOTE_PATTERN.match("".join(cells.values())):
            break
        row_indices.insert(0, row_index)
    return row_indices


def _check_last_rows(table: RawTable) -> None:
    """Reject a last row with a single text, if it is the first with nulls in several columns."""
    row_count = _count_rows(table)
    for row_index in range(max(row_count - _MAX_FOOTER_ROWS, _MIN_ROWS_ABOVE_FOOTER), row_count):
        cells = _list_cells(table, row_index)
        if len(cells) != 1 or re.fullmatch(r"[+-]?[\d.]+", text := next(iter(cells.values()))):
            continue
        if sum(not column.texts[:row_index].null_count for name, column in table.items() if name not in cells) > 1:
            raise PipelineError(
                f"data row {row_index + 1} contains only {text[:40]!r} and looks like a footer; set `footer_rows` to "
                f"{row_count - row_index} to end the table above it, or to 0 if it is data"
            )
