import pytest

from pipeline_doctor.faults.mutations import list_mutations


@pytest.mark.parametrize(
    ("engine", "code", "expected"),
    [
        ("pandas", "é = x >= 9.5  # < 3", {"é = x > 9.5  # < 3", "é = x >= 9.4  # < 3", "é = x >= 9.6  # < 3"}),
        ("pandas", "lt = x.lt(y) << z", {"lt = x.le(y) << z"}),
        ("pandas", 'x.rolling("7D")', {'x.rolling("6D")', 'x.rolling("8D")'}),
        ("pandas", "x = (", set()),
        ("sql", "SELECT a -0 -- > 1", {"SELECT a -(-1) -- > 1", "SELECT a -1 -- > 1"}),
        ("sql", "SELECT a <> b, 'x < 1'", set()),
        ("sql", "SELECT '2024-03-01 08:00'", {"SELECT '2024-02-29 08:00'", "SELECT '2024-03-02 08:00'"}),
        ("sql", "SELECT '9999-12-31', '2024-13-45'", {"SELECT '9999-12-30', '2024-13-45'"}),
        ("sql", "SELECT date(d, '-30 days')", {"SELECT date(d, '-29 days')", "SELECT date(d, '-31 days')"}),
    ],
)
def test_mutations_change_one_comparison_or_literal(engine, code, expected):
    assert {mutation.code for mutation in list_mutations(code, engine)} == expected


def test_mutation_has_its_line_number_and_can_be_shifted_further():
    code = "a = b\nc = a == 1_475\n"
    lower, upper = list_mutations(code, "pandas")
    assert (lower.line_number, upper.line_number) == (2, 2)
    assert lower.shift_further(code, 25).code == "a = b\nc = a == 1450\n"
