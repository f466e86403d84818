"""The code of a SQL stage, with the searches that rewrites start from."""

from collections.abc import Iterator

from pipeline_doctor.faults.sqlite.span import TokenSequence, TokenSpan
from pipeline_doctor.faults.sqlite.tokens import BOUNDARY, OPERAND


class SqlCode(TokenSequence):
    """Finds token spans in a query. Edits built from them preserve its layout, comments and letter case."""

    def find_operators(self, *words: str) -> list[TokenSpan]:
        """Return each occurrence of `words` that has a left and a right operand."""
        return [
            span
            for span in self.find_words(*words)
            if BOUNDARY < span.precedence < OPERAND and span.left_operand and span.right_operand
        ]

    def find_calls(self, *functions: str) -> Iterator[TokenSpan]:
        """Yield the calls of `functions`, each from its name to its closing parenthesis."""
        for name in self.find_words(*functions):
            if name.next_token.words == "(":
                yield name.extend_to(name.next_token.inner_span.next_token)
