"""Send requests to a model, and retry them after transient failures."""

import json
import logging
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai
import tenacity

from pipeline_doctor.baseline.errors import OutageError
from pipeline_doctor.baseline.providers import failures
from pipeline_doctor.baseline.providers.api import ChatReply, JsonObject, ModelApi, ProviderError
from pipeline_doctor.baseline.providers.chat_completions import ChatCompletionsApi
from pipeline_doctor.baseline.providers.responses import ResponsesApi
from pipeline_doctor.baseline.records import ChatMessage
from pipeline_doctor.baseline.redaction import (
    MIN_KEY_LENGTH,
    encode_basic_credentials,
    extract_url_secrets,
    redact_secrets,
    redact_url,
)
from pipeline_doctor.baseline.settings import Model

MAX_RETRY_DELAY_SECONDS = 120

_compute_backoff = tenacity.wait_random_exponential(multiplier=1, min=0.5, max=16)
_url_secrets: set[str] = set()


def _redact_log_record(record: logging.LogRecord) -> bool:
    record.msg = redact_secrets(record.getMessage(), tuple(_url_secrets))
    record.args = ()
    return True


# The HTTP library used by the `openai` client logs the URL of every request.
for _logger_name in ("httpx", "httpx2"):
    logging.getLogger(_logger_name).addFilter(_redact_log_record)


class ChatEndpoint:
    """A thread-safe client for `model`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._secrets = model.secrets
        self._has_responded = False
        self._api: ModelApi = ResponsesApi(model) if model.api == "responses" else ChatCompletionsApi(model)
        base_url = model.base_url or ""
        url_parts = urlsplit(base_url)
        credentials = encode_basic_credentials(base_url)
        _url_secrets.update(extract_url_secrets(base_url))
        self._client = openai.OpenAI(
            api_key=model.api_key or "none",
            base_url=url_parts._replace(netloc=url_parts.netloc.rpartition("@")[2], query="").geturl() or None,
            default_query=dict(parse_qsl(url_parts.query)),
            default_headers={"Authorization": f"Basic {credentials}"} if credentials else None,
            max_retries=0,  # The client retries by status alone, which is wrong for several providers.
            timeout=openai.Timeout(model.timeout, connect=10),
        )
        self._redacted_url = redact_url(str(self._client.base_url))

    def close(self) -> None:
        self._client.close()

    def request_completion(
        self, messages: list[ChatMessage], tools: list[JsonObject], max_tokens: int | None = None
    ) -> ChatReply:
        """Return the reply to `messages`. `max_tokens` overrides the model's.

        Raise `ContextOverflowError`, `RunStoppedError`, `UnscoredEpisodeError` or, after all retries, `OutageError`.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(OutageError),
            stop=tenacity.stop_after_attempt(self.model.retries + 1),
            wait=_get_retry_delay,
            reraise=True,
        )
        return retrying(self._attempt_request, messages, tools, max_tokens or self.model.max_tokens)

    def _attempt_request(
        self, messages: list[ChatMessage], tools: list[JsonObject], max_tokens: int | None
    ) -> ChatReply:
        api = self._api
        request = api.build_request(messages, tools, max_tokens)
        status, headers, text = self._post_request(api.path, request)
        try:
            return self._parse_response(api, status, text)
        except ProviderError as raw_error:
            error = ProviderError(raw_error.status, redact_secrets(raw_error.detail, self._secrets))
        if reply := failures.convert_malformed_call(error):
            return reply
        api.disable_rejected_option(error.detail)
        if self.model.api is None and failures.requires_responses_api(error) and self._api.path != ResponsesApi.path:
            self._api = ResponsesApi(self.model)
        if self._api.build_request(messages, tools, max_tokens) != request:
            return self._attempt_request(messages, tools, max_tokens)
        exception = failures.classify_error(
            error, url=self._redacted_url, has_tools=bool(tools), has_responded=self._has_responded
        )
        if isinstance(exception, OutageError):
            exception.retry_delay = failures.parse_retry_delay(headers)
        raise exception

    def _post_request(self, path: str, request: JsonObject) -> tuple[int, Mapping[str, str], str]:
        """Return the status, headers and text of the response."""
        body = {name: value for name, value in request.items() if value is not None}
        resource: Any = self._client.responses if path == ResponsesApi.path else self._client.chat.completions
        try:
            response = resource.with_raw_response.create(**body).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIError as error:
            message = f"{self._redacted_url} did not answer: {error.__cause__ or error}"
            raise OutageError(redact_secrets(message, self._secrets)) from None
        return response.status_code, response.headers, response.text

    def _parse_response(self, api: ModelApi, status: int, text: str) -> ChatReply:
        try:
            # Re-serializing removes JSON escapes that would hide a key from redaction, and replaces lone surrogates.
            text = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace").decode()
            keys = (secret for secret in self._secrets if len(secret) >= MIN_KEY_LENGTH)
            body = json.loads(redact_secrets(text, keys))
            if status >= 300:
                raise ProviderError(status, text)
            failures.raise_embedded_error(body.get("error") if isinstance(body, dict) else None)
            reply = api.parse_reply(body)
        except ValueError, RecursionError:
            if status >= 300:
                raise ProviderError(status, text) from None
            raise ProviderError(502, f"the body is not a {api.path} response: {text}") from None
        self._has_responded = True
        return reply


def _get_retry_delay(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, OutageError) and error.retry_delay is not None and error.retry_delay > 0:
        return min(error.retry_delay, MAX_RETRY_DELAY_SECONDS)
    return _compute_backoff(state)
