"""Reads and replaces columns of a source table, whether or not they are dictionary-encoded."""

import pyarrow as pa


def decode_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def replace_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return `table` with `values` in the column `name`, which keeps its field metadata and its encoding."""
    field = table.schema.field(name)
    if pa.types.is_dictionary(field.type):
        values = values.dictionary_encode().cast(pa.dictionary(pa.int32(), values.type, field.type.ordered))
    return table.set_column(table.column_names.index(name), field.with_type(values.type).with_nullable(True), values)
