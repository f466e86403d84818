"""The type that a source column has in its file, where pandas receives another: DuckDB stages use the former."""

from contextlib import suppress

import pyarrow as pa

_METADATA_KEY = b"pipeline_doctor.stored_type"


def record_stored_type(field: pa.Field, stored_type: pa.DataType) -> pa.Field:
    encoded_type = pa.schema([("", stored_type)]).serialize().hex()
    return field.with_metadata({**(field.metadata or {}), _METADATA_KEY: encoded_type})


def select_stored_columns(table: pa.Table) -> pa.Table:
    """Return the columns of `table` that have a recorded type."""
    return table.select([field.name for field in table.schema if _METADATA_KEY in (field.metadata or {})])


def restore_column(table: pa.Table, name: str) -> pa.ChunkedArray:
    """Cast a column to its recorded type, unless its values were replaced with ones that do not fit."""
    encoded_type = table.field(name).metadata[_METADATA_KEY]
    with suppress(pa.ArrowException, ValueError, LookupError, OSError):
        return table[name].cast(pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(encoded_type.decode())))[0].type)
    return table[name]
