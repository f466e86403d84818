"""Conversion between worker tables and SQLite, with the types of `DataFrame.to_sql` and `pandas.read_sql`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import apsw
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, TEXT_TYPE, WorkerTable, iter_column_arrays
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.sql_dialect import quote_identifier

VALUES_PER_INSERT = 400
ROWS_PER_CHUNK = 20_000


class TableColumn(NamedTuple):
    declared_type: str
    values: pa.Array | Sequence[Any]


def build_frame(rows: list[Any], column_names: list[str]) -> pd.DataFrame:
    """Infer dtypes as `read_sql` does, except that a column of large integers and NULLs keeps every digit."""
    frame = pd.DataFrame(rows, columns=column_names)
    for index, inferred in enumerate(list(iter_column_arrays(frame))):
        if inferred.dtype.kind == "f" and (abs(inferred) >= 2**53).any():
            values = [row[index] for row in rows]
            if not any(type(value) is float for value in values):
                frame.isetitem(index, pd.array(values, dtype="Int64"))
    return frame


def load_table(connection: apsw.Connection, table_name: str, table: WorkerTable, column_names: Iterable[str]) -> None:
    """Create `table_name` and insert the columns `column_names` of `table`."""
    create_table(connection, table_name, {name: convert_column(table, name) for name in column_names})


def create_table(connection: apsw.Connection, table_name: str, columns: Mapping[str, TableColumn]) -> None:
    if not columns:
        raise CodeRejectedError(f"the table {table_name} has no columns")
    definitions = ", ".join(f"{quote_identifier(name)} {column.declared_type}" for name, column in columns.items())
    arrays = [column.values for column in columns.values()]
    connection.execute("SAVEPOINT loading")
    connection.execute(f"CREATE TABLE {quote_identifier(table_name)} ({definitions})")
    for start in range(0, len(arrays[0]), ROWS_PER_CHUNK):
        _insert_rows(connection, table_name, [array[start : start + ROWS_PER_CHUNK] for array in arrays])
    connection.execute("RELEASE loading")


def _insert_rows(connection: apsw.Connection, table_name: str, arrays: list[pa.Array | Sequence[Any]]) -> None:
    """Use multi-row INSERT statements, which are twice as fast, and single-row statements for the remainder."""
    column_count = len(arrays)
    values: list[Any] = [None] * (column_count * len(arrays[0]))
    for index, array in enumerate(arrays):
        values[index::column_count] = _convert_to_list(array) if isinstance(array, pa.Array) else array
    placeholders = f"({','.join('?' * column_count)})"
    start = 0
    for rows_per_insert in (max(VALUES_PER_INSERT // column_count, 1), 1):
        value_count = rows_per_insert * column_count
        offsets = range(start, len(values) - value_count + 1, value_count)
        if offsets:
            statement = (
                f"INSERT INTO {quote_identifier(table_name)} VALUES {','.join([placeholders] * rows_per_insert)}"
            )
            connection.executemany(statement, (values[offset : offset + value_count] for offset in offsets))
        start += len(offsets) * value_count


def _convert_to_list(array: pa.Array) -> list[Any]:
    values: list[Any]
    if array.null_count and pa.types.is_integer(array.type):
        values = array.to_pylist()
    else:
        values = array.to_numpy(zero_copy_only=False).tolist()  # SQLite stores NaN as NULL.
    return values


def convert_column(table: WorkerTable, column_name: str) -> TableColumn:
    """Return the declared SQL type of a column and its values in a type that SQLite can bind."""
    array = table.get_column(column_name)
    arrow_type = array.type
    if arrow_type == TEXT_TYPE:
        is_mixed = table.dtypes[column_name] == "object"
        return TableColumn("TEXT", pc.utf8_ltrim(array, NON_TEXT_MARKER) if is_mixed else array)
    if pa.types.is_floating(arrow_type):
        return TableColumn("REAL", array)
    if pa.types.is_date(arrow_type):
        return TableColumn("DATE", array.cast(TEXT_TYPE))
    if not pa.types.is_timestamp(arrow_type):
        return TableColumn("INTEGER", array if arrow_type == pa.uint64() else array.cast(pa.int64()))
    if arrow_type.tz is None and (seconds := array.cast(pa.timestamp("s"), safe=False)).cast(arrow_type).equals(array):
        return TableColumn("TIMESTAMP", seconds.cast(TEXT_TYPE))
    timestamps = table.flat_frame[column_name].tolist()
    return TableColumn("TIMESTAMP", [None if pd.isna(value) else value.isoformat(" ") for value in timestamps])
