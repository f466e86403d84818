"""`eval --command` and `mcp --grade-file`."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from pipeline_doctor.baseline.command_process import MAX_OUTPUT_BYTES
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.export import get_stage_path
from tests.baseline.mock_chat import TASK_ID, invoke_cli, read_episodes
from tests.server.waiting import is_alive, wait_until

SALT = "a-private-test-salt"
SALTED_ID = "train-starter-0"
CLI = [sys.executable, "-m", "pipeline_doctor.cli.main"]


@pytest.fixture(autouse=True)
def set_salt_and_directory(monkeypatch, tmp_path):
    monkeypatch.setenv("PIPELINE_DOCTOR_SALT", SALT)
    monkeypatch.chdir(tmp_path)


def evaluate_command(command, *options, task_id=SALTED_ID):
    return invoke_cli("eval", "--command", command, "--tasks", task_id, *options)


def build_fix_command():
    task = TaskLoader().get_task(SALTED_ID)
    [fix] = task.reference_actions
    [stage] = (stage for stage in task.stages if stage.id == fix["stage_id"])
    return f"printf %s {shlex.quote(fix['fixed_code'])} > {get_stage_path(stage)}"


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return is_alive(psutil.Process(pid))
    return False


def test_each_episode_has_a_fresh_workspace_and_a_rerun_resumes(tmp_path):
    log_path = tmp_path / "directories"
    command = f'mkdir marker && pwd >> {log_path} && echo "$PIPELINE_DOCTOR_PROMPT" >&2 && {build_fix_command()}'
    assert evaluate_command(command, "--repeats", 2).exit_code == 0
    assert evaluate_command(command, "--repeats", 3).exit_code == 0
    directories = log_path.read_text().split()
    assert len(directories) == len(set(directories)) == 3
    assert not any(map(os.path.exists, directories))
    episodes = read_episodes("results.db")
    assert [outcome.score for outcome, _ in episodes] == [1, 1, 1]
    transcript = episodes[0][1]
    assert "Read README.md first" in transcript.messages[-1]["content"]
    assert list(transcript.steps[0].new_code.values()) == [
        TaskLoader().get_task(SALTED_ID).reference_actions[0]["fixed_code"]
    ]
    report = invoke_cli("report", "results.db").stdout
    assert ("Per solved task" in report, "steps" in report) == (True, False)


def test_keys_are_not_stored_and_output_is_bounded(monkeypatch, tmp_path):
    monkeypatch.setenv("MODEL_API_KEY", "key-from-the-environment")
    command = f"KEY=key-from-the-command true; yes | head -c {3 * MAX_OUTPUT_BYTES}; echo $MODEL_API_KEY"
    assert evaluate_command(command).exit_code == 0
    [(outcome, transcript)] = read_episodes("results.db")
    output = transcript.messages[-1]["content"]
    assert (outcome.score, output.endswith("y\n[hidden]\n"), "bytes omitted" in output[:50]) == (0, True, True)
    assert len(output) < MAX_OUTPUT_BYTES + 50
    assert b"key-from" not in (tmp_path / "results.db").read_bytes()


def test_timeout_ends_child_processes_and_grades_the_edits(tmp_path):
    pid_path = tmp_path / "pids"
    children = f"sleep 600 & echo $! >> {pid_path}; setsid sleep 600 & echo $! >> {pid_path}"
    assert evaluate_command(f"trap '' TERM; {build_fix_command()}; {children}; wait", "--timeout", 1).exit_code == 0
    [(outcome, transcript)] = read_episodes("results.db")
    assert (outcome.score, transcript.steps[0].result) == (1, "The command timed out after 1 seconds.")
    pids = list(map(int, pid_path.read_text().split()))
    assert len(pids) == 2
    wait_until(lambda: not any(map(is_running, pids)))


def test_command_cannot_see_the_salt_and_ends_when_eval_is_killed(tmp_path):
    environment_path = tmp_path / "environment"
    pid_path = tmp_path / "pid"
    command = f"{{ env; cat /proc/$PPID/environ; }} > {environment_path}; echo $$ > {pid_path}; exec sleep 600"
    arguments = [*CLI, "eval", "--command", command, "--tasks", SALTED_ID]
    with subprocess.Popen(arguments, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        try:
            wait_until(lambda: pid_path.exists() and pid_path.read_text())
        finally:
            process.kill()
    environment = environment_path.read_bytes()
    assert b"PIPELINE_DOCTOR_SALT=\0" in environment
    assert SALT.encode() not in environment
    wait_until(lambda: not is_running(int(pid_path.read_text())))


def test_failure_is_unscored_unless_a_stage_changed():
    assert evaluate_command("echo no credit; exit 3").exit_code == 1
    [(outcome, _)] = read_episodes("results.db")
    assert (outcome.score, "status 3" in outcome.error, "no credit" in outcome.error) == (None, True, True)
    assert evaluate_command(f"{build_fix_command()}; exit 3").exit_code == 0
    assert read_episodes("results.db", run_id=2)[0][0].solved
    assert "give absolute paths" in evaluate_command("./absent-agent").stderr


def test_false_alarm_is_solved_only_by_a_successful_exit_with_a_working_pipeline(tmp_path):
    tier_path = tmp_path / "tiers.yaml"
    tier_path.write_text("healthy: {stage_count: 2, fault_count: 1, max_steps: 10, false_alarm_rate: 1}")
    scores = []
    for run_id, command in enumerate(["true", "sleep 600", "rm -r stages"], 1):
        result = evaluate_command(command, "--tiers", tier_path, "--timeout", 1, task_id="train-healthy-0")
        assert result.exit_code == 0, result.stderr
        scores.append(read_episodes("results.db", run_id)[0][0].score)
    assert scores == [1, 0, 0]


def test_tasks_with_a_computable_solution_are_refused(monkeypatch, tmp_path):
    assert "does not change the named task" in evaluate_command("true", task_id=TASK_ID).stderr
    monkeypatch.delenv("PIPELINE_DOCTOR_SALT")
    assert "set PIPELINE_DOCTOR_SALT" in evaluate_command("true").stderr
    assert not any(tmp_path.iterdir())


def test_mcp_writes_the_grade_before_its_last_reply(tmp_path):
    grade_path = tmp_path / "grade.json"
    arguments = ["mcp", "--task", TASK_ID, "--grade-file", grade_path]
    client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen([*CLI, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def send_request(method, parameters):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())["result"]

        send_request("initialize", client)
        send_request("tools/call", {"name": "add_comment", "arguments": {"comment": "No fault found."}})
        assert not grade_path.exists()
        grade = send_request("tools/call", {"name": "finish"})["structuredContent"]["grade"]
        assert json.loads(grade_path.read_text()) == grade
        assert send_request("tools/call", {"name": "finish"})["structuredContent"]["done"]
    assert process.returncode == 0
    assert "already exists" in invoke_cli(*arguments).stderr
