"""The Chat Completions API."""

import re
from typing import Any

from pydantic import BaseModel, Field

from pipeline_doctor.baseline.providers.api import ChatReply, JsonObject, ProviderError, TokenCount, ToolCall
from pipeline_doctor.baseline.providers.failures import raise_embedded_error
from pipeline_doctor.baseline.records import PROVIDER_FIELDS_KEY, ChatMessage
from pipeline_doctor.baseline.settings import Model

_RESPONSE_ONLY_FIELDS = frozenset({"role", "type", "index", "annotations", "audio", "function_call"})
_TRUNCATION_REASONS = ("length", "model_length", "model_context_window_exceeded")
_STATUS_BY_FINISH_REASON = {
    "error": 502,
    "abort": 503,
    "aborted": 503,
    "insufficient_system_resource": 503,
    "content_filter": 451,
}
_UNSUPPORTED_FIELD_PATTERN = re.compile(r"property \\?'(?:[\w.]+\.)?(\w+)\\?' is unsupported")


class _ExtensibleObject(BaseModel, extra="allow"):
    def get_provider_fields(self) -> JsonObject:
        extra_fields = (self.model_extra or {}).items()
        return {name: value for name, value in extra_fields if value is not None and name not in _RESPONSE_ONLY_FIELDS}


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _ToolCall(_ExtensibleObject):
    id: str | None = None
    function: _Function = _Function()


class _ContentPart(BaseModel):
    text: str = ""


class _Message(_ExtensibleObject):
    content: str | list[_ContentPart] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: TokenCount = None
    completion_tokens: TokenCount = None
    total_tokens: TokenCount = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: str | None = None


class ChatCompletionsApi:
    """Sends back every non-standard field of a reply, such as `reasoning_content` and a call's `extra_content`."""

    path = "/chat/completions"

    def __init__(self, model: Model) -> None:
        self._model = model
        self._token_limit_field = "max_tokens"
        self._rejected_fields: set[str] = set()

    def build_request(self, messages: list[ChatMessage], tools: list[JsonObject], max_tokens: int | None) -> JsonObject:
        return {
            "model": self._model.name,
            "messages": list(map(self._inline_provider_fields, messages)),
            "tools": tools or None,
            "temperature": self._model.temperature,
            "reasoning_effort": self._model.reasoning_effort,
            self._token_limit_field: max_tokens,
        }

    def disable_rejected_option(self, error_detail: str) -> None:
        if "'max_completion_tokens' instead" in error_detail.replace("\\", ""):
            self._token_limit_field = "max_completion_tokens"
        self._rejected_fields.update(_UNSUPPORTED_FIELD_PATTERN.findall(error_detail))

    def parse_reply(self, body: Any) -> ChatReply:
        completion = _Completion.model_validate(body)
        choice = completion.choices[0]
        raise_embedded_error(choice.error)
        if status := _STATUS_BY_FINISH_REASON.get(choice.finish_reason or ""):
            raise ProviderError(status, f"the reply ended with finish_reason {choice.finish_reason!r}")
        message = choice.message
        content = message.content or message.refusal or ""
        provider_fields = message.get_provider_fields()
        reasoning = provider_fields.get("reasoning_content") or provider_fields.get("reasoning")
        usage = completion.usage or _Usage()
        prompt_tokens = usage.prompt_tokens or 0
        # Gemini counts reasoning tokens only in `total_tokens`.
        non_prompt_tokens = (usage.total_tokens or 0) - prompt_tokens if prompt_tokens else 0
        return ChatReply(
            text=content if isinstance(content, str) else "".join(part.text for part in content),
            reasoning=reasoning if isinstance(reasoning, str) else "",
            tool_calls=[
                ToolCall(
                    id=call.id,
                    name=call.function.name,
                    arguments=call.function.arguments,
                    provider_fields=call.get_provider_fields(),
                )
                for call in message.tool_calls or ()
            ],
            provider_fields=provider_fields,
            is_truncated=choice.finish_reason in _TRUNCATION_REASONS,
            prompt_tokens=prompt_tokens,
            completion_tokens=max(usage.completion_tokens or 0, non_prompt_tokens),
            system_fingerprint=completion.system_fingerprint,
        )

    def _inline_provider_fields(self, message_or_call: JsonObject) -> JsonObject:
        result = dict(message_or_call)
        provider_fields = result.pop(PROVIDER_FIELDS_KEY, {})
        if "tool_calls" in result:
            result["tool_calls"] = list(map(self._inline_provider_fields, result["tool_calls"]))
        return {name: value for name, value in provider_fields.items() if name not in self._rejected_fields} | result
