"""The ASGI application: `uvicorn pipeline_doctor.server.app:app`, configured by `PIPELINE_DOCTOR_*` variables."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import cache
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware

from pipeline_doctor.server.baselines import BaselineService
from pipeline_doctor.server.errors import ApiError
from pipeline_doctor.server.messages import ErrorResponse
from pipeline_doctor.server.middleware import DOCS_ASSETS_PATH, AccessMiddleware, build_error_response
from pipeline_doctor.server.routes import episodes, mcp, openenv, openenv_socket, review, service
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.server.settings import ServerSettings

API_VERSION = "1.0.0"
"""OpenEnv reads this as the version of its protocol."""

ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorResponse, "description": "Rejected. The detail names the cause and the valid values."},
    503: {"model": ErrorResponse, "description": "The server failed. Nothing was applied, so a retry is safe."},
}


def create_app(settings: ServerSettings | None = None) -> FastAPI:
    settings = settings or ServerSettings()
    sessions = SessionService(settings)
    baselines = BaselineService(sessions)
    mcp_endpoint = mcp.McpEndpoint(sessions)

    @asynccontextmanager
    async def run_services(_: FastAPI) -> AsyncIterator[None]:
        async with sessions.run_service():
            with closing(baselines):
                async with mcp_endpoint.manager.run():
                    yield

    app = FastAPIOffline(
        title="Pipeline Doctor",
        version=API_VERSION,
        description="Repair broken data pipelines: reset, then step until done.",
        lifespan=run_services,
        responses=ERROR_RESPONSES,
        redoc_url=None,
        static_url=DOCS_ASSETS_PATH,
    )

    @app.exception_handler(ApiError)
    async def handle_api_error(_: Request, error: ApiError) -> Response:
        return build_error_response(sessions, error)

    app.add_middleware(AccessMiddleware, sessions=sessions)
    if settings.allowed_origins:
        origins = settings.allowed_origins
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    # The middleware checks the token. This dependency only declares it in the OpenAPI document.
    security = [Depends(HTTPBearer(scheme_name="token", auto_error=False))] if settings.token else []
    app.include_router(episodes.create_router(sessions), dependencies=security)
    app.include_router(review.create_router(sessions), dependencies=security)
    app.include_router(service.create_router(sessions, baselines), dependencies=security)
    app.include_router(openenv.create_router(sessions), dependencies=security)
    app.include_router(openenv_socket.create_router(sessions))
    app.router.add_route("/mcp", mcp_endpoint, ["POST", "DELETE"], include_in_schema=False)  # type: ignore[arg-type]
    return app


@cache
def __getattr__(name: str) -> FastAPI:
    """Create `app` on first access, so that importing `create_app` opens no session log."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return create_app()
