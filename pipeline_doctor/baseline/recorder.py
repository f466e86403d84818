"""Record the outcome and transcript of a local or remote episode."""

from collections.abc import Mapping
from dataclasses import replace
from threading import Event
from typing import Any, Protocol

from pipeline_doctor.baseline.conversation import Conversation
from pipeline_doctor.baseline.errors import UnscoredEpisodeError
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeSlot, Transcript, TranscriptStep
from pipeline_doctor.env.rendering import render
from pipeline_doctor.schemas import Feedback, Grade, Observation, State


class EnvironmentProtocol(Protocol):
    """The methods common to `Environment` and `RemoteEnvironment`."""

    def reset(self, task_id: str, seed: int, *, feedback: Feedback | None) -> Observation: ...
    def step(self, action: Mapping[str, Any]) -> tuple[Observation, float, bool, dict[str, Any]]: ...
    def state(self) -> State: ...
    def close(self) -> None: ...


class EpisodeRecorder:
    """Apply actions to `env` and record them. Once `stop_event` is set, the next action raises."""

    observation: Observation

    def __init__(self, env: EnvironmentProtocol, slot: EpisodeSlot, stop_event: Event) -> None:
        self._env = env
        self._stop_event = stop_event
        self.outcome = EpisodeOutcome(*slot)
        self.transcript = Transcript()

    def start_episode(self, feedback: Feedback | None) -> None:
        outcome = self.outcome
        self.observation = self._env.reset(outcome.task_id, outcome.seed, feedback=feedback)
        self.transcript.opening = self.observation.model_dump()
        state = self._env.state()
        outcome.pipeline = state.pipeline
        outcome.difficulty = state.difficulty
        outcome.feedback = state.feedback
        outcome.task_version = state.task_version

    def apply_action(self, action: dict[str, Any]) -> str:
        """Take one step, and return the rendered change in the observation."""
        if self._stop_event.is_set():
            raise UnscoredEpisodeError("the run was stopped")
        previous_observation = self.observation
        observation, reward, done, info = self._env.step(action)
        self.observation = observation
        previous_code = {stage.stage_id: stage.code for stage in previous_observation.pipeline_stages}
        table = observation.last_action_table
        self.transcript.steps.append(
            TranscriptStep(
                action=action,
                result=observation.last_action_result,
                error=observation.last_action_error,
                reward=reward,
                score=observation.current_score,
                done=done,
                stage_statuses=dict(observation.stage_statuses),
                new_code={
                    stage.stage_id: stage.code
                    for stage in observation.pipeline_stages
                    if previous_code.get(stage.stage_id) != stage.code
                },
                table=None if table is None else table.model_dump(mode="json"),
            )
        )
        self.outcome.steps = observation.step_count
        self.outcome.reward += reward
        if done:
            self.record_grade(Grade.model_validate(info["grade"]))
        return render(observation, previous_observation)

    def record_reasoning(self, step_index: int, reasoning: str) -> None:
        steps = self.transcript.steps
        steps[step_index] = replace(steps[step_index], reasoning=reasoning)

    def record_conversation(self, conversation: Conversation) -> None:
        self.transcript.messages = conversation.get_all_messages()
        self.transcript.tools = conversation.tools

    def record_grade(self, grade: Grade) -> None:
        self.outcome.score = grade.score
        self.outcome.solved = grade.solved
        self.outcome.fault_kinds = grade.fault_kinds
        self.outcome.fault_families = grade.fault_families
