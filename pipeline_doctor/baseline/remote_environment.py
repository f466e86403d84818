"""An HTTP environment whose errors are translated into the exceptions of an evaluation run."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from json import JSONDecodeError
from typing import Any

from pipeline_doctor.baseline.errors import OutageError, RunStoppedError, UnscoredEpisodeError
from pipeline_doctor.baseline.redaction import compute_digest, extract_url_secrets, redact_secrets, redact_url
from pipeline_doctor.env.rendering import render
from pipeline_doctor.http_client import HttpEnvironment, Refused, ServerUnavailable
from pipeline_doctor.schemas import Feedback, Observation, State
from pipeline_doctor.tasks.catalog import DIFFICULTIES
from pipeline_doctor.tasks.custom_tiers import dump_custom_tiers, resolve_tiers

CONNECT_RETRY_SECONDS = 3
NO_SUCH_TASK_STATUS = 422
SESSION_LOST_STATUSES = (404, 409, 410, 500)


class RemoteEnvironment:
    def __init__(self, url: str, token: str | None, **options: Any) -> None:
        self._client = HttpEnvironment(url, token or "", **options)
        self._redacted_url = redact_url(url)
        self._secrets = {token or "", *extract_url_secrets(url)}

    def reset(self, task_id: str, seed: int, *, feedback: Feedback | None) -> Observation:
        with self._translate_errors(unscored_statuses=[NO_SUCH_TASK_STATUS]):
            return self._client.reset(task_id, seed, feedback=feedback)

    def step(self, action: Mapping[str, Any]) -> tuple[Observation, float, bool, dict[str, Any]]:
        with self._translate_errors():
            return self._client.step(action)

    def state(self) -> State:
        with self._translate_errors():
            return self._client.state()

    def fetch_task_catalog(self) -> dict[str, Any]:
        with self._translate_errors():
            return self._client.tasks()

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _translate_errors(self, unscored_statuses: Collection[int] = ()) -> Iterator[None]:
        try:
            yield
        except ServerUnavailable as error:
            raise OutageError(redact_secrets(str(error), self._secrets)) from None
        except Refused as error:
            hint = ": check PIPELINE_DOCTOR_TOKEN" if error.status == 401 else ""
            detail = redact_secrets(str(error), self._secrets)
            message = f"{self._redacted_url} refused{hint} (HTTP {error.status}: {detail})"
            if error.status in unscored_statuses:
                raise UnscoredEpisodeError(message) from None
            if error.status in SESSION_LOST_STATUSES:
                raise OutageError(message) from None
            raise RunStoppedError(message) from None


def fetch_server_identity(url: str, token: str | None) -> dict[str, Any]:
    """Return the properties of the server at `url` that affect scores.

    A server does not expose its salt or its pipeline files, so the digest of one generated task represents each.
    """
    try:
        with closing(RemoteEnvironment(url, token, retry_seconds=CONNECT_RETRY_SECONDS)) as server:
            catalog = server.fetch_task_catalog()
        with closing(RemoteEnvironment(url, token)) as server:
            return {
                "server": redact_url(url),
                "task_version": catalog["task_version"],
                "server_salt": _compute_task_digest(server, "validation"),
                "server_pipelines": {name: _compute_task_digest(server, name) for name in catalog["pipelines"]},
                # Release 1.0 servers do not report tiers or library versions.
                "tiers": dump_custom_tiers(resolve_tiers(catalog.get("tiers"))),
                "library_versions": catalog.get("library_versions"),
            }
    except OutageError as error:
        raise RunStoppedError(str(error)) from None
    except KeyError, TypeError, JSONDecodeError:
        raise RunStoppedError(f"url {redact_url(url)!r} is not a Pipeline Doctor server") from None


def _compute_task_digest(server: RemoteEnvironment, split_or_pipeline: str) -> str:
    """Return the digest of the prompt of the first generated task, or "" if that task does not exist."""
    try:
        return compute_digest(render(server.reset(f"{split_or_pipeline}-{DIFFICULTIES[0]}-0", 0, feedback=None)))
    except OutageError:
        raise
    except UnscoredEpisodeError:
        return ""
