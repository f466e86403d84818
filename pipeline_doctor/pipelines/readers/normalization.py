"""Casts a source table to the Arrow types that match the pandas dtypes which stages receive.

The types are fixed for the whole source, so that a column has the same dtype in every slice.
"""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.stored_types import record_stored_type
from pipeline_doctor.pipelines.manifest import Source

_MAX_EXACT_FLOAT_INTEGER = 2**53


def normalize_table(table: pa.Table, source: Source) -> pa.Table:
    """Return `table` with normalized columns, and with the schema metadata that `to_pandas` reads dtypes from."""
    columns = {name: _normalize_column(table[name], is_declared=name in source.types) for name in table.column_names}
    fields = [_normalize_field(table.field(name), column.type) for name, column in columns.items()]
    table = pa.table(columns, pa.schema(fields))
    nullable_dtypes = {
        name: "UInt64" if column.type == pa.uint64() else "Int64"
        for name, column in columns.items()
        if pa.types.is_integer(column.type) and column.null_count
    }
    empty_frame = table.slice(0, 0).to_pandas(use_threads=False)
    for name, dtype in nullable_dtypes.items():
        empty_frame[name] = pd.array([], dtype)
    return table.replace_schema_metadata(pa.Schema.from_pandas(empty_frame, preserve_index=False).metadata)


def _normalize_field(field: pa.Field, data_type: pa.DataType) -> pa.Field:
    normalized = pa.field(field.name, data_type, metadata=field.metadata)
    is_recoverable_from_pandas = field.type == data_type == pa.int64() or pa.types.is_floating(field.type)
    if is_recoverable_from_pandas or data_type == pa.large_string():
        return normalized
    return record_stored_type(normalized, field.type)


def _normalize_column(column: pa.ChunkedArray, *, is_declared: bool) -> pa.ChunkedArray:
    """Make text `large_string` and NaN null. Integers with nulls become floats, unless declared or too large."""
    if isinstance(column.type, pa.JsonType):
        column = column.cast(column.type.storage_type)
    if pa.types.is_string(column.type) or pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_integer(column.type) and column.null_count and not is_declared:
        magnitude = max(abs(extreme or 0) for extreme in pc.min_max(column).as_py().values())
        if magnitude <= _MAX_EXACT_FLOAT_INTEGER:
            return column.cast(pa.float64())
    return column
