"""Writes a pipeline directory from a compiled dbt project."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.importers.dbt.contracts import ContractBuilder, resolve_column_name
from pipeline_doctor.importers.dbt.conversion import MAX_DESCRIPTION_LENGTH, ModelResult, ProjectConverter
from pipeline_doctor.importers.dbt.database import BuiltDatabase
from pipeline_doctor.importers.dbt.manifest import DbtNode, read_dbt_manifest
from pipeline_doctor.importers.dbt.model_files import RECORD_FILENAME, ImportRecord
from pipeline_doctor.importers.dbt.names import sanitize_name
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.manifest import MANIFEST_FILENAME, MAX_SOURCES, MAX_STAGES
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.tasks.catalog import SPLITS

MAX_REPORTED_MODELS = 20


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """The mappings are by table name, and `skipped_tests` is by test name."""

    pipeline_name: str
    dialect: str
    models: Mapping[str, ModelResult]
    source_names: Sequence[str]
    published_names: Sequence[str]
    omitted_columns: Mapping[str, Sequence[str]]
    """The source columns that were left out because of their types."""
    skipped_tests: Mapping[str, str]
    unmappable_models: Mapping[str, str]
    """Why a repair of the stage cannot be applied to its model file."""
    names_with_hooks: Sequence[str]
    """The imported models and seeds that have a hook or a `sql_header`. Neither is run."""


def import_dbt_project(
    manifest_path: Path,
    output_directory: Path,
    *,
    database_path: Path | None = None,
    project_directory: Path | None = None,
    model_names: Iterable[str] = (),
) -> ImportReport:
    """Write the models of `manifest_path` to `output_directory`, which must be new or empty.

    `database_path` is a DuckDB file with the sources and built tables. `project_directory` holds the seeds, and
    defaults to the nearest parent of the manifest with a `dbt_project.yml`. `model_names` restricts the import to
    those models and their ancestors. Raise `PipelineError` if no model can be imported.
    """
    manifest = read_dbt_manifest(manifest_path)
    nodes = manifest.select_nodes(model_names)
    _check_node_counts(nodes.values())
    project_directory = project_directory.resolve() if project_directory else _find_project(manifest_path)
    with ExitStack() as stack:
        database = None
        if database_path:
            database = stack.enter_context(closing(BuiltDatabase(database_path, nodes.values())))
        converter = ProjectConverter(
            manifest=manifest,
            nodes=nodes,
            project_directory=project_directory,
            database=database,
            output_directory=stack.enter_context(create_directory_atomically(output_directory)),
            as_of=manifest.metadata.generated_at,
        )
        converter.convert_nodes()
        if not converter.stages:
            reasons = [f"\n{converter.names[key]}: {result.reason}" for key, result in converter.results.items()]
            raise PipelineError(f"{manifest_path}: no model can be imported{''.join(reasons[:MAX_REPORTED_MODELS])}")
        _write_record(converter, output_directory.resolve())
        return _write_pipeline(converter)


def _check_node_counts(nodes: Iterable[DbtNode]) -> None:
    is_model = [node.resource_type == "model" for node in nodes]
    for label, node_count, limit in (
        ("models", is_model.count(True), MAX_STAGES),
        ("seeds, snapshots and sources", is_model.count(False), MAX_SOURCES),
    ):
        if node_count > limit:
            raise PipelineError(
                f"{node_count:,} {label} are over the limit of {limit}; "
                "import some models and their ancestors with --select MODEL"
            )


def _find_project(manifest_path: Path) -> Path | None:
    return next((path for path in manifest_path.resolve().parents if (path / "dbt_project.yml").is_file()), None)


def _write_record(converter: ProjectConverter, final_directory: Path) -> None:
    project = converter.project_directory
    record = ImportRecord(
        adapter_type=converter.manifest.metadata.adapter_type,
        project_directory=project.relative_to(final_directory, walk_up=True).as_posix() if project else None,
        models={converter.names[node_id]: model_file for node_id, model_file in converter.model_files.items()},
    )
    (converter.output_directory / RECORD_FILENAME).write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _write_pipeline(converter: ProjectConverter) -> ImportReport:
    directory = converter.output_directory
    consumed_names = {name for stage in converter.stages.values() for name in stage.inputs}
    for node_id in [node_id for node_id in converter.sources if converter.names[node_id] not in consumed_names]:
        (directory / str(converter.sources.pop(node_id).path)).unlink()
    names = {node_id: converter.names[node_id] for node_id in (*converter.sources, *converter.stages)}
    builder = ContractBuilder(converter.manifest, names, converter.columns)
    exposed_ids = {key for exposure in converter.manifest.exposures.values() for key in exposure.depends_on.nodes}
    name = sanitize_name(converter.manifest.metadata.project_name or "dbt_project")
    content: dict[str, Any] = {
        "name": f"dbt_{name}" if name in SPLITS else name,
        "as_of": converter.as_of.isoformat() if converter.as_of and converter.reads_clock else None,
        "sources": {
            names[node_id]: _drop_empty_values(
                source.model_dump(exclude_defaults=True)
                | _describe_table(converter, node_id)
                | {"key": builder.find_key(node_id)}
            )
            for node_id, source in converter.sources.items()
        },
        "stages": [],
        "outputs": {
            stage.id: _describe_table(converter, node_id)
            for node_id, stage in converter.stages.items()
            if stage.id not in consumed_names or node_id in exposed_ids or converter.nodes[node_id].access == "public"
        },
    }
    (directory / "stages").mkdir()
    for node_id, stage in converter.stages.items():
        path = f"stages/{stage.id}.sql"
        (directory / path).write_text(stage.code, encoding="utf-8")
        entry = {"id": stage.id, "inputs": list(stage.inputs), "code": path, "engine": stage.engine}
        content["stages"].append(_drop_empty_values(entry | {"contract": builder.contracts[node_id]}))
    text = yaml.safe_dump(_drop_empty_values(content), sort_keys=False, allow_unicode=True, width=120)
    (directory / MANIFEST_FILENAME).write_text(text, encoding="utf-8")
    load_pipeline(directory)
    return ImportReport(
        pipeline_name=content["name"],
        dialect=converter.dialect,
        models={converter.names[node_id]: result for node_id, result in converter.results.items()},
        source_names=list(content["sources"]),
        published_names=list(content["outputs"]),
        omitted_columns={
            names[key]: sorted(columns) for key in converter.sources if (columns := converter.omitted_columns[key])
        },
        skipped_tests=builder.skipped_tests,
        unmappable_models={
            names[node_id]: model_file.unmappable_reason
            for node_id, model_file in converter.model_files.items()
            if model_file.unmappable_reason
        },
        names_with_hooks=[
            name
            for node_id, name in names.items()
            if (config := converter.nodes[node_id].config).pre_hooks or config.post_hooks or config.sql_header
        ],
    )


def _describe_table(converter: ProjectConverter, node_id: str) -> dict[str, Any]:
    node = converter.nodes[node_id]
    columns = {
        resolve_column_name(name, converter.columns[node_id]): doc.description.strip()[:MAX_DESCRIPTION_LENGTH]
        for name, doc in node.columns.items()
    }
    description = node.description.strip()[:MAX_DESCRIPTION_LENGTH]
    return _drop_empty_values({"description": description, "columns": _drop_empty_values(columns)})


def _drop_empty_values(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value}
