"""Faults in counts, sums and averages."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import find_left_joins
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import EQUALITY, OPERAND, ORDERING, PRODUCT

_AGGREGATE_REPLACEMENTS = {"SUM": "MAX", "TOTAL": "MAX", "AVG": "MAX", "MAX": "MIN", "MIN": "MAX"}


def _replace_count_arguments(code: SqlCode, after_left_join: bool) -> Iterator[Edit]:
    for call in code.find_calls("COUNT"):
        argument = call.arguments[0]
        if argument.name and any(find_left_joins(call.enclosing_select)) == after_left_join:
            yield argument.replace_text("*")


@fault("sql", "aggregation", id="count_star_after_left_join")
def count_unmatched_rows(code: SqlCode) -> Iterator[Edit]:
    """`COUNT(*)` follows a left join, so a row with no matches has a count of one."""
    return _replace_count_arguments(code, after_left_join=True)


@fault("sql", "aggregation", id="sql_count_includes_nulls")
def count_nulls(code: SqlCode) -> Iterator[Edit]:
    """`COUNT(*)` replaces `COUNT(column)`, so nulls are counted."""
    return _replace_count_arguments(code, after_left_join=False)


@fault("sql", "aggregation", id="sql_count_not_distinct")
def count_duplicates(code: SqlCode) -> Iterator[Edit]:
    """`COUNT` is missing DISTINCT, so duplicates are counted."""
    first_tokens = (call.arguments[0].first_token for call in code.find_calls("COUNT"))
    return (token.delete_text() for token in first_tokens if token.words == "DISTINCT")


def _is_flag(value: TokenSpan) -> bool:
    return value.precedence in (EQUALITY, ORDERING) or value.words.endswith("THEN 1 ELSE 0 END")


@fault("sql", "aggregation", id="sql_flags_counted_not_summed")
def count_flags(code: SqlCode) -> Iterator[Edit]:
    """A boolean is counted instead of summed, so false values are included."""
    return (call.first_token.replace_keyword("COUNT") for call in code.find_calls("SUM") if _is_flag(call.arguments[0]))


@fault("sql", "aggregation", id="sql_aggregate_swapped")
def swap_aggregate(code: SqlCode) -> Iterator[Edit]:
    """The wrong aggregate is used, such as MAX instead of SUM."""
    for call in code.find_calls(*_AGGREGATE_REPLACEMENTS):
        value, *other_arguments = call.arguments
        # MAX(CASE ... END) without ELSE usually selects the group's only value, so MIN is equivalent.
        is_pivot = (
            call.function_name in ("MIN", "MAX") and value.first_token.words == "CASE" and " ELSE " not in value.words
        )
        if not (other_arguments or is_pivot):
            yield call.first_token.replace_keyword(_AGGREGATE_REPLACEMENTS[call.function_name])


@fault("sql", "aggregation", id="sql_weights_ignored")
def remove_mean_weights(code: SqlCode) -> Iterator[Edit]:
    """An unweighted mean replaces a weighted mean, or a mean of ratios replaces a ratio of sums."""
    for division in code.find_operators("/"):
        numerator_factors = [
            factor for factor in division.left_operand.split_on("*") if factor.words not in ("1.0", "1")
        ]
        denominator = (
            division.right_operand.arguments[0]
            if division.right_operand.function_name == "NULLIF"
            else division.right_operand
        )
        if len(numerator_factors) == 1 and numerator_factors[0].function_name == denominator.function_name == "SUM":
            total = numerator_factors[0].arguments[0]
            weight = denominator.arguments[0]
            if total.first_token.words != "DISTINCT" and weight.precedence == OPERAND:
                yield division.left_operand.extend_to(division.right_operand).replace_text(
                    f"{code.match_keyword_case('AVG')}({_format_row_ratio(total, weight)})"
                )


def _format_row_ratio(total: TokenSpan, weight: TokenSpan) -> str:
    factors = total.split_on("*")
    values = [factor for factor in factors if factor.words != weight.words]
    if len(factors) == 2 and len(values) == 1 and values[0].precedence == OPERAND:
        return values[0].text
    return f"{total.text if total.precedence >= PRODUCT else f'({total.text})'} * 1.0 / {weight.text}"
