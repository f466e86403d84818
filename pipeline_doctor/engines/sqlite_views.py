"""Makes the output of a SQL stage behave in the next query as a view over that stage's query would.

The rows are materialized, so no stage runs twice. A column's affinity and collation become those of a table column.
The exception is a computed column, which has no affinity: a view exposes it as `+column`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import apsw

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.sql_dialect import fold_identifier, quote_identifier
from pipeline_doctor.engines.sqlite_columns import Affinity, SqliteColumn, SqliteResult, SqliteTable, get_affinity
from pipeline_doctor.engines.sqlite_join_keys import find_numeric_join_keys
from pipeline_doctor.engines.sqlite_statements import STATEMENT_ERRORS, strip_leading_trivia
from pipeline_doctor.engines.sqlite_tables import TableColumn, convert_column, create_table

_COMPUTED = "COMPUTED"
"""Starts the declared type of a computed column that is stored with an affinity that the query cannot observe."""
_RESULT_VIEW = '"result of the stage"'
_ROWID = re.compile(r"\b(rowid|oid|_rowid_)\b", re.IGNORECASE)


class InputLoader:
    """Creates the inputs of the query `code` in `connection`."""

    def __init__(self, connection: apsw.Connection, code: str, inputs: Mapping[str, WorkerTable]) -> None:
        self._connection = connection
        self._code = code
        self._inputs = inputs
        self._needs_rowid = _ROWID.search(code) is not None
        self.has_collation = "collate" in code.lower()

    def load_input(self, name: str, table: WorkerTable, column_names: Sequence[str]) -> None:
        sqlite_columns = table.sqlite_columns if isinstance(table, SqliteTable) else {}
        columns: dict[str, TableColumn] = {}
        expressions: dict[str, str] = {}
        folded_names: set[str] = set()
        for column_name in column_names:
            sql_name = column_name
            while fold_identifier(sql_name) in folded_names:
                sql_name += "_"
            folded_names.add(fold_identifier(sql_name))
            if (column := sqlite_columns.get(column_name)) is None:
                columns[sql_name] = convert_column(table, column_name)
                continue
            declared_type, template = (
                self._choose_storage(column_name, column) if isinstance(table, SqliteResult) else (column.affinity, "")
            )
            if column.collation != "BINARY":
                self.has_collation = True
                declared_type += f" COLLATE {quote_identifier(column.collation)}"
            columns[sql_name] = TableColumn(declared_type, column.values)
            if template:
                expressions[sql_name] = template.format(quote_identifier(sql_name))
        if not expressions or self._needs_rowid:
            create_table(self._connection, name, columns)
            return
        create_table(self._connection, f"{name} rows", columns)
        select_list = ", ".join(
            f"{expressions.get(column_name, quote_identifier(column_name))} AS {quote_identifier(column_name)}"
            for column_name in columns
        )
        # OFFSET prevents flattening, so that a join can index the view. That would apply the affinity of a CAST.
        has_cast = any(expression.startswith("CAST") for expression in expressions.values())
        self._connection.execute(
            f"CREATE VIEW {quote_identifier(name)} AS SELECT {select_list} FROM {quote_identifier(f'{name} rows')}"
            + ("" if has_cast else " LIMIT -1 OFFSET 0")
        )

    def create_alias(self, alias: str, name: str, table: WorkerTable, column_names: Sequence[str]) -> None:
        """Make the loaded input `name` readable as `alias`. A view is cheaper than a copy, but has no rowid."""
        if self._needs_rowid:
            self.load_input(alias, table, column_names)
        else:
            self._connection.execute(f"CREATE VIEW {alias} AS SELECT * FROM {quote_identifier(name)}")

    def _choose_storage(self, name: str, column: SqliteColumn) -> tuple[str, str]:
        """Return a declared type that converts no value, and a template of the view's expression if one is needed."""
        value_types = column.value_types
        if column.affinity == "NONE":
            if value_types <= {str, bytes}:  # BLOB and NONE differ only in how a number compares with a TEXT column.
                return f"{_COMPUTED} BLOB", ""
            if value_types in ({int}, {float}) and fold_identifier(name) in self._numeric_join_keys:
                return f"{_COMPUTED} {'INTEGER' if int in value_types else 'REAL'}", ""
            return f"{_COMPUTED} BLOB", "+{}"
        # CAST(3.0 AS NUMERIC) is a real, which a NUMERIC table column would store as an integer.
        if column.affinity in ("NUMERIC", "INTEGER") and value_types in ({float}, {int, float}):
            if int not in value_types:
                return "REAL", ""
            if any(type(value) is float and value.is_integer() for value in column.values):
                return "BLOB", "CAST({} AS NUMERIC)"
        return column.affinity, ""

    @cached_property
    def _numeric_join_keys(self) -> set[str]:
        lowercase_code = self._code.lower()
        if "join" not in lowercase_code and len(self._inputs) == 1 and lowercase_code.count("select") == 1:
            return set()
        numeric_names: set[str] = set()
        other_names: set[str] = set()
        for table in self._inputs.values():
            for name in table.dtypes:
                (numeric_names if _is_numeric(table, name) else other_names).add(fold_identifier(name))
        return find_numeric_join_keys(self._code, numeric_names - other_names)


def _is_numeric(table: WorkerTable, name: str) -> bool:
    if isinstance(table, SqliteTable) and (column := table.sqlite_columns.get(name)):
        return column.value_types <= {int, float}
    return table.dtypes[name].lower().startswith(("int", "uint", "float", "bool"))


def describe_result(
    connection: apsw.Connection, query: str, column_count: int, *, has_collation: bool
) -> list[tuple[Affinity, str]]:
    """Return the affinity and collation of each column of a view over `query`, which is one read-only statement."""
    connection.authorizer = None
    try:
        connection.execute(f"CREATE VIEW {_RESULT_VIEW} AS {strip_leading_trivia(query)}")
        columns = list(connection.execute(f"PRAGMA table_info({_RESULT_VIEW})"))
    except STATEMENT_ERRORS:  # EXPLAIN and PRAGMA cannot define a view.
        return [("NONE", "BINARY")] * column_count
    return [
        (
            "NONE" if not declared_type or declared_type.startswith(_COMPUTED) else get_affinity(declared_type),
            _detect_collation(connection, name) if has_collation else "BINARY",
        )
        for _, name, declared_type, *_ in columns
    ]


def _detect_collation(connection: apsw.Connection, column_name: str) -> str:
    """SQLite has no API for the collation of an expression, but a UNION deduplicates with that of its first operand."""
    empty_column = f"SELECT {quote_identifier(column_name)} FROM {_RESULT_VIEW} WHERE 0"
    rows = connection.execute(f"{empty_column} UNION VALUES ('a'), ('A'), ('a '), ('a  ')").fetchall()
    return {2: "RTRIM", 3: "NOCASE", 4: "BINARY"}[len(rows)]
