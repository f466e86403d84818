"""Faults in text comparison."""

from collections.abc import Iterator

from pipeline_doctor.faults.registry import Edit, fault
from pipeline_doctor.faults.sqlite.code import SqlCode


@fault("sql", "text", id="sql_key_case_mismatch")
def remove_case_folding(code: SqlCode) -> Iterator[Edit | list[Edit]]:
    """Text is matched or grouped without case folding."""
    yield from _unwrap_identical_calls(code, "LOWER", "UPPER")
    for keyword in code.find_operators("COLLATE"):
        if keyword.next_token.name == "nocase":
            yield keyword.extend_to(keyword.next_token).delete_text()


@fault("sql", "text", id="sql_key_padding")
def remove_trim(code: SqlCode) -> Iterator[list[Edit]]:
    """Text is matched or grouped without trimming whitespace."""
    return _unwrap_identical_calls(code, "TRIM", "LTRIM", "RTRIM")


def _unwrap_identical_calls(code: SqlCode, *functions: str) -> Iterator[list[Edit]]:
    """Yield one rewrite per distinct call of `functions`, unwrapping all its occurrences, as in SELECT and GROUP BY."""
    edits_by_call: dict[str, list[Edit]] = {}
    for call in code.find_calls(*functions):
        edits_by_call.setdefault(call.words, []).append(call.replace_with_child(call.arguments[0]))
    return iter(edits_by_call.values())
