"""The container's command: validates the settings, so that supervisord never loops on a bad one, then executes it."""

import os
import sys
import tempfile
from pathlib import Path

from pydantic import PositiveInt

from pipeline_doctor.addresses import check_port_available, is_loopback
from pipeline_doctor.demo.settings import UiSettings
from pipeline_doctor.sandbox.spawner import SandboxError
from pipeline_doctor.server.launch import get_local_url, validate_settings
from pipeline_doctor.server.settings import ENV_PREFIX, ServerSettings


class ContainerSettings(ServerSettings):
    workers: PositiveInt = 1


def build_environment() -> dict[str, str]:
    settings = ContainerSettings()
    ui_settings = UiSettings(ui_host=os.environ.get(f"{ENV_PREFIX}UI_HOST") or settings.host)
    # The web app can call the API over loopback, so exposing either one exposes the sandbox.
    if not (settings.token or settings.public or (is_loopback(settings.host) and is_loopback(ui_settings.ui_host))):
        raise ValueError(
            "anyone who can reach this container could run code in it: "
            f"set {ENV_PREFIX}TOKEN to require a bearer token, or {ENV_PREFIX}PUBLIC=1 to answer anyone"
        )
    if settings.port == ui_settings.ui_port:
        raise ValueError(f"{ENV_PREFIX}PORT and {ENV_PREFIX}UI_PORT are both {settings.port}")
    validate_settings(settings)
    check_port_available(ui_settings.ui_host, ui_settings.ui_port)
    return {
        f"{ENV_PREFIX}API_URL": get_local_url(settings),
        f"{ENV_PREFIX}UI_HOST": ui_settings.ui_host,
        f"{ENV_PREFIX}UI": "false",  # supervisord runs the web app, so the API must not start a second.
        "CONTAINER_PIDFILE": str(Path(tempfile.gettempdir(), "supervisord.pid")),
        "CONTAINER_PYTHON": sys.executable,
        "CONTAINER_WORKERS": str(settings.workers),
    }


if __name__ == "__main__":
    try:
        environment = os.environ | build_environment()
    except (ValueError, OSError, SandboxError) as error:
        sys.exit(f"Error: {error}")
    command = [sys.executable, "-m", "supervisor.supervisord", "-c", str(Path(__file__).with_name("supervisord.conf"))]
    os.execve(sys.executable, command, environment)
