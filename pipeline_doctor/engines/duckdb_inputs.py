"""Converts worker tables to the Arrow tables that DuckDB scans."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, TEXT_TYPE, WorkerTable
from pipeline_doctor.engines.duckdb_tables import DuckDbResult
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.stored_types import restore_column

_TEMPORAL_TYPES = (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC"))


def convert_input(name: str, table: WorkerTable) -> pa.Table:
    if isinstance(table, DuckDbResult):
        return table.table
    if not table.dtypes:
        raise CodeRejectedError(f"the table {name} has no columns")
    return pa.table({column_name: _convert_column(table, column_name) for column_name in table.dtypes})


def _convert_column(table: WorkerTable, name: str) -> pa.Array | pa.ChunkedArray:
    if table.stored_columns is not None and name in table.stored_columns.column_names:
        return restore_column(table.stored_columns, name)
    array = table.get_column(name)
    if table.dtypes[name] != "object":
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array))
    series = table.flat_frame[name]
    if pd.api.types.infer_dtype(series) in ("decimal", "bytes", "time") or pd.api.types.is_list_like(
        series.dropna().iloc[0]
    ):
        with suppress(pa.ArrowException, TypeError):
            return pa.array(series, from_pandas=True)
    return pc.utf8_ltrim(array, NON_TEXT_MARKER) if array.type == TEXT_TYPE else array


def parse_temporal_columns(table: pa.Table, code: str) -> pa.Table:
    """Parse each text column that `code` names and that contains only ISO 8601 dates or timestamps."""
    for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if column.type != TEXT_TYPE or name.lower() not in code.lower() or column.null_count == len(column):
            continue
        for temporal_type in _TEMPORAL_TYPES:
            with suppress(pa.ArrowInvalid):
                column.drop_null()[:1].cast(temporal_type)  # A cast that fails on every row is slow.
                table = table.set_column(index, name, column.cast(temporal_type))
                break
    return table
