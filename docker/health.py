"""The container's health check: exits with status 0 if both the API and the web app respond."""

import os
import sys
from http.client import HTTPConnection, HTTPException

from pipeline_doctor.addresses import DEFAULT_UI_PORT

TIMEOUT_SECONDS = 5


def get_setting(name: str, default: str) -> str:
    return os.environ.get(f"PIPELINE_DOCTOR_{name}") or default


def check_endpoint(name: str, host: str, port: str, path: str) -> None:
    connection = HTTPConnection({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), int(port), TIMEOUT_SECONDS)
    try:
        connection.request("GET", path)
        status = connection.getresponse().status
    except (OSError, HTTPException) as error:
        sys.exit(f"{name} does not respond on port {port}: {error}")
    if status != 200:
        sys.exit(f"{name} responds with status {status} on port {port}")


if __name__ == "__main__":
    api_host = get_setting("HOST", "127.0.0.1")
    check_endpoint("The API", api_host, get_setting("PORT", "7860"), "/health")
    check_endpoint(
        "The web app", get_setting("UI_HOST", api_host), get_setting("UI_PORT", str(DEFAULT_UI_PORT)), "/_stcore/health"
    )
