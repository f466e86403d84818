"""Ranges of tokens in a SQL query, with navigation and format-preserving edits."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pipeline_doctor.faults.registry import Edit
from pipeline_doctor.faults.sqlite.tokens import AND, BOUNDARY, CLAUSES, COMPOUND_OPERATORS, OPERAND, OR, tokenize_sql

_IDENTIFIER = r"""(?:[^\W\d][\w$]*|"(?:[^"]|"")*"|`[^`]*`|\[[^]]*])"""
_QUALIFIED_NAME = re.compile(rf"(?:{_IDENTIFIER}\.)*({_IDENTIFIER})")
_CONSTANTS = ("NULL", "TRUE", "FALSE", "CASE", "END", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP")


class TokenSequence:
    """The text and tokens of one query, which its spans index into."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize_sql(text)
        self.root_span = TokenSpan(self, 1, len(self.tokens) - 2)
        self._token_indexes: dict[str, list[int]] = defaultdict(list)
        for index, token in enumerate(self.tokens):
            self._token_indexes[token.word].append(index)

    def get_token_span(self, index: int) -> TokenSpan:
        index = max(0, min(index, len(self.tokens) - 1))
        return TokenSpan(self, index, index)

    def find_words(self, *words: str) -> list[TokenSpan]:
        """Return each occurrence of the upper-case `words`, in source order."""
        return [
            self.get_token_span(index)
            for index in sorted(index for word in words for index in self._token_indexes.get(word, ()))
        ]

    @cached_property
    def selects(self) -> list[TokenSpan]:
        """Every SELECT with its clauses, including those in CTEs, subqueries and compound queries."""
        remainders = (keyword.extend_to(keyword.scope) for keyword in self.find_words("SELECT"))
        return [remainder.split_on(*COMPOUND_OPERATORS, ";")[0] for remainder in remainders]

    def match_keyword_case(self, keywords: str) -> str:
        """Return `keywords` in the letter case of the query's first SELECT."""
        return keywords.lower() if self.selects and self.selects[0].first_token.text.islower() else keywords


@dataclass(frozen=True, slots=True)
class TokenSpan:
    """The tokens at indexes `first` to `last`, inclusive. The span is empty and falsy if `last < first`."""

    code: TokenSequence
    first: int
    last: int

    def __bool__(self) -> bool:
        return self.first <= self.last

    @property
    def start(self) -> int:
        return self.code.tokens[self.first].start

    @property
    def end(self) -> int:
        return self.code.tokens[self.last].end

    @property
    def text(self) -> str:
        return self.code.text[self.start : self.end]

    @property
    def words(self) -> str:
        """The upper-case tokens, separated by single spaces, without comments."""
        return " ".join(token.word for token in self.code.tokens[self.first : self.last + 1])

    @property
    def first_token(self) -> TokenSpan:
        return self.code.get_token_span(self.first)

    @property
    def previous_token(self) -> TokenSpan:
        return self.code.get_token_span(self.first - 1)

    @property
    def next_token(self) -> TokenSpan:
        return self.code.get_token_span(self.last + 1)

    @property
    def precedence(self) -> int:
        """The lowest precedence among the top-level tokens."""
        return min((self.code.tokens[token.first].precedence for token in self.iter_top_level()), default=BOUNDARY)

    @property
    def name(self) -> str:
        """The column or table name, in lower case, unquoted and unqualified; empty if the span is not an identifier."""
        if self.first != self.last or self.words in _CONSTANTS or not (match := _QUALIFIED_NAME.fullmatch(self.words)):
            return ""
        return match[1].strip('"`[]').lower()

    @property
    def string_value(self) -> str:
        """The text between the quotes if the span is one string literal, otherwise empty."""
        return self.text[1:-1] if self.first == self.last and self.text.startswith("'") else ""

    @property
    def is_number(self) -> bool:
        return re.fullmatch(r"\d+(\.\d+)?", self.words, re.ASCII) is not None

    def extend_to(self, other: TokenSpan) -> TokenSpan:
        return TokenSpan(self.code, self.first, other.last)

    def contains_span(self, other: TokenSpan) -> bool:
        return self.first <= other.first and other.last <= self.last

    def iter_top_level(self, *words: str) -> Iterator[TokenSpan]:
        """Yield the tokens outside any parentheses or CASE, restricted to `words` if given."""
        index = self.first
        while index <= self.last:
            token = self.code.tokens[index]
            if not words or token.word in words:
                yield self.code.get_token_span(index)
            index = max(index, token.partner_index) + 1

    def split_on(self, *words: str) -> list[TokenSpan]:
        """Split the span at top-level occurrences of `words`. The AND of a BETWEEN is not a separator."""
        separator_indexes = [
            separator.first
            for separator in self.iter_top_level(*words)
            if separator.words != "AND" or separator.precedence == AND
        ]
        bounds = zip([self.first - 1, *separator_indexes], [*separator_indexes, self.last + 1], strict=True)
        return [TokenSpan(self.code, low + 1, high - 1) for low, high in bounds]

    @property
    def conjuncts(self) -> list[TokenSpan]:
        """The operands of a top-level AND, or the span itself if it is not a conjunction."""
        return [self] if self.precedence <= OR else self.split_on("AND")

    @property
    def inner_span(self) -> TokenSpan:
        """The contents of the leading parenthesis; empty if the span does not start with one."""
        token = self.code.tokens[self.first]
        return TokenSpan(self.code, self.first + 1, token.partner_index - 1 if token.word == "(" else self.first)

    @property
    def is_parenthesized(self) -> bool:
        return self.first_token.words == "(" and self.inner_span.last + 1 == self.last

    @property
    def scope(self) -> TokenSpan:
        """The contents of the enclosing parentheses or CASE, or the whole query."""
        parent_index = self.code.tokens[self.first].parent_index
        return (
            self.code.root_span
            if parent_index < 0
            else TokenSpan(self.code, parent_index + 1, self.code.tokens[parent_index].partner_index - 1)
        )

    @property
    def function_name(self) -> str:
        """The upper-case function name if the span is exactly one call, otherwise empty."""
        is_call = self.first_token.name and TokenSpan(self.code, self.first + 1, self.last).is_parenthesized
        return self.first_token.words if is_call else ""

    @property
    def enclosing_function_name(self) -> str:
        """The name of the function whose only argument is this span, otherwise empty."""
        return self.previous_token.previous_token.extend_to(self.next_token).function_name

    @property
    def arguments(self) -> list[TokenSpan]:
        return self.first_token.next_token.inner_span.split_on(",")

    def scan_operand(self, step: int, precedence: int) -> TokenSpan:
        """Return the adjacent tokens in direction `step` (1 or -1) whose precedence exceeds `precedence`."""
        tokens = self.code.tokens
        scope = self.scope
        index = self.last + 1 if step > 0 else self.first - 1
        while scope.first <= index <= scope.last and tokens[index].precedence > precedence:
            index = tokens[index].partner_index + step
        return (
            TokenSpan(self.code, self.last + 1, index - 1)
            if step > 0
            else TokenSpan(self.code, index + 1, self.first - 1)
        )

    @property
    def left_operand(self) -> TokenSpan:
        """The left operand of this operator."""
        return self.scan_operand(-1, self.precedence - 1)

    @property
    def right_operand(self) -> TokenSpan:
        """The right operand of this operator, or the expression after this keyword."""
        return self.scan_operand(1, self.precedence)

    @property
    def clause_body(self) -> TokenSpan:
        """The tokens after this keyword, up to the next clause."""
        remainder = TokenSpan(self.code, self.last + 1, self.scope.last)
        terminators = (
            token
            for token in remainder.iter_top_level(*CLAUSES, *COMPOUND_OPERATORS, ";")
            if token.precedence == BOUNDARY
        )
        return TokenSpan(self.code, remainder.first, next(terminators, remainder.next_token).first - 1)

    @property
    def enclosing_select(self) -> TokenSpan:
        """The innermost SELECT that contains the span, with all its clauses; empty if there is none."""
        enclosing = (select for select in reversed(self.code.selects) if select.contains_span(self))
        return next(enclosing, TokenSpan(self.code, self.first, self.first - 1))

    def get_clause(self, keyword: str) -> TokenSpan:
        """Return the body of this SELECT's `keyword` clause, or an empty span if it has none."""
        return next(
            (token.clause_body for token in self.iter_top_level(keyword)),
            TokenSpan(self.code, self.last + 1, self.last),
        )

    def replace_text(self, text: str) -> Edit:
        """Replace the span with `text`, adding a space where it would merge with an adjacent token."""
        previous_character = self.code.text[self.start - 1 : self.start]
        next_character = self.code.text[self.end : self.end + 1]
        return Edit(
            self.start,
            self.end,
            _get_separator(previous_character, text[:1]) + text + _get_separator(text[-1:], next_character),
        )

    def replace_keyword(self, keyword: str) -> Edit:
        """Replace a keyword or function name with `keyword`, preserving the letter case."""
        return self.replace_text(keyword.lower() if self.text.islower() else keyword)

    def replace_with_child(self, child: TokenSpan) -> Edit:
        """Replace this expression with `child`, parenthesized if the adjacent operators require it."""
        outer_precedence = max(
            (side.precedence for side in (self.previous_token, self.next_token) if side.precedence < OPERAND),
            default=BOUNDARY,
        )
        return self.replace_text(f"({child.text})" if BOUNDARY < child.precedence <= outer_precedence else child.text)

    def delete_text(self) -> Edit:
        """Delete the span with its whitespace, and its lines if they contain nothing else."""
        text = self.code.text
        line_start = text.rfind("\n", 0, self.start) + 1
        line_prefix = text[line_start : self.start]
        if self.previous_token.words == "(" and self.previous_token.end == self.start:
            remainder = text[self.end : self.next_token.start]
            return Edit(self.start, self.next_token.start - len(remainder.lstrip()), "")
        if line_prefix.strip():
            start = line_start + len(line_prefix.rstrip())
            return Edit(start, self.end, _get_separator(text[start - 1], text[self.end : self.end + 1]))
        remainder = text[self.end :].partition("\n")[0]
        if not remainder.strip() or remainder.lstrip().startswith("--"):
            return Edit(line_start, min(self.end + len(remainder) + 1, len(text)), "")
        if remainder.startswith((",", ")", ";")) and not text[self.previous_token.end : self.start].strip():
            return Edit(self.previous_token.end, self.end, "")
        return Edit(self.start, self.end + len(remainder) - len(remainder.lstrip()), "")

    def remove_from_list(self, items: list[TokenSpan]) -> Edit:
        """Delete this item and one separator from `items`, which has at least two elements."""
        if self != items[-1] and self._starts_line and not self.next_token._starts_line:
            return self.extend_to(self.next_token).delete_text()
        if self == items[0]:
            following = items[1]
            return Edit(self.start, following.start, _get_separator(self.code.text[self.start - 1], following.text[0]))
        return self.previous_token.extend_to(self).delete_text()

    @property
    def _starts_line(self) -> bool:
        return "\n" in self.code.text[self.previous_token.end : self.start]


def _get_separator(left: str, right: str) -> str:
    return " " if re.fullmatch(r"[\w.'\"]{2}|--", left + right) else ""
