"""Harbor export. `scripts/harbor_local.py` runs exported tasks under Harbor itself."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version

import pytest

from tests.baseline.mock_chat import TASK_ID, invoke_cli

SALT = "a-private-test-salt"


def run_wheel(build_context, directory, *arguments):
    """Run the command of the wheel in `build_context`, in place of the installed package."""
    with zipfile.ZipFile(next(build_context.glob("*.whl"))) as archive:
        archive.extractall(directory)
    module_name = next(directory.glob("*/entry_points.txt")).read_text().split()[-1].partition(":")[0]
    command = [sys.executable, "-P", "-m", module_name, *arguments]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(directory)}, capture_output=True, text=True)


@pytest.fixture
def task_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("PIPELINE_DOCTOR_SALT", SALT)
    result = invoke_cli("export", "train", tmp_path / "split", "-n", 2, "--difficulty", "starter", "--format", "harbor")
    assert result.exit_code == 0, result.stderr
    assert sorted(path.name for path in (tmp_path / "split").iterdir()) == ["train-starter-0", "train-starter-1"]
    return tmp_path / "split" / "train-starter-0"


def test_agent_image_runs_the_repair_and_verifier_image_accepts_it(task_directory, tmp_path):
    config = tomllib.loads((task_directory / "task.toml").read_text())
    assert (config["verifier"]["environment_mode"], config["artifacts"]) == ("separate", ["/app/stages"])
    assert config["verifier"]["env"] == {"PIPELINE_DOCTOR_SALT": "${PIPELINE_DOCTOR_SALT}"}
    assert not any(SALT.encode() in path.read_bytes() for path in task_directory.rglob("*") if path.is_file())
    workspace = task_directory / "environment" / "workspace"
    shutil.copytree(task_directory / "solution" / "stages", workspace / "stages", dirs_exist_ok=True)
    result = run_wheel(task_directory / "environment", tmp_path / "agent", "run", workspace)
    assert result.returncode == 0, result.stderr
    result = run_wheel(task_directory / "tests", tmp_path / "verifier", "grade", "train-starter-0", workspace, "--json")
    assert json.loads(result.stdout)["solved"], result.stderr


def test_agent_wheel_pins_its_engines_and_has_no_answers(task_directory):
    with zipfile.ZipFile(next(task_directory.glob("environment/*.whl"))) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert all(f"Requires-Dist: {name}=={version(name)}\n" in metadata for name in ("pandas", "apsw", "tzdata"))
    pattern_parts = ("/stages/", "/synthesis/", "task.yaml", "recall_memory")
    assert [
        name for name in names if any(part in name for part in pattern_parts) and "/own/template/" not in name
    ] == []


def test_unsupported_tasks_are_refused(tmp_path):
    assert invoke_cli("init", tmp_path / "shop").exit_code == 0
    options = [tmp_path / "output", "--format", "harbor"]
    assert "unprotected data" in invoke_cli("export", TASK_ID, *options, "--pipeline", tmp_path / "shop").stderr
    assert "only repair tasks" in invoke_cli("export", "clean_easy", *options).stderr
    assert not (tmp_path / "output").exists()
