"""A Gymnasium environment whose observations and actions are text."""

import string
from typing import Any

import gymnasium

from pipeline_doctor.env.environment import Environment
from pipeline_doctor.env.rendering import render
from pipeline_doctor.errors import NoEpisodeError
from pipeline_doctor.integrations.text import parse_reply, render_prompt
from pipeline_doctor.schemas import Feedback, Observation
from pipeline_doctor.tasks.catalog import DRAWN_INDEX_LIMIT, compose_task_id

__all__ = ["PipelineDoctorGymEnv"]

SAMPLE_LENGTH = 32
RESET_OPTION_NAMES = ("task_id", "seed", "feedback")


class UnicodeText(gymnasium.Space[str]):
    """Every string. `gymnasium.spaces.Text` requires a finite character set and a maximum length."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: None = None, probability: None = None) -> str:
        return "".join(self.np_random.choice(list(string.printable), SAMPLE_LENGTH))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UnicodeText)

    def __repr__(self) -> str:
        return "UnicodeText()"


class PipelineDoctorGymEnv(gymnasium.Env[str, str]):
    """An action is a model's whole reply. The first observation is the prompt, and later ones say what changed.

    Args:
        task_id: The task of every episode. By default, `reset` draws one of the first `n` tasks of `split`.
        split: train, validation, test, or the name of a custom pipeline.
        n: The number of tasks to draw from.
        difficulty: The name of a tier. The default mixes easy, medium, hard and expert.
        feedback: live or final. The default is each task's own.
        render_mode: With "ansi", `render` returns the whole current observation.
        environment_options: The parameters of `Environment`, such as `pack`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        task_id: str | None = None,
        *,
        split: str = "train",
        n: int = DRAWN_INDEX_LIMIT,
        difficulty: str | None = None,
        feedback: Feedback | None = None,
        render_mode: str | None = None,
        **environment_options: Any,
    ) -> None:
        if not 1 <= n <= DRAWN_INDEX_LIMIT:
            raise ValueError(f"n must be between 1 and {DRAWN_INDEX_LIMIT:,}, got {n!r}")
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode must be 'ansi' or None, got {render_mode!r}")
        self.environment = Environment(**environment_options)
        self.observation_space = UnicodeText()
        self.action_space = UnicodeText()
        self.render_mode = render_mode
        self._task_id = task_id
        self._split = split
        self._task_count = n
        self._difficulty = difficulty
        self._feedback = feedback
        self._observation: Observation | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """`seed` seeds the drawing of tasks. `options` may set `task_id`, `feedback` and the task's own `seed`."""
        super().reset(seed=seed)
        options = options or {}
        if unknown_names := [name for name in options if name not in RESET_OPTION_NAMES]:
            raise ValueError(f"unknown options {unknown_names}: choose from {', '.join(RESET_OPTION_NAMES)}")
        task_id = options.get("task_id", self._task_id)
        if task_id is None:
            index = int(self.np_random.integers(self._task_count))
            task_id = compose_task_id(None, self._split, self._difficulty, index)
        feedback = options.get("feedback", self._feedback)
        self._observation = self.environment.reset(task_id, options.get("seed"), feedback=feedback)
        info = {"task_id": task_id, "max_steps": self._observation.max_steps}
        return render_prompt(self._observation), info

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """A reply without an action uses a step. The episode is truncated if it ends at the step budget."""
        previous_observation = self._observation
        self._observation, reward, done, info = self.environment.step(parse_reply(action))
        truncated = info.pop("truncated", False)
        return render(self._observation, previous_observation), reward, done and not truncated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self._observation is None:
            raise NoEpisodeError
        return render(self._observation)

    def close(self) -> None:
        self.environment.close()


gymnasium.register("PipelineDoctor-v0", entry_point=f"{__name__}:{PipelineDoctorGymEnv.__name__}")
