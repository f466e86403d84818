"""The edits of a broken-pipeline episode, as a diff of the pipeline's files."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, Field

from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.schemas import Observation
from pipeline_doctor.server.errors import ConflictError
from pipeline_doctor.tasks.catalog import BROKEN_TASK_SUFFIX

UNVERIFIED_HEADER = "Unverified: `pipeline-doctor repair --session` checks these edits on the real data.\n"


class SessionPatch(BaseModel):
    patch: str = Field(description="A unified diff, relative to the pipeline directory. Empty if nothing was edited.")


def build_patch(directories: Iterable[Path], initial: Observation, latest: Observation) -> SessionPatch:
    """Return the changes from `initial` to `latest`, for the task's pipeline among `directories`."""
    # The file readers are slow to import.
    from pipeline_doctor.tasks.broken.patch_files import build_file_edits, format_diff
    from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot

    matches = [path for path in directories if load_pipeline(path).name + BROKEN_TASK_SUFFIX == initial.task_id]
    if not matches:
        raise ConflictError(f"only a <pipeline>{BROKEN_TASK_SUFFIX} task has a patch, not {initial.task_id!r}")
    snapshot = PipelineSnapshot(matches[0])
    original_code = {stage.stage_id: stage.code for stage in initial.pipeline_stages}
    if original_code != {stage.id: stage.code for stage in snapshot.pipeline.stages}:
        raise ConflictError("the patch is stale: the pipeline's code has changed since the server read it")
    changed_code = {
        stage.stage_id: stage.code for stage in latest.pipeline_stages if stage.code != original_code[stage.stage_id]
    }
    diff = format_diff(build_file_edits(snapshot, changed_code))
    return SessionPatch(patch=diff and UNVERIFIED_HEADER + diff)
