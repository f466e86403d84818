"""Faults in text normalization and matching."""

import re
from collections.abc import Iterator

from pipeline_doctor.faults.pandas.code import Edits, PythonCode
from pipeline_doctor.faults.pandas.idioms import find_string_methods, without_option
from pipeline_doctor.faults.pandas.syntax import get_argument, get_literal, get_string
from pipeline_doctor.faults.registry import fault


@fault("pandas", "text", id="key_case_mismatch")
def remove_case_folding(code: PythonCode) -> Iterator[Edits]:
    """Text is matched without case folding."""
    for call in find_string_methods(code, "lower", "upper", "casefold", "title", "capitalize"):
        yield code.remove_chain_link(call)
    yield from without_option(code, "case", False, "contains", "match", "fullmatch")


@fault("pandas", "text", id="key_padding")
def remove_strip(code: PythonCode) -> Iterator[Edits]:
    """Text is matched without stripping whitespace."""
    for call in find_string_methods(code, "strip", "rstrip", "lstrip"):
        if not call.args:
            yield code.remove_chain_link(call)


@fault("pandas", "text", id="replace_pattern_taken_literally")
def disable_replace_regex(code: PythonCode) -> Iterator[Edits]:
    """A regular expression is treated as literal text, so nothing is replaced."""
    yield from without_option(code, "regex", True, "replace")


@fault("pandas", "text", id="contains_taken_as_pattern")
def enable_contains_regex(code: PythonCode) -> Iterator[Edits]:
    """Literal text is treated as a regular expression, so its punctuation matches other characters."""
    for call in find_string_methods(code, "contains"):
        term = get_string(get_argument(call, "pat", 0))
        if get_literal(get_argument(call, "regex")) is False and not re.fullmatch(r"[\w @-]+", term):
            yield code.remove_argument(call, "regex")


@fault("pandas", "text", id="unicode_forms_differ")
def remove_unicode_normalization(code: PythonCode) -> Iterator[Edits]:
    """Text is compared without Unicode normalization."""
    for call in find_string_methods(code, "normalize"):
        yield code.remove_chain_link(call)
