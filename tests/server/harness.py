"""Run the real `serve` command on a reserved loopback port.

with ServerProcess(tmp_path, "--workers", "2", max_sessions=4) as server:
    server.http.post("/reset")
"""

import atexit
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.server.waiting import TIMEOUT_SECONDS, get_command_line, wait_until


def reserve_port():
    """Return a port that refuses connections until a server listens on it, and that no other process is assigned.

    Linux assigns no port that is bound, but lets a server with SO_REUSEADDR share one that has no listener.
    """
    bound_socket = socket.socket()
    atexit.register(bound_socket.close)
    bound_socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound_socket.bind(("127.0.0.1", 0))
    return bound_socket.getsockname()[1]


def is_ui_ready(url):
    with suppress(httpx.TransportError):
        # Without `verify=False`, each attempt would load the certificates.
        return httpx.get(f"{url}/_stcore/health", verify=False).is_success
    return False


def wait_for_ui(url):
    wait_until(lambda: is_ui_ready(url))


class ServerProcess:
    """A server that can be stopped or killed and restarted, on the same port and session log.

    `arguments` go to `serve`, `settings` become `PIPELINE_DOCTOR_*` variables, and `env` adds other variables.
    `http` is a client that sends the token and keeps no cookies.
    """

    def __init__(self, directory, *arguments, env=None, **settings):
        self.directory = Path(directory)
        self.arguments = arguments
        self.settings = settings
        self.env = env or {}
        self.port = reserve_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.db = self.directory / "sessions.sqlite"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def command(self):
        return [sys.executable, "-m", "pipeline_doctor.cli.main", "serve", "--port", self.port, *self.arguments]

    @property
    def output(self):
        return (self.directory / "server.log").read_text()

    def start(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PIPELINE_DOCTOR_")}
        settings = {"db": self.db, **self.settings}
        variables = {f"PIPELINE_DOCTOR_{name.upper()}": str(value) for name, value in settings.items()}
        with (self.directory / "server.log").open("a") as output:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                env=inherited | variables | self.env,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        token = self.settings.get("token")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=TIMEOUT_SECONDS)
        self.http.event_hooks["response"].append(lambda _: self.http.cookies.clear())
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                self.http.get("/health")
                return self
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"the server did not start:\n{self.output}")

    def list_descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def list_sandbox_workers(self):
        """Return the worker processes, including spare ones."""
        workers = []
        for process in self.list_descendants():
            with suppress(psutil.Error):
                if all("fork_server" in get_command_line(each) for each in (process, process.parent() or process)):
                    workers.append(process)
        return workers

    def stop(self):
        """Send SIGTERM, and return the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.kill()

    def kill(self):
        """Send SIGKILL to every server process. The sandbox's processes must exit by themselves."""
        self.http.close()
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
