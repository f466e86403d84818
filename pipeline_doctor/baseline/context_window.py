"""Detect requests that exceed the context window of a server that reports no error for them."""

import json
import re

from pipeline_doctor.baseline.chat_endpoint import ChatEndpoint
from pipeline_doctor.baseline.errors import ContextOverflowError
from pipeline_doctor.baseline.providers.api import ChatReply, JsonObject
from pipeline_doctor.baseline.records import ChatMessage

OLLAMA_FINGERPRINT = "fp_ollama"
MIN_WINDOW_TOKENS = 1024
"""Counts that never exceed this are taken for placeholders, which proxies and scripted endpoints report."""
PROBE_WORD_COUNT = 32
PROBE_MAX_TOKENS = 16
"""The lowest limit that the Responses API accepts."""
DEFAULT_REPLY_FRACTION = 1 / 8
"""The part of `context_tokens` that is reserved for the reply if `max_tokens` is None."""

_PROMPT_INDEX = 1
_WORD_PATTERN = re.compile(r"[A-Za-z0-9]+")


class ContextWindow:
    """Check the requests of one episode against the endpoint's prompt token counts."""

    def __init__(self, endpoint: ChatEndpoint, tools: list[JsonObject]) -> None:
        self._endpoint = endpoint
        self._tools = tools
        self._verified_messages: list[ChatMessage] = []
        self._verified_token_count = 0

    def predict_overflow(self, messages: list[ChatMessage]) -> bool:
        """Return True if `messages` would leave too little of `context_tokens` for a reply."""
        model = self._endpoint.model
        if model.context_tokens is None or not self._verified_messages:
            return False
        verified_length = _measure_messages(self._verified_messages)
        # Tool definitions are not measured, so the ratio errs on the high side.
        token_count = self._verified_token_count * _measure_messages(messages) / verified_length
        return token_count + (model.max_tokens or model.context_tokens * DEFAULT_REPLY_FRACTION) > model.context_tokens

    def verify_reply(self, messages: list[ChatMessage], reply: ChatReply) -> None:
        """Raise `ContextOverflowError` if `reply` exceeds `context_tokens` or the server truncated `messages`."""
        if not reply.prompt_tokens:
            return
        context_tokens = self._endpoint.model.context_tokens
        token_count = reply.prompt_tokens + reply.completion_tokens
        if context_tokens is not None and token_count > context_tokens:
            raise ContextOverflowError(f"(request and reply exceed --context-tokens {context_tokens})")
        if self._may_be_truncated(messages, reply) and not self._probe_prompt(messages, reply):
            raise ContextOverflowError(
                "(the server dropped part of the request without an error; for Ollama, raise OLLAMA_CONTEXT_LENGTH)"
            )
        self._verified_messages = messages
        self._verified_token_count = reply.prompt_tokens

    def detect_unreported_truncation(self, reply: ChatReply) -> bool:
        """Return True if `reply`, the last verified one, filled the window although the server calls it complete.

        The Responses API of llama.cpp does so.
        """
        if self._endpoint.model.api != "responses" or reply.is_truncated or not reply.prompt_tokens:
            return False
        try:
            self._count_padded_tokens(self._verified_messages, reply.completion_tokens + 1)
        except ContextOverflowError:
            return True
        return False

    def _may_be_truncated(self, messages: list[ChatMessage], reply: ChatReply) -> bool:
        is_ollama = reply.system_fingerprint == OLLAMA_FINGERPRINT
        if not is_ollama and max(reply.prompt_tokens, self._verified_token_count) <= MIN_WINDOW_TOKENS:
            return False
        prefix_length = len(self._verified_messages)
        if messages[:prefix_length] != self._verified_messages:
            prefix_length = 0
        added_messages = messages[prefix_length:]
        added_token_count = reply.prompt_tokens - (self._verified_token_count if prefix_length else 0)
        # A word is at least one token. Assistant messages are skipped, because chat templates may remove reasoning.
        texts = (message["content"] for message in added_messages if message["role"] != "assistant")
        if added_token_count < sum(len(_WORD_PATTERN.findall(text)) for text in texts):
            return True
        # Ollama truncates by default, and the tokens of a long addition can offset those of the dropped prompt.
        is_long_addition = _measure_messages(added_messages) > len(messages[_PROMPT_INDEX]["content"]) / 2
        return is_ollama and is_long_addition

    def _probe_prompt(self, messages: list[ChatMessage], reply: ChatReply) -> bool:
        """Resend `messages` with a padded prompt. Return False if the server's count omits the padding."""
        token_count = self._count_padded_tokens(messages, PROBE_WORD_COUNT)
        return not token_count or token_count - reply.prompt_tokens > PROBE_WORD_COUNT / 2

    def _count_padded_tokens(self, messages: list[ChatMessage], word_count: int) -> int:
        padded_messages = list(messages)
        prompt = messages[_PROMPT_INDEX]
        padded_messages[_PROMPT_INDEX] = prompt | {"content": prompt["content"] + " ok" * word_count}
        return self._endpoint.request_completion(
            padded_messages, self._tools, max_tokens=PROBE_MAX_TOKENS
        ).prompt_tokens


def _measure_messages(messages: list[ChatMessage]) -> int:
    return len(json.dumps(messages, ensure_ascii=False))
