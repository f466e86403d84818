"""The `export`, `query`, `compare` and `grade` commands on workspaces."""

import json
import os
import shutil

import pytest

from pipeline_doctor import Environment, solution
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES
from tests.baseline.mock_chat import TASK_ID, invoke_cli

[FIX] = solution(TASK_ID)
STAGE_PATH = f"stages/{FIX['stage_id']}.py"


@pytest.fixture
def workspace(tmp_path):
    assert invoke_cli("export", TASK_ID, tmp_path / "workspace").exit_code == 0
    return tmp_path / "workspace"


def grade_directory(directory, *options, task_id=TASK_ID):
    result = invoke_cli("grade", task_id, directory, "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout), result.stderr


def write_tier_file(directory, **fields):
    path = directory / "tiers.yaml"
    path.write_text(json.dumps({"small": {"stage_count": 4, "fault_count": 1, "max_steps": 20} | fields}))
    return path


def test_grade_equals_that_of_an_episode(workspace, env):
    assert grade_directory(workspace)[0]["score"] == 0
    (workspace / STAGE_PATH).write_text("\ufeff" + FIX["fixed_code"], newline="\r\n")
    env.reset(TASK_ID)
    assert grade_directory(workspace) == (env.step(FIX)[3]["grade"], "")
    assert invoke_cli("grade", TASK_ID, workspace).stdout.endswith("Score 1.000: solved.\n")


def test_only_stage_files_affect_the_grade(workspace):
    (workspace / "stages/other.py").write_text(FIX["fixed_code"])
    manifest_path = workspace / "pipeline.yaml"
    manifest_path.write_text(manifest_path.read_text().replace(STAGE_PATH, "stages/other.py"))
    assert grade_directory(workspace)[0]["score"] == 0
    (workspace / STAGE_PATH).write_text(FIX["fixed_code"])
    shutil.rmtree(workspace / "data")
    for name in ("pipeline.yaml", "workspace.json"):
        (workspace / name).unlink()
        os.mkfifo(workspace / name)
    assert grade_directory(workspace)[0]["solved"]


def create_sparse_file(path, _):
    with path.open("wb") as file:
        file.truncate(1 << 36)


def link_parent_directory(path, correct_path):
    path.parent.rename(correct_path.with_name("moved"))
    path.parent.symlink_to(correct_path.with_name("moved"))
    shutil.copy(correct_path, path)


REJECTED_FILES = {
    "missing": lambda path, _: None,
    "symlink": lambda path, correct_path: path.symlink_to(correct_path),
    "symlinked_parent": link_parent_directory,
    "fifo": lambda path, _: os.mkfifo(path),
    "directory": lambda path, _: path.mkdir(),
    "sparse": create_sparse_file,
    "oversized": lambda path, _: path.write_text(FIX["fixed_code"].ljust(MAX_STAGE_BYTES + 1, "\n")),
    "not_utf8": lambda path, correct_path: path.write_bytes(correct_path.read_bytes() + b"\n# \xff"),
}


@pytest.mark.parametrize("create_file", REJECTED_FILES.values(), ids=REJECTED_FILES)
def test_rejected_file_is_a_failing_stage(workspace, tmp_path, create_file):
    correct_path = tmp_path / "correct.py"
    correct_path.write_text(FIX["fixed_code"])
    (workspace / STAGE_PATH).unlink()
    create_file(workspace / STAGE_PATH, correct_path)
    grade, warnings = grade_directory(workspace)
    assert grade["score"] == 0
    assert f"{STAGE_PATH} is graded as a failing stage" in warnings


def test_graded_code_runs_in_the_sandbox(workspace, tmp_path):
    canary_path = tmp_path / "canary.csv"
    (workspace / STAGE_PATH).write_text(f"df.to_csv({str(canary_path)!r})\n{FIX['fixed_code']}")
    assert not grade_directory(workspace)[0]["solved"]
    assert not canary_path.exists()


def test_wrong_arguments_are_errors_and_not_scores(workspace, tmp_path):
    assert "is not of task 'train-starter-0'" in invoke_cli("grade", "train-starter-0", workspace).stderr
    assert "there is no directory" in invoke_cli("grade", TASK_ID, tmp_path / "absent").stderr
    assert "only repair tasks" in invoke_cli("grade", "clean_easy", tmp_path).stderr
    assert "give its name and -n" in invoke_cli("export", "train", tmp_path / "split").stderr


def test_query_reads_sources_and_stage_outputs(workspace):
    (workspace / STAGE_PATH).write_text(FIX["fixed_code"])
    code = f"print(len(orders), {FIX['stage_id']}['revenue'].dtype)"
    with Environment() as env:
        row_count = env.reset(TASK_ID).tables["orders"].row_count
    assert invoke_cli("query", workspace, code, "--engine", "pandas").stdout == f"{row_count} float64\n"
    result = invoke_cli("query", workspace, "SELECT * FROM absent")
    assert (result.exit_code, "no such table" in result.stderr) == (1, True)
    assert "has no reference run" in invoke_cli("compare", workspace).stderr


@pytest.mark.parametrize(("evidence", "max_sources"), [("reference", 50), ("totals", 1)])
def test_compare_equals_the_action_before_and_after_the_repair(tmp_path, monkeypatch, evidence, max_sources):
    monkeypatch.setattr("pipeline_doctor.tasks.export.MAX_SOURCES", max_sources)
    tier_path = write_tier_file(tmp_path, evidence=evidence)
    workspace = tmp_path / "workspace"
    assert invoke_cli("export", "train-small-0", workspace, "--tiers", tier_path).exit_code == 0
    stage_paths = load_pipeline(workspace).stage_paths
    outputs = []
    with Environment(tiers=tier_path) as env:
        env.reset("train-small-0", feedback="final")
        assert {path.stem for path in (workspace / "data").iterdir()} == set(env.task.visible_tables)
        assert (set(load_pipeline(workspace).sources) == set(env.task.sources)) == (max_sources == 1)
        for fixes in ((), env.task.reference_actions):
            for fix in fixes:
                assert fix["fixed_code"] not in (workspace / stage_paths[fix["stage_id"]]).read_text()
                (workspace / stage_paths[fix["stage_id"]]).write_text(fix["fixed_code"])
                env.step(fix)
            outputs.append(invoke_cli("compare", workspace).stdout)
            assert outputs[-1] == env.step({"action_type": "compare_reference"})[0].last_action_result + "\n"
    assert outputs[0] != outputs[1]
    assert grade_directory(workspace, "--tiers", tier_path, task_id="train-small-0")[0]["solved"]
