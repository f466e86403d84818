"""The steps of a session, from which a client resumes it."""

from typing import Any

from pydantic import BaseModel

from pipeline_doctor.schemas import Observation
from pipeline_doctor.server.messages import StepResponse


class LoggedStep(BaseModel):
    action: Any
    response: StepResponse


class SessionHistory(BaseModel):
    initial_observation: Observation
    steps: list[LoggedStep]
