"""Render the result of an action, with its sample rows and column profiles as tables."""

import re
from itertools import batched

from htpy import Element, Node, code, details, div, pre, span, summary

from pipeline_doctor.demo.views.components import render_table
from pipeline_doctor.schemas import TablePreview

STATUS_PATTERN = re.compile(r"\b(PASSING|FAILING|SKIPPED)\b")
DIFFERENCE_PATTERN = re.compile(
    r"^Columns: (.*?)(?: \(\d+ more omitted\))?\n((?:(?:Rows only in the \w+: [\d,]+|  .*)(?:\n|\Z))+)", re.MULTILINE
)
"""The header and the rows that `compare_reference` prints for one table."""
CODE_FENCE_PATTERN = re.compile(r"^```\w*\n(.*?)\n```$\n?", re.MULTILINE | re.DOTALL)
CELL_PATTERN = re.compile(r'(?:^  | \| )("(?:[^"\\]|\\.)*"|.*?)(?= \| |$)')


def render_cell(value: str) -> Element:
    """Render a formatted `value`, in which a string is JSON-quoted and null is `NaN`."""
    return span(class_="null" if value == "NaN" else "string" if value.startswith('"') else "number")[value]


def render_rows(table: TablePreview) -> Element:
    return render_table(table.columns, ([*map(render_cell, row)] for row in table.rows))


def render_action_result(text: str, table: TablePreview | None, table_tool: Node = None) -> Node:
    """Render `Observation.last_action_result` and `Observation.last_action_table`."""
    if table is None:
        return _render_text(text)
    # The text before the caption is printed output, then an optional table name on the caption's line.
    printed_output, _, name_prefix = text.rpartition(f"{table.caption}\n")[0].rpartition("\n")
    profile_rows = [
        (profile.name, profile.dtype, f"{profile.null_count:,}", f"{profile.distinct_count:,}", profile.summary)
        for profile in table.profiles
    ]
    return [
        _render_text(printed_output),
        div(".table-head")[div(".muted")[name_prefix, table.caption], table_tool],
        render_rows(table),
        render_table(("column", "type", "null", "distinct", "values"), profile_rows) if profile_rows else None,
        details(".section")[summary["As the agent sees it"], _render_text(text)],
    ]


def _render_reference_comparison(text: str) -> Node:
    """Render the result of `compare_reference`, with its differing rows as tables."""
    first_text, *segments = DIFFERENCE_PATTERN.split(text)
    nodes = [_render_text(first_text)]
    for header, body, following_text in batched(segments, 3, strict=True):
        for block in re.split(r"\n(?=Rows only)", body.rstrip("\n")):
            caption, *lines = block.split("\n")
            rows = [[*map(render_cell, CELL_PATTERN.findall(line))] for line in lines]
            nodes += [div(".muted")[caption], render_table(header.split(" | "), rows)]
        nodes.append(_render_text(following_text))
    return nodes


def _render_search_matches(text: str) -> Node:
    lines = (line.partition(": ") for line in text.splitlines())
    return [div[code[location], pre(".output")[match]] if match else div[location] for location, _, match in lines]


def _render_stage_listing(text: str) -> Node:
    segments = CODE_FENCE_PATTERN.split(text)
    return [pre(".code")[segment] if index % 2 else _render_text(segment) for index, segment in enumerate(segments)]


def _render_text(text: str) -> Node:
    segments = [
        span(class_=["status", segment.lower()])[segment] if index % 2 else segment
        for index, segment in enumerate(STATUS_PATTERN.split(text))
    ]
    return pre(".output")[segments] if text else None


TEXT_RESULT_RENDERERS = {
    "compare_reference": _render_reference_comparison,
    "search": _render_search_matches,
    "read_stages": _render_stage_listing,
}
"""By action type, for the results whose text has a structure."""
