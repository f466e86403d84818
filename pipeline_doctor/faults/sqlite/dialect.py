"""Faults specific to SQLite, where other databases raise an error or behave differently."""

import re
from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import (
    DATE_FUNCTIONS,
    find_casts,
    find_date_modifiers,
    find_names,
    is_compared,
    iter_result_columns,
)
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import OPERAND, PRODUCT, SUM

_NUMERIC_TYPES = "INT|REAL|NUM|DEC|FLOA|DOUB"
_INTEGRAL_FLOAT = re.compile(r"(\d+)\.0+")


@fault("sql", "sqlite", id="integer_division")
def use_integer_division(code: SqlCode) -> Iterator[Edit]:
    """Both operands of a division are integers, so the quotient is truncated."""
    for division in code.find_operators("/"):
        factors = [*division.left_operand.split_on("*"), division.right_operand]
        for factor in factors:
            number = factor.inner_span.split_on("*")[-1] if factor.is_parenthesized else factor
            if match := _INTEGRAL_FLOAT.fullmatch(number.words):
                is_unit_factor = match[1] == "1" and number == factor != division.right_operand and len(factors) > 2
                yield factor.remove_from_list(factors[:-1]) if is_unit_factor else number.replace_text(match[1])
    for call, value in find_casts(code, "REAL|FLOA|DOUB"):
        if "/" in (call.previous_token.words, call.next_token.words):
            yield call.replace_with_child(value)


@fault("sql", "sqlite", id="unknown_quoted_name_is_text")
def misspell_quoted_name(code: SqlCode) -> Iterator[Edit]:
    """A double-quoted name matches no column, so SQLite treats it as a string literal."""
    for name in find_names(code.root_span):
        is_value = name.previous_token.words not in ("AS", "FROM", "JOIN", "OVER", "WINDOW", "WITH", "IN", "NOT IN")
        if re.fullmatch(r'"[^"]+"', name.text) and is_value and _is_used_as_value(name):
            yield name.replace_text(_misspell_name(name.text))


def _is_used_as_value(name: TokenSpan) -> bool:
    is_aggregated = name.enclosing_function_name in ("SUM", "TOTAL", "AVG", "MIN", "MAX", "COALESCE")
    is_aliased = any(item.value == name and item.alias for item in iter_result_columns(name.enclosing_select))
    return name.precedence == OPERAND and (
        is_aggregated
        or is_aliased
        or not {name.previous_token.precedence, name.next_token.precedence}.isdisjoint((SUM, PRODUCT))
    )


def _misspell_name(quoted: str) -> str:
    if " " in quoted or "_" in quoted:
        return quoted.replace(" ", "_") if " " in quoted else quoted.replace("_", " ")
    return f'{quoted[:-2]}"' if quoted.endswith('s"') and len(quoted) > 3 else f'{quoted[:-1]}s"'


@fault("sql", "sqlite", id="numbers_compared_as_text")
def compare_numbers_as_text(code: SqlCode) -> Iterator[Edit]:
    """Numeric strings are sorted or compared without a cast, so 9 sorts after 10."""
    for call, value in find_casts(code, _NUMERIC_TYPES):
        is_min_or_max = call.enclosing_function_name in ("MAX", "MIN")
        is_sort_key = call.previous_token.words == "ORDER BY" or call.next_token.words in ("ASC", "DESC")
        from_text = value.name or value.function_name in ("SUBSTR", "SUBSTRING", "TRIM", "REPLACE")
        if from_text and (is_min_or_max or is_sort_key or is_compared(call)):
            yield call.replace_with_child(value)


def _unwrap_replace_calls(code: SqlCode, span: TokenSpan) -> Iterator[Edit]:
    """Yield an edit for each REPLACE call in `span` that leaves only its first argument."""
    return (
        call.replace_with_child(call.arguments[0]) for call in code.find_calls("REPLACE") if span.contains_span(call)
    )


@fault("sql", "sqlite", id="cast_reads_prefix")
def cast_formatted_text(code: SqlCode) -> Iterator[Edit]:
    """Formatted text is cast to a number, and the cast stops at the first comma or currency symbol."""
    for _, value in find_casts(code, _NUMERIC_TYPES):
        yield from _unwrap_replace_calls(code, value)


@fault("sql", "sqlite", id="timestamp_separator")
def mix_timestamp_separators(code: SqlCode) -> Iterator[Edit]:
    """Timestamps with a T separator are compared as text with timestamps with a space."""
    for call in code.find_calls("DATETIME", "REPLACE"):
        value, *other_arguments = call.arguments
        if [argument.string_value for argument in other_arguments] == ["T", " "] or (
            not other_arguments and value.name and is_compared(call)
        ):
            yield call.replace_with_child(value)


@fault("sql", "sqlite", id="bare_column_in_group")
def drop_group_key(code: SqlCode) -> Iterator[Edit]:
    """A selected column is missing from GROUP BY, so groups merge and get an arbitrary value."""
    for select in code.selects:
        keys = select.get_clause("GROUP BY").split_on(",")
        if len(keys) > 1:
            yield from (key.remove_from_list(keys) for key in (keys[0], keys[-1]))


@fault("sql", "sqlite", id="date_function_gives_null")
def pass_non_iso_date(code: SqlCode) -> Iterator[Edit]:
    """A date function receives text that is not in ISO format, and returns null."""
    for call in code.find_calls(*DATE_FUNCTIONS):
        for value in call.arguments[call.function_name == "STRFTIME" :][:1]:
            yield from _unwrap_replace_calls(code, value)
            substring_inputs = [
                operand.arguments[0]
                for operand in value.split_on("||")
                if operand.function_name in ("SUBSTR", "SUBSTRING")
            ]
            if len(substring_inputs) > 2:
                yield value.replace_with_child(substring_inputs[0])


@fault("sql", "sqlite", id="month_addition_overflows")
def remove_start_of_month(code: SqlCode) -> Iterator[Edit]:
    """A month is added to a day near the end of a month, which overflows into the following month."""
    for call, modifier in find_date_modifiers(code):
        if modifier.string_value.lower() == "start of month" and "MONTH" in modifier.next_token.extend_to(call).words:
            yield modifier.remove_from_list(call.arguments)


@fault("sql", "sqlite", id="like_underscore_wildcard")
def use_unescaped_like(code: SqlCode) -> Iterator[Edit | list[Edit]]:
    """LIKE matches a literal prefix with an unescaped underscore, which is a wildcard."""
    for escape in code.find_operators("ESCAPE"):
        pattern = escape.previous_token
        escape_character = escape.right_operand.string_value
        if escape_character and f"{escape_character}_" in pattern.string_value:
            yield pattern.extend_to(escape.right_operand).replace_text(
                pattern.text.replace(f"{escape_character}_", "_")
            )
    for comparison in code.find_operators("GLOB", "NOT GLOB"):
        if re.fullmatch(r"[^[?]*_[^[?]*", comparison.right_operand.string_value):
            yield [
                comparison.replace_keyword(comparison.words.replace("GLOB", "LIKE")),
                comparison.right_operand.replace_text(comparison.right_operand.text.replace("*", "%")),
            ]
    for comparison in code.find_operators("=", "==", "<>", "!="):
        left_operand = comparison.left_operand
        prefix = comparison.right_operand.string_value
        if (
            left_operand.function_name in ("SUBSTR", "SUBSTRING")
            and left_operand.words.endswith(f", 1 , {len(prefix)} )")
            and "_" in prefix
        ):
            like = code.match_keyword_case("LIKE" if comparison.words.startswith("=") else "NOT LIKE")
            yield left_operand.extend_to(comparison.right_operand).replace_text(
                f"{left_operand.arguments[0].text} {like} '{prefix}%'"
            )
