"""Runs a custom pipeline without faults, and rejects it if its tasks could not be graded fairly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Pipeline, Stage, replace_stage_code
from pipeline_doctor.sandbox.graph import Node, SourceNode, build_graph, create_stage_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.custom.tie_breaks import generate_tie_break_variants
from pipeline_doctor.tasks.errors import CandidateRejectedError

CLOCK_PROBES = (datetime(1972, 2, 3, 4, 5, 6, tzinfo=UTC), datetime(2200, 11, 28, 22, 33, 44, tzinfo=UTC))

type StageOutputs = dict[str, pa.Table]
"""The output of every stage on one batch, by stage id."""


class NonDeterministicStageError(CandidateRejectedError):
    """A stage depends on the clock or on random values, so every sample would be rejected."""


def run_health_check(
    pipeline: Pipeline, batches: Sequence[Mapping[str, SourceNode]], *, check_determinism: bool
) -> list[StageOutputs]:
    """Run every stage on each of `batches` and return the outputs.

    Raise `CandidateRejectedError`, naming the stage, if one fails, violates its contract, publishes no rows or selects
    among tied rows. With `check_determinism`, also raise it if an output depends on the clock, on random values or on
    the source row order.
    """
    graphs = [build_graph(pipeline.stages, sources) for sources in batches]
    with SandboxRunner(ResourceLimits.for_batches(batches)) as runner:
        outputs = [
            {stage.id: _fetch_output(runner, stage, graph[stage.id]) for stage in pipeline.stages} for graph in graphs
        ]
        if check_determinism:
            for stage in pipeline.stages:
                _check_repeatability(runner, stage, graphs, outputs)
        for tables in outputs:
            _check_published_rows(pipeline, tables)
        if check_determinism:
            for sources, tables in zip(batches, outputs, strict=True):
                _check_order_independence(runner, pipeline, sources, tables)
        for stage in pipeline.stages:
            _check_tie_breaks(runner, pipeline, stage, batches, outputs)
    return outputs


def _fetch_output(runner: SandboxRunner, stage: Stage, node: Node) -> pa.Table:
    result = runner.get_result(node)
    if result.error:
        raise CandidateRejectedError(f"stage {stage.id} raises on a slice of the data: {result.error}")
    if result.violations:
        raise CandidateRejectedError(
            f"stage {stage.id} breaks its contract on a slice of the data: {result.violations[0]}"
        )
    if (table := runner.fetch_table(node)) is None:
        raise CandidateRejectedError(f"the output of stage {stage.id} is too large to grade")
    return table


def _matches_output(runner: SandboxRunner, node: Node, expected: pa.Table) -> bool:
    actual = runner.fetch_table(node)
    return actual is not None and are_tables_equal(actual, expected)


def _check_repeatability(
    runner: SandboxRunner, stage: Stage, graphs: Sequence[Mapping[str, Node]], outputs: Sequence[StageOutputs]
) -> None:
    for variant, cause in _generate_variants(stage):
        for graph, tables in zip(graphs, outputs, strict=True):
            node = create_stage_node(variant, {name: graph[name] for name in stage.inputs})
            if not _matches_output(runner, node, tables[stage.id]):
                raise NonDeterministicStageError(f"the output of stage {stage.id} is non-deterministic: {cause}")


def _generate_variants(stage: Stage) -> Iterator[tuple[Stage, str]]:
    """Yield the stage with other clocks, then with another seed, each with the cause to report if the output changes.

    Running the same code twice would detect neither: the sandbox fixes the seeds, and a date changes once a day.
    """
    if stage.as_of is None:
        for probe in CLOCK_PROBES:
            yield replace(stage, as_of=probe), "it reads the clock; set `as_of` in pipeline.yaml to fix the time"
    # The appended newline changes the node key, so the stage runs again even if no seed was replaced.
    code = get_engine(stage.engine).dialect.replace_random_seed(stage.code) + "\n"
    yield replace(stage, code=code), "it draws random values, or changes between runs"


def _check_tie_breaks(
    runner: SandboxRunner,
    pipeline: Pipeline,
    stage: Stage,
    batches: Sequence[Mapping[str, SourceNode]],
    outputs: Sequence[StageOutputs],
) -> None:
    """Ties among aggregates do not depend on the order of source rows, so the code has to break them differently."""
    for code, line_number in generate_tie_break_variants(stage):
        for sources, tables in zip(batches, outputs, strict=True):
            graph = build_graph(replace_stage_code(pipeline.stages, {stage.id: code}), sources)
            if runner.get_result(graph[stage.id]).error:
                break
            if not all(_matches_output(runner, graph[name], tables[name]) for name in pipeline.outputs):
                raise CandidateRejectedError(
                    f"the output of stage {stage.id} depends on how a tie is broken on line {line_number}: "
                    "sort by columns that identify each row"
                )


def _check_published_rows(pipeline: Pipeline, tables: StageOutputs) -> None:
    for name in pipeline.outputs:
        if not len(tables[name]):
            raise CandidateRejectedError(f"there is too little data: stage {name} publishes no rows on a slice")


def _check_order_independence(
    runner: SandboxRunner, pipeline: Pipeline, sources: Mapping[str, SourceNode], tables: StageOutputs
) -> None:
    """Run the pipeline on reversed sources, which inverts every tie that is broken by row position."""
    reversed_sources = {
        name: source.reorder_rows(np.arange(source.row_count)[::-1]) for name, source in sources.items()
    }
    graph = build_graph(pipeline.stages, reversed_sources)
    if not all(_matches_output(runner, graph[name], tables[name]) for name in pipeline.outputs):
        stage_id = next(name for name, table in tables.items() if not _matches_output(runner, graph[name], table))
        raise CandidateRejectedError(
            f"the output of stage {stage_id} depends on the order of source rows: look for a tie in a sort, or for "
            "rows selected by position, and sort by columns that identify each row"
        )
