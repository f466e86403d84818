"""The behaviour that every stage engine shares, checked in the real sandbox against each registry entry."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.engines.registry import STAGE_ENGINES
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import create_source_node, create_stage_node
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner

ORDERS = {"id": [1, 2, 3], "amount": [2.5, None, -1.0], 'the "note"': ["it's", "é", "7"]}
CUSTOMERS = {"name": ["Ada", "Bo"]}
SOURCES = {"orders": create_source_node(pd.DataFrame(ORDERS)), "customers": create_source_node(pd.DataFrame(CUSTOMERS))}


@pytest.fixture(scope="module", params=STAGE_ENGINES.values(), ids=STAGE_ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


def create_node(engine, code):
    return create_stage_node(Stage("stage", engine.name, tuple(SOURCES), code), SOURCES)


def run_stage(runner, engine, code):
    node = create_node(engine, code)
    assert runner.get_result(node).error == ""
    return runner.fetch_table(node).to_pydict()


def test_pass_through_code_preserves_values_and_nulls(runner, engine):
    assert run_stage(runner, engine, engine.dialect.pass_through_code) == ORDERS


def test_inputs_are_readable_by_name_and_the_first_by_the_default_name(runner, engine):
    assert run_stage(runner, engine, engine.dialect.build_preview("customers", 1)) == {"name": ["Ada"]}
    assert run_stage(runner, engine, engine.dialect.build_preview(engine.default_input_name, 2))["id"] == [1, 2]


def test_a_trailing_comment_does_not_change_the_result(runner, engine):
    code = f"{engine.dialect.pass_through_code}\n{engine.dialect.comment_prefix} it's; a comment"
    assert run_stage(runner, engine, code) == ORDERS


def test_an_empty_result_keeps_its_columns(runner, engine):
    code = engine.dialect.limit_rows(engine.dialect.pass_through_code, 0)
    assert run_stage(runner, engine, code) == {name: [] for name in ORDERS}


def test_row_rewrites_change_the_result_as_named(runner, engine):
    dialect = engine.dialect
    code = dialect.pass_through_code
    assert run_stage(runner, engine, dialect.limit_rows(code, 1))["id"] == [1]
    assert sorted(run_stage(runner, engine, dialect.duplicate_rows(code))["id"]) == [1, 1, 2, 2, 3, 3]
    assert run_stage(runner, engine, dialect.drop_null_rows(code, list(ORDERS)))["id"] == [1, 3]
    assert run_stage(runner, engine, dialect.fill_nulls_with_zero(code, list(ORDERS)))["amount"] == [2.5, 0, -1.0]


@pytest.mark.parametrize("rewrite", ["suppress_errors", "replace_random_seed"])
def test_rewrite_preserves_the_result_of_valid_deterministic_code(runner, engine, rewrite):
    assert run_stage(runner, engine, getattr(engine.dialect, rewrite)(engine.dialect.pass_through_code)) == ORDERS


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(st.integers(-(2**63) + 1, 2**63 - 1), st.none() | st.text("a'\"\\\n;-/*é ")), min_size=1, max_size=4
    )
)
def test_a_constant_table_round_trips(runner, engine, rows):
    table = run_stage(runner, engine, engine.dialect.build_constant_table(["number", 'a "text"'], rows))
    assert list(zip(table["number"], table['a "text"'], strict=True)) == rows


def test_an_error_names_its_line_and_leaves_the_runner_usable(runner, engine):
    code = f"{engine.dialect.comment_prefix} first line\n{engine.dialect.build_preview('missing_table', 1)}"
    error = runner.get_result(create_node(engine, code)).error
    assert error.startswith("Line 2: ")
    assert "missing_table" in error.splitlines()[0]
    assert run_stage(runner, engine, engine.dialect.limit_rows(engine.dialect.pass_through_code, 2))["id"] == [1, 2]


def test_code_that_produces_no_table_is_an_error(runner, engine):
    assert "must" in runner.get_result(create_node(engine, f"{engine.dialect.comment_prefix} empty")).error


def test_the_row_limit_is_enforced(engine):
    with SandboxRunner(ResourceLimits(result_rows=3)) as runner:
        assert run_stage(runner, engine, engine.dialect.pass_through_code) == ORDERS
        node = create_node(engine, engine.dialect.duplicate_rows(engine.dialect.pass_through_code))
        assert "limit of 3 rows" in runner.get_result(node).error


def test_a_query_displays_its_result(runner, engine):
    reply = runner.run_query(engine.name, engine.dialect.build_preview("customers", 1), SOURCES)
    assert "Ada" in reply.text
    assert "Bo" not in reply.text
