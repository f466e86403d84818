"""Runs the baseline agent on a pipeline that is broken now."""

from collections.abc import Callable, Mapping
from contextlib import closing
from threading import Event
from typing import Any, Self, override

from pydantic import BaseModel

from pipeline_doctor.baseline.recorder import EpisodeRecorder
from pipeline_doctor.baseline.records import EpisodeSlot
from pipeline_doctor.baseline.settings import Model
from pipeline_doctor.env.environment import Environment
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.task import Task

type StepCallback = Callable[[Mapping[str, Any], Observation], None]

MAX_DIAGNOSIS_LENGTH = 4_000


class Proposal(BaseModel):
    """An agent's edits and its explanation."""

    code: dict[str, str] = {}
    """By stage id."""
    comments: list[str] = []

    @classmethod
    def from_observation(cls, observation: Observation) -> Self:
        edited_ids = {attempt.stage_id for attempt in observation.fix_history}
        return cls(
            code={stage.stage_id: stage.code for stage in observation.pipeline_stages if stage.stage_id in edited_ids},
            comments=list(dict.fromkeys(comment.comment for comment in observation.reasoning_trace)),
        )


class _ReportingEnvironment(Environment):
    def __init__(self, task: Task, on_step: StepCallback) -> None:
        super().__init__()
        self.tasks.fixed_tasks[task.id] = task
        self._on_step = on_step

    @override
    def step(self, action: BaseModel | Mapping[str, Any]) -> tuple[Observation, float, bool, dict[str, Any]]:
        result = super().step(action)
        self._on_step(dict(action), result[0])
        return result


def run_repair_agent(task: Task, model: Model, on_step: StepCallback) -> Proposal:
    """Run one episode of `task`. Without a comment, the last reply is the diagnosis."""
    # The `openai` package is slow to import, and the other modes of `repair` do not need it.
    from pipeline_doctor.baseline.chat_endpoint import ChatEndpoint
    from pipeline_doctor.baseline.llm_agent import run_llm_agent

    with _ReportingEnvironment(task, on_step) as env, closing(ChatEndpoint(model)) as endpoint:
        recorder = EpisodeRecorder(env, EpisodeSlot(task.id, task.seed, repeat=0), Event())
        recorder.start_episode("final")
        run_llm_agent(endpoint, recorder)
    proposal = Proposal.from_observation(recorder.observation)
    replies = [message["content"] for message in recorder.transcript.messages if message["role"] == "assistant"]
    explanations = [
        reply for reply in replies if reply.strip() not in ("", "(no reply)") and "action_type" not in reply
    ]
    proposal.comments = proposal.comments or [reply[:MAX_DIAGNOSIS_LENGTH] for reply in explanations[-1:]]
    return proposal
