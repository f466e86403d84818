"""Server startup, and the client's retries."""

import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pipeline_doctor import http_client
from pipeline_doctor.http_client import HttpEnvironment, Refused, ServerUnavailable
from tests.server.calls import FINISH, FIX, expect_error, expect_ok, get_for_session, reset_session, run_step
from tests.server.harness import ServerProcess, is_ui_ready, reserve_port, wait_for_ui
from tests.server.waiting import TIMEOUT_SECONDS, get_command_line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--host", "0.0.0.0"], "PIPELINE_DOCTOR_TOKEN"), (["--db", "notes"], "session log"), (["--port"], "in use")],
)
def test_serve_reports_a_startup_error_in_one_line(tmp_path, arguments, message):
    (tmp_path / "notes").write_text("not a database " * 20)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = [listener.getsockname()[1]] if arguments == ["--port"] else ["--port", reserve_port()]
        command = [sys.executable, "-m", "pipeline_doctor.cli.main", "serve", *arguments, *map(str, port)]
        result = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["--results", "results.db"], {}, "give --ui too"),
        (["--ui-port", "9000"], {}, "give --ui too"),
        (["--ui", "--port", "8501"], {}, "cannot share port 8501"),
        ([], {"PIPELINE_DOCTOR_MAX_SESSIONS": "many"}, "PIPELINE_DOCTOR_MAX_SESSIONS: Input should be"),
        ([], {"PIPELINE_DOCTOR_ALLOWED_HOSTS": "example.org"}, "list is JSON"),
    ],
)
def test_serve_rejects_settings_that_cannot_take_effect(tmp_path, arguments, variables, message):
    command = [sys.executable, "-m", "pipeline_doctor.cli.main", "serve", "--db", tmp_path / "log", *arguments]
    result = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


def test_the_ui_runs_with_the_api_and_only_it_may_review(tmp_path, monkeypatch):
    port = reserve_port()
    with ServerProcess(tmp_path, "--ui", "--ui-port", port) as server:
        wait_for_ui(f"http://127.0.0.1:{port}")
        assert not expect_ok(server.http.get("/tasks"))["allows"]["review"]
        [ui] = [process for process in server.list_descendants() if "pipeline_doctor.demo" in get_command_line(process)]
        monkeypatch.setenv("PIPELINE_DOCTOR_REVIEW_KEY", ui.environ()["PIPELINE_DOCTOR_REVIEW_KEY"])
        with HttpEnvironment(server.url) as client:
            client.reset()
            client.step({"action_type": "skip"})
            assert client.tasks()["allows"]["review"]
            assert client.review()["tables"]
            assert "--review" in expect_error(get_for_session(server.http, "/review", client.session_id), 403)
        assert server.stop() == 0
        assert not is_ui_ready(f"http://127.0.0.1:{port}")


class UvicornProcess(ServerProcess):
    @property
    def command(self):
        return [sys.executable, "-m", "uvicorn", "pipeline_doctor.server.app:app", "--port", self.port]


def test_bare_uvicorn_serves_with_the_settings_in_the_environment(tmp_path):
    with UvicornProcess(tmp_path, token="s3cret") as server:
        assert run_step(server.http, reset_session(server.http), FIX)["reward"] == 1
        expect_error(server.http.post("/reset", headers={"Authorization": ""}), 401)
    assert server.db.exists()


def test_the_client_honors_retry_after_and_resends_the_same_request(monkeypatch):
    bodies = []
    statuses = [429, 503, 404]
    delays = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(statuses.pop(0) if statuses else 429)
            self.send_header("Retry-After", "7")
            self.end_headers()

    monkeypatch.setattr(http_client, "sleep", delays.append)
    with HTTPServer(("127.0.0.1", 0), Handler) as stub:
        threading.Thread(target=stub.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{stub.server_port}"
        with HttpEnvironment(url, session_id="s") as client, pytest.raises(Refused, match="404"):
            client.step(FINISH)
        with HttpEnvironment(url, retry_seconds=5) as client, pytest.raises(ServerUnavailable, match="429"):
            client.reset()
        stub.shutdown()
    assert delays == [7, 7]
    assert bodies[0] == bodies[1] == bodies[2]
    assert bodies[0]["request_id"]
