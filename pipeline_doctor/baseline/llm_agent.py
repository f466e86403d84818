"""The baseline agent: convert a model's replies into actions until the episode ends."""

import json
import re
from dataclasses import replace

from pipeline_doctor.baseline import prompts
from pipeline_doctor.baseline.chat_endpoint import ChatEndpoint
from pipeline_doctor.baseline.context_window import ContextWindow
from pipeline_doctor.baseline.conversation import Conversation, Turn, build_text_turn, build_tool_call, build_tool_turn
from pipeline_doctor.baseline.errors import ContextOverflowError, UnscoredEpisodeError
from pipeline_doctor.baseline.providers.api import ChatReply
from pipeline_doctor.baseline.recorder import EpisodeRecorder
from pipeline_doctor.baseline.records import PROVIDER_FIELDS_KEY
from pipeline_doctor.baseline.reply_parsing import find_action, parse_json_object, remove_reasoning

MAX_IDLE_REPLIES = 3
"""The episode ends after this many consecutive replies without an action."""
MAX_TOOL_NAME_LENGTH = 64
TOKEN_LIMIT_TOLERANCE = 0.9
"""A truncated reply with at least this fraction of `max_tokens` was ended by that limit, and not by the server."""

_LEADING_OBJECT_PATTERN = re.compile(r"\s*(```\w*\s*)?\{")
_REASONING_MARKUP_PATTERN = re.compile(r"</?think>|```\w*\s*\Z")


def run_llm_agent(endpoint: ChatEndpoint, recorder: EpisodeRecorder) -> None:
    """Run the started episode in `recorder` to its end, and store the conversation in its transcript."""
    with_tools = endpoint.model.mode == "tools"
    conversation = Conversation(recorder.observation, with_tools)
    window = ContextWindow(endpoint, conversation.tools)
    idle_replies: list[ChatReply] = []
    try:
        while not recorder.observation.done and len(idle_replies) < MAX_IDLE_REPLIES:
            reply = _request_reply(endpoint, window, conversation, recorder)
            previous_step_count = recorder.observation.step_count
            if reply.tool_calls:
                turn = _handle_tool_calls(reply, recorder, len(conversation.turns))
            else:
                turn = _handle_text_reply(reply, recorder, with_tools)
            if recorder.observation.step_count != previous_step_count:
                idle_replies.clear()
            else:
                if window.detect_unreported_truncation(reply):
                    reply = replace(reply, is_truncated=True)
                is_truncated = _is_truncated_by_server(reply, endpoint.model.max_tokens)
                if is_truncated and reply.completion_tokens <= reply.prompt_tokens and conversation.halve_budget():
                    continue  # The request filled most of the window, so it is repeated with a shorter history.
                idle_replies.append(reply)
            turn[0][PROVIDER_FIELDS_KEY] = reply.provider_fields
            conversation.turns.append(turn)
        if any(_is_truncated_by_server(reply, endpoint.model.max_tokens) for reply in idle_replies):
            raise UnscoredEpisodeError(
                "the server truncated the model's reply before its action: serve the model with a larger context, "
                "or set a --max-tokens that fits, so that longer replies count against the model"
            )
        if not recorder.observation.done:
            # An unconditional `finish` would solve a false alarm for a model that never produced an action.
            recorder.apply_action({"action_type": "finish" if recorder.observation.fix_history else "skip"})
    finally:
        recorder.record_conversation(conversation)


def _request_reply(
    endpoint: ChatEndpoint, window: ContextWindow, conversation: Conversation, recorder: EpisodeRecorder
) -> ChatReply:
    """Return the model's next reply, after shortening the history until the request fits the context window."""
    while True:
        messages = conversation.get_request_messages(recorder.observation)
        if window.predict_overflow(messages) and conversation.halve_budget():
            continue
        try:
            reply = endpoint.request_completion(messages, conversation.tools)
            recorder.outcome.prompt_tokens += reply.prompt_tokens
            recorder.outcome.completion_tokens += reply.completion_tokens
            window.verify_reply(messages, reply)
        except ContextOverflowError as error:
            if not conversation.halve_budget():
                subject = "the prompt with the latest result" if conversation.turns else "the first prompt"
                raise UnscoredEpisodeError(f"{subject} does not fit the model's context {error}") from None
        else:
            return reply


def _is_truncated_by_server(reply: ChatReply, max_tokens: int | None) -> bool:
    """Return True if the context window or a server's default limit ended `reply`."""
    return reply.is_truncated and (
        max_tokens is None or 0 < reply.completion_tokens < max_tokens * TOKEN_LIMIT_TOLERANCE
    )


def _join_reasoning(reply: ChatReply, prose: str) -> str:
    parts = (reply.reasoning, *_REASONING_MARKUP_PATTERN.split(prose))
    return "\n\n".join(filter(None, map(str.strip, parts)))


def _handle_tool_calls(reply: ChatReply, recorder: EpisodeRecorder, turn_index: int) -> Turn:
    tool_calls = []
    tool_results = []
    first_step_index = len(recorder.transcript.steps)
    for call_index, call in enumerate(reply.tool_calls):
        name = (call.name or "unnamed")[:MAX_TOOL_NAME_LENGTH]
        raw_arguments = call.arguments
        is_json_text = isinstance(raw_arguments, str) and raw_arguments.strip()
        arguments = parse_json_object(raw_arguments if is_json_text else json.dumps(raw_arguments or {}))
        # Endpoints reject a history that contains invalid JSON arguments.
        tool_call = build_tool_call(call.id or f"call_{turn_index}_{call_index}", name, arguments or {})
        tool_calls.append(tool_call | {PROVIDER_FIELDS_KEY: call.provider_fields})
        if recorder.observation.done:
            tool_results.append(prompts.EPISODE_ENDED_MESSAGE)
        elif arguments is not None:
            tool_results.append(recorder.apply_action(arguments | {"action_type": name}))
        elif reply.is_truncated and call is reply.tool_calls[-1]:
            tool_results.append(prompts.TRUNCATED_REPLY_MESSAGE)
        else:
            tool_results.append(prompts.INVALID_ARGUMENTS_MESSAGE)
    if len(recorder.transcript.steps) > first_step_index:
        recorder.record_reasoning(first_step_index, _join_reasoning(reply, reply.text))
    return build_tool_turn(reply.text, tool_calls, tool_results)


def _handle_text_reply(reply: ChatReply, recorder: EpisodeRecorder, with_tools: bool) -> Turn:
    text = remove_reasoning(reply.text)
    # In a truncated reply, an action may be part of the reasoning. It is applied only if the reply starts with it.
    if (not reply.is_truncated or _LEADING_OBJECT_PATTERN.match(text)) and (match := find_action(text)):
        start_index, action = match
        response = recorder.apply_action(action)
        recorder.record_reasoning(-1, _join_reasoning(reply, reply.text.removesuffix(text[start_index:])))
        return build_text_turn(reply.text, response)
    response = prompts.TRUNCATED_REPLY_MESSAGE if reply.is_truncated else prompts.build_reminder(with_tools)
    return build_text_turn(reply.text, response)
