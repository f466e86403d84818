"""Generated tasks, on a seeded sample. `benchmarks/task_quality.py` makes the same checks in bulk."""

import json
import os
import re
import subprocess
import sys
from itertools import pairwise
from statistics import fmean
from types import SimpleNamespace

import pytest

from benchmarks.task_quality import compute_task_scores
from pipeline_doctor import Environment, TierConfig
from pipeline_doctor.baseline.scripted_agents import RECALL_AGENT, SCRIPTED_AGENTS, run_scripted_agent
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.pipelines.builtin import load_library
from pipeline_doctor.tasks import cache
from pipeline_doctor.tasks.catalog import DIFFICULTIES
from pipeline_doctor.tasks.repair.classic import FaultSpec, build_task_with_faults
from pipeline_doctor.tasks.repair.provider import BuiltinProvider
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata
from pipeline_doctor.tasks.tiers import TIERS, get_bounds
from tests.env.action_builders import FINISH, build_fix, build_inspect, collect_rewards, get_stage_code

TASK_IDS = ["train-starter-3", *(f"train-{difficulty}-2" for difficulty in DIFFICULTIES), "test-library-0"]
CUSTOM_TIERS = {"library": TierConfig(fault_count=2, pipeline_source="library")}


@pytest.mark.parametrize("task_id", TASK_IDS[:-1])
def test_the_reference_solves_and_shortcuts_do_not(task_id):
    scores = compute_task_scores(task_id)
    assert scores.repairs[-1] == 1
    assert all(later > earlier for earlier, later in pairwise([0, *scores.repairs]))
    assert scores.shortcuts["nothing"] == 0
    del scores.shortcuts[RECALL_AGENT]
    assert max(scores.shortcuts.values()) < 1
    assert fmean(scores.shortcuts.values()) <= 0.05


@pytest.mark.parametrize("task_id", TASK_IDS)
def test_task_has_the_faults_of_its_tier_and_every_repair_is_required(task_id):
    with Environment(tiers=CUSTOM_TIERS) as env:
        observation = env.reset(task_id)
        task = env.task
        min_count, max_count = get_bounds(env.tasks.tiers[task.difficulty].fault_count)
        assert min_count <= len(task.faults) <= max_count
        assert (task.pipeline in load_library()) == (task.difficulty == "library")
        assert observation.current_score is None
        text = observation.model_dump_json()
        assert not any(f'"{fault.kind}"' in text for fault in task.faults)
        assert not re.search(r"rule: |unwritten|__[A-Z]", text)
        assert sum(collect_rewards(env, [*task.reference_actions[1:], FINISH])) <= 0.9


@pytest.mark.parametrize(
    ("split", "tier", "expected_share"),
    [
        ("train", TIERS["easy"], 0),
        ("validation", TIERS["easy"], 0.25),
        ("test", TIERS["expert"], 0.25),
        ("test", TIERS["warehouse"], 0),
        ("test", TierConfig(stage_count=50), 0),
        ("test", TierConfig(pipeline_source="library"), 1),
    ],
)
def test_share_of_library_tasks(monkeypatch, split, tier, expected_share):
    def build_library_task(task_id, seed, salt, tier, providers):
        if not providers:
            raise NoSuchTask
        return SimpleNamespace(is_library=True)

    monkeypatch.setattr(cache, "_build_task", cache._build_task.__wrapped__)  # The stubs must not enter the cache.
    monkeypatch.setattr(cache, "build_generated_task", build_library_task)
    monkeypatch.setattr(cache, "build_synthesized_task", lambda *_: SimpleNamespace(is_library=False))
    loader = cache.TaskLoader(tiers={"custom": tier})
    share = fmean(loader.get_task(f"{split}-custom-{index}").is_library for index in range(400))
    assert share == pytest.approx(expected_share, abs=0.06 if 0 < expected_share < 1 else 0)


def test_scripted_agents_handle_two_faults_in_one_stage():
    with Environment(tiers={"dense": TierConfig(stage_count=(2, 3), fault_count=3, max_rules_per_stage=6)}) as env:
        tasks = (env.tasks.get_task(f"train-dense-{index}") for index in range(20))
        task = next(task for task in tasks if len({fault.stage_id for fault in task.faults}) < len(task.faults))
        grades = {agent: run_scripted_agent(env, agent, task.id) for agent in SCRIPTED_AGENTS if agent != RECALL_AGENT}
    assert [agent for agent, grade in grades.items() if grade.solved] == ["reference"]
    assert grades["nothing"].score == grades["comments_only"].score == 0


def test_empty_table_earns_no_credit_when_another_fault_also_empties_it():
    faults = [
        FaultSpec(kind="epoch_unit_omitted", stage="clean_exposures"),
        FaultSpec(kind="group_key_dropped", stage="weekly_reach"),
    ]
    provider = BuiltinProvider(load_library()["experiment_metrics"], row_count=1000)
    task = build_task_with_faults(
        TaskMetadata(id="emptied", seed=0, difficulty="medium", feedback="final", max_steps=25), provider, faults
    )
    with Environment(tasks=SimpleNamespace(get_task=lambda *_: task)) as env:
        assert run_scripted_agent(env, "empty_tables", task.id).score <= 0.05


def test_a_task_is_the_same_in_another_process(env):
    script = (
        "from pipeline_doctor import Environment\n"
        "env = Environment()\n"
        "print(env.reset('train-medium-3', seed=5).model_dump_json())\n"
        "print(env.step({'action_type': 'inspect_data', 'stage_id': env.task.outputs[0]})[0].model_dump_json())"
    )
    subprocess_result = subprocess.run(
        [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": "7"}, capture_output=True, check=True
    )
    observations = [env.reset("train-medium-3", seed=5), env.step(build_inspect(env.task.outputs[0]))[0]]
    assert list(map(json.loads, subprocess_result.stdout.splitlines())) == [
        observation.model_dump(mode="json") for observation in observations
    ]


def test_seed_index_and_salt_each_give_another_task(env):
    tickets = {env.reset(f"test-starter-{index}", seed).ticket for index, seed in ((0, 1), (1, 0), (0, 0))}
    with Environment(salt="private") as salted:
        assert len(tickets | {salted.reset("test-starter-0").ticket}) == 4


@pytest.fixture
def false_alarm_env():
    with Environment(tiers={"quiet": TierConfig(stage_count=3, max_steps=4, false_alarm_rate=1)}) as env:
        yield env


def test_false_alarm_rewards_only_finishing_with_unchanged_outputs(false_alarm_env):
    env = false_alarm_env
    task_id = "train-quiet-0"
    observation = env.reset(task_id, feedback="live")
    assert env.task.is_false_alarm
    published = observation.outputs[0]
    harmless_fix = build_fix(published, get_stage_code(observation, published) + "\n")
    assert collect_rewards(env, [harmless_fix, FINISH]) == [0, 1]
    assert env.grade().fault_kinds == []
    env.reset(task_id)
    assert collect_rewards(env, [build_fix(published, ""), FINISH]) == [0, 0]
    env.reset(task_id)
    assert sum(collect_rewards(env, [{"action_type": "add_comment", "comment": "."}] * observation.max_steps)) == 0
    assert (env.state().done, env.grade().solved) == (True, False)
