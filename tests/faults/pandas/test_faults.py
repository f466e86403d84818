import pytest

from pipeline_doctor.faults.registry import get_fault_kinds
from tests.faults.harness import check_rewrite
from tests.faults.pandas.cases import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.kind)
def test_fault_changes_output_and_only_correct_repair_restores_it(case):
    check_rewrite(case)


def test_every_kind_has_a_case():
    assert {case.kind for case in CASES} == {
        name for name, kind in get_fault_kinds().items() if kind.target == "pandas"
    }
