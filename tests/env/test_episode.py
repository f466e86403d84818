import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment, solution
from pipeline_doctor.baseline.installation_checks import POLICY_BYPASS_CODE
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.rendering import render
from pipeline_doctor.errors import NoEpisodeError, UnknownTaskError
from pipeline_doctor.sandbox import process
from pipeline_doctor.sandbox.spawner import SandboxError
from tests.env.action_builders import (
    FINISH,
    build_comment,
    build_fix,
    build_inspect,
    build_query,
    collect_rewards,
    get_stage_code,
)

EASY_TASK_ID = "dtype_cast_failure"
MEDIUM_TASK_ID = "multi_stage_logic_bug"
REPAIR_CODE = "result = df.assign(revenue=pd.to_numeric(df['revenue'].str.replace(',', '')))"


def test_reference_fix_solves_the_default_task(env):
    observation = env.reset(task_id=EASY_TASK_ID)
    assert list(observation.stage_statuses.values()) == ["FAILING", "SKIPPED", "SKIPPED"]
    assert observation.source_schema["revenue"] == "str"
    assert "| NaN" in env.step(build_inspect("cast_revenue"))[0].last_action_result
    observation, reward, done, info = env.step(ACTIONS["submit_fix"](stage_id="cast_revenue", fixed_code=REPAIR_CODE))
    assert (reward, done, set(observation.stage_statuses.values())) == (1.0, True, {"PASSING"})
    grade = env.grade()
    assert (grade.score, grade.stage_pass_rate, grade.output_row_score, grade.column_match) == (1, 1, 1, 1)
    assert info["grade"]["fault_kinds"] == ["thousands_separator_coerced"]
    assert (env.state().step_count, env.state().done, env.episode.worker_pids) == (2, True, [])


def test_final_feedback_hides_the_score_until_done(env):
    env.reset(EASY_TASK_ID, feedback="final")
    observation, reward, done, info = env.step(build_fix("cast_revenue", REPAIR_CODE))
    assert (observation.current_score, observation.fix_history[0].score, reward, done, info) == (
        None,
        None,
        0,
        False,
        {},
    )
    assert env.state().current_score is None
    assert (env.grade().score, env.grade().fault_kinds) == (1.0, None)
    assert env.step(FINISH)[1:3] == (1.0, True)


def test_step_limit_ends_and_grades_the_episode(env):
    max_steps = env.reset(EASY_TASK_ID, feedback="final").max_steps
    assert collect_rewards(env, [build_fix("cast_revenue", REPAIR_CODE)] * max_steps) == [0] * (max_steps - 1) + [1]
    observation, reward, done, _ = env.step(FINISH)
    assert (reward, done, observation.last_action_error, observation.step_count) == (0, True, True, max_steps)


def test_skip_cancels_earlier_rewards(env):
    env.reset(MEDIUM_TASK_ID)
    rewards = collect_rewards(env, [solution(MEDIUM_TASK_ID)[0], {"action_type": "skip"}])
    assert rewards[0] > 0
    assert sum(rewards) == env.grade().score == 0


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({}, "action_type must be one of"),
        ("finish", "JSON object"),
        ({"action_type": "reset"}, "submit_fix"),
        ({"action_type": "submit_fix", "stage_id": "cast_revenue"}, "fixed_code: Field required"),
        ({"action_type": "finish", "now": 1}, "now: Extra inputs"),
        (build_fix("orders", ""), "The stages are: cast_revenue, paid_orders"),
        (build_fix("cast_revenue", "#" * 10**6), "at most 50000 characters"),
        (build_fix("cast_revenue", "\ud800"), "fixed_code"),
        (build_fix("cast_revenue", "result = df['nope']"), "Line 1: KeyError"),
        (build_inspect("nope"), "Choose from: orders"),
        (build_inspect("orders", column="nope"), "choose from order_id"),
        (build_query("SELECT 1", "spark"), "'pandas', 'sql'"),
        (build_comment("nope"), "no stage or source"),
    ],
)
def test_invalid_action_uses_a_step_and_returns_an_error(env, action, message):
    env.reset(EASY_TASK_ID)
    observation, reward, done, _ = env.step(action)
    assert message in observation.last_action_result
    assert (observation.last_action_error, observation.step_count, reward, done) == (True, 1, 0, False)
    assert env.step(build_fix("cast_revenue", REPAIR_CODE))[1] == 1


JSON_VALUES = st.recursive(st.none() | st.floats() | st.text() | st.sampled_from(["orders", "sql", *ACTIONS]), st.lists)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.dictionaries(st.sampled_from(["action_type", "stage_id", "code", "engine", "x"]), JSON_VALUES), max_size=4
    )
)
def test_any_json_returns_an_observation(actions):
    with Environment() as env:
        env.reset(EASY_TASK_ID)
        for action in actions:
            assert json.loads(env.step(action)[0].model_dump_json())["last_action_result"]


def test_invalid_reset_lists_the_choices_and_keeps_the_episode(env):
    with pytest.raises(NoEpisodeError, match="reset"):
        env.step(FINISH)
    env.reset(EASY_TASK_ID)
    for arguments in ({"task_id": "nope"}, {"split": "dev"}, {"index": -1}, {"difficulty": "trivial"}):
        with pytest.raises(UnknownTaskError, match=f"{EASY_TASK_ID}.*train"):
            env.reset(**arguments)
    with pytest.raises(UnknownTaskError, match="live or final"):
        env.reset(feedback="loud")
    assert env.step(build_fix("cast_revenue", REPAIR_CODE))[1] == 1


def test_modifying_an_observation_does_not_modify_the_episode(env):
    observation = env.reset("quality_easy")
    fields = {"pipeline_stages", "stage_results", "tables", "issue_registry"}
    before = observation.model_dump(include=fields)
    observation.pipeline_stages[0].code = observation.stage_results[0].status = "edited"
    observation.tables["contacts"].columns.clear()
    observation.issue_registry[0].rows.clear()
    assert env.step(build_comment(None))[0].model_dump(include=fields) == before


def test_solution_returns_a_deep_copy():
    solution("quality_medium")[-1]["subset"].clear()
    assert solution("quality_medium")[-1]["subset"] == ["transaction_id"]


def test_solution_validates_arguments_like_reset():
    assert solution("train-hard-17", seed=None) == solution("train-hard-17", seed=0)
    with pytest.raises(TypeError):
        solution("train-hard-17", seed="1")
    with pytest.raises(UnknownTaskError, match="live or final"):
        solution("train-hard-17", feedback="hidden")


def test_incorrect_fix_reports_each_affected_stage(env):
    env.reset(EASY_TASK_ID)
    result = env.step(build_fix("cast_revenue", "print('hello')\nresult = df.head(5).drop(columns='status')"))[
        0
    ].last_action_result
    assert "cast_revenue: FAILING, 5 rows (was 1,000), lost columns status. missing columns: status" in result
    assert "paid_orders: SKIPPED. Line 1: KeyError: 'status'" in result
    assert "Printed:\nhello" in result


def test_query_reads_every_table_by_name(env):
    env.reset(EASY_TASK_ID)
    assert env.step(build_query("print('n'); result = len(orders) - len(cast_revenue)"))[0].last_action_result == "n\n0"
    join_sql = "SELECT COUNT(*) AS n FROM orders JOIN cast_revenue USING (order_id)"
    assert env.step(build_query(join_sql, "sql"))[0].last_action_result.endswith("n\n1000")
    assert '"9,999.99" x' in env.step(build_inspect("orders", column="revenue"))[0].last_action_result


@pytest.mark.parametrize(
    "code",
    [
        "result = pd.DataFrame({f'{i:x>200}': ['y' * 9999] * 9 for i in range(1000)})",
        "print('x' * 900_000)\nraise ValueError('x' * 10**7)",
        "result = pd.DataFrame({'a': [{1}, b'\\xff', object(), '\\ud800'], 0: pd.Timedelta(1), None: 1j})",
        "result = pd.DataFrame()",
    ],
)
def test_observation_size_is_bounded(env, code):
    env.reset(EASY_TASK_ID)
    for action in (build_fix("paid_orders", code), build_inspect("paid_orders"), build_query(code), FINISH):
        assert len(env.step(action)[0].model_dump_json()) < 100_000


def test_hidden_batch_data_does_not_reach_the_agent(env):
    env.reset(EASY_TASK_ID)
    first = env.step(build_query("print(orders['order_id'][0])"))[0].last_action_result
    setup_code = POLICY_BYPASS_CODE + "seen = vars(load('sys')).setdefault('seen', set())\n"
    leak_code = (
        f"{setup_code}seen.add(df['order_id'][0])\nprint(seen)\n"
        f"assert df['order_id'][0] == {first!r}, seen\nresult = df"
    )
    for code in (leak_code, leak_code + "\n"):
        observation = env.step(build_fix("cast_revenue", code))[0]
        assert observation.last_action_result.endswith(str({first}))
        assert "AssertionError" not in observation.model_dump_json()
    assert env.step(build_query(setup_code + "print(seen)"))[0].last_action_result == "set()"


def test_replay_is_identical_after_workers_are_released(env):
    first, second = solution(MEDIUM_TASK_ID, seed=3)
    actions = [
        build_query("result = np.random.rand(2)"),
        first,
        build_inspect(first["stage_id"]),
        build_fix("x", ""),
        second,
    ]
    steps = [env.reset(MEDIUM_TASK_ID, seed=3), *map(env.step, actions)]
    replayed_steps = [env.reset(MEDIUM_TASK_ID, seed=3)]
    for action in actions:
        env.release_workers()
        replayed_steps.append(env.step(action))
    assert replayed_steps == steps


def test_sandbox_error_leaves_the_state_unchanged(env, monkeypatch):
    def raise_sandbox_error(**_):
        raise SandboxError("no worker")

    before = env.reset(EASY_TASK_ID)
    with monkeypatch.context() as patch:
        patch.setattr(process, "spawn_worker", raise_sandbox_error)
        with pytest.raises(SandboxError):
            env.step(build_fix("cast_revenue", REPAIR_CODE))
    assert env.episode.get_observation() == before
    assert env.step(build_fix("cast_revenue", REPAIR_CODE))[1] == 1


def test_grading_worker_crash_scores_zero(env):
    env.reset(EASY_TASK_ID, feedback="final")
    crash_code = POLICY_BYPASS_CODE + "load('ctypes').string_at(0)"
    assert collect_rewards(env, [build_fix("cast_revenue", crash_code), FINISH]) == [0, 0]


def test_render_shows_everything_at_reset_and_then_only_changes(env):
    first = env.reset(MEDIUM_TASK_ID)
    text = render(first)
    assert all(part.strip() in text for part in [first.ticket, *first.documents.values()])
    assert all(get_stage_code(first, name).strip() in text for name in first.stage_statuses)
    assert render(env.step(build_query("print(6 * 7)"))[0], first) == "42\n\nStep 1 of 15. Score 0.000."


def test_later_episodes_reuse_cached_outputs_with_identical_results(env):
    task_id = MEDIUM_TASK_ID
    seed = 4242

    def run_episode():
        observation = env.reset(task_id, seed, feedback="live")
        workers = env.episode.worker_pids
        print_code = "".join(f"print({name}.index, {name}.dtypes, {name}.tail(1))\n" for name in observation.tables)
        return workers, [observation, *map(env.step, [build_query(print_code), *solution(task_id, seed)])]

    first_workers, first = run_episode()
    later_workers, later = run_episode()
    assert later == first
    assert (len(first_workers), later_workers) == (1, [])


@pytest.mark.parametrize(
    ("name", "value", "error_type"),
    [
        ("task_id", 3, UnknownTaskError),
        ("task_id", ["train-easy-0"], UnknownTaskError),
        ("split", 1, UnknownTaskError),
        ("difficulty", 2.5, UnknownTaskError),
        ("index", "7", UnknownTaskError),
        ("seed", 1.5, TypeError),
        ("episode_id", 4, TypeError),
    ],
)
def test_reset_names_an_argument_of_the_wrong_type(env, name, value, error_type):
    with pytest.raises(error_type, match=f"{name} must be .*, got {re.escape(repr(value))}"):
        env.reset(**{name: value})


def test_step_leaves_the_previous_state_unchanged(env):
    env.reset(EASY_TASK_ID)
    state = env.episode.state
    collect_rewards(env, [build_comment("cast_revenue"), build_fix("cast_revenue", REPAIR_CODE)])
    assert (env.episode.state.step_count, env.episode.state.score) == (2, 1)
    assert (state.step_count, state.score, state.comments, state.fix_attempts, state.done) == (0, 0, (), (), False)
    assert state.pipeline_run.stages == env.task.stages


def test_observation_has_the_shown_table_as_data(env):
    assert env.reset("sql_easy").last_action_table is None
    sql = "SELECT 'a | b' AS name, 7 AS n"
    for action in (build_query(sql, "sql"), {"action_type": "execute_sql", "sql": sql}):
        table = env.step(action)[0].last_action_table
        assert (table.columns, table.rows, table.row_count) == (["name", "n"], [['"a | b"', "7"]], 1)
    observation = env.step(build_inspect("customers"))[0]
    profiles = observation.last_action_table.profiles
    assert {profile.name: profile.dtype for profile in profiles} == observation.tables["customers"].columns
    assert env.step(build_query("print(1)"))[0].last_action_table is None
