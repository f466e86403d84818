"""Which session a call reaches when it has no `session_id`."""

import time

import pytest
from fastapi.testclient import TestClient

from tests.server.calls import (
    FINISH,
    FIX,
    INSPECT,
    create_test_client,
    expect_error,
    expect_ok,
    get_for_session,
    reset_session,
    run_step,
)


@pytest.fixture(scope="module")
def shared_client(tmp_path_factory):
    with create_test_client(tmp_path_factory.mktemp("lookup")) as http:
        yield http


@pytest.fixture
def create_client(shared_client, request):
    """Return a factory of clients whose address no other test uses."""

    def create(*, keep_cookies=False):
        http = TestClient(shared_client.app, base_url=str(shared_client.base_url), client=(request.node.name, 1))
        http.portal = shared_client.portal
        if not keep_cookies:
            http.event_hooks["response"].append(lambda _: http.cookies.clear())
        return http

    return create


def advance_clock(monkeypatch, seconds):
    get_time = time.time
    monkeypatch.setattr(time, "time", lambda: get_time() + seconds)


def test_two_active_unnamed_episodes_make_a_call_ambiguous(create_client):
    http = create_client()
    session_ids = [reset_session(http), reset_session(http)]
    for method, path in [("POST", "/step"), ("POST", "/close"), ("POST", "/grader"), ("GET", "/state")]:
        response = http.request(method, path, json=FINISH if path == "/step" else {})
        assert "send the session_id or the cookie" in expect_error(response, 409)
    for session_id in session_ids:
        assert expect_ok(get_for_session(http, "/state", session_id))["step_count"] == 0


def test_an_episode_stops_counting_a_minute_after_its_last_use(create_client, monkeypatch):
    http = create_client()
    reset_session(http)
    advance_clock(monkeypatch, 20)
    expect_ok(http.get("/state"))
    advance_clock(monkeypatch, 45)
    latest_id = reset_session(http)
    expect_error(http.get("/state"), 409)
    advance_clock(monkeypatch, 20)
    assert expect_ok(http.post("/step", json=INSPECT))["session_id"] == latest_id


def test_consecutive_episodes_need_no_id(create_client):
    http = create_client()
    for action, expected_score in [(FIX, 1), (FINISH, 0), (FIX, 1)]:
        reset_session(http)
        expect_ok(http.post("/step", json=action))
        assert expect_ok(http.get("/grader"))["score"] == expected_score


def test_a_cookie_selects_its_session_and_a_named_session_needs_its_id(create_client):
    http = create_client()
    browser = create_client(keep_cookies=True)
    assert "/reset first" in expect_error(http.get("/state"), 404)
    reset_session(http, episode_id="address")
    cookie_id = reset_session(browser, episode_id="cookie")
    reset_session(http, session_id="chosen by the caller")
    assert len(cookie_id) >= 32
    assert expect_ok(browser.post("/step", json=FINISH))["session_id"] == cookie_id
    assert expect_ok(http.get("/state"))["episode_id"] == "address"
    run_step(http, reset_session(http), INSPECT)
    assert expect_ok(http.get("/state"))["episode_id"] == "address"
    expect_ok(http.request("GET", "/state", json={"session_id": cookie_id}))
    for path in ("/step", "/grader"):
        assert "only by id" in expect_error(browser.post(path, json={}), 404)
    browser.post("/close")
    assert expect_ok(get_for_session(http, "/state", cookie_id))["episode_id"] == "cookie"


def test_a_null_session_id_is_rejected(create_client):
    http = create_client()
    session_id = reset_session(http)
    for method, path, fields in [
        ("POST", "/step", FINISH),
        ("POST", "/step", {"action": FINISH}),
        ("POST", "/reset", {}),
        ("POST", "/close", {}),
        ("POST", "/grader", {}),
        ("GET", "/state", {}),
    ]:
        assert "is null" in expect_error(http.request(method, path, json=fields | {"session_id": None}), 422)
    assert not expect_ok(get_for_session(http, "/state", session_id))["done"]
