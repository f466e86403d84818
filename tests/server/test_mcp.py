"""The official MCP client, against the real server and the real command."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import pytest
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from typer.testing import CliRunner

from pipeline_doctor import Environment, solution
from pipeline_doctor.cli.main import app
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.rendering import render
from tests.server.calls import FINISH, FIX, INSPECT, expect_ok, get_for_session
from tests.server.waiting import TIMEOUT_SECONDS

COMMAND = [sys.executable, "-m", "pipeline_doctor.cli.main", "mcp"]
INITIALIZE_PARAMETERS = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def connect_client(server, query=""):
    async with (
        httpx.AsyncClient(timeout=TIMEOUT_SECONDS, limits=httpx.Limits(max_keepalive_connections=0)) as http,
        streamable_http_client(f"{server.url}/mcp{query}", http_client=http) as (read, write, session_id),
        ClientSession(read, write) as client,
    ):
        client.session_id = session_id
        yield client


@asynccontextmanager
async def initialize_client(server, query=""):
    async with connect_client(server, query) as client:
        await client.initialize()
        yield client


async def call_action(client, action):
    arguments = dict(action)
    return await client.call_tool(arguments.pop("action_type"), arguments)


async def list_tools_by_name(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


def get_text(result):
    return result.content[0].text


def build_rpc_request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


async def test_a_person_starts_tasks_and_sees_what_python_sees(server):
    async with initialize_client(server) as client:
        tools = await list_tools_by_name(client)
        assert set(tools) == {"reset", "show_task", *ACTIONS}
        assert tools["submit_fix"].inputSchema == ACTIONS["submit_fix"].get_parameter_schema()
        early = await call_action(client, INSPECT)
        assert early.isError and "call reset" in get_text(early)
        for task_id in ("multi_stage_logic_bug", "clean_easy"):
            with Environment() as local:
                before = local.reset(task_id)
                assert get_text(await client.call_tool("reset", {"task_id": task_id})).startswith(render(before))
                for action in solution(task_id):
                    result, (after, reward, done, info) = await call_action(client, action), local.step(action)
                    assert get_text(result) == render(after, before)
                    assert result.structuredContent == {
                        "text": get_text(result),
                        "reward": reward,
                        "done": done,
                        **info,
                    }
                    before = after
            assert result.structuredContent["grade"]["solved"]


async def test_a_fixed_task_has_no_reset(server):
    async with initialize_client(server, "?task_id=dtype_cast_failure&seed=3") as client:
        tools = await list_tools_by_name(client)
        assert {"show_task", "submit_fix"} <= set(tools) and not {"reset", "execute_sql"} & set(tools)
        assert "# Ticket" in get_text(await client.call_tool("show_task"))
        assert (await client.call_tool("reset", {"task_id": "sql_easy"})).isError
        assert (await client.call_tool("submit_fix", {"action_type": "finish"})).isError
        state = expect_ok(get_for_session(server.http, "/state", client.session_id()))
        assert (state["task_id"], state["seed"], state["step_count"]) == ("dtype_cast_failure", 3, 2)
        assert not state["done"]


async def test_two_clients_never_share_an_episode_and_disconnecting_frees_capacity(small_server):
    server, query = small_server, "?task_id=dtype_cast_failure"
    async with initialize_client(server, query) as first:
        async with initialize_client(server, query) as second, connect_client(server, query) as third:
            await call_action(second, INSPECT)
            assert "Step 0 of" in get_text(await first.call_tool("show_task"))
            with pytest.raises(McpError, match="all 2 sessions are in use"):
                await third.initialize()
        async with initialize_client(server, query) as fourth:
            assert "Step 1 of" in get_text(await call_action(fourth, FIX))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("task_id=nope", "choose one of"),
        ("task=sql_easy", "unknown field"),
        ("task_id=test-easy-0&feedback=live", "final feedback only"),
    ],
)
async def test_a_rejected_task_names_the_cause(server, query, cause):
    async with connect_client(server, f"?{query}") as client:
        with pytest.raises(McpError, match=cause):
            await client.initialize()


async def test_the_test_split_withholds_fault_kinds(server):
    async with initialize_client(server, "?split=test&index=0") as client:
        grade = (await call_action(client, FINISH)).structuredContent["grade"]
    assert (grade["task_id"], grade["fault_kinds"]) == ("test-easy-0", None)


async def test_an_episode_outlives_a_killed_server(server):
    async with initialize_client(server) as client:
        await client.call_tool("reset")
        await call_action(client, INSPECT)
        server.kill()
        await asyncio.to_thread(server.start)
        result = await call_action(client, FIX)
    assert result.structuredContent["reward"] == 1 and "Step 2 of" in get_text(result)


def test_plain_json_rpc_gets_a_response(server):
    def post_body(body):
        return expect_ok(server.http.post("/mcp", content=body))

    assert (post_body("{}")["error"]["code"], post_body("{")["error"]["code"]) == (-32600, -32700)
    assert post_body(json.dumps(build_rpc_request("tools/list")))["result"]["tools"][0]["name"] == "reset"
    assert (
        "initialize first" in post_body(json.dumps(build_rpc_request("tools/call", name="reset")))["error"]["message"]
    )
    assert "protocolVersion" in post_body(json.dumps(build_rpc_request("initialize")))["error"]["message"]
    assert server.http.get("/mcp").status_code == 405


async def test_stdio_offers_a_users_pipeline_and_runs_a_task(tmp_path):
    pipeline_directory = tmp_path / "shop"
    assert CliRunner().invoke(app, ["init", str(pipeline_directory)]).exit_code == 0
    command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "--pipeline", str(pipeline_directory)])
    with (tmp_path / "errors").open("w") as errors:
        async with stdio_client(command, errors) as streams, ClientSession(*streams) as client:
            await client.initialize()
            assert "|shop>" in (await list_tools_by_name(client))["reset"].description
            await client.call_tool("reset")
            await call_action(client, INSPECT)
            result = await call_action(client, FIX)
    assert result.structuredContent["grade"]["solved"] and "Step 2 of" in get_text(result)


def test_stdio_with_a_fixed_task_writes_only_protocol():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "--task", "dtype_cast_failure"], **pipes) as process:

        def send_message(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["result"]

        send_message(build_rpc_request("initialize", **INITIALIZE_PARAMETERS))
        assert "reset" not in [tool["name"] for tool in send_message(build_rpc_request("tools/list"))["tools"]]
        printed = send_message(
            build_rpc_request("tools/call", name="query", arguments={"engine": "pandas", "code": "print('é' * 3)"})
        )
        assert "ééé" in printed["content"][0]["text"]
        assert process.communicate()[0] == ""
    assert process.returncode == 0


@pytest.mark.parametrize(("options", "cause"), [("--task nope", "choose one of"), ("--seed 1", "give --task")])
def test_stdio_rejects_bad_options_in_one_line(options, cause):
    result = subprocess.run([*COMMAND, *options.split()], capture_output=True, text=True, input="")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_stdio_stops_on_a_signal_with_its_input_open_and_leaves_no_file(tmp_path, stop_signal):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(COMMAND, env=os.environ | {"TMPDIR": str(tmp_path)}, text=True, **pipes) as process:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(stop_signal)
        assert (process.wait(TIMEOUT_SECONDS), process.stderr.read()) == (0, "")
    assert not list(tmp_path.iterdir())


def test_the_documented_client_runs(server):
    page = (Path(__file__).resolve().parents[2] / "docs" / "mcp.md").read_text()
    script = page.partition("```python no-run\n")[2].partition("```")[0].replace("http://127.0.0.1:7860", server.url)
    assert server.url in script
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "# Ticket" in result.stdout and "'solved': False" in result.stdout
