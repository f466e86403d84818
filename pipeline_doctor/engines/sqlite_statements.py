"""Connections and single statements, shared by the SQLite executors.

SQL runs on the SQLite that apsw bundles. The standard library's `sqlite3` links to the host's SQLite, whose functions
and rounding differ from one machine to the next.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import apsw

from pipeline_doctor.engines.clock import get_frozen_clock
from pipeline_doctor.engines.error_messages import format_token_error
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.sql_hints import get_sqlite_hint

READ_ACTIONS = frozenset({apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE})
READ_PRAGMAS = frozenset({"table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list"})
STATEMENT_ERRORS = (apsw.Error, UnicodeDecodeError)
"""What `execute_statement` raises for invalid SQL, or for a text value that is not UTF-8."""

_LEADING_TRIVIA = re.compile(r"(?:[\s;]|--[^\n]*|/\*.*?(?:\*/|\Z))*", re.DOTALL)
_ERROR_TOKEN = re.compile(r'near "(.+?)": syntax|(?:no such \w+|ambiguous column name|unrecognized token): "?([^"]+)')


@dataclass
class StatementResult:
    column_names: list[str] = field(default_factory=list)
    """Empty if the statement is not one that returns rows."""
    rows: list[Any] = field(default_factory=list)
    is_explain: bool = False


class _FrozenClockVfs(apsw.VFS):
    """SQLite reads the time from its VFS, for 'now', CURRENT_DATE and every other spelling."""

    name = "frozen_clock"
    unix_epoch_milliseconds = 210_866_760_000_000
    """1970-01-01, counted from the start of the Julian period."""

    def xCurrentTimeInt64(self) -> int:
        clock = get_frozen_clock()
        return (
            self.unix_epoch_milliseconds + clock.read_microseconds() // 1000 if clock else super().xCurrentTimeInt64()
        )


_FROZEN_CLOCK_VFS = _FrozenClockVfs(_FrozenClockVfs.name, base="")


def open_connection() -> apsw.Connection:
    """Open an in-memory database whose random functions draw from Python's seeded generator."""
    connection = apsw.Connection(":memory:", vfs=_FROZEN_CLOCK_VFS.name if get_frozen_clock() else None)
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
    connection.create_scalar_function("random", _draw_integer, 0)
    connection.create_scalar_function("randomblob", _draw_blob, 1)
    return connection


def _draw_integer(*_: Any) -> int:
    return random.getrandbits(64) - 2**63


def _draw_blob(*arguments: Any) -> bytes:
    return random.randbytes(max(int(arguments[0] or 0), 1))


def strip_leading_trivia(statement: str) -> str:
    """Remove the whitespace, comments and semicolons that precede the first token."""
    return _LEADING_TRIVIA.sub("", statement, count=1)


def split_statements(script: str) -> Iterator[str]:
    """Yield each non-empty statement. A semicolon in a string, a comment or a trigger body ends none."""
    if "\0" in script:
        raise CodeRejectedError("SQL error: the query contains a null character")
    pending = ""
    for fragment in script.split(";"):
        pending += f"{fragment};"
        if apsw.complete(pending):
            if strip_leading_trivia(pending):
                yield pending
            pending = ""
    if strip_leading_trivia(pending):
        yield pending.removesuffix(";")


def execute_statement(connection: apsw.Connection, statement: str, max_rows: int) -> StatementResult:
    """Run `statement` and fetch up to `max_rows + 1` rows, so that the caller can detect an oversized result."""
    result = StatementResult()

    def record_description(cursor: apsw.Cursor, *_: object) -> bool:
        # The description is unavailable once a statement has completed, which one with no rows does immediately.
        if cursor.has_vdbe:
            result.column_names = [name for name, _ in cursor.get_description()]
            result.is_explain = bool(cursor.is_explain)
        return True

    cursor = connection.cursor()
    cursor.exec_trace = record_description
    try:
        # A cached statement would not be passed to the authorizer again.
        result.rows = list(islice(cursor.execute(statement, can_cache=False), max_rows + 1))
    except apsw.NoMemError:
        raise MemoryError from None
    finally:
        cursor.close(force=True)
    return result


def format_sql_error(error: Exception, code: str) -> str:
    """Return SQLite's message, with the first line of `code` that contains the token that it names."""
    message = f"SQL error: {error}"
    token_match = _ERROR_TOKEN.search(message)
    if any(phrase in message for phrase in ("syntax error", "unrecognized token", "no such function")):
        message += get_sqlite_hint(code)
    return format_token_error(code, token_match[1] or token_match[2], message) if token_match else message
