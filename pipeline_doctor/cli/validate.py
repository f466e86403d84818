"""The `validate` command."""

from typing import Annotated

import typer

from pipeline_doctor.cli import app, report_user_errors


@app.command("validate")
@report_user_errors()
def validate_installation(
    generated_task_count: Annotated[int, typer.Option("-n", min=0, help="The number of generated tasks to run.")] = 4,
) -> None:
    """Check the installation: code is isolated, reference repairs solve their tasks, and shortcuts do not."""
    from pipeline_doctor.baseline.installation_checks import run_installation_checks

    failure_count = 0
    for passed, description in run_installation_checks(generated_task_count):
        typer.echo(f"{'ok  ' if passed else 'FAIL'}  {description}")
        if not passed:
            failure_count += 1
    if failure_count:
        raise typer.Exit(1)
