"""Bulk checks of generated tasks: `python -m benchmarks.task_quality scoring`."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import fmean

import typer

from pipeline_doctor import Environment
from pipeline_doctor.baseline.installation_checks import MAX_SHORTCUT_MEAN_SCORE
from pipeline_doctor.baseline.scripted_agents import RECALL_AGENT, SHORTCUT_AGENTS, run_scripted_agent
from pipeline_doctor.tasks.catalog import compose_task_id, parse_task_id

FIRST_INDEX = 2_000
"""The recalling agent has seen the train tasks before this index."""
RECALL_SOLVABLE_TIERS = ("starter", "easy")
"""The tiers with a single fault, which a repair recalled from another task may match."""

app = typer.Typer()


@app.callback()
def describe_benchmark() -> None:
    """Bulk checks of generated tasks. `benchmarks.synthesis` measures their variety."""


@dataclass(frozen=True)
class TaskScores:
    task_id: str
    repairs: list[float]
    """The score after each reference action, with live feedback."""
    shortcuts: dict[str, float]
    """The score of each shortcut agent. Empty for a false alarm, where changing nothing is correct."""


def _map_tasks[T](function: Callable[[str], T], split: str, task_count: int, process_count: int) -> list[T]:
    task_ids = [compose_task_id(None, split, None, FIRST_INDEX + offset) for offset in range(task_count)]
    with ProcessPoolExecutor(process_count) as pool:
        return list(pool.map(function, task_ids, chunksize=4))


def compute_task_scores(task_id: str, rows: int | None = None) -> TaskScores:
    with Environment(rows=rows) as env:
        env.reset(task_id, feedback="live")
        repair_scores = [env.step(action)[0].current_score for action in env.task.build_solution("live")]
        agents = ["nothing", *SHORTCUT_AGENTS] if env.task.faults else []
        shortcut_scores = {agent: run_scripted_agent(env, agent, task_id).score for agent in agents}
    return TaskScores(task_id=task_id, repairs=repair_scores, shortcuts=shortcut_scores)


@app.command("scoring")
def check_scoring(count: int = 1000, split: str = "train", processes: int = 2, rows: int | None = None) -> None:
    """Check that the reference solves each task, each repair raises the score, and shortcuts score near 0."""
    results = _map_tasks(partial(compute_task_scores, rows=rows), split, count, processes)
    unsolved_ids = [result.task_id for result in results if result.repairs[-1] != 1]
    non_increasing_ids = [
        result.task_id for result in results if any(after <= before for before, after in pairwise([0, *result.repairs]))
    ]
    print(f"reference solves {count - len(unsolved_ids)} of {count} {unsolved_ids or ''}")
    print(f"each repair raises the score on {count - len(non_increasing_ids)} of {count} {non_increasing_ids or ''}")
    if partial_scores := [result.repairs[0] for result in results if len(result.repairs) == 2]:
        print(f"one of two repairs earns {min(partial_scores):.2f} to {max(partial_scores):.2f}")
    has_failed = bool(unsolved_ids or non_increasing_ids)
    for agent in ("nothing", *SHORTCUT_AGENTS):
        scores = {result.task_id: result.shortcuts[agent] for result in results if result.shortcuts}
        solved_ids = [task_id for task_id, score in scores.items() if score == 1]
        mean_score = fmean(scores.values())
        best_id = max(scores, key=scores.__getitem__)
        print(
            f"{agent:<15} mean {mean_score:.4f}, best {scores[best_id]:.2f} ({best_id}), "
            f"solves {len(solved_ids)} {solved_ids or ''}"
        )
        allowed_tiers = RECALL_SOLVABLE_TIERS if agent == RECALL_AGENT else ()
        has_failed |= any(parse_task_id(task_id).difficulty not in allowed_tiers for task_id in solved_ids)
        has_failed |= mean_score > MAX_SHORTCUT_MEAN_SCORE
    raise typer.Exit(has_failed)


if __name__ == "__main__":
    app()
