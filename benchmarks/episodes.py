"""CPU time of whole episodes in the sandbox and in the isolated peers: `python -m benchmarks.episodes`.

An episode is a reset, three `inspect_data` actions, the repairs and grading. Each task is played in a group of 8
episodes. The time to build a task is reported on a separate line, and is not charged to the peers.
"""

import pickle
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

import psutil
import pyarrow as pa
import typer

from benchmarks.peers import Peer, build_job, pickle_batch, start_isolated_peers
from benchmarks.timing import get_cpu_seconds, print_table
from benchmarks.workload import (
    build_resubmit_action,
    draw_task_index,
    get_repaired_stages,
    measure_bare_seconds,
    read_visible_batch,
)
from pipeline_doctor import Environment
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Stage, find_downstream
from pipeline_doctor.sandbox import spawner
from pipeline_doctor.tasks.catalog import compose_task_id
from pipeline_doctor.tasks.task import Task

GROUP_SIZE = 8


def _list_inspected_tables(task: Task) -> list[str]:
    return [next(iter(task.visible_tables)), task.stages[0].id, task.stages[len(task.stages) // 2].id]


def _list_changed_stages(task: Task) -> list[Stage]:
    return [new for new, old in zip(get_repaired_stages(task), task.stages, strict=True) if new.code != old.code]


def run_sandbox_episode(env: Environment, task: Task) -> None:
    env.reset(task.id)
    for name in _list_inspected_tables(task):
        env.step({"action_type": "inspect_data", "stage_id": name})
    for stage in _list_changed_stages(task):
        env.step(build_resubmit_action(stage))
    if (reward := env.step({"action_type": "finish"})[1]) != 1:
        raise RuntimeError(f"the reference repair of {task.id!r} earned reward {reward}, expected 1")


def _clear_task_caches(task: Task) -> None:
    """Set up the worst case: no cached stage output, and every repair graded to the end of the pipeline."""
    task.output_cache.entries.clear()
    task.output_cache.results.clear()
    for batch in task.grader.batches:
        batch.fingerprints.clear()


def create_peer_episode(peer: Peer, task: Task, *, keeps_tables: bool) -> Callable[[], None]:
    """Return a function that plays one episode of `task` on `peer`.

    With `keeps_tables`, a fix reruns only the stages downstream of it. Otherwise each action runs the whole pipeline.
    The peer always runs repaired code, which costs the same, and grades three copies of the visible batch in one job.
    """
    stages = get_repaired_stages(task)
    sources = pickle_batch(read_visible_batch(task))
    stage_ids = [stage.id for stage in stages]

    def run_episode() -> None:
        tables = sources | peer(build_job(stages, [sources], stage_ids))[0]
        for name in _list_inspected_tables(task):
            if keeps_tables:
                peer(build_job([], [{name: tables[name]}], [name]))
            else:
                peer(build_job(stages, [sources], [name]))
        for changed_stage in _list_changed_stages(task):
            rerun_ids = find_downstream(stages, [changed_stage.id]) if keeps_tables else stage_ids
            rerun_stages = [stage for stage in stages if stage.id in rerun_ids]
            inputs = {
                name: tables[name] for stage in rerun_stages for name in stage.inputs if keeps_tables or name in sources
            }
            peer(build_job(rerun_stages, [inputs], [stage.id for stage in rerun_stages]))
        for outputs in peer(build_job(stages, [sources] * 3, task.outputs)):
            for name, data in outputs.items():
                actual = pa.Table.from_pandas(pickle.loads(data), preserve_index=False)
                if not are_tables_equal(actual, task.expected_tables[name]):
                    raise RuntimeError(f"a peer's table {name!r} differs from the expected table of {task.id!r}")

    return run_episode


def _measure_mean_cpu_seconds(function: Callable[[], object], repeat_count: int = GROUP_SIZE) -> float:
    start = get_cpu_seconds()
    for _ in range(repeat_count):
        function()
    return (get_cpu_seconds() - start) / repeat_count


def _get_cpu_breakdown() -> dict[str, float]:
    cpu_times = psutil.Process(spawner.start_fork_server().process.pid).cpu_times()
    return {
        "workers, running stage code and moving tables": cpu_times.children_user,
        "workers, in the kernel: fork, page faults, exit": cpu_times.children_system + cpu_times.system,
        "owner: planning, comparing, observations": time.process_time(),
    }


def main(tasks: int = 8, rows: int = 1_000) -> None:
    cpu_seconds: Counter[str] = Counter()
    breakdown: Counter[str] = Counter()
    first_index = draw_task_index()
    bare_seconds = 0.0
    with Environment(rows=rows) as env, start_isolated_peers() as peers:
        env.reset(split="train", index=first_index - 1)
        for index in range(first_index, first_index + tasks):
            load_task = partial(env.tasks.get_task, compose_task_id(None, "train", None, index))
            build_seconds = _measure_mean_cpu_seconds(load_task, repeat_count=1)
            task = load_task()
            run_episode = partial(run_sandbox_episode, env, task)
            initial_breakdown = _get_cpu_breakdown()
            episode_seconds = _measure_mean_cpu_seconds(run_episode)
            breakdown.update({name: total - initial_breakdown[name] for name, total in _get_cpu_breakdown().items()})
            cpu_seconds["sandbox"] += episode_seconds
            cpu_seconds["sandbox, including the task build"] += episode_seconds + build_seconds / GROUP_SIZE
            _clear_task_caches(task)
            cpu_seconds["sandbox, with no fingerprint match"] += _measure_mean_cpu_seconds(run_episode)
            for name, peer in peers.items():
                if "interpreter" in name:  # Ten times slower than a fork, so never the fastest peer.
                    continue
                for keeps_tables, mode in ((False, "stateless"), (True, "keeping tables")):
                    run_peer_episode = create_peer_episode(peer, task, keeps_tables=keeps_tables)
                    cpu_seconds[f"{name}, {mode}"] += _measure_mean_cpu_seconds(run_peer_episode, GROUP_SIZE // 2)
            bare_seconds += measure_bare_seconds(task)
    print_table(
        f"CPU time per episode, {tasks} tasks of {rows:,} rows, B = {bare_seconds / tasks * 1e3:.0f} ms",
        ["", "in B", "sandbox / this"],
        ([name, seconds / bare_seconds, cpu_seconds["sandbox"] / seconds] for name, seconds in cpu_seconds.items()),
    )
    fractions = ([name, seconds / breakdown.total()] for name, seconds in breakdown.items())
    print_table("Breakdown of the sandbox's CPU time", ["", "fraction"], fractions)


if __name__ == "__main__":
    typer.run(main)
