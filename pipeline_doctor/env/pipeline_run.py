"""One version of a pipeline's stages, run on the visible batch."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

from pipeline_doctor.engines.sql_dialect import fold_identifier
from pipeline_doctor.errors import ActionError
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph
from pipeline_doctor.sandbox.runner import NO_INPUT, SandboxRunner
from pipeline_doctor.schemas import (
    MAX_EXPANDED_STAGES,
    MAX_SHOWN_COLUMNS,
    StageDefinition,
    StageResult,
    Status,
    TableSummary,
)
from pipeline_doctor.table_versions import TableVersionStage, get_current_table_nodes, is_database_stage

MAX_ERROR_LENGTH = 1_500
MAX_COLUMN_LIST_LENGTH = 300
MAX_DESCRIBED_STAGES = 10
MAX_LISTED_NAMES = 60
MAX_SUGGESTED_NAMES = 5


class PipelineRun:
    """The results of running `stages` on `sources`. The constructor runs them; nothing is modified afterwards."""

    def __init__(self, stages: tuple[Stage, ...], sources: Mapping[str, SourceNode], runner: SandboxRunner) -> None:
        self.stages = stages
        self.sources = sources
        self.runner = runner
        self.stage_nodes = build_graph(stages, sources)
        """The node of every source and stage."""
        self.replies = {name: runner.get_result(node) for name, node in self.stage_nodes.items()}
        self.table_nodes = get_current_table_nodes(stages, self.stage_nodes, runner)
        """The latest version of every versioned or database table."""
        self.database_node = self.stage_nodes[stages[-1].id] if stages and is_database_stage(stages[-1]) else None
        self.nodes = self.table_nodes if self.database_node else self.stage_nodes | self.table_nodes
        """Every table that an action can refer to by name."""
        self.read_errors = {
            name: f"{name} cannot be read: {runner.get_result(node).error}"
            for name, node in self.table_nodes.items()
            if self.database_node and runner.get_result(node).error
        }
        """Database tables and views that fail when read. SQLite does not validate a view when it is created."""
        self.stage_results: dict[str, StageResult] = {}
        for stage in stages:
            self.stage_results[stage.id] = self._build_stage_result(stage)
        self.stage_definitions = [
            StageDefinition(
                stage_id=stage.id,
                engine=stage.engine,
                inputs=list(stage.inputs),
                code=stage.code,
                table=stage.table if isinstance(stage, TableVersionStage) else None,
            )
            for stage in stages
        ]
        self.table_summaries = {
            name: TableSummary(columns=dict(list(reply.dtypes.items())[:MAX_SHOWN_COLUMNS]), row_count=reply.row_count)
            for name, node in self.nodes.items()
            if not (reply := runner.get_result(node)).error
        }

    def rerun(
        self, *, stages: tuple[Stage, ...] | None = None, sources: Mapping[str, SourceNode] | None = None
    ) -> PipelineRun:
        """Return the run with other `stages` or `sources`, and free the worker's tables that it does not use."""
        run = PipelineRun(stages or self.stages, sources or self.sources, self.runner)
        run.free_unused_tables()
        return run

    def free_unused_tables(self) -> None:
        """Free the worker's tables that are not part of this run."""
        self.runner.retain_nodes([*self.stage_nodes.values(), *self.table_nodes.values()])

    def get_stage(self, stage_id: str) -> Stage:
        for stage in self.stages:
            if stage.id == stage_id:
                return stage
        raise ActionError(
            f"There is no stage {stage_id!r}. {_suggest_names(stage_id, self.stage_results, 'The stages are')}"
        )

    def get_node(self, name: str) -> Node:
        name = self.resolve_name(name, self.nodes)
        if name not in self.nodes:
            raise ActionError(
                f"There is no stage or source {name!r}. {_suggest_names(name, self.nodes, 'Choose from')}"
            )
        return self.nodes[name]

    def resolve_name(self, name: str, candidates: Iterable[str]) -> str:
        """In a database, return the candidate that equals `name` ignoring case. Otherwise return `name`."""
        if self.database_node is None:
            return name
        return next((other for other in candidates if fold_identifier(other) == fold_identifier(name)), name)

    def has_raised(self, stage_id: str) -> bool:
        """Return whether the stage's own code failed. A stage with a missing input did not run."""
        return bool(self.replies[stage_id].error) and self.replies[stage_id] is not NO_INPUT

    def require_output(self, stage_id: str) -> None:
        """Raise `ActionError` if the stage produced no output."""
        if self.replies[stage_id].error:
            failing = ", ".join(filter(self.has_raised, self.stage_results))
            raise ActionError(
                f"Nothing changed: {stage_id} produces no output. Repair {failing} with submit_fix first."
            )

    def describe_change(self, stage_id: str, previous_run: PipelineRun) -> str:
        """Describe `stage_id` and every stage whose code or inputs differ from those in `previous_run`."""
        previous_nodes = previous_run.stage_nodes
        stage_ids = [
            name
            for name in self.stage_results
            if name == stage_id or name not in previous_nodes or previous_nodes[name].key != self.stage_nodes[name].key
        ]
        if len(self.stages) > MAX_EXPANDED_STAGES:
            lines = self._summarize_stages(stage_id, stage_ids, previous_run)
        else:
            lines = [self._describe_stage(name, previous_run) for name in stage_ids]
        if stage_id not in previous_nodes and (diff := self._describe_table_diff(stage_id, previous_run)):
            lines.append(diff)
        if printed := self.replies[stage_id].printed.rstrip():
            lines.append(f"Printed:\n{printed}")
        return "\n".join(lines)

    def _summarize_stages(self, stage_id: str, rerun_ids: list[str], previous_run: PipelineRun) -> list[str]:
        """Describe `stage_id` and a few of `rerun_ids` whose result or shape changed, failing ones first."""
        changed_ids = [
            name
            for name in rerun_ids
            if name != stage_id
            and (
                self.stage_results[name] != previous_run.stage_results.get(name)
                or self.table_summaries.get(name) != previous_run.table_summaries.get(name)
            )
        ]
        changed_ids.sort(key=lambda name: self.stage_results[name].status != "FAILING")
        shown_ids = [stage_id, *changed_ids][:MAX_DESCRIBED_STAGES]
        lines = [self._describe_stage(name, previous_run) for name in shown_ids]
        if other_ids := [name for name in rerun_ids if name not in shown_ids]:
            status_counts = Counter(self.stage_results[name].status for name in other_ids)
            counts = ", ".join(f"{count} {status}" for status, count in status_counts.items())
            lines.append(f"Other downstream stages: {counts}.")
        return lines

    def _build_stage_result(self, stage: Stage) -> StageResult:
        """A stage downstream of a failing stage is reported as skipped, although it runs if its inputs exist."""
        reply = self.replies[stage.id]
        error = "" if reply is NO_INPUT else reply.error or "; ".join(reply.violations)
        if stage is self.stages[-1] and not reply.error:
            error = error or "\n".join(self.read_errors.values())
        input_statuses = {self.stage_results[name].status for name in stage.inputs if name in self.stage_results}
        status: Status = "SKIPPED" if input_statuses - {"PASSING"} else "FAILING" if error else "PASSING"
        row_count = None if reply.error or is_database_stage(stage) else reply.row_count
        return StageResult(stage_id=stage.id, status=status, row_count=row_count, error=error[:MAX_ERROR_LENGTH])

    def _describe_table_diff(self, stage_id: str, previous_run: PipelineRun) -> str:
        """Describe how the output of a new stage differs from the table version that it reads and replaces."""
        stage = self.get_stage(stage_id)
        if not isinstance(stage, TableVersionStage) or stage.table not in previous_run.table_summaries:
            return ""
        previous_node = previous_run.nodes[stage.table]
        if all(self.stage_nodes[name].key != previous_node.key for name in stage.inputs):
            return ""
        return self.runner.describe_changes(previous_node, self.stage_nodes[stage_id]).text

    def _describe_stage(self, stage_id: str, previous_run: PipelineRun) -> str:
        stage = self.get_stage(stage_id)
        previous_name = stage_id
        if isinstance(stage, TableVersionStage) and stage_id not in previous_run.stage_nodes:
            previous_name = stage.table
        result = self.stage_results[stage_id]
        parts = [f"{stage_id}: {result.status}"]
        if summary := self.table_summaries.get(stage_id):
            parts += _describe_shape_change(summary, previous_run.table_summaries.get(previous_name, summary))
        return ", ".join(parts) + (f". {result.error}" if result.error else "")


def _suggest_names(name: str, candidates: Collection[str], label: str) -> str:
    """Return a sentence that lists `candidates` or, if there are many, those most similar to `name`."""
    if len(candidates) <= MAX_LISTED_NAMES:
        return f"{label}: {', '.join(candidates) or 'none yet'}."
    return f"The most similar names are: {', '.join(get_close_matches(name, candidates, MAX_SUGGESTED_NAMES, 0))}."


def _describe_shape_change(current: TableSummary, previous: TableSummary) -> list[str]:
    parts = [f"{current.row_count:,} rows"]
    if previous.row_count != current.row_count:
        parts[0] += f" (was {previous.row_count:,})"
    added_columns = [name for name in current.columns if name not in previous.columns]
    removed_columns = [name for name in previous.columns if name not in current.columns]
    for label, names in (("new", added_columns), ("lost", removed_columns)):
        if names:
            parts.append(f"{label} columns {', '.join(names)[:MAX_COLUMN_LIST_LENGTH]}")
    return parts
