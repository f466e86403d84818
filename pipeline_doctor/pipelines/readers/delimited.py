"""Reads CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import grid
from pipeline_doctor.pipelines.readers.context import RawColumn, RawTable, ReadContext
from pipeline_doctor.pipelines.readers.extra_rows import NOTE_PATTERN, remove_extra_rows
from pipeline_doctor.pipelines.readers.limits import LIMITS, check_shape, check_size
from pipeline_doctor.pipelines.readers.text import read_utf8

_SEPARATORS = ",;\t|"
_MAX_SNIFFED_CHARACTERS = 2**15
_SCANNED_BYTES = 2**18
"""A block that fits in the CPU cache."""
_DECIMAL_COMMA_COLUMN_PATTERN = re.compile(r"(?=(?s:.*),)[^,;\t|\r\n]+(?:[\r\n]++-?[\d.]++(?:,\d++)?)+\s*")
"""A file of one column has no separator to sniff, only its decimal commas."""
_SEPARATOR_LINE_PATTERN = re.compile(rb'"?sep=([\t!#-~])"?(?=[\r\n])')


def read_delimited(path: Path, context: ReadContext, default_separator: str) -> RawTable:
    source = context.source
    data = read_utf8(path, context)
    separator = source.separator
    if match := _SEPARATOR_LINE_PATTERN.match(data):
        separator = separator or match[1].decode()
        data = data[match.end() :]  # The line stays, blank, so that line numbers are unchanged.
    context.separator = separator = separator or _sniff_separator(data, source, default_separator)
    context.add_note(f"separator {separator!r}")
    candidates = (row for row in _iterate_rows(data, separator) if grid.is_candidate_row(row, source))
    if not (rows := list(islice(candidates, grid.SAMPLED_ROWS))):
        raise PipelineError("it has no header row" + ("; check `header_row`" if source.header_row else ""))
    header_index = grid.find_header_index(rows, context)
    header = rows[header_index].cells
    is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    has_spaced_quotes = is_spaced and f'{separator} "'.encode() in data
    if has_spaced_quotes:
        data = _remove_initial_spaces(data, separator)
        header = next(row.cells for row in _iterate_rows(data, separator) if row.number == rows[header_index].number)
    header = grid.name_index_column(header, rows[header_index + 1 :], context)
    check_size("columns", len(header))
    body_rows = rows[header_index + (source.header_row != 0) :]
    body = _read_body(data, separator, len(header), body_rows[0].number if body_rows else None, context)
    check_shape(body.num_rows, body.num_columns)
    columns = [column.combine_chunks() for column in _drop_blank_rows(body).columns]
    if is_spaced and not has_spaced_quotes:
        stripped = [pc.replace_substring_regex(column, "^ ", "") for column in columns[1:]]
        columns[1:] = [pc.if_else(pc.equal(column, ""), None, column) for column in stripped]
    names = source.names or header
    has_data = [
        bool((index < len(names) and names[index].strip()) or pc.any(_mask_non_blank(column)).as_py())
        for index, column in enumerate(columns)
    ]
    positions = grid.map_column_positions(header, has_data, source)
    table = {name: RawColumn(columns[position]) for name, position in positions.items()}
    return remove_extra_rows(table, [header[position] for position in positions.values()], context)


def _sniff_separator(data: bytes, source: Source, default_separator: str) -> str:
    # Imported lazily: it is slow to import, and a pipeline may have no delimited file.
    import clevercsv

    first_index = max((source.header_row or 0) - 1, 0)
    lines = list(islice(_open_text_stream(data), first_index, first_index + grid.SAMPLED_ROWS))
    sample = "".join(lines)[:_MAX_SNIFFED_CHARACTERS]
    if _DECIMAL_COMMA_COLUMN_PATTERN.fullmatch(sample):
        return ";"
    candidates = [separator for separator in _SEPARATORS if separator in sample]
    if set(candidates) <= {default_separator} or (default_separator == "\t" and "\t" in sample):
        return default_separator
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    separator = (dialect and dialect.delimiter) or default_separator
    # The sniffer also scores characters inside the values, but a separator occurs in the header too.
    first_line = next(line for line in [*lines, separator] if line.strip())
    if separator in first_line or separator == default_separator:
        return separator
    rows = [cells for cells in csv.reader(lines, delimiter=default_separator) if "".join(cells).strip()]
    is_rectangular = len({len(cells) for cells in rows}) == 1
    has_blank_line = any(not line.strip() for line in lines[:-1])
    has_number = re.search(rf'(?m)(?:^|{re.escape(separator)})"?-?\d[\d.]*"?(?:{re.escape(separator)}|\r?$)', sample)
    has_label_line = not re.search(r"\d", next(line for line in lines if separator in line))
    has_title = default_separator not in first_line and (" " in first_line.strip() or (has_label_line and has_number))
    return default_separator if is_rectangular and not (has_blank_line or has_title) else separator


def _mask_non_blank(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.not_equal(pc.utf8_trim_whitespace(column), "").fill_null(False)


def _drop_blank_rows(body: pa.Table) -> pa.Table:
    """Each column is examined only in the rows that are blank so far."""
    row_indices = pc.indices_nonzero(pc.invert(_mask_non_blank(body.column(0))))
    for column in body.columns[1:]:
        if not len(row_indices):
            return body
        row_indices = row_indices.filter(pc.invert(_mask_non_blank(column.take(row_indices))))
    is_kept = np.ones(body.num_rows, bool)
    is_kept[row_indices.to_numpy()] = False
    return body.filter(is_kept)


def _remove_initial_spaces(data: bytes, separator: str) -> bytes:
    """Rewrite `a, "b"` as `a,"b"`. Arrow would keep these quotes as text."""
    output = io.StringIO()
    rows = _iterate_rows(data, separator, skip_initial_space=True)
    csv.writer(output, delimiter=separator).writerows(row.cells for row in rows)
    return output.getvalue().encode()


def _open_text_stream(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _iterate_rows(data: bytes, separator: str, *, skip_initial_space: bool = False) -> Iterator[grid.Row]:
    """Unlike Arrow, reject malformed quoting."""
    stream = _open_text_stream(data)
    row_length = 0
    line = 1

    def read_lines() -> Iterator[str]:
        nonlocal row_length
        while text := stream.readline(LIMITS["characters in a row"] + 1):
            row_length += len(text)
            check_size("characters in a row", row_length)
            yield text

    reader = csv.reader(read_lines(), delimiter=separator, strict=True, skipinitialspace=skip_initial_space)
    try:
        for cells in reader:
            yield grid.Row(line, cells)
            row_length = 0
            line = reader.line_num + 1
    except csv.Error as error:
        raise PipelineError(f"line {line}: {error}; check `separator`, and that every quote is closed") from None


def _has_regular_quotes(data: bytes, separator: str) -> bool:
    """Return whether the quotes pair up, each pair starting and ending a field or forming an escaped quote."""
    if b'"' not in data:
        return True
    byte_values = np.frombuffer(data, np.uint8)
    boundaries = f'{separator}"\r\n'.encode()
    parity = 0
    for start in range(0, len(data), _SCANNED_BYTES):
        positions = np.flatnonzero(byte_values[start : start + _SCANNED_BYTES] == ord('"'))
        positions[parity::2] += start - 1
        positions[1 - parity :: 2] += start + 1
        if byte_values.take(positions, mode="clip").tobytes().translate(None, boundaries):
            return False
        parity = (parity + len(positions)) % 2
    return not parity


def _read_body(
    data: bytes, separator: str, column_count: int, first_line: int | None, context: ReadContext
) -> pa.Table:
    """Read the cells from `first_line` up to the footer, as text."""
    source = context.source
    names = [str(position) for position in range(column_count)]
    empty_table = pa.table({name: pa.array([], pa.large_string()) for name in names})
    if first_line is None:
        return empty_table

    def iterate_body_rows() -> Iterator[grid.Row]:
        return (
            row for row in _iterate_rows(data, separator) if row.number >= first_line and "".join(row.cells).strip()
        )

    def find_end_line() -> int | None:
        """Check the number of fields in each row. Return the first line of the footer or of the trailing notes."""
        shapes = [(row.number, len(row.cells), bool(NOTE_PATTERN.match(row.cells[0]))) for row in iterate_body_rows()]
        row_count = grid.count_rows_above_footer(len(shapes), source)
        while source.footer_rows is None and row_count and shapes[row_count - 1][1:] == (1, True) and column_count > 1:
            row_count -= 1
            context.add_note(f"note left out: line {shapes[row_count][0]}")
        for line, field_count, _ in shapes[:row_count]:
            if field_count != column_count:
                raise PipelineError(
                    f"line {line} has {field_count} fields, but the header has {column_count}; "
                    f"{grid.HEADER_ROW_HINT}; for notes under the table, set `footer_rows`; "
                    "otherwise check `separator` or correct that line"
                )
        return shapes[row_count][0] if row_count < len(shapes) else None

    def parse_lines(end_line: int | None) -> pa.Table:
        start = _get_line_offset(data, first_line)
        end = len(data) if end_line is None else _get_line_offset(data, end_line)
        if start == end:
            return empty_table
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[start:end]),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                invalid_row_handler=lambda row: "error" if row.text.strip(f'{separator} \t"') else "skip",
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    if not source.footer_rows and _has_regular_quotes(data, separator):
        with suppress(pa.ArrowInvalid):  # Arrow's error has no line number.
            return parse_lines(None)
    return parse_lines(find_end_line())


def _get_line_offset(data: bytes, line: int) -> int:
    return sum(len(text.encode()) for text in islice(_open_text_stream(data), line - 1))
