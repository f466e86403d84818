import socket
import tempfile

import httpx
import psutil
import pytest

from pipeline_doctor import solution
from tests.docker.container import LocalContainer, find_readable_python
from tests.server.waiting import TIMEOUT_SECONDS, wait_for_exit

API_MODULE = "pipeline_doctor.cli.main"
UI_MODULE = "pipeline_doctor.demo"
TASK_ID = "dtype_cast_failure"


@pytest.fixture(scope="module")
def python():
    return find_readable_python() or pytest.skip("no interpreter and checkout that an unprivileged user can read")


@pytest.fixture
def directory():
    # Other users cannot read pytest's temporary directories.
    with tempfile.TemporaryDirectory() as directory:
        yield directory


def test_both_programs_start_restart_after_sigkill_and_stop_on_sigterm(python, directory):
    with (
        LocalContainer(python, directory, token="letmein") as container,
        httpx.Client(base_url=f"http://127.0.0.1:{container.port}", timeout=TIMEOUT_SECONDS) as api,
    ):
        container.wait_until_healthy()
        assert container.find_process(API_MODULE).uids().effective != 0
        assert container.find_process(UI_MODULE).environ()["PIPELINE_DOCTOR_API_URL"] == str(api.base_url)
        assert api.post("/reset").status_code == 401
        api.headers.update({"Authorization": "Bearer letmein", "Connection": "close"})
        session = {"session_id": api.post("/reset", json={"task_id": TASK_ID}).json()["session_id"]}
        assert (container.directory / "log.sqlite").exists()

        for target_module, other_module, name in (
            (UI_MODULE, API_MODULE, "The web app"),
            (API_MODULE, UI_MODULE, "The API"),
        ):
            target = container.find_process(target_module)
            other = container.find_process(other_module)
            target.suspend()
            try:
                assert f"{name} does not respond" in container.get_health_error()
            finally:
                target.kill()
            wait_for_exit([target])
            container.wait_until_healthy()
            assert container.find_process(target_module) != target
            assert container.find_process(other_module) == other

        steps = [api.post("/step", json=session | action).json() for action in solution(TASK_ID)]
        assert steps[-1]["info"]["grade"]["solved"]

        descendants = psutil.Process(container.process.pid).children(recursive=True)
        container.process.terminate()
        assert container.process.wait(TIMEOUT_SECONDS) == 0
        wait_for_exit(descendants)
        assert "SIGKILL" not in container.output.partition("received SIGTERM")[2]
        assert "letmein" not in container.output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"host": "0.0.0.0"}, "set PIPELINE_DOCTOR_TOKEN to require a bearer token, or PIPELINE_DOCTOR_PUBLIC=1"),
        ({"ui_host": "0.0.0.0"}, "set PIPELINE_DOCTOR_TOKEN"),
        ({"port": 8501, "ui_port": 8501}, "are both 8501"),
        ({"workers": 0}, "workers"),
        ({"db": "/usr/log.sqlite"}, "/usr/log.sqlite"),
    ],
)
def test_invalid_settings_exit_with_an_error_message(python, directory, settings, message):
    with LocalContainer(python, directory, **settings) as container:
        assert container.process.wait(TIMEOUT_SECONDS) == 1
        assert message in container.output
        assert "Traceback" not in container.output


def test_a_port_in_use_exits_with_an_error_message(python, directory):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        LocalContainer(python, directory, ui_port=listener.getsockname()[1]) as container,
    ):
        assert container.process.wait(TIMEOUT_SECONDS) == 1
        assert "already in use" in container.output
