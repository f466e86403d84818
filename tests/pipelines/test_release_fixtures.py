"""Pipeline directories of release 1 (commit 6a7bd39) still load completely and give the same results.

The release wrote `scaffold` with `init` and `exported` with `export`. `all_keys` is hand-written and uses every
version 1 key. `expected.json` holds the fingerprint, row counts and `run --csv` output that the release gave for each.
"""

import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from pipeline_doctor.cli.main import app
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint
from pipeline_doctor.tasks.custom.source_data import read_batches

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "release_1" / "pipelines"
EXPECTED = json.loads((FIXTURE_DIRECTORY / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_fingerprint_and_row_counts_match_the_release(name):
    """The fingerprint covers every loaded field, and results files store it."""
    pipeline = load_pipeline(FIXTURE_DIRECTORY / name)
    assert compute_fingerprint(pipeline) == EXPECTED[name]["fingerprint"]
    row_counts = [{source: len(table) for source, table in batch.items()} for batch in read_batches(pipeline)]
    assert row_counts == EXPECTED[name]["row_counts"]


@pytest.mark.parametrize("name", ["scaffold", "all_keys"])
def test_published_tables_match_the_release(name):
    result = CliRunner().invoke(app, ["run", str(FIXTURE_DIRECTORY / name), "--csv"])
    assert (result.exit_code, result.stdout.splitlines()) == (0, EXPECTED[name]["csv"])


def test_exported_task_still_fails_at_its_injected_fault():
    result = CliRunner().invoke(app, ["run", str(FIXTURE_DIRECTORY / "exported")])
    assert result.exit_code == 1
    assert "stage sales (stages/sales.py) failed. Line 5: KeyError" in result.stderr


def test_every_version_1_key_is_loaded():
    directory = FIXTURE_DIRECTORY / "all_keys"
    manifest = yaml.safe_load((directory / "pipeline.yaml").read_text())
    pipeline = load_pipeline(directory)
    for key in ("name", "description", "held_out", "parameters", "rules"):
        assert getattr(pipeline, key) == manifest[key]
    for key in ("sources", "outputs"):
        actual = {name: entry.model_dump(exclude_unset=True) for name, entry in getattr(pipeline, key).items()}
        assert actual == manifest[key]
    assert pipeline.split_by == {"orders": ["order_id"]}
    assert [(stage.id, stage.engine, stage.inputs, stage.rule_by_line) for stage in pipeline.stages] == [
        ("large_orders", "pandas", ("orders", "customers"), {1: "minimum_amount"}),
        ("revenue", "sql", ("large_orders", "targets"), {1: "tax"}),
    ]
    contract = pipeline.get_stage("large_orders").contract
    assert contract.model_dump(mode="json", exclude_unset=True) == manifest["stages"][1]["contract"]
    assert [(batch["orders"].path, batch["orders"].separator) for batch in pipeline.batches] == [
        ("data/february.csv", ";"),
        ("data/march.csv", "|"),
    ]
    assert read_batches(pipeline)[2]["orders"].slice(0, 2).to_pylist() == [
        {"order_id": "2000", "customer_id": "C0", "amount": 3014.5, "note": None},
        {"order_id": "2001", "customer_id": "C1", "amount": 1097.5, "note": "café"},
    ]
