"""Text mutations of stage code: the nearest other reading of each comparison and literal."""

import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, pairwise

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.faults.registry import Edit, apply_edits
from pipeline_doctor.faults.sqlite.tokens import tokenize_sql

FLIPPED_OPERATORS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
FLIPPED_METHODS = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
NUMBER_PATTERN = re.compile(r"(\d[\d_]*(?:\.\d+)?)")
DATE_PATTERN = re.compile(r"(?<!\d)(\d{4}-\d\d-\d\d)(?!\d)")
DURATION_PATTERN = re.compile(
    r"""["'][+-]?(\d+) ?(?:D|h|min|s|(?:second|minute|hour|day|week|month|year)s?)["']""", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class Mutation:
    """A version of a stage's code that differs in one token."""

    code: str
    line_number: int
    """1-based."""
    edit: Edit
    old_text: str
    direction: int
    """-1 or 1 for a literal that is decreased or increased, and 0 for a comparison."""

    def shift_further(self, original_code: str, distance: int) -> Mutation | None:
        """Return `original_code` with the same literal shifted by `distance` units, or None if that is invalid."""
        if (text := _shift_literal(self.old_text, self.direction * distance)) is None:
            return None
        edit = replace(self.edit, text=text)
        return replace(self, code=apply_edits(original_code, [edit]), edit=edit)

    def __str__(self) -> str:
        return f"`{self.edit.text}` for `{self.old_text}` on line {self.line_number}"


@lru_cache(maxsize=1024)
def list_mutations(code: str, engine: str) -> tuple[Mutation, ...]:
    """Return `code` with each ordering comparison flipped between strict and inclusive, and each literal shifted.

    A number or duration moves by one in its last digit, and a date by one day, in both directions. Comments are not
    mutated. Code that cannot be tokenized has no mutations.
    """
    spans = _list_python_spans(code) if get_engine(engine).language == "python" else _list_sql_spans(code)
    return tuple(
        Mutation(
            code=apply_edits(code, [edit]),
            line_number=code.count("\n", 0, edit.start) + 1,
            edit=edit,
            old_text=code[edit.start : edit.end],
            direction=direction,
        )
        for (previous_start, previous_end), (start, end) in pairwise([(0, 0), *spans])
        for edit, direction in _generate_edits(
            code[start:end], start, is_attribute=code[previous_start:previous_end] == "."
        )
    )


def _list_sql_spans(code: str) -> list[tuple[int, int]]:
    return [(token.start, token.end) for token in tokenize_sql(code)]


def _list_python_spans(code: str) -> list[tuple[int, int]]:
    line_offsets = [0, 0, *accumulate(map(len, io.StringIO(code)))]
    try:
        return [
            (line_offsets[token.start[0]] + token.start[1], line_offsets[token.end[0]] + token.end[1])
            for token in tokenize.generate_tokens(io.StringIO(code).readline)
            if token.type in (tokenize.OP, tokenize.NAME, tokenize.NUMBER, tokenize.STRING)
        ]
    except tokenize.TokenError, SyntaxError:
        return []


def _generate_edits(text: str, start: int, *, is_attribute: bool) -> Iterator[tuple[Edit, int]]:
    if flipped := (FLIPPED_METHODS if is_attribute else FLIPPED_OPERATORS).get(text):
        yield Edit(start, start + len(text), flipped), 0
    elif match := NUMBER_PATTERN.fullmatch(text) or DURATION_PATTERN.fullmatch(text) or DATE_PATTERN.search(text):
        for direction in (-1, 1):
            if shifted := _shift_literal(match[1], direction):
                yield Edit(start + match.start(1), start + match.end(1), shifted), direction


def _shift_literal(text: str, unit_count: int) -> str | None:
    """Shift a date or an unsigned number. A negative result is parenthesized, because `--1` starts a SQL comment."""
    if DATE_PATTERN.fullmatch(text):
        try:
            return (date.fromisoformat(text) + timedelta(unit_count)).isoformat()
        except ValueError, OverflowError:
            return None
    value = Decimal(text) + Decimal(unit_count).scaleb(-len(text.partition(".")[2]))
    return f"{value:f}" if value >= 0 else f"({value:f})"
