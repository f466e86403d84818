"""The task whose stages are a pipeline directory's own, with no injected fault."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import find_upstream
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.broken.holdback import split_evidence
from pipeline_doctor.tasks.broken.runs import RunResult
from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot
from pipeline_doctor.tasks.broken.verification import VerificationGrader
from pipeline_doctor.tasks.catalog import BROKEN_TASK_MAX_STEPS, BROKEN_TASK_SUFFIX
from pipeline_doctor.tasks.evidence.documents import GRADING_TITLE, build_documents
from pipeline_doctor.tasks.task import Task

MAX_TICKET_LENGTH = 50_000
DEFAULT_TICKET = "The pipeline is reported to be wrong, with no further detail."
GRADING_TEXT = (
    "This is a real pipeline, and your changes become a patch for its owner. Fix the cause with the smallest change. "
    "Before you finish, state the diagnosis with add_comment. The patch is checked on data and expected rows that you "
    "cannot see, so do not copy values into the code, filter out particular rows, or suppress errors. Do not weaken "
    "the logic to satisfy a contract. Placeholders replace the values of some columns. Your code may read such a "
    "column, and gets the real values when it is checked. If you need to see them, name the column in a comment."
)


def build_broken_task(
    snapshot: PipelineSnapshot, *, ticket: str | None = None, max_steps: int = BROKEN_TASK_MAX_STEPS
) -> tuple[Task, list[str]]:
    """Return the task, and a description of each part of the evidence that it holds back.

    `ticket` replaces the manifest's. The grader runs on protected data, so that no score reveals a withheld value.
    """
    pipeline = snapshot.pipeline
    ticket = (pipeline.ticket if ticket is None else ticket).strip()
    if len(ticket) > MAX_TICKET_LENGTH:
        raise ValueError(f"the ticket has {len(ticket):,} characters; the limit is {MAX_TICKET_LENGTH:,}")
    with SandboxRunner(snapshot.limits) as runner:
        results = snapshot.execute_protected_runs(runner)
        split = split_evidence(runner, pipeline, results, snapshot.protected_sources.indexes)
    annotated = snapshot.protected_sources.annotate_sources(pipeline)
    documents = build_documents(annotated, evidence=split.evidence, notices=(), alerts=())
    task = Task(
        id=pipeline.name + BROKEN_TASK_SUFFIX,
        seed=0,
        pipeline=pipeline.name,
        difficulty="repair",
        feedback="final",
        max_steps=max_steps,
        ticket="\n".join(filter(None, [ticket, *list_symptoms(snapshot.results)])) or DEFAULT_TICKET,
        documents=documents | {GRADING_TITLE: GRADING_TEXT},
        stages=pipeline.stages,
        outputs=tuple(pipeline.outputs),
        sources=split.visible_run.sources,
        evidence=split.evidence,
        limits=snapshot.limits,
        grader=VerificationGrader(pipeline, results),
        expected_tables={},
        faults=(),
        reference_actions=(),
        size_bytes=sum(table.nbytes for run in snapshot.runs for table in run.tables.values()),
    )
    return task, split.held_back


def load_broken_task(directories: Iterable[str | Path], pipeline_name: str) -> Task:
    """Return the task for the one of `directories` whose pipeline is named `pipeline_name`.

    Raise `NoSuchTask` unless the pipeline has a ticket or a symptom: its code would solve its generated tasks.
    """
    directory = next(directory for directory in directories if load_pipeline(directory).name == pipeline_name)
    snapshot = PipelineSnapshot(directory)
    pipeline = snapshot.pipeline
    wrong_ids = {name for result in snapshot.results for name in (*result.failing_ids, *result.mismatches)}
    if not (pipeline.ticket or wrong_ids & find_upstream(pipeline.stages, pipeline.outputs)):
        raise NoSuchTask(f"nothing shows that {pipeline_name!r} is broken: set `ticket` in its pipeline.yaml")
    return build_broken_task(snapshot)[0]


def list_symptoms(results: Sequence[RunResult]) -> list[str]:
    """Name the failing stages and tables. An error message is left out, because it may quote a value."""
    symptoms = {
        "Stages that raise an error": [name for result in results for name in result.errors],
        "Stages that violate their contracts": [name for result in results for name in result.violations],
        "Tables that differ from known-good outputs": [name for result in results for name in result.mismatches],
    }
    return [f"{label}: {', '.join(dict.fromkeys(names))}." for label, names in symptoms.items() if names]
