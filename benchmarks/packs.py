"""CPU time of a first reset from a task pack, in units of B: `python -m benchmarks.packs`."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated

import typer

from benchmarks.bare import run_bare
from benchmarks.timing import get_cpu_seconds, print_table
from benchmarks.workload import draw_task_index, get_repaired_stages, read_visible_batch
from pipeline_doctor import Environment
from pipeline_doctor.tasks.catalog import DIFFICULTIES, GeneratedTaskId
from pipeline_doctor.tasks.packs.codec import encode_task
from pipeline_doctor.tasks.packs.store import TaskPack

BARE_RUN_COUNT = 3


def _measure_task(built: Environment, pack: TaskPack, task_id: GeneratedTaskId) -> list[float]:
    """Return the build seconds, the record's kilobytes, B and the reset in milliseconds, and the reset in B."""
    start = get_cpu_seconds()
    task = built.tasks.get_task(str(task_id))
    record = encode_task(task)
    build_seconds = get_cpu_seconds() - start
    pack.add_record(task_id, 0, record)
    batch = read_visible_batch(task)
    bare_times = []
    for _ in range(BARE_RUN_COUNT):
        start = process_time()
        run_bare(get_repaired_stages(task), batch)
        bare_times.append(process_time() - start)
    with Environment(pack=pack.path) as packed:
        start = process_time()
        packed.reset(str(task_id))
        reset_seconds = process_time() - start
        if packed.episode.worker_pids:
            raise RuntimeError(f"the reset of {task_id} started a worker, whose CPU time is not measured")
    bare_seconds = median(bare_times)
    return [build_seconds, len(record) / 1e3, bare_seconds * 1e3, reset_seconds * 1e3, reset_seconds / bare_seconds]


def main(task_count: Annotated[int, typer.Option("-n", min=1, help="Tasks of each tier.")] = 5) -> None:
    rows = []
    with TemporaryDirectory() as directory, Environment() as env:
        pack = TaskPack.open_or_create(Path(directory, "tasks.pack"), env.tasks.pack_settings)
        for tier_name in ("starter", *DIFFICULTIES):
            task_ids = [GeneratedTaskId("train", tier_name, draw_task_index()) for _ in range(task_count)]
            measurements = [_measure_task(env, pack, task_id) for task_id in task_ids]
            rows.append([tier_name, *map(median, zip(*measurements, strict=True))])
    print_table("Medians", ["Tier", "Build s", "Size kB", "B ms", "Reset ms", "Reset / B"], rows)


if __name__ == "__main__":
    typer.run(main)
