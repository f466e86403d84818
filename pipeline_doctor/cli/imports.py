"""The `import` commands."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.cli import app, report_user_errors

PARTIAL_IMPORT_EXIT_CODE = 3

import_app = typer.Typer(help="Create a pipeline directory from a dbt project or a past fix.", no_args_is_help=True)
app.add_typer(import_app, name="import")

OutputDirectory = Annotated[Path, typer.Argument(help="A new or empty directory.")]


@import_app.command("dbt")
def import_dbt(
    manifest: Annotated[Path, typer.Argument(help="The manifest.json that `dbt compile` or `dbt build` wrote.")],
    directory: OutputDirectory,
    database: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A DuckDB file with the sources and the built tables.")
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIRECTORY", help="The dbt project. By default, the one that contains the manifest."),
    ] = None,
    model_names: Annotated[
        list[str] | None,
        typer.Option("--select", metavar="MODEL", help="Import only this model and its ancestors; repeatable."),
    ] = None,
) -> None:
    """Import the models of a compiled dbt project. Exits with 3 if some could not be imported."""
    from pipeline_doctor.engines.registry import DUCKDB, get_engine

    with report_user_errors():
        get_engine(DUCKDB)  # Names the extra to install if it is missing.
        from pipeline_doctor.importers.dbt.project import import_dbt_project
        from pipeline_doctor.importers.dbt.report_format import format_import_report

        report = import_dbt_project(
            manifest, directory, database_path=database, project_directory=project, model_names=model_names or ()
        )
    typer.echo(format_import_report(report, directory))
    if any(result.status == "skipped" for result in report.models.values()):
        raise typer.Exit(PARTIAL_IMPORT_EXIT_CODE)


@import_app.command("incident")
@report_user_errors()
def import_past_incident(
    repository: Annotated[
        Path, typer.Argument(help="A pipeline directory in a Git repository, or a repository with one pipeline.")
    ],
    directory: OutputDirectory,
    broken: Annotated[str, typer.Option(metavar="REV", help="A revision that has the bug.")],
    fixed: Annotated[str, typer.Option(metavar="REV", help="The revision that fixes it.")],
) -> None:
    """Create tasks from a bug and its fix, with the fixed code as the reference."""
    from pipeline_doctor.importers.incident import import_incident

    report = import_incident(repository, directory, broken=broken, fixed=fixed)
    typer.echo(f"Wrote the pipeline {report.pipeline_name} to {directory}. Changed: {', '.join(report.stage_ids)}.")
    typer.echo(f"Its first task is {report.pipeline_name}-easy-0. `pipeline-doctor check` tries the other tiers.")
