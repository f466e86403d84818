"""Cost as a function of rows, stages and steps, and the cost of comparing tables: `python -m benchmarks.scaling`."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import typer

from benchmarks.timing import measure_median_seconds, measure_seconds, print_table
from benchmarks.workload import build_resubmit_action, draw_task_index, get_repaired_stages
from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.env.episode import Episode
from pipeline_doctor.graders.comparison import compare_tables
from pipeline_doctor.graders.repair import RepairBatch, RepairGrader
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.task import Task


class EpisodeCost(NamedTuple):
    seconds: float
    memory_bytes: int
    """Peak private memory of the episode's workers."""


def _measure_episode(task: Task, actions: list[dict[str, object]]) -> EpisodeCost:
    start = time.perf_counter()
    episode = Episode(task, "live")
    seconds = time.perf_counter() - start
    peak_bytes = 0
    for action in actions:
        seconds += measure_seconds(episode.step, action)
        peak_bytes = max(peak_bytes, sum(psutil.Process(pid).memory_full_info().uss for pid in episode.worker_pids))
    episode.release_workers()
    return EpisodeCost(seconds, peak_bytes)


def measure_row_cost(row_count: int, seed: int) -> EpisodeCost:
    """Build a task of `row_count` rows and solve it."""
    loader = TaskLoader(rows=row_count)
    build_seconds = measure_seconds(loader.get_task, "multi_source_reconciliation", seed)
    task = loader.get_task("multi_source_reconciliation", seed)
    cost = _measure_episode(task, [build_resubmit_action(stage) for stage in get_repaired_stages(task)])
    return EpisodeCost(build_seconds + cost.seconds, cost.memory_bytes + task.size_bytes)


def measure_stage_cost(stage_count: int, seed: int) -> EpisodeCost:
    """Submit a fix to the first stage of a chain of `stage_count` stages."""
    task = TaskLoader(rows=10_000).get_task("dtype_cast_failure", seed)
    names = ["orders", *(f"step{index}" for index in range(stage_count))]
    code = "result = df.sort_values('revenue').assign(region=df['region'].str.upper())"
    stages = tuple(Stage(name, PANDAS, (input_name,), code) for input_name, name in pairwise(names))
    batch = RepairBatch(task.visible_tables, dict.fromkeys(names, pa.table({"other": [1]})), {})
    grader = RepairGrader.from_repairs(
        stages=stages, repairs={}, outputs=names[-1:], batches=[batch] * 3, limits=task.limits
    )
    chain_task = replace(task, stages=stages, grader=grader, output_cache=grader.output_cache)
    return _measure_episode(chain_task, [build_resubmit_action(stages[0])])


def measure_step_cost(step_count: int, seed: int) -> EpisodeCost:
    """Apply `step_count` table operations, each of which appends a stage."""
    task = replace(TaskLoader(rows=10_000).get_task("quality_hard", seed), max_steps=step_count + 1)
    action = {"action_type": "normalize_values", "column": "status", "method": "trim"}
    return _measure_episode(task, [action] * step_count)


def _measure_growth(unit_name: str, measure_cost: Callable[[int, int], EpisodeCost], base_size: int) -> list[object]:
    seed = draw_task_index()
    measure_cost(base_size, seed + 1)  # Warm-up.
    small = measure_cost(base_size, seed)
    large = measure_cost(10 * base_size, seed)
    label = f"{base_size:,} to {10 * base_size:,} {unit_name}"
    return [label, large.seconds / small.seconds, large.memory_bytes / small.memory_bytes]


def _measure_comparisons(row_count: int) -> list[list[object]]:
    rng = np.random.default_rng()
    frame = pd.DataFrame(
        {
            "id": pd.Series(rng.permutation(row_count)).map("ORD-{}".format),
            "region": rng.choice(["north", "south", "east", "west"], row_count),
            "at": pd.to_datetime(rng.integers(1.7e9, 1.8e9, row_count), unit="s"),
            "units": rng.integers(1, 50, row_count),
            "amount": rng.lognormal(4, 1, row_count).round(2),
        }
    )
    shuffled = frame.sample(frac=1, ignore_index=True)
    variants = {
        "equal, in another order": shuffled,
        "equal within tolerance": shuffled.assign(amount=shuffled["amount"] + 1e-9),
        "a tenth of the rows differ": shuffled.assign(units=shuffled["units"] + (np.arange(row_count) % 10 == 0)),
    }
    expected = pa.Table.from_pandas(frame)
    merge_seconds = measure_median_seconds(frame.merge, shuffled, budget_seconds=3)
    results = []
    for name, variant in variants.items():
        seconds = measure_median_seconds(compare_tables, pa.Table.from_pandas(variant), expected, budget_seconds=3)
        results.append([name, seconds / merge_seconds])
    return results


def main(rows: int = 20_000) -> None:
    growth = [
        _measure_growth("rows", measure_row_cost, rows),
        _measure_growth("stages", measure_stage_cost, 15),
        _measure_growth("steps", measure_step_cost, 4),
    ]
    print_table("Cost ratio at ten times the size", ["", "time", "memory"], growth)
    print_table("Comparing two million-row tables", ["", "in pandas merges"], _measure_comparisons(1_000_000))


if __name__ == "__main__":
    typer.run(main)
