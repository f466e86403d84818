"""Access control, expiry and internal failures apply to /ws and /mcp as they do to HTTP."""

import time
from itertools import cycle

import pytest
from starlette.websockets import WebSocketDisconnect

from pipeline_doctor import Environment, solution
from pipeline_doctor.env.rendering import render
from tests.server.calls import FIX, INSPECT, create_test_client, expect_ok

SOCKET_URL = "ws://127.0.0.1:7860/ws"
LIST_TOOLS_REQUEST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def send_message(ws, kind, data):
    ws.send_json({"type": kind, "data": data})
    return ws.receive_json()["data"]


def test_both_need_the_token_and_reject_other_sites(tmp_path):
    token = {"Authorization": "Bearer sesame"}
    with create_test_client(tmp_path, token="sesame") as http:
        for headers, status in (({}, 401), (token | {"Origin": "https://other.example"}, 403)):
            assert http.post("/mcp", json=LIST_TOOLS_REQUEST, headers=headers).status_code == status
            with pytest.raises(WebSocketDisconnect), http.websocket_connect(SOCKET_URL, headers=dict(headers)):
                pass
        assert expect_ok(http.post("/mcp", json=LIST_TOOLS_REQUEST, headers=token))["result"]["tools"]
        with http.websocket_connect(SOCKET_URL, headers=token) as ws:
            assert send_message(ws, "reset", {})["done"] is False


def test_an_mcp_session_moves_between_processes_and_receives_each_change_once(tmp_path, env):
    def call_tool(http, name, arguments):
        message = LIST_TOOLS_REQUEST | {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return expect_ok(http.post("/mcp", json=message, headers={"Mcp-Session-Id": "s"}))["result"]["content"][0][
            "text"
        ]

    with create_test_client(tmp_path) as first_server, create_test_client(tmp_path) as second_server:
        call_tool(first_server, "reset", {"task_id": "clean_easy"})
        before = env.reset("clean_easy")
        for http, action in zip(cycle([second_server, first_server]), solution("clean_easy")):
            after = env.step(action)[0]
            assert call_tool(http, action["action_type"], action) == render(after, before)
            before = after
        for http in (first_server, second_server):
            assert call_tool(http, "show_task", {}).startswith(render(after))


def test_an_expired_episode_is_not_stepped(tmp_path, monkeypatch):
    with create_test_client(tmp_path) as http, http.websocket_connect(SOCKET_URL) as ws:
        send_message(ws, "reset", {})
        get_time = time.time
        monkeypatch.setattr(time, "time", lambda: get_time() + 7200)
        response = send_message(ws, "step", FIX)
        assert response["code"] == "SESSION_ERROR" and "expired" in response["message"]
        send_message(ws, "reset", {})
        assert send_message(ws, "step", FIX)["reward"] == 1


def test_the_text_of_an_internal_failure_stays_on_the_server(tmp_path, monkeypatch):
    def raise_error(*_):
        raise KeyError("the answer")

    with create_test_client(tmp_path) as http, http.websocket_connect(SOCKET_URL) as ws:
        send_message(ws, "reset", {})
        with monkeypatch.context() as patch:
            patch.setattr(Environment, "step", raise_error)
            response = send_message(ws, "step", INSPECT)
        assert response["code"] == "EXECUTION_ERROR" and "the answer" not in response["message"]
        assert send_message(ws, "step", FIX)["observation"]["step_count"] == 1
