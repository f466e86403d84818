"""Locates the header in the cell grid of a CSV file or a worksheet, and names the columns."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import ReadContext

HEADER_ROW_HINT = "if the header is further down, set `header_row`"
SAMPLED_ROWS = 50
_DATA_PATTERN = re.compile(r"[+-]?\d[\d.,:/ T-]*")
_VALUE_PATTERN = re.compile(r"[^\w\s]{0,2} ?\d[\d.,:/ T-]*[^\w\s]?")
_TITLE_PATTERN = re.compile(
    r"(?i)\b(?:(?:19|20)\d\d|page \d+|report|list|confidential|internal|draft|export(?:ed)?|generated|printed)\b"
)
_COMMON_NAME_PATTERN = re.compile(
    r"(?i)(?:.*[ _])?(?:id|name|code|date|day|month|year|time|type|status|category|role|title|department|dept|team"
    r"|shop|store|city|country|region|state|address|email|phone|customer|employee|manager|product|item|sku|description"
    r"|notes?|amount|price|cost|quantity|qty|value|count|number)"
)


class Row(NamedTuple):
    number: int
    """1-based; a line number in a delimited file."""
    cells: Sequence[Any]

    @property
    def labels(self) -> dict[int, str]:
        """The trimmed text of each non-blank cell, by column index."""
        return {index: str(cell).strip() for index, cell in enumerate(self.cells) if not is_blank(cell)}


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_candidate_row(row: Row, source: Source) -> bool:
    """Return whether `row` is not blank and not above the declared `header_row`."""
    return row.number >= (source.header_row or 0) and not all(map(is_blank, row.cells))


def find_header_index(rows: Sequence[Row], context: ReadContext) -> int:
    """Return the index of the header among the first candidate `rows`. The rows above it are titles."""
    if context.source.header_row is not None:
        return 0
    index = _skip_partial_rows(rows, context)
    # A stage that drops leading rows, such as the header below a title, expects the first row to be the header.
    may_have_title = not context.source.names and not any(stage.drops_first_rows for stage in context.usage.stages)
    while may_have_title and index + 2 < len(rows) and _is_full_title(rows[index:], context):
        index += 1
    if index:
        context.add_note(f"header in row {rows[index].number}")
    return index


def _is_label_row(row: Row) -> bool:
    labels = row.labels.values()
    return len(set(labels)) == len(labels) and not any(map(_VALUE_PATTERN.fullmatch, labels))


def _find_value_columns(rows: Sequence[Row]) -> set[int]:
    """Return the columns in which every non-blank cell of `rows` is a number or a date."""
    cells = [item for row in rows for item in row.labels.items()]
    text_columns = {index for index, text in cells if not _VALUE_PATTERN.fullmatch(text)}
    return {index for index, _ in cells} - text_columns


def _skip_partial_rows(rows: Sequence[Row], context: ReadContext) -> int:
    """Skip titles, export details and group headings, which leave some of the table's columns blank."""
    labels = [row.labels for row in rows]
    for index, row in enumerate(rows):
        data_columns = {column for below in labels[index + 1 :] for column in below}
        if not data_columns <= labels[index].keys():
            continue
        if not index or not data_columns or not _is_label_row(row):
            return 0
        is_title = all(len(above) == 1 and min(above) <= min(labels[index]) for above in labels[:index])
        has_evidence = _find_value_columns(rows[index + 1 :]) or _count_common_names(row) > 1
        has_evidence = has_evidence or context.usage.count_read_names(labels[index].values()) > 0
        is_narrower = all(len(above) < len(labels[index]) for above in labels[:index])
        return index if is_narrower and (is_title or has_evidence) else 0
    return 0


def _count_common_names(row: Row) -> int:
    return sum(bool(_COMMON_NAME_PATTERN.fullmatch(label)) for label in row.labels.values())


def _is_full_title(rows: Sequence[Row], context: ReadContext) -> bool:
    """Return whether the first row is a title with a text in every column. Raise `PipelineError` if it may be one."""
    first, second, *body = rows
    if len(second.labels) < max(len(first.labels), 2) or not _is_label_row(second):
        return False
    if context.usage.count_read_names(first.labels.values()):
        return False
    if context.usage.count_read_names(second.labels.values()):
        return True
    has_title_words = any(map(_TITLE_PATTERN.search, first.labels.values()))
    has_more_names = _count_common_names(second) > _count_common_names(first)
    if has_title_words and has_more_names:
        return True
    has_only_names = not _count_common_names(first) and 2 * _count_common_names(second) > len(second.labels)
    is_lowercase = all(label.islower() for label in second.labels.values())
    has_own_style = is_lowercase and not any(all(map(str.islower, row.labels.values())) for row in body)
    has_phrase = any(" " in label for label in first.labels.values())
    if has_only_names or (has_own_style and (has_title_words or has_phrase) and not _count_common_names(first)):
        raise PipelineError(
            f"row {first.number} may be a title above the header in row {second.number}; set `header_row` to "
            f"{first.number} or {second.number}"
        )
    return False


def name_index_column(header: Sequence[Any], body: Sequence[Row], context: ReadContext) -> Sequence[Any]:
    """pandas writes its row index as a first column without a name."""
    first_cells = [row.labels.get(0, "") for row in body[:SAMPLED_ROWS]]
    is_index = first_cells[:1] in (["0"], ["1"]) and all(map(str.isdecimal, first_cells))
    if context.source.names or not is_blank(header[0]) or not is_index or "index" in header:
        return header
    context.add_note("unnamed first column named index")
    return ["index", *header[1:]]


def map_column_positions(header: Sequence[Any], has_data: Sequence[bool], source: Source) -> dict[str, int]:
    """Return each column's position by name. Unnamed columns are dropped if `has_data` is False for them."""
    names = ["" if cell is None else str(cell).strip() for cell in source.names or header]
    if source.header_row == 0 and not source.names:
        raise PipelineError("`header_row: 0` needs `names`, a list of column names")
    if source.names and (len(names) > len(has_data) or any(has_data[len(names) :])):
        raise PipelineError(f"`names` lists {len(names)} columns, but there are {len(has_data)}")
    names += [""] * (len(has_data) - len(names))
    positions: dict[str, int] = {}
    for position, name in enumerate(names):
        if name in positions or (not name and has_data[position]):
            problem = f"repeats the name {name[:40]!r}" if name else "has no name"
            raise PipelineError(f"column {position + 1} {problem}; {HEADER_ROW_HINT}; otherwise list all in `names`")
        if name:
            positions[name] = position
    if source.header_row is None:
        for cell in header:
            if _DATA_PATTERN.fullmatch(str(cell).strip()):
                raise PipelineError(
                    f"the header contains {str(cell)[:40]!r}, which looks like data; set `header_row` to the header's "
                    "row, or to 0 with `names` if there is none"
                )
    return positions


def count_rows_above_footer(row_count: int, source: Source) -> int:
    return max(row_count - (source.footer_rows or 0), 0)
