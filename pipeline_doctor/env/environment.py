"""The Python interface: `Environment` and `solution`."""

import copy
import operator
import reprlib
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, SupportsIndex, get_args

from pydantic import BaseModel

from pipeline_doctor.env.episode import Episode
from pipeline_doctor.errors import NoEpisodeError, UnknownTaskError
from pipeline_doctor.sandbox import spawner
from pipeline_doctor.schemas import Feedback, Grade, Observation, State
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import TASK_VERSION, compose_task_id
from pipeline_doctor.tasks.custom_tiers import CustomTiers
from pipeline_doctor.tasks.task import Task

__all__ = ["Environment", "solution"]

type PipelineDirectories = Iterable[str | Path]


class Environment:
    """Runs one episode at a time. Not thread-safe; all instances in a process share a task cache.

    `pipelines` lists the user's pipeline directories. `salt` (default: `PIPELINE_DOCTOR_SALT`) is mixed into the seed
    of generated tasks. `rows` is the row count of generated batches. `tiers` maps names to `TierConfig`
    values, or is the path of a YAML file of them; they add to or replace the built-in tiers. `pack` is a file from
    `pipeline-doctor build`, whose tasks are loaded instead of built. `tasks`, if given, replaces all five.
    """

    def __init__(
        self,
        pipelines: PipelineDirectories = (),
        *,
        salt: str | None = None,
        rows: int | None = None,
        tiers: CustomTiers = None,
        pack: str | Path | None = None,
        tasks: TaskLoader | None = None,
    ) -> None:
        self.tasks = tasks or TaskLoader(pipelines, salt=salt, rows=rows, tiers=tiers, pack=pack)
        self._episode: Episode | None = None
        self._episode_id = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise NoEpisodeError
        return self._episode

    @property
    def task(self) -> Task:
        return self.episode.task

    def reset(
        self,
        task_id: str | None = None,
        seed: int | None = None,
        *,
        feedback: Feedback | None = None,
        split: str | None = None,
        difficulty: str | None = None,
        index: int | None = None,
        episode_id: str | None = None,
    ) -> Observation:
        """Start an episode and return its first observation. If this raises, the current episode is unchanged.

        With `split` or `difficulty` but no `index`, a task is drawn, reproducibly if `seed` is given. The observation
        has its id. The default `seed` of a task is 0.
        """
        for name, value in (("task_id", task_id), ("split", split), ("difficulty", difficulty)):
            if value is not None:
                _validate_string(name, value)
        if index is not None and not isinstance(index, SupportsIndex):
            raise UnknownTaskError(f"index must be an integer, got {reprlib.repr(index)}")
        if episode_id is not None and not isinstance(episode_id, str):
            raise TypeError(f"episode_id must be a string, got {reprlib.repr(episode_id)}")
        _validate_feedback(feedback)
        spawner.start_fork_server()
        task_seed = _normalize_seed(seed)
        task_id = compose_task_id(task_id, split, difficulty, index, None if seed is None else task_seed)
        task = self.tasks.get_task(task_id, task_seed)
        episode = Episode(task, feedback or task.feedback)
        self.release_workers()
        self._episode = episode
        self._episode_id = episode_id or str(uuid.uuid4())
        return episode.get_observation()

    def step(self, action: BaseModel | Mapping[str, Any]) -> tuple[Observation, float, bool, dict[str, Any]]:
        """Apply `action` and return `(observation, reward, done, info)`.

        If `done`, `info["grade"]` is the grade, and `info["truncated"]` is whether the step budget ended the episode.
        """
        episode = self.episode
        reward = episode.step(action)
        observation = episode.get_observation()
        info: dict[str, Any] = {}
        if episode.done:
            info = {"grade": episode.get_grade().model_dump(), "truncated": episode.state.end_reason == "out_of_steps"}
        return observation, reward, episode.done, info

    def state(self) -> State:
        """Return the episode's task, seed, step count and visible score."""
        episode = self.episode
        task = episode.task
        return State(
            episode_id=self._episode_id,
            task_id=task.id,
            task_version=TASK_VERSION,
            seed=task.seed,
            pipeline=task.pipeline,
            difficulty=task.difficulty,
            feedback=episode.feedback,
            step_count=episode.state.step_count,
            max_steps=task.max_steps,
            current_score=episode.visible_score,
            done=episode.done,
        )

    def grade(self) -> Grade:
        """Return the grade of the current pipeline, even under final feedback. Do not show it to the agent."""
        return self.episode.get_grade()

    def release_workers(self) -> None:
        """Stop the sandbox workers. The episode can continue, and starts new workers when it needs them."""
        if self._episode is not None:
            self._episode.release_workers()

    def close(self) -> None:
        """Release the sandbox workers."""
        self.release_workers()


def solution(
    task_id: str,
    seed: int | None = 0,
    pipelines: PipelineDirectories = (),
    *,
    feedback: Feedback | None = None,
    salt: str | None = None,
    rows: int | None = None,
    tiers: CustomTiers = None,
) -> list[dict[str, Any]]:
    """Return the reference repair as a list of actions, the last of which ends the episode."""
    _validate_string("task_id", task_id)
    _validate_feedback(feedback)
    task = TaskLoader(pipelines, salt=salt, rows=rows, tiers=tiers).get_task(task_id, _normalize_seed(seed))
    return copy.deepcopy(task.build_solution(feedback))


def _normalize_seed(seed: object) -> int:
    if seed is None:
        return 0
    if not isinstance(seed, SupportsIndex):
        raise TypeError(f"seed must be an integer or None, got {reprlib.repr(seed)}")
    return operator.index(seed)


def _validate_string(parameter_name: str, value: object) -> None:
    if not isinstance(value, str):
        raise UnknownTaskError(
            f"{parameter_name} must be a string, got {reprlib.repr(value)}: select a task as in "
            "task_id='train-easy-3', or split='train', difficulty='easy', index=3"
        )


def _validate_feedback(feedback: str | None) -> None:
    if feedback is not None and feedback not in get_args(Feedback):
        raise UnknownTaskError(f"unknown feedback {feedback!r}: choose live or final")
