"""The interface of a wire format, and the provider-independent reply."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol

from pydantic import Field

from pipeline_doctor.baseline.records import ChatMessage

type JsonObject = dict[str, Any]
type TokenCount = Annotated[int, Field(ge=0, lt=2**40)] | None


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    id: str | None
    name: str | None
    arguments: Any
    """JSON text by specification. Some servers send an object."""
    provider_fields: JsonObject = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ChatReply:
    text: str = ""
    reasoning: str = ""
    """The readable reasoning, or its summary."""
    tool_calls: list[ToolCall] = field(default_factory=list)
    provider_fields: JsonObject = field(default_factory=dict)
    """Data that later requests must send back with this reply, such as signatures and encrypted reasoning."""
    is_truncated: bool = False
    prompt_tokens: int = 0
    """0 if the endpoint reports no usage."""
    completion_tokens: int = 0
    """Includes reasoning tokens."""
    system_fingerprint: str | None = None


class ProviderError(Exception):
    """A failed request. If the HTTP status was 200, `status` is the equivalent of the error in the body."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail


class ModelApi(Protocol):
    """Converts between chat messages and one wire format. Shared by all threads of a run."""

    path: str

    def build_request(self, messages: list[ChatMessage], tools: list[JsonObject], max_tokens: int | None) -> JsonObject:
        """Return the request body. Top-level None values are not sent."""

    def parse_reply(self, body: Any) -> ChatReply:
        """Raise `ProviderError` if `body` reports a failure, and `ValueError` if it has another format."""

    def disable_rejected_option(self, error_detail: str) -> None:
        """If `error_detail` rejects an optional part of a request, omit or replace it in later requests."""
