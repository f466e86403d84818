"""The result of a DuckDB query, which keeps its types for the next DuckDB stage. This module does not import DuckDB."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Self

import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import PLAIN_TYPES, TEXT_TYPE, WorkerTable, deduplicate_labels, get_plain_type

_TYPE_KEY = b"pipeline_doctor.duckdb_type"


class DuckDbResult(WorkerTable):
    """An Arrow table, with the DuckDB type of each column. Its DataFrame is built only if a consumer needs one."""

    def __init__(self, table: pa.Table, type_names: Sequence[str]) -> None:
        self.table = table.rename_columns(deduplicate_labels(table.column_names))
        self.type_names = dict(zip(self.table.column_names, type_names, strict=True))
        self._columns = {}

    @classmethod
    def from_arrow(cls, table: pa.Table) -> Self:
        return cls(table, [field.metadata[_TYPE_KEY].decode() for field in table.schema])

    def to_arrow(self) -> pa.Table:
        fields = [field.with_metadata({_TYPE_KEY: self.type_names[field.name]}) for field in self.table.schema]
        return pa.Table.from_arrays(self.table.combine_chunks().columns, schema=pa.schema(fields))

    @cached_property
    def _simple_columns(self) -> dict[str, pa.Array]:
        return {name: _simplify_array(self.table[name].combine_chunks()) for name in self.type_names}

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {name: _convert_to_series(array, self.dtypes[name]) for name, array in self._simple_columns.items()}
        )

    @property
    def row_count(self) -> int:
        return len(self.table)

    @property
    def is_reshaped(self) -> bool:
        return False

    @cached_property
    def dtypes(self) -> dict[str, str]:
        return {name: _get_dtype_name(array) for name, array in self._simple_columns.items()}

    def take_first_rows(self, row_count: int) -> WorkerTable:
        return DuckDbResult(self.table[:row_count], list(self.type_names.values()))

    def _convert_column(self, name: str) -> pa.Array:
        array = self._simple_columns[name]
        return array if array.type in PLAIN_TYPES else super()._convert_column(name)


def _simplify_array(array: pa.Array) -> pa.Array:
    """Cast to a plain type where there is one. Nested values, blobs and times of day are left as they are."""
    data_type = array.type
    if pa.types.is_decimal(data_type):
        if data_type.scale == 0:
            with suppress(pa.ArrowInvalid):
                return array.cast(pa.int64())
        return array.cast(TEXT_TYPE).cast(pa.float64())  # The direct cast is not correctly rounded.
    if data_type == pa.month_day_nano_interval():  # As in DuckDB's own conversion, a month has 30 days.
        microseconds = [
            None if value is None else (30 * value.months + value.days) * 86_400 * 10**6 + value.nanoseconds // 1000
            for value in array.to_pylist()
        ]
        return pa.array(microseconds, pa.duration("us"))
    is_unchanged = pa.types.is_nested(data_type) or pa.types.is_binary(data_type) or pa.types.is_time(data_type)
    return array if is_unchanged or data_type in PLAIN_TYPES else array.cast(get_plain_type(data_type))


def _get_dtype_name(array: pa.Array) -> str:
    """Follow DuckDB's conversion to pandas: nullable integers and booleans, and dates as timestamps."""
    data_type = array.type
    if pa.types.is_integer(data_type) or pa.types.is_boolean(data_type):
        nullable_names = {"int64": "Int64", "uint64": "UInt64", "bool": "boolean"}
        return nullable_names[str(data_type)] if array.null_count else str(data_type)
    if pa.types.is_timestamp(data_type):
        return f"datetime64[{data_type.unit}{', UTC' if data_type.tz else ''}]"
    names = {
        pa.float64(): "float64",
        TEXT_TYPE: "str",
        pa.date32(): "datetime64[us]",
        pa.duration("us"): "timedelta64[us]",
    }
    return names.get(data_type, "object")


def _convert_to_series(array: pa.Array, dtype_name: str) -> pd.Series:
    if dtype_name in ("object", "Int64", "UInt64", "boolean"):
        return pd.Series(array.to_pylist(), dtype=dtype_name)
    series: pd.Series = array.to_pandas(date_as_object=False, use_threads=False).astype(dtype_name)
    return series
