"""Access control and the body size limit, as ASGI middleware in front of every route and socket."""

import binascii
import json
from base64 import b64decode
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pipeline_doctor.addresses import is_ip_address, is_loopback
from pipeline_doctor.request_guard import is_allowed_host, is_same_origin
from pipeline_doctor.server.errors import ApiError, ForbiddenError, PayloadTooLargeError, UnauthorizedError
from pipeline_doctor.server.routes.parsing import replay_body
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.server.settings import ENV_PREFIX, MAX_BODY_BYTES

DOCS_ASSETS_PATH = "/docs/assets"
PUBLIC_PATHS = frozenset({"/", "/health", "/docs", "/openapi.json"})
"""These have no side effect and contain no secret, so they need no token and any site may link to them."""


class AccessMiddleware:
    def __init__(self, app: ASGIApp, sessions: SessionService) -> None:
        self._app = app
        self._sessions = sessions
        self._settings = sessions.settings
        token = self._settings.token
        self._token = token.get_secret_value().encode() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            self._check_host(scope, headers)
            if not _is_public_request(scope):
                self._check_origin(headers)
                self._check_token(headers)
            if scope["type"] == "http":
                receive = replay_body(await _read_body(headers, receive), receive)
        except ApiError as error:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await build_error_response(self._sessions, error)(scope, receive, send)
        await self._app(scope, receive, send)

    def _check_host(self, scope: Scope, headers: Headers) -> None:
        """Use the connection's local address, because `settings.host` is not set under bare uvicorn."""
        local_address = (scope.get("server") or ("",))[0]
        allowed_hosts = self._settings.allowed_hosts
        allows_remote = self._settings.public or self._token is not None
        if not allows_remote and is_ip_address(local_address) and not is_loopback(local_address):
            raise ForbiddenError(
                f"this server answers only on loopback, unless the operator sets {ENV_PREFIX}TOKEN or --public"
            )
        if allows_remote and not allowed_hosts:
            return
        if not is_allowed_host(headers, allowed_hosts, local_address=local_address):
            raise ForbiddenError(
                f"the Host header {headers.get('host', '')[:100]!a} is neither loopback nor in "
                f"{ENV_PREFIX}ALLOWED_HOSTS"
            )

    def _check_origin(self, headers: Headers) -> None:
        if headers.get("origin") in self._settings.allowed_origins:
            return
        if not is_same_origin(headers) or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise ForbiddenError(
                f"a web page may call this server only if its origin is in {ENV_PREFIX}ALLOWED_ORIGINS"
            )

    def _check_token(self, headers: Headers) -> None:
        if self._token is not None and not compare_digest(_parse_token(headers.get("authorization", "")), self._token):
            raise UnauthorizedError("this server needs its token: send the header 'Authorization: Bearer TOKEN'")


def build_error_response(sessions: SessionService, error: ApiError) -> Response:
    """Count `error` in the metrics and return its HTTP response."""
    sessions.record_error(error)
    headers = {"Retry-After": str(error.retry_after_seconds)} if error.retry_after_seconds else {}
    if isinstance(error, UnauthorizedError):
        headers["WWW-Authenticate"] = "Bearer"
    return Response(json.dumps({"detail": str(error)}), error.status, headers, "application/json")


def _is_public_request(scope: Scope) -> bool:
    path = scope["path"]
    return scope.get("method") in ("GET", "HEAD") and (path in PUBLIC_PATHS or path.startswith(f"{DOCS_ASSETS_PATH}/"))


def _parse_token(authorization: str) -> bytes:
    """Return the bearer token, or the Basic password: a client that cannot set headers puts the token in its URL."""
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return b64decode(value).partition(b":")[2]
        except binascii.Error:
            return b""
    return value.strip() if scheme.lower() == b"bearer" else b""


async def _read_body(headers: Headers, receive: Receive) -> bytes:
    size_message = f"the body is larger than {MAX_BODY_BYTES:,} bytes"
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise PayloadTooLargeError(size_message)
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ApiError("the connection closed before the body ended")
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise PayloadTooLargeError(size_message)
        if not message.get("more_body", False):
            return bytes(body)
