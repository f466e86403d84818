"""Table operations never read the clock, and never return a wrapped integer."""

import operator
from datetime import datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline_doctor import Environment
from tests.env.scenario_steps import apply_action, get_table_values, send_action

RELATIVE_DATES = ["now", "today", "10:30", "10:30:00.2024", "10:30 2024", "01/02/75", "01/02/75 1030", "750102"]
DATES = "pd.to_datetime(['2024-02-03', None])"
OPERATORS = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "abs": lambda left, _: abs(left)}
INT64_VALUES = st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3) | st.sampled_from([-(2**63), 2**63 - 1, 2**32])


def reset_with_columns(env, **expressions):
    env.reset("clean_drift", feedback="final")
    columns = ", ".join(f"{name!r}: {expression}" for name, expression in expressions.items())
    apply_action(env, "add_stage", table="t", code=f"result = pd.DataFrame({{{columns}}})")


@pytest.mark.parametrize("column", [DATES, f"{DATES}.to_period('D')"])
def test_date_value_that_depends_on_the_clock_is_rejected(env, column):
    reset_with_columns(env, x=column)
    for value in RELATIVE_DATES:
        for action_type, fields in (
            ("filter_rows", {"operator": "lt", "value": value}),
            ("filter_rows", {"operator": "isin", "value": ["2024-02-03", value]}),
            ("fill_nulls", {"value": value}),
        ):
            observation = send_action(env, action_type, table="t", column="x", **fields)
            assert observation.last_action_error
            assert f"`value` {value!r} does not fit 'x'" in observation.last_action_result


def test_date_value_with_a_four_digit_year_is_accepted(env):
    reset_with_columns(env, x=DATES)
    for value in ("2024-02-03", "20240203", "2024/2/3 00:00", "02/03/2024", "Sat, 3 Feb 2024", "February 3rd, 2024"):
        apply_action(env, "filter_rows", table="t", column="x", operator="eq", value=value)
        assert get_table_values(env, "t") == {"x": [datetime(2024, 2, 3)]}


@pytest.mark.parametrize("date_formats", [None, ["mixed"]])
def test_cast_does_not_convert_text_that_depends_on_the_clock(env, date_formats):
    reset_with_columns(env, x=["Feb 03 2024", None, *RELATIVE_DATES])
    fields = {"target_type": "datetime", "date_formats": date_formats, "errors": "coerce"}
    apply_action(env, "cast_type", table="t", column="x", **fields)
    assert get_table_values(env, "t") == {"x": [datetime(2024, 2, 3), None, *[None] * len(RELATIVE_DATES)]}


@pytest.mark.parametrize("text", ["now", "today"])
def test_date_part_of_text_that_depends_on_the_clock_is_rejected(env, text):
    reset_with_columns(env, x=["2024-02-03", text])
    observation = send_action(env, "add_derived_column", table="t", column="y", source_column="x", transform="year")
    assert observation.last_action_error
    assert "not ISO 8601 dates" in observation.last_action_result


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(left=INT64_VALUES, right=INT64_VALUES, dtype=st.sampled_from(["int64", "Int64", "str"]))
@example(left=2**63 - 1, right=1, dtype="int64")
@example(left=-(2**63), right=1, dtype="Int64")
@example(left=2**32, right=2**32, dtype="str")
@example(left=2**62 + 1, right=2**62, dtype="int64")
def test_integer_arithmetic_is_exact_or_an_error(left, right, dtype):
    with Environment() as env:
        reset_with_columns(env, x=f"pd.Series([{left}]).astype({dtype!r})", y=[right])
        for transform, compute in OPERATORS.items():
            fields = {"source_column": "x", "other_column": None if transform == "abs" else "y"}
            observation = send_action(
                env, "add_derived_column", table="t", column=transform, transform=transform, **fields
            )
            expected = compute(left, right)
            if -(2**63) <= expected < 2**63:
                assert get_table_values(env, "t")[transform] == [expected]
            else:
                assert observation.last_action_error
                assert "overflows" in observation.last_action_result


@pytest.mark.parametrize(
    ("column", "transform", "value", "expected"),
    [
        ("np.int8([100])", "multiply", 1000, [100_000]),
        ("np.int8([-128])", "abs", None, [128]),
        ("np.uint32([1])", "subtract", 2, [-1]),
        ("pd.array([2**31 - 1, None], 'Int32')", "add", 1, [2**31, None]),
        ("np.uint64([1])", "subtract", 2, None),
        ("[2**62]", "multiply", 4, None),
    ],
)
def test_narrow_integers_are_widened_and_64_bit_overflow_is_an_error(env, column, transform, value, expected):
    reset_with_columns(env, x=column)
    fields = {"source_column": "x", "transform": transform, "value": value}
    observation = send_action(env, "add_derived_column", table="t", column="y", **fields)
    assert observation.last_action_error == (expected is None)
    assert get_table_values(env, "t").get("y") == expected
