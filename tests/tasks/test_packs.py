import shutil
import sqlite3
from contextlib import closing

import pytest
import yaml
from typer.testing import CliRunner

from pipeline_doctor import Environment
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.cli.main import app
from pipeline_doctor.errors import PackError
from pipeline_doctor.integrations import pack_builder
from pipeline_doctor.sandbox import runner
from pipeline_doctor.tasks import cache
from pipeline_doctor.tasks.cache import TaskLoader
from tests.server.calls import create_test_client, expect_ok
from tests.tasks.custom.pipeline_directories import write_pipeline

SMALL_TIER = {"stage_count": 3, "fault_count": 1, "pipeline_source": "synthesized"}
TIERS = {
    "shared": SMALL_TIER | {"stage_count": 2, "fault_count": 2, "evidence": "reference"},
    "totals": SMALL_TIER | {"evidence": "totals"},
    "healthy": SMALL_TIER | {"false_alarm_rate": 1},
}
CLEAN_CODE = """\
from text import normalize

paid = df[normalize(df["status"]) == "paid"]
result = paid[paid["amount"] > 10].assign(year=pd.Timestamp.now().year)
result["region"] = result["region"].astype(object)  # The output cache cannot store this dtype.
"""


def invoke_cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def build_starter_pack(path, task_count, worker_count=1):
    arguments = ["--split", "train", "--difficulty", "starter", "-n", task_count, "--workers", worker_count]
    return invoke_cli("build", *arguments, "--output", path)


def execute_sql(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def forbid_building(monkeypatch):
    monkeypatch.setattr(cache, "_build_split_task", None)
    monkeypatch.setattr(cache, "build_generated_task", None)


@pytest.fixture(scope="module")
def starter_pack(tmp_path_factory):
    path = tmp_path_factory.mktemp("packs") / "starter?.pack"
    assert build_starter_pack(path, 2).exit_code == 0
    return path


@pytest.fixture
def pack_path(starter_pack, tmp_path):
    return shutil.copy(starter_pack, tmp_path / "copy.pack")


def list_actions(task):
    """Read every table, submit each partial repair, and end with the reference repair."""
    table_names = [*task.visible_tables, *(stage.id for stage in task.stages)]
    partial_repairs = [
        {"action_type": "submit_fix", "stage_id": stage_id, "fixed_code": code}
        for stage_id, variants in task.grader.stage_variants.items()
        for code in variants.values()
        if code != variants[max(variants, key=len)]
    ]
    return [
        *({"action_type": "inspect_data", "stage_id": name} for name in table_names[-4:]),
        {"action_type": "query", "engine": "sql", "code": f"SELECT * FROM {list(task.visible_tables)[-1]}"},
        {"action_type": "read_stages", "stage_ids": [task.stages[0].id]},
        {"action_type": "compare_reference"},
        *partial_repairs,
        *task.build_solution("live"),
    ]


def compare_episodes(tmp_path, monkeypatch, task_id, pipelines=()):
    """Assert that a built and a packed episode are equal, and return the packed task and the rewards."""
    tier_file = tmp_path / "tiers.yaml"
    tier_file.write_text(yaml.safe_dump(TIERS))
    path = tmp_path / "tasks.pack"
    split, difficulty, index = task_id.split("-")
    arguments = ["--split", split, "--difficulty", difficulty, "-n", int(index) + 1, "--workers", 1]
    arguments += ["--tiers", tier_file, "--output", path]
    result = invoke_cli("build", *arguments, *(f"--pipeline={directory}" for directory in pipelines))
    assert result.exit_code == 0, result.output
    with Environment(pipelines, tiers=TIERS) as built, Environment(pipelines, tiers=TIERS, pack=path) as packed:
        output_cache = built.tasks.get_task(task_id).output_cache
        output_cache.entries.clear()  # `build` filled it, and the expected episode must compute every table.
        output_cache.results.clear()
        expected_observation = built.reset(task_id, feedback="live")
        forbid_building(monkeypatch)
        with monkeypatch.context() as patch:
            patch.setattr(runner, "WorkerProcess", None)
            assert packed.reset(task_id, feedback="live") == expected_observation
        assert packed.task.stages == built.task.stages
        assert packed.task.build_solution() == built.task.build_solution()
        rewards = []
        for action in list_actions(built.task):
            step_result = packed.step(action)
            assert step_result == built.step(action)
            rewards.append(step_result[1])
        assert packed.grade().solved
        return packed.task, rewards


def test_an_episode_with_a_reference_run_and_two_faults_in_a_stage_is_unchanged(tmp_path, monkeypatch):
    tasks = (TaskLoader(tiers=TIERS).get_task(f"train-shared-{index}") for index in range(30))
    task_id = next(task.id for task in tasks if task.faults[0].stage_id == task.faults[1].stage_id)
    task, rewards = compare_episodes(tmp_path, monkeypatch, task_id)
    assert task.evidence.kind == "reference" and task.evidence.published_tables
    assert len({fault.stage_id for fault in task.faults}) < len(task.faults)
    assert any(0 < reward < 1 for reward in rewards)


def test_an_episode_with_totals_is_unchanged(tmp_path, monkeypatch):
    task, _ = compare_episodes(tmp_path, monkeypatch, "train-totals-0")
    assert task.evidence.kind == "totals"


def test_a_false_alarm_is_unchanged(tmp_path, monkeypatch):
    task, _ = compare_episodes(tmp_path, monkeypatch, "train-healthy-0")
    assert task.is_false_alarm


def test_an_episode_with_a_frozen_clock_and_a_helper_module_is_unchanged(tmp_path, monkeypatch):
    stages = {"clean.py": CLEAN_CODE, "totals.sql": "SELECT region, year, sum(amount) AS total FROM data GROUP BY 1, 2"}
    directory = write_pipeline(tmp_path / "shop", stages, as_of="1999-03-31 06:00:00")
    (directory / "text.py").write_text("def normalize(values):\n    return values.str.lower()\n")
    task, _ = compare_episodes(tmp_path, monkeypatch, "shop-easy-0", [directory])
    assert task.stages[0].as_of.year == 1999 and list(task.stages[0].modules) == ["text.py"]
    (directory / "text.py").write_text("def normalize(values):\n    return values.str.casefold()\n")
    with pytest.raises(PackError, match="pipeline shop is sha256"):
        Environment([directory], pack=tmp_path / "tasks.pack")


def test_an_interrupted_build_resumes_in_parallel(tmp_path, monkeypatch, starter_pack):
    path = tmp_path / "tasks.pack"
    encode_task = pack_builder.encode_task

    def interrupt_second_task(task):
        if task.id.endswith("-1"):
            raise KeyboardInterrupt
        return encode_task(task)

    with monkeypatch.context() as patch:
        patch.setattr(pack_builder, "encode_task", interrupt_second_task)
        assert build_starter_pack(path, 3).exit_code == 130
    assert build_starter_pack(path, 3, worker_count=2).stdout == f"Built 2 tasks; {path} already held 1.\n"
    assert path.stat().st_mode & 0o777 == 0o600
    forbid_building(monkeypatch)
    with Environment(pack=path) as actual, Environment(pack=starter_pack) as expected:
        assert actual.reset("train-starter-1") == expected.reset("train-starter-1")


def test_a_task_that_cannot_be_built_fails_the_command(tmp_path):
    tier_file = tmp_path / "tiers.yaml"
    tier_file.write_text("easy: {pipeline_source: library}\nmedium: {stage_count: 2, fault_count: 1}")
    path = tmp_path / "tasks.pack"
    result = invoke_cli("build", "--split", "train", "-n", 2, "--tiers", tier_file, "--workers", 1, "--output", path)
    assert result.exit_code == 1 and "1 of 2 tasks cannot be built" in result.stderr
    assert execute_sql(path, "SELECT task_id FROM tasks") == [("train-medium-0",)]


def test_a_task_outside_the_pack_is_built(starter_pack, env):
    with Environment(pack=starter_pack) as packed:
        assert packed.reset("train-starter-0", seed=1) == env.reset("train-starter-0", seed=1)


def test_serve_and_eval_load_from_a_read_only_pack(pack_path, tmp_path, monkeypatch):
    pack_path.chmod(0o400)
    forbid_building(monkeypatch)
    with create_test_client(tmp_path, pack=pack_path) as http:
        assert expect_ok(http.post("/reset", json={"task_id": "train-starter-0"}))["observation"]["ticket"]
    arguments = ["--tasks", "train-starter-1", "--agent", "reference", "--db", tmp_path / "results.db"]
    assert invoke_cli("eval", *arguments, "--pack", pack_path).exit_code == 0
    with Results(tmp_path / "results.db") as results:
        assert [outcome.score for outcome in results.episodes(1)] == [1]


def test_stage_code_cannot_read_the_pack(starter_pack):
    code = f"print(pd.read_csv({str(starter_pack)!r}, encoding='latin-1', nrows=0))"
    with Environment(pack=starter_pack) as env:
        env.reset("train-starter-0")
        observation = env.step({"action_type": "query", "engine": "pandas", "code": code})[0]
    assert observation.last_action_error and "SQLite format" not in observation.last_action_result


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"salt": "private"}, "salt is sha256:\\w+, not empty"),
        ({"rows": 500}, "rows is 500, not 1000"),
        ({"tiers": {"starter": SMALL_TIER}}, "tier starter is sha256"),
    ],
)
def test_other_settings_are_rejected(starter_pack, options, message):
    with pytest.raises(PackError, match=message):
        Environment(pack=starter_pack, **options)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("UPDATE settings SET value = '0' WHERE name = 'task version'", r"task version is \d+, not 0"),
        ("UPDATE settings SET value = '0.1' WHERE name = 'pandas version'", "pandas version is .*, not 0.1"),
        ("PRAGMA user_version = 99", "task pack format 99, newer than"),
        ("PRAGMA application_id = 7", "another kind of database"),
        ("UPDATE tasks SET record = substr(record, 1, 500)", "damaged at task train-starter-0"),
        ("UPDATE tasks SET record = (SELECT record FROM tasks WHERE task_id = 'train-starter-1')", "damaged at task"),
    ],
)
def test_an_incompatible_or_damaged_pack_is_rejected(pack_path, sql, message):
    execute_sql(pack_path, sql)
    with pytest.raises(PackError, match=message):
        Environment(pack=pack_path).reset("train-starter-0")


def test_a_flipped_bit_never_gives_a_task(pack_path):
    ((record,),) = execute_sql(pack_path, "SELECT record FROM tasks WHERE task_id = 'train-starter-0'")
    task_loader = TaskLoader(pack=pack_path)
    for index in range(100, len(record), len(record) // 10):
        damaged_record = bytearray(record)
        damaged_record[index] ^= 1
        execute_sql(pack_path, "UPDATE tasks SET record = ?", bytes(damaged_record))
        with pytest.raises(PackError, match="damaged"):
            task_loader.get_task("train-starter-0")


def test_another_file_is_neither_read_nor_overwritten(pack_path, tmp_path):
    with pytest.raises(PackError, match="is not a file"):
        Environment(pack=tmp_path / "missing.pack")
    for content in (b"id,amount\n" * 100, pack_path.read_bytes()[:40_000]):
        pack_path.write_bytes(content)
        with pytest.raises(PackError, match="cannot be used as a task pack"):
            Environment(pack=pack_path)
        assert build_starter_pack(pack_path, 1).exit_code == 1
        assert pack_path.read_bytes() == content
