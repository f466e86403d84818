"""Grades an untrusted workspace. The task supplies the stage graph, the file paths and the data."""

import os
import stat
from contextlib import ExitStack
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath

from pipeline_doctor.env.episode import Episode
from pipeline_doctor.env.workspace.export import compute_task_digest
from pipeline_doctor.env.workspace.metadata import METADATA_FILENAME, WorkspaceMetadata
from pipeline_doctor.pipelines.model import replace_stage_code
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES
from pipeline_doctor.schemas import Grade, Observation
from pipeline_doctor.tasks.export import get_stage_path
from pipeline_doctor.tasks.task import Task

MAX_METADATA_BYTES = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Submission:
    """The edits in a workspace."""

    changed_code: dict[str, str]
    """By stage id. A rejected file counts as empty code, which fails when it runs."""
    file_errors: list[str]
    """One message for each rejected file."""


def check_gradable(task: Task) -> None:
    if task.is_scenario:
        raise ValueError(
            f"task {task.id!r} is of the {task.family!r} family, which is solved with actions: "
            "only repair tasks can be graded from a workspace"
        )


def check_task_digest(task: Task, directory: Path) -> None:
    """Raise `ValueError` if `directory` was exported from another task. Missing or invalid metadata is ignored."""
    try:
        metadata = WorkspaceMetadata.model_validate_json(_read_text(directory, METADATA_FILENAME, MAX_METADATA_BYTES))
    except OSError, ValueError:
        return
    if metadata.task_digest != compute_task_digest(task):
        raise ValueError(
            f"{METADATA_FILENAME} in {str(directory)!r} is not of task {task.id!r} with seed {task.seed}: "
            "use the id, --seed, --tiers, --pipeline and PIPELINE_DOCTOR_SALT of the export"
        )


def read_submission(task: Task, directory: Path) -> Submission:
    """Read the code file of each stage of `task` from `directory`, and no other file."""
    check_gradable(task)
    changed_code = {}
    file_errors = []
    for stage in task.stages:
        relative_path = get_stage_path(stage)
        try:
            code = _read_text(directory, relative_path, MAX_STAGE_BYTES)
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            file_errors.append(f"{relative_path} is graded as a failing stage: {reason}")
            code = ""
        if code != stage.code:
            changed_code[stage.id] = code
    return Submission(changed_code=changed_code, file_errors=file_errors)


def grade_submission(task: Task, submission: Submission, *, is_finished: bool = True) -> tuple[Grade, Observation]:
    """Return the grade and the final observation. No step budget applies.

    `is_finished` is False if the agent crashed or was stopped, which does not solve a false alarm.
    """
    episode = Episode(replace(task, stages=replace_stage_code(task.stages, submission.changed_code)), "final")
    try:
        episode.step({"action_type": "skip" if task.is_false_alarm and not is_finished else "finish"})
        return episode.get_grade(), episode.get_observation()
    finally:
        episode.release_workers()


def _read_text(directory: Path, relative_path: str, max_bytes: int) -> str:
    """Read a regular file of at most `max_bytes`, without following a symbolic link below `directory`.

    Each component is opened relative to its parent's descriptor, so a concurrent rename cannot redirect the read.
    `O_NONBLOCK` prevents a FIFO from blocking `open`.
    """
    *parent_names, file_name = PurePosixPath(relative_path).parts
    with ExitStack() as stack:
        descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, descriptor)
        for name in parent_names:
            descriptor = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
            stack.callback(os.close, descriptor)
        if not stat.S_ISREG(os.stat(file_name, dir_fd=descriptor, follow_symlinks=False).st_mode):
            raise ValueError("it is not a regular file")
        descriptor = os.open(file_name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
        stack.callback(os.close, descriptor)
        content = os.pread(descriptor, max_bytes + 1, 0)
    if len(content) > max_bytes:
        raise ValueError(f"it is over the limit of {max_bytes:,} bytes")
    return TextIOWrapper(BytesIO(content), encoding="utf-8-sig").read()  # Translates newlines, as the loader does.
