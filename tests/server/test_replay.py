"""A recorded ending is final, and an open episode continues only if its replay matches the log."""

import sqlite3
from contextlib import closing

import pytest

from pipeline_doctor import Environment
from pipeline_doctor.tasks.cache import TaskLoader
from tests.server.calls import (
    FINISH,
    FIX,
    INSPECT,
    create_test_client,
    expect_error,
    expect_ok,
    get_for_session,
    post_step,
    reset_session,
    run_step,
)

FAILING_FIX = FIX | {"fixed_code": "raise ValueError"}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("replay")


@pytest.fixture(scope="module")
def first_server(directory):
    with create_test_client(directory, review=True) as http:
        yield http


@pytest.fixture(scope="module")
def second_server(directory):
    with create_test_client(directory, review=True) as http:
        yield http


def substitute_action(monkeypatch, replacement):
    """Make a replay diverge, as non-deterministic code would."""
    original_step = Environment.step
    monkeypatch.setattr(Environment, "step", lambda env, _: original_step(env, replacement))


def test_an_ended_episode_is_served_without_its_task(first_server, second_server, monkeypatch):
    def read_session(http):
        return [expect_ok(get_for_session(http, path, session_id)) for path in ("/state", "/grader", "/review")]

    session_id = reset_session(first_server)
    expect_ok(get_for_session(second_server, "/state", session_id))  # It now caches the unfinished episode.
    last_step = run_step(first_server, session_id, FIX)
    with Environment() as env:
        env.reset()
        env.step(FIX)
        expected_observation = env.step(FINISH)[0].model_dump(mode="json")
    monkeypatch.delattr(TaskLoader, "get_task")
    monkeypatch.delattr(Environment, "step")
    for action in (FIX, FINISH):
        response = run_step(second_server, session_id, action)
        assert response == last_step | {"reward": 0, "observation": expected_observation}
    state, grade, review = read_session(second_server)
    assert (state["done"], state["step_count"], grade["score"], review["tables"][0]["same"]) == (True, 1, 1, True)
    assert read_session(first_server) == [state, grade, review]


@pytest.mark.parametrize(
    ("feedback", "action", "replayed_action"),
    [("live", FAILING_FIX, FIX), ("final", FIX, FAILING_FIX), ("final", FAILING_FIX, FIX)],
)
def test_a_divergent_replay_is_409(first_server, second_server, monkeypatch, feedback, action, replayed_action):
    session_id = reset_session(first_server, feedback=feedback)
    run_step(first_server, session_id, action)
    with monkeypatch.context() as patch:
        substitute_action(patch, replayed_action)
        assert "step 1" in expect_error(post_step(second_server, session_id, FINISH), 409)
        expect_error(get_for_session(second_server, "/state", session_id), 409)
    assert run_step(first_server, session_id, INSPECT)["observation"]["step_count"] == 2


def test_a_replay_without_digests_cannot_end_an_open_episode(first_server, second_server, directory, monkeypatch):
    session_id = reset_session(first_server)
    run_step(first_server, session_id, FAILING_FIX)
    with closing(sqlite3.connect(directory / "sessions.sqlite", autocommit=True)) as connection:
        connection.execute("UPDATE steps SET outcome_digest = NULL WHERE session = ?", [session_id])
    substitute_action(monkeypatch, FIX)
    expect_error(post_step(second_server, session_id, FINISH), 409)


def test_different_printed_output_is_not_a_divergence(first_server, second_server, monkeypatch):
    query = {"action_type": "query", "engine": "pandas", "code": "print(1)"}
    session_id = reset_session(first_server)
    run_step(first_server, session_id, query)
    substitute_action(monkeypatch, query | {"code": "print(2)"})
    assert expect_ok(get_for_session(second_server, "/state", session_id))["step_count"] == 1


def test_a_review_that_was_not_stored_must_reproduce_the_ending(second_server, directory, monkeypatch):
    with create_test_client(directory) as http:
        session_id = reset_session(http)
        run_step(http, session_id, FIX)
    with monkeypatch.context() as patch:
        substitute_action(patch, FAILING_FIX)
        expect_error(get_for_session(second_server, "/review", session_id), 409)
    assert expect_ok(get_for_session(second_server, "/review", session_id))["tables"][0]["same"]
    assert expect_ok(get_for_session(second_server, "/grader", session_id))["score"] == 1
