"""OpenEnv's WebSocket at `/ws`. Each connection is one session.

The `openenv` package's socket loop has its own environments, threads and capacity. This one implements the same
messages on `SessionService`, so that sockets share the session log, the limits and the operator's policy with HTTP.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from pipeline_doctor.baseline.prompts import build_system_prompt
from pipeline_doctor.env.rendering import render
from pipeline_doctor.schemas import Observation
from pipeline_doctor.server.errors import (
    ApiError,
    CapacityError,
    InvalidRequestError,
    ServiceUnavailableError,
    SessionNotFoundError,
)
from pipeline_doctor.server.routes.openenv_imports import openenv_types
from pipeline_doctor.server.sessions.service import SessionService, generate_session_id
from pipeline_doctor.server.settings import MAX_BODY_BYTES

VIEWS = ("full", "text")
TRUNCATION_LENGTHS = (32_768, 4_096, 512, 64, 16)
"""Strings and collections are truncated to each length in turn, until the message is below `MAX_BODY_BYTES`."""

MESSAGE_ADAPTER: TypeAdapter[openenv_types.WSIncomingMessage] = TypeAdapter(openenv_types.WSIncomingMessage)


class InvalidJsonError(ApiError):
    """A frame is not JSON."""


class UnknownMessageTypeError(ApiError):
    """A frame is JSON, but not an OpenEnv message."""


ERROR_CODES = {
    InvalidJsonError: openenv_types.WSErrorCode.INVALID_JSON,
    UnknownMessageTypeError: openenv_types.WSErrorCode.UNKNOWN_TYPE,
    CapacityError: openenv_types.WSErrorCode.CAPACITY_REACHED,
    SessionNotFoundError: openenv_types.WSErrorCode.SESSION_ERROR,
    ServiceUnavailableError: openenv_types.WSErrorCode.EXECUTION_ERROR,
}


def create_router(sessions: SessionService) -> APIRouter:
    router = APIRouter()

    @router.websocket("/ws")
    async def serve_socket(websocket: WebSocket) -> None:
        await OpenEnvConnection(sessions).serve_socket(websocket)

    return router


class OpenEnvConnection:
    """Open a session at the first reset, and close it however the socket ends. An `ApiError` keeps the socket open."""

    def __init__(self, sessions: SessionService) -> None:
        self._sessions = sessions
        self._session_id = generate_session_id()
        self._last_observation: Observation | None = None
        self._view = "full"

    async def serve_socket(self, websocket: WebSocket) -> None:
        await websocket.accept()
        try:
            with suppress(WebSocketDisconnect):
                while (frame := await websocket.receive())["type"] == "websocket.receive":
                    try:
                        message = _parse_frame(frame.get("text") or frame.get("bytes") or "")
                        response = await self._handle_message(message)
                    except ApiError as error:
                        response = self._encode_error(error)
                    if response is None:
                        break
                    await websocket.send_text(response)
        finally:
            with suppress(ApiError):  # The session then expires.
                await asyncio.shield(self._sessions.close_session(self._session_id))
        with suppress(WebSocketDisconnect, RuntimeError):  # The client may have closed it first.
            await websocket.close()

    async def _handle_message(self, message: openenv_types.WSIncomingMessage) -> str | None:
        """Return the response, or None if the client asked to close."""
        if message.type == "close":
            return None
        if message.type == "reset":
            return await self._reset_session(message.data)
        if self._last_observation is None:
            raise SessionNotFoundError(
                "this connection has no episode: call reset first. An episode ends when its connection drops"
            )
        if message.type == "state":
            state = await self._sessions.get_state(self._session_id)
            return openenv_types.WSStateResponse(data=state.model_dump()).model_dump_json()
        message.data.pop("metadata", None)  # Every OpenEnv action model has this field.
        step = await self._sessions.run_step(self._session_id, message.data)
        text_fields = {"prompt": render(step.observation, self._last_observation)}
        return self._encode_observation(step.observation, text_fields, reward=step.reward, info=step.info)

    async def _reset_session(self, arguments: dict[str, Any]) -> str:
        view = arguments.pop("view", "full")
        if view not in VIEWS:
            raise InvalidRequestError(f"view must be one of {', '.join(VIEWS)}, not {ascii(view)[:80]}")
        observation = (await self._sessions.reset_session(arguments, self._session_id)).observation
        self._view = view
        instructions = build_system_prompt(tuple(observation.available_actions), with_tools=False)
        text_fields = {"instructions": instructions, "prompt": render(observation)}
        return self._encode_observation(observation, text_fields, reward=None, info={})

    def _encode_observation(
        self, observation: Observation, text_fields: dict[str, str], *, reward: float | None, info: dict[str, Any]
    ) -> str:
        self._last_observation = observation
        fields = observation.model_dump() | text_fields if self._view == "full" else text_fields
        data = {"observation": fields, "reward": reward, "done": observation.done, "metadata": info}
        message = to_json({"type": "observation", "data": data})
        for length in TRUNCATION_LENGTHS:
            if len(message) < MAX_BODY_BYTES:
                break
            data["observation"] = {name: _truncate_value(value, length) for name, value in fields.items()}
            # `truncated` also reports a shortened message, so the step budget's flag moves to another key.
            data["metadata"] = info | {"truncated": True, "out_of_steps": info.get("truncated", False)}
            message = to_json({"type": "observation", "data": data})
        return message.decode()

    def _encode_error(self, error: ApiError) -> str:
        self._sessions.record_error(error)
        code = ERROR_CODES.get(type(error), openenv_types.WSErrorCode.VALIDATION_ERROR)
        return json.dumps(openenv_types.WSErrorResponse(data={"message": str(error), "code": code}).model_dump())


def _parse_frame(frame: str | bytes) -> openenv_types.WSIncomingMessage:
    try:
        fields = json.loads(frame)
    except (ValueError, RecursionError) as error:
        raise InvalidJsonError(f"the message cannot be read as JSON: {error}") from None
    try:
        return MESSAGE_ADAPTER.validate_python(fields)
    except ValidationError as error:
        if not error.errors()[0]["loc"]:
            raise UnknownMessageTypeError("a message is an object whose type is reset, step, state or close") from None
        raise InvalidRequestError.from_validation_errors(error.errors(), ("type", "data")) from None


def _truncate_value(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {key[:length]: _truncate_value(item, length) for key, item in list(value.items())[:length]}
    if isinstance(value, list):
        return [_truncate_value(item, length) for item in value[:length]]
    return value[:length] if isinstance(value, str) else value
