"""A lexer for the parts of SQL that SQLite and DuckDB share. It accepts any text, and never parses."""

import re

_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_QUOTED = r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+"|`[^`]*+`|\[[^\[\]']*+\]"""
_TOKEN = re.compile(rf"{_COMMENT}|({_QUOTED}|\d*\.?\d\w*|\w+|[<>!=]=|<>|\|\||::|\{{[{{%#]|\S)", re.DOTALL)


def split_tokens(code: str) -> list[str]:
    """Return the tokens of `code`, without comments. Strings and quoted identifiers keep their quotes."""
    return [token for token in _TOKEN.findall(code) if token]


def unquote_identifier(token: str) -> str:
    return token[1:-1].replace('""', '"') if token[0] in '"`[' else token
