"""Reads stored tables from a DuckDB file. The file is untrusted, so no SQL that it contains is evaluated."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.importers.dbt.manifest import DbtNode
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.limits import check_shape, check_size

ROWS_PER_BATCH = 2_048
_TABLES_QUERY = "SELECT schema_name, table_name, database_name, sql FROM system.main.duckdb_tables()"


def open_connection(path: Path | None = None) -> duckdb.DuckDBPyConnection:
    """Open the file at `path` read-only, or an in-memory database, with no access to other files or to extensions."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "enable_external_access": False,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "threads": 1,
    }
    connection = duckdb.connect(path.resolve() if path else ":memory:", read_only=path is not None, config=config)
    connection.execute("SET TimeZone = 'UTC'")
    return connection


class BuiltDatabase:
    """The tables of the file at `path`, looked up by the schema and name of one of `nodes`."""

    def __init__(self, path: Path, nodes: Iterable[DbtNode]) -> None:
        if not path.is_file():
            raise PipelineError(f"--database: there is no file {str(path)!r}")
        try:
            self._connection = open_connection(path)
            rows = self._connection.execute(_TABLES_QUERY).fetchall()
        except duckdb.Error as error:
            raise PipelineError(f"--database: {str(path)!r} cannot be opened as a DuckDB file: {error}") from None
        self._qualified_names = {
            (schema.lower(), name.lower()): ".".join(map(quote_identifier, (database, schema, name)))
            for schema, name, database, definition in rows
            if "GENERATED ALWAYS AS" not in definition
        }
        self._catalogs: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for node in nodes:
            self._catalogs[_get_key(node)].add((node.database or "").lower())

    def close(self) -> None:
        self._connection.close()

    def has_table(self, node: DbtNode) -> bool:
        return not node.is_ephemeral and _get_key(node) in self._qualified_names

    def read_table(self, node: DbtNode) -> pa.Table:
        """Return the table of `node`. Raise `NodeRejectedError` if it is missing, ambiguous or too large."""
        label = ".".join(key := _get_key(node))
        if not self.has_table(node):
            raise NodeRejectedError(
                f"the --database file has no table {label}; views and tables with generated columns are not read"
            )
        if len(self._catalogs[key]) > 1:
            raise NodeRejectedError(f"the project has a table {label} in several databases, and --database is one")
        batches = []
        row_count = size_bytes = 0
        try:
            reader = self._connection.sql(f"FROM {self._qualified_names[key]}").to_arrow_reader(ROWS_PER_BATCH)
            for batch in reader:
                row_count += batch.num_rows
                size_bytes += batch.nbytes
                check_shape(row_count, batch.num_columns)
                check_size("bytes", size_bytes)
                batches.append(batch)
        except (duckdb.Error, OSError, PipelineError) as error:
            raise NodeRejectedError(f"the table {label} cannot be read: {error}") from None
        return pa.Table.from_batches(batches, reader.schema).combine_chunks()


def _get_key(node: DbtNode) -> tuple[str, str]:
    return (node.schema_name or "").lower(), node.table_name.lower()
