"""Read-only reports on the visible batch."""

from collections import Counter
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.env.actions.base import MAX_NAME_LENGTH, Action, ActionResult
from pipeline_doctor.errors import ActionError
from pipeline_doctor.schemas import MAX_EXPANDED_STAGES

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState

MAX_REPORTED_FAILURES = 5


class CheckPipelineHealth(Action):
    """Reports on all tables: rows, types, nulls, exact duplicates, failing stages and detected issues."""

    cost = 0.5

    action_type: Literal["check_pipeline_health"] = "check_pipeline_health"

    def apply(self, state: EpisodeState) -> ActionResult:
        run = state.pipeline_run
        names = dict.fromkeys([*(run.table_nodes or run.nodes), *state.task.outputs])
        if len(run.stages) > MAX_EXPANDED_STAGES and not state.task.is_scenario:
            return ActionResult(state, _summarize_health(state))
        lines = [_describe_table_health(state, name) for name in names]
        lines += [
            f"{stage_id}: FAILING. {result.error}"
            for stage_id, result in run.stage_results.items()
            if stage_id not in names and run.has_raised(stage_id)
        ]
        return ActionResult(state, "\n".join(lines))


class ValidateTable(Action):
    """Checks one table: rows, types, nulls, exact duplicates, and its contract or expected schema."""

    cost = 0.5

    action_type: Literal["validate_table"] = "validate_table"
    table: str | None = Field(
        None, max_length=MAX_NAME_LENGTH, description="A table, stage or source. Optional if only one is published."
    )

    def apply(self, state: EpisodeState) -> ActionResult:
        run = state.pipeline_run
        outputs = state.task.outputs
        if self.table is None and len(outputs) > 1:
            raise ActionError(f"`table` is required. The published tables are: {', '.join(outputs)}.")
        name = outputs[0] if self.table is None else run.resolve_name(self.table, [*run.nodes, *outputs])
        if name not in outputs:
            run.get_node(name)
        return ActionResult(state, _describe_table_health(state, name))


class AuditLog(Action):
    """Lists the actions taken so far in this episode, with their results."""

    action_type: Literal["audit_log"] = "audit_log"

    def apply(self, state: EpisodeState) -> ActionResult:
        lines = [
            f"{step}. {entry.action_type} ({'failed' if entry.failed else 'ok'}): {' '.join(entry.message.split())}"
            for step, entry in enumerate(state.action_log, 1)
        ]
        return ActionResult(state, "\n".join(lines) or "No action has been taken yet.")


def _summarize_health(state: EpisodeState) -> str:
    results = state.pipeline_run.stage_results
    status_counts = Counter(result.status for result in results.values())
    failing_ids = [stage_id for stage_id, result in results.items() if result.status == "FAILING"]
    counts = ", ".join(f"{count} {status}" for status, count in status_counts.items())
    lines = [f"Stages: {counts}. Up to {MAX_REPORTED_FAILURES} failing stages follow; validate_table checks any table."]
    lines += [_describe_table_health(state, stage_id) for stage_id in failing_ids[:MAX_REPORTED_FAILURES]]
    return "\n".join(lines)


def _describe_table_health(state: EpisodeState, name: str) -> str:
    run = state.pipeline_run
    if name not in run.nodes:
        return f"{name}: does not exist."
    node = run.nodes[name]
    stage_result = run.stage_results.get(name)
    label = f"{name} ({stage_result.status})" if stage_result else name
    if name not in run.table_summaries:
        return f"{label}: produced no table. {run.runner.get_result(node).error}"
    summary = run.table_summaries[name]
    audit = run.runner.audit_table(node)
    lines = [
        f"{label}: {summary.row_count:,} rows; {audit.error or audit.text}",
        "types: " + ", ".join(f"{column} {dtype}" for column, dtype in summary.columns.items()),
    ]
    if stage_result and stage_result.error:
        lines.append(f"contract: {stage_result.error}")
    issues = (issue.partition(": ") for issue in state.findings.detected_issues or ())
    lines += [f"issue: {description}" for table_name, _, description in issues if table_name == name]
    return "\n  ".join(lines)
