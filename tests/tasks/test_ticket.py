from random import Random

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.tasks.evidence.ticket import build_ticket

AMOUNTS = st.integers(-(10**6), 10**6)
ERRORS = st.integers(1, 10**6)


def build_amount_ticket(actual, expected, **options):
    return build_ticket("t", pa.table({"net": [actual]}), pa.table({"net": [expected]}), Random(0), **options)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(actual=AMOUNTS, errors=st.tuples(ERRORS, ERRORS), sign=st.sampled_from([1, -1]))
def test_ticket_gives_the_direction_of_an_error_but_not_its_size(actual, errors, sign):
    first, second = (build_amount_ticket(actual, actual - sign * error, detailed=False) for error in errors)
    assert first == second
    assert f"is {actual:,}, {'higher' if sign > 0 else 'lower'} than expected" in first


def test_detailed_ticket_gives_an_example_row_and_the_stage():
    text = build_amount_ticket(4, 5, detailed=True, first_wrong_stage_id="clean")
    assert "A missing row: net=5." in text
    assert "stage `clean`" in text


@pytest.mark.parametrize(
    ("actual", "symptom"),
    [
        (None, "was not published"),
        (pa.table({"gross": [5]}), "no column `net`"),
        (pa.table({"net": [5], "tax": [1]}), "unexpected column `tax`"),
        (pa.table({"net": pa.array([], pa.int64())}), "0 rows, fewer than expected"),
        (pa.table({"net": ["5"]}), "values of `net` are incorrect"),
    ],
)
@pytest.mark.parametrize("detailed", [False, True])
def test_every_kind_of_difference_has_a_symptom(actual, symptom, detailed):
    assert symptom in build_ticket("t", actual, pa.table({"net": [5]}), Random(0), detailed=detailed)
