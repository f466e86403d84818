"""Errors returned to API callers. Their messages are safe to send on any transport."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.sandbox.spawner import SandboxError

logger = logging.getLogger(__name__)


class ApiError(PipelineDoctorError):
    """A request was not applied. `status` is its HTTP status."""

    status = 400
    retry_after_seconds: int | None = None


class UnauthorizedError(ApiError):
    status = 401


class ForbiddenError(ApiError):
    status = 403


class SessionNotFoundError(ApiError):
    status = 404


class ConflictError(ApiError):
    status = 409


class PayloadTooLargeError(ApiError):
    status = 413


class InvalidRequestError(ApiError):
    status = 422

    @classmethod
    def from_validation_errors(
        cls, errors: Sequence[Mapping[str, Any]], field_names: Iterable[str]
    ) -> InvalidRequestError:
        """Summarize the first five pydantic `errors`, and list the valid `field_names`."""
        descriptions = (
            f"{ascii('.'.join(map(str, error['loc'])))[:80]}: "
            + ("unknown field" if error["type"] == "extra_forbidden" else error["msg"])
            for error in errors[:5]
        )
        return cls(f"{'; '.join(descriptions)}. The fields are: {', '.join(field_names)}.")


class CapacityError(ApiError):
    status = 429
    retry_after_seconds = 2


class ServiceUnavailableError(ApiError):
    """The server or its sandbox failed. Nothing was applied or scored."""

    status = 503
    retry_after_seconds = 1


def call_with_error_translation[T](function: Callable[[], T]) -> T:
    """Call `function`, and convert an internal error to `ServiceUnavailableError`.

    The original message may contain paths or expected values, so it is logged and not returned to the caller.
    """
    try:
        return function()
    except ApiError:
        raise
    except SandboxError as error:
        logger.error("The sandbox failed: %s", error)
        raise ServiceUnavailableError(f"the sandbox failed, and nothing was applied or scored: {error}") from error
    except sqlite3.OperationalError as error:
        logger.error("The session log failed: %s", error)
        raise ServiceUnavailableError("the session log failed, and nothing was applied or scored") from error
    except Exception as error:
        logger.exception("A request failed")
        raise ServiceUnavailableError(
            "the server failed, and nothing was applied or scored: its log has the cause"
        ) from error
