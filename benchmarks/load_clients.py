"""Episodes with scripts rewards, and clients that run them against a server."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from benchmarks.workload import draw_task_index
from pipeline_doctor import Environment
from pipeline_doctor.http_client import HttpEnvironment
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.catalog import DIFFICULTIES
from tests.server.harness import ServerProcess

RETRY_SECONDS = 300


@dataclass(frozen=True)
class EpisodeScript:
    task_id: str
    actions: list[dict[str, Any]]
    outcomes: list[tuple[int, float, float | None, bool]]
    """The step count, reward, score and done flag after each action, in process."""


class ResourceUsage(NamedTuple):
    processes: int
    descriptors: int
    megabytes: float
    """Proportional set size, so that pages shared by forked workers count once."""


def generate_task_ids(count: int) -> list[str]:
    return [f"train-{DIFFICULTIES[index % len(DIFFICULTIES)]}-{draw_task_index()}" for index in range(count)]


def record_scripts(task_ids: Sequence[str]) -> list[EpisodeScript]:
    """Record an inspection and the repair for each task. Every third omits the last fix, for a partial score."""
    scripts = []
    with Environment() as env:
        for index, task_id in enumerate(task_ids):
            inspect_action = {"action_type": "inspect_data", "stage_id": env.reset(task_id).outputs[0]}
            repair = env.task.reference_actions[:-1] if index % 3 == 2 else env.task.reference_actions
            actions = [inspect_action, *map(dict, repair), {"action_type": "finish"}]
            scripts.append(EpisodeScript(task_id, actions, [_summarize_step(*env.step(action)) for action in actions]))
    return scripts


def _summarize_step(
    observation: Observation, reward: float, done: bool, _: object
) -> tuple[int, float, float | None, bool]:
    return observation.step_count, reward, observation.current_score, done


@contextmanager
def start_server(process_count: int, **settings: object) -> Iterator[ServerProcess]:
    with TemporaryDirectory() as directory, ServerProcess(directory, "--workers", process_count, **settings) as server:
        yield server


def run_scripts(url: str, episodes: Iterable[EpisodeScript], client_count: int, retry_seconds: float = 0) -> list[bool]:
    """Return, for each episode, whether every step matched its recorded outcome. An error is raised."""

    def run_script(script: EpisodeScript) -> bool:
        with HttpEnvironment(url, "", retry_seconds=retry_seconds) as env:
            env.reset(script.task_id)
            return [_summarize_step(*env.step(action)) for action in script.actions] == script.outcomes

    return map_in_threads(run_script, episodes, client_count)


def map_in_threads(function: Callable[[Any], Any], items: Iterable[Any], thread_count: int) -> list[Any]:
    with ThreadPoolExecutor(thread_count) as executor:
        return list(executor.map(function, items))


def repeat_scripts(scripts: Sequence[EpisodeScript], count: int) -> list[EpisodeScript]:
    return [scripts[index % len(scripts)] for index in range(count)]


def measure_resource_usage(server: ServerProcess) -> ResourceUsage:
    """Sum over the server and its descendants."""
    sizes = []
    descriptors = 0
    for process in [psutil.Process(server.process.pid), *server.list_descendants()]:
        with suppress(psutil.Error):
            descriptors += process.num_fds()
            sizes.append(process.memory_full_info().pss)
    return ResourceUsage(len(sizes), descriptors, sum(sizes) / 2**20)
