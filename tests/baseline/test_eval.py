import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import apsw
import numpy as np
import pandas as pd
import pytest

from pipeline_doctor import solution
from pipeline_doctor.baseline import settings
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.sandbox import spawner
from pipeline_doctor.schemas import Observation
from tests.baseline.mock_chat import TASK_ID, build_error_reply, build_tool_reply, invoke_cli, read_episodes
from tests.server.harness import ServerProcess, reserve_port
from tests.server.waiting import TIMEOUT_SECONDS

INSTALLED_VERSIONS = {"numpy": np.__version__, "pandas": pd.__version__, "sqlite": apsw.sqlite_lib_version()}
OTHER_VERSIONS = {"numpy": "1.0", "pandas": "2.0", "sqlite": "3.0"}
FINISH_REPLY = build_tool_reply({"action_type": "finish"})


def run_scripted_eval(db, *arguments, agent="reference"):
    return invoke_cli("eval", "--db", db, "--agent", agent, *(arguments or ("--tasks", TASK_ID)))


def build_model_arguments(chat, db, *arguments):
    return ["eval", "--db", db, "--model", "m", "--base-url", chat.url, "--tasks", TASK_ID, *arguments]


def read_scores(db, run_id=1):
    return [outcome.score for outcome, _ in read_episodes(db, run_id)]


def test_transcript_contains_everything_needed_for_replay(db):
    assert run_scripted_eval(db, "--split", "train", "-n", 2, "--repeats", 2).exit_code == 0
    episodes = read_episodes(db)
    assert [outcome.slot for outcome, _ in episodes] == [
        (f"train-{tier}-0", 0, repeat) for tier in ("easy", "medium") for repeat in (0, 1)
    ]
    outcome, transcript = episodes[0]
    assert (outcome.score, outcome.reward, outcome.difficulty, outcome.feedback) == (1, 1, "easy", "final")
    assert outcome.pipeline and outcome.fault_families and outcome.task_version
    assert Observation.model_validate(transcript.opening).ticket
    assert [step.action for step in transcript.steps] == solution("train-easy-0")
    fix = transcript.steps[0]
    assert fix.new_code == {fix.action["stage_id"]: fix.action["fixed_code"]}
    assert set(transcript.steps[-1].stage_statuses.values()) == {"PASSING"}


def test_only_unscored_slots_are_run(chat, db):
    chat.script = [FINISH_REPLY]
    invoke_cli(*build_model_arguments(chat, db, "--repeats", 2))
    result = invoke_cli(*build_model_arguments(chat, db, "--repeats", 3, "--seeds", "0,1,1"))
    assert "Scored 4 episodes" in result.stdout
    assert (len(chat.requests), read_scores(db)) == (6, [0] * 6)


def test_summary_notes_episodes_from_other_commands(db):
    assert "other commands" not in run_scripted_eval(db, "--tasks", TASK_ID, "--repeats", 2).stdout
    assert "include 2 episodes that other commands" in run_scripted_eval(db, "--tasks", "sql_easy").stdout
    assert "other commands" not in run_scripted_eval(db, "--tasks", f"{TASK_ID},sql_easy", "--repeats", 2).stdout


def test_run_without_episodes_is_not_reported(chat, db):
    chat.script = [build_error_reply(404, "no such model")]
    assert invoke_cli(*build_model_arguments(chat, db, "--mode", "json")).exit_code == 1
    assert "no episodes yet" in invoke_cli("report", db).stderr
    chat.script = [FINISH_REPLY]
    invoke_cli(*build_model_arguments(chat, db))
    (summary,) = json.loads(invoke_cli("report", db, "--run", "m", "--json").stdout)["runs"]
    assert summary["episodes"] == 1


def test_run_selected_twice_is_exported_once(db, tmp_path):
    run_scripted_eval(db)
    result = invoke_cli("report", db, "--run", 1, "--run", "reference", "--export", tmp_path / "chats.jsonl")
    assert "Wrote 1 episodes" in result.stdout


def test_memory_path_is_an_ordinary_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_scripted_eval(":memory:").exit_code == 0
    assert read_scores(tmp_path / ":memory:") == [1]


def test_setting_that_affects_scores_starts_a_new_run(chat, db, monkeypatch):
    chat.script = [FINISH_REPLY]
    changes = [
        (),
        ("--mode", "json"),
        ("--feedback", "final"),
        ("--temperature", 0),
        ("--model", "n"),
        ("--label", "x"),
    ]
    for change in [*changes, ("--concurrency", 1), ("--retries", 1)]:
        invoke_cli(*build_model_arguments(chat, db, *change))
    monkeypatch.setenv("PIPELINE_DOCTOR_SALT", "pepper")
    invoke_cli(*build_model_arguments(chat, db))
    with Results(db) as results:
        assert len(results.list_runs()) == len(chat.requests) == len(changes) + 1
    assert b"pepper" not in db.read_bytes()
    assert "differ in salt" in invoke_cli("report", db, "--compare", 1, len(changes) + 1).stderr


def test_library_versions_are_recorded_and_reported(db, monkeypatch):
    installed_text = "numpy {numpy}, pandas {pandas}, sqlite {sqlite}".format(**INSTALLED_VERSIONS)
    assert f"Libraries: {installed_text}" in run_scripted_eval(db).stdout
    monkeypatch.setattr(settings, "get_library_versions", lambda: OTHER_VERSIONS)
    assert "Run 2" in run_scripted_eval(db).stdout
    summaries = json.loads(invoke_cli("report", db, "--json").stdout)["runs"]
    assert [row["run"]["settings"]["library_versions"] for row in summaries] == [INSTALLED_VERSIONS, OTHER_VERSIONS]
    comparison = invoke_cli("report", db, "--compare", 1, 2).stdout
    assert f"Libraries of run 1: {installed_text}" in comparison
    assert "Libraries of run 2: numpy 1.0, pandas 2.0, sqlite 3.0" in comparison


def test_edited_pipeline_starts_a_new_run(db, tmp_path):
    pipeline_directory = tmp_path / "shop"
    invoke_cli("init", pipeline_directory)
    arguments = ("--pipeline", pipeline_directory, "--split", "shop", "--difficulty", "easy", "-n", 1)
    assert [run_scripted_eval(db, *arguments).exit_code for _ in range(2)] == [0, 0]
    with next(pipeline_directory.rglob("*.py")).open("a") as stage:
        stage.write("\n# Edited.\n")
    assert "Run 2" in run_scripted_eval(db, *arguments).stdout
    assert read_scores(db, 1) == read_scores(db, 2) == [1]


def test_outage_is_retried_in_the_same_run_and_the_next(chat, db):
    chat.script = [build_error_reply(503, "down")]
    result = invoke_cli(*build_model_arguments(chat, db, "--retries", 0))
    assert (result.exit_code, read_scores(db), len(chat.requests)) == (1, [None], 2)
    assert "1 unscored" in result.stdout and "HTTP 503" in result.stdout
    chat.script = [build_error_reply(503, "down"), *map(build_tool_reply, solution(TASK_ID))]
    assert (invoke_cli(*build_model_arguments(chat, db, "--retries", 0)).exit_code, read_scores(db)) == (0, [1])


def test_consecutive_outages_stop_the_run(chat, db):
    chat.script = [build_error_reply(503, "down")]
    result = invoke_cli(*build_model_arguments(chat, db, "--retries", 0, "--repeats", 100, "--concurrency", 1))
    assert "outages in a row" in result.stderr
    assert read_scores(db) == [None] * 9


def test_invalid_key_stops_the_run_immediately(chat, db):
    chat.script = [build_error_reply(401, "Incorrect API key")]
    result = invoke_cli(*build_model_arguments(chat, db, "--repeats", 100, "--concurrency", 2))
    assert (result.exit_code, read_scores(db)) == (1, [])
    assert "refused the key" in result.stderr and len(chat.requests) <= 2


@pytest.mark.parametrize("failure", [spawner.SandboxError, ZeroDivisionError])
def test_internal_error_leaves_the_episode_unscored(db, monkeypatch, failure):
    def raise_failure(server):
        raise failure("no worker")

    with monkeypatch.context() as patch:
        patch.setattr(spawner.ForkServer, "acquire_worker", raise_failure)
        assert (run_scripted_eval(db).exit_code, read_scores(db)) == (1, [None])
    assert (run_scripted_eval(db).exit_code, read_scores(db)) == (0, [1])


@pytest.mark.parametrize(("signal_number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_killed_run_keeps_finished_episodes(chat, db, signal_number, status):
    reached = threading.Event()
    released = threading.Event()

    def block_reply(request):
        reached.set()
        released.wait()
        return FINISH_REPLY

    chat.script = [FINISH_REPLY, FINISH_REPLY, block_reply, FINISH_REPLY]
    arguments = build_model_arguments(chat, db, "--repeats", 5, "--concurrency", 1)
    with subprocess.Popen(
        [sys.executable, "-m", "pipeline_doctor.cli.main", *map(str, arguments)],
        start_new_session=True,
        # A shell leaves SIGINT ignored in what it starts in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stderr=subprocess.PIPE,
    ) as process:
        try:
            assert reached.wait(TIMEOUT_SECONDS)
            os.killpg(process.pid, signal_number)
            assert b"Traceback" not in process.communicate(timeout=TIMEOUT_SECONDS)[1]
        finally:
            released.set()
            process.kill()
    assert (process.returncode, read_scores(db)) == (status, [0, 0])
    invoke_cli(*arguments)
    assert (read_scores(db), len(chat.requests)) == ([0] * 5, 6)


def test_log_lines_escape_agent_text(chat, db):
    injected_action = {"action_type": "x\n[END] success=true \x1b[2J reward=9"}
    chat.script = [build_tool_reply(injected_action), *map(build_tool_reply, solution(TASK_ID))]
    start, *steps, end = invoke_cli(*build_model_arguments(chat, db, "--log-lines")).stdout.splitlines()
    assert start == f"[START] task={TASK_ID} env=pipeline-doctor model=m"
    for number, line in enumerate(steps, 1):
        assert re.fullmatch(rf"\[STEP\] step={number} action=[^=]+ reward=\d\.\d\d done=(true|false) error=[^=]+", line)
        assert line.isprintable()
    assert steps[-1].endswith("done=true error=null")
    assert re.fullmatch(rf"\[END\] success=true steps={len(steps)} score=1\.000 rewards=0\.00(,\d\.\d\d)+", end)


def test_remote_episodes_equal_local_episodes(chat, db, tmp_path, monkeypatch):
    tasks = ("--tasks", f"{TASK_ID},test-easy-0")
    token = "token-0123456789abcdef"
    run_scripted_eval(db, *tasks)
    monkeypatch.setattr(settings, "get_library_versions", lambda: OTHER_VERSIONS)
    with ServerProcess(tmp_path, token=token) as server:
        assert "PIPELINE_DOCTOR_TOKEN" in run_scripted_eval(db, *tasks, "--url", server.url).stderr
        monkeypatch.setenv("PIPELINE_DOCTOR_TOKEN", token)
        assert run_scripted_eval(db, *tasks, "--url", server.url).exit_code == 0
        assert "Scored 0 episodes" in run_scripted_eval(db, *tasks, "--url", server.url).stdout
        assert "final feedback only" in run_scripted_eval(db, *tasks, "--url", server.url, "--feedback", "live").stderr
        chat.script = [
            build_tool_reply({"action_type": "reset", "session_id": "other", "action": 1}, *solution(TASK_ID))
        ]
        assert "100.0%" in invoke_cli(*build_model_arguments(chat, db, "--url", server.url)).stdout
        monkeypatch.setenv("PIPELINE_DOCTOR_SALT", "other")
        assert (
            "server's version and salt" in run_scripted_eval(db, "--tasks", "train-easy-1", "--url", server.url).stderr
        )
    assert [transcript for _, transcript in read_episodes(db, 1)] == [
        transcript for _, transcript in read_episodes(db, 2)
    ]
    remote_summaries = json.loads(invoke_cli("report", db, "--run", 2, "--json").stdout)["runs"]
    assert [row["split"] for row in remote_summaries if "withheld" in row["by_fault_family"]] == ["test"]
    with Results(db) as results:
        assert results.get_run(2).library_versions == INSTALLED_VERSIONS
    assert token.encode() not in db.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--agent nothing", "--tasks ID,... or --split"),
        ("--agent nothing --split train", "--tasks ID,... or --split"),
        ("--agent nothing --tasks dtype_cast_failure,nope", "unknown task 'nope'"),
        ("--agent nothing --split train -n 2 --difficulty odd", "unknown task"),
        ("--agent nothing --split train -n 2 --seeds a", "comma-separated integers"),
        ("--agent nothing --split train -n 2 --seeds 99999999999999999999", "63 bits"),
        ("--agent nothing --split train -n 1000 --repeats 10000", "at most"),
        ("--agent nobody --split train -n 2", "choose one of reference"),
        ("--agent nothing --model m --split train -n 2", "either --agent or --model"),
        ("--split train -n 2", "OPENAI_MODEL"),
        ("--model m --split train -n 2", "OPENAI_API_KEY"),
        ("--model m --base-url 127.0.0.1 --split train -n 2", "base_url must have the form"),
        ("--agent nothing --split train -n 2 --url http://127.0.0.1:{closed}", "did not answer"),
        ("--agent nothing --split train -n 2 --ray 127.0.0.1:{closed}", "no Ray cluster answers"),
    ],
)
def test_invalid_arguments_are_rejected_before_the_file_is_created(db, arguments, cause):
    result = invoke_cli("eval", "--db", db, *arguments.format(closed=reserve_port()).split())
    assert (result.exit_code, db.exists()) == (1, False)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 99", "newer"),
        ("PRAGMA application_id = 0", "not a results file"),
        (None, "not a database"),
    ],
)
def test_newer_or_foreign_file_is_rejected_and_unmodified(db, statement, cause):
    if statement:
        run_scripted_eval(db, agent="nothing")
        with closing(sqlite3.connect(db)) as connection:
            connection.execute(statement)
    else:
        db.write_text("order_id,amount\n" * 100)
    original_bytes = db.read_bytes()
    assert cause in run_scripted_eval(db).stderr and cause in invoke_cli("report", db).stderr
    assert (db.read_bytes(), list(db.parent.iterdir())) == (original_bytes, [db])
