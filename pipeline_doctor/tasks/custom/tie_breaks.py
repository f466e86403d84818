"""Rewrites stage code to break ties the other way. A pipeline whose tables then change depends on an unstated order."""

import re
from collections.abc import Iterator

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.faults.sqlite.tokens import SqlToken, tokenize_sql
from pipeline_doctor.pipelines.model import Stage

OPPOSITE_SORT_KEYS = ("random()", "-random()")
"""The sandbox seeds `random()`, so in SQLite these order tied rows in opposite ways, and in DuckDB independently."""
PANDAS_ORDERING_PATTERN = re.compile(r"\.(sort_values|nlargest|nsmallest|idxmax|idxmin|rank)\(")
PANDAS_STABLE_PATTERN = re.compile(r"""nlargest|nsmallest|idxm..|rank|["'](stable|mergesort)["']""")


def generate_tie_break_variants(stage: Stage) -> Iterator[tuple[str, int]]:
    """Yield variants of the code of `stage`, each with the number of the line that orders rows. A variant may raise."""
    is_python = get_engine(stage.engine).language == "python"
    for offset, text in _find_pandas_insertions(stage.code) if is_python else _find_sql_insertions(stage.code):
        yield stage.code[:offset] + text + stage.code[offset:], stage.code.count("\n", 0, offset) + 1


def _find_pandas_insertions(code: str) -> Iterator[tuple[int, str]]:
    """Reverse the input of each ordering method, except a stable one after a sort, which is a stated tie-break."""
    for match in PANDAS_ORDERING_PATTERN.finditer(code):
        call = code[match.start() :].partition(")")[0]
        if not (".sort_" in code[: match.start()] and PANDAS_STABLE_PATTERN.search(call)):
            yield match.start(), ".iloc[::-1]"


def _find_sql_insertions(code: str) -> Iterator[tuple[int, str]]:
    """Add a last sort key before each LIMIT, and to the window of each ROW_NUMBER."""
    tokens = tokenize_sql(code)
    for index, token in enumerate(tokens):
        if token.word == "LIMIT":
            end_index = index
        elif [following.word for following in tokens[index : index + 5]] == ["ROW_NUMBER", "(", ")", "OVER", "("]:
            end_index = tokens[index + 4].partner_index
        else:
            continue
        separator = "," if _is_ordered(tokens, end_index) else "ORDER BY"
        yield from ((tokens[end_index].start, f" {separator} {key} ") for key in OPPOSITE_SORT_KEYS)


def _is_ordered(tokens: list[SqlToken], end_index: int) -> bool:
    """Return whether the query or window that `tokens[end_index]` limits or closes has an ORDER BY clause."""
    end = tokens[end_index]
    parent_index = end.partner_index if end.word == ")" else end.parent_index
    return any(token.word == "ORDER BY" and token.parent_index == parent_index for token in tokens[:end_index])
