"""Faults in conditions."""

from collections.abc import Iterator
from decimal import Decimal

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import (
    INEQUALITY_OPERATORS,
    find_coalesce_calls,
    find_null_guards,
    is_key_equality,
    is_recursive,
    split_operands,
)
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import AND, BOUNDARY, OR

_NOT_EQUAL = ("<>", "!=", "NOT IN", "NOT LIKE")
_TOGGLED_OPERATORS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


@fault("sql", "filters", id="sql_boundary_flipped")
def toggle_boundary_inclusion(code: SqlCode) -> Iterator[Edit]:
    """An inclusive bound becomes exclusive, or the reverse."""
    return (
        comparison.replace_text(_TOGGLED_OPERATORS[comparison.words])
        for comparison in code.find_operators(*INEQUALITY_OPERATORS)
    )


@fault("sql", "filters", id="sql_threshold_wrong")
def change_threshold(code: SqlCode) -> Iterator[Edit]:
    """A threshold differs from the documented value."""
    limits = [
        operand
        for comparison in code.find_operators(*INEQUALITY_OPERATORS)
        for operand in (comparison.left_operand, comparison.right_operand)
    ]
    limits += [
        comparison.right_operand.next_token.right_operand
        for comparison in code.find_operators("BETWEEN", "NOT BETWEEN")
    ]
    for limit in limits:
        if limit.is_number and (value := Decimal(limit.words)):
            # Halving keeps a fraction below 1; doubling might not.
            yield limit.replace_text(f"{value / 2 if value < 1 else value * 2:f}")


def _drop_condition(keyword: TokenSpan, condition: TokenSpan) -> Edit:
    conditions = keyword.right_operand.conjuncts
    if len(conditions) > 1:
        return condition.remove_from_list(conditions)
    if keyword.previous_token.previous_token.words == "FILTER":
        return keyword.previous_token.previous_token.extend_to(condition.next_token).delete_text()
    return keyword.extend_to(condition).delete_text()


@fault("sql", "filters", id="sql_condition_dropped")
def drop_filter_condition(code: SqlCode) -> Iterator[Edit]:
    """One condition of a filter is missing."""
    for keyword in code.find_words("WHERE", "HAVING", "WHEN"):
        conditions = keyword.right_operand.conjuncts
        if (len(conditions) > 1 or keyword.words != "WHEN") and not is_recursive(keyword.enclosing_select):
            yield from (_drop_condition(keyword, condition) for condition in conditions)


@fault("sql", "filters", id="sql_list_member_missing")
def drop_list_member(code: SqlCode) -> Iterator[Edit]:
    """An IN list is missing its last value."""
    for comparison in code.find_operators("IN", "NOT IN"):
        members = comparison.next_token.inner_span.split_on(",")
        if len(members) > 1 and all(member.string_value or member.is_number for member in members):
            yield members[-1].remove_from_list(members)


@fault("sql", "filters", id="and_binds_before_or")
def remove_or_parentheses(code: SqlCode) -> Iterator[Edit]:
    """The parentheses around an OR are missing, so an AND applies to only one of its operands."""
    for parenthesis in code.find_words("("):
        disjunction = parenthesis.inner_span
        group = parenthesis.extend_to(disjunction.next_token)
        # In a join, one OR operand would lose the key condition and produce a cross join.
        in_join = group.scan_operand(-1, BOUNDARY).previous_token.words == "ON"
        if (
            disjunction.precedence == OR
            and max(group.previous_token.precedence, group.next_token.precedence) == AND
            and not in_join
        ):
            yield group.replace_text(disjunction.text)


@fault("sql", "filters", id="inequality_drops_nulls")
def use_null_unsafe_inequality(code: SqlCode) -> Iterator[Edit]:
    """A not-equal comparison is not null-safe, so it drops rows with a null."""
    for comparison in code.find_operators("IS NOT", "IS DISTINCT FROM"):
        if comparison.right_operand.words not in ("NULL", "TRUE", "FALSE"):
            yield comparison.replace_text("!=" if code.find_words("!=") else "<>")
    for call, value, _ in find_coalesce_calls(code):
        if call.next_token.words in _NOT_EQUAL:
            yield call.replace_with_child(value)
    yield from (edit for _, comparison, edit in find_null_guards(code) if any(comparison.iter_top_level(*_NOT_EQUAL)))


@fault("sql", "filters", id="not_in_with_null")
def use_null_unsafe_not_in(code: SqlCode) -> Iterator[Edit]:
    """The NOT IN subquery can return a null, in which case no row matches."""
    for select in code.selects:
        leading_keyword = select.previous_token.previous_token
        where = select.get_clause("WHERE")
        if where and leading_keyword.words == "NOT IN":
            guards = (
                condition for condition in where.conjuncts if condition.words.endswith(("IS NOT NULL", "NOTNULL"))
            )
            yield from (_drop_condition(where.previous_token, guard) for guard in guards)
        elif (
            where
            and leading_keyword.previous_token.extend_to(leading_keyword).words == "NOT EXISTS"
            and where.last == select.last
        ):
            yield from _convert_to_not_in(select)


def _convert_to_not_in(select: TokenSpan) -> Iterator[Edit]:
    """Rewrite a NOT EXISTS subquery that is correlated by one key as NOT IN."""
    code = select.code
    where = select.get_clause("WHERE")
    tables = select.get_clause("FROM")
    inner_qualifiers = tuple(f"{table.words}." for table in tables.iter_top_level() if table.name)
    keys = [condition for condition in where.conjuncts if is_key_equality(condition)]
    if len(keys) != 1 or not (operands := split_operands(keys[0], "=", "==")):
        return
    inner, outer = sorted(operands, key=lambda operand: not operand.words.startswith(inner_qualifiers))
    if inner.words.startswith(inner_qualifiers) and not outer.words.startswith(inner_qualifiers):
        key_removal = _drop_condition(where.previous_token, keys[0])
        select_list = select.get_clause("SELECT")
        predicate = select.previous_token.previous_token.previous_token.extend_to(select.next_token)
        remaining_text = (
            code.text[select_list.end : key_removal.start]
            + key_removal.text
            + code.text[key_removal.end : predicate.end]
        )
        opening = code.text[select.previous_token.start : select.first_token.end]
        yield predicate.replace_text(
            f"{outer.text} {code.match_keyword_case('NOT IN')} {opening} {inner.text}{remaining_text}"
        )
