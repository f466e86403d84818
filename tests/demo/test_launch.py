import os
import socket
import subprocess
import sys

import psutil
import pytest

from pipeline_doctor.demo.launch import run_ui_process
from tests.server.harness import is_ui_ready, reserve_port, wait_for_ui
from tests.server.waiting import wait_for_exit, wait_until

PARENT_SCRIPT = """
import sys, time
from pipeline_doctor.demo.launch import run_ui_process
with run_ui_process(sys.argv[1], "127.0.0.1", int(sys.argv[2]), None):
    time.sleep(600)
"""


@pytest.fixture
def api_url():
    return f"http://127.0.0.1:{reserve_port()}"


def test_ui_process_stops_on_context_exit(api_url):
    with run_ui_process(api_url, "127.0.0.1", reserve_port(), None) as process:
        assert process.poll() is None
    assert process.poll() is not None


def test_ui_process_inherits_no_secret_and_exits_with_a_killed_parent(api_url):
    port = reserve_port()
    environment = os.environ | {"PIPELINE_DOCTOR_TOKEN": "hush-hush", "OPENAI_API_KEY": "hush-hush"}
    with subprocess.Popen([sys.executable, "-c", PARENT_SCRIPT, api_url, str(port)], env=environment) as parent:
        try:
            wait_for_ui(f"http://127.0.0.1:{port}")
            (child,) = psutil.Process(parent.pid).children()
            assert "hush-hush" not in child.environ().values()
        finally:
            parent.kill()
    wait_for_exit([child])
    wait_until(lambda: not is_ui_ready(f"http://127.0.0.1:{port}"))


def test_port_in_use_is_rejected(api_url):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        pytest.raises(OSError, match="in use"),
        run_ui_process(api_url, "127.0.0.1", listener.getsockname()[1], None),
    ):
        pass


def test_invalid_setting_error_names_the_variable():
    environment = os.environ | {"PIPELINE_DOCTOR_UI_PORT": "eighty"}
    result = subprocess.run([sys.executable, "-m", "pipeline_doctor.demo"], env=environment, capture_output=True)
    assert result.returncode == 1
    assert result.stderr.startswith(b"PIPELINE_DOCTOR_UI_PORT: ")


def test_web_app_imports_no_task_module():
    script = "import sys, pipeline_doctor.demo.hosting; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    forbidden_packages = (
        "pipelines",
        "sandbox",
        "server",
        "env.environment",
        "tasks.task",
        "tasks.cache",
        "tasks.scenarios",
        "faults",
    )
    assert "pipeline_doctor.demo.play" in loaded
    # Tiers import the names of the fault families from the registry. The kinds are in other modules.
    loaded = [name for name in loaded if name not in ("pipeline_doctor.faults", "pipeline_doctor.faults.registry")]
    assert [
        name for name in loaded if name.startswith(tuple(f"pipeline_doctor.{part}" for part in forbidden_packages))
    ] == []
