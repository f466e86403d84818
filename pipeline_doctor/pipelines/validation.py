"""Checks the structure of a pipeline, whether it was loaded or built in memory. No file is read and no code is run."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from pipeline_doctor.engines.registry import STAGE_ENGINES
from pipeline_doctor.pipelines.manifest import parse_manifest
from pipeline_doctor.pipelines.model import Pipeline, PipelineError, Stage

MAX_STAGE_BYTES = 45_000
"""Low enough that a stage plus the lines of a drift repair fits in one `submit_fix` action."""
RESERVED_NAMES = {
    "df": "a pandas stage's first input",
    "pd": "pandas",
    "np": "numpy",
    "result": "a pandas stage's output",
    "data": "a SQL stage's first input",
}


def validate_pipeline(pipeline: Pipeline) -> Pipeline:
    """Return `pipeline` with its stages in execution order. Raise `PipelineError` if it is invalid."""
    try:
        _check_schema(pipeline)
        _check_table_names(pipeline)
        for stage in pipeline.stages:
            _check_stage(stage, pipeline)
        _check_known_names("outputs", pipeline.outputs, [stage.id for stage in pipeline.stages])
        _check_known_names("incident", pipeline.incident, [stage.id for stage in pipeline.stages])
        _check_batches(pipeline)
        _check_split_by(pipeline)
        _check_column_references(pipeline)
        stages = _sort_topologically(pipeline.stages)
        if pipeline.as_of is not None:
            stages = tuple(replace(stage, as_of=pipeline.as_of) for stage in stages)
        return replace(pipeline, stages=stages)
    except ValueError as error:
        raise PipelineError(f"{pipeline.location}: {error}") from None


def check_stage_size(stage_id: str, size_bytes: int) -> None:
    if size_bytes > MAX_STAGE_BYTES:
        raise PipelineError(
            f"stages.{stage_id}.code: {size_bytes:,} bytes is over the limit of {MAX_STAGE_BYTES:,} bytes; "
            "split the stage"
        )


def _check_schema(pipeline: Pipeline) -> None:
    """Apply the manifest's name patterns and size limits, so that every valid pipeline can be written as a manifest."""
    stages = [
        {"id": stage.id, "inputs": stage.inputs, "code": stage.code, "contract": stage.contract}
        for stage in pipeline.stages
    ]
    parse_manifest(
        {
            "name": pipeline.name,
            "parameters": pipeline.parameters,
            "sources": pipeline.sources,
            "stages": stages,
            "outputs": {name: doc.model_dump() for name, doc in pipeline.outputs.items()},
            "rules": pipeline.rules,
            "holdout": pipeline.holdout,
            "split_by": pipeline.split_by,
            "batches": [{name: source.model_dump() for name, source in batch.items()} for batch in pipeline.batches],
        }
    )


def _check_table_names(pipeline: Pipeline) -> None:
    """Reject duplicate and reserved names. SQLite table names are case-insensitive."""
    entry_by_name: dict[str, str] = {}
    tables = [*(("sources", name) for name in pipeline.sources), *(("stages", stage.id) for stage in pipeline.stages)]
    for section, name in tables:
        entry = f"{section}.{name}"
        lowercase_name = name.lower()
        if lowercase_name in entry_by_name:
            raise PipelineError(f"{entry}: {entry_by_name[lowercase_name]} has the same name, ignoring case")
        if name in RESERVED_NAMES or lowercase_name == "data":
            raise PipelineError(
                f"{entry}: in stage code this name means {RESERVED_NAMES[lowercase_name]}; choose another"
            )
        if lowercase_name.startswith("sqlite_"):
            raise PipelineError(f"{entry}: SQLite reserves names that start with sqlite_; choose another")
        entry_by_name[lowercase_name] = entry


def _check_stage(stage: Stage, pipeline: Pipeline) -> None:
    entry = f"stages.{stage.id}"
    _check_known_names(f"{entry}.engine", [stage.engine], STAGE_ENGINES)
    _check_known_names(f"{entry}.inputs", stage.inputs, [*pipeline.sources, *(other.id for other in pipeline.stages)])
    if stage.contract:
        _check_known_names(
            f"{entry}.contract.relationships",
            (parent.partition(".")[0] for parent in stage.contract.relationships.values()),
            [*pipeline.sources, *(other.id for other in pipeline.stages)],
        )
    engine = STAGE_ENGINES[stage.engine]
    for name in stage.inputs:
        if stage.inputs.count(name) > 1:
            raise PipelineError(f"{entry}.inputs: {name!r} is listed twice")
        if engine.dialect.is_reserved_name(name):
            raise PipelineError(f"{entry}.inputs: {name!r} is a keyword in a {engine.name} stage; rename that table")
    check_stage_size(stage.id, len(stage.code.encode()))
    _check_known_names(f"{entry}.code: rule marker", (stage.rule_by_line or {}).values(), pipeline.rules)


def _check_batches(pipeline: Pipeline) -> None:
    for entry, batch in pipeline.batches_by_entry.items():
        _check_known_names(entry, batch, pipeline.sources)
        if missing_names := [name for name in pipeline.sources if name not in batch]:
            raise PipelineError(f"{entry}: the source {missing_names[0]!r} is missing")


def _check_split_by(pipeline: Pipeline) -> None:
    if isinstance(pipeline.split_by, Mapping):
        _check_known_names("split_by", pipeline.split_by, pipeline.sources)
        if len({len(columns) for columns in pipeline.split_by.values()}) != 1:
            raise PipelineError("split_by: name at least one source, and the same number of columns for each")


def _check_column_references(pipeline: Pipeline) -> None:
    """Check the form and the source of each `source.column`. Columns are checked when the data is read."""
    references = {"allow_columns": pipeline.allow_columns, "mask_columns": pipeline.mask_columns}
    for index, link in enumerate(pipeline.links):
        entry = f"links.{index}"
        references[entry] = (*link.child_columns, *link.parent_columns)
        sides = (link.child_columns, link.parent_columns)
        if len(sides[0]) != len(sides[1]) or any(name.endswith(".*") for name in references[entry]):
            raise PipelineError(f"{entry}: `from` and `to` must name the same number of columns")
        if any(len({name.partition(".")[0] for name in side}) > 1 for side in sides):
            raise PipelineError(f"{entry}: the columns of `from`, and those of `to`, must be in one source")
    for entry, names in references.items():
        if unqualified_names := [name for name in names if "." not in name]:
            raise PipelineError(f"{entry}: write {unqualified_names[0]!r} as source.column")
        _check_known_names(entry, (name.partition(".")[0] for name in names), pipeline.sources)


def _check_known_names(entry: str, names: Iterable[str], known_names: Collection[str]) -> None:
    if unknown_names := sorted(set(names).difference(known_names)):
        raise PipelineError(f"{entry}: unknown name {unknown_names[0]!r}; choose from {', '.join(known_names)}")


def _sort_topologically(stages: Iterable[Stage]) -> tuple[Stage, ...]:
    """Put each stage after its inputs and otherwise keep the given order, which `TopologicalSorter` does not."""
    pending = {stage.id: stage for stage in stages}
    try:
        TopologicalSorter({stage.id: stage.inputs for stage in pending.values()}).prepare()
    except CycleError as error:
        raise PipelineError(f"stages: these form a cycle: {' -> '.join(error.args[1])}") from None
    ordered = []
    while pending:
        ready_id = next(stage.id for stage in pending.values() if pending.keys().isdisjoint(stage.inputs))
        ordered.append(pending.pop(ready_id))
    return tuple(ordered)
