"""MCP over standard input and output, for one client."""

import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO, cast

import anyio
from anyio.abc import TaskStatus
from mcp.server.stdio import stdio_server

from pipeline_doctor.schemas import Observation
from pipeline_doctor.server.errors import ApiError
from pipeline_doctor.server.mcp_tools import McpCaller, create_mcp_server
from pipeline_doctor.server.sessions.service import SessionService
from pipeline_doctor.server.settings import ServerSettings
from pipeline_doctor.tasks.task import Task

YEAR_SECONDS = 365 * 86_400


def run_stdio_server(
    reset_arguments: Mapping[str, Any],
    pipelines: list[Path] | None,
    tiers: Path | None,
    *,
    task: Task | None = None,
    on_step: Callable[[Observation], None] | None = None,
    on_grade: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """Serve until standard input closes. Non-empty `reset_arguments` fix the task, and may select `task` by its id.

    `on_step` is called with each new observation, and `on_grade` with the final grade, before the client gets it.
    """
    with os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8") as output, TemporaryDirectory() as directory:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A print, here or in a child, would corrupt the stream.
        # There is only one client, so its episode need not expire.
        settings = ServerSettings(
            db=Path(directory, "session.sqlite"), expire_seconds=YEAR_SECONDS, retention_seconds=YEAR_SECONDS
        )
        settings.pipelines = pipelines or settings.pipelines
        settings.tiers = tiers or settings.tiers
        try:
            sessions = SessionService(settings)
            if task:
                sessions.context.tasks.fixed_tasks[task.id] = task
            caller = McpCaller("stdio", has_fixed_task=bool(reset_arguments), on_step=on_step, on_grade=on_grade)
            anyio.run(_serve_client, sessions, reset_arguments, output, caller)
        except ApiError as error:
            raise ValueError(str(error)) from None


async def _serve_client(
    sessions: SessionService,
    reset_arguments: Mapping[str, Any],
    output: TextIO,
    caller: McpCaller,
) -> None:
    server = create_mcp_server(sessions, lambda _: caller)
    async with sessions.run_service():
        if caller.has_fixed_task:
            await sessions.reset_session(reset_arguments, caller.session_id)
        async with anyio.create_task_group() as group:
            await group.start(_cancel_on_signal, group.cancel_scope)
            input_lines = cast("anyio.AsyncFile[str]", _read_input_lines())
            async with stdio_server(input_lines, anyio.wrap_file(output)) as (read_stream, write_stream):
                await server.run(read_stream, write_stream, server.create_initialization_options())
            group.cancel_scope.cancel()


async def _cancel_on_signal(scope: anyio.CancelScope, *, task_status: TaskStatus[None]) -> None:
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        task_status.started()
        await anext(signals)
    scope.cancel()


async def _read_input_lines() -> AsyncIterator[str]:
    """Read standard input. The SDK's reader cannot be cancelled, so Ctrl-C would block until the next line."""
    stream = os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace")
    while line := await anyio.to_thread.run_sync(stream.readline, abandon_on_cancel=True):
        yield line
