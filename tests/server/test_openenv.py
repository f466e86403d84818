"""OpenEnv's own clients and validators, against the real server."""

import asyncio
import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openenv import AutoAction, AutoEnv, GenericEnvClient
from openenv.auto._discovery import reset_discovery
from openenv.cli.__main__ import app as openenv_cli
from openenv.validation.graders.runtime import ObservationSchemaGrader, RewardWellFormedGrader, StateContractGrader
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import load_runtime_plan
from typer.testing import CliRunner
from websockets.sync.client import connect

from pipeline_doctor import Environment, solution
from pipeline_doctor.client import PipelineDoctorAction, PipelineDoctorEnv, PipelineDoctorObservation
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.rendering import render
from tests.server.calls import FINISH, FIX, INSPECT, expect_error, expect_ok, get_metric, make_comment
from tests.server.waiting import TIMEOUT_SECONDS, wait_until

ROOT = Path(__file__).parents[2]
TIMEOUT_OPTIONS = {
    "connect_timeout_s": TIMEOUT_SECONDS,
    "message_timeout_s": TIMEOUT_SECONDS,
    "websocket_ping_timeout_s": None,
}


@pytest.fixture
def env(server):
    with GenericEnvClient(server.url, **TIMEOUT_OPTIONS).sync() as env:
        yield env


def open_socket(server):
    """Connect with the 1 MiB message limit of OpenEnv's validator."""
    return connect(
        f"ws://127.0.0.1:{server.port}/ws",
        proxy=None,
        max_size=1 << 20,
        open_timeout=TIMEOUT_SECONDS,
        ping_interval=None,
    )


def send_message(ws, kind, data=None):
    ws.send(json.dumps({"type": kind} | ({} if data is None else {"data": data})))
    return json.loads(ws.recv(TIMEOUT_SECONDS))["data"]


@pytest.mark.parametrize("task_id", ["multi_stage_logic_bug", "clean_easy"])
def test_the_stock_client_sees_what_python_sees(env, task_id):
    with Environment() as local:
        before = local.reset(task_id)
        assert env.reset(task_id=task_id).observation["prompt"] == render(before)
        for action in solution(task_id):
            result, (after, reward, done, info) = env.step(action), local.step(action)
            assert result.observation == after.model_dump() | {"prompt": render(after, before)}
            assert (result.reward, result.done, result.metadata) == (reward, done, info)
            before = after
    assert result.done and result.metadata["grade"]["solved"]


@pytest.mark.parametrize("task_id", ["dtype_cast_failure", "sql_easy"])
def test_the_typed_client_solves(server, task_id):
    async def run_episode():
        async with PipelineDoctorEnv(server.url) as env:
            first = await env.reset(task_id=task_id, episode_id="mine")
            assert isinstance(first.observation, PipelineDoctorObservation) and first.observation.task_id == task_id
            return [await env.step(PipelineDoctorAction(**action)) for action in solution(task_id)], await env.state()

    results, state = asyncio.run(run_episode())
    assert sum(result.reward for result in results) == pytest.approx(1)
    assert results[-1].observation.done and results[-1].observation.metadata["grade"]["solved"]
    assert (state.episode_id, state.step_count, state.done) == ("mine", len(results), True)


def test_every_form_of_action_is_accepted(server, env):
    env.reset()
    assert not env.step(PipelineDoctorAction(**INSPECT)).observation["last_action_error"]
    with PipelineDoctorEnv(server.url).sync() as typed:
        typed.reset()
        for action in (INSPECT, ACTIONS["inspect_data"](stage_id="cast_revenue")):
            assert not typed.step(action).observation.last_action_error


def test_the_text_view_is_all_that_a_chat_model_needs(server):
    schemas = expect_ok(server.http.get("/schema"))
    with open_socket(server) as ws:
        first, second = (
            send_message(ws, "reset", {"view": "text"})["observation"],
            send_message(ws, "step", FIX)["observation"],
        )
    assert (set(first), set(second)) == ({"instructions", "prompt"}, {"prompt"})
    assert "submit_fix(stage_id, fixed_code)" in first["instructions"] and "execute_sql" not in first["instructions"]
    assert "# Ticket" in first["prompt"] and "# Ticket" not in second["prompt"]
    jsonschema.validate(first, schemas["observation"])
    jsonschema.validate(FIX, schemas["action"])
    assert schemas["action"]["required"] == ["action_type"] and schemas["action"]["title"] != "Action"


def test_auto_env_finds_the_package(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    reset_discovery()
    with AutoEnv.from_env("pipeline-doctor", base_url=server.url).sync() as env:
        env.reset()
        assert env.step(AutoAction.from_env("pipeline-doctor")(**FIX)).observation.current_score == 1


def test_openenv_validate_passes(server, tmp_path):
    # A copy, as the validator reads every file of a tree while other tests write to this one.
    (tmp_path / "openenv.yaml").write_bytes((ROOT / "openenv.yaml").read_bytes())
    for arguments in ([str(tmp_path), "--level", "static"], ["--url", server.url, "--timeout", str(TIMEOUT_SECONDS)]):
        result = CliRunner().invoke(openenv_cli, ["validate", *arguments])
        assert result.exit_code == 0, result.output


def test_the_runtime_contract_holds(server):
    manifest = OpenEnvYamlParser().parse(ROOT)
    plan = load_runtime_plan(ROOT, manifest.execution)
    evidence = collect_runtime_evidence(server.url, plan, episode_timeout_s=TIMEOUT_SECONDS)
    for grader in (RewardWellFormedGrader(), ObservationSchemaGrader(), StateContractGrader()):
        result = grader.run(SimpleNamespace(manifest=manifest, runtime_evidence=evidence))
        assert result.status.value == "pass", result.evidence


def test_the_task_api_lists_what_reset_starts(server, env):
    def post_task_route(path, **fields):
        return server.http.post(f"/pipeline_doctor/{path}", json=fields)

    assert expect_ok(server.http.get("/list_environments")) == ["pipeline_doctor"]
    splits = [split["name"] for split in expect_ok(server.http.get("/pipeline_doctor/splits"))]
    counts = {split: expect_ok(post_task_route("num_tasks", split=split))["num_tasks"] for split in splits}
    assert counts == OpenEnvYamlParser().parse(ROOT).capabilities.declared_task_count
    tasks = expect_ok(post_task_route("tasks", split="train"))["tasks"]
    assert len({task["task_id"] for task in tasks}) == counts["train"]
    assert expect_ok(post_task_route("task_range", split="train", start=3, stop=6))["tasks"] == tasks[3:6]
    assert expect_ok(post_task_route("task", split="train", index=4))["task"] == tasks[4] == {"task_id": "train-easy-1"}
    assert env.reset(split="train", index=4).observation["task_id"] == "train-easy-1"
    assert "train, validation, test" in expect_error(post_task_route("num_tasks", split="dev"), 422)
    assert "index" in expect_error(post_task_route("task", split="train", index=counts["train"]), 422)


def test_a_malformed_action_uses_a_step_and_keeps_the_socket(env):
    env.reset()
    for count, action in enumerate(({}, {"action_type": "prose"}, FIX | {"fixed_code": 7}), 1):
        observation = env.step(action).observation
        assert observation["last_action_error"] and observation["step_count"] == count
    assert env.step(FIX).done


def test_a_step_after_a_silent_reconnect_raises(env):
    env.reset()
    env.disconnect()
    for call in (lambda: env.step(FIX), env.state):
        with pytest.raises(RuntimeError, match=r"call reset first.*SESSION_ERROR"):
            call()


@pytest.mark.parametrize(
    "action",
    [
        {"action_type": "query", "engine": "pandas", "code": "result = [np.int64(1), pd.NA, pd.NaT, np.nan]"},
        {"action_type": "query", "engine": "pandas", "code": "print('\\ud800')\nraise ValueError('\\udfff')"},
        FIX | {"fixed_code": "result = pd.DataFrame({'\\ud800': [pd.NaT], np.int64(3): [pd.NA]})"},
        make_comment("\ud800"),
        {"action_type": "\ud800", "\udfff": float("nan")},
    ],
)
def test_non_json_values_get_a_response(env, action):
    env.reset()
    assert env.step(action).observation["step_count"] == env.state()["step_count"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"task": "sql_easy"}, "unknown field"),
        ({"seed": "one"}, "seed"),
        ({"task_id": "nope"}, "choose one of"),
        ({"view": ["text"]}, "full, text"),
        ({"task_id": "test-easy-0", "feedback": "live"}, "final feedback only"),
    ],
)
def test_a_rejected_reset_names_the_cause_and_the_episode_continues(env, arguments, cause):
    env.reset()
    with pytest.raises(RuntimeError, match=cause):
        env.reset(**arguments)
    assert env.step(FIX).reward == 1


def test_the_test_split_withholds_fault_kinds(env):
    env.reset(task_id="test-easy-0")
    assert env.step(FINISH).metadata["grade"]["fault_kinds"] is None


def test_no_frame_ends_the_session(server):
    values = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.dictionaries(st.text(), inner))
    messages = st.fixed_dictionaries({"type": st.sampled_from(["state", "close", "mcp", None]), "data": values})
    with open_socket(server) as ws:
        send_message(ws, "reset")

        @settings(max_examples=40, derandomize=True, database=None, deadline=None)
        @given(st.text() | st.binary() | (values | messages).map(json.dumps) | st.just("[" * 100_000))
        def check_frame(frame):
            ws.send(frame)
            assert json.loads(ws.recv(TIMEOUT_SECONDS))["data"]["code"] in (
                "INVALID_JSON",
                "UNKNOWN_TYPE",
                "VALIDATION_ERROR",
            )

        check_frame()
        assert send_message(ws, "step", FIX)["reward"] == 1


def test_messages_stay_under_a_mebibyte(server):
    with open_socket(server) as ws:
        send_message(ws, "reset", {"task_id": "sql_medium"})
        for number in range(7):
            sql = f"CREATE VIEW v{number} AS SELECT 1 AS one /* {'😀' * 49_000} */"
            response = send_message(ws, "step", {"action_type": "execute_sql", "sql": sql})
    assert response["metadata"] == {"truncated": True, "out_of_steps": False}
    assert PipelineDoctorObservation(**response["observation"]).step_count == 7


def test_a_full_server_reports_it_and_a_dropped_socket_frees_capacity(small_server):
    def try_reset(ws):
        return "observation" in send_message(ws, "reset")

    with ExitStack() as stack:
        *sockets, extra_socket = (stack.enter_context(open_socket(small_server)) for _ in range(3))
        for ws in sockets:
            wait_until(lambda ws=ws: try_reset(ws))
        error = send_message(extra_socket, "reset")
        assert error["code"] == "CAPACITY_REACHED" and "all 2 sessions" in error["message"]
        sockets[0].send(json.dumps({"type": "step", "data": INSPECT}))
        sockets[0].close_socket()
        wait_until(lambda: try_reset(extra_socket))
        assert send_message(extra_socket, "step", FIX)["reward"] == 1
        assert send_message(sockets[1], "state")["step_count"] == 0
    wait_until(lambda: get_metric(small_server.http, "open_sessions") == 0)


def test_only_the_server_and_the_client_import_openenv():
    code = """
import sys
import pipeline_doctor.cli.main, pipeline_doctor.cli.mcp, pipeline_doctor.server.mcp_stdio
print("openenv" in sys.modules)
import pipeline_doctor.server.app
print("openenv" in sys.modules, "gradio" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True", "False"]
