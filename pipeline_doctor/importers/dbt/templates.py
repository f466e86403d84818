"""Recognizes the Jinja tags of a model file, without evaluating them."""

import ast
import re

TAG_PATTERN = re.compile(
    r"""\{\{(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|(?!\}\})[^'"])*+(?:\}\}|.*)|\{\#.*?(?:\#\}|\Z)|\{%.*?(?:%\}|\Z)""",
    re.DOTALL,
)
"""An unterminated tag extends to the end of the text, which keeps matching linear."""
_SILENT_TAG_PATTERN = re.compile(r"\{#|\{\{-?\s*config\s*\(")
MAX_REFERENCE_LENGTH = 1_000


def is_silent_tag(tag: str) -> bool:
    """Return whether `tag` is a comment or a `config` call, which compile to no text."""
    return _SILENT_TAG_PATTERN.match(tag) is not None


def list_silent_tags(template: str) -> list[str]:
    return list(filter(is_silent_tag, TAG_PATTERN.findall(template)))


def parse_reference(expression: str) -> tuple[str, ...] | None:
    """Return `("ref", model)` or `("source", source, table)` for such a call with literal arguments, or else None.

    `expression` may have its delimiters. The package and version arguments of `ref` are ignored.
    """
    if len(expression) > MAX_REFERENCE_LENGTH:
        return None
    try:
        call = ast.parse(expression.strip("{}- \t\r\n"), mode="eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    match call:
        case ast.Call(ast.Name("ref"), [*_, ast.Constant(str(model_name))]):
            return ("ref", model_name)
        case ast.Call(ast.Name("source"), [ast.Constant(str(source_name)), ast.Constant(str(table_name))]):
            return ("source", source_name, table_name)
    return None
