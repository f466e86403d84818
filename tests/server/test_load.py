"""Capacity, slow steps, idle sessions and the size of the log."""

import os
import secrets
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import psutil

from pipeline_doctor import Environment
from pipeline_doctor.sandbox.spawner import SPARE_WORKER_COUNT
from pipeline_doctor.server.sessions import scheduler
from pipeline_doctor.server.sessions.metrics import MetricsStore
from pipeline_doctor.server.sessions.service import RESET_THREAD_COUNT
from tests.server.calls import (
    FINISH,
    FIX,
    INSPECT,
    create_test_client,
    expect_error,
    expect_ok,
    get_for_session,
    get_metric,
    make_comment,
    post_step,
    reset_session,
    run_step,
)
from tests.server.waiting import TIMEOUT_SECONDS, wait_until

QUERY = {"action_type": "query", "engine": "pandas", "code": "print(len(cast_revenue))"}


def test_at_capacity_a_reset_is_429_until_an_episode_ends_or_closes(tmp_path):
    with create_test_client(tmp_path, max_sessions=2) as http:
        first_id, second_id = reset_session(http), reset_session(http)
        rejected = http.post("/reset")
        assert "finish or close" in expect_error(rejected, 429)
        assert int(rejected.headers["Retry-After"]) > 0
        reset_session(http, session_id=first_id)
        run_step(http, first_id, FIX)
        reset_session(http)
        assert http.post("/close", json={"session_id": second_id}).status_code == 204
        reset_session(http)
        assert expect_ok(get_for_session(http, "/grader", first_id))["score"] == 1
        assert get_metric(http, "open_sessions") == 2
        assert get_metric(http, "episodes_started_total") == 5
        assert get_metric(http, 'episodes_finished_total{outcome="solved"}') == 1
        assert get_metric(http, 'refusals_total{status="429"}') == 1


def test_metrics_include_counters_that_maintenance_is_still_writing(tmp_path, monkeypatch):
    writing = Event()
    original = MetricsStore.report_process

    def report_slowly(metrics, worker_count, call_count, counters):
        if counters:
            writing.set()
            time.sleep(0.3)
        original(metrics, worker_count, call_count, counters)

    monkeypatch.setattr(MetricsStore, "report_process", report_slowly)
    with create_test_client(tmp_path) as http:
        expect_error(get_for_session(http, "/state", "nobody"), 404)
        assert writing.wait(TIMEOUT_SECONDS)
        assert get_metric(http, 'refusals_total{status="404"}') == 1


def test_workers_are_bounded_and_an_evicted_session_resumes(tmp_path):
    def list_processes():
        return set(psutil.Process().children(recursive=True))

    with create_test_client(tmp_path, max_warm_workers=2) as http:
        before, oldest_id = list_processes(), reset_session(http)
        sample = run_step(http, oldest_id, QUERY)["observation"]["last_action_result"]
        for _ in range(10):
            run_step(http, reset_session(http), QUERY)
        assert get_metric(http, "warm_workers") == 2
        wait_until(lambda: len(list_processes() - before) <= 2 + SPARE_WORKER_COUNT)
        assert run_step(http, oldest_id, QUERY)["observation"]["last_action_result"] == sample
        assert run_step(http, oldest_id, FIX)["reward"] == 1


def test_beyond_max_task_mb_an_idle_session_is_evicted_and_resumes(tmp_path, monkeypatch):
    episodes = []
    original = Environment.reset

    def reset_and_track(env, *arguments, **options):
        observation = original(env, *arguments, **options)
        episodes.append(weakref.ref(env.episode))
        return observation

    monkeypatch.setattr(Environment, "reset", reset_and_track)
    with create_test_client(tmp_path, idle_seconds=0.01, max_task_mb=0.01) as http:
        session = reset_session(http)
        run_step(http, session, QUERY)
        wait_until(lambda: episodes[0]() is None)
        response = run_step(http, session, FIX)
        assert (response["reward"], response["observation"]["step_count"]) == (1, 2)


@contextmanager
def block_steps(http, session_ids, monkeypatch):
    """Keep each session in a step until the block exits, and yield an executor for other calls."""
    unblocked = Event()
    blocked_envs = []
    original = Environment.step

    def step_when_unblocked(env, action):
        if action == FIX:
            blocked_envs.append(env)
            unblocked.wait()
        return original(env, action)

    monkeypatch.setattr(Environment, "step", step_when_unblocked)
    with ThreadPoolExecutor(3 * len(session_ids)) as executor:
        futures = [executor.submit(run_step, http, session_id, FIX) for session_id in session_ids]
        try:
            wait_until(lambda: len(blocked_envs) == len(session_ids))
            yield executor, blocked_envs
        finally:
            unblocked.set()
    assert [future.result()["reward"] for future in futures] == [1] * len(futures)


def test_steps_with_demoted_workers_stop_counting_toward_max_running(tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "SLOW_CALL_SECONDS", float("inf"))
    with create_test_client(tmp_path, max_running=2) as http:
        slow_ids = [reset_session(http), reset_session(http)]
        for session_id in slow_ids:
            run_step(http, session_id, INSPECT)
        with block_steps(http, slow_ids, monkeypatch) as (executor, blocked_envs):
            session_id = executor.submit(reset_session, http).result(TIMEOUT_SECONDS)
            queued_step = executor.submit(run_step, http, session_id, INSPECT)
            wait_until(lambda: get_metric(http, "calls") == 3)
            closing = executor.submit(http.post, "/close", json={"session_id": reset_session(http)})
            assert closing.result(TIMEOUT_SECONDS).status_code == 204
            assert not queued_step.done()
            os.sched_setscheduler(blocked_envs[0].episode.worker_pids[0], os.SCHED_IDLE, os.sched_param(0))
            assert queued_step.result(TIMEOUT_SECONDS)["observation"]["step_count"] == 1


def test_resets_that_wait_for_steps_in_another_process_block_no_other_reset(tmp_path, monkeypatch):
    with create_test_client(tmp_path) as first_server, create_test_client(tmp_path) as second_server:
        slow_ids = [reset_session(first_server) for _ in range(RESET_THREAD_COUNT)]
        with block_steps(first_server, slow_ids, monkeypatch) as (executor, _):
            futures = [executor.submit(reset_session, second_server, session_id=session_id) for session_id in slow_ids]
            wait_until(lambda: get_metric(second_server, "calls") == len(slow_ids))
            executor.submit(reset_session, second_server).result(TIMEOUT_SECONDS)
            assert not any(future.done() for future in futures)
        assert [future.result() for future in futures] == slow_ids


def test_idle_sessions_release_their_workers(tmp_path):
    with create_test_client(tmp_path, idle_seconds=0.1) as http:
        session_id = reset_session(http)
        run_step(http, session_id, QUERY)
        wait_until(lambda: get_metric(http, "warm_workers") == 0)
        assert run_step(http, session_id, FIX)["reward"] == 1


def test_an_expired_session_frees_capacity(tmp_path):
    with create_test_client(tmp_path, max_sessions=1, expire_seconds=0.5) as http:
        session_id = reset_session(http)
        wait_until(lambda: http.post("/reset").status_code == 200)
        assert "expired" in expect_error(post_step(http, session_id, FIX), 404)


def test_retention_removes_ended_sessions_and_never_open_ones(tmp_path):
    with create_test_client(tmp_path, retention_seconds=0.1) as http:
        unfinished_id, finished_id = reset_session(http), reset_session(http)
        run_step(http, finished_id, FINISH)
        wait_until(lambda: get_for_session(http, "/grader", finished_id).status_code == 404)
        assert run_step(http, unfinished_id, FIX)["reward"] == 1


def test_a_full_log_drops_ended_sessions_and_makes_callers_wait_for_open_ones(tmp_path):
    def create_large_session():
        session_id = reset_session(http)
        run_step(http, session_id, make_comment(secrets.token_hex(350_000)))
        return session_id

    with create_test_client(tmp_path, max_log_mb=0.5) as http:
        session_id = create_large_session()
        wait_until(lambda: http.post("/reset", json={"session_id": "probe"}).status_code == 429)
        assert run_step(http, session_id, FIX)["reward"] == 1
        wait_until(lambda: http.post("/reset").status_code == 200)
        assert get_metric(http, "log_bytes") < 2**19
        expect_error(get_for_session(http, "/state", session_id), 404)
