"""MCP over streamable HTTP.

The SDK's sessions exist in one process only. It therefore runs stateless, and `Mcp-Session-Id` is the id of a
`SessionService` session, which any server process can resume, also after a restart.
"""

import asyncio
import json
from collections.abc import Callable

from fastapi import Request, Response
from mcp import types
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import ValidationError
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from pipeline_doctor.server.errors import (
    ApiError,
    InvalidRequestError,
    SessionNotFoundError,
    call_with_error_translation,
)
from pipeline_doctor.server.mcp_terminations import is_terminated, record_termination
from pipeline_doctor.server.mcp_tools import McpCaller, create_mcp_server
from pipeline_doctor.server.messages import TaskSelection
from pipeline_doctor.server.routes.parsing import merge_query, replay_body
from pipeline_doctor.server.sessions.database import SessionDatabase
from pipeline_doctor.server.sessions.service import SessionService, generate_session_id


class McpEndpoint:
    """The ASGI application at `/mcp`. `manager.run()` must be active while it serves."""

    def __init__(self, sessions: SessionService) -> None:
        self._sessions = sessions
        server = create_mcp_server(sessions, _identify_caller)
        self.manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method == "DELETE":
            session_id = _identify_caller(request).session_id
            await self._sessions.close_session(session_id)
            await self._query_log(record_termination, session_id)
            return await Response(status_code=204)(scope, receive, send)
        body = await request.body()
        try:
            message = types.JSONRPCMessage.model_validate_json(body).root
        except ValidationError as error:
            code = types.PARSE_ERROR if error.errors()[0]["type"] == "json_invalid" else types.INVALID_REQUEST
            return await _build_rpc_error(None, code, "the body must be one JSON-RPC 2.0 message")(scope, receive, send)
        new_session_id = None
        rpc_request = message if isinstance(message, types.JSONRPCRequest) else None
        try:
            if rpc_request and rpc_request.method == "initialize":
                new_session_id = await self._initialize_session(request, rpc_request)
            else:
                await self._check_session(request, rpc_request.method if rpc_request else None)
        except ApiError as error:
            self._sessions.record_error(error)
            response = _build_rpc_error(rpc_request.id if rpc_request else None, types.INVALID_REQUEST, str(error))
            # The specification requires 404 for an ended session, and an error status for a rejected notification.
            if isinstance(error, SessionNotFoundError) or rpc_request is None:
                response.status_code = error.status
            return await response(scope, receive, send)

        async def send_with_session_id(event: Message) -> None:
            if new_session_id and event["type"] == "http.response.start":
                MutableHeaders(scope=event)[MCP_SESSION_ID_HEADER] = new_session_id
            await send(event)

        # Plain JSON-RPC callers set neither header, and every response is JSON.
        MutableHeaders(scope=scope).update({"accept": "application/json", "content-type": "application/json"})
        await self.manager.handle_request(scope, replay_body(body, receive), send_with_session_id)

    async def _initialize_session(self, request: Request, message: types.JSONRPCRequest) -> str:
        """Return a new session id, and start the episode if the query string fixes a task."""
        try:
            types.InitializeRequestParams.model_validate(message.params)
        except ValidationError as error:
            field_names = ("protocolVersion", "capabilities", "clientInfo")
            raise InvalidRequestError.from_validation_errors(error.errors(), field_names) from None
        if not request.query_params:
            return generate_session_id()
        return (await self._sessions.reset_session(merge_query({}, request, TaskSelection))).session_id

    async def _check_session(self, request: Request, method: str | None) -> None:
        """Raise `SessionNotFoundError` if the session was terminated, or if its fixed task's episode has expired."""
        caller = _identify_caller(request)
        needs_session = method == "tools/call" or (method == "tools/list" and caller.has_fixed_task)
        if MCP_SESSION_ID_HEADER not in request.headers:
            if needs_session:
                raise ApiError("call initialize first, and send back the Mcp-Session-Id header of its response")
            return
        has_ended = await self._query_log(is_terminated, caller.session_id)
        if needs_session and caller.has_fixed_task and not has_ended:
            try:
                await self._sessions.get_state(caller.session_id)
            except ApiError as error:
                has_ended = isinstance(error, SessionNotFoundError)  # The tool's handler reports any other error.
        if has_ended:
            raise SessionNotFoundError("the session was terminated or has expired: call initialize to start another")

    async def _query_log[T](self, query: Callable[[SessionDatabase, str], T], session_id: str) -> T:
        database = self._sessions.context.database
        return await asyncio.to_thread(call_with_error_translation, lambda: query(database, session_id))


def _identify_caller(request: Request) -> McpCaller:
    return McpCaller(request.headers.get(MCP_SESSION_ID_HEADER, ""), has_fixed_task=bool(request.query_params))


def _build_rpc_error(request_id: types.RequestId | None, code: int, message: str) -> Response:
    """Use HTTP status 200: OpenEnv's probe requires it, and the official client drops the message otherwise."""
    body = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
    return Response(json.dumps(body), media_type="application/json")
