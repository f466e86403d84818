"""Renders observations as prompt text."""

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.schemas import (
    MAX_EXPANDED_STAGES,
    PUBLISHED_TABLES_TITLE,
    RULES_TITLE,
    SOURCES_TITLE,
    Issue,
    Observation,
    StageDefinition,
    StageResult,
    TableSummary,
)

__all__ = ["render"]

DETECTED_ISSUES_TITLE = "Detected issues"
TABLE_DOCUMENT_TITLES = (PUBLISHED_TABLES_TITLE, SOURCES_TITLE, RULES_TITLE)
CATALOGUE_INTRODUCTION = (
    "Code, columns, table documentation and business rules are not shown: get them with read_stages, or find text in "
    "them with search. Each line is `stage(inputs) row count`, in run order. * marks a published table. A stage is "
    "PASSING unless marked."
)
MAX_CATALOGUE_ERRORS = 8
MAX_CATALOGUE_ERROR_LENGTH = 160


def render(observation: Observation, previous: Observation | None = None) -> str:
    """Return the whole of `observation` as text or, given `previous`, only what has changed."""
    sections = _render_full(observation) if previous is None else _render_changes(observation, previous)
    return "\n\n".join(filter(None, [*sections, _render_status_line(observation)]))


def _render_status_line(observation: Observation) -> str:
    parts = [f"Step {observation.step_count} of {observation.max_steps}."]
    if observation.current_score is not None:
        parts.append(f"Score {observation.current_score:.3f}.")
    if observation.penalties:
        parts.append(f"Penalties {observation.penalties:.3f}.")
    if observation.cost_budget is not None:
        parts.append(f"Cost {observation.cost_used:g} of {observation.cost_budget:g}.")
    if observation.rows_to_come:
        parts.append(f"{observation.rows_to_come} rows have not arrived yet.")
    if observation.done:
        parts.append("The episode is over.")
    return " ".join(parts)


def _render_full(observation: Observation) -> list[str]:
    derived_names = {*observation.stage_statuses, *(stage.table for stage in observation.pipeline_stages)}
    sources = {name: table for name, table in observation.tables.items() if name not in derived_names}
    is_large = len(observation.pipeline_stages) > MAX_EXPANDED_STAGES and "read_stages" in observation.available_actions
    return [
        f"# Ticket\n{observation.ticket}",
        *(_render_catalogue(observation, sources) if is_large else _render_pipeline(observation, sources)),
        *(_render_section(title, lines) for title, lines in _render_findings(observation).items() if lines),
        _render_action_result(observation),
    ]


def _render_pipeline(observation: Observation, sources: dict[str, TableSummary]) -> list[str]:
    return [
        *(f"# {title}\n{text}" for title, text in observation.documents.items()),
        _render_section("Source tables", [f"{name}: {render_table(table)}" for name, table in sources.items()]),
        f"# Stages\nPublished: {', '.join(observation.outputs)}",
        *(_render_observed_stage(observation, stage) for stage in observation.pipeline_stages),
    ]


def _render_catalogue(observation: Observation, sources: dict[str, TableSummary]) -> list[str]:
    """Return the short documents, the pipeline's description and one line for each stage."""
    description = f"\n{observation.documents.get(PUBLISHED_TABLES_TITLE, '')}".partition("\n`")[0].strip()
    lines = [CATALOGUE_INTRODUCTION]
    error_count = 0
    for stage, result in zip(observation.pipeline_stages, observation.stage_results, strict=True):
        parts = [f"{'*' if stage.stage_id in observation.outputs else ''}{stage.stage_id}({', '.join(stage.inputs)})"]
        if result.row_count is not None:
            parts.append(str(result.row_count))
        if result.status != "PASSING":
            parts.append(result.status)
        if result.status == "FAILING" and error_count < MAX_CATALOGUE_ERRORS:
            error_count += 1
            parts.append(" ".join(result.error.split())[:MAX_CATALOGUE_ERROR_LENGTH])
        lines.append(" ".join(parts))
    return [
        f"# Pipeline\n{description}" if description else "",
        *(f"# {title}\n{text}" for title, text in observation.documents.items() if title not in TABLE_DOCUMENT_TITLES),
        f"# Source tables and row counts\n{', '.join(f'{name} {table.row_count}' for name, table in sources.items())}",
        _render_section("Stages", lines),
    ]


def _render_changes(observation: Observation, previous: Observation) -> list[str]:
    """Existing stages and SQL scripts are omitted: the agent sent their code, and the action result has the status."""
    sections = [_render_action_result(observation)]
    sections += [
        f"# {title}\n{text}" for title, text in observation.documents.items() if previous.documents.get(title) != text
    ]
    sections += [
        _render_observed_stage(observation, stage)
        for stage in observation.pipeline_stages
        if stage.stage_id not in previous.stage_statuses and not get_engine(stage.engine).returns_database
    ]
    previous_findings = _render_findings(previous)
    for title, lines in _render_findings(observation).items():
        changed_lines = [line for line in lines if line not in previous_findings[title]]
        if title == DETECTED_ISSUES_TITLE and lines != previous_findings[title]:
            changed_lines = lines or ["None."]
        if changed_lines:
            sections.append(_render_section(title, changed_lines))
    return sections


def _render_section(title: str, lines: list[str]) -> str:
    return f"# {title}\n" + "\n".join(lines)


def _render_findings(observation: Observation) -> dict[str, list[str]]:
    """Return section title to lines. `schema_actual` is omitted because each stage shows its output's columns."""
    registry = observation.issue_registry
    quality = observation.quality
    return {
        "Alerts": [f"- {alert}" for alert in observation.alerts or ()],
        "Expected schema": [
            f"{table}: {_render_columns(columns)}" for table, columns in (observation.schema_expected or {}).items()
        ],
        DETECTED_ISSUES_TITLE: [] if registry else [f"- {issue}" for issue in observation.detected_issues or ()],
        "Issue registry": [_render_issue(issue) for issue in registry or ()],
        "Quality": [", ".join(f"{name} {share:.2f}" for name, share in quality)] if quality else [],
        "Database schema": [] if observation.schema_dump is None else [observation.schema_dump or "Empty."],
    }


def _render_issue(issue: Issue) -> str:
    if issue.resolved:
        return f"- {issue.issue_id}: resolved"
    text = f"- {issue.issue_id}, {issue.severity}: {issue.description}"
    if not issue.rows:
        return text
    ellipsis = ", ..." if issue.row_count > len(issue.rows) else ""
    return f"{text} (at {', '.join(map(str, issue.rows))}{ellipsis})"


def _render_action_result(observation: Observation) -> str:
    prefix = "Error: " if observation.last_action_error else ""
    return prefix + observation.last_action_result


def _render_columns(dtypes: dict[str, str]) -> str:
    return ", ".join(f"{name} {dtype}" for name, dtype in dtypes.items())


def render_table(table: TableSummary) -> str:
    return f"{table.row_count:,} rows ({_render_columns(table.columns)})"


def _render_observed_stage(observation: Observation, stage: StageDefinition) -> str:
    result = next(result for result in observation.stage_results if result.stage_id == stage.stage_id)
    return render_stage(stage, result, observation.tables.get(stage.stage_id))


def render_stage(stage: StageDefinition, result: StageResult, table: TableSummary | None) -> str:
    lines = [
        f"## {stage.stage_id} ({stage.engine}, reads {', '.join(stage.inputs)}): {result.status}",
        result.error,
        f"```{get_engine(stage.engine).language}\n{stage.code.strip()}\n```",
    ]
    if table:
        label = f"{stage.table}: " if stage.table else ""
        lines.append(f"Output: {label}{render_table(table)}")
    return "\n".join(filter(None, lines))
