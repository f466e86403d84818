import json

import pytest
from typer.testing import CliRunner

from pipeline_doctor import Environment
from pipeline_doctor.cli.main import app
from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.custom.fault_coverage import StageCoverage, analyze_fault_coverage, count_fault_sets
from pipeline_doctor.tasks.repair.slots import list_slot_layouts
from pipeline_doctor.tasks.tiers import TIERS
from tests.tasks.custom.pipeline_directories import (
    CLEAN_CODE,
    TOTALS_CODE,
    generate_orders,
    write_pipeline,
    write_style_pipeline,
)


@pytest.mark.parametrize("style", ["chains", "helpers", "ctes"])
def test_each_coding_style_admits_eight_code_fault_kinds(tmp_path, style):
    report = analyze_fault_coverage(write_style_pipeline(style, tmp_path))
    assert sum(get_fault_kinds()[kind].target != "drift" for kind in report.kinds) >= 8
    assert all(tier.tasks for tier in report.tiers)


@pytest.mark.parametrize(
    ("file", "code", "cause"),
    [
        ("odd.py", "result = df.assign(loaded=pd.Timestamp.now())", "reads the clock"),
        ("odd.py", "from datetime import date\nresult = df.assign(year=date.today().year)", "reads the clock"),
        ("odd.py", "result = df.assign(day=pd.to_datetime('today').normalize())", "reads the clock"),
        ("odd.sql", "SELECT *, date('now') AS day FROM data", "reads the clock"),
        ("odd.sql", "SELECT *, CURRENT_DATE AS day FROM data", "reads the clock"),
        ("odd.py", "result = df.sample(frac=0.5)", "random values"),
        ("odd.py", "import random\nresult = df.assign(x=random.random())", "random values"),
        ("odd.py", "result = df.assign(x=np.random.default_rng().random())", "random values"),
        ("odd.sql", "SELECT * FROM data ORDER BY RANDOM() LIMIT 20", "random values"),
        ("odd.py", "result = df.sort_values('status').drop_duplicates('region')", "a tie"),
        ("odd.py", "x = 1\nresult = df['gone']", "raises on a slice of the data: Line 2: KeyError"),
        ("odd.py", "result = (", "SyntaxError"),
        ("odd.py", "result = pd.read_csv('orders.csv')", "raises"),
        ("odd.sql", "SELECT gone FROM data", "no such column"),
    ],
)
def test_rejection_names_the_stage_and_the_cause(tmp_path, file, code, cause):
    directory = write_pipeline(tmp_path, {"clean.py": CLEAN_CODE, file: code, "totals.sql": TOTALS_CODE})
    report = analyze_fault_coverage(directory)
    assert "stage odd " in report.problem
    assert cause in report.problem
    assert {(tier.tasks, tier.reason) for tier in report.tiers} == {(0, report.problem)}
    with Environment([directory]) as env, pytest.raises(NoSuchTask, match=cause):
        env.reset("shop-easy-0")


@pytest.mark.parametrize(
    "code",
    [
        "import time\nstart = time.time()\nresult = df\nprint(pd.Timestamp.now(), time.time() - start)",
        "from __future__ import annotations\nresult = df.sample(frac=1)",
        "result = df.assign(position=range(len(df)))",
    ],
)
def test_clock_or_row_order_that_does_not_affect_outputs_is_accepted(tmp_path, code):
    assert (
        load_custom_provider(write_pipeline(tmp_path, {"odd.py": code, "totals.sql": TOTALS_CODE})).rejection_reason
        == ""
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tables": {"orders": generate_orders(6)}}, "orders has 6 rows, and it takes at least 20"),
        ({"tables": {"orders": generate_orders(0)}}, "every source is empty"),
        ({"split_by": "region"}, "orders (split by region) has 3 groups"),
        ({"stages": {"none.py": "result = df[df.amount > 1000]"}}, "stage none publishes no rows"),
    ],
)
def test_too_little_data_is_reported(tmp_path, options, cause):
    result = CliRunner().invoke(app, ["check", str(write_pipeline(tmp_path, **options)), "--json"])
    assert result.exit_code == 3
    assert json.loads(result.stdout)["problem"].startswith(f"there is too little data: {cause}")


def test_check_reports_each_stage_and_tier_with_progress_on_stderr(tmp_path):
    stages = {"draft.py": "result = df", "copy.py": (["orders"], "result = df"), "same.py": "result = df"}
    result = CliRunner().invoke(app, ["check", str(write_pipeline(tmp_path, {**stages, "totals.sql": TOTALS_CODE}))])
    assert result.exit_code == 0
    assert "Trying faults: 1 of" in result.stderr
    for line in (
        "orders: split by order_id",
        "draft: not used",
        "same: no kind of fault matches its code",
        "sql_threshold_wrong",
        "easy: up to",
        "hard: none: its 3 faults need a stage each, and no kind of fault matches same",
        "expert: none: its 4 faults need a stage each",
    ):
        assert line in result.stdout


def test_check_reports_an_invalid_manifest(tmp_path):
    result = CliRunner().invoke(app, ["check", str(write_pipeline(tmp_path, outputs=["gone"]))])
    assert result.exit_code == 1
    assert "pipeline.yaml: outputs: unknown name 'gone'" in result.stderr


def test_tasks_are_counted_as_sets_of_faults_in_different_stages():
    stages = [
        StageCoverage(stage_id="a", loud=["fill_removed", "column_renamed"], silent=["test_rows_included"]),
        StageCoverage(stage_id="b", loud=["dedup_removed"], silent=["sign_flipped", "filter_removed"]),
        StageCoverage(stage_id="c", silent=["integer_division"]),
    ]
    layouts = [list_slot_layouts(TIERS[name]) for name in ("easy", "medium", "hard", "expert")]
    assert [count_fault_sets(stages, tier_layouts) for tier_layouts in layouts] == [2, 3 + 1 + 1, 2, 0]
