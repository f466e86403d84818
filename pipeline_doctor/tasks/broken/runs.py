"""The batches of a pipeline directory with their expected tables, and the results of running stages on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import NO_INPUT, SandboxRunner
from pipeline_doctor.tasks.broken.expected import ExpectedTable, read_expected_table
from pipeline_doctor.tasks.custom.source_data import SourceTables, read_batches


@dataclass(frozen=True, kw_only=True)
class RecordedRun:
    entry: str
    """The manifest entry: `sources` or `batches.N`."""
    tables: SourceTables
    expected: Mapping[str, ExpectedTable]

    @cached_property
    def sources(self) -> dict[str, SourceNode]:
        return {name: create_source_node(table) for name, table in self.tables.items()}


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """The result of one version of the stages on `run`. Each mapping is by stage id."""

    run: RecordedRun
    nodes: Mapping[str, Node]
    errors: Mapping[str, str]
    violations: Mapping[str, str]
    skipped_ids: frozenset[str]
    tables: Mapping[str, pa.Table | None]
    """The published tables. None if the stage produced none."""

    @cached_property
    def mismatches(self) -> dict[str, str]:
        """How each table differs from its expected table, if it does."""
        expected = self.run.expected
        return {name: text for name in expected if (text := expected[name].describe_mismatch(self.tables[name]))}

    @property
    def failing_ids(self) -> set[str]:
        """The stages that raise or violate their contracts."""
        return {*self.errors, *self.violations}


def read_runs(pipeline: Pipeline) -> list[RecordedRun]:
    """Read `sources`, then each of `batches`."""
    directory = pipeline.require_directory()
    return [
        RecordedRun(
            entry=entry,
            tables=tables,
            expected={
                name: read_expected_table(directory, "outputs" if entry == "sources" else entry, name, path)
                for name, path in pipeline.expected_paths.get(entry, {}).items()
            },
        )
        for entry, tables in zip(pipeline.batches_by_entry, read_batches(pipeline), strict=True)
    ]


def compute_limits(runs: Iterable[RecordedRun]) -> ResourceLimits:
    return ResourceLimits.for_batches([run.sources for run in runs])


def execute_run(runner: SandboxRunner, stages: Sequence[Stage], outputs: Iterable[str], run: RecordedRun) -> RunResult:
    nodes = build_graph(stages, run.sources)
    runner.retain_nodes(nodes.values())
    replies = {stage.id: runner.get_result(nodes[stage.id]) for stage in stages}
    tables = {name: runner.fetch_table(nodes[name]) for name in outputs}
    errors = {name: reply.error for name, reply in replies.items() if reply.error and reply is not NO_INPUT}
    errors |= {
        name: f"its output is over the limit of {runner.limits.result_bytes:,} bytes"
        for name, table in tables.items()
        if table is None and not replies[name].error
    }
    return RunResult(
        run=run,
        nodes=nodes,
        errors=errors,
        violations={name: "; ".join(reply.violations) for name, reply in replies.items() if reply.violations},
        skipped_ids=frozenset(name for name, reply in replies.items() if reply is NO_INPUT),
        tables=tables,
    )


def execute_runs(runner: SandboxRunner, pipeline: Pipeline, runs: Iterable[RecordedRun]) -> list[RunResult]:
    return [execute_run(runner, pipeline.stages, pipeline.outputs, run) for run in runs]
