"""Properties of sampled plans. No stage code runs here."""

from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.synthesis import count_unique_plans
from pipeline_doctor.pipelines.validation import validate_pipeline
from pipeline_doctor.tasks.synthesis.candidate import sample_tier_plan
from pipeline_doctor.tasks.synthesis.documents import build_pipeline
from pipeline_doctor.tasks.synthesis.planner import get_exclusive_split
from pipeline_doctor.tasks.tiers import TIERS, TierConfig


def list_exclusive_splits(split):
    paths = [
        path for seed in range(60) for path in sample_tier_plan(split, TIERS["hard"], Random(seed)).get_structure()
    ]
    return {get_exclusive_split(*pair) for path in paths for pair in pairwise(path)} - {None}


@pytest.mark.parametrize(("split", "expected"), [("train", set()), ("validation", {"validation"}), ("test", {"test"})])
def test_held_out_operator_pairs_occur_only_in_their_split(split, expected):
    assert list_exclusive_splits(split) == expected


def test_plans_are_unique():
    assert count_unique_plans(400) >= 396


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    stage_count=st.integers(1, 150),
    engines=st.sampled_from([("pandas",), ("sql",), ("pandas", "sql")]),
    seed=st.integers(0, 2**32),
)
def test_a_plan_is_a_valid_pipeline_of_the_configured_shape(stage_count, engines, seed):
    plan = sample_tier_plan("train", TierConfig(stage_count=stage_count, fault_count=1, engines=engines), Random(seed))
    pipeline = validate_pipeline(build_pipeline(plan, plan.infer_schemas(), brief=False))
    assert len(pipeline.stages) == stage_count
    assert {stage.engine for stage in pipeline.stages} <= set(engines)
    assert all(stage.id in pipeline.outputs or pipeline.find_consumers(stage.id) for stage in pipeline.stages)


@pytest.mark.parametrize("seed", range(5))
def test_the_stages_of_a_warehouse_are_connected(seed):
    plan = sample_tier_plan("train", TIERS["warehouse"], Random(seed))
    groups = [{stage.id, *stage.inputs} for stage in plan.stages]
    reached = set(groups[0])
    for _ in groups:
        reached.update(*(group for group in groups if group & reached))
    assert reached >= {stage.id for stage in plan.stages}
