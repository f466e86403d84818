"""The tutorial's project, imported from its committed manifest. dbt itself built `compiled/tables`."""

import json
import re
from pathlib import Path

import pytest
from pyarrow import csv

from pipeline_doctor import Environment
from pipeline_doctor.baseline.scripted_agents import run_scripted_agent
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.importers.dbt.model_files import map_stage_edit, read_import_record
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.tasks.custom.execution import load_runnable_pipeline, run_pipeline
from tests.baseline.mock_chat import invoke_cli

EXAMPLE_DIRECTORY = Path(__file__).resolve().parents[2] / "examples" / "dbt"
MANIFEST_PATH = EXAMPLE_DIRECTORY / "compiled" / "manifest.json"


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dbt") / "bike_share"
    result = invoke_cli("import", "dbt", MANIFEST_PATH, directory)
    assert result.exit_code == 0, result.output
    assert "Models imported: 28 of 28." in result.stdout
    assert "Tests not imported" not in result.stdout
    return directory


def test_the_manifest_matches_the_model_files():
    nodes = json.loads(MANIFEST_PATH.read_text())["nodes"].values()
    recorded = {node["original_file_path"]: node["raw_code"] for node in nodes if node["resource_type"] == "model"}
    paths = EXAMPLE_DIRECTORY.glob("models/**/*.sql")
    assert recorded == {path.relative_to(EXAMPLE_DIRECTORY).as_posix(): path.read_text().strip() for path in paths}


def test_the_pipeline_gives_the_tables_that_dbt_built(directory):
    stages = run_pipeline(load_runnable_pipeline(directory)).stages
    assert [name for name, stage in stages.items() if stage.error or stage.contract_violations] == []
    expected_tables = {path.stem: csv.read_csv(path) for path in EXAMPLE_DIRECTORY.glob("compiled/tables/*.csv")}
    assert expected_tables.keys() == {name for name, stage in stages.items() if stage.table}
    assert [name for name, table in expected_tables.items() if not are_tables_equal(stages[name].table, table)] == []


def test_ephemeral_models_descriptions_and_tests_are_imported(directory):
    pipeline = load_pipeline(directory)
    stage = pipeline.get_stage("int_net_payments")
    assert stage.inputs == ("stg_payments", "int_refund_totals")
    assert stage.code.startswith("-- Successful payments, less their refunds.\nselect\n")
    assert pipeline.outputs["rpt_monthly_revenue"].columns["billed"] == "Fares and monthly fees."
    assert pipeline.sources["raw_riders"].key == ["rider_id"]
    assert pipeline.get_stage("stg_trips").contract.model_dump(exclude_defaults=True) == {
        "not_null": ["trip_id"],
        "unique_columns": ["trip_id"],
        "accepted_values": {"status": ["completed", "force_closed", "cancelled"]},
        "relationships": {"rider_id": "stg_riders.rider_id"},
    }


def test_an_edit_of_each_plain_model_changes_only_that_text(directory):
    models = read_import_record(directory).models
    assert {name for name, model in models.items() if model.unmappable_reason} == {
        "rpt_monthly_revenue",
        "rpt_payment_methods",
    }
    for stage in load_pipeline(directory).stages:
        if not models[stage.id].unmappable_reason:
            edit = map_stage_edit(directory, stage.id, stage.code, add_column(stage.code))
            assert edit.patched_text == add_column(edit.original_text) != edit.original_text


def add_column(code):
    return re.sub(r"(?m)^from ", "    , 1 as added\nfrom ", code, count=1)


def test_the_reference_solves_an_expert_task(directory):
    """`benchmarks.dbt_project` builds a task of each tier, which is too slow for a test."""
    with Environment([directory]) as env:
        assert run_scripted_agent(env, "reference", "bike_share-expert-1").solved
        assert len(env.task.faults) >= 4
