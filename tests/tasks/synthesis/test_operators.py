"""Every rendering of every operator gives, in the sandbox, what the interpreter gives."""

import pytest

from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.synthesis.algebra.frames import TextPool
from pipeline_doctor.tasks.synthesis.operators.registry import get_operators
from tests.tasks.synthesis.conformance import evaluate_batch, find_disagreements, find_metadata_errors, iterate_uses


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


def test_there_are_at_least_60_operators():
    assert len(get_operators()) >= 60


@pytest.mark.parametrize("operator_id", get_operators())
def test_all_renderings_agree_with_the_interpreter(runner, operator_id):
    plan, stage, _ = next(iterate_uses(operator_id))
    texts = TextPool()
    batch = evaluate_batch(plan, texts, seed=0)
    assert list(find_metadata_errors(plan, stage, batch, texts)) == []
    assert list(find_disagreements(runner, plan, stage, {}, batch, texts)) == []
    runner.retain_nodes([])
