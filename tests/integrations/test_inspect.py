import threading

import pytest
from inspect_ai import eval as run_eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from pipeline_doctor import Environment, solution
from pipeline_doctor.env.episode import Episode
from pipeline_doctor.env.rendering import render
from pipeline_doctor.errors import UnknownTaskError
from pipeline_doctor.integrations.inspect_task import repair
from pipeline_doctor.sandbox.spawner import SandboxError

TASK_ID = "dtype_cast_failure"


def build_mock_model(scripts):
    """Return a model that sends each task's actions in `scripts`, and then replies with text only."""
    with Environment() as env:
        actions_by_ticket = {env.reset(task_id).ticket: actions for task_id, actions in scripts.items()}

    def generate_reply(messages, *_):
        (actions,) = (actions for ticket, actions in actions_by_ticket.items() if ticket in messages[1].text)
        turn = sum(message.role == "assistant" for message in messages)
        if turn < len(actions):
            fields = dict(actions[turn])
            output = ModelOutput.for_tool_call("mockllm", fields.pop("action_type"), fields)
        else:
            output = ModelOutput.from_content("mockllm", "All done.")
        # Without this, the mock downloads a tokenizer to count tokens.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    return get_model("mockllm/model", custom_outputs=generate_reply, memoize=False)


@pytest.fixture
def run_inspect_eval(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run_inspect_eval(scripts, feedback=None, **options):
        (log,) = run_eval(
            "pipeline_doctor/repair",
            task_args={"tasks": list(scripts), "feedback": feedback},
            model=build_mock_model(scripts),
            log_dir=str(tmp_path),
            display="none",
            **options,
        )
        return log

    return run_inspect_eval


def test_concurrent_samples_are_scored_independently(run_inspect_eval):
    scripts = {task_id: solution(task_id) for task_id in (TASK_ID, "train-easy-0", "sql_easy", "incident_easy")}
    log = run_inspect_eval(scripts | {"schema_drift_silent_loss": [{"action_type": "finish"}]}, epochs=2)
    assert log.status == "success"
    assert len(log.samples) == 10
    for sample in log.samples:
        expected_score = float(sample.id in scripts)
        assert sample.scores["graded"].value == {"score": expected_score, "solved": expected_score}
        assert sample.scores["graded"].metadata["task_id"] == sample.id
        assert "The episode is over" in sample.messages[-1].text
    assert {score.name: score.metrics["mean"].value for score in log.results.scores} == {"score": 0.8, "solved": 0.8}


def test_model_without_valid_actions_is_reminded_until_the_turn_limit(run_inspect_eval, env):
    observation = env.reset(TASK_ID)
    (sample,) = run_inspect_eval({TASK_ID: [{"action_type": "reset"}, {"action_type": "query"}]}).samples
    assert sample.messages[1].text == render(observation)
    assert "Tool reset not found" in sample.messages[3].error.message
    assert "'engine' is a required property" in sample.messages[5].error.message
    assert "contained no action" in sample.messages[7].text
    assert sum(message.role == "assistant" for message in sample.messages) == observation.max_steps
    assert sample.scores["graded"].value == {"score": 0.0, "solved": 0.0}


def test_episode_stopped_by_a_message_limit_is_graded(run_inspect_eval):
    (sample,) = run_inspect_eval({TASK_ID: solution(TASK_ID)}, feedback="final", message_limit=8).samples
    assert sample.limit.type == "message"
    assert sample.scores["graded"].value == {"score": 1.0, "solved": 1.0}


def test_sandbox_error_fails_the_sample_and_steps_run_off_the_event_loop(run_inspect_eval, monkeypatch):
    threads = []

    def raise_sandbox_error(*_):
        threads.append(threading.current_thread())
        raise SandboxError("no worker")

    monkeypatch.setattr(Episode, "step", raise_sandbox_error)
    (sample,) = run_inspect_eval({TASK_ID: solution(TASK_ID)}, fail_on_error=False).samples
    assert "no worker" in sample.error.message
    assert not sample.scores
    assert threads != [threading.current_thread()]


def test_task_parameters_select_the_samples():
    assert [sample.id for sample in repair(n=2).dataset] == ["test-easy-0", "test-medium-0"]
    assert [sample.id for sample in repair("train", "hard", 2).dataset] == ["train-hard-0", "train-hard-1"]
    assert [sample.metadata["seed"] for sample in repair(tasks="sql_easy, sql_hard", seed=7).dataset] == [7, 7]
    with pytest.raises(UnknownTaskError):
        repair(split="dev")
