"""Render a grade, its faults, and the comparison of expected and actual rows."""

import json
from typing import Any

from htpy import Element, Node, del_, details, div, h3, ins, p, span, summary

from pipeline_doctor.demo.views.action_result import render_cell
from pipeline_doctor.demo.views.components import (
    format_count,
    render_card,
    render_chip,
    render_notice,
    render_table,
    render_tool,
)
from pipeline_doctor.demo.views.task_context import render_inline_code
from pipeline_doctor.schemas import Grade, Observation

LEADING_COLUMN_COUNT = 2
REPAIR_LABELS = {True: ("repaired", "passing"), False: ("not repaired", "failing"), None: ("not confirmed", "major")}

type Review = dict[str, Any] | str
"""The body of `GET /review`, or the reason that it is unavailable."""


def compute_final_statuses(observation: Observation, is_solved: bool, review: Review) -> dict[str, str]:
    """Return the graph's statuses after an episode. In an unsolved one, a stage that passes is only known to run."""
    passing_ids = [name for name, status in observation.stage_statuses.items() if status == "PASSING"]
    statuses = {} if is_solved else dict.fromkeys(passing_ids, "runs")
    if isinstance(review, dict):
        statuses |= {fault["stage_id"]: "repaired" for fault in review["faults"] if fault["repaired"]}
        statuses |= {table["name"]: "differs" for table in review["tables"] if not table["same"]}
        statuses |= {fault["stage_id"]: "faulty" for fault in review["faults"] if not fault["repaired"]}
    return statuses


def _render_fault_kinds(fault_kinds: list[str] | None) -> Element:
    chips = [render_chip(kind.replace("_", " "), "fault") for kind in dict.fromkeys(fault_kinds or ())]
    empty_label = "Faults are withheld." if fault_kinds is None else "No fault was injected."
    return div(".chips")[span(".muted")["Faults" if chips else empty_label], chips]


def _render_fault(fault: dict[str, Any]) -> Element:
    return div(".fault-review")[
        div(".chips")[
            render_chip(*REPAIR_LABELS[fault["repaired"]]),
            render_tool(fault["stage_id"], table=fault["stage_id"]),
            span(".muted")[fault["kind"].replace("_", " ")],
        ],
        p[render_inline_code(fault["summary"])],
    ]


def render_similarity(grade: Grade) -> Element:
    return details(".section")[
        summary["Similarity to the expected tables"],
        p(".muted")[
            f"Rows {grade.output_row_score:.0%}, columns {grade.column_match:.0%}, stages {grade.stage_pass_rate:.0%}. "
            "These include what was right from the start. The score counts only what was repaired."
        ],
    ]


def render_grade(is_solved: bool, score: float, fault_kinds: list[str] | None, review: Review, *extra: Node) -> Element:
    faults = [] if isinstance(review, str) else review["faults"]
    return render_card(
        "Grade on hidden batches",
        div(".headline")[h3["Solved" if is_solved else "Not solved"], span(".figure")[f"{score:.2f}"]],
        [_render_fault(fault) for fault in faults] or _render_fault_kinds(fault_kinds),
        extra,
        css_class="grade-card solved" if is_solved else "grade-card",
    )


def _format_value(value: Any) -> str:
    if value is None:
        return "NaN"
    return f"{value:.15g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _render_rows(label: str, table: dict[str, Any] | None, other: dict[str, Any] | None, unmatched_class: str) -> Node:
    """Render `table`, highlighting the columns and rows that `other` lacks. Unmatched rows come first."""
    if table is None:
        return render_notice("The pipeline made no such table.", "bad")
    unmatched_columns = set(table["columns"]) - set(other["columns"] if other else ())
    header = [span(class_={"null": name in unmatched_columns})[name] for name in table["columns"]]
    rows = [
        [span(class_={unmatched_class: index < table["unmatched"]})[render_cell(_format_value(value))] for value in row]
        for index, row in enumerate(table["rows"])
    ]
    caption = f"{label}: {format_count(table['row_count'], 'row')}"
    if table["unmatched"]:
        caption += f", {table['unmatched']:,} unmatched"
    if len(rows) < table["row_count"]:
        caption += f"; {len(rows)} shown"
    return [div(".muted")[caption], render_table(header, rows, "short")]


def _render_changed_rows(changed_rows: list[dict[str, Any]]) -> Node:
    if not changed_rows:
        return None
    names = [
        name
        for index, name in enumerate(changed_rows[0]["expected"])
        if index < LEADING_COLUMN_COUNT or any(name in row["actual"] for row in changed_rows)
    ]
    rows: list[list[Node]] = [
        [
            [del_[_format_value(row["actual"][name])], " ", ins[_format_value(value)]]
            if name in row["actual"]
            else _format_value(value)
            for name, value in row["expected"].items()
            if name in names
        ]
        for row in changed_rows
    ]
    caption = div(".muted")["Differing cells of the most similar rows: ", del_["actual"], " ", ins["expected"]]
    return [caption, render_table(names, rows)]


def render_review(review: Review) -> Node:
    if isinstance(review, str):
        return render_card("Expected against actual", p(".muted")[f"Not shown: {review}."])
    tables = sorted(review["tables"], key=lambda table: table["same"])
    sections = [
        details(".section", open=table is tables[0])[
            summary[
                table["name"], render_chip("matches", "passing") if table["same"] else render_chip("differs", "failing")
            ],
            div(".stack")[
                _render_changed_rows(table["changed_rows"]),
                _render_rows("Expected", table["expected"], table["actual"], "missing"),
                not table["same"] and _render_rows("Actual", table["actual"], table["expected"], "extra"),
            ],
        ]
        for table in tables
    ]
    return render_card("Expected against actual", sections, aside=span(".muted")["visible batch"]) if tables else None
