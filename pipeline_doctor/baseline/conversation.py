"""An episode as chat messages: complete for the transcript, and truncated to fit the model's context window."""

import json
from itertools import chain
from typing import Any

from pipeline_doctor.baseline import prompts
from pipeline_doctor.baseline.records import PROVIDER_FIELDS_KEY, ChatMessage
from pipeline_doctor.env.rendering import render
from pipeline_doctor.schemas import Observation

MAX_OLD_MESSAGE_LENGTH = 300
"""After a context overflow, the number of characters kept of each message before the latest turn."""
MIN_CHARACTER_BUDGET = 300
"""With fewer characters of history, a model cannot read the results of its actions."""

type Turn = list[ChatMessage]
"""A reply and the responses to it. Endpoints reject a tool call without its result, so a turn is dropped whole."""


def build_tool_call(call_id: str, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def build_tool_turn(text: str, tool_calls: list[dict[str, Any]], tool_results: list[str]) -> Turn:
    pairs = zip(tool_calls, tool_results, strict=True)
    return [
        {"role": "assistant", "content": text, "tool_calls": tool_calls},
        *({"role": "tool", "tool_call_id": call["id"], "content": result} for call, result in pairs),
    ]


def build_text_turn(text: str, response: str) -> Turn:
    # Some endpoints reject an empty message.
    return [{"role": "assistant", "content": text.strip() or "(no reply)"}, {"role": "user", "content": response}]


class Conversation:
    def __init__(self, initial_observation: Observation, with_tools: bool) -> None:
        action_types = tuple(initial_observation.available_actions)
        self.tools = prompts.build_tool_definitions(action_types) if with_tools else []
        self.turns: list[Turn] = []
        self._system_message = {"role": "system", "content": prompts.build_system_prompt(action_types, with_tools)}
        self._initial_prompt = render(initial_observation)
        self._character_budget: int | None = None

    def get_all_messages(self) -> list[ChatMessage]:
        """Return the untruncated conversation, without provider fields."""
        return list(map(_remove_provider_fields, self._build_messages(self._initial_prompt, self.turns)))

    def get_request_messages(self, observation: Observation) -> list[ChatMessage]:
        """Return the messages that fit the budget. If turns are dropped, the prompt is rendered from `observation`."""
        turns = self._select_turns()
        if len(turns) == len(self.turns):
            return self._build_messages(self._initial_prompt, turns)
        result = prompts.TURNS_DROPPED_MESSAGE
        if not turns:
            result += f"\n\n{self.turns[-1][-1]['content'][: self._character_budget]}"
        update = {"last_action_result": result, "last_action_error": False}
        return self._build_messages(render(observation.model_copy(update=update)), turns)

    def halve_budget(self) -> bool:
        """Halve the length of the history that is sent. Return False, and change nothing, if it is at its minimum."""
        length = sum(map(_measure_turn, self._select_turns())) or self._character_budget or 0
        if length <= MIN_CHARACTER_BUDGET:
            return False
        self._character_budget = max(length // 2, MIN_CHARACTER_BUDGET)
        return True

    def _build_messages(self, prompt: str, turns: list[Turn]) -> list[ChatMessage]:
        return [self._system_message, {"role": "user", "content": prompt}, *chain.from_iterable(turns)]

    def _select_turns(self) -> list[Turn]:
        """Return the most recent turns that fit the budget after truncation."""
        if (remaining_budget := self._character_budget) is None:
            return self.turns
        selected_turns: list[Turn] = []
        for turn in reversed(self.turns):
            max_length = MAX_OLD_MESSAGE_LENGTH if selected_turns else remaining_budget // len(turn)
            truncated_turn = [_truncate_message(message, max_length) for message in turn]
            remaining_budget -= _measure_turn(truncated_turn)
            if remaining_budget < 0:
                break
            selected_turns.append(truncated_turn)
        return selected_turns[::-1]


def _remove_provider_fields(message_or_call: dict[str, Any]) -> dict[str, Any]:
    return {
        name: list(map(_remove_provider_fields, value)) if name == "tool_calls" else value
        for name, value in message_or_call.items()
        if name != PROVIDER_FIELDS_KEY
    }


def _measure_turn(turn: Turn) -> int:
    return len(json.dumps(turn, ensure_ascii=False))


def _truncate_message(message: ChatMessage, max_length: int) -> ChatMessage:
    if len(message["content"]) <= max_length:
        return message
    return message | {"content": f"{message['content'][:max_length]} [cut]"}
