"""Classify a failed request as an overflow, an outage, a refusal of one episode or a fatal error.

Providers use no common error codes, so most conditions are recognized by the error message.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from pipeline_doctor.baseline.errors import ContextOverflowError, OutageError, RunStoppedError, UnscoredEpisodeError
from pipeline_doctor.baseline.providers.api import ChatReply, ProviderError

MAX_DETAIL_LENGTH = 300

_CONTEXT_OVERFLOW_PATTERN = re.compile(
    r"context[ _](length|size|window|limit)|maximum (model|prompt) length|max_model_len|too many tokens"
    r"|(prompt|input) is too (long|large)|exceeds the maximum number of tokens|`inputs` tokens"
    r"|exceeded model token limit|reduce the length of the messages|range of input length|prompt exceeds max length",
    re.IGNORECASE,
)
_RATE_LIMIT_OVERFLOW_PATTERN = re.compile(r"request too large", re.IGNORECASE)
"""One request exceeds the whole per-minute token limit, so waiting cannot help."""
_NO_CREDIT_PATTERN = re.compile(
    r"insufficient_quota|exceeded_current_quota_error|credit balance is too low|specified (workspace )?API usage limits"
)
_INVALID_KEY_PATTERN = re.compile(r"API key (not valid|expired)|pass a valid API key")
_MALFORMED_CALL_PATTERN = re.compile(r"tool_use_failed|(failed to parse|error parsing) tool call", re.IGNORECASE)
_INCOMPLETE_JSON_PATTERN = re.compile(r"unexpected end of|missing closing quote")
_TOOLS_PATTERN = re.compile(r"\btool|function.call", re.IGNORECASE)
_RESPONSES_API_PATTERN = re.compile(r"(use|only supported in) /?v1/responses", re.IGNORECASE)
_FATAL_STATUS_MESSAGES = {
    401: "refused the key: check OPENAI_API_KEY",
    402: "requires payment",
    403: "refused access: check OPENAI_API_KEY and the model's name",
    404: "has no such model or path: check the model's name, the base URL and --api",
    405: "does not accept requests at that path: check the base URL and --api",
}
_CONTENT_FILTER_STATUS = 451


def raise_embedded_error(error: Any) -> None:
    """Raise `ProviderError` if `error`, the `error` field of a response with status 200, is not empty."""
    if not error:
        return
    code = str(error.get("code") if isinstance(error, dict) else "")
    if re.fullmatch(r"[45][0-9][0-9]", code):
        raise ProviderError(int(code), str(error))
    raise ProviderError(_CONTENT_FILTER_STATUS if re.search("invalid_prompt|policy", code) else 502, str(error))


def requires_responses_api(error: ProviderError) -> bool:
    return bool(_RESPONSES_API_PATTERN.search(error.detail))


def convert_malformed_call(error: ProviderError) -> ChatReply | None:
    """Return a reply without an action if `error` says that the server could not parse the model's tool call."""
    if not _MALFORMED_CALL_PATTERN.search(error.detail):
        return None
    return ChatReply(is_truncated=bool(_INCOMPLETE_JSON_PATTERN.search(error.detail)))


def classify_error(error: ProviderError, *, url: str, has_tools: bool, has_responded: bool) -> Exception:
    """Return the exception for `error`. `has_responded` is True if `url` has accepted an earlier request."""
    status = error.status
    detail = error.detail
    suffix = f"(HTTP {status}: {detail[:MAX_DETAIL_LENGTH]})"
    overflow_pattern = _RATE_LIMIT_OVERFLOW_PATTERN if status == 429 else _CONTEXT_OVERFLOW_PATTERN
    if status == 413 or overflow_pattern.search(detail):
        return ContextOverflowError(suffix)
    if status == _CONTENT_FILTER_STATUS:
        return UnscoredEpisodeError(f"{url} filtered the content: {detail[:MAX_DETAIL_LENGTH]}")
    if requires_responses_api(error):
        return RunStoppedError(f"{url} requires the Responses API for this request: use --api responses {suffix}")
    if _NO_CREDIT_PATTERN.search(detail):
        status = 402
    elif _INVALID_KEY_PATTERN.search(detail):
        status = 401
    elif has_tools and not has_responded and status in (400, 404, 422, 500, 501) and _TOOLS_PATTERN.search(detail):
        return RunStoppedError(f"{url} rejects tools: use JSON mode, with --mode json {suffix}")
    if status in _FATAL_STATUS_MESSAGES:
        return RunStoppedError(f"{url} {_FATAL_STATUS_MESSAGES[status]} {suffix}")
    if status in (408, 409, 429) or status >= 500:
        return OutageError(f"{url} is unavailable {suffix}")
    error_type = UnscoredEpisodeError if has_responded else RunStoppedError
    return error_type(f"{url} refused the request {suffix}")


def parse_retry_delay(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the response `headers` ask a client to wait, or None."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
