import inspect
import subprocess
import sys
from dataclasses import replace
from typing import get_type_hints

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment, solution
from pipeline_doctor.env.actions import ACTIONS, get_action_types
from pipeline_doctor.env.episode import Episode
from pipeline_doctor.errors import NoEpisodeError, UnknownTaskError
from pipeline_doctor.integrations import rollout
from pipeline_doctor.integrations.trl import PipelineRepair, environment_factory, task_rows
from pipeline_doctor.pipelines.model import replace_stage_code
from pipeline_doctor.sandbox.spawner import SandboxError
from pipeline_doctor.tasks.cache import TaskLoader

TASK_ID = "dtype_cast_failure"


def list_tool_names(cls):
    """Return the tools that GRPOTrainer discovers on `cls`."""
    names = {name for name, _ in inspect.getmembers(cls, inspect.isfunction) if not name.startswith("_")}
    return names - {"reset", "get_reward"}


def call_tools(tools, actions):
    return [getattr(tools, name)(**action) for action in map(dict, actions) for name in [action.pop("action_type")]]


def test_tools_match_the_actions_of_the_selected_families():
    assert list_tool_names(PipelineRepair) == set(get_action_types())
    assert list_tool_names(environment_factory("sql")) == {*get_action_types(), "execute_sql"}
    with pytest.raises(ValueError, match="unknown task family 'nosql': choose from classic, clean"):
        environment_factory(["nosql"])


def test_every_action_has_the_hints_and_docstring_that_transformers_reads():
    tools = environment_factory(["sql", "clean"])()
    assert list_tool_names(type(tools)) == set(ACTIONS)
    for name, action in ACTIONS.items():
        method, schema = getattr(tools, name), action.get_parameter_schema()
        parameters = inspect.signature(method).parameters
        assert method.__name__ == name
        assert list(parameters) == list(get_type_hints(method)) == list(schema["properties"])
        assert [key for key, item in parameters.items() if item.default is item.empty] == schema.get("required", [])
        summary, _, arguments = method.__doc__.partition("\n\nArgs:\n")
        assert summary == action.get_description()
        assert arguments.splitlines() == [
            f"    {key}: {item['description']}" for key, item in schema["properties"].items()
        ]


def test_instance_is_reusable_across_rows():
    tools = PipelineRepair()
    for row in task_rows(tasks=[TASK_ID, "train-easy-0"]):
        assert tools.reset(**row, other_column=1).startswith("# Ticket")
        assert "Final score 1.000: solved" in call_tools(tools, solution(row["task_id"]))[-1]
        assert "not executed" in tools.skip()
        assert tools.get_reward() == 1.0
        tools.reset(**row)
        assert tools.get_reward() == 0.0


def test_get_reward_grades_and_ends_an_unfinished_episode():
    tools = PipelineRepair()
    tools.reset(task_id=TASK_ID, feedback="final")
    (*fixes, _) = solution(TASK_ID, feedback="final")
    call_tools(tools, fixes)
    assert tools.get_reward() == 1.0
    assert "not executed" in tools.submit_fix(stage_id=fixes[0]["stage_id"], fixed_code="result = df")
    assert tools.get_reward() == 1.0


def test_false_alarm_is_rewarded_only_after_finish(monkeypatch):
    task = TaskLoader().get_task(TASK_ID)
    fixes = {fix["stage_id"]: fix["fixed_code"] for fix in task.reference_actions}
    healthy = replace(task, stages=replace_stage_code(task.stages, fixes), faults=(), is_false_alarm=True)
    monkeypatch.setattr(TaskLoader, "get_task", lambda *_: healthy)
    tools = PipelineRepair()
    tools.reset(task_id=TASK_ID)
    assert tools.get_reward() == 0.0
    tools.reset(task_id=TASK_ID)
    tools.finish()
    assert tools.get_reward() == 1.0


SAMPLE_ACTIONS = [
    {"action_type": "execute_sql", "sql": "SELEC"},
    {"action_type": "query", "engine": "cobol", "self": 1},
    {"action_type": "audit_log"},
    {"action_type": "skip"},
]


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_the_reward_is_the_sum_of_the_step_rewards(data):
    actions = data.draw(st.lists(st.sampled_from(SAMPLE_ACTIONS + solution("sql_easy")), max_size=5))
    tools = environment_factory("sql")()
    tools.reset(task_id="sql_easy")
    call_tools(tools, actions)
    with Environment() as env:
        env.reset("sql_easy")
        assert tools.get_reward() == pytest.approx(sum(env.step(action)[1] for action in actions))


def test_malformed_call_uses_a_step_and_cannot_override_action_type():
    tools = PipelineRepair()
    tools.reset(task_id=TASK_ID)
    result_text = tools.query(action_type="finish")
    assert "engine: Field required" in result_text
    assert "Step 1 of" in result_text


def test_only_recently_used_ungraded_rollouts_keep_workers(monkeypatch):
    monkeypatch.setattr(rollout, "MAX_WARM_ROLLOUTS", 2)
    instances = [PipelineRepair() for _ in range(3)]

    def count_workers():
        return [len(tools._rollout._env.episode.worker_pids) for tools in instances]

    for tools in [*instances, instances[0]]:
        tools.reset(task_id=TASK_ID)
        assert "42" in tools.query(engine="pandas", code="print(6 * 7)")
    assert count_workers() == [1, 0, 1]
    instances[0].get_reward()
    assert count_workers() == [0, 0, 1]


def test_get_reward_reraises_a_sandbox_error(monkeypatch):
    def raise_sandbox_error(*_):
        raise SandboxError("no worker")

    tools = PipelineRepair()
    tools.reset(task_id=TASK_ID)
    with monkeypatch.context() as patch, pytest.raises(SandboxError):
        patch.setattr(Episode, "step", raise_sandbox_error)
        tools.audit_log()
    with pytest.raises(SandboxError, match="no worker"):
        tools.get_reward()
    tools.reset(task_id=TASK_ID)
    assert tools.get_reward() == 0.0


def test_task_with_missing_tools_is_rejected_and_clears_the_episode():
    tools = PipelineRepair()
    tools.reset(task_id=TASK_ID)
    with pytest.raises(ValueError, match=r"execute_sql.*families=\['sql'\]"):
        tools.reset(task_id="sql_easy")
    with pytest.raises(NoEpisodeError):
        tools.get_reward()


def test_task_rows_cover_each_task_and_seed():
    rows = task_rows("validation", 5)
    assert [row["task_id"] for row in rows[3:]] == ["validation-expert-0", "validation-easy-1"]
    assert [message["role"] for message in rows[0]["prompt"]] == ["system", "user"]
    rows = task_rows(n=1, difficulty="hard", seeds=[3, 4])
    assert [(row["task_id"], row["seed"]) for row in rows] == [("train-hard-0", 3), ("train-hard-0", 4)]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"split": "dev"}, UnknownTaskError),
        ({"difficulty": "trivial"}, UnknownTaskError),
        ({"tasks": "sql_easy,nope"}, UnknownTaskError),
        ({"tasks": []}, ValueError),
        ({"n": 0}, ValueError),
    ],
)
def test_invalid_dataset_arguments_are_rejected(options, error):
    with pytest.raises(error):
        task_rows(**options)


def test_import_does_not_require_trl():
    code = (
        "import sys; sys.modules.update(torch=None, trl=None, datasets=None); import pipeline_doctor.integrations.trl"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
