"""The `tasks`, `solution` and `export` commands."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from pipeline_doctor.cli import PipelinesOption, SeedOption, TaskIdArgument, TiersOption, app, report_user_errors


@app.command("tasks")
@report_user_errors()
def show_tasks(
    task_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this task as an agent sees it.")] = None,
    seed: SeedOption = 0,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
) -> None:
    """List the tasks, or describe one."""
    if task_id is None:
        _print_task_list(pipeline_directories or [], tier_file)
        return
    from pipeline_doctor import Environment
    from pipeline_doctor.env.rendering import render

    with Environment(pipeline_directories or (), tiers=tier_file) as env:
        typer.echo(render(env.reset(task_id, seed)))


def _print_task_list(pipeline_directories: list[Path], tier_file: Path | None) -> None:
    from pipeline_doctor.pipelines.loader import load_pipeline
    from pipeline_doctor.tasks.catalog import format_id_template, load_named_tasks
    from pipeline_doctor.tasks.custom_tiers import resolve_tiers

    pipeline_names = [load_pipeline(directory).name for directory in pipeline_directories]
    id_template = format_id_template(pipeline_names, resolve_tiers(tier_file))
    for task in load_named_tasks().values():
        typer.echo(f"{task.task_id:<29}{task.difficulty:<8}{task.max_steps:>2} steps  {task.summary}")
    typer.echo(f"\nGenerated, for any index from 0: {id_template}")


@app.command("solution")
@report_user_errors()
def print_solution(
    task_id: TaskIdArgument,
    seed: SeedOption = 0,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
) -> None:
    """Print a task's reference repair, as a JSON list of actions."""
    from pipeline_doctor import solution

    typer.echo(json.dumps(solution(task_id, seed, pipeline_directories or (), tiers=tier_file), indent=2))


@app.command("export")
@report_user_errors()
def export_task_directory(
    task_id: Annotated[str, typer.Argument(metavar="ID", help="A task id or, with -n, a split.")],
    output_directory: Annotated[Path, typer.Argument(metavar="DIRECTORY", help="A new or empty directory.")],
    output_format: Annotated[
        Literal["workspace", "harbor"], typer.Option("--format", help="A Harbor task also has a verifier and solution.")
    ] = "workspace",
    task_count: Annotated[
        int | None, typer.Option("-n", min=1, help="Write this many tasks of the split, one in each subdirectory.")
    ] = None,
    difficulty: Annotated[
        str | None, typer.Option(help="One tier of the split, instead of cycling from easy to expert.")
    ] = None,
    seed: SeedOption = 0,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
) -> None:
    """Write a task as a workspace: a pipeline directory with the ticket, the faulty code and the visible data."""
    from pipeline_doctor.tasks.catalog import SPLITS

    if task_count is None and (difficulty is not None or task_id in SPLITS):
        raise ValueError("to export a split, give its name and -n N")
    from rich.console import Console
    from rich.progress import track

    from pipeline_doctor.atomic_files import create_directory_atomically
    from pipeline_doctor.env.workspace.export import export_workspace
    from pipeline_doctor.integrations.harbor.export import export_harbor_task
    from pipeline_doctor.integrations.selection import select_task_ids
    from pipeline_doctor.tasks.cache import TaskLoader

    loader = TaskLoader(pipeline_directories or (), tiers=tier_file)

    def write_task(selected_id: str, directory: Path) -> None:
        if output_format == "harbor":
            export_harbor_task(loader, selected_id, seed, directory)
        else:
            export_workspace(loader.get_task(selected_id, seed), directory)

    if task_count is None:
        write_task(task_id, output_directory)
        typer.echo(f"Wrote {task_id} to {output_directory}")
        return
    task_ids = select_task_ids(
        split=task_id,
        difficulty=difficulty,
        task_count=task_count,
        listed_ids=None,
        custom_pipeline_names=loader.custom_providers,
        tier_names=loader.tiers,
    )
    console = Console(stderr=True)
    with create_directory_atomically(output_directory) as staging_directory:
        for selected_id in track(task_ids, "Tasks", console=console, transient=True, disable=not console.is_terminal):
            write_task(selected_id, staging_directory / selected_id)
    typer.echo(f"Wrote {task_count:,} tasks of {task_id} to {output_directory}")
