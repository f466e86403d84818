"""`import incident` on real Git repositories."""

import subprocess

import pytest

from pipeline_doctor import Environment
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.env.own.scaffold import write_scaffold
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.tasks.custom.provider import CustomPipelineProvider
from tests.baseline.mock_chat import invoke_cli

JOIN_BUG = ("stages/sales.py", 'how="left"', 'how="inner"')
COUNT_BUG = ("stages/revenue.sql", "COUNT(DISTINCT customer_id)", "COUNT(customer_id)")


def run_git(repository, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", "-C", repository, *identity, *arguments], check=True, capture_output=True).stdout


def create_history(root, *bugs, ignored=""):
    """Commit the scaffold with each (path, fixed text, broken text) of `bugs`, and then without."""
    repository = root / "repository"
    write_scaffold(repository / "shop")
    (repository / ".gitignore").write_text(ignored)
    (repository / "shop" / "credentials.py").write_text("TOKEN = 'canary'\n")
    (repository / "shop" / "known_good.csv").write_text("month\n2025-01\n")
    manifest_path = repository / "shop" / "pipeline.yaml"
    manifest_path.write_text(manifest_path.read_text().replace("[revenue]", "{revenue: {expected: known_good.csv}}"))
    run_git(repository, "init")
    fixed_texts = {path: (repository / "shop" / path).read_text() for path, _, _ in bugs}
    for path, fixed, broken in bugs:
        assert fixed in fixed_texts[path]
        (repository / "shop" / path).write_text(fixed_texts[path].replace(fixed, broken))
    for _ in range(2):
        run_git(repository, "add", ".")
        run_git(repository, "commit", "--allow-empty", "--message", "commit")
        for path, text in fixed_texts.items():
            (repository / "shop" / path).write_text(text)
    return repository


def import_incident(repository, directory, broken="HEAD~1"):
    return invoke_cli("import", "incident", repository, directory, f"--broken={broken}", "--fixed", "HEAD")


def test_a_fix_becomes_tasks_with_the_fixed_code_as_reference(tmp_path):
    refactoring = ("stages/clean_orders.py", "df.drop_duplicates()", "df.drop_duplicates(keep='first')")
    repository = create_history(tmp_path, JOIN_BUG, COUNT_BUG, refactoring, ignored="orders.csv")
    (repository / "shop" / "stages" / "sales.py").write_text("uncommitted")
    status = run_git(repository, "status", "--porcelain")
    result = import_incident(repository, tmp_path / "incident")
    assert result.exit_code == 0, result.output
    assert run_git(repository, "status", "--porcelain") == status
    assert not (tmp_path / "incident" / "credentials.py").exists()
    name = load_pipeline(tmp_path / "incident").name
    assert f"{name}-easy-0" in result.stdout
    with Environment([tmp_path / "incident"]) as env:
        for task_id in (f"{name}-easy-0", f"{name}-expert-0"):
            env.reset(task_id)
            stage_code = {stage.id: stage.code for stage in env.task.stages}
            assert JOIN_BUG[2] in stage_code["sales"]
            assert [(fault.kind, fault.stage_id) for fault in env.task.faults] == [
                ("incident", "sales"),
                ("incident", "revenue"),
            ]
            env.step(env.task.reference_actions[0])
            assert not env.grade().solved
            assert run_scripted_agent(env, "reference", task_id).solved


@pytest.mark.parametrize(
    ("bugs", "broken", "message"),
    [
        ((), "HEAD~1", "the same code in every stage"),
        ((), "--output=x", "'--output=x' is not a commit"),
        ([("pipeline.yaml", "id: revenue", "id: income")], "HEAD~1", "adds or removes the stage"),
        ([("pipeline.yaml", "[sales]", "[clean_orders]")], "HEAD~1", "replaces an input of stage revenue"),
        ([("stages/sales.py", "sales = ", "import credentials\nsales = ")], "HEAD~1", "helper modules of stage sales"),
    ],
)
def test_a_fix_that_gives_no_task_is_refused(tmp_path, bugs, broken, message):
    result = import_incident(create_history(tmp_path, *bugs) / "shop", tmp_path / "incident", broken)
    assert result.exit_code == 1
    assert message in result.stderr
    assert list((tmp_path / "incident").glob("*")) == []


def test_a_fix_that_changes_no_published_table_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(CustomPipelineProvider, "max_attempts", 2)
    repository = create_history(tmp_path, ("stages/revenue.sql", "COUNT(*)", "COUNT(1)"))
    result = import_incident(repository, tmp_path / "incident")
    assert "no easy task: the broken and the fixed code publish the same tables" in result.stderr
    assert list((tmp_path / "incident").glob("*")) == []
