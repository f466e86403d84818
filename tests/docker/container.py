"""Runs the container's command on loopback without a Docker engine, as uid 65532 if the tests run as root."""

import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil

from tests.server.harness import reserve_port
from tests.server.waiting import TIMEOUT_SECONDS

ROOT = Path(__file__).parents[2]
UID = 65532
USER_OPTIONS = {"user": UID, "group": UID, "extra_groups": []} if os.geteuid() == 0 else {}
PYTHONPATH = os.pathsep.join([str(ROOT), sysconfig.get_path("purelib")])


def find_readable_python():
    """Return an interpreter that `UID` can run, or None. One under root's home directory is unreadable to it."""
    for python in (
        sys.executable,
        os.path.realpath(sys.executable),
        f"/usr/bin/python{sysconfig.get_python_version()}",
    ):
        try:
            command = [python, "-c", "import supervisor, pipeline_doctor, sqlite3"]
            subprocess.run(
                command, env={"PYTHONPATH": PYTHONPATH}, cwd="/", check=True, capture_output=True, **USER_OPTIONS
            )
        except OSError, subprocess.CalledProcessError:
            continue
        return python
    return None


class LocalContainer:
    def __init__(self, python, directory, **settings):
        self.python = python
        self.directory = Path(directory)
        self.port = reserve_port()
        self.ui_port = reserve_port()
        settings = {"port": self.port, "ui_port": self.ui_port, "db": self.directory / "log.sqlite", **settings}
        self.env = {"PYTHONPATH": PYTHONPATH, "PYTHONUNBUFFERED": "1", "HOME": "/nonexistent", "TMPDIR": str(directory)}
        self.env |= {f"PIPELINE_DOCTOR_{name.upper()}": str(value) for name, value in settings.items()}

    def __enter__(self):
        with (self.directory / "output").open("a") as output:
            if USER_OPTIONS:
                os.chown(self.directory, UID, UID)
                os.fchown(output.fileno(), UID, UID)
            self.process = self._start_script("start.py", stdout=output, stderr=output)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(TIMEOUT_SECONDS)

    def _start_script(self, script, **streams):
        return subprocess.Popen(
            [self.python, ROOT / "docker" / script], env=self.env, cwd="/", **streams, **USER_OPTIONS
        )

    @property
    def output(self):
        return (self.directory / "output").read_text()

    def get_health_error(self):
        """Return the health check's error message, or None if it passes."""
        process = self._start_script("health.py", stderr=subprocess.PIPE, text=True)
        _, stderr = process.communicate()
        return stderr if process.returncode else None

    def wait_until_healthy(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while health_error := self.get_health_error():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{health_error}\n{self.output}")
            time.sleep(1)

    def find_process(self, module):
        (process,) = (child for child in psutil.Process(self.process.pid).children() if module in child.cmdline())
        return process
