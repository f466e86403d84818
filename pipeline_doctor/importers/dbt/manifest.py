"""The fields of dbt's `manifest.json` that the importer reads. The file is untrusted."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from pipeline_doctor.pipelines.model import PipelineError

MAX_MANIFEST_BYTES = 256 << 20
SCHEMA_VERSIONS = range(7, 13)
"""Version 7, of dbt 1.3, introduced `compiled_code`."""

Name = Annotated[str, Field(max_length=1_000)]


class Metadata(BaseModel):
    dbt_schema_version: Name
    adapter_type: Name
    project_name: Name | None = None
    generated_at: datetime | None = None


class Dependencies(BaseModel):
    nodes: list[Name] = []


class NodeConfig(BaseModel):
    materialized: str | None = None
    column_types: dict[str, Name] = {}
    delimiter: str = ","
    pre_hooks: list[Any] = Field([], alias="pre-hook")
    post_hooks: list[Any] = Field([], alias="post-hook")
    sql_header: str | None = None
    severity: str = "ERROR"
    where: str | None = None
    error_if: str = "!= 0"
    fail_calc: str = "count(*)"


class ColumnDoc(BaseModel):
    description: str = ""


class InjectedCte(BaseModel):
    sql: str


class GenericTest(BaseModel):  # type: ignore[no-redef]  # Pydantic's plugin adds `**kwargs` to `__init__`.
    name: Name
    namespace: Name | None = None
    arguments: dict[str, Any] = Field({}, alias="kwargs")


class DbtNode(BaseModel):
    """A model, seed, snapshot, source or test."""

    resource_type: Name
    name: Name
    package_name: Name = ""
    original_file_path: Name = ""
    database: Name | None = None
    schema_name: Name | None = Field(None, alias="schema")
    alias: Name | None = None
    version: Name | float | None = None
    identifier: Name | None = None
    source_name: Name | None = None
    relation_name: Name | None = None
    description: str = ""
    columns: dict[str, ColumnDoc] = {}
    config: NodeConfig = NodeConfig()
    depends_on: Dependencies = Dependencies()
    access: str = "protected"
    language: Name = "sql"
    raw_code: str = ""
    compiled_code: str | None = None
    extra_ctes: list[InjectedCte] = []
    test_metadata: GenericTest | None = None

    @property
    def table_name(self) -> str:
        """The unqualified name of the relation in the warehouse."""
        return self.identifier or self.alias or self.name

    @property
    def is_ephemeral(self) -> bool:
        return self.config.materialized == "ephemeral"

    @property
    def relation(self) -> str:
        """The text that `ref` or `source` compiles to."""
        return f"__dbt__cte__{self.table_name}" if self.is_ephemeral else self.relation_name or ""

    @property
    def reference_key(self) -> tuple[str, ...]:
        """Equal to `templates.parse_reference` of each expression that refers to this node."""
        return ("source", self.source_name, self.name) if self.source_name else ("ref", self.name)


class Exposure(BaseModel):
    depends_on: Dependencies = Dependencies()


class DbtManifest(BaseModel):
    metadata: Metadata
    nodes: dict[Name, DbtNode]
    sources: dict[Name, DbtNode] = {}
    exposures: dict[Name, Exposure] = {}

    @cached_property
    def nodes_by_id(self) -> dict[str, DbtNode]:
        """Includes the sources."""
        return self.nodes | self.sources

    def select_nodes(self, model_names: Iterable[str]) -> dict[str, DbtNode]:
        """Return the models in `model_names`, or all if it is empty, and their ancestors, by id, inputs first."""
        models = {node_id: node for node_id, node in self.nodes.items() if node.resource_type == "model"}
        selected_names = set(model_names)
        if unknown_names := sorted(selected_names - {node.name for node in models.values()}):
            raise PipelineError(f"--select: the manifest has no model named {unknown_names[0]!r}")
        pending_ids = sorted(key for key, node in models.items() if not selected_names or node.name in selected_names)
        graph: dict[str, list[str]] = {}
        for node_id in pending_ids:
            if node_id not in graph:
                input_ids = models[node_id].depends_on.nodes if node_id in models else []
                graph[node_id] = [input_id for input_id in input_ids if input_id in self.nodes_by_id]
                pending_ids += graph[node_id]
        try:
            return {node_id: self.nodes_by_id[node_id] for node_id in TopologicalSorter(graph).static_order()}
        except CycleError as error:
            raise PipelineError(f"these models form a cycle: {' -> '.join(error.args[1][:10])}") from None


def read_dbt_manifest(path: Path) -> DbtManifest:
    """Parse the file at `path`. Raise `PipelineError` if it is invalid, too large or of an unsupported version."""
    if not path.is_file():
        raise PipelineError(f"{path}: there is no such file; `dbt compile` writes target/manifest.json")
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise PipelineError(f"{path}: it is over the limit of {MAX_MANIFEST_BYTES:,} bytes")
    try:
        manifest = DbtManifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        detail = error.errors(include_input=False)[0]
        location = "".join(f"{str(part)[:200]}: " for part in detail["loc"])
        raise PipelineError(f"{path}: it is not a dbt manifest: {location}{detail['msg']}") from None
    schema_url = manifest.metadata.dbt_schema_version
    match = re.search(r"/manifest/v(\d{1,3})\.json$", schema_url)
    if not match or int(match[1]) not in SCHEMA_VERSIONS:
        raise PipelineError(
            f"{path}: dbt_schema_version is {schema_url!r}; "
            f"manifest versions {SCHEMA_VERSIONS[0]} to {SCHEMA_VERSIONS[-1]} are supported"
        )
    return manifest
