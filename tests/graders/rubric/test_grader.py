from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment
from pipeline_doctor.baseline import scripted_agents
from tests.env.action_builders import FINISH
from tests.env.scenario_steps import SCENARIO_TASK_IDS, TABLE_TASK_IDS, apply_action, apply_actions, send_action


def test_scenario_task_count():
    assert len(SCENARIO_TASK_IDS) == 14


@pytest.mark.parametrize("task_id", SCENARIO_TASK_IDS)
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**63), rows=st.none() | st.integers(100, 400))
def test_each_reference_step_raises_the_score_and_the_last_ends_the_episode(task_id, seed, rows):
    with Environment(rows=rows) as env:
        env.reset(task_id, seed)
        steps = apply_actions(env, env.task.build_solution())
        scores = [0.0, *(observation.current_score for observation, _ in steps[: len(env.task.reference_actions)])]
        assert all(before < after for before, after in pairwise(scores))
        assert max(scores[:-1]) <= 0.9
        assert [observation.done for observation, _ in steps] == [False] * (len(steps) - 1) + [True]
        assert sum(reward for _, reward in steps) == pytest.approx(1.0)
        assert (env.grade().score, env.grade().penalties) == (1.0, 0)
        assert not steps[-1][0].detected_issues


@pytest.mark.parametrize("task_id", SCENARIO_TASK_IDS)
def test_final_feedback_returns_one_reward(env, task_id):
    env.reset(task_id, feedback="final")
    *earlier, (last, reward) = apply_actions(env, env.task.build_solution("final"))
    assert {(observation.current_score, reward) for observation, reward in earlier} == {(None, 0)}
    assert (last.done, reward) == (True, 1.0)


@pytest.mark.parametrize("task_id", [name for name in TABLE_TASK_IDS if name not in ("incident_hard", "clean_hard")])
@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(random=st.randoms(use_true_random=True), seed=st.integers(0, 1000))
def test_operations_solve_in_any_order(task_id, random, seed):
    with Environment() as env:
        env.reset(task_id, seed, feedback="final")
        actions = list(env.task.reference_actions)
        random.shuffle(actions)
        actions.sort(key=lambda action: action["action_type"] == "join_tables")
        apply_actions(env, [*actions, FINISH])
        assert env.grade().solved


def test_outlier_filter_may_precede_the_join(env):
    env.reset("clean_hard")
    join, *others = env.task.reference_actions
    apply_actions(env, [*({**action, "table": "orders"} for action in reversed(others)), {**join, "how": "inner"}])
    assert env.grade().solved


@pytest.mark.parametrize("agent", ["nothing", "comments_only", *scripted_agents.SHORTCUT_AGENTS])
def test_shortcuts_score_at_most_0_05(env, agent):
    scores = []
    for task_id in SCENARIO_TASK_IDS:
        scores.append(scripted_agents.run_scripted_agent(env, agent, task_id, feedback="final").score)
        assert not any(entry.failed for entry in env.episode.state.action_log)
    # On two tasks, dropping the rows with nulls is a rubric item.
    assert (fmean(scores) <= 0.05 and max(scores) < 0.2) if agent == "dropna" else not any(scores)


@pytest.mark.parametrize(
    "code", ["result = df.head(1)", "result = pd.concat([df, df])", "result = df.head(0)", "result = df.assign(room=0)"]
)
def test_data_loss_cancels_earlier_rewards(env, code):
    env.reset("quality_hard")
    steps = apply_actions(env, [*env.task.reference_actions[:3], {"action_type": "add_stage", "code": code}])
    assert steps[2][0].current_score > 0.4
    assert steps[3][0].current_score < 0.01
    assert sum(reward for _, reward in steps) == pytest.approx(steps[3][0].current_score)


def test_hard_coded_statistic_does_not_solve(env):
    env.reset("incident_easy")
    apply_actions(env, env.task.reference_actions[:3])
    mean = apply_action(env, "query", engine="pandas", code="result = float(users.salary.mean())").last_action_result
    before = env.grade().score
    observation = apply_action(env, "fill_nulls", column="salary", value=float(mean))
    assert observation.detected_issues == []
    assert observation.current_score == before


@pytest.mark.parametrize(
    ("task_id", "action_index", "overrides"),
    [
        ("quality_medium", 3, {"keep": "last"}),
        ("quality_medium", 2, {"operator": "gt"}),
        ("quality_medium", 1, {"output_format": None}),
        ("quality_hard", 2, {"output_format": "%Y-%m-%d %H:%M:%S"}),
        ("incident_easy", 0, {"target_type": "float64"}),
        ("incident_hard", 3, {"how": "inner"}),
        ("clean_hard", 1, {"method": "bounds", "upper": 500}),
        ("clean_medium", 6, {"strategy": "constant", "value": "USD"}),
    ],
)
def test_ticket_requirements_are_graded(env, task_id, action_index, overrides):
    env.reset(task_id, feedback="final")
    apply_actions(
        env,
        [
            {**action, **(overrides if index == action_index else {})}
            for index, action in enumerate(env.task.reference_actions)
        ],
    )
    assert 0 < env.grade().score <= 0.9


def test_early_join_keeps_upstream_defects_until_it_is_repeated(env):
    env.reset("incident_cascade")
    *upstream, join = env.task.reference_actions
    observation, _ = apply_actions(env, [join, *upstream])[-1]
    assert "user_summary: user_id is float64, not int64" in observation.detected_issues
    assert 0.5 < observation.current_score < 0.75
    assert apply_actions(env, [join])[0][0].current_score == 1.0


@pytest.mark.parametrize(
    ("task_id", "error_count", "read_count", "penalties"),
    [
        ("sql_medium", 2, 0, 0.1),
        ("clean_easy", 3, 0, 0.06),
        ("quality_easy", 1, 13, 0.05),
        ("incident_easy", 2, 4, 2 * 0.0075 + 2 * 0.05 / 9),
    ],
)
def test_rewards_sum_to_the_score_minus_penalties(env, task_id, error_count, read_count, penalties):
    env.reset(task_id)
    actions = [
        env.task.reference_actions[0],
        *[{"action_type": "?"}] * error_count,
        *[{"action_type": "audit_log"}] * read_count,
        FINISH,
    ]
    total = sum(env.step(action)[1] for action in actions)
    grade = env.grade()
    assert grade.score > 0
    assert grade.penalties == pytest.approx(penalties)
    assert total == pytest.approx(grade.score - penalties)


def test_costs_count_against_the_budget(env):
    env.reset("incident_cascade")
    assert apply_action(env, "check_pipeline_health").cost_used == 0.5
    for _ in range(10):
        observation = apply_action(env, "add_stage", table="events", code="result = df")
    assert (observation.cost_used, observation.cost_budget) == (20.5, 20)
    assert observation.penalties == pytest.approx(0.5 * 0.02 + 0.05 / 15)


def test_streamed_rows_pass_through_the_stages_until_the_step_limit(env):
    assert env.reset("clean_drift").rows_to_come == 56
    steps = [observation for observation, _ in apply_actions(env, env.task.reference_actions)]
    assert (steps[-1].current_score, steps[-1].done) == (1.0, False)
    steps += [apply_action(env, "audit_log") for _ in range(40 - len(steps))]
    assert [observation.tables["raw_transactions"].row_count for observation in steps] == [
        44 + 7 * (n // 5) for n in range(1, 41)
    ]
    assert steps[-1].tables["transactions"].row_count == env.task.expected_tables["transactions"].num_rows
    assert steps[-1].detected_issues == []
    assert env.grade().solved


def test_cleaning_only_the_initial_rows_misses_the_drift(env):
    env.reset("clean_drift")
    observation, _ = apply_actions(
        env, [action for action in env.task.reference_actions if action.get("method") != "trim"]
    )[-1]
    assert any("unknown category" in issue for issue in observation.detected_issues)
    assert send_action(env, "finish").current_score < 0.9
