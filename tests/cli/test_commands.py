"""The `tasks`, `solution`, `export`, `validate` and `demo` commands, and the built wheel."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from pipeline_doctor import solution
from pipeline_doctor.baseline import installation_checks
from pipeline_doctor.tasks.catalog import load_named_tasks
from tests.baseline.mock_chat import TASK_ID, invoke_cli

ROOT = Path(__file__).resolve().parents[2]


def test_tasks_lists_named_tasks_without_importing_pandas():
    script = "import sys, pipeline_doctor.cli.main as m; m.app(['tasks'], standalone_mode=False); print(*sys.modules)"
    output_tokens = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert set(load_named_tasks()) <= set(output_tokens)
    assert not {"pandas", "numpy", "openenv", "fastapi"} & set(output_tokens)


def test_tasks_and_solution_print_one_task():
    assert "## cast_revenue (pandas, reads orders): FAILING" in invoke_cli("tasks", TASK_ID).stdout
    assert json.loads(invoke_cli("solution", TASK_ID, "--seed", 2).stdout) == solution(TASK_ID, seed=2)


@pytest.mark.parametrize("command", ["tasks", "solution"])
def test_unknown_task_error_is_one_line_with_the_valid_ids(command):
    result = invoke_cli(command, "nope")
    assert (result.exit_code, result.stderr.count("\n"), TASK_ID in result.stderr) == (1, 1, True)


def test_export_is_runnable_omits_the_solution_and_does_not_overwrite(tmp_path):
    assert invoke_cli("export", TASK_ID, tmp_path).exit_code == 0
    assert "North" in invoke_cli("run", tmp_path).stdout
    assert "str.replace" not in "".join(file.read_text() for file in tmp_path.glob("stages/*"))
    assert "is not empty" in invoke_cli("export", TASK_ID, tmp_path).stderr


def test_validate_reports_success_and_failure(monkeypatch):
    monkeypatch.setattr(installation_checks, "load_named_tasks", lambda: [TASK_ID])
    result = invoke_cli("validate", "-n", 0)
    assert (result.exit_code, result.stdout.count("submitted code cannot")) == (0, 5)
    monkeypatch.setattr(installation_checks, "SHORTCUT_AGENTS", ["reference"])
    result = invoke_cli("validate", "-n", 0)
    assert (result.exit_code, "FAIL  shortcut reference" in result.stdout) == (1, True)


def test_demo_runs_from_a_built_wheel(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert (site / "pipeline_doctor/openenv.yaml").is_file()
    script = "import pipeline_doctor.cli.main as cli\nprint(cli.__file__)\ncli.app(['demo'])"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert output.startswith(str(site))
    assert "reward=1.0 done=True" in output
