"""The typed OpenEnv client, under the names that `AutoEnv` looks for."""

from typing import Any

from openenv.core import Action, EnvClient
from openenv.core import Observation as OpenEnvObservation
from openenv.core import State as OpenEnvState
from openenv.core.client_types import StepResult
from pydantic import BaseModel, ConfigDict, Field

from pipeline_doctor import schemas
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.actions.base import dump_action

__all__ = [
    "PipelineDoctorAction",
    "PipelineDoctorEnv",
    "PipelineDoctorObservation",
    "PipelineDoctorState",
    "TextObservation",
]


class PipelineDoctorAction(Action):
    """An `action_type` and that action's fields. The server checks them, so a malformed action uses a step."""

    model_config = ConfigDict(extra="allow")

    action_type: str = Field(description="; ".join(action.format_signature() for action in ACTIONS.values()))


class TextObservation(OpenEnvObservation):
    """All that `reset(view="text")` sends. Once the episode is done, `metadata["grade"]` holds its grade."""

    model_config = ConfigDict(extra="ignore")

    instructions: str | None = Field(None, description="At reset: the job and this task's actions, as a system prompt.")
    prompt: str = Field(description="The observation as text: everything at reset, then only what changed.")


class PipelineDoctorObservation(schemas.Observation, TextObservation):
    """The observation's fields, and the same as prompt text."""


class PipelineDoctorState(schemas.State, OpenEnvState):
    """The episode's task, step count and visible score."""


class PipelineDoctorEnv(EnvClient[PipelineDoctorAction, TextObservation, PipelineDoctorState]):
    """Run episodes over `/ws`. `step` also takes a dict, or one of the package's own action models.

    Pings have no timeout, because a model that blocks the event loop delays the handling of each pong.
    """

    def __init__(self, base_url: str | None = None, *, token: str | None = None, **options: Any) -> None:
        if token is not None:
            options["headers"] = {**(options.get("headers") or {}), "Authorization": f"Bearer {token}"}
        super().__init__(base_url, **{"message_timeout_s": 600, "websocket_ping_timeout_s": None, **options})

    def _step_payload(self, action: BaseModel | dict[str, Any]) -> dict[str, Any]:
        return dump_action(action)

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[TextObservation]:
        fields = payload["observation"]
        outcome = {name: payload[name] for name in ("reward", "done", "metadata")}
        model = PipelineDoctorObservation if "task_id" in fields else TextObservation
        return StepResult(observation=model.model_validate(fields | outcome), **outcome)

    def _parse_state(self, payload: dict[str, Any]) -> PipelineDoctorState:
        return PipelineDoctorState.model_validate(payload)
