"""Reads one sheet of an .xlsx workbook."""

import re
import warnings
import zipfile
from contextlib import closing
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import grid
from pipeline_doctor.pipelines.readers.context import RawTable, ReadContext
from pipeline_doctor.pipelines.readers.extra_rows import remove_extra_rows
from pipeline_doctor.pipelines.readers.limits import check_shape, check_size
from pipeline_doctor.pipelines.readers.values import create_raw_column, get_text_size

_ZERO_PADDED_PATTERN = re.compile("0{2,40}")
_FORMAT_LITERAL_PATTERN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?<=[sS])[.,]0+|;.*')
_ESCAPE_PATTERN = re.compile("_x([0-9A-Fa-f]{4})_")


def read_excel(path: Path, context: ReadContext) -> RawTable:
    source = context.source
    context.has_date_cells = True
    with zipfile.ZipFile(path) as archive:
        check_size("bytes", sum(file.file_size for file in archive.infolist()))
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        rows, formulas = _read_sheet(path, context)
        if formulas:
            rows, _ = _read_sheet(path, context, formulas)
    if not rows:
        raise PipelineError("the sheet has no header row; check `sheet` and `header_row`")
    header_index = grid.find_header_index(rows[: grid.SAMPLED_ROWS], context)
    header = grid.name_index_column(rows[header_index].cells, rows[header_index + 1 :], context)
    body = [row.cells for row in rows[header_index + (source.header_row != 0) :]]
    body = body[: grid.count_rows_above_footer(len(body), source)]
    columns = list(zip_longest(*body))
    columns += [(None,) * len(body)] * (len(header) - len(columns))
    positions = grid.map_column_positions(header, [not all(map(grid.is_blank, cells)) for cells in columns], source)
    table = {name: create_raw_column(columns[position]) for name, position in positions.items()}
    header_cells = [header[position] if position < len(header) else None for position in positions.values()]
    return remove_extra_rows(table, header_cells, context)


def _read_sheet(path: Path, context: ReadContext, formulas: set[str] | None = None) -> tuple[list[grid.Row], set[str]]:
    """Return the table's rows and the coordinates of formulas. If `formulas` is given, read their cached results."""
    # Imported lazily: openpyxl is slow to import, and most pipelines have no workbook.
    from pipeline_doctor.pipelines.readers.workbook import open_workbook

    rows: list[grid.Row] = []
    formula_coordinates = set()
    column_count = 0
    text_bytes = 0
    scanned_cell_count = 0
    with path.open("rb") as file, closing(open_workbook(file, data_only=bool(formulas))) as workbook:
        sheet = _select_sheet(workbook, context.source.sheet)
        context.add_note(f"sheet {sheet.title!r}")
        # Some writers record wrong dimensions, which would truncate the table.
        sheet.reset_dimensions()
        for row_number, cells in enumerate(sheet.iter_rows(), 1):
            for cell in cells:
                if cell.data_type == "f":
                    formula_coordinates.add(cell.coordinate)
                elif formulas and cell.value is None and cell.data_type == "n":
                    _check_cached_result(cell, formulas)
                elif cell.data_type == "d" or (cell.data_type == "e" and context.source.null_values is None):
                    _check_date_format(cell)
            row = [_get_cell_value(cell) for cell in cells]
            while row and row[-1] is None:
                row.pop()
            column_count = max(column_count, len(row))
            text_bytes += get_text_size(row)
            scanned_cell_count += len(cells) if rows else 0
            check_shape(row_number - 1, column_count)
            check_size("bytes", text_bytes)
            check_size("cells", scanned_cell_count)
            if grid.is_candidate_row(candidate := grid.Row(row_number, row), context.source):
                rows.append(candidate)
    return rows, formula_coordinates


def _check_cached_result(cell: Any, formulas: set[str]) -> None:
    if getattr(cell, "coordinate", None) in formulas:
        raise PipelineError(f"the formula in {cell.coordinate} has no saved result; open the workbook and save it")


def _select_sheet(workbook: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in workbook.worksheets if name or sheet.sheet_state == "visible"}
    if name is None and len(sheets) == 1:
        return next(iter(sheets.values()))
    if name is None and len(table_sheets := [sheet for sheet in sheets.values() if _has_table(sheet)]) == 1:
        return table_sheets[0]
    if name not in sheets:
        problem = f"there is no sheet {name!r}" if name else "several sheets may hold the table"
        raise PipelineError(f"{problem}; set `sheet` to one of {', '.join(sheets)}")
    return sheets[name]


def _has_table(sheet: Any) -> bool:
    """A sheet of notes has at most one row with several cells."""
    sheet.reset_dimensions()
    rows = islice(sheet.iter_rows(values_only=True), grid.SAMPLED_ROWS)
    return sum(sum(not grid.is_blank(cell) for cell in row) > 1 for row in rows) > 1


def _decode_escapes(text: str) -> str:
    """ECMA-376 writes a UTF-16 code unit as `_xHHHH_`, and a literal `_x` before such digits as `_x005F_x`."""
    code_units = _ESCAPE_PATTERN.sub(lambda match: chr(int(match[1], 16)), text)
    return code_units.encode("utf-16", "surrogatepass").decode("utf-16")


def _check_date_format(cell: Any) -> None:
    """openpyxl reads `#,##0 USD` as a date format, and replaces a number that is no valid date with an error."""
    if cell.data_type == "d":
        is_misread = bool(re.search("[0#]", _FORMAT_LITERAL_PATTERN.sub("", cell.number_format)))
    else:
        is_misread = cell.value == "#VALUE!" and "y" in _FORMAT_LITERAL_PATTERN.sub("", cell.number_format).lower()
    if is_misread:
        raise PipelineError(
            f"cell {cell.coordinate} cannot be read with its format {cell.number_format!r}; format it as General"
        )


def _get_cell_value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str) and "_x" in value:
        return _decode_escapes(value)
    if type(value) is int and value >= 0 and _ZERO_PADDED_PATTERN.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return None if value == "" else value
