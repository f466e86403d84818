"""A format 1 results file, and its `report --json`, both written by release 1.0 (commit 6a7bd39).

The expected values come from the fixtures and never from the current tasks, so they hold for every task version.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from pipeline_doctor.baseline.results import Results
from pipeline_doctor.demo.history import EpisodeHistory
from pipeline_doctor.demo.views.graph import render_graph
from pipeline_doctor.demo.views.progress import render_timeline
from pipeline_doctor.schemas import Observation
from tests.baseline.mock_chat import TASK_ID, invoke_cli, read_episodes

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "release_1"
JSON_COLUMNS = {"settings", "fault_kinds", "fault_families", "opening", "steps", "messages", "tools"}


@pytest.fixture
def release_db(db):
    return shutil.copy(FIXTURE_DIRECTORY / "results.sqlite", db)


def read_table(path, table_name):
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute(f"SELECT * FROM {table_name} ORDER BY rowid").fetchall()
    return [
        {
            name: json.loads(value) if name in JSON_COLUMNS and isinstance(value, str) else value
            for name, value in dict(row).items()
        }
        for row in rows
    ]


def read_format_version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def assert_contains(actual, expected):
    """Assert equality, except that dictionaries in `actual` may have additional keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected


def test_every_stored_value_is_read_and_the_file_is_unchanged(release_db):
    with Results(release_db) as results:
        runs = results.list_runs()
        outcomes = sorted((row for run in runs for row in results.episodes(run.id)), key=lambda outcome: outcome.id)
        transcripts = [results.transcript(outcome.id) for outcome in outcomes]
    assert release_db.read_bytes() == (FIXTURE_DIRECTORY / "results.sqlite").read_bytes()
    assert read_format_version(release_db) == 1
    assert [outcome.score for outcome in outcomes] == [1, 1, 1, 1, 0, None]
    assert_contains([asdict(run) for run in runs], read_table(release_db, "runs"))
    for outcome, row in zip(outcomes, read_table(release_db, "episodes"), strict=True):
        assert_contains(asdict(outcome) | {"run_id": row["run_id"]}, row)
    for outcome, transcript, row in zip(outcomes, transcripts, read_table(release_db, "transcripts"), strict=True):
        assert_contains(asdict(transcript) | {"episode_id": outcome.id}, row)
        assert_contains(Observation.model_validate(transcript.opening).model_dump(mode="json"), row["opening"])


def test_report_matches_the_release_report(release_db):
    expected = json.loads((FIXTURE_DIRECTORY / "results_report.json").read_text())
    named_summary, train_summary, model_summary = json.loads(invoke_cli("report", release_db, "--json").stdout)["runs"]
    merged_summary, expected_model_summary = expected["runs"]
    assert_contains(model_summary, expected_model_summary)
    # The release merged the splits of a run.
    for summary in (named_summary, train_summary):
        assert_contains(summary["run"], merged_summary["run"])
        assert summary["solve_rate"]["value"] == merged_summary["solve_rate"]["value"]
    for name in ("tasks", "pipelines", "episodes", "unscored"):
        assert named_summary[name] + train_summary[name] == merged_summary[name]
    assert invoke_cli("report", release_db).stdout.count("Libraries: not recorded") == 3
    assert "Mean score: -0.500" in invoke_cli("report", release_db, "--compare", "reference", "mock-model").stdout


def test_export_writes_every_scored_episode(release_db, tmp_path):
    invoke_cli("report", release_db, "--export", tmp_path / "chats.jsonl")
    chats = [json.loads(line) for line in (tmp_path / "chats.jsonl").read_text().splitlines()]
    assert [chat["score"] for chat in chats] == [1, 1, 1, 1, 0]
    assert {chat["messages"][-1]["role"] for chat in chats} == {"assistant"}


def test_web_app_replays_every_episode(release_db):
    timelines = []
    for outcome, transcript in read_episodes(release_db, 1) + read_episodes(release_db, 2):
        history = EpisodeHistory.from_transcript(transcript, len(transcript.steps))
        timelines.append(str(render_timeline(history)))
        assert timelines[-1].count("<details") == outcome.steps
        assert str(render_graph(history)).count("data-pick") > len(history.initial_observation.pipeline_stages)
    assert "Sample:" in timelines[3], "a format 1 `inspect_data` result is shown as text"


def test_eval_upgrades_the_file_and_keeps_its_rows(release_db):
    original_rows = {name: read_table(release_db, name) for name in ("runs", "episodes", "transcripts")}
    assert (
        "Run 3: reference" in invoke_cli("eval", "--db", release_db, "--agent", "reference", "--tasks", TASK_ID).stdout
    )
    assert read_format_version(release_db) == 2
    assert {name: read_table(release_db, name)[:-1] for name in original_rows} == original_rows
