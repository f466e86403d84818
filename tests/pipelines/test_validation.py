"""Pipelines built in memory, with no directory."""

from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.pipelines.manifest import Source, TableDoc
from pipeline_doctor.pipelines.model import Pipeline, PipelineError, Stage
from pipeline_doctor.pipelines.validation import MAX_STAGE_BYTES, validate_pipeline
from pipeline_doctor.sandbox.graph import build_graph, create_source_node
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.custom.execution import run_pipeline

PAID = Stage(id="paid", engine="pandas", inputs=("orders",), code="result = df[df['amount'] > 0]")
TOTAL = Stage(id="total", engine="sql", inputs=("paid",), code="SELECT SUM(amount) AS amount FROM data")
PIPELINE = Pipeline(name="shop", sources={"orders": Source()}, stages=(TOTAL, PAID), outputs={"total": TableDoc()})


def test_in_memory_pipeline_validates_and_runs():
    pipeline = validate_pipeline(PIPELINE)
    graph = build_graph(pipeline.stages, {"orders": create_source_node(pd.DataFrame({"amount": [2, -1, 5]}))})
    with SandboxRunner() as runner:
        assert runner.fetch_table(graph["total"]).to_pydict() == {"amount": [7]}


def test_reading_files_requires_a_directory():
    with pytest.raises(PipelineError, match="pipeline 'shop': `directory` is None"):
        run_pipeline(validate_pipeline(PIPELINE))


@pytest.mark.parametrize("engine", ["spark", "Pandas", ""])
def test_unknown_engine_raises(engine):
    with pytest.raises(PipelineDoctorError, match=f"engine.*{engine!r}"):
        Stage(id="paid", engine=engine, inputs=("orders",), code="")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stages": (TOTAL,)}, "stages.total.inputs: unknown name 'paid'"),
        ({"stages": (TOTAL, replace(PAID, inputs=("total",)))}, "cycle"),
        ({"stages": (TOTAL, PAID, PAID)}, "stages.paid has the same name"),
        ({"stages": (TOTAL, replace(PAID, inputs=()))}, "stages.1.inputs"),
        ({"stages": (TOTAL, replace(PAID, engine="database"))}, "stages.paid.engine: unknown name 'database'"),
        ({"stages": (TOTAL, replace(PAID, code="#" * (MAX_STAGE_BYTES + 1)))}, "stages.paid.code: 45,001 bytes"),
        ({"stages": (TOTAL, replace(PAID, rule_by_line={1: "tax"}))}, "rule marker: unknown name 'tax'"),
        ({"sources": {"orders": Source(), "old orders": Source()}}, "'old orders' must start with a letter"),
        ({"outputs": {"orders": TableDoc()}}, "outputs: unknown name 'orders'"),
        ({"outputs": {}}, "outputs"),
        ({"split_by": {"paid": ["amount"]}}, "split_by: unknown name 'paid'"),
        (
            {"sources": {"orders": Source(), "rates": Source()}, "batches": ({"orders": Source()},)},
            "batches.0: the source 'rates' is missing",
        ),
    ],
)
def test_error_names_the_pipeline_and_the_entry(changes, message):
    with pytest.raises(PipelineError, match=f"^pipeline 'shop': .*{message}"):
        validate_pipeline(replace(PIPELINE, **changes))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.data())
def test_validation_sorts_any_acyclic_graph_and_is_idempotent(data):
    names = ["orders", "a", "b", "c", "d", "total"]
    stages = []
    for index, name in enumerate(names[1:], 1):
        inputs = data.draw(st.lists(st.sampled_from(names[:index]), min_size=1, unique=True))
        stages.append(replace(PAID, id=name, inputs=tuple(inputs)))
    pipeline = validate_pipeline(replace(PIPELINE, stages=tuple(data.draw(st.permutations(stages)))))
    order = ["orders", *(stage.id for stage in pipeline.stages)]
    assert sorted(order) == sorted(names)
    assert all(order.index(name) < order.index(stage.id) for stage in stages for name in stage.inputs)
    assert validate_pipeline(pipeline) == pipeline
