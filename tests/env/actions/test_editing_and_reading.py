from dataclasses import replace
from datetime import datetime

import pytest

from pipeline_doctor.env.rendering import render
from pipeline_doctor.pipelines.model import Stage
from tests.env.action_builders import FINISH, build_fix, get_stage_code
from tests.env.handmade_tasks import create_environment


def build_edit(old_text, new_text, stage_id="cast_revenue"):
    return {"action_type": "edit_stage", "stage_id": stage_id, "old_text": old_text, "new_text": new_text}


def get_result(env, action_type, **fields):
    return env.step({"action_type": action_type, **fields})[0].last_action_result


def test_edit_stage_acts_as_submit_fix(env):
    env.reset()
    observation, reward, done, info = env.step(build_edit(', errors="coerce"', '.str.replace(",", "")'))
    assert (reward, done, info["truncated"]) == (1, True, False)
    assert [attempt.stage_id for attempt in observation.fix_history] == ["cast_revenue"]


@pytest.mark.parametrize(
    ("old_text", "message"), [("absent", "does not occur"), ("df", "more than once"), ("##", "more than once")]
)
def test_edit_stage_requires_a_unique_occurrence(env, old_text, message):
    code = "result = df.head(len(df))  ###"
    env.reset()
    env.step(build_fix("cast_revenue", code))
    observation, *_ = env.step(build_edit(old_text, ""))
    assert observation.last_action_error
    assert message in observation.last_action_result
    assert get_stage_code(observation, "cast_revenue") == code


def test_read_stages_shows_code_columns_documentation_and_rules(env):
    observation = env.reset()
    result = get_result(env, "read_stages", stage_ids=["paid_orders", "orders"])
    assert get_stage_code(observation, "paid_orders").strip() in result
    for text in ("is_large bool", "text formatted for display", "Only paid orders count"):
        assert text in result
    assert "no stage or source 'absent'" in get_result(env, "read_stages", stage_ids=["absent"])


def test_search_is_literal_and_reads_the_current_code_and_the_documents(env):
    env.reset()
    env.step(build_edit("df.copy()", "df.copy()  # Only PAID (.*"))
    assert get_result(env, "search", text="(.*") == "cast_revenue:1: result = df.copy()  # Only PAID (.*"
    assert "Only paid orders count" in get_result(env, "search", text="ONLY paid")
    assert "No line contains" in get_result(env, "search", text="c.st")


def test_prompt_shows_the_frozen_clock_and_helper_modules(env):
    env.reset()
    stages = [
        replace(stage, as_of=datetime(2024, 3, 1), modules={"rates.py": "TAX = 0.2"}) for stage in env.task.stages
    ]
    with create_environment(stages=(stages[0], *env.task.stages[1:])) as custom_env:
        prompt = render(custom_env.reset())
    assert "frozen at 2024-03-01 00:00:00" in prompt
    assert "TAX = 0.2" in prompt


@pytest.mark.parametrize(("last_action", "is_truncated"), [(FINISH, False), ({"action_type": "audit_log"}, True)])
def test_truncated_is_true_only_if_the_budget_ends_the_episode(last_action, is_truncated):
    with create_environment(max_steps=2) as env:
        env.reset()
        assert env.step({"action_type": "audit_log"})[3] == {}
        assert env.step(last_action)[3]["truncated"] is is_truncated


def test_large_pipeline_has_a_catalogue_and_short_results(env):
    env.reset()
    names = ["revenue_by_region", *(f"regional_revenue_copy_{index}" for index in range(40))]
    copies = [Stage(name, "pandas", (names[0],), "result = df  # copied") for name in names[1:]]
    with create_environment(stages=(*env.task.stages, *copies)) as large_env:
        prompt = render(large_env.reset(feedback="final"))
        assert "*revenue_by_region(paid_orders)" in prompt
        assert "cast_revenue(orders) 1000 FAILING revenue is null" in prompt
        assert "revenue report that regional managers" in prompt
        for omitted_text in ("# copied", "Only paid orders count", "formatted for display"):
            assert omitted_text not in prompt
            assert omitted_text in get_result(large_env, "read_stages", stage_ids=[names[-1], "orders"])
        lines = large_env.step(env.task.reference_actions[0])[0].last_action_result.splitlines()
        assert (len(lines), lines[-1]) == (11, "Other downstream stages: 33 PASSING.")
        assert get_result(large_env, "check_pipeline_health").startswith("Stages: 43 PASSING.")
