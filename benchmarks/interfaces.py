"""Adapters that give every user-facing interface the same two calls: `reset(task_id, seed)` and `step(action)`.

`step` raises if the action failed, so that an error is never timed as a success. The network protocols use plain
clients, which keeps the overhead of third-party SDKs out of the figures.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from websockets.sync.client import ClientConnection, connect

from benchmarks.load_clients import start_server
from pipeline_doctor import Environment
from pipeline_doctor.http_client import HttpEnvironment
from pipeline_doctor.integrations.trl import environment_factory
from pipeline_doctor.tasks.catalog import load_named_tasks
from tests.server.harness import ServerProcess

TIMEOUT_SECONDS = 3_600


class InterfaceAdapter(NamedTuple):
    reset: Callable[[str, int], object]
    step: Callable[[dict[str, Any]], object]


def _adapt_environment(env: Environment | HttpEnvironment) -> InterfaceAdapter:
    def send_action(action: dict[str, Any]) -> None:
        observation = env.step(action)[0]
        if observation.last_action_error:
            raise RuntimeError(observation.last_action_result)

    return InterfaceAdapter(reset=lambda task_id, seed: env.reset(task_id, seed, feedback="final"), step=send_action)


def _adapt_websocket(connection: ClientConnection) -> InterfaceAdapter:
    def send_message(message_type: str, data: object) -> None:
        connection.send(json.dumps({"type": message_type, "data": data}))
        response = json.loads(connection.recv())
        if response["type"] != "observation" or response["data"]["observation"]["last_action_error"]:
            raise RuntimeError(response)

    return InterfaceAdapter(
        reset=lambda task_id, seed: send_message("reset", {"task_id": task_id, "seed": seed, "feedback": "final"}),
        step=lambda action: send_message("step", action),
    )


def _adapt_mcp(server: ServerProcess) -> InterfaceAdapter:
    def post_request(method: str, params: object, **headers: str) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return server.http.post("/mcp", json=message, headers=headers, timeout=TIMEOUT_SECONDS)

    client_info = {"name": "benchmark", "version": "1"}
    initialize_params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client_info}
    session_headers = {"mcp-session-id": post_request("initialize", initialize_params).headers["mcp-session-id"]}

    def call_tool(action_type: str, **arguments: object) -> None:
        params = {"name": action_type, "arguments": arguments}
        result = post_request("tools/call", params, **session_headers).json()["result"]
        if result["isError"]:
            raise RuntimeError(result)

    return InterfaceAdapter(
        reset=lambda task_id, seed: call_tool("reset", task_id=task_id, seed=seed, feedback="final"),
        step=lambda action: call_tool(**action),
    )


def _adapt_trl(pipeline_directory: Path, row_count: int) -> InterfaceAdapter:
    families = {task.family for task in load_named_tasks().values()}
    tools = environment_factory(families, feedback="final", pipelines=[pipeline_directory], rows=row_count)()

    def call_tool(action_type: str, **arguments: object) -> None:
        text = getattr(tools, action_type)(**arguments)
        if text.startswith("Error"):
            raise RuntimeError(text)

    return InterfaceAdapter(
        reset=lambda task_id, seed: tools.reset(task_id=task_id, seed=seed), step=lambda action: call_tool(**action)
    )


@contextmanager
def open_interfaces(
    env: Environment, pipeline_directory: Path, row_count: int
) -> Iterator[dict[str, InterfaceAdapter]]:
    with ExitStack() as stack:
        server = stack.enter_context(start_server(1, rows=row_count, pipelines=json.dumps([str(pipeline_directory)])))
        http_env = stack.enter_context(HttpEnvironment(server.url, "", timeout=TIMEOUT_SECONDS))
        connection = stack.enter_context(connect(f"ws://127.0.0.1:{server.port}/ws", proxy=None, ping_interval=None))
        yield {
            "Python": _adapt_environment(env),
            "TRL": _adapt_trl(pipeline_directory, row_count),
            "HTTP": _adapt_environment(http_env),
            "WebSocket": _adapt_websocket(connection),
            "MCP": _adapt_mcp(server),
        }
