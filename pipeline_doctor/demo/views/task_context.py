"""Render the ticket, the documents and the findings of an observation."""

import re
from itertools import groupby
from typing import Any

from htpy import Element, Node, code, details, div, li, p, pre, span, summary, ul

from pipeline_doctor.demo.views.components import render_bar, render_card, render_chip, render_notice, render_table
from pipeline_doctor.schemas import Findings, Observation

SOFT_LINE_BREAK_PATTERN = re.compile(r"\n +(?=[^ -])|(?<![.:!?\n])\n(?! *- |\n)")
"""A line break in the middle of a sentence or of a list item."""
CUSTOM_RENDERED_FINDINGS = {"severity", "quality", "schema_expected", "schema_actual", "issue_registry"}


def render_inline_code(text: str) -> Node:
    """Render backtick spans in `text` as code. No other markup is interpreted."""
    segments = text.split("`")
    return (
        [code[segment] if index % 2 else segment for index, segment in enumerate(segments)]
        if len(segments) % 2
        else text
    )


def render_prose(text: str) -> Element:
    return div(".prose")[
        [
            ul[[li[render_inline_code(line[2:])] for line in lines]]
            if is_list
            else [p[render_inline_code(line)] for line in lines if line]
            for is_list, lines in groupby(
                SOFT_LINE_BREAK_PATTERN.sub(" ", text).splitlines(), lambda line: line.startswith("- ")
            )
        ]
    ]


def _render_section(heading: str, body: Node, count: int | None = None, is_expanded: bool = False) -> Element:
    return details(".section", open=is_expanded)[summary[heading, span(".count")[count] if count else None], body]


def _render_schemas(observation: Observation) -> Node:
    tables = []
    for name, expected in (observation.schema_expected or {}).items():
        actual = (observation.schema_actual or {}).get(name, {})
        rows = []
        for column in expected | actual:
            expected_type = expected.get(column, "absent")
            actual_type = actual.get(column, "absent")
            rows.append((column, expected_type, span(class_={"null": expected_type != actual_type})[actual_type]))
        tables.append(render_table((name, "expected", "actual"), rows))
    return _render_section("Schema", tables) if tables else None


def _render_finding(name: str, value: Any) -> Element:
    heading = name.replace("_", " ").capitalize()
    if isinstance(value, list):
        body = div(".prose")[ul[[li[render_inline_code(str(item))] for item in value]] if value else p["None."]]
        return _render_section(heading, body, len(value), is_expanded=True)
    return _render_section(heading, pre(".output")[str(value)], is_expanded=True)


def render_stage_errors(observation: Observation, stage_id: str) -> Node:
    errors = (result.error for result in observation.stage_results if result.stage_id == stage_id)
    return [render_notice(error, "bad") for error in errors if error]


def render_columns(observation: Observation, name: str) -> Node:
    table = observation.tables.get(name)
    names = [span[column, " ", span(".muted")[dtype]] for column, dtype in table.columns.items()] if table else []
    return div(".columns")[code[name], names] if table else None


def render_findings(observation: Observation) -> Node:
    duplicated_fields = {"detected_issues"} if observation.issue_registry else set()
    generic_findings = observation.model_dump(
        include=set(Findings.model_fields) - CUSTOM_RENDERED_FINDINGS - duplicated_fields, exclude_none=True
    )
    issues = [
        li[
            render_chip("resolved", "passing") if issue.resolved else render_chip(issue.severity, issue.severity),
            " ",
            code[".".join(filter(None, (issue.table, issue.column)))],
            " ",
            render_inline_code(issue.description),
        ]
        for issue in observation.issue_registry or ()
    ]
    quality_meters = [
        [span[name], render_bar(score), span[f"{score:.1%}"]] for name, score in observation.quality or ()
    ]
    sections = [
        div(".meters")[quality_meters] if quality_meters else None,
        *(_render_finding(name, value) for name, value in generic_findings.items()),
        _render_section("Issue registry", div(".prose")[ul(".bare")[issues]], len(issues), is_expanded=True)
        if issues
        else None,
        _render_schemas(observation),
    ]
    return render_card("Findings", sections) if any(sections) else None


def render_task_context(observation: Observation) -> Element:
    severity = render_chip(observation.severity, "failing") if observation.severity else None
    findings = render_findings(observation)
    expanded_title = "Business rules" if "Business rules" in observation.documents else "Published tables"
    documents = [
        _render_section(title, render_prose(text), is_expanded=not findings and title == expanded_title)
        for title, text in observation.documents.items()
    ]
    return div(".stack.task-context")[
        render_card("Ticket", render_prose(observation.ticket), aside=severity, css_class="ticket"),
        findings,
        render_card("Documents", documents),
    ]
