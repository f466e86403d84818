"""The table dependency graph. Equal keys mean equal tables, so versions of a pipeline share their common work."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b
from itertools import count
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import (
    WorkerTable,
    deserialize_table,
    get_frame_dtypes,
    serialize_frame,
    serialize_table,
)
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.engines.sqlite_columns import SqliteSource, has_tagged_columns

_source_ids = count()


class ContractSpec(Protocol):
    """The part of a stage's contract that the sandbox uses."""

    @property
    def relationships(self) -> Mapping[str, str]: ...
    def model_dump(self) -> dict[str, Any]: ...


class StageSpec(Protocol):
    """The part of a stage that the sandbox uses."""

    @property
    def id(self) -> str: ...
    @property
    def engine(self) -> str: ...
    @property
    def inputs(self) -> tuple[str, ...]: ...
    @property
    def code(self) -> str: ...
    @property
    def contract(self) -> ContractSpec | None: ...
    @property
    def as_of(self) -> datetime | None: ...
    @property
    def modules(self) -> Mapping[str, str]: ...


@dataclass(frozen=True, eq=False)
class SourceNode:
    """A source table. `data` is an Arrow IPC stream, and `dtypes` are those of the DataFrame that stages receive."""

    key: str
    data: pa.Buffer = field(repr=False)
    row_count: int
    dtypes: dict[str, str]

    def reorder_rows(self, indices: np.ndarray) -> SourceNode:
        return replace(
            self, key=_generate_source_key(), data=serialize_table(deserialize_table(self.data).take(indices))
        )

    def take_first_rows(self, row_count: int) -> SourceNode:
        data = serialize_table(deserialize_table(self.data)[:row_count])
        return replace(self, key=f"{self.key}:{row_count}", row_count=row_count, data=data)


@dataclass(frozen=True, eq=False)
class StageNode:
    """A stage's output."""

    key: str
    stage: StageSpec = field(repr=False)
    inputs: dict[str, Node] = field(repr=False)
    contract: ContractSpec | None = field(repr=False)
    parents: dict[str, Node] = field(default_factory=dict, repr=False)
    """By column, the table that its contract's relationship refers to. It may be downstream, so `key` omits it."""
    needs_extras: bool = False
    """Whether this stage or an ancestor runs on an engine from an optional extra."""


Node = SourceNode | StageNode


def _generate_source_key() -> str:
    return f"source{next(_source_ids)}"


def create_source_node(table: pd.DataFrame | pa.Table) -> SourceNode:
    """Serialize `table`. Stages receive an Arrow table as `pa.Table.to_pandas` converts it."""
    if isinstance(table, pa.Table):
        data = serialize_table(table)
        dtypes = SqliteSource(table).dtypes if has_tagged_columns(table.schema) else get_frame_dtypes(table)
    else:
        data = serialize_frame(table)
        dtypes = WorkerTable(table).dtypes
    return SourceNode(key=_generate_source_key(), data=data, row_count=len(table), dtypes=dtypes)


def create_stage_node(stage: StageSpec, inputs: dict[str, Node], *, check_contract: bool = True) -> StageNode:
    input_keys = [(name, node.key) for name, node in inputs.items()]
    identity = ascii((stage.engine, stage.code, stage.id, check_contract, input_keys, stage.as_of, dict(stage.modules)))
    return StageNode(
        key=blake2b(identity.encode(), digest_size=16).hexdigest(),
        stage=stage,
        inputs=inputs,
        contract=stage.contract if check_contract else None,
        needs_extras=get_engine(stage.engine).extra is not None or needs_extras(inputs.values()),
    )


def needs_extras(nodes: Iterable[Node]) -> bool:
    return any(isinstance(node, StageNode) and node.needs_extras for node in nodes)


def build_graph(
    stages: Iterable[StageSpec], sources: Mapping[str, Node], *, check_contracts: bool = True
) -> dict[str, Node]:
    """Return every source and stage output by name. No stage runs until a `SandboxRunner` needs its output."""
    nodes = dict(sources)
    for stage in stages:
        inputs = {name: nodes[name] for name in stage.inputs}
        nodes[stage.id] = create_stage_node(stage, inputs, check_contract=check_contracts)
    for node in nodes.values():
        if isinstance(node, StageNode) and node.contract and node.stage.id not in sources:
            for column, parent in node.contract.relationships.items():
                if parent_node := nodes.get(parent.partition(".")[0]):
                    node.parents[column] = parent_node
    return nodes
