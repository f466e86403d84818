"""OpenAI's Responses API, without server-side state: each request holds the whole conversation."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from pipeline_doctor.baseline.providers.api import ChatReply, JsonObject, ProviderError, TokenCount, ToolCall
from pipeline_doctor.baseline.records import PROVIDER_FIELDS_KEY, ChatMessage
from pipeline_doctor.baseline.settings import Model

_SUMMARY_PATTERN = re.compile(r"reasoning[. ]summar", re.IGNORECASE)
_ENCRYPTED_CONTENT_PATTERN = re.compile(r"encrypted.content is not supported", re.IGNORECASE)


class _ContentPart(BaseModel):
    text: str = ""
    refusal: str = ""


class _OutputItem(BaseModel):
    type: str
    content: list[_ContentPart] | None = None
    summary: list[_ContentPart] | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None

    def get_texts(self) -> list[str]:
        return [part.text or part.refusal for part in self.content or self.summary or ()]


class _IncompleteDetails(BaseModel):
    reason: str | None = None


class _Usage(BaseModel):
    input_tokens: TokenCount = None
    output_tokens: TokenCount = None


class _Response(BaseModel):
    output: list[_OutputItem]
    status: str | None = None
    incomplete_details: _IncompleteDetails | None = None
    usage: _Usage | None = None


class ResponsesApi:
    """Sends back the output items of each reply, including its encrypted reasoning."""

    path = "/responses"

    def __init__(self, model: Model) -> None:
        self._model = model
        self._requests_summary = True
        self._requests_encrypted_content = True

    def build_request(self, messages: list[ChatMessage], tools: list[JsonObject], max_tokens: int | None) -> JsonObject:
        reasoning = {"effort": self._model.reasoning_effort, "summary": "auto" if self._requests_summary else None}
        return {
            "model": self._model.name,
            "input": [item for message in messages for item in _convert_message(message)],
            # Strict mode, the default, makes every optional parameter required.
            "tools": [{"type": "function", **tool["function"], "strict": False} for tool in tools] or None,
            "temperature": self._model.temperature,
            "max_output_tokens": max_tokens,
            "reasoning": {name: value for name, value in reasoning.items() if value} or None,
            "include": ["reasoning.encrypted_content"] if self._requests_encrypted_content else None,
            "store": False,
        }

    def disable_rejected_option(self, error_detail: str) -> None:
        # Summaries require a verified organization, and encrypted content requires a reasoning model.
        if _SUMMARY_PATTERN.search(error_detail):
            self._requests_summary = False
        if _ENCRYPTED_CONTENT_PATTERN.search(error_detail):
            self._requests_encrypted_content = False

    def parse_reply(self, body: Any) -> ChatReply:
        response = _Response.model_validate(body)
        if response.status not in (None, "completed", "incomplete"):
            raise ProviderError(502, f"the response has status {response.status!r}")
        if response.incomplete_details and response.incomplete_details.reason == "content_filter":
            raise ProviderError(451, "the response is incomplete, with reason 'content_filter'")
        usage = response.usage or _Usage()

        def join_texts(item_type: str) -> str:
            return "\n\n".join(text for item in response.output if item.type == item_type for text in item.get_texts())

        return ChatReply(
            text=join_texts("message"),
            reasoning=join_texts("reasoning"),
            tool_calls=[
                ToolCall(id=item.call_id, name=item.name, arguments=item.arguments)
                for item in response.output
                if item.type == "function_call"
            ],
            provider_fields={"output": body["output"]},
            is_truncated=response.status == "incomplete",
            prompt_tokens=usage.input_tokens or 0,
            completion_tokens=usage.output_tokens or 0,
        )


def _convert_message(message: ChatMessage) -> Iterator[JsonObject]:
    """Yield the input items for `message`."""
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    output_items = list(message.get(PROVIDER_FIELDS_KEY, {}).get("output", ()))
    # The API rejects a reasoning item that no other item of its response follows.
    while output_items and output_items[-1]["type"] == "reasoning":
        output_items.pop()
    if not output_items and message["content"]:
        yield {"role": message["role"], "content": message["content"]}
    # The message's calls replace the original ones, whose arguments may be invalid JSON.
    calls = (
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls", ())
    )
    for item in output_items:
        yield item | next(calls) if item["type"] == "function_call" else item
    yield from calls
