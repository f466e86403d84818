"""Writes a task as a workspace: a pipeline directory with the instructions and metadata for a terminal agent."""

import hashlib
import json
from pathlib import Path

from pipeline_doctor.atomic_files import create_directory_atomically
from pipeline_doctor.engines.registry import STAGE_ENGINES
from pipeline_doctor.env.documents import get_documents
from pipeline_doctor.env.workspace.metadata import METADATA_FILENAME, ReferenceRunMetadata, WorkspaceMetadata
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, TotalsEvidence
from pipeline_doctor.tasks.export import export_task
from pipeline_doctor.tasks.task import Task

AGENT_PROMPT = (
    "You are a data engineer. Repair the data pipeline in the current directory. Read README.md first: it has the "
    "ticket, the documents and the commands that run the pipeline. There may be several faults, or none. Fix them "
    "with small changes to the files in stages/ that preserve all other behaviour. Those files are graded on hidden "
    "batches of data after you exit."
)
_INSTRUCTIONS = """\
`pipeline.yaml` lists each stage's inputs and code file, and the published tables (`outputs`). `data/` holds the \
tables as Parquet files. Only the existing code files of the stages are graded, so changes to `pipeline.yaml`, the \
data, helper modules or any other file have no effect. Each must remain a regular UTF-8 file of at most {max_bytes:,} \
bytes. To finish, exit.

A pandas stage gets its first input as `df`, every input under its own name, `pd` and `np`, and assigns a DataFrame \
to `result`. A SQL stage is one query, in SQLite unless its `engine` is `duckdb`. Its first input is `data`, and \
every input is also available under its own name. Stage code cannot use files or the network.

- `pipeline-doctor run .` runs the pipeline, and prints its published tables and errors.
- `pipeline-doctor query . 'SELECT ...'` runs SQLite code over the tables in `data/` and the output of every stage, \
each under its own name. `--engine` takes {engine_names}."""
_COMPARE_INSTRUCTION = (
    "\n- `pipeline-doctor compare .` is `compare_reference`. `--table NAME` shows more rows of one published table."
)


def export_workspace(task: Task, output_directory: Path) -> None:
    """Write `task` to `output_directory`, which must be empty or absent. A failed export leaves no files."""
    if task.is_scenario:  # Its agent appends stages with actions, which a workspace does not offer.
        export_task(task, output_directory)
        return
    metadata = WorkspaceMetadata(task_digest=compute_task_digest(task), reference_run=_describe_reference_run(task))
    instructions = _INSTRUCTIONS.format(max_bytes=MAX_STAGE_BYTES, engine_names=", ".join(STAGE_ENGINES))
    if metadata.reference_run:
        instructions += _COMPARE_INSTRUCTION
    sections = {"Ticket": task.ticket, "Workspace": instructions, **get_documents(task)}
    with create_directory_atomically(output_directory) as directory:
        export_task(task, directory)
        readme = "\n".join(f"# {title}\n\n{text}\n" for title, text in sections.items())
        (directory / "README.md").write_text(readme, encoding="utf-8")
        (directory / METADATA_FILENAME).write_text(metadata.model_dump_json(indent=2) + "\n", encoding="utf-8")


def compute_task_digest(task: Task) -> str:
    """Hash only what the agent can see, so that the digest reveals nothing."""
    return hashlib.sha256(json.dumps([task.ticket, *(stage.code for stage in task.stages)]).encode()).hexdigest()


def _describe_reference_run(task: Task) -> ReferenceRunMetadata | None:
    evidence = task.evidence
    # Other subclasses compare rows by rules that their tables do not record.
    if not isinstance(evidence, ReferenceEvidence) or type(evidence) not in (ReferenceEvidence, TotalsEvidence):
        return None
    table_names = [*evidence.sources, *evidence.published_tables]
    candidate_prefixes = (name.removesuffix(table_names[0]) for name in evidence.tables)
    prefix = next(each for each in candidate_prefixes if all(each + name in evidence.tables for name in table_names))
    return ReferenceRunMetadata(
        kind="totals" if isinstance(evidence, TotalsEvidence) else "reference",
        sources={name: prefix + name for name in evidence.sources},
        outputs={name: prefix + name for name in evidence.published_tables},
    )
