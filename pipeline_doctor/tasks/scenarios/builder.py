"""Builds the task of a scenario from its `task.yaml`, its batch generator and a seed."""

from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.graders.rubric.grader import PASS_THROUGH_CODE, RubricBatch, RubricGrader
from pipeline_doctor.graders.rubric.table_scorer import TableScorer
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import SourceNode, build_graph, create_source_node
from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.table_versions import TableVersionStage, create_database_stage, create_table_node
from pipeline_doctor.tasks.scenarios.config import ScenarioConfig, load_scenario
from pipeline_doctor.tasks.scenarios.documents import build_scenario_documents
from pipeline_doctor.tasks.scenarios.generators.registry import BatchContext, ScenarioBatch, get_generator
from pipeline_doctor.tasks.scenarios.monitor import DatabaseMonitor, InitialFindingsCache, TableMonitor
from pipeline_doctor.tasks.seeding import create_random
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT, InjectedFault, StreamingSource, Task


def build_scenario_task(task_id: str, seed: int, row_count: int | None) -> Task:
    """Return the task. `row_count` is the size of the main source; None selects the scenario's default."""
    scenario = load_scenario(task_id)
    scale = (row_count or scenario.rows) / scenario.rows
    generated_batches = [_generate_batch(scenario, seed, index, scale) for index in range(1 + HIDDEN_BATCH_COUNT)]
    batches = [_build_rubric_batch(scenario, batch) for batch in generated_batches]
    visible_batch, *hidden_batches = batches
    sources = dict(visible_batch.sources)
    stream = None
    if scenario.stream:
        ((source_name, source),) = sources.items()
        sources[source_name] = source.take_first_rows(source.row_count - scenario.stream.row_count)
        stream = StreamingSource(
            source_name=source_name,
            complete_source=source,
            rows_per_arrival=scenario.stream.rows_per_arrival,
            steps_per_arrival=scenario.stream.steps_per_arrival,
        )
    stages = _build_initial_stages(scenario, list(generated_batches[VISIBLE_BATCH].sources))
    source_bytes = sum(source.data.size for batch in batches for source in batch.sources.values())
    source_row_count = sum(source.row_count for source in visible_batch.sources.values())
    outputs = tuple(name for name, target in scenario.targets.items() if target.published)
    monitor = DatabaseMonitor(scenario) if scenario.database else TableMonitor(scenario, visible_batch.scorers)
    penalties = scenario.penalties.build_config(scenario.max_steps)
    return Task(
        id=task_id,
        seed=seed,
        pipeline=task_id,
        family=scenario.family,
        difficulty=scenario.difficulty,
        feedback=scenario.feedback,
        max_steps=scenario.max_steps,
        ticket=scenario.ticket.strip(),
        documents=build_scenario_documents(scenario, penalties),
        stages=stages,
        outputs=outputs,
        sources=sources,
        limits=ResourceLimits.for_size(source_row_count, source_bytes),
        grader=RubricGrader(scenario.rubric, visible_batch, hidden_batches),
        expected_tables={name: visible_batch.scorers[name].expected for name in outputs},
        faults=tuple(
            InjectedFault(kind=f"{scenario.family}_{item.wants}", family=scenario.family, stage_id=stages[0].id)
            for item in scenario.rubric
        ),
        reference_actions=tuple(scenario.repair),
        size_bytes=4 * source_bytes,
        penalties=penalties,
        monitor=InitialFindingsCache(monitor),
        stream=stream,
        output_cache=_create_output_cache(scenario, stages, sources, hidden_batches),
    )


def _generate_batch(scenario: ScenarioConfig, seed: int, batch_index: int, scale: float) -> ScenarioBatch:
    context = BatchContext(
        seed=create_random(scenario.task_id, seed, batch_index).getrandbits(128),
        batch_index=batch_index,
        scale=scale,
        streamed_row_count=scenario.stream.row_count if scenario.stream else 0,
    )
    return get_generator(scenario.task_id)(context)


def _create_output_cache(
    scenario: ScenarioConfig,
    stages: tuple[Stage, ...],
    sources: Mapping[str, SourceNode],
    hidden_batches: Sequence[RubricBatch],
) -> StageOutputCache:
    """Cache the tables that a reset computes, and each batch's database. Grading skips pass-through stages."""
    if not scenario.database:
        return StageOutputCache(build_graph(stages, sources).values())
    batch_sources = [sources, *(batch.sources for batch in hidden_batches)]
    databases = [build_graph(stages, batch)[stages[0].id] for batch in batch_sources]
    return StageOutputCache([*databases, *(create_table_node(databases[VISIBLE_BATCH], name) for name in sources)])


def _build_initial_stages(scenario: ScenarioConfig, table_names: Sequence[str]) -> tuple[Stage, ...]:
    """Return pass-through stages, which `submit_fix` can replace with a repair written as code."""
    if scenario.database:
        script = "-- The database starts with the source tables.\n"
        return (create_database_stage("load_database", table_names, script),)
    return tuple(
        TableVersionStage(
            id=f"load_{name}",
            engine=PANDAS,
            inputs=(scenario.get_source_name(name),),
            code=f"{PASS_THROUGH_CODE}\n",
            table=name,
        )
        for name in table_names
    )


def _build_rubric_batch(scenario: ScenarioConfig, batch: ScenarioBatch) -> RubricBatch:
    source_tables = {name: _convert_to_arrow(frame) for name, frame in batch.sources.items()}
    dropped_keys = {name: _convert_to_arrow(keys.to_frame("key"))["key"] for name, keys in batch.dropped_keys.items()}
    scorers = {
        name: TableScorer(
            target,
            [item for item in scenario.rubric if item.table == name],
            _convert_to_arrow(batch.expected[name]),
            source_tables[target.source or name],
            dropped_keys,
        )
        for name, target in scenario.targets.items()
    }
    sources = {scenario.get_source_name(name): create_source_node(frame) for name, frame in batch.sources.items()}
    return RubricBatch(sources=sources, scorers=scorers)


def _convert_to_arrow(frame: pd.DataFrame) -> pa.Table:
    """Convert `frame` to the Arrow types that a stage's output would have."""
    table = WorkerTable(frame)
    return pa.table({name: table.get_column(name) for name in table.dtypes})
