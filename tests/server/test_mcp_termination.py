"""An ended MCP session gets status 404, as the 2025-11-25 specification requires."""

import time

import pytest

from tests.server.calls import create_test_client, expect_ok

INITIALIZE_PARAMETERS = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}
FIXED_TASK_URL = "/mcp?task_id=dtype_cast_failure"


def build_request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def initialize_session(http, url):
    response = http.post(url, json=build_request("initialize", **INITIALIZE_PARAMETERS))
    assert expect_ok(response)["result"]["protocolVersion"] == "2025-11-25"
    return {"Mcp-Session-Id": response.headers["Mcp-Session-Id"]}


@pytest.mark.parametrize("url", ["/mcp", FIXED_TASK_URL])
def test_a_deleted_session_gets_404_from_every_process(tmp_path, url):
    messages = [
        build_request("ping"),
        build_request("tools/list"),
        build_request("tools/call", name="reset"),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
    ]
    with create_test_client(tmp_path) as first_server, create_test_client(tmp_path) as second_server:
        deleted_headers = initialize_session(first_server, url)
        open_headers = initialize_session(first_server, url)
        assert first_server.delete(url, headers=deleted_headers).status_code == 204
        for headers, expected_statuses in ((deleted_headers, [404] * 4), (open_headers, [200, 200, 200, 202])):
            statuses = [second_server.post(url, json=message, headers=headers).status_code for message in messages]
            assert statuses == expected_statuses


def test_expiry_ends_only_a_session_with_a_fixed_task(tmp_path, monkeypatch):
    show_task = build_request("tools/call", name="show_task")
    with create_test_client(tmp_path) as http:
        fixed_headers = initialize_session(http, FIXED_TASK_URL)
        free_headers = initialize_session(http, "/mcp")
        expect_ok(http.post("/mcp", json=build_request("tools/call", name="reset"), headers=free_headers))
        get_time = time.time
        monkeypatch.setattr(time, "time", lambda: get_time() + 7200)
        assert http.post(FIXED_TASK_URL, json=show_task, headers=fixed_headers).status_code == 404
        result = expect_ok(http.post("/mcp", json=show_task, headers=free_headers))["result"]
        assert "call reset" in result["content"][0]["text"]
