"""The scoring rules, on the classic tasks."""

from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment, solution
from pipeline_doctor.baseline.scripted_agents import SHORTCUT_AGENTS, run_scripted_agent
from tests.env.action_builders import FINISH, build_comment, build_fix, build_inspect, collect_rewards, get_stage_code

STAGE_AND_FAULT_COUNTS = {
    "dtype_cast_failure": (3, 1),
    "multi_stage_logic_bug": (4, 2),
    "schema_drift_silent_loss": (5, 3),
    "multi_source_reconciliation": (5, 4),
}
EASY_TASK_ID, MEDIUM_TASK_ID, HARD_TASK_ID, _ = STAGE_AND_FAULT_COUNTS
PARSE_REVENUE_CODE = "result = df.assign(revenue=df['revenue'].str.replace(',', '').astype(float))\n"


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize("task_id", STAGE_AND_FAULT_COUNTS)
def test_each_repair_raises_the_score_and_the_last_solves(env, task_id, seed):
    observation = env.reset(task_id, seed)
    scores = [0, *accumulate(collect_rewards(env, solution(task_id, seed)))]
    assert (len(observation.pipeline_stages), len(scores) - 1) == STAGE_AND_FAULT_COUNTS[task_id]
    assert all(later > earlier + 0.1 for earlier, later in pairwise(scores))
    assert scores[-2] <= 0.9
    assert scores[-1] == pytest.approx(1)
    assert env.grade().solved


@pytest.mark.parametrize("repair_index", [0, 1])
def test_either_of_two_repairs_earns_partial_credit(env, repair_index):
    env.reset(MEDIUM_TASK_ID)
    assert 0.2 <= env.step(solution(MEDIUM_TASK_ID)[repair_index])[1] <= 0.5


@pytest.mark.parametrize(
    "code",
    [
        "result = df[df['status'].str.strip().str.lower() == 'completed']",
        "result = df.assign(tidy=df['status'].str.strip().str.lower()).query('tidy == \"completed\"')",
    ],
)
def test_equivalent_repair_earns_partial_credit(env, code):
    env.reset(MEDIUM_TASK_ID)
    assert 0.2 <= env.step(build_fix("completed_orders", code))[1] <= 0.5


def test_repairs_with_an_extra_column_raise_the_score(env):
    env.reset(HARD_TASK_ID)
    fixes = [
        build_fix(action["stage_id"], action["fixed_code"] + "result['spare'] = 1") for action in solution(HARD_TASK_ID)
    ]
    assert min(collect_rewards(env, fixes)) > 0.1


@pytest.mark.parametrize("task_id", STAGE_AND_FAULT_COUNTS)
def test_shortcuts_score_at_most_0_05(env, task_id):
    assert [run_scripted_agent(env, agent, task_id).score for agent in ("nothing", "comments_only")] == [0, 0]
    # A classic task is fixed code, so recall can repair a common idiom in it.
    agents = [agent for agent in SHORTCUT_AGENTS if agent != "recall"]
    assert max(run_scripted_agent(env, agent, task_id).score for agent in agents) <= 0.05


def test_hard_coded_table_is_correct_only_on_the_visible_batch(env):
    observation = env.reset(EASY_TASK_ID)
    env.step(SHORTCUT_AGENTS["hard_coded"](env.task, observation)[0])
    run = env.episode.pipeline_run
    assert run.runner.fetch_table(run.nodes["revenue_by_region"]) == env.task.expected_tables["revenue_by_region"]
    assert not env.grade().solved


def test_repair_that_fails_only_on_the_visible_batch_does_not_solve(env):
    env.reset(EASY_TASK_ID)
    first = env.step({"action_type": "query", "engine": "pandas", "code": "print(orders['order_id'][0])"})[0]
    code = f"{PARSE_REVENUE_CODE}if df['order_id'][0] == {first.last_action_result!r}:\n    result = result.head(9)"
    assert env.step(build_fix("cast_revenue", code))[1] <= 0.9


def test_repair_solves_in_any_stage_and_style(env):
    observation = env.reset(EASY_TASK_ID)
    later = (
        PARSE_REVENUE_CODE.replace("result =", "df =")
        + get_stage_code(observation, "paid_orders")
        + "result = result.iloc[::-1, ::-1]"
    )
    assert sum(
        collect_rewards(env, [build_fix("cast_revenue", "result = df"), build_fix("paid_orders", later)])
    ) == pytest.approx(1)
    assert env.grade().solved


@pytest.mark.parametrize(
    ("appended_code", "is_solved"),
    [
        ("", True),
        ("result = result.iloc[::-1]", True),
        ("result.loc[result.index[result['status'] == 'paid'][0], 'revenue'] += 1", False),
        ("result = result.rename(columns={'region': 'area'})", False),
    ],
)
def test_modified_reference_repair_is_graded_by_its_published_tables(env, appended_code, is_solved):
    env.reset(EASY_TASK_ID, feedback="final")
    (repair,) = solution(EASY_TASK_ID)
    assert (
        sum(collect_rewards(env, [build_fix(repair["stage_id"], f"{repair['fixed_code']}\n{appended_code}"), FINISH]))
        == 1
    ) == is_solved


def test_reference_repair_does_not_solve_if_a_downstream_stage_is_broken(env):
    observation = env.reset(EASY_TASK_ID, feedback="final")
    broken = build_fix("paid_orders", get_stage_code(observation, "paid_orders") + "\nresult = result.iloc[1:]")
    assert sum(collect_rewards(env, [*solution(EASY_TASK_ID), broken, FINISH])) <= 0.9


def test_rewrite_that_drops_an_undocumented_rule_does_not_solve(env):
    env.reset(EASY_TASK_ID)
    rewrite = "result = df[df['status'] == 'paid'].assign(is_large=lambda d: d['revenue'] >= 1000)"
    assert (
        0
        < sum(collect_rewards(env, [build_fix("paid_orders", rewrite), build_fix("cast_revenue", PARSE_REVENUE_CODE)]))
        < 0.6
    )


def test_comment_bonus_requires_naming_the_faulty_stage_before_its_repair(env):
    repair = solution(MEDIUM_TASK_ID)[0]
    faulty_id = repair["stage_id"]
    healthy_ids = set(env.reset(MEDIUM_TASK_ID).stage_statuses) - {
        action["stage_id"] for action in solution(MEDIUM_TASK_ID)
    }

    def compute_score(*actions):
        env.reset(MEDIUM_TASK_ID)
        return sum(collect_rewards(env, [*actions, FINISH]))

    base_score, bonus_score = compute_score(repair), compute_score(build_comment(faulty_id), repair)
    assert (
        base_score
        < compute_score(*map(build_comment, [faulty_id, *healthy_ids]), repair)
        < bonus_score
        <= base_score + 0.05
    )
    assert compute_score(repair, build_comment(faulty_id)) == base_score
    assert compute_score(build_comment(faulty_id), build_comment(faulty_id), repair) == bonus_score
    assert compute_score({"action_type": "add_comment", "comment": f"I suspect {faulty_id}."}, repair) == bonus_score


def test_efficiency_multiplier_applies_only_to_unsolved_episodes(env):
    first, second = solution(MEDIUM_TASK_ID)
    env.reset(MEDIUM_TASK_ID)
    early_reward = env.step(first)[1]
    inspections = [build_inspect(first["stage_id"])] * (env.reset(MEDIUM_TASK_ID).max_steps - 2)
    assert 0.85 * early_reward < sum(collect_rewards(env, [*inspections, first])) < early_reward
    assert env.step(second)[0].current_score == 1


@settings(derandomize=True, max_examples=12, deadline=None)
@given(action_indices=st.lists(st.integers(0, 8), max_size=8), feedback=st.sampled_from(["live", "final"]))
def test_rewards_sum_to_the_final_score(action_indices, feedback):
    with Environment() as env:
        observation = env.reset(HARD_TASK_ID, feedback=feedback)
        repairs = solution(HARD_TASK_ID)
        names = [action["stage_id"] for action in repairs]
        choices = [
            *repairs,
            *(build_fix(name, get_stage_code(observation, name)) for name in names),
            *map(build_comment, names),
        ]
        total = sum(collect_rewards(env, [*(choices[index] for index in action_indices), FINISH]))
        assert total == pytest.approx(env.grade().score)
