"""Fixes, resets and worker memory through the Python API, compared with the peers: `python -m benchmarks.steps`."""

from collections import defaultdict
from statistics import fmean
from typing import Annotated

import psutil
import typer

from benchmarks.peers import Peer, measure_peer_runs, start_isolated_peers
from benchmarks.timing import measure_seconds, print_table
from benchmarks.workload import (
    build_resubmit_action,
    draw_task_index,
    get_repaired_stages,
    measure_bare_seconds,
    read_visible_batch,
)
from pipeline_doctor import Environment
from pipeline_doctor.tasks.catalog import compose_task_id
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT

FIVE_STAGE_TASK_IDS = ("schema_drift_silent_loss", "multi_source_reconciliation")


def _get_worker_megabytes(env: Environment) -> float:
    return max((psutil.Process(pid).memory_full_info().uss for pid in env.episode.worker_pids), default=0) / 1e6


def measure_task(env: Environment, peers: dict[str, Peer], task_id: str, seed: int) -> dict[str, float]:
    durations = {"first reset": measure_seconds(env.reset, task_id, seed)}
    task = env.task
    env.reset(task_id, seed)
    durations["repeated reset"] = measure_seconds(env.reset, task_id, seed)
    for feedback, batch_count in (("final", 1), ("live", 1 + HIDDEN_BATCH_COUNT)):
        env.reset(task_id, seed, feedback=feedback)
        fix_seconds = fmean(measure_seconds(env.step, build_resubmit_action(stage)) for stage in task.stages)
        durations[f"submit_fix, {feedback}, per batch run"] = fix_seconds / batch_count
    megabytes = _get_worker_megabytes(env)
    durations |= measure_peer_runs(peers, get_repaired_stages(task), read_visible_batch(task), task.outputs)
    bare_seconds = measure_bare_seconds(task)
    ratios = {name: seconds / bare_seconds for name, seconds in durations.items()}
    return {"B in ms": bare_seconds * 1e3, **ratios, "worker's private MB": megabytes}


def main(rows: Annotated[list[int] | None, typer.Option()] = None, tasks: int = 12) -> None:
    """Each figure is a mean over the tasks. Above 10,000 rows, a sixth as many tasks are used."""
    means_by_metric = defaultdict(list)
    headers = [""]
    with start_isolated_peers() as peers:
        for row_count in rows or (100, 1_000, 100_000):
            first_index = draw_task_index()
            indexes = range(first_index, first_index + (tasks if row_count <= 10_000 else max(tasks // 6, 1)))
            samples = {
                "five stages": [(FIVE_STAGE_TASK_IDS[offset % 2], index) for offset, index in enumerate(indexes)],
                "generated": [(compose_task_id(None, "train", None, index), 0) for index in indexes],
            }
            with Environment(rows=row_count) as env:
                env.reset(split="train", index=first_index - 1)
                for name, sample in samples.items():
                    headers.append(f"{name}, {row_count:,}")
                    results = [measure_task(env, peers, task_id, seed) for task_id, seed in sample]
                    for metric in results[0]:
                        means_by_metric[metric].append(fmean(result[metric] for result in results))
    table_rows = ([metric, *means] for metric, means in means_by_metric.items())
    print_table("Wall time in B, by pipeline and rows", headers, table_rows)


if __name__ == "__main__":
    typer.run(main)
