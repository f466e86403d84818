"""HTTP routes that need no session."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from pipeline_doctor.engines.versions import get_library_versions
from pipeline_doctor.env.actions import get_action_schema
from pipeline_doctor.http_client import REVIEW_KEY_HEADER
from pipeline_doctor.server.baselines import BaselineRequest, BaselineScores, BaselineService
from pipeline_doctor.server.routes.parsing import MergedFieldsRoute
from pipeline_doctor.server.sessions import policy
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.tasks.catalog import DIFFICULTIES, SPLITS, TASK_VERSION, NamedTask, load_named_tasks
from pipeline_doctor.tasks.tiers import TierConfig


class HealthResponse(BaseModel):
    status: Literal["healthy"] = "healthy"


class UnhealthyResponse(BaseModel):
    status: Literal["unhealthy"] = "unhealthy"
    detail: str


class CallerPermissions(BaseModel):
    review: bool = Field(description="Whether /review shows this caller expected rows. Never for the test split.")
    open_test_split: bool = Field(description="Whether the test split gives live feedback and fault kinds.")
    baseline_model: str | None = Field(description="The paid model that /baseline runs, if any.")


class CatalogResponse(BaseModel):
    tasks: list[NamedTask]
    splits: list[str]
    difficulties: list[str] = Field(description="The default mix of tiers.")
    tiers: dict[str, TierConfig] = Field(description="Every tier, the operator's included.")
    pipelines: list[str] = Field(description="The operator's pipelines. Each can replace the split in a task id.")
    task_version: int
    library_versions: dict[str, str] = Field(description="The pandas, numpy and SQLite versions that run stage code.")
    allows: CallerPermissions
    action_schema: dict[str, Any]


def create_router(sessions: SessionService, baselines: BaselineService) -> APIRouter:
    router = APIRouter(route_class=MergedFieldsRoute)
    settings = sessions.settings
    action_schema = get_action_schema()
    library_versions = get_library_versions()

    @router.get("/", include_in_schema=False)
    async def redirect_to_docs() -> Response:
        return RedirectResponse("docs")

    @router.get("/health", responses={503: {"model": UnhealthyResponse}})
    async def get_health(response: Response) -> HealthResponse | UnhealthyResponse:
        """Return 503 while the session log cannot be written. Running steps do not delay the response."""
        if failure := sessions.context.database.get_storage_failure():
            response.status_code = 503
            return UnhealthyResponse(detail=f"the session log cannot be written: {failure}")
        return HealthResponse()

    @router.get("/tasks")
    async def get_catalog(request: Request) -> CatalogResponse:
        """Return the available tasks, the action schema and the caller's permissions."""
        return CatalogResponse(
            tasks=list(load_named_tasks().values()),
            splits=list(SPLITS),
            difficulties=list(DIFFICULTIES),
            tiers=sessions.context.tasks.tiers,
            pipelines=list(sessions.context.tasks.custom_providers),
            task_version=TASK_VERSION,
            library_versions=library_versions,
            allows=CallerPermissions(
                review=policy.is_review_allowed(settings, request.headers.get(REVIEW_KEY_HEADER)),
                open_test_split=settings.open_test_split,
                baseline_model=settings.baseline_model,
            ),
            action_schema=action_schema,
        )

    @router.get("/baseline")
    async def get_baselines(fields: Annotated[BaselineRequest, Query()]) -> BaselineScores:
        """Return the scripted agents' scores on the named tasks. Each is computed on first request and cached."""
        return await baselines.get_scores(fields)

    @router.post("/baseline")
    async def request_baselines(fields: Annotated[BaselineRequest, Body(examples=[{}])]) -> BaselineScores:
        """Return the scripted agents' scores on the named tasks. Each is computed on first request and cached."""
        return await baselines.get_scores(fields)

    @router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def get_metrics() -> Response:
        """Return Prometheus metrics, summed over all server processes."""
        return Response(await sessions.render_metrics(), media_type=CONTENT_TYPE_LATEST)

    return router
