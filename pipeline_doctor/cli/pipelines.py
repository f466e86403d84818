"""The `init`, `run` and `check` commands."""

import io
import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from pipeline_doctor.cli import app, report_user_errors

PipelineDirectory = Annotated[Path, typer.Argument(help="A pipeline directory.")]

NO_TASKS_EXIT_CODE = 3
PROGRESS_LINES_PER_PHASE = 10


@app.command("init")
@report_user_errors()
def create_pipeline(directory: Annotated[Path, typer.Argument(help="A new or empty directory.")]) -> None:
    """Create a small working pipeline directory to start from."""
    from pipeline_doctor.env.own.scaffold import write_scaffold

    name = write_scaffold(directory)
    typer.echo(
        f"Wrote the pipeline {name} to {directory}. Try `pipeline-doctor run` and `pipeline-doctor check` on it."
    )


@app.command("run")
@report_user_errors()
def print_published_tables(
    directory: PipelineDirectory,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print every row as CSV. Several tables each follow a `# name` line.")
    ] = False,
    table_name: Annotated[
        str | None, typer.Option("--table", metavar="NAME", help="Print only this published table.")
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="With --csv: put no apostrophe before text that a spreadsheet would run.")
    ] = False,
) -> None:
    """Run a pipeline directory in the sandbox and print its published tables. Exits with 1 if a stage raises."""
    from pipeline_doctor.cli import run_format, table_format
    from pipeline_doctor.pipelines.model import escape_unprintable
    from pipeline_doctor.tasks.custom.execution import load_runnable_pipeline, run_pipeline

    _set_utf8_output()
    pipeline = load_runnable_pipeline(directory)
    if table_name is not None and table_name not in pipeline.outputs:
        raise ValueError(f"--table: {table_name!r} is not published; choose from {', '.join(pipeline.outputs)}")
    names = list(pipeline.outputs) if table_name is None else [table_name]
    execution = run_pipeline(pipeline)
    tables = {name: table for name in names if (table := execution.stages[name].table) is not None}
    warnings = list(run_format.format_warnings(pipeline, execution))
    for index, (name, table) in enumerate(tables.items()):
        if index:
            print()
        if not as_csv:
            print(table_format.format_table(name, table))
            continue
        table, escaped_count = (table, 0) if raw else table_format.escape_formulas(table)
        if escaped_count:
            warnings.append(f"{name}: an apostrophe marks {escaped_count:,} formula-like cells; --raw leaves it out.")
        if len(names) > 1:
            print(f"# {name}")
        lines = table_format.format_csv_lines(table)
        if sys.stdout.isatty():
            lines = map(escape_unprintable, lines)
        sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
    for message in (*warnings, *run_format.format_errors(pipeline, execution)):
        typer.echo(escape_unprintable(message), err=True)
    if execution.has_errors:
        raise typer.Exit(1)


@app.command("check")
def print_fault_coverage(
    directory: PipelineDirectory,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Report the faults that each stage admits and the tasks of each tier. Exits with 3 if there is no task."""
    from pipeline_doctor.cli.coverage_format import format_coverage_report
    from pipeline_doctor.pipelines.loader import load_pipeline
    from pipeline_doctor.pipelines.model import escape_unprintable
    from pipeline_doctor.tasks.custom.fault_coverage import analyze_fault_coverage
    from pipeline_doctor.tasks.custom.source_data import describe_source_files, prune_unpublished

    _set_utf8_output()
    with report_user_errors():
        file_descriptions = describe_source_files(prune_unpublished(load_pipeline(directory)))
        report = analyze_fault_coverage(directory, _print_progress)
    if as_json:
        typer.echo(json.dumps({**report.model_dump(), "files": file_descriptions}, indent=2))
    else:
        typer.echo(format_coverage_report(report))
        typer.echo(escape_unprintable("\n  ".join(["\nHow the files were read", *file_descriptions])))
    if not any(tier.tasks for tier in report.tiers):
        raise typer.Exit(NO_TASKS_EXIT_CODE)


def _set_utf8_output() -> None:
    """The locale's encoding may lack characters of the user's data."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _print_progress(phase: str, completed_count: int, total_count: int) -> None:
    if completed_count % math.ceil(total_count / PROGRESS_LINES_PER_PHASE) == 0:
        typer.echo(f"{phase}: {completed_count + 1} of {total_count}" if total_count > 1 else phase, err=True)
