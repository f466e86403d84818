"""Loopback imitations of provider behaviour. Error messages are as the providers send them."""

import json
import time
from email.utils import formatdate

import pytest

from pipeline_doctor.baseline.errors import RunStoppedError
from pipeline_doctor.baseline.providers.failures import parse_retry_delay
from pipeline_doctor.baseline.settings import Model
from tests.baseline.mock_chat import (
    TASK_ID,
    build_error_reply,
    build_raw_tool_call,
    build_reply,
    build_tool_reply,
    count_tokens,
    invoke_cli,
    read_episodes,
    run_episode,
)

COMMENT_ACTION = {"action_type": "add_comment", "comment": "x"}
FINISH_ACTION = {"action_type": "finish"}
QUERY_ACTIONS = [{"action_type": "query", "engine": "pandas", "code": f"print('{n} ' * 600)"} for n in range(4)]
RESPONSES_REQUIRED_REPLY = build_error_reply(
    400,
    "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
)


def build_call(action, call_id="call"):
    arguments = {name: value for name, value in action.items() if name != "action_type"}
    return build_raw_tool_call(action["action_type"], json.dumps(arguments), call_id)


def get_assistant_messages(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def set_usage(reply, **usage):
    status, body = reply
    return status, body | {"usage": body["usage"] | usage}


def test_gemini_receives_its_thought_signatures(chat, reference_actions):
    actions = [COMMENT_ACTION, *reference_actions]
    signature = {"google": {"thought_signature": "c2lnbmF0dXJl"}}

    def imitate_gemini(request):
        history = get_assistant_messages(request)
        if any(message["tool_calls"][0].get("extra_content") != signature for message in history):
            return 400, [{"error": {"code": 400, "message": "Function call is missing a thought_signature"}}]
        reply = build_reply(tool_calls=[build_call(actions[len(history)]) | {"extra_content": signature}])
        return set_usage(reply, total_tokens=count_tokens(request["messages"]) + 57)

    result = run_episode(chat, imitate_gemini)
    assert (result.outcome.solved, result.outcome.completion_tokens) == (True, 57 * len(actions))
    assert "thought_signature" not in json.dumps(result.transcript.messages)


def test_deepseek_receives_its_reasoning_content_and_steps_store_it(chat, db, reference_actions):
    thoughts = ["Read first.", "", "Cast it."]
    calls = [[], [build_call(COMMENT_ACTION)], [build_call(action) for action in (COMMENT_ACTION, *reference_actions)]]

    def imitate_deepseek(request):
        history = get_assistant_messages(request)
        if [message.get("reasoning_content") for message in history] != thoughts[: len(history)]:
            return build_error_reply(
                400, "The `reasoning_content` in the thinking mode must be passed back to the API."
            )
        return build_reply("Next.", calls[len(history)], reasoning_content=thoughts[len(history)])

    chat.script = [imitate_deepseek]
    invoke_cli(
        "eval", "--tasks", TASK_ID, "--model", "m", "--base-url", chat.url, "--db", db, "--reasoning-effort", "max"
    )
    ((outcome, transcript),) = read_episodes(db)
    assert outcome.solved and chat.requests[0]["reasoning_effort"] == "max"
    assert [step.reasoning for step in transcript.steps[:3]] == ["Next.", "Cast it.\n\nNext.", ""]


def test_json_mode_stores_the_prose_before_the_action(chat):
    result = run_episode(
        chat, build_reply('<think>Hm.</think>Done.\n```json\n{"action_type": "finish"}```'), mode="json"
    )
    assert result.transcript.steps[0].reasoning == "Hm.\n\nDone."


def test_rejected_provider_field_is_not_sent_again(chat):
    def reject_reasoning(request):
        if "reasoning" in get_assistant_messages(request)[0]:
            return build_error_reply(400, "'messages.2' : property 'reasoning' is unsupported")
        return build_tool_reply(FINISH_ACTION)

    first_reply = build_reply(tool_calls=[build_call(COMMENT_ACTION)], reasoning="Hm.")
    assert run_episode(chat, first_reply, reject_reasoning).outcome.score == 0
    assert len(chat.requests) == 3


def build_response(*output, **fields):
    usage = {"input_tokens": 0, "output_tokens": 9}
    return 200, {"status": "completed", "error": None, "output": list(output), "usage": usage} | fields


def build_reasoning_item(index):
    summary = [{"type": "summary_text", "text": f"Plan {index}."}]
    return {"type": "reasoning", "id": f"rs_{index}", "summary": summary, "encrypted_content": f"secret{index}"}


def build_call_item(action, index):
    return {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{index}", **build_call(action)["function"]}


@pytest.mark.parametrize("api", [None, "responses"])
def test_openai_reasoning_model_uses_the_responses_api(chat, reference_actions, api):
    actions = [COMMENT_ACTION, *reference_actions]
    sent_items = []

    def imitate_openai(request):
        if "messages" in request:
            return RESPONSES_REQUIRED_REPLY
        history = request["input"][2:]
        index = len(history) // 3
        if [item for item in history if item["type"] != "function_call_output"] != sent_items:
            return build_error_reply(400, "Item of type 'function_call' was provided without its 'reasoning' item.")
        if [item["call_id"] for item in history[2::3]] != [item["call_id"] for item in history[1::3]]:
            return build_error_reply(400, "No tool output found for function call.")
        sent_items.extend([build_reasoning_item(index), build_call_item(actions[index], index)])
        return build_response(*sent_items[-2:])

    result = run_episode(chat, imitate_openai, api=api, reasoning_effort="high", max_tokens=500)
    assert (result.outcome.solved, result.outcome.completion_tokens) == (True, 9 * len(actions))
    assert [step.reasoning for step in result.transcript.steps[:2]] == ["Plan 0.", "Plan 1."]
    paths = [path for path, _ in chat.request_headers]
    assert paths == ["/v1/chat/completions"] * (api is None) + ["/v1/responses"] * len(actions)
    request = chat.requests[-1]
    assert (request["store"], request["max_output_tokens"], request["reasoning"]["effort"]) == (False, 500, "high")
    assert request["tools"][0].keys() == {"type", "name", "description", "parameters", "strict"}


def test_responses_api_recovers_from_rejected_options_failures_and_truncation(chat):
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    result = run_episode(
        chat,
        build_error_reply(400, "Your organization must be verified to generate reasoning summaries."),
        build_response(status="failed", error={"code": "server_error", "message": "Try again."}),
        build_response(build_reasoning_item(0), **incomplete),
        build_response(build_call_item(FINISH_ACTION, 1)),
        api="responses",
        max_tokens=9,
    )
    assert result.outcome.score == 0
    assert "reasoning" not in chat.requests[-1]
    assert [item.get("role") for item in chat.requests[-1]["input"]] == ["system", "user", "assistant", "user"]


@pytest.mark.parametrize(
    "reply",
    [
        build_reply("Par", finish_reason="insufficient_system_resource"),
        (200, {"error": {"code": 502, "message": "Provider returned error"}}),
        (200, {"choices": [{"error": {"code": 429, "message": "Rate limited"}, "message": {"content": ""}}]}),
    ],
    ids=["deepseek", "openrouter", "openrouter-choice"],
)
def test_outage_with_status_200_is_retried_and_never_scored(chat, reference_actions, reply):
    result = run_episode(chat, reply, retries=2)
    assert (result.outcome.score, result.is_outage, len(chat.requests)) == (None, True, 3)
    assert run_episode(chat, reply, *map(build_tool_reply, reference_actions)).outcome.solved


def test_filtered_reply_is_unscored(chat):
    result = run_episode(chat, build_reply("", finish_reason="content_filter"))
    assert (result.outcome.score, result.is_outage, len(chat.requests)) == (None, False, 1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (build_error_reply(400, "Your credit balance is too low to access the Anthropic API."), "requires payment"),
        ((200, {"error": {"code": 402, "message": "Insufficient credits"}}), "requires payment"),
        ((400, [{"error": {"code": 400, "message": "API key expired. Please renew the API key."}}]), "refused the key"),
        (RESPONSES_REQUIRED_REPLY, "--api responses"),
    ],
    ids=["anthropic", "openrouter", "gemini", "openai"],
)
def test_fatal_error_after_a_successful_request_stops_the_run(chat, reply, cause):
    with pytest.raises(RunStoppedError, match=cause):
        run_episode(chat, build_reply("Hm."), reply, api="chat")
    assert len(chat.requests) == 2


class LimitedServer:
    """Replies with `actions` in order, in a window of `spare_tokens` more than the first request."""

    def __init__(self, actions, spare_tokens, handle_overflow):
        self.actions = list(actions)
        self.spare_tokens = spare_tokens
        self.handle_overflow = handle_overflow
        self.window = None
        self.overflow_count = 0

    def __call__(self, request):
        self.window = self.window or count_tokens(request["messages"]) + self.spare_tokens
        if count_tokens(request["messages"]) > self.window:
            self.overflow_count += 1
            return self.handle_overflow(request["messages"], self.window)
        is_probe = request.get("max_tokens") == 16
        return build_reply("ok") if is_probe else build_tool_reply(self.actions.pop(0))


def imitate_ollama_overflow(messages, window):
    """Drop the oldest messages after the system message, then cut the last one. The model, without a ticket, skips."""
    system_message, *others = messages
    while len(others) > 1 and count_tokens([system_message, *others]) > window:
        others.pop(0)
    token_count = min(window, count_tokens([system_message, *others]))
    status, body = set_usage(build_tool_reply({"action_type": "skip"}), prompt_tokens=token_count)
    return status, body | {"system_fingerprint": "fp_ollama"}


OVERFLOW_HANDLERS = {
    "openai": lambda *_: build_error_reply(
        429,
        "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 34102.",
        "rate_limit_exceeded",
    ),
    "moonshot": lambda *_: build_error_reply(400, "Invalid request: Your request exceeded model token limit: 8192"),
    "vllm": lambda *_: build_reply("I will now", finish_reason="length"),
    "ollama": imitate_ollama_overflow,
}


@pytest.mark.parametrize("provider", OVERFLOW_HANDLERS)
def test_overflow_shortens_the_history(chat, reference_actions, provider):
    server = LimitedServer(QUERY_ACTIONS[:3] + reference_actions, 900, OVERFLOW_HANDLERS[provider])
    result = run_episode(chat, server)
    assert (result.outcome.solved, result.outcome.steps) == (True, 3 + len(reference_actions))
    assert server.overflow_count > 0
    assert len(set(map(json.dumps, chat.requests))) == len(chat.requests), "no request is repeated unchanged"


@pytest.mark.parametrize("provider", OVERFLOW_HANDLERS)
@pytest.mark.parametrize("spare_tokens", [-50, 20])
def test_window_without_room_for_a_result_leaves_the_episode_unscored(chat, provider, spare_tokens):
    result = run_episode(chat, LimitedServer(QUERY_ACTIONS, spare_tokens, OVERFLOW_HANDLERS[provider]))
    assert (result.outcome.score, result.is_outage) == (None, False)
    assert "context" in result.outcome.error


def test_reply_truncated_by_max_tokens_counts_against_the_model(chat):
    reply = build_reply("Let me think", finish_reason="length")
    assert run_episode(chat, reply, max_tokens=7).outcome.score == 0
    assert run_episode(chat, reply, max_tokens=100).outcome.score is None


@pytest.mark.parametrize(("fills_window", "expected_score"), [(True, None), (False, 0)])
def test_llama_cpp_truncated_response_has_status_completed(chat, fills_window, expected_score):
    def imitate_llama_cpp(request):
        window = count_tokens(chat.requests[0]["input"]) + 1000
        input_tokens = count_tokens(request["input"])
        if input_tokens >= window:
            return build_error_reply(400, f"request ({input_tokens} tokens) exceeds the available context size")
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "I will"}]}
        output_tokens = window - input_tokens if fills_window else 2
        return build_response(message, usage={"input_tokens": input_tokens, "output_tokens": output_tokens})

    assert run_episode(chat, imitate_llama_cpp, api="responses").outcome.score == expected_score


def test_placeholder_token_count_causes_no_probe(chat, reference_actions):
    actions = [QUERY_ACTIONS[0], *reference_actions]
    result = run_episode(chat, *(set_usage(build_tool_reply(action), prompt_tokens=100) for action in actions))
    assert (result.outcome.solved, len(chat.requests)) == (True, len(actions))


def test_lower_token_count_without_truncation_keeps_the_history(chat):
    def remove_old_reasoning(request):
        token_count = count_tokens(request["messages"]) + (5000 if len(request["messages"]) == 2 else 0)
        action = COMMENT_ACTION if len(request["messages"]) == 2 else FINISH_ACTION
        return set_usage(build_tool_reply(action), prompt_tokens=token_count)

    assert run_episode(chat, remove_old_reasoning).outcome.score == 0
    assert [request.get("max_tokens") for request in chat.requests] == [None, None, 16]


def test_context_tokens_prevents_overflows(chat, reference_actions):
    assert "first prompt" in run_episode(chat, build_reply("Hm."), context_tokens=100).outcome.error
    context_tokens = count_tokens(chat.requests[0]["messages"]) + 1200
    server = LimitedServer(QUERY_ACTIONS + reference_actions, 1200, OVERFLOW_HANDLERS["moonshot"])
    result = run_episode(chat, server, context_tokens=context_tokens, max_tokens=50)
    assert (result.outcome.solved, server.overflow_count) == (True, 0)
    assert count_tokens(result.transcript.messages) > context_tokens


@pytest.mark.parametrize("options", [{"api": "messages"}, {"context_tokens": 100, "max_tokens": 100}])
def test_invalid_model_option_is_rejected(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Model("m", api_key="key", **options)


def test_retry_after_accepts_seconds_and_dates():
    assert parse_retry_delay({"retry-after": "7"}) == 7
    assert parse_retry_delay({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) == pytest.approx(
        3600, abs=60
    )
    assert parse_retry_delay({"retry-after": "soon"}) is None
