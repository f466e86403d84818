from dataclasses import dataclass, replace
from random import Random

import pandas as pd

from pipeline_doctor import Environment
from pipeline_doctor.pipelines.builtin import PIPELINES_DIRECTORY
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.tasks.evidence.model import RuleEvidence
from pipeline_doctor.tasks.repair.classic import FaultSpec, build_task_with_faults
from pipeline_doctor.tasks.repair.provider import BuiltinProvider
from pipeline_doctor.tasks.repair.task_builder import TaskMetadata
from pipeline_doctor.tasks.repair.validator import FaultValidator
from pipeline_doctor.tasks.task import Task

PIPELINE = load_pipeline(PIPELINES_DIRECTORY / "classic" / "dtype_cast_failure")
METADATA = TaskMetadata(id="evidence", seed=0, difficulty="easy", feedback="live", max_steps=10)
FAULTS = [FaultSpec(kind="thousands_separator_coerced", stage="cast_revenue")]


@dataclass
class FixedTaskLoader:
    task: Task

    def get_task(self, task_id, seed):
        return self.task


class ControlTableProvider(BuiltinProvider):
    def sample_pipeline(self, random):
        table = create_source_node(pd.DataFrame({"settled_total": [1234]}))
        evidence = RuleEvidence(tables={"settlements": table}, documents={"Settlements": "From the bank."})
        return replace(super().sample_pipeline(random), evidence=evidence)


def test_evidence_table_is_queryable_but_is_not_a_source():
    task = build_task_with_faults(METADATA, ControlTableProvider(PIPELINE, row_count=100), FAULTS)
    assert list(task.sources) == ["orders"]
    with Environment(tasks=FixedTaskLoader(task)) as env:
        assert env.reset(task.id).documents["Settlements"] == "From the bank."
        observation, *_ = env.step({"action_type": "query", "engine": "sql", "code": "SELECT * FROM settlements"})
        assert "1234" in observation.last_action_result
        assert sum(env.step(action)[1] for action in task.build_solution()) == 1


def test_reference_evidence_has_sources_and_published_tables_only():
    task = build_task_with_faults(METADATA, BuiltinProvider(PIPELINE, row_count=100, evidence_kind="reference"), FAULTS)
    assert task.evidence.kind == "reference"
    assert list(task.sources) == ["orders"]
    assert list(task.evidence.tables) == [f"last_good_{name}" for name in ["orders", *task.outputs]]
    assert "`last_good_<source>`" in task.documents["Reference run"]


def test_reference_evidence_contradicts_only_code_that_changes_a_published_table():
    sample = BuiltinProvider(PIPELINE, row_count=100, evidence_kind="reference").sample_pipeline(Random(0))
    stage = sample.pipeline.stages[0]
    with FaultValidator(sample, Random(0)) as validator:
        verdicts = [
            sample.evidence.contradicts_code(sample.pipeline, {stage.id: stage.code + suffix}, validator.get_table)
            for suffix in ("\nresult = result.copy()", "\nresult = result.head(5)", "\nraise ValueError")
        ]
    assert verdicts == [False, True, True]
