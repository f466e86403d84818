"""The `build` command."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from pipeline_doctor.cli import PipelinesOption, TiersOption, app, report_user_errors
from pipeline_doctor.cli.evaluate import INTERRUPTED_EXIT_STATUS

PROGRESS_INTERVAL_SECONDS = 1
LOGGED_PROGRESS_INTERVAL_SECONDS = 30


@app.command("build")
@report_user_errors()
def build_pack(
    split: Annotated[str, Option(help="train, validation, test or the name of your pipeline.")],
    task_count: Annotated[int, Option("-n", min=1, max=1_000_000, help="The number of tasks from the split.")],
    pack_path: Annotated[Path, Option("--output", metavar="PACK", help="The pack to create or extend.")],
    difficulty: Annotated[
        str | None, Option(help="One tier of the split, instead of cycling from easy to expert.")
    ] = None,
    seeds: Annotated[list[int] | None, Option("--seed", help="A task seed; repeatable.", show_default="0")] = None,
    row_count: Annotated[int | None, Option("--rows", help="Rows in a generated batch.", show_default="1000")] = None,
    pipeline_directories: PipelinesOption = None,
    tier_file: TiersOption = None,
    worker_count: Annotated[
        int | None, Option("--workers", min=1, max=1024, help="Build processes.", show_default="one for each core")
    ] = None,
    ray_address: Annotated[
        str | None, Option("--ray", metavar="ADDRESS", help="Build on this Ray cluster instead.")
    ] = None,
) -> None:
    """Build tasks ahead of time into a pack, for fast resets. A repeated command builds only the missing tasks."""
    if ray_address and worker_count:
        raise ValueError("give either --workers or --ray")
    from tqdm import tqdm

    from pipeline_doctor.integrations.pack_builder import BuildOptions, TaskKey, build_tasks
    from pipeline_doctor.tasks.cache import TaskLoader
    from pipeline_doctor.tasks.catalog import GeneratedTaskId, compose_task_id, parse_task_id
    from pipeline_doctor.tasks.packs.store import TaskPack

    directories = tuple(directory.resolve() for directory in pipeline_directories or ())
    task_loader = TaskLoader(directories, rows=row_count, tiers=tier_file)
    keys = []
    for index in range(task_count):
        task_id = compose_task_id(None, split, difficulty, index)
        parsed_id = parse_task_id(task_id, task_loader.custom_providers, task_loader.tiers)
        assert isinstance(parsed_id, GeneratedTaskId)
        keys += [TaskKey(parsed_id, seed) for seed in dict.fromkeys(seeds or [0])]
    pack = TaskPack.open_or_create(pack_path, task_loader.pack_settings)
    stored_keys = pack.list_keys()
    missing_keys = [key for key in keys if (str(key.task_id), key.seed) not in stored_keys]
    stored_count = len(keys) - len(missing_keys)
    options = BuildOptions(
        pipelines=directories, salt=task_loader.salt, row_count=row_count, tiers=tuple(task_loader.tiers.items())
    )
    results = build_tasks(
        pack, missing_keys, options, worker_count=worker_count or os.process_cpu_count() or 1, ray_address=ray_address
    )
    interval = PROGRESS_INTERVAL_SECONDS if sys.stderr.isatty() else LOGGED_PROGRESS_INTERVAL_SECONDS
    try:
        with closing(results):
            progress = tqdm(
                results, total=len(keys), initial=stored_count, unit="task", mininterval=interval, maxinterval=interval
            )
            errors = [error for error in progress if error]
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. Finished tasks are in {pack_path}; run the same command to resume.", err=True)
        raise typer.Exit(INTERRUPTED_EXIT_STATUS) from None
    typer.echo(f"Built {len(missing_keys) - len(errors):,} tasks; {pack_path} already held {stored_count:,}.")
    if errors:
        raise ValueError(f"{len(errors):,} of {len(keys):,} tasks cannot be built. The first reason: {errors[0]}")
