"""The `grade` command."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.cli import PipelinesOption, SeedOption, TaskIdArgument, TiersOption, app, report_user_errors


@app.command("grade")
@report_user_errors()
def print_workspace_grade(
    task_id: TaskIdArgument,
    directory: Annotated[Path, typer.Argument(help="A workspace that `export` wrote.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the grade as JSON.")] = False,
    seed: SeedOption = 0,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
) -> None:
    """Grade the stage code of an edited workspace on the hidden batches. Exits with 0 whatever the score."""
    if not directory.is_dir():
        raise ValueError(f"there is no directory {str(directory)!r}")
    from pipeline_doctor.env.workspace.grading import check_task_digest, grade_submission, read_submission
    from pipeline_doctor.tasks.cache import TaskLoader

    task = TaskLoader(pipeline_directories or (), tiers=tier_file).get_task(task_id, seed)
    check_task_digest(task, directory)
    submission = read_submission(task, directory)
    for message in submission.file_errors:
        typer.echo(f"Warning: {message}", err=True)
    grade, _ = grade_submission(task, submission)
    if as_json:
        typer.echo(grade.model_dump_json(indent=2))
    else:
        typer.echo(f"Changed stages: {', '.join(submission.changed_code) or 'none'}")
        typer.echo(f"Score {grade.score:.3f}: {'solved' if grade.solved else 'not solved'}.")
