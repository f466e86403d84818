"""Baseline scores on the named tasks, for the scripted agents and for a model that the operator configured."""

import asyncio
import logging
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

from pydantic import BaseModel, Field

from pipeline_doctor.baseline.errors import RunStoppedError
from pipeline_doctor.baseline.player import Player
from pipeline_doctor.baseline.records import EpisodeSlot
from pipeline_doctor.baseline.scripted_agents import SCRIPTED_AGENTS, run_scripted_agent
from pipeline_doctor.baseline.settings import Model, Settings
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.server.errors import InvalidRequestError, call_with_error_translation
from pipeline_doctor.server.messages import RequestModel
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.tasks.catalog import TASK_VERSION, load_named_tasks

MODEL_AGENT = "model"

logger = logging.getLogger(__name__)


class BaselineRequest(RequestModel):
    task_id: str | None = Field(None, description="One named task. All of them by default.")
    agent: str | None = Field(None, description="One agent. All of them by default.")


class BaselineScores(BaseModel):
    task_version: int
    model: str | None = Field(description=f"The model behind the agent `{MODEL_AGENT}`, if the operator enabled one.")
    scores: dict[str, dict[str, float | None]] = Field(
        description="Agent to task to score, with seed 0. Null where the model could not be reached."
    )
    averages: dict[str, float | None]


class BaselineService:
    """Compute each score once, on one thread for scripted agents and one for the model, apart from session threads."""

    def __init__(self, sessions: SessionService) -> None:
        self._context = sessions.context
        self._model_name = sessions.settings.baseline_model
        self._scripted_executor = ThreadPoolExecutor(1, "baseline")
        self._model_executor = ThreadPoolExecutor(1, "model")
        self._scores: dict[tuple[str, str], float | None] = {}
        self._player: Player | None = None
        if self._model_name:
            self._player = Player(Settings(Model.from_environment(self._model_name)), self._context.tasks)

    async def get_scores(self, request: BaselineRequest) -> BaselineScores:
        available_agents = [*SCRIPTED_AGENTS, MODEL_AGENT] if self._player else SCRIPTED_AGENTS
        agents = _select_values("agent", request.agent, available_agents)
        task_ids = _select_values("task_id", request.task_id, load_named_tasks())
        loop = asyncio.get_running_loop()
        for task_id in task_ids:
            for agent in agents:
                if (agent, task_id) not in self._scores:
                    executor = self._model_executor if agent == MODEL_AGENT else self._scripted_executor
                    compute_score = partial(self._compute_score, agent, task_id)
                    await loop.run_in_executor(executor, call_with_error_translation, compute_score)
        scores = {agent: {task_id: self._scores[agent, task_id] for task_id in task_ids} for agent in agents}
        averages = {agent: _compute_average(task_scores.values()) for agent, task_scores in scores.items()}
        return BaselineScores(task_version=TASK_VERSION, model=self._model_name, scores=scores, averages=averages)

    def close(self) -> None:
        if self._player:
            self._player.close()
        for executor in (self._scripted_executor, self._model_executor):
            executor.shutdown(wait=False, cancel_futures=True)

    def _compute_score(self, agent: str, task_id: str) -> None:
        if (agent, task_id) in self._scores:
            return
        if self._player and agent == MODEL_AGENT:
            # A failure is cached too. Otherwise repeated requests could run up the operator's API bill.
            self._scores[agent, task_id] = None
            self._scores[agent, task_id] = self._get_model_score(self._player, task_id)
            return
        with Environment(tasks=self._context.tasks) as env:
            self._scores[agent, task_id] = run_scripted_agent(env, agent, task_id).score

    def _get_model_score(self, player: Player, task_id: str) -> float | None:
        """Return the score from the session log, or run the model and store it there for other processes."""
        database = self._context.database
        fingerprint = self._context.fingerprinter.compute_digest(self._context.tasks.get_task(task_id))
        key = f"{self._model_name} on {task_id} {fingerprint}"
        with database.locks.acquire_lock(f"baseline {key}"):
            if (score := database.fetch_value("SELECT score FROM baselines WHERE key = ?", key)) is not None:
                return score
            try:
                outcome = player.play(EpisodeSlot(task_id, 0, 0)).outcome
            except RunStoppedError as error:
                logger.error("The baseline model cannot be used: %s", error)
                return None
            if outcome.score is None:
                logger.error("The baseline model left %s unscored: %s", task_id, outcome.error)
            else:
                database.execute_sql("REPLACE INTO baselines VALUES (?, ?)", key, outcome.score)
            return outcome.score


def _compute_average(scores: Collection[float | None]) -> float | None:
    """Return the mean, or None if any score is None."""
    known_scores = [score for score in scores if score is not None]
    return fmean(known_scores) if len(known_scores) == len(scores) else None


def _select_values(field_name: str, value: str | None, valid_values: Collection[str]) -> list[str]:
    if value is not None and value not in valid_values:
        raise InvalidRequestError(f"unknown {field_name} {value[:100]!a}: choose one of {', '.join(valid_values)}")
    return list(valid_values) if value is None else [value]
