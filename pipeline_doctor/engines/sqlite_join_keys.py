"""Finds the join keys of a query whose affinity cannot change its result.

SQLite cannot index a column without affinity for a join with a numeric column, which then takes quadratic time. A
column of numbers can safely be given numeric affinity if the query never compares it with text.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import apsw

from pipeline_doctor.engines.sql_dialect import fold_identifier
from pipeline_doctor.engines.sql_tokens import split_tokens, unquote_identifier

_COMPARISONS = frozenset({"=", "==", "!=", "<>", "<", "<=", ">", ">=", "is"})
_NUMBER = re.compile(r"\.?\d.*|null|-")
_KEYWORDS = frozenset(map(str.lower, apsw.keywords))
_CALL_START = "call("
_CALL_END = "call)"
_PADDING = [""] * 8


def find_numeric_join_keys(code: str, numeric_columns: Collection[str]) -> set[str]:
    """Return the folded names in `numeric_columns` that `code` joins on and compares only with numbers."""
    tokens = [fold_identifier(token) for token in split_tokens(code)]
    if ") as (" in " ".join(tokens):  # The column list of a common table expression renames by position.
        return set()
    words = [*_PADDING, *_iter_words(tokens), *_PADDING]
    sources_by_alias = defaultdict(set)
    for index, word in enumerate(words):
        source = words[index - 2] if words[index - 1] == "as" else words[index - 1]
        if _is_name(word) and source != word and (words[index - 1] == "as" or _is_name(source) or source == _CALL_END):
            sources_by_alias[word].add(source)
    numeric_names = set(numeric_columns) - sources_by_alias.keys()
    keys = {word for index, word in enumerate(words) if word in numeric_names and _is_key(words, index, numeric_names)}
    pending = [word for index, word in enumerate(words) if word and _may_compare_with_text(words, index, numeric_names)]
    while pending:
        name = pending.pop()
        keys.discard(name)
        pending += sources_by_alias.pop(name, ())
    return keys


def _iter_words(tokens: list[str]) -> Iterator[str]:
    """Drop qualifiers, negations and grouping parentheses, none of which changes which operands are compared."""
    is_call_stack = []
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token == "(":
            is_call_stack.append(_is_function_name(previous))
        elif token == ")":
            if is_call_stack and is_call_stack.pop():
                yield _CALL_END
        elif following == "(" and _is_function_name(token):
            yield _CALL_START
        elif token not in (".", "not") and following != ".":
            yield unquote_identifier(token)


def _is_function_name(word: str) -> bool:
    return _is_name(word) or word in ("cast", "replace")


def _is_name(word: str) -> bool:
    return word.isidentifier() and word not in _KEYWORDS


def _is_key(words: list[str], index: int, numeric_names: Collection[str]) -> bool:
    is_equated = any(
        words[index + step] in _COMPARISONS and words[index + 2 * step] in numeric_names for step in (-1, 1)
    )
    return is_equated or "using" in words[index - 7 : index] or "natural" in words


def _may_compare_with_text(words: list[str], index: int, numeric_names: Collection[str]) -> bool:
    def is_number(offset: int, step: int) -> bool:
        operand = words[index + offset]
        return words[index + offset + step] != "||" and (operand in numeric_names or bool(_NUMBER.fullmatch(operand)))

    if any(words[index + step] in _COMPARISONS and not is_number(2 * step, step) for step in (-1, 1)):
        return True
    before = words[index - 1]
    after = words[index + 1]
    if after in ("in", "between"):
        end = index + 2
        while words[end + 1] == "," or (words[end + 1] == "and" and end == index + 2 and after == "between"):
            end += 2
        return not all(is_number(offset, 1) for offset in range(2, end - index + 1, 2))
    is_in_subquery = before in ("select", "distinct") and "in" in words[index - 3 : index]
    is_bound = before == "between" or (before == "and" and words[index - 3] == "between")
    is_case_operand = before == "case" or (before, after) == ("when", "then")
    return is_in_subquery or is_bound or is_case_operand or after == "collate"
