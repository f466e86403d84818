import json
import logging
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline_doctor.baseline import prompts
from pipeline_doctor.baseline.errors import RunStoppedError
from pipeline_doctor.baseline.player import play_task
from pipeline_doctor.baseline.settings import Model
from pipeline_doctor.env.actions import get_action_types
from pipeline_doctor.pipelines.model import replace_stage_code
from pipeline_doctor.tasks.cache import TaskLoader
from tests.baseline.mock_chat import (
    TASK_ID,
    build_error_reply,
    build_raw_tool_call,
    build_reply,
    build_tool_reply,
    count_tokens,
    find_history_error,
    invoke_cli,
    read_episodes,
    run_episode,
)

FINISH_ACTION = {"action_type": "finish"}
API_KEY = "sk-test-0123456789abcdef"
OVERFLOW_REPLY = build_error_reply(400, "This model's maximum context length is 4096 tokens.")


def get_responses(result):
    return [message["content"] for message in result.transcript.messages[2:] if message["role"] != "assistant"]


def test_tool_calls_solve_a_task_with_the_model_from_environment_variables(chat, reference_actions, monkeypatch):
    for name, value in {"MODEL": "m", "BASE_URL": chat.url, "API_KEY": API_KEY}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    chat.script = [build_tool_reply(action) for action in reference_actions]
    outcome = play_task(TASK_ID)
    assert (outcome.score, outcome.solved, outcome.steps) == (1.0, True, len(reference_actions))
    assert (outcome.prompt_tokens, outcome.completion_tokens) == (
        sum(count_tokens(request["messages"]) for request in chat.requests),
        7 * len(reference_actions),
    )
    assert chat.request_headers[0] == ("/v1/chat/completions", f"Bearer {API_KEY}")
    task, request = TaskLoader().get_task(TASK_ID), chat.requests[0]
    offered_types = [name for name in get_action_types(task.family) if name != "compare_reference"]
    assert [tool["function"]["name"] for tool in request["tools"]] == offered_types
    assert task.ticket in request["messages"][1]["content"]


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "```json\n{}\n```",
        'A dict {{"a": 1}} and {{" then: {} Done.',
        '<think>{{"action_type": "skip"}}</think>{}',
    ],
)
def test_json_mode_extracts_the_action_from_the_reply(chat, reference_actions, template):
    result = run_episode(
        chat, *(build_reply(template.format(json.dumps(action))) for action in reference_actions), mode="json"
    )
    assert result.outcome.solved
    assert "tools" not in chat.requests[0]
    assert "submit_fix(stage_id, fixed_code)" in chat.requests[0]["messages"][0]["content"]


def test_reply_without_action_gets_a_reminder_and_uses_no_step(chat, reference_actions):
    result = run_episode(
        chat, build_reply("Let me think."), build_reply(None), *map(build_tool_reply, reference_actions)
    )
    assert (result.outcome.score, result.outcome.steps) == (1.0, len(reference_actions))
    assert get_responses(result)[:2] == [prompts.build_reminder(True)] * 2


def test_idle_replies_after_a_fix_end_with_finish(chat, reference_actions):
    result = run_episode(chat, *map(build_tool_reply, reference_actions), build_reply("All fixed."), feedback="final")
    assert result.outcome.solved
    assert len(chat.requests) == len(reference_actions) + 3


def test_idle_replies_do_not_solve_a_false_alarm(chat, reference_actions):
    task, tasks = TaskLoader().get_task(TASK_ID), TaskLoader()
    healthy = replace_stage_code(task.stages, {fix["stage_id"]: fix["fixed_code"] for fix in reference_actions})
    tasks.get_task = lambda *_: replace(task, stages=healthy, faults=(), is_false_alarm=True)
    for reply, score in [(build_reply("Hello."), 0), (build_tool_reply(FINISH_ACTION), 1)]:
        chat.script = [reply]
        assert play_task(TASK_ID, model=Model("m", chat.url), tasks=tasks).score == score


def test_every_tool_call_in_a_reply_gets_a_result(chat, reference_actions):
    result = run_episode(chat, build_tool_reply({"action_type": "reset"}, *reference_actions, FINISH_ACTION))
    assert (result.outcome.score, result.outcome.steps) == (1.0, 1 + len(reference_actions))
    assert find_history_error(result.transcript.messages) is None
    assert "action_type must be one of" in get_responses(result)[0]
    assert get_responses(result)[-1] == prompts.EPISODE_ENDED_MESSAGE


@pytest.mark.parametrize(
    "arguments",
    ['{"comment": ', "[1]", '{"comment": NaN}', '{"comment": 1e999}', '{"comment": "\\ud800"}', "[" * 5000, 5],
    ids=lambda arguments: str(arguments)[:20],
)
def test_malformed_arguments_get_an_error_message(chat, arguments):
    result = run_episode(
        chat, build_reply(tool_calls=[build_raw_tool_call("add_comment", arguments)]), build_tool_reply(FINISH_ACTION)
    )
    assert (result.outcome.score, result.outcome.steps) == (0, 1)
    assert get_responses(result)[0] == prompts.INVALID_ARGUMENTS_MESSAGE


def test_provider_specific_reply_formats_are_parsed(chat):
    reply = build_reply([{"type": "text", "text": "Hm \ud800"}], [build_raw_tool_call("add_comment", {"comment": "x"})])
    result = run_episode(
        chat,
        build_error_reply(400, "", "tool_use_failed"),
        reply,
        build_reply(tool_calls=[build_raw_tool_call("finish", "")]),
    )
    assert [step.action["action_type"] for step in result.transcript.steps if not step.error] == [
        "add_comment",
        "finish",
    ]


def test_truncated_reply_is_applied_only_if_it_starts_with_a_complete_action(chat):
    truncated_call = build_reply(
        tool_calls=[build_raw_tool_call("submit_fix", '{"stage_id": "a", "fixed_co')], finish_reason="length"
    )
    action_in_reasoning, leading_action = (
        'I could {"action_type": "skip"} but',
        '{"action_type": "finish"} That is because',
    )
    result = run_episode(
        chat,
        truncated_call,
        build_reply(action_in_reasoning, finish_reason="length"),
        build_reply(leading_action, finish_reason="length"),
        max_tokens=7,
    )
    assert get_responses(result)[:2] == [prompts.TRUNCATED_REPLY_MESSAGE] * 2
    assert [step.action for step in result.transcript.steps] == [FINISH_ACTION]


def test_token_limit_falls_back_to_max_completion_tokens(chat):
    run_episode(
        chat,
        build_error_reply(400, "Use 'max_completion_tokens' instead."),
        build_tool_reply(FINISH_ACTION),
        max_tokens=9,
    )
    assert (chat.requests[1]["max_completion_tokens"], chat.requests[1].get("max_tokens")) == (9, None)


def test_old_turns_are_truncated_until_the_request_fits(chat, reference_actions):
    script = [
        {"action_type": "query", "engine": "pandas", "code": f"print('{n}' * 3000)"} for n in range(5)
    ] + reference_actions

    def generate_reply(request):
        if len(json.dumps(request)) > len(json.dumps(chat.requests[0])) + 2500:
            return OVERFLOW_REPLY
        return build_tool_reply(script.pop(0))

    result = run_episode(chat, generate_reply)
    assert result.outcome.solved
    last_request = json.dumps(chat.requests[-1])
    assert prompts.TURNS_DROPPED_MESSAGE in last_request and "4" * 200 in last_request and "0" * 200 not in last_request
    assert "0" * 3000 in get_responses(result)[0]


def test_first_prompt_overflow_leaves_the_episode_unscored(chat):
    result = run_episode(chat, OVERFLOW_REPLY)
    assert (result.outcome.score, result.is_outage, len(chat.requests)) == (None, False, 1)
    assert "first prompt does not fit" in result.outcome.error


def test_overflow_with_the_shortest_history_leaves_the_episode_unscored(chat):
    result = run_episode(chat, build_tool_reply({"action_type": "add_comment", "comment": "x"}), OVERFLOW_REPLY)
    assert (result.outcome.score, result.is_outage) == (None, False)
    assert "latest result does not fit" in result.outcome.error


def test_rate_limited_requests_are_retried(chat, reference_actions):
    assert run_episode(
        chat, *[build_error_reply(429, "too many tokens per minute")] * 4, *map(build_tool_reply, reference_actions)
    ).outcome.solved


@pytest.mark.parametrize(
    "reply",
    [
        build_error_reply(503, "down"),
        build_error_reply(429, "busy"),
        (200, "<html>"),
        (200, {"choices": []}),
        build_reply(finish_reason="error"),
    ],
)
def test_outage_leaves_the_episode_unscored(chat, reply):
    result = run_episode(chat, build_reply("Hm."), reply)
    assert (result.outcome.score, result.is_outage) == (None, True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (build_error_reply(401, "Incorrect API key"), "OPENAI_API_KEY"),
        (build_error_reply(404, "The model m does not exist"), "model's name"),
        (build_error_reply(400, "Invalid model: m"), "Invalid model"),
        (build_error_reply(429, "Out of credit", "insufficient_quota"), "payment"),
        (build_error_reply(400, "m does not support tools"), "--mode json"),
        (build_error_reply(500, "tools param requires --jinja flag"), "JSON mode"),
    ],
)
def test_configuration_error_stops_the_run(chat, reply, cause):
    with pytest.raises(RunStoppedError, match=cause):
        run_episode(chat, reply, retries=0)


@pytest.mark.parametrize("status", [200, 401, 503])
def test_secrets_are_not_stored_or_logged(chat, db, monkeypatch, caplog, status):
    secrets = [API_KEY, "hunter2", "query-secret", "path-secret-0123456789"]
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    caplog.set_level(logging.INFO)
    url = chat.url.replace("//", "//user:hunter2@") + "/path-secret-0123456789?key=query-secret"
    chat.script = [
        build_reply(f"Your key is {API_KEY}") if status == 200 else build_error_reply(status, f"No: {API_KEY} at {url}")
    ]
    result = invoke_cli("eval", "--tasks", TASK_ID, "--model", "m", "--base-url", url, "--db", db, "--log-lines")
    assert chat.request_headers[0] == (
        "/v1/path-secret-0123456789/chat/completions?key=query-secret",
        "Basic dXNlcjpodW50ZXIy",
    )
    all_output = result.output + caplog.text + db.read_bytes().decode("latin-1")
    assert "[hidden]" in all_output
    assert [secret for secret in secrets if secret in all_output] == []
    assert [outcome.score for outcome, _ in read_episodes(db)] == {200: [0], 401: [], 503: [None]}[status]


json_values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["action_type", "comment"]), inner),
    max_leaves=4,
)
texts = st.text(max_size=20) | json_values.map(json.dumps)
any_call = st.builds(build_raw_tool_call, st.sampled_from(["add_comment", "reset", "", None]), texts | json_values)
any_reply = st.builds(
    build_reply, st.none() | texts, st.lists(any_call, max_size=3), st.sampled_from(["stop", "length"])
)


@settings(derandomize=True, max_examples=20, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(any_reply, min_size=1, max_size=5))
def test_any_reply_sequence_ends_with_a_score(chat, script):
    result = run_episode(chat, *script, max_tokens=7)
    assert result.outcome.score == 0
    assert find_history_error(result.transcript.messages) is None
