"""Faults in null handling."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import find_coalesce_calls
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import SUM


def _is_additive_term(call: TokenSpan) -> bool:
    return SUM in (call.previous_token.precedence, call.next_token.precedence)


@fault("sql", "nulls", id="null_spreads_in_arithmetic")
def propagate_null(code: SqlCode) -> Iterator[Edit]:
    """A nullable term has no default, so the whole sum becomes null."""
    return (
        call.replace_with_child(value)
        for call, value, fallback in find_coalesce_calls(code)
        if _is_additive_term(call) and fallback.is_number
    )


@fault("sql", "nulls", id="sql_coalesce_dropped")
def remove_coalesce(code: SqlCode) -> Iterator[Edit]:
    """A null is not replaced with its default."""
    for call, value, fallback in find_coalesce_calls(code):
        is_redundant = call.enclosing_function_name in ("SUM", "TOTAL") and fallback.words == "0"
        if not (
            is_redundant or (_is_additive_term(call) and fallback.is_number) or fallback.string_value.startswith("9999")
        ):
            yield call.replace_with_child(value)


@fault("sql", "nulls", id="sql_null_compared_with_equals")
def compare_null_with_equals(code: SqlCode) -> Iterator[Edit]:
    """`= NULL`, which is never true, replaces `IS NULL`."""
    return (
        comparison.replace_text("=")
        for comparison in code.find_operators("IS")
        if comparison.right_operand.words == "NULL"
    )
