"""Runs a custom pipeline on all of its data, in the sandbox."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import NO_INPUT, SandboxRunner
from pipeline_doctor.tasks.custom.source_data import (
    SourceReader,
    prune_unpublished,
    select_upstream,
    substitute_first_choices,
)


@dataclass(frozen=True)
class StageExecution:
    """The result of running one stage."""

    stdout: str
    contract_violations: list[str]
    error: str | None
    is_skipped: bool
    """True if the stage did not run because an upstream stage failed."""
    table: pa.Table | None
    """The output of a published stage that succeeded."""


@dataclass(frozen=True)
class PipelineExecution:
    """The result of running every stage."""

    file_descriptions: list[str]
    """How each source was read."""
    empty_sources: list[str]
    stages: dict[str, StageExecution]
    """By stage id, in execution order."""

    @property
    def has_errors(self) -> bool:
        return any(stage.error for stage in self.stages.values())


def load_runnable_pipeline(directory: str | Path) -> Pipeline:
    """Load `directory`, keeping rule markers in the code and substituting the first choice of each parameter."""
    return substitute_first_choices(load_pipeline(directory, keep_markers=True))


def run_pipeline(pipeline: Pipeline) -> PipelineExecution:
    """Run every stage of `pipeline` on the files in `sources`. Sources that no stage consumes are not read.

    How a file is read depends on the stages. Tasks omit unpublished stages, so those do not affect a published table
    here either: they run on a reading of their own.
    """
    published = prune_unpublished(pipeline)
    sources, file_descriptions = _read_sources(published)
    unpublished_nodes: dict[str, Node] = {}
    all_sources = sources
    if len(published.stages) < len(pipeline.stages):
        all_sources, descriptions = _read_sources(select_upstream(pipeline, [stage.id for stage in pipeline.stages]))
        file_descriptions += [
            f"{line} (for unpublished stages)" for line in descriptions if line not in file_descriptions
        ]
        # With the same source nodes, the stages that both graphs contain run once.
        all_sources |= {name: node for name, node in sources.items() if node.data.equals(all_sources[name].data)}
        unpublished_nodes = build_graph(pipeline.stages, all_sources)
        for stage in published.stages:
            del unpublished_nodes[stage.id]
    nodes = build_graph(published.stages, unpublished_nodes | sources)
    with SandboxRunner(ResourceLimits.for_batches([all_sources])) as runner:
        stages = {
            stage.id: _run_stage(runner, nodes[stage.id], is_published=stage.id in pipeline.outputs)
            for stage in pipeline.stages
        }
    empty_sources = [name for name, source in all_sources.items() if not source.row_count]
    return PipelineExecution(file_descriptions=file_descriptions, empty_sources=empty_sources, stages=stages)


def _read_sources(pipeline: Pipeline) -> tuple[dict[str, SourceNode], list[str]]:
    """Return the node of each source, and the description of how each was read."""
    reader = SourceReader(pipeline)
    tables = reader.read_batch("sources")
    return {name: create_source_node(table) for name, table in tables.items()}, reader.describe_files()


def _run_stage(runner: SandboxRunner, node: Node, *, is_published: bool) -> StageExecution:
    result = runner.get_result(node)
    error = result.error or None
    table = None
    if is_published and not error and (table := runner.fetch_table(node)) is None:
        error = f"Its output is over the limit of {runner.limits.result_bytes:,} bytes."
    return StageExecution(
        stdout=result.printed,
        contract_violations=list(result.violations),
        error=error,
        is_skipped=result is NO_INPUT,
        table=table,
    )
