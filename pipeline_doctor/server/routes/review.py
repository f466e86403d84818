"""HTTP routes for resuming a session, downloading its patch and listing the tasks of a custom pipeline."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.server.errors import InvalidRequestError, call_with_error_translation
from pipeline_doctor.server.messages import Identifier, RequestModel
from pipeline_doctor.server.routes.parsing import MergedFieldsRoute
from pipeline_doctor.server.sessions.history import SessionHistory
from pipeline_doctor.server.sessions.patch import SessionPatch, build_patch
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import BROKEN_TASK_SUFFIX


class SessionIdRequest(RequestModel):
    session_id: Identifier


class PipelineRequest(RequestModel):
    name: str = Field(max_length=200)


class PipelineTasks(BaseModel):
    tiers: list[str] = Field(description="The tiers that the pipeline can have tasks of.")
    repair_task_id: str | None = Field(description="Null unless the pipeline is broken now.")


def _find_pipeline_tasks(tasks: TaskLoader, name: str) -> PipelineTasks:
    if (provider := tasks.custom_providers.get(name)) is None:
        raise InvalidRequestError(f"name must be one of the `pipelines` of /tasks, got {name!r}")
    try:
        repair_task_id = tasks.get_task(name + BROKEN_TASK_SUFFIX).id
    except NoSuchTask:
        repair_task_id = None
    tier_names = [tier_name for tier_name, tier in tasks.tiers.items() if not provider.get_unsupported_reason(tier)]
    return PipelineTasks(tiers=tier_names, repair_task_id=repair_task_id)


def create_router(sessions: SessionService) -> APIRouter:
    router = APIRouter(route_class=MergedFieldsRoute)

    @router.get("/history")
    async def get_history(fields: Annotated[SessionIdRequest, Query()]) -> SessionHistory:
        """Return the first observation and every step. 409 unless each step was sent with a `request_id`."""
        return await sessions.get_history(fields.session_id)

    @router.get("/patch")
    async def get_patch(fields: Annotated[SessionIdRequest, Query()]) -> SessionPatch:
        """Return the edits of a `<pipeline>-repair` episode. 409 unless each step was sent with a `request_id`."""
        history = await sessions.get_history(fields.session_id)
        initial = history.initial_observation
        latest = history.steps[-1].response.observation if history.steps else initial
        return await asyncio.to_thread(
            call_with_error_translation, lambda: build_patch(sessions.settings.pipelines, initial, latest)
        )

    @router.get("/pipeline")
    async def get_pipeline_tasks(fields: Annotated[PipelineRequest, Query()]) -> PipelineTasks:
        """Return the tasks of one of the operator's pipelines. This runs the pipeline."""
        return await asyncio.to_thread(
            call_with_error_translation, lambda: _find_pipeline_tasks(sessions.context.tasks, fields.name)
        )

    return router
