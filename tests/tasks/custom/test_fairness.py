"""Users' pipelines that cannot be graded fairly are refused, and `check` says which stage and why."""

import numpy as np
import pytest

from pipeline_doctor.cli.coverage_format import format_coverage_report
from pipeline_doctor.faults.registry import get_fault_kinds
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.custom.fault_coverage import analyze_fault_coverage
from pipeline_doctor.tasks.custom.health_check import run_health_check
from pipeline_doctor.tasks.custom.provider import CustomPipelineProvider
from pipeline_doctor.tasks.errors import CandidateRejectedError
from tests.tasks.custom.pipeline_directories import generate_orders, write_pipeline

COUNTS_SQL = "SELECT product, COUNT(*) AS n FROM data GROUP BY product"
COUNTS_PANDAS = 'df.groupby("product", as_index=False).agg(n=("order_id", "size"))'
RANKED_SQL = "SELECT * FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC{}) AS rank FROM ({})) WHERE rank <= 9"


def get_rejection_reason(directory, stages, **manifest):
    products = np.random.default_rng(0).integers(60, size=300)
    orders = generate_orders().assign(product=[f"P{number:02}" for number in products], due="2100-01-01 00:00:00")
    pipeline = load_pipeline(write_pipeline(directory, stages, {"orders": orders}, **manifest))
    try:
        run_health_check(pipeline, [{"orders": create_source_node(orders)}], check_determinism=True)
    except CandidateRejectedError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("file", "tied_code", "untied_code"),
    [
        ("top.sql", f"{COUNTS_SQL} ORDER BY n DESC LIMIT 9", f"{COUNTS_SQL} ORDER BY n DESC, product LIMIT 9"),
        ("top.sql", RANKED_SQL.format("", COUNTS_SQL), RANKED_SQL.format(", product", COUNTS_SQL)),
        (
            "top.py",
            f'result = {COUNTS_PANDAS}.nlargest(9, "n")',
            f'result = {COUNTS_PANDAS}.sort_values(["n", "product"]).tail(9)',
        ),
    ],
)
def test_a_tie_among_aggregates_is_reported(tmp_path, file, tied_code, untied_code):
    assert "stage top depends on how a tie is broken" in get_rejection_reason(tmp_path / "tied", {file: tied_code})
    assert not get_rejection_reason(tmp_path / "untied", {file: untied_code})


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("open.sql", "SELECT order_id FROM data WHERE due >= datetime('n' || 'ow')"),
        ("open.py", 'result = df[pd.to_datetime(df["due"]) >= pd.to_datetime("today")]'),
    ],
)
def test_a_stage_that_reads_the_clock_needs_an_as_of_time(tmp_path, file, code):
    reason = get_rejection_reason(tmp_path / "live", {file: code})
    assert "stage open" in reason
    assert "reads the clock; set `as_of`" in reason
    assert not get_rejection_reason(tmp_path / "frozen", {file: code}, as_of="2025-06-01")


def test_check_explains_an_unpinned_constant_and_a_constant_table(tmp_path, monkeypatch):
    monkeypatch.setattr(CustomPipelineProvider, "max_attempts", 1)
    orders = generate_orders(1200).assign(amount=np.random.default_rng(0).integers(100, 300_000, 1200) / 100)
    stages = {
        "large.sql": (["orders"], "SELECT order_id FROM orders WHERE amount > 1475"),
        "regions.sql": (["orders"], "SELECT DISTINCT region FROM orders"),
    }
    write_pipeline(tmp_path, stages, {"orders": orders}, outputs=["large", "regions"])
    report = analyze_fault_coverage(tmp_path)
    large, regions = report.stages
    assert (large.loud, large.silent, large.is_constant, regions.is_constant) == ([], [], False, True)
    text = " ".join(format_coverage_report(report).split())
    assert "large: the faults that match cannot be graded fairly" in text
    assert "for `1475` on line 1" in text
    assert "literal rows would pass" in text


def test_an_unpinned_constant_leaves_the_other_faults_of_its_line(tmp_path):
    orders = generate_orders(1200).assign(amount=np.random.default_rng(0).integers(100, 300_000, 1200) / 100)
    code = "SELECT region, SUM(amount) AS total FROM data WHERE amount > 1475 GROUP BY region"
    write_pipeline(tmp_path, {"totals.sql": code}, {"orders": orders})
    (stage,) = TaskLoader([tmp_path]).get_task("shop-easy-0").stages
    assert stage.code.strip() != code
    assert "1475" in stage.code


def test_a_pipeline_that_admits_only_drift_has_an_easy_task(tmp_path):
    write_pipeline(tmp_path, {"copy.py": "result = df"})
    task = TaskLoader([tmp_path]).get_task("shop-easy-0")
    assert [get_fault_kinds()[fault.kind].target for fault in task.faults] == ["drift"]
    assert "Upstream change notices" in task.documents
