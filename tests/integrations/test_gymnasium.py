import json

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit, TransformReward
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor import solution
from pipeline_doctor.integrations.gymnasium import PipelineDoctorGymEnv
from pipeline_doctor.integrations.text import parse_reply

ENV_ID = "pipeline_doctor.integrations.gymnasium:PipelineDoctor-v0"
TASK_ID = "dtype_cast_failure"
FINISH = {"action_type": "finish"}


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_environment_passes_the_checker():
    with gymnasium.make(ENV_ID, difficulty="starter", n=2, render_mode="ansi") as env:
        check_env(env.unwrapped)
        assert {env.reset(seed=seed)[1]["task_id"] for seed in range(16)} == {"train-starter-0", "train-starter-1"}


def test_a_wrapped_environment_is_solved_by_raw_replies():
    with RecordEpisodeStatistics(TransformReward(gymnasium.make(ENV_ID), lambda reward: 2 * reward)) as env:
        prompt, info = env.reset(options={"task_id": TASK_ID})
        assert "submit_fix" in prompt and "# Ticket" in prompt and info["task_id"] == TASK_ID
        text, *result = env.step("Hmm, 日本語.")
        assert "action_type must be one of" in text and result == [0, False, False, {}]
        reply = f"<think>{json.dumps(FINISH)}</think>Fix:\n```json\n{json.dumps(solution(TASK_ID)[0])}\n```"
        _, _, terminated, truncated, info = env.step(reply)
    assert terminated and not truncated and info["grade"]["solved"]
    assert (info["episode"]["r"], info["episode"]["l"]) == (2, 2)


def test_the_step_budget_and_a_time_limit_truncate():
    with PipelineDoctorGymEnv(TASK_ID) as env:
        max_steps = env.reset()[1]["max_steps"]
        assert [env.step("")[2:4] for _ in range(max_steps)] == [(False, False)] * (max_steps - 1) + [(False, True)]
        limited_env = TimeLimit(env, 1)
        limited_env.reset()
        assert limited_env.step("")[2:4] == (False, True)


def test_a_vector_environment_resets_finished_episodes():
    envs = gymnasium.make_vec(ENV_ID, 2, vectorization_mode="sync", task_id=TASK_ID)
    prompts, _ = envs.reset(seed=0)
    _, rewards, terminations, _, infos = envs.step((json.dumps(solution(TASK_ID)[0]), ""))
    assert (list(rewards), list(terminations), infos["grade"]["score"][0]) == ([1, 0], [True, False], 1)
    assert envs.step(("", ""))[0][0] == prompts[0]
    envs.close()


def test_invalid_arguments_name_the_parameter():
    with pytest.raises(ValueError, match="n must be between"):
        PipelineDoctorGymEnv(n=0)
    with pytest.raises(ValueError, match=r"unknown options \['task'\]"):
        PipelineDoctorGymEnv().reset(options={"task": TASK_ID})
    with pytest.raises(TypeError, match="reply must be a string, got dict"):
        parse_reply(FINISH)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(prose=st.text(st.characters(exclude_characters="<{")), code=st.text(st.characters(exclude_categories=["Cs"])))
def test_an_action_is_found_in_any_prose_but_not_in_unfinished_reasoning(prose, code):
    action = {"action_type": "query", "code": code}
    assert parse_reply(prose + json.dumps(action) + prose) == action
    assert parse_reply(f"<think>{prose}{json.dumps(action)}") == parse_reply(prose) == {}
