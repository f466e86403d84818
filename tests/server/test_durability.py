"""Sessions outlive processes, and a session that cannot be replayed is rejected."""

import shutil
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event

import httpx
import psutil
import pytest

from pipeline_doctor import Environment, solution
from pipeline_doctor.env.own.scaffold import write_scaffold
from pipeline_doctor.http_client import HttpEnvironment
from pipeline_doctor.sandbox.spawner import SandboxError
from pipeline_doctor.server.sessions.database import LOG_FORMAT, SessionDatabase
from pipeline_doctor.server.sessions.store import SessionStore
from pipeline_doctor.server.settings import ServerSettings
from tests.server.calls import (
    COMMENT,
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
from tests.server.harness import ServerProcess
from tests.server.waiting import TIMEOUT_SECONDS, get_command_line, wait_for_exit, wait_until

TWO_FAULT_TASK_ID = "multi_stage_logic_bug"


def test_sessions_resume_across_processes_and_after_kill_9(tmp_path):
    first_action, *remaining_actions = solution(TWO_FAULT_TASK_ID)
    with (
        ServerProcess(tmp_path, "--workers", "2", token="s3cret") as server,
        HttpEnvironment(server.url, "s3cret", retry_seconds=TIMEOUT_SECONDS) as client,
    ):
        wait_until(lambda: server.output.count("startup complete") == 2)
        session_id = reset_session(server.http, task_id="multi_source_reconciliation")

        def step_on_new_connection(number):
            with httpx.Client(
                base_url=server.url, headers=server.http.headers, timeout=TIMEOUT_SECONDS, verify=False
            ) as http:
                return run_step(http, session_id, make_comment(number), request_id=str(number))

        with ThreadPoolExecutor(8) as executor:
            responses = list(executor.map(step_on_new_connection, [*range(8)] * 2))
        assert responses[:8] == responses[8:]
        assert sorted(response["observation"]["step_count"] for response in responses[:8]) == list(range(1, 9))
        assert get_metric(server.http, "step_seconds_count") == 8

        client.reset(TWO_FAULT_TASK_ID)
        first_reward = client.step(first_action)[1]
        reset_session(server.http, episode_id="plain curl")
        processes = server.list_descendants()
        assert not any("s3cret" in get_command_line(process) for process in processes)
        server.process.kill()
        wait_for_exit(processes)
        server.kill()

        server.arguments = ()
        with ThreadPoolExecutor() as executor:
            pending_state = executor.submit(client.state)
            server.start()
        assert (pending_state.result().step_count, pending_state.result().current_score) == (1, first_reward)
        assert step_on_new_connection(3) == responses[3]
        assert expect_ok(server.http.get("/state"))["episode_id"] == "plain curl"
        workers = server.list_sandbox_workers()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        wait_for_exit(workers)
        assert first_reward + sum(client.step(action)[1] for action in remaining_actions) == pytest.approx(1)
        processes = server.list_descendants()
        assert server.stop() == 0
        wait_for_exit(processes)
    assert "s3cret" not in server.output
    assert "Traceback" not in server.output


def test_another_process_replays_only_the_steps_it_missed(tmp_path, monkeypatch):
    executed_actions = []
    original = Environment.step
    monkeypatch.setattr(
        Environment, "step", lambda env, action: executed_actions.append(action) or original(env, action)
    )
    with create_test_client(tmp_path) as first_server, create_test_client(tmp_path) as second_server:
        session_id = reset_session(first_server)
        for number, http in enumerate([first_server, second_server] * 4):
            trace = run_step(http, session_id, make_comment(number))["observation"]["reasoning_trace"]
            assert [entry["comment"] for entry in trace] == list(map(str, range(number + 1)))
        assert len(executed_actions) == 2 * 8 - 1
        reset_session(first_server, session_id=session_id, task_id=TWO_FAULT_TASK_ID)
        state = expect_ok(get_for_session(second_server, "/state", session_id))
        assert (state["task_id"], state["step_count"]) == (TWO_FAULT_TASK_ID, 0)


def test_concurrent_steps_through_two_servers_are_serialised(tmp_path):
    with (
        create_test_client(tmp_path) as first_server,
        create_test_client(tmp_path) as second_server,
        ThreadPoolExecutor(8) as executor,
    ):
        session_id = reset_session(first_server)
        responses = executor.map(lambda http: run_step(http, session_id, INSPECT), [first_server, second_server] * 4)
        assert sorted(response["observation"]["step_count"] for response in responses) == list(range(1, 9))


def test_a_request_id_is_applied_once_and_belongs_to_one_action(tmp_path):
    with create_test_client(tmp_path) as http:
        session_id = reset_session(http)
        solved = run_step(http, session_id, FIX, request_id="a")
        assert run_step(http, session_id, FINISH)["reward"] == 0
        assert run_step(http, session_id, dict(reversed(FIX.items())), request_id="a") == solved
        assert "another action" in expect_error(post_step(http, session_id, COMMENT, request_id="a"), 409)


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (Environment, "step", SandboxError("no worker")),
        (SessionStore, "append_step", sqlite3.OperationalError("/secret is full")),
    ],
)
def test_an_internal_failure_is_a_503_and_applies_nothing(tmp_path, monkeypatch, owner, name, error):
    def raise_error(*_):
        raise error

    with create_test_client(tmp_path) as http:
        session_id = reset_session(http)
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, raise_error)
            response = post_step(http, session_id, FIX)
        assert "secret" not in expect_error(response, 503)
        assert response.headers["Retry-After"]
        response = run_step(http, session_id, FIX)
        assert (response["reward"], response["observation"]["step_count"]) == (1, 1)


def test_stopping_lets_maintenance_finish_before_the_log_closes(tmp_path, monkeypatch):
    pruning = Event()
    pruned = Event()
    original = SessionStore.prune_sessions

    def prune_slowly(*arguments, **options):
        pruning.set()
        time.sleep(0.3)
        size = original(*arguments, **options)
        pruned.set()
        return size

    monkeypatch.setattr(SessionStore, "prune_sessions", prune_slowly)
    with create_test_client(tmp_path):
        assert pruning.wait(TIMEOUT_SECONDS)
    assert pruned.is_set()


def test_a_session_is_not_replayed_into_another_task(tmp_path, monkeypatch):
    pipeline_directory = tmp_path / "shop"
    write_scaffold(pipeline_directory)
    with create_test_client(tmp_path, pipelines=[pipeline_directory]) as http:
        assert expect_ok(http.get("/tasks"))["pipelines"] == ["shop"]
        custom_id, generated_id, named_id = (
            reset_session(http, task_id=name) for name in ("shop-easy-0", "train-easy-3", TWO_FAULT_TASK_ID)
        )
    customers = pipeline_directory / "data/customers.csv"
    customers.write_text(customers.read_text().replace("north", "east", 1))
    for pipelines in ([pipeline_directory], []):
        with create_test_client(tmp_path, pipelines=pipelines) as http:
            assert "no longer the task" in expect_error(post_step(http, custom_id, FINISH), 409)
            expect_ok(get_for_session(http, "/state", generated_id))
    monkeypatch.setenv("PIPELINE_DOCTOR_SALT", "another")
    with create_test_client(tmp_path) as http:
        assert "no longer the task" in expect_error(post_step(http, generated_id, FINISH), 409)
        expect_ok(get_for_session(http, "/state", named_id))


@pytest.mark.parametrize(
    ("change", "message"),
    [(f"PRAGMA user_version = {LOG_FORMAT.version + 1}", "upgrade"), ("PRAGMA application_id = 0", "another kind")],
)
def test_a_newer_or_foreign_database_is_rejected_unmodified(tmp_path, change, message):
    path = tmp_path / "log.sqlite"
    SessionDatabase(path).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(change)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        SessionDatabase(path)
    assert path.read_bytes() == before


def test_the_default_log_is_private_and_differs_by_port(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    path = ServerSettings().log_path
    assert path.is_relative_to(tmp_path)
    assert path != ServerSettings(port=7861).log_path
    with closing(SessionDatabase(path)):
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_health_is_503_when_the_disk_has_no_free_space(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    with create_test_client(tmp_path) as http:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
        assert "0 free bytes" in expect_error(http.get("/health"), 503)
