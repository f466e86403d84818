"""Serializes a repair task as JSON and Arrow. Loading one runs no code.

A record is a Zstandard frame, with a checksum, around an Arrow IPC stream of one binary column. The last value is the
JSON of `_TaskRecord`, whose `BufferIndex` fields refer to the values before it. A change to these models requires a new
`store.PACK_FORMAT` version.
"""

import json
import uuid
from collections.abc import Mapping
from compression import zstd
from datetime import datetime

import pyarrow as pa
from pydantic import BaseModel, NonNegativeInt

from pipeline_doctor.engines.columns import deserialize_table, serialize_table
from pipeline_doctor.graders.repair import RepairBatch, RepairGrader
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import SourceNode, build_graph
from pipeline_doctor.sandbox.process import ResourceLimits, WorkerReply
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.evidence.model import Evidence, ReferenceEvidence, RuleEvidence, TotalsEvidence
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata, build_repair_task
from pipeline_doctor.tasks.task import InjectedFault, Task
from pipeline_doctor.tasks.tiers import EvidenceKind

type BufferIndex = NonNegativeInt

DECODING_ERRORS = (zstd.ZstdError, pa.ArrowException, ValueError, LookupError, TypeError)
"""What `decode_task` raises for a damaged record."""


class _SourceRecord(BaseModel):
    data: BufferIndex
    row_count: int
    dtypes: dict[str, str]


class _BatchRecord(BaseModel):
    sources: dict[str, _SourceRecord]
    expected_tables: dict[str, BufferIndex]
    fingerprints: Mapping[str, str]


class _EvidenceRecord(BaseModel):
    kind: EvidenceKind
    tables: dict[str, _SourceRecord]
    documents: Mapping[str, str]
    sources: dict[str, _SourceRecord] = {}
    published_tables: dict[str, BufferIndex] = {}


class _OutputRecord(BaseModel):
    result: WorkerReply
    data: BufferIndex


class _TaskRecord(BaseModel):
    metadata: TaskMetadata
    pipeline_name: str
    stages: tuple[Stage, ...]
    outputs: tuple[str, ...]
    faults: tuple[InjectedFault, ...]
    stage_variants: dict[str, list[tuple[list[int], str]]]
    """By stage id, pairs of the indexes of the repaired faults and the code."""
    batches: list[_BatchRecord]
    limits: ResourceLimits
    ticket: str
    documents: Mapping[str, str]
    table_documents: Mapping[str, str]
    evidence: _EvidenceRecord
    stage_outputs: dict[str, _OutputRecord]
    """By stage id, the result of the unmodified code on the visible batch."""


class _BufferWriter:
    def __init__(self) -> None:
        self.indexes: dict[bytes, int] = {}
        """Each distinct buffer and its index, in index order."""

    def add_buffer(self, data: bytes) -> int:
        return self.indexes.setdefault(data, len(self.indexes))

    def add_tables(self, tables: Mapping[str, pa.Table]) -> dict[str, int]:
        return {name: self.add_buffer(serialize_table(table).to_pybytes()) for name, table in tables.items()}

    def add_sources(self, sources: Mapping[str, SourceNode]) -> dict[str, _SourceRecord]:
        return {
            name: _SourceRecord(
                data=self.add_buffer(source.data.to_pybytes()), row_count=source.row_count, dtypes=source.dtypes
            )
            for name, source in sources.items()
        }


class _BufferReader:
    def __init__(self, buffers: pa.ChunkedArray) -> None:
        self._buffers = buffers
        self._key_prefix = uuid.uuid4().hex

    def get_buffer(self, index: int) -> pa.Buffer:
        return self._buffers[index].as_buffer()

    def get_tables(self, indexes: Mapping[str, int]) -> dict[str, pa.Table]:
        return {name: deserialize_table(self.get_buffer(index)) for name, index in indexes.items()}

    def get_sources(self, records: Mapping[str, _SourceRecord]) -> dict[str, SourceNode]:
        return {
            name: SourceNode(
                key=f"{self._key_prefix}.{record.data}",
                data=self.get_buffer(record.data),
                row_count=record.row_count,
                dtypes=record.dtypes,
            )
            for name, record in records.items()
        }


def encode_task(task: Task) -> bytes:
    """Return the record of `task`, which `build_repair_task` built. This runs its stages on the visible batch."""
    grader = task.grader
    if not isinstance(grader, RepairGrader):
        raise TypeError(f"task {task.id!r} is not a repair task")
    writer = _BufferWriter()
    record = _TaskRecord(
        metadata=TaskMetadata(
            id=task.id, seed=task.seed, difficulty=task.difficulty, feedback=task.feedback, max_steps=task.max_steps
        ),
        pipeline_name=task.pipeline,
        stages=task.stages,
        outputs=task.outputs,
        faults=task.faults,
        stage_variants={
            stage_id: [(sorted(map(int, fault_ids)), code) for fault_ids, code in variants.items()]
            for stage_id, variants in grader.stage_variants.items()
        },
        batches=[
            _BatchRecord(
                sources=writer.add_sources(batch.sources),
                expected_tables=writer.add_tables(batch.expected_tables),
                fingerprints=batch.fingerprints,
            )
            for batch in grader.batches
        ],
        limits=task.limits,
        ticket=task.ticket,
        documents=task.documents,
        table_documents=task.table_documents,
        evidence=_encode_evidence(task.evidence, writer),
        stage_outputs=_compute_stage_outputs(task, grader, writer),
    )
    # Pydantic's JSON would turn an infinite bound of a contract into null.
    record_json = json.dumps(record.model_dump(), default=datetime.isoformat).encode()
    container = pa.table({"buffers": pa.array([*writer.indexes, record_json], pa.large_binary())})
    return zstd.compress(serialize_table(container), options={zstd.CompressionParameter.checksum_flag: True})


def decode_task(data: bytes) -> Task:
    """Return the task of a record, with its output cache filled so that a reset starts no worker."""
    buffers = deserialize_table(zstd.decompress(data))["buffers"]
    record = _TaskRecord.model_validate(json.loads(buffers[-1].as_py()))
    reader = _BufferReader(buffers)
    task = build_repair_task(
        record.metadata,
        pipeline_name=record.pipeline_name,
        stages=record.stages,
        outputs=record.outputs,
        faults=record.faults,
        stage_variants={
            stage_id: {frozenset(indexes): code for indexes, code in variants}
            for stage_id, variants in record.stage_variants.items()
        },
        batches=[
            RepairBatch(
                sources=reader.get_sources(batch.sources),
                expected_tables=reader.get_tables(batch.expected_tables),
                fingerprints=batch.fingerprints,
            )
            for batch in record.batches
        ],
        limits=record.limits,
        ticket=record.ticket,
        documents=record.documents,
        table_documents=record.table_documents,
        evidence=_decode_evidence(record.evidence, reader),
    )
    assert task.output_cache is not None
    nodes = build_graph(task.stages, task.sources)
    for stage_id, output in record.stage_outputs.items():
        task.output_cache.store_output(nodes[stage_id].key, output.result, reader.get_buffer(output.data).to_pybytes())
    return task


def _compute_stage_outputs(task: Task, grader: RepairGrader, writer: _BufferWriter) -> dict[str, _OutputRecord]:
    """An output's data is empty if the cache has only its result."""
    cache = grader.output_cache
    nodes = build_graph(task.stages, task.sources)
    with SandboxRunner(task.limits, cache) as runner:
        for node in nodes.values():
            runner.get_result(node)
    records = {}
    for name, node in nodes.items():
        if result := cache.results.get(node.key):
            data = cache.entries[node.key].data if node.key in cache.entries else b""
            records[name] = _OutputRecord(result=result, data=writer.add_buffer(data))
    return records


def _encode_evidence(evidence: Evidence, writer: _BufferWriter) -> _EvidenceRecord:
    record = _EvidenceRecord(
        kind=evidence.kind, tables=writer.add_sources(evidence.tables), documents=evidence.documents
    )
    if isinstance(evidence, ReferenceEvidence):
        record.sources = writer.add_sources(evidence.sources)
        record.published_tables = writer.add_tables(evidence.published_tables)
    return record


def _decode_evidence(record: _EvidenceRecord, reader: _BufferReader) -> Evidence:
    tables = reader.get_sources(record.tables)
    if record.kind == RuleEvidence.kind:
        return RuleEvidence(tables=tables, documents=record.documents)
    evidence_class = TotalsEvidence if record.kind == TotalsEvidence.kind else ReferenceEvidence
    return evidence_class(
        tables=tables,
        documents=record.documents,
        sources=reader.get_sources(record.sources),
        published_tables=reader.get_tables(record.published_tables),
    )
