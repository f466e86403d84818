"""Generates the values that replace a withheld column. They have the column's type and none of its content."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.tasks.custom.join_keys import compute_row_ids, list_key_columns
from pipeline_doctor.tasks.custom.lineage.model import SourceColumn
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column, replace_column

TEXT_PREFIX = "withheld-"
NUMBER_OFFSET = 900_000_000
"""Makes a numeric surrogate recognizable. Types of under 32 bits and `float32` have no offset."""


class Treatment(StrEnum):
    """What a task contains in place of a source column."""

    REAL = "real"
    MASKED = "masked"
    """A pseudonym with the format of each value."""
    ENCODED = "encoded"
    """A serial number for each distinct value. Only nulls and equality are preserved."""
    WITHHELD = "withheld"
    """A serial number for each distinct row."""


class SurrogateGenerator:
    """Replaces columns of `batches`. Encoded columns with the same name and type share their serial numbers."""

    def __init__(self, batches: Sequence[SourceTables]) -> None:
        self._tables = list({id(table): table for batch in batches for table in batch.values()}.values())
        self._row_ids: dict[int, np.ndarray] = {}

    def replace_columns(self, source: str, table: pa.Table, treatments: Mapping[SourceColumn, Treatment]) -> pa.Table:
        """Return `table`, one of the tables of `batches`, with surrogates in its encoded and withheld columns."""
        result = table
        for name in table.column_names:
            treatment = treatments.get(SourceColumn(source, name))
            if treatment == Treatment.ENCODED and name in list_key_columns(table):
                serial_numbers = self._encode_values(name, decode_column(table[name]))
            elif treatment in (Treatment.ENCODED, Treatment.WITHHELD):
                serial_numbers = self._number_rows(table, name)
            else:
                continue
            result = replace_column(
                result, name, _format_surrogates(serial_numbers, decode_column(table[name][:0]).type)
            )
        return result

    def _number_rows(self, table: pa.Table, name: str) -> pa.Array:
        if pa.types.is_dictionary(table[name].type):  # Every slice would carry one category for each row.
            return pa.array(np.zeros(len(table), np.int64))
        if id(table) not in self._row_ids:
            self._row_ids[id(table)] = compute_row_ids(table)
        return pa.array(self._row_ids[id(table)])

    def _encode_values(self, name: str, column: pa.ChunkedArray) -> pa.Array:
        if isinstance(column.type, pa.BaseExtensionType):
            return pa.nulls(len(column), pa.int64())
        namesakes = (decode_column(table[name]) for table in self._tables if name in table.column_names)
        chunks = [chunk for other in namesakes if other.type == column.type for chunk in other.chunks]
        distinct_values = pc.unique(pa.chunked_array(chunks, column.type)).drop_null()
        return pc.index_in(column, distinct_values).cast(pa.int64()).combine_chunks()


def _format_surrogates(serial_numbers: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    """Return a value of `arrow_type` for each of `serial_numbers`, or nulls if the type has no simple form."""
    if arrow_type in (pa.string(), pa.large_string()):
        return pc.binary_join_element_wise(TEXT_PREFIX, serial_numbers.cast(pa.string()), "").cast(arrow_type)
    if pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type):
        has_offset = arrow_type.bit_width >= 32 and arrow_type != pa.float32()
        return pc.add(serial_numbers, NUMBER_OFFSET if has_offset else 0).cast(arrow_type, safe=False)
    if pa.types.is_boolean(arrow_type):
        return pc.less(serial_numbers, 0)
    if pa.types.is_timestamp(arrow_type):
        return serial_numbers.cast(pa.timestamp("s", arrow_type.tz)).cast(arrow_type)
    if pa.types.is_date(arrow_type):
        # The mask keeps every date before the year 2262, where nanosecond timestamps overflow.
        return pc.bit_wise_and(serial_numbers, 0xFFFF).cast(pa.int32()).cast(pa.date32()).cast(arrow_type)
    if pa.types.is_decimal(arrow_type):
        return pc.if_else(serial_numbers.is_valid(), pa.scalar(0, arrow_type), None)
    return pa.nulls(len(serial_numbers), arrow_type)
