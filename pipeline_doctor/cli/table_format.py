"""Formats tables for a terminal or as CSV, escaping control characters and spreadsheet formulas."""

import csv
from collections.abc import Iterator
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, TEXT_TYPE, convert_to_frame
from pipeline_doctor.pipelines.model import escape_unprintable

MAX_DISPLAYED_ROWS = 20
MAX_CELL_CHARACTERS = 60
ROWS_PER_CHUNK = 10_000
FORMULA_PATTERN = r"^(\s*[=@+\-]|[\t\r])"
NUMBER_PATTERN = r"^\s*[+\-]?[0-9.,]*([eE][+\-]?[0-9]+)?%?\s*$"


def _iterate_rows(table: pa.Table) -> Iterator[tuple[object, ...]]:
    """Yield the rows of `table` as Python values, with None for null."""
    unmarked_columns = [
        pc.utf8_ltrim(column, NON_TEXT_MARKER) if column.type == TEXT_TYPE else column for column in table.columns
    ]
    for record_batch in pa.table(unmarked_columns, names=table.column_names).to_batches(ROWS_PER_CHUNK):
        frame = convert_to_frame(pa.table(record_batch))
        yield from frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def format_table(name: str, table: pa.Table) -> str:
    """Format the first `MAX_DISPLAYED_ROWS` rows of `table` in aligned columns, under a heading."""
    rows = [
        [_format_cell(value) for value in row]
        for row in (table.column_names, *_iterate_rows(table.slice(0, MAX_DISPLAYED_ROWS)))
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust if column.type == TEXT_TYPE else str.rjust for column in table.columns]
    lines = [
        "  ".join(align(cell, width) for cell, width, align in zip(row, widths, aligners, strict=True)) for row in rows
    ]
    if len(table) > MAX_DISPLAYED_ROWS:
        lines.append(f"... and {len(table) - MAX_DISPLAYED_ROWS:,} more; --csv prints them all")
    return "\n".join([f"{name}: {len(table):,} rows", *map(str.rstrip, lines)])


def _format_cell(value: object) -> str:
    text = "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
    return escape_unprintable(text if len(text) <= MAX_CELL_CHARACTERS else f"{text[:MAX_CELL_CHARACTERS]}...", keep="")


def escape_formulas(table: pa.Table) -> tuple[pa.Table, int]:
    """Prefix an apostrophe to each text that a spreadsheet would evaluate. Also return the number of such cells."""
    columns = []
    escaped_count = 0
    for column in (pa.chunked_array([table.column_names], TEXT_TYPE), *table.columns):
        if column.type == TEXT_TYPE:
            column = pc.utf8_ltrim(column, NON_TEXT_MARKER)
            is_formula = pc.and_not(
                pc.match_substring_regex(column, FORMULA_PATTERN), pc.match_substring_regex(column, NUMBER_PATTERN)
            )
            escaped_count += pc.sum(is_formula).as_py() or 0
            column = pc.if_else(is_formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)
        columns.append(column)
    return pa.table(columns[1:], names=columns[0].to_pylist()), escaped_count


def format_csv_lines(table: pa.Table) -> Iterator[str]:
    """Yield CSV records without terminators. The writer's terminator stays CRLF so that it quotes both characters."""
    writer = csv.writer(SimpleNamespace(write=lambda line: line.removesuffix("\r\n")))
    yield writer.writerow(table.column_names)
    yield from map(writer.writerow, _iterate_rows(table))
