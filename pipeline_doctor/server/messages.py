"""Request and response models."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.json_schema import SkipJsonSchema

from pipeline_doctor.schemas import Feedback, Observation
from pipeline_doctor.server.errors import InvalidRequestError

Identifier = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[ -~]+$")]


class RequestModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @classmethod
    def parse_fields(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidRequestError.from_validation_errors(error.errors(), cls.model_fields) from None


class TaskSelection(RequestModel):
    """The arguments of `Environment.reset`."""

    task_id: str | None = Field(None, max_length=300, examples=["dtype_cast_failure"])
    seed: int | None = Field(
        None, ge=-(2**63), lt=2**64, description="0 by default. If given, it also seeds the draw of an index."
    )
    feedback: Feedback | None = None
    split: str | None = Field(None, max_length=255, description="With difficulty and index, instead of task_id.")
    difficulty: str | None = Field(None, max_length=255, description="A tier; /tasks lists them.")
    index: int | None = Field(None, ge=0, lt=10**18, description="Drawn if omitted.")
    episode_id: str | None = Field(None, max_length=255, description="Echoed by /state.")


class SessionRequest(RequestModel):
    session_id: Identifier | SkipJsonSchema[None] = None

    @field_validator("session_id")
    @classmethod
    def reject_null(cls, session_id: str | None) -> str:
        """A null usually comes from an unset client variable, and would select another caller's session."""
        if session_id is None:
            raise ValueError("session_id is null: send the id that /reset returned, or omit the field")
        return session_id


class ResetRequest(SessionRequest, TaskSelection):
    """A `session_id` restarts that session, or opens one with that id."""


class ResetResponse(BaseModel):
    session_id: str
    observation: Observation


class StepResponse(ResetResponse):
    reward: float
    done: bool
    info: dict[str, Any] = Field(description="Contains `grade` and `truncated` once the episode is done.")


class ErrorResponse(BaseModel):
    detail: str
