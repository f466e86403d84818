"""Fairness and scoring of synthesised tasks, on a seeded sample. `benchmarks.synthesis` runs the same on thousands."""

from itertools import pairwise
from random import Random
from statistics import fmean

import pytest

from benchmarks.rival_checks import check_rivals
from benchmarks.synthesis import measure_recall
from pipeline_doctor import Environment, TierConfig, solution
from pipeline_doctor.env.rendering import render
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.synthesis.builder import synthesize_task
from pipeline_doctor.tasks.tiers import TIERS


def play_reference(env, task_id):
    env.reset(task_id, feedback="live")
    return [env.step(action)[0].current_score for action in env.task.build_solution("live")]


@pytest.mark.parametrize("task_id", [f"train-{tier}-1" for tier in TIERS if tier != "warehouse"])
def test_each_repair_raises_the_score_and_the_last_solves(env, task_id):
    scores = play_reference(env, task_id)
    assert scores[-1] == 1.0
    assert all(before < after for before, after in pairwise([0, *scores]))


@pytest.mark.parametrize("evidence", ["rules", "reference", "totals"])
def test_a_rival_solves_exactly_when_it_agrees_with_the_evidence(evidence):
    tier = TierConfig(stage_count=6, fault_count=3, evidence=evidence, drift_count=1, notice_count=2)
    synthesis = synthesize_task(GeneratedTaskId("train", "custom", 0), 0, "", tier, 1_000)
    outcomes = check_rivals(synthesis, Random(0), rival_count=10, mutation_count=6)
    assert len(outcomes) >= 6
    assert [outcome for outcome in outcomes if outcome.solves != outcome.agrees_with_evidence] == []


@pytest.mark.parametrize("family", ["joins", "time", "windows"])
def test_faults_come_from_the_configured_families(family):
    tiers = {"focus": TierConfig(stage_count=8, fault_count=2, fault_families=[family])}
    with Environment(tiers=tiers) as env:
        env.reset("train-focus-0")
        assert [fault.family for fault in env.task.faults] == [family, family]


def test_an_impossible_tier_gets_a_reason():
    tier = TierConfig(
        stage_count=1, fault_count=1, engines=["pandas"], fault_families=["sqlite"], max_prompt_length=2_000
    )
    with pytest.raises(NoSuchTask, match="tier 'none' gave no task"):
        solution("train-none-0", tiers={"none": tier}, rows=100)


def test_the_control_table_proves_drift_row_by_row():
    tiers = {"drift": TierConfig(stage_count=3, fault_count=1, drift_count=1, notice_count=3, fault_families=["units"])}
    with Environment(tiers=tiers) as env:
        observation = env.reset("train-drift-0")
        (control,) = env.task.evidence.tables
        key, *columns = observation.tables[control].columns
        source = next(name for name in env.task.sources if next(iter(observation.tables[name].columns)) == key)
        condition = " AND ".join(f"s.{name} = c.{name}" for name in (key, *columns))
        query = f"SELECT COUNT(*) FROM {control} c WHERE NOT EXISTS (SELECT 1 FROM {source} s WHERE {condition})"
        result = env.step({"action_type": "query", "engine": "sql", "code": query})[0].last_action_result
    assert 10 < int(result.split()[-1]) < 400


@pytest.mark.parametrize("rows", [100, 6_000])
def test_other_batch_sizes_give_solvable_tasks(rows):
    with Environment(rows=rows) as env:
        assert play_reference(env, "train-medium-3")[-1] == 1.0


def test_starter_prompts_are_short(env):
    lengths = [len(render(env.reset(f"train-starter-{index}"))) for index in range(12)]
    assert max(lengths) <= TIERS["starter"].max_prompt_length


def test_a_warehouse_task_has_a_short_prompt_and_is_solvable(env):
    observation = env.reset("train-warehouse-0")
    assert 60 <= len(observation.pipeline_stages) <= 150
    assert 8 <= len(env.task.faults) <= 20
    assert len(render(observation)) <= 24_000
    assert sum(env.step(action)[1] for action in env.task.build_solution()) == 1.0


def test_recalling_other_tasks_earns_little():
    assert fmean(measure_recall("hard", 5)) <= 0.06
