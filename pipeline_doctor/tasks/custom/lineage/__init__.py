"""Traces source columns through the stages of a pipeline, without running them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from random import Random

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.tasks.custom.lineage.model import Lineage, SourceColumn, get_origins
from pipeline_doctor.tasks.custom.lineage.pandas_tracer import trace_pandas_stage
from pipeline_doctor.tasks.custom.lineage.sql_tracer import trace_sql_stage

TRACERS_BY_LANGUAGE = {"python": trace_pandas_stage, "sql": trace_sql_stage}
MAX_PARAMETER_VARIANTS = 8


def trace_lineage(pipeline: Pipeline, column_names: Mapping[str, Iterable[str]]) -> Lineage:
    """Trace `pipeline`, whose sources have `column_names`. Reads and joins are united over its parameter variants."""
    lineage = Lineage()
    for source, names in column_names.items():
        lineage.tables[source] = {name: frozenset({SourceColumn(source, name)}) for name in names}
    for variant in generate_parameter_variants(pipeline):
        for stage in variant.stages:
            output = TRACERS_BY_LANGUAGE[get_engine(stage.engine).language](stage, lineage)
            if output is None:
                lineage.unresolved_stage_ids.add(stage.id)
            lineage.tables[stage.id] = output or {}
    for stage in pipeline.stages:
        _record_relationships(stage, lineage)
    return lineage


def _record_relationships(stage: Stage, lineage: Lineage) -> None:
    """A `relationships` contract must hold on every slice, so it links its columns as a join does."""
    for column, reference in (stage.contract.relationships if stage.contract else {}).items():
        parent, _, parent_column = reference.partition(".")
        parent_origins = get_origins(lineage.tables.get(parent, {}), parent_column)
        lineage.record_join(stage.id, get_origins(lineage.tables[stage.id], column), parent_origins)


def generate_parameter_variants(pipeline: Pipeline) -> Iterator[Pipeline]:
    """Yield `pipeline` with the first choice of each parameter substituted, then with the second, and so on."""
    variant_count = min(max(map(len, pipeline.parameters.values()), default=1), MAX_PARAMETER_VARIANTS)
    for index in range(variant_count):
        choices = {name: [values[index % len(values)]] for name, values in pipeline.parameters.items()}
        yield substitute_parameters(pipeline, sample_parameters(replace(pipeline, parameters=choices), Random(0)))
