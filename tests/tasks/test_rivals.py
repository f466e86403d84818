"""The rival check, and the sampling of notices, for pipelines that have no plan."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from pipeline_doctor.errors import NoSuchTask
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.registry import Edit, apply_edits, get_fault_kinds
from pipeline_doctor.faults.sites import Fault, FaultSites
from pipeline_doctor.pipelines.manifest import Source, TableDoc
from pipeline_doctor.pipelines.model import Pipeline, Stage
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, RuleEvidence
from pipeline_doctor.tasks.repair.announcements import sample_announced_drifts
from pipeline_doctor.tasks.repair.generated import build_generated_task
from pipeline_doctor.tasks.repair.provider import create_library_providers
from pipeline_doctor.tasks.repair.rivals import find_unfair_rival
from pipeline_doctor.tasks.repair.sample import PipelineSample
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.tiers import TierConfig

FILTER = " WHERE amount > 1475"
QUERY = f"SELECT amount FROM data{FILTER}"
KINDS = get_fault_kinds()


def build_pipeline(engine, code):
    stage = Stage(id="report", engine=engine, inputs=("sales",), code=code)
    return Pipeline(name="shop", sources={"sales": Source()}, stages=(stage,), outputs={"report": TableDoc()})


def build_batch(amounts):
    return {"sales": create_source_node(pd.DataFrame({"amount": [10, 9000, *amounts]}))}


def check_lost_filter(evidence, hidden_amounts):
    edits = (Edit(QUERY.index(FILTER), len(QUERY), ""),)
    fault = Fault(KINDS["filter_removed"], "report", apply_edits(QUERY, edits), QUERY, "", edits=edits)
    batches = [build_batch([]), build_batch(hidden_amounts)]
    sample = PipelineSample(pipeline=build_pipeline("sql", QUERY), batches=batches, evidence=evidence)
    with FaultValidator(sample, Random(0)) as validator:
        return find_unfair_rival(validator, fault)


@pytest.mark.parametrize(
    ("reference_amounts", "hidden_amounts", "expected"),
    [
        ([1475, 1476], [1475, 1476], ""),
        ([1400, 1500], [1400, 1500], ""),
        (
            [1400, 1500],
            [1400, 1401, 1500],
            "`1400` for `1475` on line 1 agrees with the reference run but fails grading",
        ),
        ([1400, 1500], [1400, 1490], "agrees with the reference run but fails grading"),
        ([1475, 1476], [1400, 1500], "`>=` for `>` on line 1 contradicts the reference run but passes grading"),
    ],
)
def test_a_lost_constant_is_fair_only_if_the_reference_run_and_grading_agree(
    reference_amounts, hidden_amounts, expected
):
    reason = check_lost_filter(ReferenceEvidence(sources=build_batch(reference_amounts)), hidden_amounts)
    assert reason.endswith(expected)
    assert bool(reason) == bool(expected)


def test_a_stated_constant_needs_rows_on_its_boundary():
    assert not check_lost_filter(RuleEvidence(), [1475, 1476])
    assert "`1476` for `1475`" in check_lost_filter(RuleEvidence(), [1475])


def generate_sales():
    days = pd.date_range("2025-01-01", periods=20).strftime("%Y-%m-%d").repeat(6)
    return pd.DataFrame({"day": days, "amount": np.random.default_rng(0).integers(1000, 3000, len(days)) / 100})


@pytest.mark.parametrize(("ignored_offset", "expected"), [(-5, ""), (0, "one day later"), (-1, "one day earlier")])
def test_a_drift_is_unfair_if_a_wrong_cut_over_passes(ignored_offset, expected):
    sales = generate_sales()

    def find_fault(code):
        pipeline = build_pipeline("pandas", code)
        (fault,) = FaultSites(pipeline, {"sales": sales}).find_faults(KINDS["money_in_minor_units"], Random(0))
        return pipeline, fault

    drifted = find_fault("result = df")[1].drift.apply(sales, np.random.default_rng(0))
    cut_over = pd.Timestamp(sales["day"][drifted["amount"] != sales["amount"]].min())
    pipeline, fault = find_fault(f"result = df[df.day != '{cut_over + pd.Timedelta(days=ignored_offset):%F}']")
    sample = PipelineSample(pipeline=pipeline, batches=[{"sales": create_source_node(sales)}] * 2)
    with FaultValidator(sample, Random(0)) as validator:
        assert find_unfair_rival(validator, fault) == (expected and f"a repair from {expected} passes grading")


def test_a_source_has_at_most_one_notice_that_fits_any_drift():
    sites = FaultSites(build_pipeline("pandas", "result = df"), {"sales": generate_sales()})
    samples = (
        sample_announced_drifts(sites, list(KINDS.values()), Random(seed), count=99, is_candidate=lambda _: True)
        for seed in range(5)
    )
    counts = [sum(caveat in drift.evidence for drift in drifts for caveat in GENERIC_CAVEATS) for drifts in samples]
    assert max(counts) == 1


def build_library_task(tier):
    providers = create_library_providers("validation", 400, tier)
    return build_generated_task(GeneratedTaskId("validation", "custom", 0), 0, "", tier, providers)


def test_a_library_task_follows_its_tier():
    families = ("joins", "filters")
    tier = TierConfig(fault_count=2, fault_families=families, evidence="totals", max_steps=7, notice_count=1)
    task = build_library_task(tier)
    assert (len(task.faults), task.evidence.kind, task.max_steps) == (2, "totals", 7)
    assert all(fault.family in families and fault.summary for fault in task.faults)
    assert len(task.documents["Upstream change notices"].splitlines()) == 1


def test_a_tier_with_more_faults_than_stages_has_no_library_task():
    with pytest.raises(NoSuchTask, match="20 faults need a stage each"):
        build_library_task(TierConfig(stage_count=20, fault_count=20))
