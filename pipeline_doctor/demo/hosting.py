"""Serve the web app: Streamlit's options and the request guard."""

import sys
from dataclasses import dataclass

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pipeline_doctor.addresses import format_http_url
from pipeline_doctor.demo.app import main
from pipeline_doctor.demo.settings import ENV_PREFIX, UiSettings
from pipeline_doctor.request_guard import is_allowed_host, is_same_origin

STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    # The welcome message looks up the machine's external address.
    "logger.hideWelcomeMessage": True,
    # A click must not interrupt the run that is sending the previous action.
    "runner.fastReruns": False,
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 1,
    "server.showEmailPrompt": False,
    "theme.base": "dark",
    "theme.backgroundColor": "#0d1117",
    "theme.secondaryBackgroundColor": "#151b24",
    "theme.textColor": "#e3e9f0",
    "theme.primaryColor": "#3478f6",
    "theme.borderColor": "#29323f",
    "theme.showWidgetBorder": True,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "6px",
}

# Makes the browser block requests to other origins, and framing by other sites.
CONTENT_SECURITY_POLICY = (
    "default-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' data: blob:; frame-ancestors 'self'; form-action 'self'"
)


@dataclass
class RequestGuardMiddleware:
    """Reject cross-origin requests and host names outside `allowed_hosts`, and add the content security policy.

    It runs before Streamlit's origin check, which accepts any port of localhost, and which queries an external web
    service for the machine's address when it sees an unknown origin.
    """

    app: ASGIApp
    allowed_hosts: list[str]

    def get_rejection_reason(self, headers: Headers) -> str | None:
        if not is_same_origin(headers):
            return "Requests from other sites are refused."
        if not is_allowed_host(headers, self.allowed_hosts):
            return f"This host name is not allowed. The operator can add it to {ENV_PREFIX}ALLOWED_HOSTS."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = CONTENT_SECURITY_POLICY
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (reason := self.get_rejection_reason(Headers(scope=scope))):
            app = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, send_with_policy)


def serve_ui(settings: UiSettings) -> None:
    app = st.App(main, middleware=[Middleware(RequestGuardMiddleware, allowed_hosts=settings.allowed_hosts)])
    print(f"The web app is starting on {format_http_url(settings.ui_host, settings.ui_port)}", flush=True)
    if settings.results and not settings.results.exists():
        print(f"There is no results file at {settings.results} yet", file=sys.stderr, flush=True)
    app.run(config=STREAMLIT_OPTIONS | {"server.address": settings.ui_host, "server.port": settings.ui_port})
