"""A real server under `ulimit -n 64`, and with a session log that cannot be written."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest

from tests.server.calls import FIX, INSPECT, expect_error, expect_ok, get_metric, post_step, reset_session, run_step
from tests.server.harness import ServerProcess
from tests.server.waiting import wait_until

DESCRIPTOR_LIMIT = 64


class LimitedServerProcess(ServerProcess):
    @property
    def command(self):
        return ["sh", "-c", f'ulimit -n {DESCRIPTOR_LIMIT} && exec "$@"', "sh", *super().command]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with LimitedServerProcess(tmp_path_factory.mktemp("limited")) as server:
        yield server


def test_more_sessions_than_descriptors_can_run(server):
    def start_episode(_):
        return run_step(server.http, reset_session(server.http), INSPECT)["session_id"]

    with ThreadPoolExecutor(4) as executor:
        session_ids = list(executor.map(start_episode, range(DESCRIPTOR_LIMIT)))
    assert run_step(server.http, session_ids[0], FIX)["reward"] == 1


def test_idle_workers_are_released_when_descriptors_run_out(server):
    for _ in range(8):
        run_step(server.http, reset_session(server.http), INSPECT)
    session_id = reset_session(server.http)
    warm_worker_count = get_metric(server.http, "warm_workers")
    process = psutil.Process(server.process.pid)
    descriptors = {int(path.name) for path in Path(f"/proc/{process.pid}/fd").iterdir()}
    process.rlimit(psutil.RLIMIT_NOFILE, (max(descriptors) + 1, DESCRIPTOR_LIMIT))
    try:
        with ExitStack() as stack:
            # Each idle connection takes one of the remaining descriptors.
            for _ in range(max(descriptors) + 1 - len(descriptors)):
                stack.enter_context(httpx.Client(verify=False)).get(f"{server.url}/health")
            assert run_step(server.http, session_id, INSPECT)["observation"]["step_count"] == 1
    finally:
        process.rlimit(psutil.RLIMIT_NOFILE, (DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT))
    assert get_metric(server.http, "warm_workers") < warm_worker_count


def test_health_is_503_while_the_log_cannot_be_written(server):
    session_id = reset_session(server.http)
    process = psutil.Process(server.process.pid)
    original_limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, original_limits[1]))
    try:
        wait_until(lambda: server.http.get("/health").status_code == 503)
        assert server.http.get("/health").json()["status"] == "unhealthy"
        expect_error(post_step(server.http, session_id, FIX), 503)
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, original_limits)
    assert run_step(server.http, session_id, FIX)["reward"] == 1
    wait_until(lambda: server.http.get("/health").is_success)
    assert expect_ok(server.http.get("/health")) == {"status": "healthy"}
