"""What is withheld from callers: the test split's fault kinds, expected rows and use of the model's API key."""

import os
from unittest import mock

import pytest

from pipeline_doctor import solution
from pipeline_doctor.server.launch import load_settings
from pipeline_doctor.server.sessions.policy import is_review_allowed
from pipeline_doctor.tasks.catalog import DEFAULT_TASK_ID
from tests.baseline.mock_chat import ChatServer, build_error_reply, build_tool_reply
from tests.server.calls import (
    FINISH,
    FIX,
    create_test_client,
    expect_error,
    expect_ok,
    get_for_session,
    post_step,
    reset_session,
    run_step,
)

TEST_TASK = {"task_id": "test-easy-0"}


@pytest.mark.parametrize(
    "selection", [TEST_TASK, {"split": "test"}, {"split": "test", "difficulty": "easy", "index": 0}]
)
def test_the_test_split_gives_no_live_feedback_no_fault_kinds_and_no_rows(tmp_path, selection):
    with create_test_client(tmp_path, review=True) as http:
        assert "final" in expect_error(http.post("/reset", json={**selection, "feedback": "live"}), 403)
        session_id = reset_session(http, **selection)
        last, resent, late = (run_step(http, session_id, FINISH, request_id=name)["info"]["grade"] for name in "aab")
        for grade in (last, resent, late, expect_ok(get_for_session(http, "/grader", session_id))):
            assert (grade["fault_kinds"], grade["fault_families"]) == (None, None)
        assert "never" in expect_error(get_for_session(http, "/review", session_id), 403)


def test_the_operator_can_open_the_test_split_and_close_it_again(tmp_path):
    with create_test_client(tmp_path, open_test_split=True, review=True) as http:
        finished_id, unfinished_id = (reset_session(http, **TEST_TASK, feedback="live") for _ in range(2))
        assert run_step(http, finished_id, FINISH)["info"]["grade"]["fault_kinds"] is not None
        expect_error(get_for_session(http, "/review", finished_id), 403)
    with create_test_client(tmp_path) as http:
        expect_error(post_step(http, unfinished_id, FINISH), 403)


@pytest.mark.parametrize(
    ("options", "allows_web_app", "allows_api_caller"),
    [
        ({}, False, False),
        ({"ui": True}, True, False),
        ({"ui": True, "review": False}, False, False),
        ({"ui": True, "host": "0.0.0.0"}, False, False),
        ({"ui": True, "public": True}, False, False),
        ({"host": "0.0.0.0", "review": True}, True, True),
    ],
)
def test_by_default_only_a_local_web_app_may_review(options, allows_web_app, allows_api_caller):
    with mock.patch.dict(os.environ):
        settings = load_settings(options)
        inherited_key = os.environ.get("PIPELINE_DOCTOR_REVIEW_KEY")
    assert is_review_allowed(settings, inherited_key) is allows_web_app
    assert {is_review_allowed(settings, key) for key in (None, "", "wröng")} == {allows_api_caller}


def test_review_puts_differing_rows_first(tmp_path):
    def review_fix(code):
        session_id = reset_session(http, feedback="final")
        run_step(http, session_id, {**FIX, "stage_id": output, "fixed_code": code} if code else FIX)
        expect_error(get_for_session(http, "/review", session_id), 409)
        run_step(http, session_id, FINISH)
        return expect_ok(get_for_session(http, "/review", session_id))["tables"][0]

    with create_test_client(tmp_path, review=True) as http:
        output = expect_ok(http.post("/reset"))["observation"]["outputs"][0]
        correct_table = review_fix(None)
        assert (
            correct_table["same"],
            correct_table["expected"]["unmatched"],
            correct_table["actual"]["unmatched"],
        ) == (True, 0, 0)
        missing_table = review_fix("not code")
        assert (missing_table["actual"], missing_table["expected"]["unmatched"]) == (
            None,
            correct_table["expected"]["row_count"],
        )

        session_id = reset_session(http)
        run_step(http, session_id, {**FIX, "fixed_code": FIX["fixed_code"] + "result = result.iloc[:-40]"})
        run_step(http, session_id, FINISH)
        wrong = expect_ok(get_for_session(http, "/review", session_id))["tables"][0]
        assert not wrong["same"]
        assert wrong["expected"]["rows"][0] not in wrong["actual"]["rows"]
        assert len(wrong["expected"]["rows"]) == min(50, wrong["expected"]["row_count"])


@pytest.mark.parametrize("task_id", ["sql_hard", "clean_drift", "incident_cascade"])
def test_review_agrees_with_the_grade_on_databases_and_streams(tmp_path, task_id):
    with create_test_client(tmp_path, review=True) as http:
        session_id = reset_session(http, task_id=task_id)
        for action in solution(task_id):
            run_step(http, session_id, action)
        assert {table["same"] for table in expect_ok(get_for_session(http, "/review", session_id))["tables"]} == {True}


@pytest.fixture
def chat(monkeypatch):
    chat = ChatServer()
    monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-operator-key-0123456789")
    monkeypatch.setenv("OPENAI_MODEL", "costly")
    with chat:
        yield chat
        chat.shutdown()


def test_the_api_key_is_used_only_where_enabled_and_only_once(tmp_path, chat):
    chat.script = [build_tool_reply(FIX)]
    with create_test_client(tmp_path) as http:
        assert "model" not in expect_ok(http.post("/baseline", json={"task_id": DEFAULT_TASK_ID}))["scores"]
    assert not chat.requests
    for _ in range(2):
        with create_test_client(tmp_path, baseline_model="small") as http:
            scores = expect_ok(http.post("/baseline", json={"task_id": DEFAULT_TASK_ID, "agent": "model"}))
            assert (scores["model"], scores["averages"]) == ("small", {"model": 1})
    assert len(chat.requests) == 1


def test_a_model_that_fails_is_unscored_and_not_asked_again(tmp_path, chat):
    chat.script = [build_error_reply(401, "wrong key sk-operator-key-0123456789")]
    with create_test_client(tmp_path, baseline_model="small") as http:
        for _ in range(2):
            response = http.post("/baseline", json={"task_id": DEFAULT_TASK_ID, "agent": "model"})
            assert expect_ok(response)["scores"] == {"model": {DEFAULT_TASK_ID: None}}
    assert len(chat.requests) == 1
