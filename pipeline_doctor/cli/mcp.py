"""The `mcp` command."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from pipeline_doctor.atomic_files import create_file_atomically
from pipeline_doctor.cli import PipelinesOption, TiersOption, app, report_user_errors


@app.command()
@report_user_errors()
def mcp(
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="Fix the task. The model then gets no reset tool.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The fixed task's seed.", show_default="0")] = None,
    feedback: Annotated[
        str | None, typer.Option(metavar="live|final", help="The fixed task's feedback.", show_default="its own")
    ] = None,
    grade_path: Annotated[
        Path | None,
        typer.Option("--grade-file", metavar="FILE", help="A new file for the fixed task's grade, as JSON."),
    ] = None,
    pipeline: PipelinesOption = None,
    tier_file: TiersOption = None,
) -> None:
    """Serve the actions as MCP tools over standard input and output."""
    if task is None and (seed is not None or feedback is not None or grade_path is not None):
        raise ValueError("--seed, --feedback and --grade-file apply to a fixed task: give --task too")
    if grade_path is not None:
        if grade_path.exists(follow_symlinks=False):
            raise FileExistsError(f"--grade-file {str(grade_path)!r} already exists: choose a new file")
        if not os.access(grade_path.parent, os.W_OK | os.X_OK):
            raise ValueError(f"the directory of --grade-file {str(grade_path)!r} is missing or not writable")
    from pipeline_doctor.server.mcp_stdio import run_stdio_server

    grades: list[dict[str, Any]] = []

    def write_grade(grade: dict[str, Any]) -> None:
        if grade_path is not None and not grades:  # Calls after the end of the episode repeat the grade.
            with create_file_atomically(grade_path) as file:
                print(json.dumps(grade, indent=2), file=file)
            grades.append(grade)

    reset_arguments = {} if task is None else {"task_id": task, "seed": seed, "feedback": feedback}
    run_stdio_server(reset_arguments, pipeline, tier_file, on_grade=write_grade)
    if grade_path is not None and not grades:
        raise ValueError(f"the client disconnected before the episode ended, so {str(grade_path)!r} was not written")
