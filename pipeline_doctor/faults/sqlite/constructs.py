"""Matchers for SQL constructs that several fault families use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline_doctor.faults.registry import Edit
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import AND, BOUNDARY, COMPOUND_OPERATORS, EQUALITY, FRAME_UNITS, OR

INEQUALITY_OPERATORS = ("<", "<=", ">", ">=")
DATE_FUNCTIONS = ("DATE", "DATETIME", "TIME", "JULIANDAY", "UNIXEPOCH", "STRFTIME")


class ResultColumn(NamedTuple):
    """One result column of a SELECT."""

    span: TokenSpan
    value: TokenSpan
    alias: TokenSpan


class WindowDefinition(NamedTuple):
    """The clauses of a window definition. An omitted clause is an empty span."""

    span: TokenSpan
    partition: TokenSpan
    order: TokenSpan
    frame: TokenSpan


def iter_result_columns(select: TokenSpan) -> Iterator[ResultColumn]:
    for item in select.get_clause("SELECT").split_on(","):
        value = (
            item.first_token if item.first_token.words in ("DISTINCT", "ALL") else item.previous_token
        ).scan_operand(1, BOUNDARY)
        alias = TokenSpan(select.code, max(value.last + 1, item.last), item.last)
        yield ResultColumn(value.extend_to(item), value, alias)


def find_windows(code: SqlCode) -> Iterator[WindowDefinition]:
    """Yield every window definition, whether it follows OVER or is named in a WINDOW clause."""
    named_windows = (keyword for select in code.selects for keyword in select.get_clause("WINDOW").iter_top_level("AS"))
    for keyword in (*code.find_words("OVER"), *named_windows):
        if definition := keyword.next_token.inner_span:
            unit = next(
                (word for word in definition.iter_top_level(*FRAME_UNITS) if word.precedence == BOUNDARY),
                definition.next_token,
            )
            keys = definition.extend_to(unit.previous_token)
            partition = keys.get_clause("PARTITION BY")
            order = keys.get_clause("ORDER BY")
            yield WindowDefinition(
                definition, _truncate_span(partition, keys), _truncate_span(order, keys), unit.extend_to(definition)
            )


def _truncate_span(span: TokenSpan, limit: TokenSpan) -> TokenSpan:
    return TokenSpan(span.code, span.first, min(span.last, limit.last))


def find_left_joins(select: TokenSpan) -> Iterator[TokenSpan]:
    """Yield the keywords `LEFT [OUTER] JOIN` of each left join in `select`."""
    for join in select.iter_top_level("JOIN"):
        side = join.previous_token.previous_token if join.previous_token.words == "OUTER" else join.previous_token
        if side.words == "LEFT":
            yield side.extend_to(join)


def get_join_conditions(on_keyword: TokenSpan) -> list[TokenSpan]:
    """Return the conjuncts after `on_keyword`, ignoring one pair of parentheses around all of them."""
    return (
        on_keyword.right_operand.inner_span
        if _is_parenthesized_expression(on_keyword.right_operand)
        else on_keyword.right_operand
    ).conjuncts


def _is_parenthesized_expression(span: TokenSpan) -> bool:
    return span.is_parenthesized and span.inner_span.precedence > BOUNDARY


def split_operands(condition: TokenSpan, *operators: str) -> tuple[TokenSpan, TokenSpan] | None:
    """Return the two operands if `condition` is a single use of one of `operators`, otherwise None."""
    operands = condition.split_on(*operators)
    if len(operands) == 2 and all(operands) and min(operand.precedence for operand in operands) > EQUALITY:
        return operands[0], operands[1]
    return None


def is_key_equality(condition: TokenSpan) -> bool:
    """Return whether `condition` is an equality whose operands both reference columns."""
    operands = split_operands(condition, "=", "==", "IS")
    return operands is not None and all(find_names(operand) for operand in operands)


def find_names(span: TokenSpan) -> list[TokenSpan]:
    """Return every table, column or alias identifier in `span`, at any depth."""
    tokens = map(span.code.get_token_span, range(span.first, span.last + 1))
    return [token for token in tokens if token.name and token.next_token.words != "("]


def find_coalesce_calls(code: SqlCode) -> Iterator[tuple[TokenSpan, TokenSpan, TokenSpan]]:
    """Yield each COALESCE or IFNULL call with its first and last arguments."""
    for call in code.find_calls("COALESCE", "IFNULL"):
        yield call, call.arguments[0], call.arguments[-1]


def find_null_guards(code: SqlCode) -> Iterator[tuple[TokenSpan, TokenSpan, Edit]]:
    """For each `x IS NULL OR condition`, in either order, yield `x`, the condition and the edit removing the guard."""
    for operator in code.find_operators("OR"):
        operands = operator.scan_operand(-1, OR), operator.right_operand
        for guard, condition in (operands, operands[::-1]):
            if (
                guard.precedence > AND
                and (guard_operands := split_operands(guard, "IS"))
                and guard_operands[1].words == "NULL"
            ):
                disjunction = operands[0].extend_to(operands[1])
                group = disjunction.previous_token.extend_to(disjunction.next_token)
                is_grouped = group.is_parenthesized and group.previous_token.words in (
                    "AND",
                    "OR",
                    "ON",
                    "WHERE",
                    "WHEN",
                    "HAVING",
                )
                yield (
                    guard_operands[0],
                    condition,
                    group.replace_with_child(condition) if is_grouped else guard.remove_from_list(list(operands)),
                )


def find_casts(code: SqlCode, type_pattern: str) -> Iterator[tuple[TokenSpan, TokenSpan]]:
    """Yield each CAST to a type matching `type_pattern`, with its operand."""
    for call in code.find_calls("CAST"):
        value, *target = call.arguments[0].split_on("AS")
        if target and re.search(type_pattern, target[0].words):
            yield call, value


def find_date_modifiers(code: SqlCode) -> Iterator[tuple[TokenSpan, TokenSpan]]:
    """Yield each date function call with each of its modifiers, such as `'+1 day'`."""
    for call in code.find_calls(*DATE_FUNCTIONS):
        for modifier in call.arguments[2 if call.function_name == "STRFTIME" else 1 :]:
            yield call, modifier


def is_compared(span: TokenSpan) -> bool:
    return not {span.previous_token.words, span.next_token.words}.isdisjoint(
        (*INEQUALITY_OPERATORS, "BETWEEN", "NOT BETWEEN")
    )


def is_windowed(call: TokenSpan) -> bool:
    return call.next_token.words in ("OVER", "FILTER")


def is_recursive(select: TokenSpan) -> bool:
    """Return whether `select` reads its own CTE. A fault there could make the query non-terminating."""
    name = select.scope.previous_token.previous_token.previous_token
    if name.words == ")":
        name = name.previous_token.scope.previous_token.previous_token
    return select.previous_token.words in COMPOUND_OPERATORS and any(
        table.name == name.name for table in find_names(select.get_clause("FROM"))
    )
