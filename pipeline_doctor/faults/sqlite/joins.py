"""Faults in joins."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import (
    find_left_joins,
    find_names,
    get_join_conditions,
    is_key_equality,
    is_windowed,
)
from pipeline_doctor.faults.sqlite.span import TokenSpan
from pipeline_doctor.faults.sqlite.tokens import BOUNDARY, OR

_AGGREGATES = ("SUM", "TOTAL", "MIN", "MAX", "AVG", "COUNT")


@fault("sql", "joins", id="sql_inner_join_drops_orphans")
def use_inner_join(code: SqlCode) -> Iterator[Edit]:
    """An inner join replaces a left join, so unmatched rows are dropped."""
    return (join.replace_keyword("JOIN") for select in code.selects for join in find_left_joins(select))


@fault("sql", "joins", id="sql_partial_composite_key")
def drop_join_key(code: SqlCode) -> Iterator[Edit]:
    """A join uses only part of a composite key."""
    for keyword in code.find_words("ON", "USING"):
        is_using = keyword.words == "USING"
        conditions = keyword.next_token.inner_span.split_on(",") if is_using else get_join_conditions(keyword)
        keys = [condition for condition in conditions if is_using or is_key_equality(condition)]
        identifiers = [key for key in keys if any(name.name.endswith("id") for name in find_names(key))]
        # Without its only identifier column, the join would be nearly a cross join: slow and unrealistic.
        yield from (key.remove_from_list(conditions) for key in keys if len(keys) > 1 and identifiers != [key])


@fault("sql", "joins", id="sql_join_condition_dropped")
def drop_join_condition(code: SqlCode) -> Iterator[Edit]:
    """A join is missing a non-key condition, so it matches extra rows."""
    for on_keyword in code.find_words("ON"):
        conditions = get_join_conditions(on_keyword)
        if any(map(is_key_equality, conditions)):
            yield from (
                condition.remove_from_list(conditions) for condition in conditions if not is_key_equality(condition)
            )


@fault("sql", "joins", held_out=True, id="where_undoes_left_join")
def move_join_condition_to_where(code: SqlCode) -> Iterator[list[Edit]]:
    """A condition on the right table moves from ON to WHERE, which drops unmatched rows."""
    for select in code.selects:
        where = select.get_clause("WHERE")
        if where and where.precedence <= OR:
            continue
        for join in find_left_joins(select):
            on_keyword = next(join.next_token.extend_to(select.get_clause("FROM")).iter_top_level("ON", "JOIN"), join)
            conditions = get_join_conditions(on_keyword) if on_keyword.words == "ON" else []
            # A condition that accepts null would keep the unmatched rows in WHERE too.
            movable = (
                condition
                for condition in conditions
                if not is_key_equality(condition) and "IS NULL" not in condition.words
            )
            yield from (_move_to_where(condition, conditions) for condition in movable if len(conditions) > 1)


def _move_to_where(condition: TokenSpan, conditions: list[TokenSpan]) -> list[Edit]:
    tables = condition.enclosing_select.get_clause("FROM")
    where = condition.enclosing_select.get_clause("WHERE")
    keyword = _format_keyword(where.previous_token, "AND") if where else _format_keyword(tables.previous_token, "WHERE")
    last_clause = where or tables
    connector = condition.previous_token
    if condition.last != last_clause.last:
        return [
            condition.remove_from_list(conditions),
            Edit(last_clause.end, last_clause.end, f"{keyword} {condition.text}"),
        ]
    if condition.code.text[connector.previous_token.end : connector.start].strip():
        return [connector.replace_keyword("WHERE")]
    return [Edit(connector.previous_token.end, connector.end, keyword)]


def _format_keyword(clause: TokenSpan, keyword: str) -> str:
    """Return `keyword` with the same leading whitespace and letter case as `clause`."""
    _, newline, indent = clause.code.text[clause.previous_token.end : clause.start].rpartition("\n")
    whitespace = newline + indent + ("  " if keyword == "AND" else "") if newline and not indent.strip() else " "
    return whitespace + clause.code.match_keyword_case(keyword)


@fault("sql", "joins", id="join_fanout")
def remove_pre_join_aggregation(code: SqlCode) -> Iterator[Edit | list[Edit]]:
    """A table is joined without being reduced to one row per key, which duplicates rows."""
    joined_names = {join.next_token.name for join in code.find_words("JOIN")} - {""}
    for select in code.selects:
        leading_keyword = select.previous_token.previous_token
        is_joined = leading_keyword.words == "JOIN" or (
            leading_keyword.words == "AS" and leading_keyword.previous_token.name in joined_names
        )
        if not is_joined or select != select.scope or select.get_clause("HAVING") or select.get_clause("ORDER BY"):
            continue
        if select.first_token.next_token.words == "DISTINCT":
            yield select.first_token.next_token.delete_text()
        elif keys := select.get_clause("GROUP BY"):
            calls = [
                call
                for call in code.find_calls(*_AGGREGATES)
                if call.enclosing_select == select and len(call.arguments) == 1
            ]
            if not any(is_windowed(call) or call.arguments[0].first_token.words == "DISTINCT" for call in calls):
                yield [*map(_unwrap_aggregate, calls), keys.previous_token.extend_to(keys).delete_text()]


def _unwrap_aggregate(call: TokenSpan) -> Edit:
    if call.function_name == "COUNT":
        return call.replace_text("1")
    value = call.arguments[0]
    # `amount AS amount` would reveal the rewrite.
    same_name = (
        call.next_token.words == "AS"
        and call.next_token.next_token.name == value.name
        and call.previous_token.precedence == BOUNDARY
    )
    return (
        call.extend_to(call.next_token.next_token).replace_text(value.text)
        if same_name
        else call.replace_with_child(value)
    )
