"""An episode for tool-calling frameworks: each action returns text, and the episode ends with one grade."""

from collections.abc import Mapping
from typing import Any

from pipeline_doctor.baseline.prompts import EPISODE_ENDED_MESSAGE
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.env.rendering import render
from pipeline_doctor.fork_safety import ForkSafeLock
from pipeline_doctor.sandbox.spawner import SandboxError
from pipeline_doctor.schemas import Feedback, Grade
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.worker_lru import WorkerLru

MAX_WARM_ROLLOUTS = 64


class Rollout:
    """One thread-safe episode. It needs no `close`: only the `MAX_WARM_ROLLOUTS` most recently used keep workers."""

    def __init__(
        self, task_loader: TaskLoader, task_id: str, seed: int | None = 0, feedback: Feedback | None = None
    ) -> None:
        self._lock = ForkSafeLock()
        self._grade: Grade | None = None
        self._sandbox_error: SandboxError | None = None
        with Environment(tasks=task_loader) as self._env:
            self._observation = self._env.reset(task_id, seed, feedback=feedback)
        self.initial_prompt = render(self._observation)
        self.action_types = tuple(self._observation.available_actions)
        self.max_steps = self._observation.max_steps

    @property
    def done(self) -> bool:
        return self._observation.done or self._grade is not None

    def apply_action(self, action_type: str, fields: Mapping[str, Any]) -> str:
        """Take one step, and return the rendered change in the observation."""
        _warm_rollouts.record_use(self)
        for rollout in _warm_rollouts.evict_excess(MAX_WARM_ROLLOUTS):
            rollout.release_workers()
        with self._lock:
            if self.done:
                return EPISODE_ENDED_MESSAGE
            previous_observation = self._observation
            try:
                self._observation, *_ = self._env.step({**fields, "action_type": action_type})
            except SandboxError as error:
                self._sandbox_error = error
                raise
            return render(self._observation, previous_observation)

    def release_workers(self) -> None:
        """Stop the sandbox workers. The next action starts new ones."""
        with self._lock:
            self._env.release_workers()

    def grade_episode(self) -> Grade:
        """End the episode and grade the pipeline's current code.

        It sends no `finish` action, which would reward a model that did nothing on a false alarm. It re-raises the
        `SandboxError` of any step, because a framework may have passed that error to the model and continued.
        """
        with self._lock, self._env:
            if self._sandbox_error:
                raise self._sandbox_error
            self._grade = self._grade or self._env.grade()
            return self._grade


_warm_rollouts = WorkerLru[Rollout]()
