"""OpenEnv's HTTP routes: `/schema`, `/metadata` and the task API."""

from importlib.metadata import metadata
from typing import Any

from fastapi import APIRouter
from pydantic import Field, TypeAdapter

from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.server.errors import InvalidRequestError
from pipeline_doctor.server.messages import RequestModel
from pipeline_doctor.server.routes.openenv_imports import client, openenv_types
from pipeline_doctor.server.routes.parsing import MergedFieldsRoute
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.tasks.catalog import SPLITS, compose_task_id

ENVIRONMENT_NAME = "pipeline_doctor"
LISTED_TASK_COUNT = 10_000
"""A split is unbounded, but the task API needs a count. `reset` accepts any index."""


def create_router(sessions: SessionService) -> APIRouter:
    router = APIRouter(route_class=MergedFieldsRoute, tags=["OpenEnv"])
    package = metadata("openenv-pipeline-doctor")
    schemas = openenv_types.SchemaResponse(
        action=_build_action_schema(),
        observation=TypeAdapter(client.PipelineDoctorObservation | client.TextObservation).json_schema(),
        state=client.PipelineDoctorState.model_json_schema(),
    )

    @router.get("/schema")
    async def get_schemas() -> dict[str, Any]:
        """Return the JSON schemas of the action, the observation and the state on /ws."""
        return schemas.model_dump()

    @router.get("/metadata")
    async def get_metadata() -> openenv_types.EnvironmentMetadata:
        """Return the environment's name and version."""
        return openenv_types.EnvironmentMetadata(
            name=ENVIRONMENT_NAME, description=package["Summary"], version=package["Version"]
        )

    _add_task_routes(router, [*SPLITS, *sessions.context.tasks.custom_providers], list(sessions.context.tasks.tiers))
    return router


def _add_task_routes(router: APIRouter, splits: list[str], tier_names: list[str]) -> None:
    class SplitRequest(RequestModel):
        split: str = Field(max_length=255, examples=["train"], json_schema_extra={"enum": [*splits]})
        difficulty: str | None = Field(None, max_length=255, description="One tier, instead of the default mix.")

    class TaskIndexRequest(SplitRequest):
        index: int = Field(ge=0, lt=LISTED_TASK_COUNT)

    class TaskRangeRequest(SplitRequest):
        """`start` and `stop` work as in a Python slice."""

        start: int | None = None
        stop: int | None = None

    def check_selection(fields: SplitRequest) -> None:
        if fields.split not in splits:
            raise InvalidRequestError(f"unknown split {fields.split!a}: choose one of {', '.join(splits)}")
        if fields.difficulty not in (None, *tier_names):
            raise InvalidRequestError(
                f"unknown difficulty {fields.difficulty!a}: choose one of {', '.join(tier_names)}"
            )

    def slice_tasks(fields: SplitRequest, start: int | None = None, stop: int | None = None) -> list[dict[str, str]]:
        check_selection(fields)
        indexes = range(LISTED_TASK_COUNT)[start:stop]
        return [{"task_id": compose_task_id(None, fields.split, fields.difficulty, index)} for index in indexes]

    @router.get("/list_environments")
    async def list_environments() -> list[str]:
        """Return the prefix of the task API's paths."""
        return [ENVIRONMENT_NAME]

    @router.get(f"/{ENVIRONMENT_NAME}/splits")
    async def list_splits() -> list[dict[str, str]]:
        """Return the splits. Each of the operator's pipelines is one."""
        return [{"name": name, "type": name if name in SPLITS else "train"} for name in splits]

    @router.post(f"/{ENVIRONMENT_NAME}/tasks")
    async def list_tasks(fields: SplitRequest) -> dict[str, Any]:
        """Return a split's tasks, each as the arguments of `reset`."""
        return {"tasks": slice_tasks(fields), "env_name": ENVIRONMENT_NAME}

    @router.post(f"/{ENVIRONMENT_NAME}/num_tasks")
    async def count_tasks(fields: SplitRequest) -> dict[str, int]:
        """Return the number of listed tasks in a split."""
        check_selection(fields)
        return {"num_tasks": LISTED_TASK_COUNT}

    @router.post(f"/{ENVIRONMENT_NAME}/task")
    async def get_task(fields: TaskIndexRequest) -> dict[str, Any]:
        """Return the task that `reset(split=, index=)` starts."""
        return {"task": slice_tasks(fields, fields.index, fields.index + 1)[0]}

    @router.post(f"/{ENVIRONMENT_NAME}/task_range")
    async def get_task_range(fields: TaskRangeRequest) -> dict[str, Any]:
        """Return a slice of a split's tasks."""
        return {"tasks": slice_tasks(fields, fields.start, fields.stop)}


def _build_action_schema() -> dict[str, Any]:
    """Return a short schema, because verifiers repeats it in every turn. `/tasks` has the full one.

    verifiers also puts a non-JSON reply into the required field, and fails unless there is exactly one.
    """
    schema = client.PipelineDoctorAction.model_json_schema()
    schema["properties"] = {"action_type": schema["properties"]["action_type"] | {"enum": list(ACTIONS)}}
    return schema | {"description": "One action: its action_type, and its fields beside that. [Fields] are optional."}
