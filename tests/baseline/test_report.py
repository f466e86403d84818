import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import combinations, pairwise
from statistics import fmean, stdev
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from benchmarks.intervals import simulate_coverage
from pipeline_doctor import solution
from pipeline_doctor.baseline.estimates import (
    Estimate,
    compute_pass_all_k,
    compute_pass_at_k,
    estimate_difference,
    estimate_proportion,
)
from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, Transcript
from pipeline_doctor.baseline.results_writer import ResultsWriter
from tests.baseline.mock_chat import TASK_ID, find_history_error, invoke_cli

TASK_FIELDS = {
    "a": {"pipeline": "p", "difficulty": "easy", "fault_families": ["joins", "joins"]},
    "b": {"pipeline": "q", "difficulty": "hard", "fault_families": ["joins", "units"]},
    "c": {"pipeline": "q", "difficulty": "hard", "fault_families": []},
}


def write_run(db, name, **scores):
    with ResultsWriter(db) as writer:
        run = writer.get_or_create_run(name, {"agent": name})
        for task, group in scores.items():
            for repeat, score in enumerate(group):
                result = {
                    "score": score,
                    "solved": score == 1,
                    "reward": score or 0,
                    "error": "down" if score is None else "",
                }
                outcome = EpisodeOutcome(task, 0, repeat, steps=2, prompt_tokens=10, **result, **TASK_FIELDS[task])
                writer.add_episode(run, EpisodeResult(outcome, Transcript()))


def read_report(db, *arguments):
    return json.loads(invoke_cli("report", db, "--json", *arguments).stdout)


def test_summary_matches_manually_computed_values(db):
    write_run(db, "m", a=[1, 1, 1], b=[1, 0.5, 0], c=[0, None])
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("DROP TABLE transcripts")
    (run,) = read_report(db)["runs"]
    assert (run["tasks"], run["pipelines"], run["episodes"], run["unscored_causes"]) == (3, 2, 7, {"down": 1})
    assert (run["solve_rate"]["value"], run["mean_score"]["value"]) == approx((4 / 9, 0.5))
    passes = [(row["k"], row["tasks"], row["pass_at_k"]["value"], row["pass_all_k"]["value"]) for row in run["passes"]]
    assert passes == [approx(row) for row in [(1, 3, 4 / 9, 4 / 9), (2, 2, 5 / 6, 0.5), (3, 2, 1, 0.5)]]
    assert {tier: scores["mean_score"]["value"] for tier, scores in run["by_tier"].items()} == {"easy": 1, "hard": 0.25}
    assert {name: scores["tasks"] for name, scores in run["by_fault_family"].items()} == {
        "joins": 2,
        "units": 1,
        "false alarm": 1,
    }
    assert (run["mean_steps"], run["prompt_tokens"], run["equal_reward_groups"]) == (2, 70, 0.5)


def test_run_without_scores_has_no_estimates(db):
    write_run(db, "m", a=[None])
    assert read_report(db)["runs"][0]["mean_score"] == {"value": None, "low": None, "high": None}
    assert "0 scored, 1 unscored" in invoke_cli("report", db).stdout


def test_score_is_never_overwritten(db):
    for score in (None, 0.5, None, 1):
        write_run(db, "m", a=[score])
    (run,) = read_report(db)["runs"]
    assert (run["episodes"], run["unscored"], run["mean_score"]["value"]) == (1, 0, 0.5)


def test_comparison_uses_tasks_scored_by_both_runs(db):
    write_run(db, "old", a=[0, 1], b=[0.5], c=[1])
    write_run(db, "new", a=[1], b=[0.25], c=[None])
    actual = read_report(db, "--compare", "old", "new")
    assert [actual[name] for name in ("better", "worse", "same", "only_first", "only_second")] == [1, 1, 0, 1, 0]
    assert (actual["mean_score"]["value"], actual["solve_rate"]["value"]) == (0.125, 0.25)
    assert "-0.250" in invoke_cli("report", db, "--compare", 1, 2).stdout
    assert "1 ('old'), 2 ('new')" in invoke_cli("report", db, "--run", "newer").stderr


def test_run_name_is_escaped_in_the_terminal(db):
    write_run(db, "[/bold] :smile: \x1b[2J", a=[1])
    assert "[/bold] :smile: \\x1b[2J" in invoke_cli("report", db).stdout


def test_report_creates_no_file_and_does_not_import_pandas(db):
    assert "no results file" in invoke_cli("report", db).stderr and not db.exists()
    modules = "sys, pipeline_doctor.cli.main, pipeline_doctor.baseline.report_format"
    code = f"import {modules}; print({{'pandas', 'openai'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_exported_chats_end_with_an_assistant_message(db, tmp_path):
    for agent in ("reference", "nothing"):
        invoke_cli("eval", "--db", db, "--agent", agent, "--tasks", TASK_ID)
    path = tmp_path / "chats.jsonl"
    assert read_report(db, "--export", path, "--min-score", 1) == {"exported": 1}
    chat = json.loads(path.read_text())
    assert [message["role"] for message in chat["messages"]][:3] == ["system", "user", "assistant"]
    assert find_history_error(chat["messages"][:-1]) is None
    (call,) = chat["messages"][-1]["tool_calls"]
    assert json.loads(call["function"]["arguments"])["fixed_code"] == solution(TASK_ID)[-1]["fixed_code"]
    assert call["function"]["name"] in [tool["function"]["name"] for tool in chat["tools"]]
    assert "already exists" in invoke_cli("report", db, "--export", db).stderr


@settings(derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=8), st.data())
def test_pass_estimators_equal_the_mean_over_all_samples(solved, data):
    k = data.draw(st.integers(1, len(solved)))
    draws = list(combinations(solved, k))
    assert compute_pass_at_k(k, len(solved), sum(solved)) == approx(fmean(map(any, draws)))
    assert compute_pass_all_k(k, len(solved), sum(solved)) == approx(fmean(map(all, draws)))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("pqr"), st.floats(0, 1)), min_size=1))
def test_interval_contains_the_estimate_and_requires_two_pipelines(sample):
    actual = estimate_proportion(sample)
    if len(dict(sample)) == 1:
        assert actual == Estimate(approx(fmean(value for _, value in sample)))
    else:
        assert 0 <= actual.low <= actual.value <= actual.high <= 1 and actual.low < actual.high


@pytest.mark.parametrize("pipeline_count", [4, 20])
@pytest.mark.parametrize("solve_rate", [0.5, 0.95])
def test_interval_coverage_with_heterogeneous_pipelines(pipeline_count, solve_rate):
    coverages = simulate_coverage(
        pipeline_count=pipeline_count, correlation=0.2, mean_task_count=50, solve_rate=solve_rate, trial_count=4000
    )
    assert 0.95 <= min(coverages) <= 0.995


@pytest.mark.parametrize("pipeline_count", [4, 20])
@pytest.mark.parametrize("are_failures_in_one_pipeline", [False, True])
def test_one_more_failure_moves_intervals_slightly(pipeline_count, are_failures_in_one_pipeline):
    pipelines = [str(index % pipeline_count) for index in range(2000)]
    if are_failures_in_one_pipeline:
        pipelines.sort()
    samples = [[(name, float(index >= count)) for index, name in enumerate(pipelines)] for count in range(12)]
    proportions = list(map(estimate_proportion, samples))
    differences = [estimate_difference((name, value - 1) for name, value in sample) for sample in samples]
    for estimates in (proportions, differences):
        assert all(0 < before.low - after.low < 0.006 for before, after in pairwise(estimates))


def write_episodes(db, name, *rows):
    with ResultsWriter(db) as writer:
        run = writer.get_or_create_run(name, {"agent": name})
        for repeat, (task_id, score, steps, tokens) in enumerate(rows):
            usage = {"steps": steps, "prompt_tokens": tokens - 100, "completion_tokens": 100, "seconds": steps * 2}
            outcome = EpisodeOutcome(task_id, 0, repeat, pipeline=task_id, score=score, solved=score == 1, **usage)
            writer.add_episode(run, EpisodeResult(outcome, Transcript()))


def test_budget_curves_and_cost_match_manually_computed_values(db):
    write_episodes(db, "m", ("a", 1, 2, 1000), ("a", 0, 10, 5000), ("b", 1, 6, 1900), ("c", None, 9, 9000))
    (run,) = read_report(db, "--input-price", 2, "--output-price", 10)["runs"]
    step_curve, token_curve = (
        {point["budget"]: point["solve_rate"]["value"] for point in run[name]}
        for name in ("step_budgets", "token_budgets")
    )
    assert step_curve == {2: 0.25, 3: 0.25, 5: 0.25, 7: 0.75}
    assert token_curve == {1000: 0.25, 1500: 0.25, 2000: 0.75}
    assert run["step_budgets"][-1]["solve_rate"] == run["solve_rate"]
    assert run["solved_task_cost"] == approx(
        {"steps": 8, "prompt_tokens": 4700 / 1.5, "completion_tokens": 200 / 1.5, "seconds": 16, "price": 0.0076}
    )
    assert "Per solved task: 8.0 steps, 3,133 tokens in" in invoke_cli("report", db).stdout


def test_splits_are_never_merged(db):
    write_episodes(db, "old", ("train-easy-0", 1, 1, 200), ("test-easy-0", 0, 1, 200), ("my-shop-easy-0", None, 1, 200))
    write_episodes(db, "new", ("train-easy-0", 0, 1, 200), ("test-easy-0", 1, 1, 200))
    rows = [(run["split"], run["solve_rate"]["value"], run["unscored"]) for run in read_report(db, "--run", 1)["runs"]]
    assert rows == [("my-shop", None, 1), ("test", 0, 0), ("train", 1, 0)]
    comparison = read_report(db, "--compare", "old", "new")
    assert comparison["solve_rate"]["value"] is None
    assert {name: row["solve_rate"]["value"] for name, row in comparison["by_split"].items()} == {
        "test": 1,
        "train": -1,
    }


def test_plot_is_an_svg_with_a_row_for_each_split(db, tmp_path):
    path = tmp_path / "budgets.svg"
    write_episodes(db, "<script>", ("train-easy-0", 0, 1, 200))
    assert "no solved episode" in invoke_cli("report", db, "--plot", path).stderr and not path.exists()
    write_episodes(db, "<script>", ("train-easy-1", 1, 3, 900), ("test-easy-0", 1, 2, 400))
    invoke_cli("report", db, "--plot", path)
    texts = set(ElementTree.parse(path).getroot().itertext())
    assert texts >= {"train", "test", "Step budget", "Token budget", "1: <script>"}
    assert "already exists" in invoke_cli("report", db, "--plot", path).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input-price", 1], "together"),
        (["--input-price", "nan", "--output-price", 1], "input_price must be finite"),
        (["--plot", "a.png"], ".svg"),
    ],
)
def test_invalid_report_option_is_rejected(db, arguments, message):
    assert message in invoke_cli("report", db, *arguments).stderr


@pytest.mark.parametrize(("pipeline_count", "critical_value"), [(10, 2.262), (30, 2.045), (100, 1.984)])
def test_difference_interval_matches_the_published_t_table(pipeline_count, critical_value):
    values = [0.9, -0.9] * (pipeline_count // 2)
    estimate = estimate_difference((str(index), value) for index, value in enumerate(values))
    assert estimate.high / (stdev(values) / pipeline_count**0.5) == approx(critical_value, abs=5e-4)
