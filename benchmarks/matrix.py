"""Reset, every action and grading, through every interface, compared with the peers: `python -m benchmarks.matrix`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from benchmarks.bare import run_bare
from benchmarks.interfaces import InterfaceAdapter, open_interfaces
from benchmarks.peers import Peer, measure_peer_runs, start_isolated_peers
from benchmarks.timing import measure_median_seconds, measure_seconds, print_table
from benchmarks.workload import build_resubmit_action, draw_task_index, get_repaired_stages, read_visible_batch
from pipeline_doctor import Environment
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.env.own.scaffold import write_scaffold
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.tasks.task import Task

MAX_ROWS_FOR_REPEATS = 100_000
TASK_ID_BY_FAMILY = {
    "classic": "schema_drift_silent_loss",
    "generated": "train-medium-0",
    "incident": "incident_hard",
    "quality": "quality_medium",
    "sql": "sql_medium",
    "clean": "clean_hard",
}
EXTRA_ACTIONS = {
    "incident_hard": [{"action_type": "add_stage", "table": "orders", "code": "result = df"}],
    "quality_medium": [
        {"action_type": "normalize_values", "column": "product", "method": "trim"},
        {"action_type": "fill_nulls", "column": "quantity", "strategy": "median"},
    ],
}
"""Valid uses of the action types that occur in no reference solution of these tasks."""


def _create_custom_pipeline(directory: Path, row_count: int) -> str:
    """Write the scaffold, replicate its orders up to `row_count` rows, and return the pipeline's name."""
    pipeline_name = write_scaffold(directory)
    orders_path = directory / "data/orders.csv"
    orders = pd.read_csv(orders_path, dtype=str)
    replica_indexes, row_indexes = np.divmod(np.arange(max(row_count, len(orders))), len(orders))
    replicated = orders.take(row_indexes).reset_index(drop=True)
    replicated["order_id"] += "-" + pd.Series(replica_indexes).astype(str)
    replicated.to_csv(orders_path, index=False)
    return pipeline_name


def _generate_actions(task: Task) -> Iterator[dict[str, Any]]:
    source_name = next(iter(task.visible_tables))
    yield {"action_type": "inspect_data", "stage_id": source_name}
    yield {"action_type": "query", "engine": "pandas", "code": f"result = {source_name}.nunique()"}
    yield {"action_type": "query", "engine": "sql", "code": f"SELECT COUNT(*) FROM {source_name}"}
    yield {"action_type": "add_comment", "comment": "A guess."}
    yield {"action_type": "check_pipeline_health"}
    yield {"action_type": "validate_table", "table": source_name}
    yield {"action_type": "audit_log"}
    if task.reference_actions[0]["action_type"] == "submit_fix":
        yield from (build_resubmit_action(stage) for stage in get_repaired_stages(task) if stage not in task.stages)
    else:
        yield build_resubmit_action(task.stages[0])
        yield from map(dict, task.reference_actions)
    yield from EXTRA_ACTIONS.get(task.id, ())
    yield {"action_type": "finish"}


def _measure_actions(interface: InterfaceAdapter, task: Task, round_count: int) -> dict[str, float]:
    """Return the median seconds of each action type."""
    durations = defaultdict(list)
    for _ in range(round_count):
        durations["reset"].append(measure_seconds(interface.reset, task.id, task.seed))
        for action in _generate_actions(task):
            label = " ".join(filter(None, (action["action_type"], action.get("engine"))))
            durations[label.replace("finish", "finish (grading)")].append(measure_seconds(interface.step, action))
    interface.reset(task.id, task.seed)
    durations["skip"].append(measure_seconds(interface.step, {"action_type": "skip"}))
    return {label: median(values) for label, values in durations.items()}


def _apply_reference_actions(env: Environment) -> tuple[Stage, ...]:
    """Solve the current episode and return its stages."""
    for action in env.task.reference_actions:
        env.step(action)
    return env.episode.pipeline_run.stages


def _report_task(
    env: Environment, interfaces: dict[str, InterfaceAdapter], peers: dict[str, Peer], task_id: str, row_count: int
) -> None:
    seed = draw_task_index()
    first_resets = {name: measure_seconds(interfaces[name].reset, task_id, seed) for name in ("Python", "HTTP")}
    task = env.task
    stages = _apply_reference_actions(env)
    env.release_workers()
    batch = read_visible_batch(task)
    bare_seconds = measure_median_seconds(run_bare, stages, batch)
    round_count = 1 if row_count > MAX_ROWS_FOR_REPEATS else 3
    durations = {name: _measure_actions(interface, task, round_count) for name, interface in interfaces.items()}
    table_rows = [
        ["first reset", *(first_resets[name] / bare_seconds if name in first_resets else None for name in interfaces)],
        *([label, *(durations[name][label] / bare_seconds for name in interfaces)] for label in durations["Python"]),
    ]
    title = f"{task_id}, {row_count:,} rows: wall time in B, where B = {bare_seconds * 1e3:,.1f} ms"
    print_table(title, ["", *interfaces], table_rows)
    output_names = [] if get_engine(stages[-1].engine).returns_database else [stages[-1].id]
    peer_durations = measure_peer_runs(peers, stages, batch, output_names)
    summary = "; ".join(f"{name} {seconds / bare_seconds:.2f}" for name, seconds in peer_durations.items())
    print(f"One run by the peers, in B: {summary}", flush=True)


def main(
    rows: Annotated[list[int] | None, typer.Option()] = None, family: Annotated[list[str] | None, typer.Option()] = None
) -> None:
    """A family is classic, generated, incident, quality, sql, clean or own. A million rows take many minutes."""
    with start_isolated_peers() as peers:
        for row_count in rows or (100, 10_000, 1_000_000):
            with TemporaryDirectory() as directory:
                pipeline_name = _create_custom_pipeline(Path(directory), row_count)
                task_ids = {**TASK_ID_BY_FAMILY, "own": f"{pipeline_name}-medium-0"}
                with (
                    Environment([directory], rows=row_count) as env,
                    open_interfaces(env, Path(directory), row_count) as interfaces,
                ):
                    for interface in interfaces.values():
                        interface.reset(f"{pipeline_name}-easy-0", 0)
                    for family_name in family or task_ids:
                        _report_task(env, interfaces, peers, task_ids[family_name], row_count)


if __name__ == "__main__":
    typer.run(main)
