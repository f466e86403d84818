"""Code generation and analysis for SQL stages."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence

from pipeline_doctor.engines.base import Dialect, Substitution
from pipeline_doctor.engines.sql_hints import find_temporal_cast

_ASCII_LOWERCASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_IDENTIFIER = r"""(?:\b\w{1,100}\.)?["`\[]?\b(\w{1,100})["`\]]?"""
_EQUALITY = re.compile(rf"{_IDENTIFIER}\){{0,3}}\s{{0,9}}=\s{{0,9}}(?:\w{{1,9}}\(){{0,3}}{_IDENTIFIER}")
_ALIAS = re.compile(rf"{_IDENTIFIER}\s{{1,99}}as\s{{1,9}}{_IDENTIFIER}")
_USING = re.compile(r"\busing\s{0,9}\(([^)]{1,500})\)")


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def fold_identifier(name: str) -> str:
    """Lower-case the ASCII letters of `name`. SQLite compares all other characters of an identifier exactly."""
    return name.translate(_ASCII_LOWERCASE)


class SqlDialect(Dialect):
    language = "sql"
    sqlglot_name = "sqlite"
    comment_prefix = "--"
    pass_through_code = "SELECT * FROM data"
    random_seed_substitutions: Sequence[Substitution] = (
        (r"(?i)\brandom\(\s*\)", "(~random())"),
        (r"(?i)\brandomblob\(", "randomblob(0 * random() + "),
    )

    def build_preview(self, table_name: str, row_count: int) -> str:
        return f"SELECT * FROM {table_name} LIMIT {row_count}"

    def build_constant_table(self, column_names: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
        tuples = ",".join(f"({','.join(map(_format_literal, row))})" for row in rows)
        return f"WITH it({','.join(map(quote_identifier, column_names))}) AS (VALUES {tuples}) SELECT * FROM it"

    def limit_rows(self, code: str, row_count: int) -> str:
        return wrap_query(code, f"SELECT * FROM it LIMIT {row_count}")

    def duplicate_rows(self, code: str) -> str:
        return wrap_query(code, "SELECT * FROM it UNION ALL SELECT * FROM it")

    def drop_null_rows(self, code: str, column_names: Sequence[str]) -> str:
        condition = " AND ".join(f"{quote_identifier(name)} IS NOT NULL" for name in column_names)
        return wrap_query(code, f"SELECT * FROM it WHERE {condition or 1}")

    def fill_nulls_with_zero(self, code: str, column_names: Sequence[str]) -> str:
        select_list = ", ".join(f"COALESCE({name}, 0) AS {name}" for name in map(quote_identifier, column_names))
        return wrap_query(code, f"SELECT {select_list or '*'} FROM it")

    def suppress_errors(self, code: str) -> str:
        return code

    def is_reserved_name(self, table_name: str) -> bool:
        return False  # Any name can be quoted.

    def find_portability_error(self, code: str) -> str | None:
        return find_temporal_cast(code)

    def find_column_pairs(self, code: str) -> Iterator[tuple[str, str]]:
        code = code.lower()
        yield from _EQUALITY.findall(code)
        yield from ((column, alias) for column, alias in _ALIAS.findall(code) if column != alias)
        for keys in _USING.findall(code):
            yield from ((name, name) for name in re.findall(r"\w+", keys))


def wrap_query(code: str, outer_query: str) -> str:
    """Return `outer_query` with `code` as the common table expression `it`."""
    return f"WITH it AS (\n{code.strip().rstrip(';')}\n)\n{outer_query}"


def _format_literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, int | float):
        return repr(value)
    return "'" + str(value).replace("'", "''") + "'"
