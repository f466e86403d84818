"""Builds a repair task, with its grader and reference actions, from faults that are already validated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipeline_doctor.graders.assessment import VISIBLE_BATCH
from pipeline_doctor.graders.repair import GradedFault, RepairBatch, RepairGrader
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.schemas import Feedback
from pipeline_doctor.tasks.evidence.model import Evidence
from pipeline_doctor.tasks.task import InjectedFault, Task

CACHED_OUTPUT_FACTOR = 4
"""The memory of the stage outputs that the grader caches, as a multiple of that of the expected tables."""


@dataclass(frozen=True, kw_only=True)
class TaskMetadata:
    id: str
    seed: int
    difficulty: str
    feedback: Feedback
    max_steps: int


def build_repair_task(
    metadata: TaskMetadata,
    *,
    pipeline_name: str,
    stages: tuple[Stage, ...],
    outputs: Sequence[str],
    faults: Sequence[InjectedFault],
    stage_variants: Mapping[str, Mapping[frozenset[int], str]],
    batches: Sequence[RepairBatch],
    limits: ResourceLimits,
    ticket: str,
    documents: Mapping[str, str],
    evidence: Evidence,
    table_documents: Mapping[str, str] | None = None,
) -> Task:
    """Return the task. It is a false alarm if `faults` is empty.

    `stages` contain every fault, and `faults` are in pipeline order. `stage_variants` maps the id of each faulty stage
    to its code for each non-empty subset of its faults repaired, keyed by their indexes in `faults`. `batches` starts
    with the visible batch, and `evidence` is materialised.
    """
    grader = RepairGrader(
        stages=stages,
        faults=[GradedFault(id=str(index), stage_id=fault.stage_id) for index, fault in enumerate(faults)],
        stage_variants={
            stage_id: {frozenset(map(str, indexes)): code for indexes, code in variants.items()}
            for stage_id, variants in stage_variants.items()
        },
        outputs=tuple(outputs),
        batches=batches,
        limits=limits,
    )
    repaired_code = {
        fault.stage_id: stage_variants[fault.stage_id][max(stage_variants[fault.stage_id], key=len)] for fault in faults
    }
    size_bytes = sum(source.data.size for batch in batches for source in batch.sources.values())
    size_bytes += sum(table.data.size for table in evidence.tables.values())
    size_bytes += CACHED_OUTPUT_FACTOR * sum(
        table.nbytes for batch in batches for table in batch.expected_tables.values()
    )
    return Task(
        id=metadata.id,
        seed=metadata.seed,
        pipeline=pipeline_name,
        difficulty=metadata.difficulty,
        feedback=metadata.feedback,
        max_steps=metadata.max_steps,
        ticket=ticket,
        documents=documents,
        table_documents=table_documents or {},
        stages=stages,
        outputs=tuple(outputs),
        sources=batches[VISIBLE_BATCH].sources,
        evidence=evidence,
        limits=limits,
        grader=grader,
        output_cache=grader.output_cache,
        expected_tables={name: batches[VISIBLE_BATCH].expected_tables[name] for name in outputs},
        faults=tuple(faults),
        is_false_alarm=not faults,
        reference_actions=tuple(
            {"action_type": "submit_fix", "stage_id": stage_id, "fixed_code": code}
            for stage_id, code in repaired_code.items()
        ),
        size_bytes=size_bytes,
    )
