"""Runs scripts and queries on a SQLite database. Each run uses a copy, so a failed script changes nothing."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field

import apsw
import pandas as pd

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.database import MAX_TABLES, UNCHANGED, DatabaseImage, ScriptResult
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.sql_dialect import fold_identifier
from pipeline_doctor.engines.sqlite_executor import run_query
from pipeline_doctor.engines.sqlite_statements import (
    READ_ACTIONS,
    READ_PRAGMAS,
    STATEMENT_ERRORS,
    execute_statement,
    format_sql_error,
    open_connection,
    split_statements,
    strip_leading_trivia,
)
from pipeline_doctor.engines.sqlite_tables import build_frame, load_table

type DatabaseInputs = Mapping[str, WorkerTable | DatabaseImage]
"""One database, or the tables from which to create one."""
type TableFormatter = Callable[[pd.DataFrame], str]

MAX_NAME_LENGTH = 200
ROWS_PER_PAGE = 25
"""A database may have `max_rows / ROWS_PER_PAGE` pages: about 32 MB at the default row limit."""
BASE_QUERY_INSTRUCTIONS = 10_000_000
QUERY_INSTRUCTIONS_PER_BYTE = 20
"""Every view is read after each change, so a non-terminating one is interrupted long before the CPU limit."""

# SQLite itself runs quick_check when ALTER TABLE adds a column with a constraint.
_PRAGMAS = READ_PRAGMAS | {"foreign_keys", "defer_foreign_keys", "foreign_key_check", "integrity_check", "quick_check"}
_FORBIDDEN_ACTIONS = {apsw.SQLITE_ATTACH, apsw.SQLITE_DETACH, apsw.SQLITE_CREATE_VTABLE}
_FORBIDDEN_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_DML_KEYWORDS = ("insert", "update", "delete", "replace")
_DENIED_MESSAGE = (
    "SQL error: not authorized. ATTACH, VACUUM, virtual tables and extensions are not available, "
    f"and the only pragmas are {', '.join(sorted(_PRAGMAS))}."
)


@dataclass
class _StatementRecord:
    """The output and effects of one statement. `authorize_action` is its SQLite authorizer."""

    rows_text: str = ""
    changes_text: str = ""
    written_names: set[str] = field(default_factory=set)
    transaction_command: tuple[str, str | None] | None = None
    """BEGIN, COMMIT, RELEASE or ROLLBACK, with the savepoint's folded name, or None for the whole transaction."""
    has_denied: bool = False

    def authorize_action(self, action: int, subject: str | None, detail: str | None, *_: str | None) -> int:
        name = fold_identifier((detail if action in (apsw.SQLITE_ALTER_TABLE, apsw.SQLITE_FUNCTION) else subject) or "")
        if (
            action in _FORBIDDEN_ACTIONS
            or (action == apsw.SQLITE_PRAGMA and name not in _PRAGMAS)
            or (action == apsw.SQLITE_FUNCTION and name in _FORBIDDEN_FUNCTIONS)
        ):
            self.has_denied = True
            return apsw.SQLITE_DENY
        if action in (apsw.SQLITE_TRANSACTION, apsw.SQLITE_SAVEPOINT):
            self.transaction_command = (name.upper(), None if detail is None else fold_identifier(detail))
        # SQLite reports the first use of a table-valued function as an update of sqlite_master.
        elif action not in READ_ACTIONS and action != apsw.SQLITE_PRAGMA and name != "sqlite_master":
            self.written_names.add(name)
        return apsw.SQLITE_OK

    def discard_effects(self) -> None:
        self.changes_text = ""
        self.written_names.clear()
        self.transaction_command = None


def execute(code: str, inputs: DatabaseInputs, max_rows: int) -> pd.DataFrame:
    """Run the read-only query `code` on the database, with an instruction limit that grows with its size."""
    byte_count = sum(len(value.image) for value in inputs.values() if isinstance(value, DatabaseImage))
    max_instructions = min(BASE_QUERY_INSTRUCTIONS + QUERY_INSTRUCTIONS_PER_BYTE * byte_count, 2**31 - 1)
    with closing(_open_database(inputs)) as connection:
        connection.set_progress_handler(lambda: True, max_instructions)
        result = run_query(connection, code, max_rows)
    return build_frame(result.rows, result.column_names)


def run_script(script: str, inputs: DatabaseInputs, max_rows: int, format_table: TableFormatter) -> ScriptResult:
    """Run every statement of `script` on a copy of the database. `format_table` renders the rows that one returns."""
    with closing(_open_database(inputs)) as connection:
        connection.execute(f"PRAGMA max_page_count = {max_rows // ROWS_PER_PAGE}").fetchall()
        connection.execute("PRAGMA foreign_keys = ON")
        records = [
            _run_statement(connection, statement, script, max_rows, format_table)
            for statement in split_statements(script)
        ]
        connection.authorizer = None
        object_types = _list_tables(connection)
        _discard_rolled_back_effects(records)
        written_names = {name for record in records for name in record.written_names}
        database = next(iter(inputs.values()))
        if written_names or not isinstance(database, DatabaseImage):
            database = DatabaseImage(connection.serialize("main"))
    return ScriptResult(
        database=database,
        text="\n".join(filter(None, (record.rows_text or record.changes_text for record in records))),
        written_count=len(written_names),
        table_states={
            name: UNCHANGED if object_type == "table" and name not in written_names else object_type
            for name, object_type in object_types.items()
        },
    )


def _open_database(inputs: DatabaseInputs) -> apsw.Connection:
    connection = open_connection()
    for name, value in inputs.items():
        if isinstance(value, DatabaseImage):
            connection.deserialize("main", value.image)
        else:
            load_table(connection, name, value, value.dtypes)
    return connection


def _run_statement(
    connection: apsw.Connection, statement: str, script: str, max_rows: int, format_table: TableFormatter
) -> _StatementRecord:
    record = _StatementRecord()
    connection.authorizer = record.authorize_action
    previous_changes = connection.total_changes()
    try:
        result = execute_statement(connection, statement, max_rows)
    except STATEMENT_ERRORS as error:
        raise CodeRejectedError(_DENIED_MESSAGE if record.has_denied else format_sql_error(error, script)) from None
    if len(result.rows) > max_rows:
        raise CodeRejectedError(
            f"the result is over the limit of {max_rows:,} rows; look for a cross join or endless recursion"
        )
    changed_row_count = connection.total_changes() - previous_changes
    if result.column_names:
        record.rows_text = format_table(build_frame(result.rows, result.column_names))
    elif changed_row_count or strip_leading_trivia(statement).lower().startswith(_DML_KEYWORDS):
        record.changes_text = f"{changed_row_count:,} rows changed."
    if result.is_explain:  # The statement was compiled and authorized, but not run.
        record.discard_effects()
    return record


def _discard_rolled_back_effects(records: list[_StatementRecord]) -> None:
    """Follow the transaction commands of a script that succeeded, and clear the statements that ROLLBACK undid."""
    savepoints: list[tuple[str | None, int]] = []  # The name and statement index of each open BEGIN or SAVEPOINT.
    for index, record in enumerate(records):
        if record.transaction_command is None:
            continue
        command, name = record.transaction_command
        if command == "BEGIN":
            savepoints.append((name, index))
            continue
        depth = 0 if name is None else max(depth for depth, savepoint in enumerate(savepoints) if savepoint[0] == name)
        if command == "ROLLBACK":
            for undone_record in records[savepoints[depth][1] : index]:
                undone_record.discard_effects()
        keeps_savepoint = command == "ROLLBACK" and name is not None
        del savepoints[depth + 1 if keeps_savepoint else depth :]


def _list_tables(connection: apsw.Connection) -> dict[str, str]:
    """Map each table's and view's folded name to its type. Raise if the next stage could not inherit the state."""
    if connection.in_transaction:
        raise CodeRejectedError("the transaction was left open: send BEGIN and COMMIT in one step, or leave both out")
    if connection.execute("SELECT 1 FROM sqlite_temp_master WHERE name NOT GLOB 'sqlite_*'").fetchall():
        raise CodeRejectedError("TEMP objects do not outlast a step: drop them before it ends, or leave TEMP out")
    query = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    object_types = {fold_identifier(name): object_type for name, object_type in connection.execute(query)}
    if len(object_types) > MAX_TABLES or any(len(name) > MAX_NAME_LENGTH for name in object_types):
        raise CodeRejectedError(
            f"a database may hold {MAX_TABLES} tables and views, with names of up to {MAX_NAME_LENGTH} characters"
        )
    return object_types
