import json

import pytest
from typer.testing import CliRunner

from pipeline_doctor import Environment, TierConfig, solution
from pipeline_doctor.baseline.results import Results
from pipeline_doctor.cli.main import app
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.integrations.inspect_task import repair
from pipeline_doctor.integrations.trl import environment_factory, task_rows
from pipeline_doctor.tasks.catalog import compose_task_id, parse_task_id
from tests.server.calls import create_test_client, expect_error, expect_ok, make_comment, post_step, run_step

TINY = {"stage_count": 2, "fault_count": 1, "max_steps": 3}


def write_tier_file(directory, **fields):
    path = directory / "tiers.yaml"
    path.write_text(json.dumps({"version": 1, "tiny": TINY | fields}))
    return path


@pytest.mark.parametrize("name", ["tiny", "easy"])
def test_tier_contents_select_the_task(name):
    for max_steps in (3, 4):
        tiers = {name: TierConfig(**TINY | {"max_steps": max_steps})}
        with Environment(tiers=tiers) as env:
            observation = env.reset(f"train-{name}-0")
            assert (observation.max_steps, len(observation.pipeline_stages)) == (max_steps, 2)
            assert sum(env.step(action)[1] for action in solution(f"train-{name}-0", tiers=tiers)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my-tier: {}", "tier name 'my-tier'"),
        ("tiny: {stages: 3}", "tiny.stages"),
        ("tiny: {}\ntiny: {}", "given twice"),
        ("version: 2", "version must be 1"),
        ("[tiny]", "expected a mapping"),
    ],
)
def test_invalid_tier_file_is_rejected(tmp_path, text, message):
    (tmp_path / "tiers.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        Environment(tiers=tmp_path / "tiers.yaml")


def test_pipeline_name_may_contain_a_tier_name():
    parsed_id = parse_task_id("shop-easy-tiny-7", ["shop", "shop-easy"], ["easy", "tiny"])
    assert (parsed_id.collection, parsed_id.difficulty, parsed_id.index) == ("shop-easy", "tiny", 7)


def test_train_split_has_no_library_tasks():
    with pytest.raises(NoSuchTask, match="synthesised only"):
        solution("train-tiny-0", tiers={"tiny": TINY | {"pipeline_source": "library"}})


def test_index_is_drawn_reproducibly_only_with_a_seed():
    assert len({compose_task_id(None, "train", "easy", None) for _ in range(5)}) == 5
    assert len({compose_task_id(None, "train", "easy", None, seed) for seed in (0, 0, 1)}) == 2


def test_stored_session_keeps_its_drawn_id_and_rejects_a_changed_tier(tmp_path):
    with create_test_client(tmp_path, tiers=write_tier_file(tmp_path)) as http:
        assert expect_ok(http.get("/tasks"))["tiers"]["tiny"]["max_steps"] == 3
        listing = http.post("/pipeline_doctor/task", json={"split": "test", "difficulty": "tiny", "index": 5})
        assert expect_ok(listing)["task"] == {"task_id": "test-tiny-5"}
        response = expect_ok(http.post("/reset", json={"split": "train", "difficulty": "tiny"}))
    session_id = response["session_id"]
    # The prompt is the same with this field changed, so only the tier's digest can detect the change.
    with create_test_client(tmp_path, tiers=write_tier_file(tmp_path, false_alarm_rate=1e-12)) as http:
        assert "tiers" in expect_error(post_step(http, session_id, make_comment(1)), 409)
    with create_test_client(tmp_path, tiers=write_tier_file(tmp_path)) as http:
        steps = [run_step(http, session_id, make_comment(number)) for number in range(4)]
    assert steps[0]["observation"]["task_id"] == response["observation"]["task_id"]
    assert [step["info"].get("truncated") for step in steps] == [None, None, True, True]


def test_tiers_are_part_of_a_run_identity(tmp_path):
    results_path = tmp_path / "results.db"
    for max_steps in (3, 3, 4):
        tier_file = write_tier_file(tmp_path, max_steps=max_steps)
        arguments = (
            f"eval --agent reference --split train --difficulty tiny -n 1 --db {results_path} --tiers {tier_file}"
        )
        result = CliRunner().invoke(app, arguments.split())
        assert result.exit_code == 0, result.output
        assert "tiny" in result.output
    with Results(results_path) as results:
        assert [run.settings["tiers"]["tiny"]["max_steps"] for run in results.list_runs()] == [3, 4]
    result = CliRunner().invoke(app, ["report", str(results_path), "--compare", "1", "2"])
    assert "tiers.tiny" in result.output


def test_trainer_adapters_take_tiers():
    tiers = {"tiny": TINY}
    [row] = task_rows(n=1, difficulty="tiny", tiers=tiers)
    assert "Step 0 of 3." in environment_factory(tiers=tiers)().reset(**row)
    assert [sample.id for sample in repair(difficulty="tiny", n=1, tiers=tiers).dataset] == ["test-tiny-0"]
