"""The repair grader with two faults in one stage."""

from itertools import combinations

import pandas as pd
import pytest

from pipeline_doctor.graders.repair import GradedFault, RepairBatch, RepairGrader
from pipeline_doctor.pipelines.model import Stage, replace_stage_code
from pipeline_doctor.sandbox.graph import build_graph, create_source_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner

FAULTS = [
    GradedFault(id="threshold", stage_id="clean"),
    GradedFault(id="rate", stage_id="clean"),
    GradedFault(id="aggregate", stage_id="totals"),
    GradedFault(id="fee", stage_id="totals"),
]
FAULT_IDS = [fault.id for fault in FAULTS]


def build_code(repaired_ids, faulty_rate="3"):
    comparison = ">=" if "threshold" in repaired_ids else ">"
    rate = "2" if "rate" in repaired_ids else faulty_rate
    aggregate = "sum" if "aggregate" in repaired_ids else "max"
    fee = 1 if "fee" in repaired_ids else 100
    return {
        "clean": f"result = df[df.amount {comparison} 5].assign(amount=lambda d: d.amount * {rate})",
        "totals": f"result = df.groupby('key', as_index=False).amount.{aggregate}().assign(fee={fee})",
    }


def build_stages(code):
    return (Stage("clean", "pandas", ("orders",), code["clean"]), Stage("totals", "pandas", ("clean",), code["totals"]))


def list_subsets(fault_ids):
    return [frozenset(subset) for size in range(len(fault_ids) + 1) for subset in combinations(fault_ids, size)]


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


@pytest.fixture(scope="module")
def batches():
    batches = []
    with SandboxRunner() as trusted_runner:
        for offset in range(3):
            frame = pd.DataFrame({"key": list("aaabbb"), "amount": [1, 5, 7 + offset, 5, 6, 9 + offset]})
            sources = {"orders": create_source_node(frame)}
            graph = build_graph(build_stages(build_code(FAULT_IDS)), sources)
            expected_tables = {name: trusted_runner.fetch_table(graph[name]) for name in ("clean", "totals")}
            batches.append(RepairBatch(sources=sources, expected_tables=expected_tables, fingerprints={}))
    return batches


def create_grader(batches, faults=FAULTS, faulty_rate="3"):
    stage_variants = {
        stage_id: {subset: build_code(subset, faulty_rate)[stage_id] for subset in list_subsets(fault_ids) if subset}
        for stage_id, fault_ids in (("clean", FAULT_IDS[:2]), ("totals", FAULT_IDS[2:]))
    }
    return RepairGrader(
        stages=build_stages(build_code([], faulty_rate)),
        faults=faults,
        stage_variants=stage_variants,
        outputs=["totals"],
        batches=batches,
        limits=ResourceLimits(),
    )


def compute_score(assessment):
    return 1.0 if assessment.is_correct else assessment.credit + assessment.structural_credit


def test_each_repair_raises_the_score_in_any_order(batches, runner):
    grader = create_grader(batches)
    assessments = {}
    for subset in list_subsets(FAULT_IDS):
        # The comment makes the code differ from every variant, so only the tables are evidence.
        code = {stage_id: f"{text}  # edited" for stage_id, text in build_code(subset).items()}
        assessments[subset] = grader.assess(build_stages(code), runner)
    for subset, assessment in assessments.items():
        if len(subset) < len(FAULT_IDS):
            assert 0.85 * len(subset) / 4 - 1e-9 <= compute_score(assessment) <= 0.85 * len(subset) / 4 + 0.05
    assert compute_score(assessments[frozenset()]) == 0
    assert assessments[frozenset(FAULT_IDS)].is_correct
    assert assessments[frozenset(FAULT_IDS[:3])].repaired_stage_ids == {"clean"}


@pytest.mark.parametrize("fault_id", ["threshold", "rate"])
def test_either_repair_raises_the_score_if_one_fault_makes_the_stage_raise(batches, runner, fault_id):
    grader = create_grader(batches, faulty_rate="undefined_name")
    stages = build_stages(build_code([fault_id], "undefined_name"))
    assert compute_score(grader.assess(stages, runner)) >= 0.85 / 4 - 1e-9


@pytest.mark.parametrize("code", ["result = df", "result = df.head(0)", "raise ValueError"])
def test_shortcut_in_a_shared_stage_repairs_nothing(batches, runner, code):
    stages = replace_stage_code(build_stages(build_code([])), {"clean": code})
    assert compute_score(create_grader(batches).assess(stages, runner)) <= 0.05


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([*FAULTS, GradedFault(id="third", stage_id="clean")], "the maximum is 2"),
        ([*FAULTS, FAULTS[0]], "unique ids"),
        ([GradedFault(id="rate", stage_id="absent")], "stage_id='absent'"),
        ([GradedFault(id="other", stage_id="clean")], r"no code for the repaired faults \['other'\]"),
    ],
)
def test_inconsistent_faults_are_rejected(batches, faults, message):
    with pytest.raises(ValueError, match=message):
        create_grader(batches, faults)
