"""Run the web app as a child process of the API server."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline_doctor.addresses import check_port_available
from pipeline_doctor.demo.settings import ENV_PREFIX

STOP_TIMEOUT_SECONDS = 5
EXIT_ON_EOF_FLAG = "--until-stdin-closes"
SECRET_VARIABLES = (f"{ENV_PREFIX}TOKEN", f"{ENV_PREFIX}SALT", "OPENAI_API_KEY")


@contextmanager
def run_ui_process(api_url: str, host: str, port: int, results: Path | None) -> Iterator[subprocess.Popen[bytes]]:
    """Start the web app without waiting for it to listen, and stop it on exit. Raise `OSError` if `port` is in use.

    The child inherits every environment variable except `SECRET_VARIABLES`. That includes the server's review key.
    """
    check_port_available(host, port)
    environment = {name: value for name, value in os.environ.items() if name not in SECRET_VARIABLES} | {
        f"{ENV_PREFIX}API_URL": api_url,
        f"{ENV_PREFIX}UI_HOST": host,
        f"{ENV_PREFIX}UI_PORT": str(port),
    }
    if results:
        environment[f"{ENV_PREFIX}RESULTS"] = str(results.resolve())
    # The kernel closes the pipe when this process ends, even on SIGKILL, and the child then exits.
    command = [sys.executable, "-m", "pipeline_doctor.demo", EXIT_ON_EOF_FLAG]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(STOP_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
