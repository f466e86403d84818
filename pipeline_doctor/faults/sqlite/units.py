"""Faults in the sign and scale of numbers."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import DATE_FUNCTIONS, find_casts
from pipeline_doctor.faults.sqlite.tokens import SUM

_CONVERSION_FACTORS = {7, 12, 24, 60, 100, 1000, 1024, 1440, 3600, 10_000, 86_400, 1_000_000}


@fault("sql", "units", id="sql_sign_flipped")
def flip_sign(code: SqlCode) -> Iterator[Edit]:
    """An amount is added instead of subtracted."""
    for minus in code.find_words("-"):
        if minus.precedence == SUM:
            # Adding two dates is not a realistic fault.
            if not minus.right_operand.is_number and minus.right_operand.function_name not in DATE_FUNCTIONS:
                yield minus.replace_text("+")
        elif minus.next_token.name or minus.previous_token.words in ("THEN", "ELSE"):
            yield minus.replace_text("")


@fault("sql", "units", id="sql_unit_factor_dropped")
def drop_unit_factor(code: SqlCode) -> Iterator[Edit]:
    """A unit conversion is missing, such as cents to dollars or days to hours."""
    for operator in code.find_operators("*", "/"):
        if operator.right_operand.is_number and float(operator.right_operand.words) in _CONVERSION_FACTORS:
            yield operator.extend_to(operator.right_operand).delete_text()


@fault("sql", "units", id="sql_cents_truncated")
def truncate_scaled_amount(code: SqlCode) -> Iterator[Edit]:
    """A scaled amount is truncated to an integer instead of rounded."""
    for _, value in find_casts(code, "INT"):
        if value.function_name == "ROUND":
            yield value.replace_with_child(value.arguments[0])
    for call in code.find_calls("ROUND"):
        if (
            len(call.arguments) == 1
            and call.words.endswith("* 100 )")
            and call.previous_token.previous_token.words != "CAST"
        ):
            yield call.replace_text(
                f"{code.match_keyword_case('CAST')}({call.arguments[0].text} {code.match_keyword_case('AS INTEGER')})"
            )
