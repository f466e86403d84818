"""A format 1 session log, and the responses that the release gave when it wrote that log (commit 6a7bd39)."""

import json
import shutil
from pathlib import Path

import pytest

from pipeline_doctor import Environment
from pipeline_doctor.server.sessions.migrations import UNKNOWN_PIPELINE
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import TASK_VERSION
from tests.server.calls import FINISH, create_test_client, expect_error, expect_ok, get_for_session, post_step, run_step

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures/release_1"
SESSIONS = json.loads((FIXTURE_DIRECTORY / "sessions.json").read_text())
ENDED_IDS = [session_id for session_id, session in SESSIONS.items() if session["state"]["done"]]
OPEN_IDS = [session_id for session_id in SESSIONS if session_id not in ENDED_IDS]
CENTURY_SECONDS = 100 * 365 * 86_400


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    directory = tmp_path_factory.mktemp("release")
    shutil.copy(FIXTURE_DIRECTORY / "sessions.sqlite", directory)
    with create_test_client(directory, expire_seconds=CENTURY_SECONDS, retention_seconds=CENTURY_SECONDS) as http:
        yield http


@pytest.fixture
def no_replay(monkeypatch):
    monkeypatch.delattr(TaskLoader, "get_task")
    monkeypatch.delattr(Environment, "step")


def assert_contains(actual, expected):
    """Later versions may add fields to a response, but every stored field keeps its value."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_contains(actual[name], value)
    else:
        assert actual == expected


@pytest.mark.parametrize("session_id", ENDED_IDS)
def test_an_ended_session_is_served_without_its_task(http, no_replay, session_id):
    expected_state = dict(SESSIONS[session_id]["state"])
    expected_grade = SESSIONS[session_id]["grade"]
    if expected_state["task_id"].startswith(("train-", "test-")):
        expected_state["pipeline"] = UNKNOWN_PIPELINE  # Format 1 does not store it.
    response = run_step(http, session_id, FINISH)
    assert (response["reward"], response["done"], response["observation"]["last_action_error"]) == (0, True, True)
    assert response["observation"]["step_count"] == expected_state["step_count"]
    assert_contains(response["info"]["grade"], expected_grade)
    assert_contains(expect_ok(get_for_session(http, "/grader", session_id)), expected_grade)
    assert_contains(expect_ok(get_for_session(http, "/state", session_id)), expected_state)


def test_stored_responses_are_returned_for_their_request_ids(http, no_replay):
    steps = [(key, step) for key, session in SESSIONS.items() for step in session["steps"] if "request_id" in step]
    assert len(steps) == 5
    for session_id, step in steps:
        assert_contains(run_step(http, session_id, step["action"], request_id=step["request_id"]), step["response"])


@pytest.mark.parametrize("session_id", OPEN_IDS)
def test_an_open_session_resumes_only_with_its_task_version(http, session_id):
    session = SESSIONS[session_id]
    if session["state"]["task_version"] != TASK_VERSION:
        assert "no longer the task" in expect_error(post_step(http, session_id, FINISH), 409)
        return
    assert_contains(expect_ok(get_for_session(http, "/state", session_id)), session["state"])
    rewards = [step["reward"] for step in session["steps"]]
    rewards += [run_step(http, session_id, action)["reward"] for action in session["remaining_actions"]]
    grade = expect_ok(get_for_session(http, "/grader", session_id))
    assert grade["solved"]
    assert sum(rewards) == pytest.approx(1 - grade["penalties"])
