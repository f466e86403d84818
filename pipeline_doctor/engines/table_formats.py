"""Serializes the tables that engines produce in a format of their own, and identifies them when they are loaded."""

import pyarrow as pa

from pipeline_doctor.engines.columns import WorkerTable, serialize_table
from pipeline_doctor.engines.duckdb_tables import DuckDbResult
from pipeline_doctor.engines.sqlite_columns import SqliteResult, SqliteSource, has_sqlite_columns

_FORMAT_KEY = b"pipeline_doctor.format"
_RESULT_TYPES: dict[bytes, type[SqliteResult | DuckDbResult]] = {b"sqlite": SqliteResult, b"duckdb": DuckDbResult}


def serialize_engine_table(table: WorkerTable) -> pa.Buffer | None:
    """Return a lossless Arrow IPC stream, or None if `table` is defined by its DataFrame."""
    for format_name, result_type in _RESULT_TYPES.items():
        if isinstance(table, result_type):
            return serialize_table(table.to_arrow().replace_schema_metadata({_FORMAT_KEY: format_name}))
    return None


def load_engine_table(table: pa.Table) -> WorkerTable | None:
    """Load the output of `serialize_engine_table` or a SQLite source. Return None for any other table."""
    if result_type := _RESULT_TYPES.get((table.schema.metadata or {}).get(_FORMAT_KEY, b"")):
        return result_type.from_arrow(table)
    return SqliteSource(table) if has_sqlite_columns(table.schema) else None
