"""HTTP routes that run an episode."""

from functools import reduce
from operator import or_
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.openapi.models import Example
from pydantic import BaseModel, BeforeValidator, Field

from pipeline_doctor.baseline.walkthrough import STEPS
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.http_client import REVIEW_KEY_HEADER
from pipeline_doctor.schemas import Grade, State
from pipeline_doctor.server.messages import Identifier, ResetRequest, ResetResponse, SessionRequest, StepResponse
from pipeline_doctor.server.routes.parsing import MergedFieldsRoute
from pipeline_doctor.server.sessions.review import Review
from pipeline_doctor.server.sessions.service import SessionService

SESSION_COOKIE = "pipeline_doctor_session"
ACTION_UNION: Any = reduce(or_, ACTIONS.values())
STEP_EXAMPLES = {step.title: Example(value=step.action) for step in STEPS}


class StepRequest(SessionRequest):
    # Any JSON value is accepted here, because a malformed action must reach the environment and use a step.
    action: Annotated[Any, BeforeValidator(lambda action: action, json_schema_input_type=ACTION_UNION)]
    request_id: Identifier | None = Field(None, description="A step sent again with the same id is applied once.")


def _nest_flat_action(fields: dict[str, Any]) -> dict[str, Any]:
    """Move the fields of a flat action under `action`."""
    if "action" in fields and "action_type" not in fields:
        return fields
    envelope = {name: fields[name] for name in ("session_id", "request_id") if name in fields}
    return envelope | {"action": {name: value for name, value in fields.items() if name not in envelope}}


StepBody = Annotated[
    StepRequest,
    BeforeValidator(_nest_flat_action, json_schema_input_type=StepRequest | ACTION_UNION),
    Body(openapi_examples=STEP_EXAMPLES),
]
SessionQuery = Annotated[SessionRequest, Query()]
SessionBody = Annotated[SessionRequest, Body(examples=[{}])]


def create_router(sessions: SessionService) -> APIRouter:
    router = APIRouter(route_class=MergedFieldsRoute)

    async def resolve_session(request: Request, fields: SessionRequest) -> tuple[str, bool]:
        """Return the session's id, and whether the caller sent it as `session_id`."""
        if fields.session_id is not None:
            return fields.session_id, True
        session_id = request.cookies.get(SESSION_COOKIE) or await sessions.find_session(_get_client_address(request))
        return session_id, False

    @router.post("/step", response_model=StepResponse)
    async def run_step(request: Request, fields: StepBody) -> Response:
        """Apply an action, sent under `action` or flat beside `session_id` and `request_id`.

        A malformed action gives an error observation.
        """
        session_id, by_id = await resolve_session(request, fields)
        return _build_json_response(await sessions.run_step(session_id, fields.action, fields.request_id, by_id=by_id))

    @router.post("/reset", response_model=ResetResponse)
    async def reset_session(request: Request, fields: Annotated[ResetRequest, Body(examples=[{}])]) -> Response:
        """Start an episode, in a new session unless `session_id` is given."""
        arguments = fields.model_dump(exclude={"session_id"})
        result = await sessions.reset_session(arguments, fields.session_id, address=_get_client_address(request))
        response = _build_json_response(result)
        if fields.session_id is None:
            response.set_cookie(SESSION_COOKIE, result.session_id, httponly=True, samesite="strict")
        return response

    @router.get("/state", response_model=State)
    async def get_state(request: Request, fields: SessionQuery) -> Response:
        """Return the episode's task, step count and visible score."""
        session_id, by_id = await resolve_session(request, fields)
        return _build_json_response(await sessions.get_state(session_id, by_id=by_id))

    @router.get("/grader", response_model=Grade)
    async def get_grade(request: Request, fields: SessionQuery) -> Response:
        """Return the grade, or 409 while final feedback hides it."""
        session_id, by_id = await resolve_session(request, fields)
        return _build_json_response(await sessions.get_grade(session_id, by_id=by_id))

    @router.post("/grader", response_model=Grade)
    async def request_grade(request: Request, fields: SessionBody) -> Response:
        """Return the grade, or 409 while final feedback hides it."""
        return await get_grade(request, fields)

    @router.get("/review", response_model=Review)
    async def get_review(request: Request, fields: SessionQuery) -> Response:
        """Return the expected and actual rows of an ended episode, if the operator allows it."""
        session_id, by_id = await resolve_session(request, fields)
        review_key = request.headers.get(REVIEW_KEY_HEADER)
        return _build_json_response(await sessions.get_review(session_id, review_key, by_id=by_id))

    @router.post("/close", status_code=204)
    async def close_session(request: Request, fields: SessionBody) -> Response:
        """Delete the session."""
        session_id, by_id = await resolve_session(request, fields)
        await sessions.close_session(session_id, by_id=by_id)
        return Response(status_code=204)

    return router


def _build_json_response(model: BaseModel) -> Response:
    """Serialize `model` without FastAPI's second validation of the response."""
    return Response(model.__pydantic_serializer__.to_json(model), media_type="application/json")


def _get_client_address(request: Request) -> str:
    """Include the server's port, so that servers that share a session log keep their callers apart."""
    return f"{request.client.host if request.client else ''} to {(request.scope.get('server') or ('', 0))[1]}"
