"""Access control. Remote addresses appear only in in-process requests; no connection is made to them."""

import re

import pytest
from starlette.websockets import WebSocket, WebSocketDisconnect

from tests.server.calls import create_test_client, expect_error, expect_ok

REMOTE_URL = "http://192.0.2.1:7860"
SOCKET_URL = "ws://127.0.0.1:7860/echo"


def can_open_socket(http, **headers):
    async def accept_socket(socket: WebSocket):
        await socket.accept()
        await socket.close()

    http.app.router.add_websocket_route("/echo", accept_socket)
    try:
        with http.websocket_connect(SOCKET_URL, headers=headers):
            return True
    except WebSocketDisconnect:
        return False


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with create_test_client(tmp_path_factory.mktemp("guard"), allowed_origins=["https://app.example"]) as http:
        yield http


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:8000"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example:7860", "Origin": "http://other.example:7860", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.other.example"},
        {"Host": "["},
    ],
    ids=str,
)
def test_cross_site_requests_are_rejected(http, headers):
    assert "PIPELINE_DOCTOR_ALLOWED_" in expect_error(http.post("/reset", headers=headers), 403)
    expect_error(http.get("/baseline", headers=headers), 403)
    assert not can_open_socket(http, **headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://127.0.0.1:7860", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "https://app.example", "Sec-Fetch-Site": "cross-site"},
        {"Host": "localhost:7860", "Sec-Fetch-Site": "none"},
        {"Host": "[::1]:7860"},
    ],
    ids=str,
)
def test_same_origin_and_allowed_origin_requests_are_accepted(http, headers):
    expect_ok(http.get("/tasks", headers=headers))
    assert can_open_socket(http, **headers)


def test_a_link_to_the_docs_works_and_an_allowed_origin_may_read(http):
    assert http.get("/docs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    origin = "https://app.example"
    assert http.get("/tasks", headers={"Origin": origin}).headers["Access-Control-Allow-Origin"] == origin


def test_another_address_needs_a_token_or_public(http, tmp_path):
    assert "--public" in expect_error(http.get(f"{REMOTE_URL}/tasks", headers={"Host": "localhost"}), 403)
    with create_test_client(tmp_path, public=True) as public:
        expect_ok(public.get(f"{REMOTE_URL}/tasks", headers={"Host": "space.example"}))
        expect_error(public.post(f"{REMOTE_URL}/reset", headers={"Origin": "https://other.example"}), 403)


def test_a_token_is_required_except_for_health_and_the_locally_served_docs(tmp_path):
    with create_test_client(tmp_path, token="s3cret") as http:
        for path in {"/", "/docs", "/openapi.json", "/mcp", *expect_ok(http.get("/openapi.json"))["paths"]}:
            status = http.get(path).status_code
            assert status == (200 if path in ("/", "/health", "/docs", "/openapi.json") else 401), path
        asset_urls = re.findall(r'(?:src|href)="(.*?)"', http.get("/docs").text)
        assert len(asset_urls) == 3
        for url in asset_urls:
            assert url.startswith("/docs/assets/")
            assert http.get(url).status_code == 200
        for authorization in (b"Bearer s3cre", b"Bearer ", b"s3cret", b"Basic \xff=", b"Bearer \xff"):
            expect_error(http.get("/tasks", headers={"Authorization": authorization}), 401)
        expect_ok(http.get(f"{REMOTE_URL}/tasks", headers={"Authorization": "Bearer s3cret"}))
        expect_ok(http.get("/tasks", auth=("anyone", "s3cret")))
        assert not can_open_socket(http)
        assert can_open_socket(http, Authorization="Bearer s3cret")
        assert "s3cret" not in http.get("/openapi.json").text
