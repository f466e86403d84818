"""The HTTP routes and their client, against one real server."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from pipeline_doctor import solution
from pipeline_doctor.baseline.scripted_agents import SCRIPTED_AGENTS, run_scripted_agent
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.http_client import HttpEnvironment, Refused
from pipeline_doctor.server.routes.episodes import SESSION_COOKIE
from pipeline_doctor.tasks.catalog import load_named_tasks
from tests.server.calls import (
    FINISH,
    FIX,
    INFINITE_LOOP,
    INSPECT,
    expect_error,
    expect_ok,
    get_for_session,
    reset_session,
    run_step,
)
from tests.server.waiting import TIMEOUT_SECONDS, wait_until


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture(scope="module")
def api_schema(server):
    return schemathesis.openapi.from_url(f"{server.url}/openapi.json", timeout=TIMEOUT_SECONDS)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_walkthrough_with_plain_curl(server):
    def run_curl(path, body=None):
        data = ["-d", json.dumps(body)] if body else []
        # Other tests leave unnamed episodes open at 127.0.0.1.
        command = ["curl", "-sf", "--interface", "127.0.0.2", "-X", "POST", server.url + path, *data]
        return json.loads(subprocess.check_output(command))

    statuses = run_curl("/reset", {"task_id": "dtype_cast_failure"})["observation"]["stage_statuses"]
    assert statuses.pop("cast_revenue") == "FAILING"
    assert set(statuses.values()) == {"SKIPPED"}
    sample = run_curl("/step", {"action_type": "inspect_data", "stage_id": "cast_revenue"})
    assert "NaN" in sample["observation"]["last_action_result"]
    run_curl("/step", {"action_type": "add_comment", "comment": "Comma thousands separator breaks pd.to_numeric"})
    code = "result = df.copy()\n"
    code += "result['revenue'] = pd.to_numeric(result['revenue'].str.replace(',',''), errors='coerce')\n"
    fixed = run_curl("/step", {"action_type": "submit_fix", "stage_id": "cast_revenue", "fixed_code": code})
    assert (fixed["reward"], fixed["done"]) == (1.0, True)
    grade = run_curl("/grader")
    assert (grade["score"], grade["stage_pass_rate"], grade["output_row_score"]) == (1.0, 1.0, 1.0)


@pytest.mark.parametrize("task_id", ["multi_stage_logic_bug", "train-easy-3", "sql_easy", "clean_drift"])
def test_the_client_sees_what_the_python_interface_does(server, env, task_id):
    with HttpEnvironment(server.url) as remote:
        assert remote.reset(task_id, 1, episode_id="e") == env.reset(task_id, 1, episode_id="e")
        for action in [{"action_type": "dance"}, *solution(task_id, 1), FINISH]:
            assert remote.step(action) == env.step(action)
        assert (remote.state(), remote.grade()) == (env.state(), env.grade())
        session_id = remote.session_id
    expect_error(get_for_session(server.http, "/state", session_id), 404)


def test_the_client_imports_no_heavy_library():
    code = "import sys, pipeline_doctor.http_client; sys.exit(bool({'pandas', 'openenv', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_final_feedback_hides_the_grade_and_a_rejected_reset_keeps_the_episode(server):
    with HttpEnvironment(server.url) as remote:
        remote.reset(feedback="final")
        assert remote.step(FIX)[1:] == (0, False, {})
        with pytest.raises(Refused, match="finish") as error_info:
            remote.grade()
        assert (error_info.value.status, remote.state().current_score) == (409, None)
        with pytest.raises(Refused, match="unknown task"):
            remote.reset("nothing")
        assert remote.step(FINISH)[1] == remote.grade().score == 1
        with pytest.raises(Refused, match="--review"):
            remote.review()


@pytest.mark.parametrize(
    ("path", "body", "status", "expected_text"),
    [
        ("/reset", '{"task_id": "nothing"}', 422, "dtype_cast_failure"),
        ("/reset", '{"task": "x"}', 422, "task_id"),
        ("/reset", '{"feedback": "some"}', 422, "final"),
        ("/reset", '{"split": "TEST"}', 422, "validation"),
        ("/reset", '{"task_id": "train-easy-0", "index": 1}', 422, "either"),
        ("/reset", '{"index": -1}', 422, "index"),
        ("/reset", '{"seed": NaN}', 422, "seed"),
        ("/reset", f'{{"seed": {10**30}}}', 422, "seed"),
        ("/reset", f'{{"seed": {"9" * 9000}}}', 400, "digits"),
        ("/reset", r'{"task_id": "\ud800"}', 422, "task_id"),
        ("/reset", r'{"episode_id": "\ud800"}', 422, "episode_id"),
        ("/reset", r'{"\ud800": 1}', 422, "fields"),
        ("/reset", '{"session_id": ""}', 422, "session_id"),
        ("/reset", '{"seed": "1"}', 422, "seed"),
        ("/reset?seed=1.5", "", 422, "seed"),
        (f"/reset?seed={'9' * 9000}", "", 422, "seed"),
        ("/reset?seed=1", '{"seed": 2}', 422, "twice"),
        ("/reset", "task_id=x", 400, "not JSON"),
        ("/reset", b"\xff\xfe\xfd", 400, "not JSON"),
        ("/reset", "[]", 422, "object"),
        ("/step", "[" * 100_000, 400, "nested"),
        ("/step", f'{{"session_id": "x", "action": {"[" * 50}{"]" * 50}}}', 413, "nested"),
        ("/step", " " * 1_100_000, 413, "1,048,576"),
        ("/step", '{"session_id": "nobody", "action_type": "skip"}', 404, "reset"),
        ("/step", '{"action": {}, "sesion_id": "x"}', 422, "session_id"),
        ("/step?session_id=a", '{"session_id": "b"}', 422, "twice"),
        ("/grader?sesion_id=a", "", 422, "session_id"),
        ("/baseline", '{"model": "costly"}', 422, "unknown field"),
        ("/baseline", '{"agent": "model"}', 422, "reference"),
        ("/baseline", '{"task_id": "test-easy-0"}', 422, "dtype_cast_failure"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_bad_request_is_rejected_with_its_cause(http, path, body, status, expected_text):
    assert expected_text in expect_error(http.post(path, content=body), status)


def test_an_oversized_body_of_undeclared_length_is_rejected(http):
    expect_error(http.post("/step", content=iter([b" " * 600_000] * 2)), 413)


@pytest.mark.parametrize(
    ("query", "body", "task_id", "seed"),
    [
        ("task_id=dtype_cast_failure&seed=1", {}, "dtype_cast_failure", 1),
        ("split=train&difficulty=easy&index=3&seed=-1", {"seed": -1}, "train-easy-3", -1),
    ],
)
def test_numbers_can_be_given_in_the_query_string_and_text_stays_text(http, query, body, task_id, seed):
    session_id = expect_ok(http.post(f"/reset?{query}&episode_id=007", json=body))["session_id"]
    state = expect_ok(get_for_session(http, "/state", session_id))
    assert (state["task_id"], state["seed"], state["episode_id"]) == (task_id, seed, "007")


def test_the_largest_seed_is_logged_exactly(http):
    assert expect_ok(get_for_session(http, "/state", reset_session(http, seed=2**64 - 1)))["seed"] == 2**64 - 1


def test_a_malformed_action_is_an_error_observation_that_uses_a_step(http):
    session_id = reset_session(http)
    bodies = [
        "",
        '{"action": null}',
        '{"action": [1]}',
        '{"action_type": NaN}',
        r'{"action_type": "add_comment", "comment": "\ud800"}',
        r'{"action_type": "finish", "\ud800": 1}',
        json.dumps({**FIX, "fixed_code": "#" * 60_000}),
        json.dumps({**INSPECT, "colour": "red"}),
    ]
    for count, body in enumerate(bodies, 1):
        observation = expect_ok(http.post("/step", params={"session_id": session_id}, content=body))["observation"]
        assert (observation["last_action_error"], observation["step_count"]) == (True, count)
    assert run_step(http, session_id, FIX)["reward"] == 1


def test_an_infinite_loop_blocks_no_other_session(server, http):
    def find_looping_worker():
        for worker in server.list_sandbox_workers():
            with suppress(psutil.NoSuchProcess):
                if worker.cpu_times().user > 1 and worker.status() == psutil.STATUS_RUNNING:
                    return worker
        return None

    looping_id = reset_session(http)
    with ThreadPoolExecutor() as executor:
        blocked_step = executor.submit(run_step, http, looping_id, INFINITE_LOOP)
        wait_until(find_looping_worker)
        worker = find_looping_worker()
        # A suspended worker uses no CPU time, so the step outlasts the other calls on any machine.
        worker.suspend()
        try:
            assert expect_ok(http.get("/health")) == {"status": "healthy"}
            assert run_step(http, reset_session(http), FIX)["reward"] == 1
            assert not blocked_step.done()
        finally:
            worker.resume()
    assert "time limit" in blocked_step.result()["observation"]["last_action_result"]
    assert run_step(http, looping_id, FIX)["reward"] == 1


def test_baseline_scores_match_local_runs(http, env):
    task_id = "multi_stage_logic_bug"
    scores = expect_ok(http.get("/baseline", params={"task_id": task_id}))["scores"]
    assert scores == {agent: {task_id: run_scripted_agent(env, agent, task_id).score} for agent in SCRIPTED_AGENTS}
    assert expect_ok(http.post("/baseline", json={"task_id": task_id, "agent": "reference"}))["averages"] == {
        "reference": 1
    }


def test_tasks_and_docs_show_every_action(http):
    catalog = expect_ok(http.get("/tasks"))
    assert [task["task_id"] for task in catalog["tasks"]] == list(load_named_tasks())
    assert catalog["allows"] == {"review": False, "open_test_split": False, "baseline_model": None}
    document_schemas = expect_ok(http.get("/openapi.json"))["components"]["schemas"]
    references = document_schemas["StepRequest"]["properties"]["action"]["anyOf"]
    documented = [document_schemas[reference["$ref"].rpartition("/")[2]] for reference in references]
    for schemas in (documented, catalog["action_schema"]["$defs"].values()):
        properties = [schema.get("properties", {}) for schema in schemas]
        assert {fields["action_type"]["const"] for fields in properties if "action_type" in fields} == set(ACTIONS)
    assert "swagger" in http.get("/", follow_redirects=True).text


@pytest.mark.parametrize(
    "route",
    [
        *(f"POST /{path}" for path in ("reset", "step", "grader", "close")),
        *(f"GET /{path}" for path in ("state", "review", "tasks", "health", "schema", "metadata", "list_environments")),
        "GET /pipeline_doctor/splits",
        *(f"POST /pipeline_doctor/{path}" for path in ("tasks", "num_tasks", "task", "task_range")),
    ],
)
def test_schemathesis_finds_no_server_error_and_no_undocumented_response(server, api_schema, route):
    method, path = route.split()
    operation = api_schema[path][method]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    cookies = {SESSION_COOKIE: reset_session(server.http)}

    @settings(
        max_examples=15,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy())
    def check_case(case):
        case.call_and_validate(checks=checks, cookies=cookies, timeout=TIMEOUT_SECONDS)

    check_case()
