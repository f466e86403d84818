"""Converts the nodes of a dbt project to sources and stages, and checks each stage in the sandbox."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_doctor.engines.registry import DUCKDB
from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows
from pipeline_doctor.importers.dbt.database import BuiltDatabase
from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.importers.dbt.manifest import DbtManifest, DbtNode
from pipeline_doctor.importers.dbt.model_files import MAX_TEMPLATE_BYTES, ModelFile, ModelInput
from pipeline_doctor.importers.dbt.names import assign_table_names
from pipeline_doctor.importers.dbt.seeds import read_seed
from pipeline_doctor.importers.dbt.stage_code import (
    check_code_size,
    convert_model_sql,
    find_used_columns,
    get_model_sql,
)
from pipeline_doctor.importers.dbt.templates import TAG_PATTERN, parse_reference
from pipeline_doctor.importers.dbt.translation import DUCKDB_DIALECT, get_dialect
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError, Stage, escape_unprintable
from pipeline_doctor.pipelines.readers import read_source
from pipeline_doctor.sandbox.graph import Node, SourceNode, create_source_node, create_stage_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import NO_INPUT, SandboxRunner

MAX_DESCRIPTION_LENGTH = 2_000
COMMENT_WIDTH = 117
_UNSUPPORTED_TYPE_CHECKS = (pa.types.is_nested, pa.types.is_interval, pa.types.is_time, pa.types.is_binary)
"""A source cannot hold these types. The Parquet reader would convert them to text, on which SQL means otherwise."""

type ModelStatus = Literal["matches", "unchecked", "differs", "raises", "skipped"]


@dataclass(frozen=True)
class ModelResult:
    """`status` compares a model's stage with the table that dbt built. A `skipped` model has no stage."""

    status: ModelStatus
    reason: str = ""


@dataclass(kw_only=True)
class ProjectConverter:
    """Converts `nodes`, which are in execution order. The mappings are by node id, and `convert_nodes` fills them."""

    manifest: DbtManifest
    nodes: Mapping[str, DbtNode]
    project_directory: Path | None
    database: BuiltDatabase | None
    output_directory: Path
    """Receives a Parquet file for each source."""
    as_of: datetime | None
    sources: dict[str, Source] = field(default_factory=dict)
    stages: dict[str, Stage] = field(default_factory=dict)
    model_files: dict[str, ModelFile] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)
    results: dict[str, ModelResult] = field(default_factory=dict)
    omitted_columns: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The columns of unsupported types that a source, or the sources upstream of a model, were imported without."""
    reads_clock: bool = False

    def __post_init__(self) -> None:
        self.dialect = get_dialect(self.manifest.metadata.adapter_type)
        self.names = assign_table_names(self.nodes)
        self._graph: dict[str, Node] = {}
        self._rejections: dict[str, str] = {}
        """Why a table is missing, as its consumers report it, by table name."""

    def convert_nodes(self) -> None:
        source_nodes = {}
        for node_id, node in self.nodes.items():
            if node.resource_type != "model":
                try:
                    source_nodes[self.names[node_id]] = self._convert_source(node_id, node)
                except NodeRejectedError as error:
                    self._rejections[self.names[node_id]] = f"it depends on {node.resource_type} {node.name}: {error}"
        self._graph.update(source_nodes)
        with SandboxRunner(ResourceLimits.for_batches([source_nodes]) if source_nodes else None) as runner:
            for node_id, node in self.nodes.items():
                if node.resource_type == "model":
                    try:
                        self.results[node_id] = self._convert_model(node_id, node, runner)
                    except NodeRejectedError as error:
                        self.results[node_id] = ModelResult("skipped", str(error))
                        self._rejections[self.names[node_id]] = f"it depends on model {node.name}, which was skipped"

    def _convert_source(self, node_id: str, node: DbtNode) -> SourceNode:
        table = self._read_source_table(node)
        self.omitted_columns[node_id] = {
            column.name for column in table.schema if any(check(column.type) for check in _UNSUPPORTED_TYPE_CHECKS)
        }
        table = table.drop_columns(list(self.omitted_columns[node_id]))
        name = self.names[node_id]
        path = f"data/{name}.parquet"
        source = Source(path=path)
        (self.output_directory / "data").mkdir(exist_ok=True)
        try:
            pq.write_table(table, self.output_directory / path)
            table = read_source(self.output_directory, name, source)
        except (pa.ArrowException, PipelineError) as error:
            (self.output_directory / path).unlink(missing_ok=True)
            raise NodeRejectedError(f"its table cannot be stored: {str(error).rpartition(f'{path}: ')[2]}") from None
        self.sources[node_id] = source
        self.columns[node_id] = table.column_names
        return create_source_node(table)

    def _read_source_table(self, node: DbtNode) -> pa.Table:
        is_seed = node.resource_type == "seed"
        if self.database and (self.database.has_table(node) or not is_seed):
            return self.database.read_table(node)
        if not is_seed:
            raise NodeRejectedError("its rows are in the warehouse; pass a DuckDB file with --database")
        if self.project_directory is None:
            raise NodeRejectedError("no directory above the manifest has a dbt_project.yml; pass --project")
        return read_seed(node, self.project_directory, self._get_file_path(node), self.dialect)

    def _get_file_path(self, node: DbtNode) -> str:
        """Return the path of the file of `node`, relative to the project directory."""
        path = node.original_file_path.replace("\\", "/")
        return f"dbt_packages/{node.package_name}/{path}" if self._is_from_package(node) else path

    def _is_from_package(self, node: DbtNode) -> bool:
        return self.manifest.metadata.project_name not in (None, node.package_name)

    def _convert_model(self, node_id: str, model: DbtNode, runner: SandboxRunner) -> ModelResult:
        if unknown_ids := [input_id for input_id in model.depends_on.nodes if input_id not in self.nodes]:
            raise NodeRejectedError(f"it depends on {unknown_ids[0]}, which is not a model, seed, snapshot or source")
        dependencies = {self.names[input_id]: self.nodes[input_id] for input_id in model.depends_on.nodes}
        sql = get_model_sql(model)
        if reasons := [self._rejections[name] for name in dependencies if name in self._rejections]:
            raise NodeRejectedError(reasons[0])
        omitted_columns = {name for input_id in model.depends_on.nodes for name in self.omitted_columns[input_id]}
        self.omitted_columns[node_id] = omitted_columns
        if omitted_columns and (used_names := find_used_columns(sql, self.dialect, omitted_columns)):
            raise NodeRejectedError(f"it uses the source column {used_names[0]!r}, whose type is not supported")
        code, inputs = convert_model_sql(
            sql, self.dialect, {node.relation: name for name, node in dependencies.items()}
        )
        if not (inputs or self.sources):
            raise NodeRejectedError("a stage needs an input, and no seed or source was imported")
        code = f"{self._format_header(model)}{code}\n"
        check_code_size(code)
        # A stage needs an input, even if it only generates rows.
        stage_inputs = inputs or (self.names[next(iter(self.sources))],)
        stage = Stage(self.names[node_id], DUCKDB, stage_inputs, code, as_of=self.as_of)
        node = create_stage_node(stage, {name: self._graph[name] for name in stage.inputs})
        result = self._verify_stage(model, node, runner, omitted_columns)
        if self.dialect != DUCKDB_DIALECT and result.status in ("differs", "raises"):
            raise NodeRejectedError(f"after translation from {self.dialect}, {result.reason}")
        self._graph[stage.id] = node
        self.stages[node_id] = stage
        self.columns[node_id] = list(runner.get_result(node).dtypes)
        self.reads_clock |= runner.get_result(node).reads_clock
        self.model_files[node_id] = self._describe_model_file(
            model, code, {name: dependencies[name] for name in inputs}
        )
        return result

    def _format_header(self, model: DbtNode) -> str:
        """Return a comment with the description of `model`, because a manifest describes only published stages."""
        lines = textwrap.wrap(model.description[:MAX_DESCRIPTION_LENGTH], COMMENT_WIDTH)
        if self.dialect != DUCKDB_DIALECT:
            lines.append(f"Translated from {self.dialect}.")
        return "".join(f"-- {escape_unprintable(line, keep='')}\n" for line in lines)

    def _verify_stage(
        self, model: DbtNode, node: Node, runner: SandboxRunner, omitted_columns: Collection[str]
    ) -> ModelResult:
        reply = runner.get_result(node)
        if reply is NO_INPUT:
            return ModelResult("unchecked", "an upstream model raises")
        if reply.error:
            return ModelResult("raises", f"it raises: {reply.error.splitlines()[0]}")
        if self.database is None or not self.database.has_table(model):
            return ModelResult("unchecked", "there is no built table to compare with")
        try:
            expected = self.database.read_table(model)
        except NodeRejectedError as error:
            return ModelResult("unchecked", str(error))
        if (actual := runner.fetch_table(node)) is None:
            return ModelResult("unchecked", "its output is too large to compare")
        absent_names = set(map(str.lower, omitted_columns)) - set(map(str.lower, actual.column_names))
        expected = expected.drop_columns([name for name in expected.column_names if name.lower() in absent_names])
        difference = _describe_difference(actual, expected)
        return ModelResult("differs", difference) if difference else ModelResult("matches")

    def _describe_model_file(self, model: DbtNode, code: str, inputs: Mapping[str, DbtNode]) -> ModelFile:
        path = self._get_file_path(model)
        if self._is_from_package(model):
            return ModelFile(path=path, unmappable_reason=f"it belongs to the package {model.package_name}")
        tags = TAG_PATTERN.findall(model.raw_code[:MAX_TEMPLATE_BYTES])
        expressions = {parse_reference(tag): tag for tag in reversed(tags)}
        model_file = ModelFile(
            path=path,
            inputs=[
                ModelInput(name=name, relation=node.relation, expression=expressions[node.reference_key])
                for name, node in inputs.items()
                if node.reference_key in expressions
            ],
        )
        try:
            model_file.check_template(model.raw_code, code, self.dialect)
        except NodeRejectedError as error:
            return ModelFile(path=path, unmappable_reason=str(error))
        return model_file


def _describe_difference(actual: pa.Table, expected: pa.Table) -> str:
    """Return an empty string if the tables are equal. Warehouses differ in the letter case of column names."""
    actual, expected = (table.rename_columns(list(map(str.lower, table.column_names))) for table in (actual, expected))
    if unshared_names := sorted(set(actual.column_names) ^ set(expected.column_names)):
        return f"only one of its output and the built table has the column {unshared_names[0]!r}"
    if are_tables_equal(actual, expected):
        return ""
    actual_indexes, expected_indexes = find_unmatched_rows(actual, expected)
    return (
        f"{len(actual_indexes):,} of its {len(actual):,} rows and {len(expected_indexes):,} of the built table's "
        f"{len(expected):,} rows have no match in the other"
    )
