"""The actions as MCP tools, for any transport. All episode state is in `SessionService`."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple

from mcp import McpError, types
from mcp.server.lowlevel import Server

from pipeline_doctor.baseline.prompts import build_system_prompt
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.rendering import render
from pipeline_doctor.schemas import Observation
from pipeline_doctor.server.errors import ApiError, SessionNotFoundError
from pipeline_doctor.server.messages import TaskSelection
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.tasks.catalog import format_id_template, load_named_tasks

RESET_TOOL_NAME = "reset"
SHOW_TASK_TOOL = types.Tool(
    name="show_task",
    description="Shows the ticket, the documents and the current pipeline. It uses no step.",
    inputSchema={"type": "object", "properties": {}},
    annotations=types.ToolAnnotations(readOnlyHint=True),
)


class McpCaller(NamedTuple):
    session_id: str
    has_fixed_task: bool
    """Whether the operator or harness selected the task, in which case the model has no reset tool."""
    on_step: Callable[[Observation], None] | None = None
    on_grade: Callable[[dict[str, Any]], None] | None = None


def create_mcp_server(sessions: SessionService, identify_caller: Callable[[Any], McpCaller]) -> Server:
    """Create the server. `identify_caller` takes the HTTP request of a call, or None over stdio."""
    instructions = (
        f"{build_system_prompt((), with_tools=True)} Begin with {RESET_TOOL_NAME} if that is among your tools, "
        f"and otherwise with {SHOW_TASK_TOOL.name}."
    )
    server: Server = Server("pipeline-doctor", version("openenv-pipeline-doctor"), instructions)
    reset_tool = _build_reset_tool(
        format_id_template(sessions.context.tasks.custom_providers, sessions.context.tasks.tiers)
    )
    action_tools = {
        name: types.Tool(name=name, description=action.get_description(), inputSchema=action.get_parameter_schema())
        for name, action in ACTIONS.items()
    }

    async def list_tools(_: types.ListToolsRequest) -> types.ServerResult:
        caller = identify_caller(server.request_context.request)
        if not caller.has_fixed_task:
            # Desktop clients read the list once, so it contains the actions of every task.
            tools = [reset_tool, SHOW_TASK_TOOL, *action_tools.values()]
            return types.ServerResult(types.ListToolsResult(tools=tools))
        try:
            observation = await sessions.get_observation(caller.session_id)
        except ApiError as error:
            message = _describe_error(error, caller)
            raise McpError(types.ErrorData(code=types.INVALID_REQUEST, message=message)) from None
        tools = [SHOW_TASK_TOOL, *(action_tools[name] for name in observation.available_actions)]
        return types.ServerResult(types.ListToolsResult(tools=tools))

    async def call_tool(request: types.CallToolRequest) -> types.ServerResult:
        caller = identify_caller(server.request_context.request)
        try:
            result = await _run_tool(sessions, caller, request.params.name, request.params.arguments or {})
        except ApiError as error:
            text = types.TextContent(type="text", text=_describe_error(error, caller))
            result = types.CallToolResult(content=[text], isError=True)
        return types.ServerResult(result)

    # The SDK's decorators validate arguments against one tool list for all callers. A malformed action must use a step.
    server.request_handlers |= {types.ListToolsRequest: list_tools, types.CallToolRequest: call_tool}
    return server


async def _run_tool(
    sessions: SessionService, caller: McpCaller, name: str, arguments: dict[str, Any]
) -> types.CallToolResult:
    if name == RESET_TOOL_NAME and not caller.has_fixed_task:
        return _build_task_result((await sessions.reset_session(arguments, caller.session_id)).observation)
    if name == SHOW_TASK_TOOL.name:
        return _build_task_result(await sessions.get_observation(caller.session_id))
    previous, step = await sessions.observe_and_step(caller.session_id, arguments | {"action_type": name})
    if caller.on_step:
        caller.on_step(step.observation)
    if caller.on_grade and "grade" in step.info:
        caller.on_grade(step.info["grade"])
    return _build_result(
        render(step.observation, previous),
        is_error=step.observation.last_action_error,
        reward=step.reward,
        done=step.done,
        **step.info,
    )


def _describe_error(error: ApiError, caller: McpCaller) -> str:
    """Return the message without any mention of session ids, which an MCP client does not see."""
    if not isinstance(error, SessionNotFoundError):
        return str(error)
    remedy = "connect again to start another" if caller.has_fixed_task else f"call {RESET_TOOL_NAME} to start one"
    return f"there is no episode, or it was left idle until it expired: {remedy}"


def _build_task_result(observation: Observation) -> types.CallToolResult:
    text = f"{render(observation)}\n\nAvailable actions: {', '.join(observation.available_actions)}."
    return _build_result(text, is_error=False, reward=0.0, done=observation.done)


def _build_result(text: str, *, is_error: bool, **fields: Any) -> types.CallToolResult:
    """Put `text` in both parts of the result, because some clients show a model only the structured part."""
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    return types.CallToolResult(content=content, structuredContent={"text": text, **fields}, isError=is_error)


def _build_reset_tool(id_template: str) -> types.Tool:
    fields = TaskSelection.model_json_schema()["properties"]
    return types.Tool(
        name=RESET_TOOL_NAME,
        description=(
            "Starts a task and shows it, discarding any current episode. task_id is one of "
            f"{', '.join(load_named_tasks())}, or {id_template}."
        ),
        inputSchema={"type": "object", "properties": {name: fields[name] for name in ("task_id", "seed", "feedback")}},
    )
