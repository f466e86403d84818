"""Runs one read-only SQLite query over tables."""

import re
from collections.abc import Mapping
from contextlib import closing

import apsw

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.sqlite_columns import SqliteColumn, SqliteResult
from pipeline_doctor.engines.sqlite_statements import (
    READ_ACTIONS,
    READ_PRAGMAS,
    STATEMENT_ERRORS,
    StatementResult,
    execute_statement,
    format_sql_error,
    open_connection,
    split_statements,
)
from pipeline_doctor.engines.sqlite_views import InputLoader, describe_result
from pipeline_doctor.engines.table_references import may_read_table

_IMPLICIT_COLUMNS = re.compile(r"\*\s*(,|from\b|--|/\*)|\bnatural\b|\bin\b\s*[^\s(]|pragma|sqlite_")
"""Constructs through which a query can read a column without naming it."""
_READ_ONLY_HINT = "The SQL must be one read-only SELECT query."


class _ReadOnlyAuthorizer:
    def __init__(self) -> None:
        self.has_denied = False

    def __call__(self, action: int, subject: str | None, *_: str | None) -> int:
        # SQLite reports the first use of a table-valued function, such as json_each, as an update of sqlite_master.
        declares_function = action == apsw.SQLITE_UPDATE and subject == "sqlite_master"
        is_read_pragma = action == apsw.SQLITE_PRAGMA and (subject or "").lower() in READ_PRAGMAS
        if action in READ_ACTIONS or declares_function or is_read_pragma:
            return apsw.SQLITE_OK
        self.has_denied = True
        return apsw.SQLITE_DENY


def execute(code: str, inputs: Mapping[str, WorkerTable], max_rows: int) -> SqliteResult:
    """Run the query `code`. Loading dominates the cost, so tables and columns that it cannot read are skipped."""
    lowercase_code = code.lower()
    aliased_input = next(iter(inputs), None) if "data" in lowercase_code and "data" not in inputs else None
    with closing(open_connection()) as connection:
        loader = InputLoader(connection, code, inputs)
        for name, table in inputs.items():
            if may_read_table(code, name):
                column_names = _select_columns(lowercase_code, table)
                loader.load_input(name, table, column_names)
                if name == aliased_input:
                    loader.create_alias("data", name, table, column_names)
            elif name == aliased_input:
                loader.load_input("data", table, _select_columns(lowercase_code, table))
        result = run_query(connection, code, max_rows)
        column_count = len(result.column_names)
        descriptions = describe_result(connection, code, column_count, has_collation=loader.has_collation)
    value_lists = zip(*result.rows, strict=True) if result.rows else [()] * column_count
    columns = [
        SqliteColumn.from_values(values, affinity, collation)
        for values, (affinity, collation) in zip(value_lists, descriptions, strict=True)
    ]
    return SqliteResult(result.column_names, columns)


def _select_columns(lowercase_code: str, table: WorkerTable) -> list[str]:
    """Return the columns that the query may read, and at least one so that the row count is preserved."""
    column_names = list(table.dtypes)
    if _IMPLICIT_COLUMNS.search(lowercase_code):
        return column_names
    return [
        name for name in column_names if name.lower() in lowercase_code or not (name.isascii() and name.isidentifier())
    ] or column_names[:1]


def run_query(connection: apsw.Connection, query: str, max_rows: int) -> StatementResult:
    """Run one read-only statement and return up to `max_rows + 1` rows. `connection` stays read-only afterwards."""
    if len(list(split_statements(query))) > 1:
        raise CodeRejectedError(f"SQL error: You can only execute one statement at a time. {_READ_ONLY_HINT}")
    authorizer = _ReadOnlyAuthorizer()
    connection.authorizer = authorizer
    try:
        result = execute_statement(connection, query, max_rows)
    except apsw.InterruptError:
        raise CodeRejectedError("the query takes too long; look for a cross join or endless recursion") from None
    except STATEMENT_ERRORS as error:
        message = f"SQL error: {error}. {_READ_ONLY_HINT}" if authorizer.has_denied else format_sql_error(error, query)
        raise CodeRejectedError(message) from None
    if not result.column_names:
        raise CodeRejectedError("the SQL must be one SELECT query")
    return result
