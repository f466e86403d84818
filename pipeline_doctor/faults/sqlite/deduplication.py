"""Faults in deduplication."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode
from pipeline_doctor.faults.sqlite.constructs import is_recursive


@fault("sql", "deduplication", id="union_drops_repeats")
def replace_union_all(code: SqlCode) -> Iterator[Edit]:
    """UNION replaces UNION ALL, so separate events with equal values merge."""
    return (
        union.replace_keyword("UNION")
        for union in code.find_words("UNION ALL")
        if not is_recursive(union.next_token.enclosing_select)
    )


@fault("sql", "deduplication", id="sql_distinct_dropped")
def remove_distinct(code: SqlCode) -> Iterator[Edit]:
    """SELECT DISTINCT or UNION no longer removes duplicate rows."""
    for keyword in code.find_words("DISTINCT", "UNION"):
        if keyword.scope.previous_token.previous_token.words in ("IN", "NOT IN", "EXISTS"):
            continue
        if keyword.words == "UNION" and not is_recursive(keyword.next_token.enclosing_select):
            yield keyword.replace_keyword("UNION ALL")
        elif keyword.previous_token.words == "SELECT":
            yield keyword.delete_text()
