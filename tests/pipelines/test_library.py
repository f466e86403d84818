"""Requirements on every library pipeline. A new directory is discovered automatically."""

import re
from math import prod
from random import Random

import pytest

from benchmarks.library_mutations import judge_mutations
from pipeline_doctor.pipelines.builtin import load_library
from pipeline_doctor.pipelines.parameters import PLACEHOLDER_PATTERN
from pipeline_doctor.tasks.repair.provider import BuiltinProvider, create_library_providers
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.tiers import TIERS

EQUIVALENT_COMPARISON_STAGES = {("churn_features", "support_features")}
"""It compares timestamps with dates as text, and those are never equal."""


@pytest.mark.parametrize("name", load_library())
def test_a_pipeline_is_healthy_documented_and_free_of_ties(name):
    pipeline = load_library()[name]
    assert 5 <= len(pipeline.stages) <= 14
    assert 2 <= len(pipeline.sources) <= 5
    assert {stage.engine for stage in pipeline.stages} == {"pandas", "sql"}
    assert prod(map(len, pipeline.parameters.values())) >= 100
    assert {rule for stage in pipeline.stages for rule in stage.rule_by_line.values()} == set(pipeline.rules)
    assert sum(path.read_text().count(" unwritten") for path in pipeline.directory.glob("stages/*.*")) >= 3

    sample = BuiltinProvider(pipeline, row_count=1000).sample_pipeline(Random(0))
    assert not PLACEHOLDER_PATTERN.search(repr(sample.pipeline))
    with FaultValidator(sample, Random(0)) as validator:
        validator.check_healthy_pipeline()
        validator.check_reference_repair([])
        for table, doc in pipeline.outputs.items():
            assert set(validator.get_expected_table(0, table).column_names) == set(doc.columns)
    for source, doc in pipeline.sources.items():
        assert set(sample.visible_frames[source]) == set(doc.columns)


@pytest.mark.parametrize(("split", "pipeline_count"), [("train", 0), ("validation", 8), ("test", 12)])
def test_the_library_is_split_between_validation_and_test(split, pipeline_count):
    assert len(create_library_providers(split, 1000, TIERS["easy"])) == pipeline_count


@pytest.mark.parametrize("name", load_library())
def test_no_flipped_comparison_on_a_rule_line_passes_grading(name):
    results = judge_mutations(load_library()[name], seed=0, is_selected=lambda mutation: not mutation.direction)
    survivors = {(name, stage.id) for stage, _, survives in results if survives}
    assert survivors <= EQUIVALENT_COMPARISON_STAGES


def test_no_document_hints_at_a_rule_that_exists_only_in_code():
    for pipeline in load_library().values():
        assert not re.search(r"\bhouse\b", repr([pipeline.rules, pipeline.outputs]), re.IGNORECASE)
