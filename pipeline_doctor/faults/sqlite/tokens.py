"""A SQL tokenizer that annotates each token with its precedence and nesting.

sqlglot's syntax tree does not record the offsets of expressions, which format-preserving rewrites need.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import TokenError

# Precedence levels in SQLite's order, lowest first. Clause keywords, commas and aliases are boundaries.
BOUNDARY, OR, AND, NOT, EQUALITY, ORDERING, BITWISE, SUM, PRODUCT, CONCAT, COLLATE, OPERAND = range(12)

_NEGATABLE = ("IN", "LIKE", "ILIKE", "GLOB", "MATCH", "REGEXP", "BETWEEN")
_PHRASES = ("IS NOT DISTINCT FROM", "IS DISTINCT FROM", "IS NOT", *(f"NOT {word}" for word in _NEGATABLE))
_POSTFIX = ("ISNULL", "NOTNULL", "NOT NULL")
_INFIX_PRECEDENCE = {
    word: precedence
    for precedence, words in {
        OR: ["OR"],
        AND: ["AND"],
        EQUALITY: ["=", "==", "<>", "!=", "IS", "ESCAPE", *_NEGATABLE, *_PHRASES, *_POSTFIX],
        ORDERING: ["<", "<=", ">", ">="],
        BITWISE: ["&", "|", "<<", ">>"],
        SUM: ["+", "-"],
        PRODUCT: ["*", "/", "//", "%"],
        CONCAT: ["||", "->", "->>"],
        COLLATE: ["COLLATE", "::"],
    }.items()
    for word in words
}
_MULTIWORD_TOKENS = {*_PHRASES, "IS DISTINCT", "IS NOT DISTINCT", "UNION ALL"}
COMPOUND_OPERATORS = ("UNION", "UNION ALL", "INTERSECT", "EXCEPT")
CLAUSES = ("SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "WINDOW", "QUALIFY", "ORDER BY", "LIMIT")
FRAME_UNITS = ("ROWS", "RANGE", "GROUPS")
_RESERVED = {
    *COMPOUND_OPERATORS,
    *CLAUSES,
    "PARTITION BY",
    "JOIN",
    "ON",
    "USING",
    "AS",
    "WHEN",
    "THEN",
    "ELSE",
    "DISTINCT",
}
_RESERVED = (_RESERVED | {"ALL", "VALUES", "WITH", ",", ";"}) - {"WINDOW"}


@dataclass(slots=True)
class SqlToken:
    word: str
    """The upper-case text. A qualified name or a phrase such as `NOT IN` is one token."""
    start: int
    end: int
    precedence: int = OPERAND
    partner_index: int = -1
    """The index of the matching parenthesis, CASE or END; for any other token, its own index."""
    parent_index: int = -1
    """The index of the enclosing parenthesis or CASE, or -1 at the top level."""


def tokenize_sql(text: str) -> list[SqlToken]:
    """Return the tokens of `text` between two sentinel semicolons, or an empty list if it cannot be tokenized."""
    try:
        tokens = [SqlToken(";", 0, 0), *_scan_tokens(text), SqlToken(";", len(text), len(text))]
        _annotate_tokens(tokens)
    except TokenError, ValueError:
        return []
    return tokens


def _scan_tokens(text: str) -> Iterator[SqlToken]:
    pending = None
    # SQLite accepts an unterminated final comment, and a carriage return does not end a line comment.
    for raw_token in SQLite().tokenize(text.replace("\r", " ") + "\n--*/"):
        source = text[raw_token.start : raw_token.end + 1]
        word = raw_token.text.upper() if raw_token.token_type.name.endswith("_BY") else source.upper()
        if pending and (joiner := _get_joiner(pending, word, raw_token.start)) is not None:
            pending.word = pending.word + joiner + word
            pending.end = raw_token.end + 1
            continue
        if pending:
            yield pending
        pending = SqlToken(word, raw_token.start, raw_token.end + 1)
    if pending:
        yield pending


def _get_joiner(pending: SqlToken, word: str, start: int) -> str | None:
    """Return the separator that joins `word` to `pending` as one token, or None if they are separate tokens."""
    if f"{pending.word} {word}" in _MULTIWORD_TOKENS:
        return " "
    is_qualifier = (
        pending.word not in _RESERVED
        and pending.word not in _INFIX_PRECEDENCE
        and pending.word not in ("(", "NOT", "CASE", "~")
    )
    is_dotted = (word == "." and is_qualifier) or (
        pending.word.endswith(".") and not re.fullmatch(r"\d+\.", pending.word)
    )
    is_shift = word == pending.word and word in ("<", ">", "/") and pending.end == start
    return "" if is_dotted or is_shift else None


def _annotate_tokens(tokens: list[SqlToken]) -> None:
    """Set precedence and nesting. Many keywords are valid identifiers, so the preceding token decides their role."""
    open_indexes = [-1]
    between_precedences: dict[int, int] = {}
    after_operand = False
    for index, token in enumerate(tokens):
        word = token.word
        parent_index = open_indexes[-1]
        token.partner_index = index
        token.parent_index = parent_index
        if word in ("(", "CASE"):
            open_indexes.append(index)
            after_operand = False
        elif word == ")" or (word == "END" and after_operand and tokens[parent_index].word == "CASE"):
            if open_indexes.pop() < 0:
                raise ValueError(f"unmatched {word!r} at offset {token.start}")
            token.partner_index = parent_index
            token.parent_index = open_indexes[-1]
            tokens[parent_index].partner_index = index
            after_operand = True
        elif word in _RESERVED:
            token.precedence = BOUNDARY
            after_operand = False
        elif not after_operand:
            token.precedence = NOT if word == "NOT" else OPERAND
            after_operand = word not in ("NOT", "-", "+", "~")
        elif word in _INFIX_PRECEDENCE or word == "NOT":
            token.precedence = _INFIX_PRECEDENCE.get(word, EQUALITY)
            if word.endswith("BETWEEN"):
                token.precedence = between_precedences[parent_index] = (
                    BOUNDARY if _starts_frame(tokens, index - 1) else EQUALITY
                )
            elif word == "AND":
                token.precedence = between_precedences.pop(parent_index, AND)
            after_operand = word in _POSTFIX
        elif word in ("OVER", "FILTER") and tokens[index - 1].word == ")":
            after_operand = False
        else:
            token.precedence = BOUNDARY
    if len(open_indexes) > 1:
        raise ValueError(f"unclosed parenthesis or CASE at offset {tokens[open_indexes[-1]].start}")


def _starts_frame(tokens: list[SqlToken], index: int) -> bool:
    """Return whether `tokens[index]` is a window frame unit and not a column named, for example, `rows`."""
    return tokens[index].word in FRAME_UNITS and (
        tokens[index].precedence == BOUNDARY or tokens[index - 2].word == "OVER"
    )
