"""Runs a terminal agent in a fresh workspace, and grades the workspace afterwards."""

import ctypes
import os
import re
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from pipeline_doctor.baseline.command_process import CommandResult, run_command
from pipeline_doctor.baseline.errors import OutageError, RunStoppedError, UnscoredEpisodeError
from pipeline_doctor.baseline.recorder import EpisodeRecorder
from pipeline_doctor.baseline.records import TranscriptStep
from pipeline_doctor.baseline.redaction import MIN_KEY_LENGTH, redact_secrets
from pipeline_doctor.baseline.settings import Command
from pipeline_doctor.env.workspace.export import AGENT_PROMPT, export_workspace
from pipeline_doctor.env.workspace.grading import grade_submission, read_submission
from pipeline_doctor.tasks.catalog import load_named_tasks
from pipeline_doctor.tasks.task import Task

SALT_VARIABLE = "PIPELINE_DOCTOR_SALT"
SHELL_LAUNCH_FAILURES = (126, 127)
"""The exit statuses of a shell that cannot execute or find a program."""
MAX_ERROR_OUTPUT_LENGTH = 200
_SECRET_NAME_PATTERN = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)


def check_salted_task_ids(task_ids: list[str]) -> None:
    if named_ids := [task_id for task_id in task_ids if task_id in load_named_tasks()]:
        raise RunStoppedError(
            f"the salt does not change the named task {named_ids[0]!r}, so a command could look up its solution: "
            "use generated tasks, as in --split validation -n 10"
        )


def run_command_agent(command: Command, task: Task, salt: str, recorder: EpisodeRecorder, stop_event: Event) -> None:
    """Record one step with the output and edits of `command`, and the grade.

    A command that fails without an edit raises, because that indicates an outage or a configuration error.
    """
    check_salted_task_ids([task.id])
    with TemporaryDirectory(prefix="pipeline-doctor-", ignore_cleanup_errors=True) as temporary_directory:
        workspace_directory = Path(temporary_directory, "workspace")
        export_workspace(task, workspace_directory)
        environment = _build_environment(salt, workspace_directory, _write_launcher(Path(temporary_directory, "bin")))
        result = run_command(command.text, workspace_directory, environment, command.timeout, stop_event)
        submission = read_submission(task, workspace_directory)
    if stop_event.is_set():
        raise UnscoredEpisodeError("the run was stopped")
    secrets = [
        value
        for name, value in os.environ.items()
        if _SECRET_NAME_PATTERN.search(name) and len(value) >= MIN_KEY_LENGTH
    ]
    output = redact_secrets(result.output, [salt, *secrets])
    status = _describe_exit(result, command)
    recorder.transcript.messages = [{"role": "user", "content": AGENT_PROMPT}, {"role": "tool", "content": output}]
    if result.exit_status and not submission.changed_code:
        message = f"{status} It changed no stage. Its output ends: {output.strip()[-MAX_ERROR_OUTPUT_LENGTH:]!r}"
        if result.exit_status in SHELL_LAUNCH_FAILURES:
            raise RunStoppedError(f"{message}. It runs in the workspace, so give absolute paths")
        raise OutageError(message)
    grade, observation = grade_submission(task, submission, is_finished=result.exit_status == 0)
    step = TranscriptStep(
        action={"action_type": "command"},
        result="\n".join([status, *submission.file_errors]),
        error=result.exit_status != 0,
        reward=grade.score,
        score=grade.score,
        done=True,
        stage_statuses=dict(observation.stage_statuses),
        new_code=submission.changed_code,
    )
    recorder.transcript.steps.append(step)
    recorder.outcome.reward = grade.score
    recorder.record_grade(grade)


def _describe_exit(result: CommandResult, command: Command) -> str:
    if result.exit_status is None:
        return f"The command timed out after {command.timeout:g} seconds."
    return f"The command exited with status {result.exit_status}."


def _write_launcher(bin_directory: Path) -> Path:
    """Create `bin_directory` with the agent's `pipeline-doctor` command in it, and return it."""
    bin_directory.mkdir()
    path = bin_directory / "pipeline-doctor"
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m pipeline_doctor.cli.agent_main "$@"\n'
    path.write_text(script, encoding="utf-8")
    path.chmod(0o755)
    return bin_directory


def _build_environment(salt: str, workspace_directory: Path, bin_directory: Path) -> dict[str, str]:
    """Return this process's environment, without this package's settings or any copy of `salt`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PIPELINE_DOCTOR_")
        and not (salt in value if len(salt) >= MIN_KEY_LENGTH else salt == value)
    }
    return inherited | {
        "PATH": f"{bin_directory}{os.pathsep}{inherited.get('PATH', os.defpath)}",
        "PIPELINE_DOCTOR_PROMPT": AGENT_PROMPT,
        "PIPELINE_DOCTOR_WORKSPACE": str(workspace_directory),
    }


def erase_initial_salt() -> None:
    """Overwrite the salt in the initial environment block, which /proc shows to the command even after `unsetenv`."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    if address := getenv(SALT_VARIABLE.encode()):
        value = ctypes.string_at(address)
        os.unsetenv(SALT_VARIABLE)
        ctypes.memset(address, 0, len(value))
        os.putenv(SALT_VARIABLE, value)
