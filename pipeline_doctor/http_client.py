"""HTTP API client with the interface of `Environment`. It imports neither pandas nor OpenEnv."""

import json
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from time import monotonic, sleep
from typing import Any, Self

import httpx
from pydantic import BaseModel
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from pipeline_doctor.env.actions.base import dump_action
from pipeline_doctor.errors import NoEpisodeError, PipelineDoctorError
from pipeline_doctor.schemas import Feedback, Grade, Observation, State

__all__ = ["HttpEnvironment", "Refused", "ServerUnavailable"]

DEFAULT_URL = "http://127.0.0.1:7860"
REVIEW_KEY_HEADER = "X-Review-Key"
RETRYABLE_STATUSES = frozenset({429, 502, 503, 504})

_compute_backoff = wait_exponential(multiplier=0.05, max=5)
# Loading the certificates takes longer than most episodes.
_get_ssl_context = cache(httpx.create_ssl_context)


class Refused(PipelineDoctorError, ValueError):
    """The server rejected the request with HTTP status `status`. A retry would fail in the same way."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class ServerUnavailable(PipelineDoctorError, ConnectionError):
    """The server was unreachable, at capacity or failing for the whole of `retry_seconds`."""


class _TransientError(PipelineDoctorError):
    """One attempt failed, and may be retried after at least `retry_after_seconds`."""

    def __init__(self, message: str, retry_after_seconds: int = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class HttpEnvironment:
    """Run one episode at a time in a server session. Use one instance per thread.

    `token` defaults to `PIPELINE_DOCTOR_TOKEN`; pass "" to send none. A transient failure is retried for up to
    `retry_seconds`, and a retried step is applied once. `session_id` resumes an open session.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        token: str | None = None,
        *,
        session_id: str | None = None,
        retry_seconds: float = 60,
        timeout: float = 600,
    ) -> None:
        token = os.environ.get("PIPELINE_DOCTOR_TOKEN") if token is None else token
        if token and not (token.isascii() and token.isprintable() and token == token.strip()):
            raise Refused("a token is printable ASCII with no space at either end", 401)
        headers = {"Content-Type": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if review_key := os.environ.get("PIPELINE_DOCTOR_REVIEW_KEY"):
            headers[REVIEW_KEY_HEADER] = review_key
        self.session_id = session_id
        self._retry_seconds = retry_seconds
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=httpx.Timeout(timeout, connect=10), verify=_get_ssl_context()
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reset(
        self,
        task_id: str | None = None,
        seed: int | None = None,
        *,
        feedback: Feedback | None = None,
        split: str | None = None,
        difficulty: str | None = None,
        index: int | None = None,
        episode_id: str | None = None,
    ) -> Observation:
        # With a client-generated id, a retried reset opens only one session.
        session_id = self.session_id or secrets.token_urlsafe(24)
        task = {"task_id": task_id, "seed": seed, "split": split, "difficulty": difficulty, "index": index}
        body = {**task, "feedback": feedback, "episode_id": episode_id, "session_id": session_id}
        response = self._send_request("POST", "/reset", body)
        self.session_id = session_id
        return Observation.model_validate(response["observation"])

    def step(self, action: BaseModel | Mapping[str, Any]) -> tuple[Observation, float, bool, dict[str, Any]]:
        body = {"action": dump_action(action), "request_id": secrets.token_hex(8), **self._get_session_fields()}
        response = self._send_request("POST", "/step", body)
        observation = Observation.model_validate(response["observation"])
        return observation, response["reward"], response["done"], response["info"]

    def state(self) -> State:
        return State.model_validate(self._send_request("GET", "/state", query=self._get_session_fields()))

    def grade(self) -> Grade:
        """Return the grade. Raise `Refused` with status 409 while final feedback hides it."""
        return Grade.model_validate(self._send_request("POST", "/grader", self._get_session_fields()))

    def review(self) -> dict[str, Any]:
        """Return the expected and actual rows of an ended episode. Raise `Refused` unless the operator allows it."""
        return self._send_request("GET", "/review", query=self._get_session_fields())

    def fetch_history(self) -> dict[str, Any]:
        """Return the episode's first observation, and each step's action and response."""
        return self._send_request("GET", "/history", query=self._get_session_fields())

    def fetch_patch(self) -> str:
        """Return the edits of a `<pipeline>-repair` episode as an unverified diff."""
        return self._send_request("GET", "/patch", query=self._get_session_fields())["patch"]

    def fetch_pipeline_tasks(self, name: str) -> dict[str, Any]:
        """Return the `tiers` and the `repair_task_id` of the operator's pipeline `name`."""
        return self._send_request("GET", "/pipeline", query={"name": name})

    def tasks(self) -> dict[str, Any]:
        """Return the task catalog and the operator's permissions."""
        return self._send_request("GET", "/tasks")

    def close(self) -> None:
        """Delete the session on the server. If the server is unreachable, the session expires there."""
        if self.session_id is not None:
            with suppress(httpx.TransportError):
                self._http.post("/close", json=self._get_session_fields(), timeout=10)
        self.session_id = None
        self._http.close()

    def _get_session_fields(self) -> dict[str, str]:
        if self.session_id is None:
            raise NoEpisodeError
        return {"session_id": self.session_id}

    def _send_request(self, method: str, path: str, body: object = None, query: Mapping[str, str] | None = None) -> Any:
        @cache
        def get_deadline() -> float:
            """First called at the first failure, so that a slow first attempt does not use up `retry_seconds`."""
            return monotonic() + self._retry_seconds

        retrying = Retrying(
            retry=retry_if_exception_type(_TransientError),
            wait=_compute_retry_delay,
            stop=lambda state: get_deadline() < monotonic() + state.upcoming_sleep,
            sleep=sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt_request, method, path, None if body is None else json.dumps(body), query)
        except _TransientError as error:
            raise ServerUnavailable(f"{self._http.base_url.netloc.decode()} did not answer {path}: {error}") from None

    def _attempt_request(self, method: str, path: str, content: str | None, query: Mapping[str, str] | None) -> Any:
        try:
            response = self._http.request(method, path, content=content, params=query)
        except httpx.UnsupportedProtocol:
            raise Refused("the server's URL must start with http:// or https://") from None
        except httpx.TransportError as error:
            raise _TransientError(str(error) or type(error).__name__) from None
        if response.is_success:
            return response.json()
        if response.status_code not in RETRYABLE_STATUSES:
            raise Refused(_get_error_detail(response), response.status_code)
        retry_after = response.headers.get("Retry-After", "")
        raise _TransientError(_get_error_detail(response), int(retry_after) if retry_after.isdecimal() else 0)


def _compute_retry_delay(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return max(_compute_backoff(state), error.retry_after_seconds if isinstance(error, _TransientError) else 0)


def _get_error_detail(response: httpx.Response) -> str:
    try:
        return str(response.json()["detail"])
    except ValueError, KeyError, TypeError:
        return f"{response.status_code} {response.reason_phrase}"
