"""Run the application under uvicorn, optionally with the web app."""

import json
import multiprocessing
import os
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack

import uvicorn
from pydantic import ValidationError
from pydantic_settings import SettingsError
from starlette.types import ASGIApp

from pipeline_doctor.addresses import check_port_available, format_http_url, is_loopback
from pipeline_doctor.sandbox import spawner
from pipeline_doctor.server.settings import ENV_PREFIX, MAX_BODY_BYTES, ServerSettings

SHUTDOWN_TIMEOUT_SECONDS = 15


def load_settings(options: Mapping[str, object]) -> ServerSettings:
    """Load the settings, with `options` overriding the environment.

    The options are exported as environment variables, because uvicorn's worker processes read only those. So is a new
    review key, where a local web app will be started.
    """
    for name, value in options.items():
        if value is not None:
            text = json.dumps(value, default=str) if isinstance(value, list) else str(value)
            os.environ[ENV_PREFIX + name.upper()] = text
    try:
        settings = ServerSettings()
    except ValidationError as error:
        descriptions = (f"{ENV_PREFIX}{str(item['loc'][0]).upper()}: {item['msg']}" for item in error.errors())
        raise ValueError("; ".join(descriptions)) from None
    except SettingsError as error:
        raise ValueError(f'{error}: a {ENV_PREFIX}* list is JSON, such as ["one", "two"]') from None
    if settings.ui and is_loopback(settings.host) and not settings.public and settings.review_key is None:
        return load_settings({"review_key": secrets.token_urlsafe(24)})
    return settings


def run_server(
    settings: ServerSettings, process_count: int, start_ui: Callable[[str, str], AbstractContextManager[object]]
) -> None:
    """Serve until SIGINT or SIGTERM.

    `settings` come from `load_settings`. `start_ui` takes the API's URL and the address to listen on.
    """
    validate_settings(settings)
    # uvicorn re-raises the signal after shutdown, and the default handler would exit without stopping the web app.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        if settings.ui:
            stack.enter_context(start_ui(get_local_url(settings), settings.host))
        uvicorn.run(
            f"{__name__}:{create_supervised_app.__name__}",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=process_count,
            access_log=False,  # Query strings contain session ids.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
            timeout_worker_healthcheck=60,
            ws_max_size=MAX_BODY_BYTES,
            ws_per_message_deflate=False,
            # A client whose event loop is blocked by a model sends no pong. TCP still detects a dead peer.
            ws_ping_interval=30,
            ws_ping_timeout=None,
        )


def create_supervised_app() -> ASGIApp:
    """Create the application in a uvicorn worker process, which exits and frees the port if its supervisor dies."""
    if supervisor := multiprocessing.parent_process():

        def stop_after_supervisor() -> None:
            supervisor.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=stop_after_supervisor, daemon=True).start()
    spawner.start_fork_server()
    import resource

    from pipeline_doctor.server.app import create_app

    # Each socket uses a descriptor, and the usual soft limit of 1,024 is below the default `max_sessions`.
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    return create_app()


def validate_settings(settings: ServerSettings) -> None:
    """Raise once for a configuration error that would otherwise print a traceback in each worker process."""
    if not (is_loopback(settings.host) or settings.token or settings.public):
        raise ValueError(
            f"anyone who can reach {settings.host} could run code on this server: "
            f"set {ENV_PREFIX}TOKEN to require a bearer token, or pass --public"
        )
    if sys.platform != "linux":
        raise spawner.IsolationUnavailableError(f"{sys.platform} has no seccomp")
    check_port_available(settings.host, settings.port)
    from pipeline_doctor.server.sessions.database import SessionDatabase  # Requires Linux.

    SessionDatabase(settings.log_path).close()
    if settings.baseline_model:
        from pipeline_doctor.baseline.settings import Model

        Model.from_environment(settings.baseline_model)
    if settings.pipelines or settings.rows or settings.tiers or settings.pack:
        from pipeline_doctor.tasks.cache import TaskLoader

        TaskLoader(settings.pipelines, rows=settings.rows, tiers=settings.tiers, pack=settings.pack)


def get_local_url(settings: ServerSettings) -> str:
    """Return the URL at which a process on this machine reaches the API."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return format_http_url(host, settings.port)
