import pandas as pd
import pyarrow as pa
import pytest

from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence, TotalsEvidence
from tests.env.action_builders import build_fix
from tests.env.handmade_tasks import create_environment

ORDERS = pd.DataFrame({"order_id": [9001, 9002], "region": ["north", "north"], "revenue": [1111.0, 2222.0]})
COMPARE = {"action_type": "compare_reference"}


def compare_code(evidence_class, code):
    evidence = evidence_class(
        sources={"orders": create_source_node(ORDERS)}, published_tables={"sales": pa.Table.from_pandas(ORDERS)}
    )
    stages = (Stage("sales", "pandas", ("orders",), "result = df"),)
    with create_environment(stages=stages, outputs=("sales",), evidence=evidence) as env:
        assert "compare_reference" in env.reset(feedback="final").available_actions
        env.step(build_fix("sales", code))
        return env.step(COMPARE)[0].last_action_result


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [
        ("result = df[::-1]", "1 of 1 published tables match"),
        ("result = df.head(1)", 'Rows only in the reference: 1\n  9002 | "north" | 2222'),
        ("result = df.assign(revenue=0)", "Columns with different values: revenue"),
        ("result = df.rename(columns={'revenue': 'net'})", "Missing columns: revenue\nExtra columns: net"),
        ("result = df['absent']", "Stage sales fails on the reference sources"),
    ],
)
def test_differences_are_those_of_the_current_code(code, expected_text):
    assert expected_text in compare_code(ReferenceEvidence, code)


@pytest.mark.parametrize(
    "code", ["result = df.head(0)", "result = df.assign(revenue=0)", "result = df.assign(region=[[1]] * len(df))"]
)
def test_totals_reveal_no_row(code):
    result = compare_code(TotalsEvidence, code)
    assert result.startswith("0 of 1")
    assert not any(value in result for value in ("1111", "2222", "9001", "9002"))


def test_totals_reveal_no_difference_that_leaves_them_equal():
    assert compare_code(TotalsEvidence, "result = df.assign(revenue=3333 / 2)").startswith("1 of 1")


def test_task_without_a_reference_run_does_not_offer_the_action(env):
    assert "compare_reference" not in env.reset().available_actions
    observation, *_ = env.step(COMPARE)
    assert observation.last_action_error
    assert "no reference run" in observation.last_action_result
