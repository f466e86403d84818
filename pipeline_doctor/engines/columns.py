"""Tables as plain Arrow columns: conversions for loading into a worker, for SQL engines, and for grading.

The owner receives tables as raw buffers and not as Arrow IPC, so that an untrusted sender cannot use compression,
nested types or extension types.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

NON_TEXT_MARKER = "\x00"
"""Marks a value that is not text in a column of mixed values, so that 7 and "7" stay different."""

TEXT_TYPE = pa.large_string()
TIME_UNITS = ("s", "ms", "us", "ns")
PLAIN_TYPES_BY_NAME: dict[str, pa.DataType] = {
    str(data_type): data_type
    for data_type in (
        *(pa.bool_(), pa.int64(), pa.uint64(), pa.float64(), TEXT_TYPE, pa.date32()),
        *(pa.timestamp(unit, zone) for unit in TIME_UNITS for zone in (None, "UTC")),
        *map(pa.duration, TIME_UNITS),
    )
}
PLAIN_TYPES = tuple(PLAIN_TYPES_BY_NAME.values())


class WorkerTable:
    """A table inside a worker. Stages receive `frame` unchanged; all other consumers read its plain columns."""

    stored_columns: pa.Table | None = None
    """For a source, the result of `stored_types.select_stored_columns`."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self._columns: dict[str, pa.Array] = {}

    @cached_property
    def flat_frame(self) -> pd.DataFrame:
        """The frame with unique string labels, and with named index levels, such as group keys, as columns."""
        frame = self.frame
        if keys := [name for name in frame.index.names if name is not None and name not in frame.columns]:
            frame = frame.reset_index(keys)
        original_labels = frame.columns.tolist()
        labels = deduplicate_labels(original_labels)
        return frame if original_labels == labels else frame.set_axis(labels, axis="columns")

    @property
    def row_count(self) -> int:
        return len(self.frame)

    @property
    def is_reshaped(self) -> bool:
        """Whether `dtypes` includes an index level, or a column whose label was converted to a unique string."""
        return self.flat_frame is not self.frame

    @cached_property
    def _values(self) -> dict[str, Any]:
        return dict(zip(self.flat_frame.columns.tolist(), iter_column_arrays(self.flat_frame), strict=True))

    @cached_property
    def dtypes(self) -> dict[str, str]:
        return {name: _get_dtype_name(values.dtype) for name, values in self._values.items()}

    def get_column(self, name: str) -> pa.Array:
        if name not in self._columns:
            self._columns[name] = self._convert_column(name)
        return self._columns[name]

    def take_first_rows(self, row_count: int) -> WorkerTable:
        return WorkerTable(self.flat_frame.head(row_count))

    def _convert_column(self, name: str) -> pa.Array:
        return _convert_to_plain_array(self._values[name])


def deduplicate_labels(labels: Iterable[object]) -> list[str]:
    """Convert `labels` to strings, appending underscores to those that repeat."""
    names: dict[str, None] = {}
    for name in map(str, labels):
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def iter_column_arrays(frame: pd.DataFrame) -> Iterator[Any]:
    """Yield each column's array, without the cost of constructing a Series."""
    return frame._iter_column_arrays()


def _get_dtype_name(dtype: Any) -> str:
    return _get_numpy_dtype_name(dtype) if isinstance(dtype, np.dtype) else str(dtype)


_get_numpy_dtype_name = cache(str)
"""numpy takes ten microseconds to name a dtype, and every column of every stage needs one."""


def _convert_to_plain_array(values: Any) -> pa.Array:
    if isinstance(values, pd.Categorical):
        (categories,) = iter_column_arrays(values.categories.to_series().to_frame())
        return _convert_to_plain_array(categories).take(pa.array(values.codes, mask=values.codes < 0))
    if isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        values = pd.Series(values).astype("str").array
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.to_dense()
    try:
        if values.dtype == object:
            values = _require_uniform_type(pd.Series(values, dtype=object)).array
        array = pa.array(values, from_pandas=True)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        return array if array.type in PLAIN_TYPES else array.cast(get_plain_type(array.type))
    except pa.ArrowException, TypeError, ValueError, OverflowError:
        return _convert_mixed_values(pd.Series(values, dtype=object))


def _require_uniform_type(series: pd.Series) -> pd.Series:
    """Raise TypeError for mixed value types, which Arrow would silently coerce to one."""
    inferred_type = pd.api.types.infer_dtype(series)
    if inferred_type in ("date", "datetime"):
        timestamps = [value for value in series.dropna().tolist() if isinstance(value, datetime)]
        if len({timestamp.tzinfo is None for timestamp in timestamps}) > 1:
            raise TypeError
        return series.map(pd.Timestamp, na_action="ignore") if timestamps and inferred_type == "date" else series
    if inferred_type in ("mixed", "mixed-integer", "bytes"):
        raise TypeError
    return series


def get_plain_type(data_type: pa.DataType) -> pa.DataType:
    if pa.types.is_integer(data_type):
        return pa.int64()
    if pa.types.is_floating(data_type) or pa.types.is_decimal(data_type):
        return pa.float64()
    return pa.timestamp(data_type.unit, "UTC") if pa.types.is_timestamp(data_type) else TEXT_TYPE


def _convert_mixed_values(series: pd.Series) -> pa.Array:
    values = [None if missing else value for value, missing in zip(series.tolist(), series.isna(), strict=True)]
    if all(
        value is None
        or (isinstance(value, int | float | Decimal | np.integer | np.floating) and -(2**53) < value < 2**53)
        for value in values
    ):
        return pa.array([value if value is None else float(value) for value in values], pa.float64())
    return pa.array([value if value is None else _format_mixed_value(value) for value in values], TEXT_TYPE)


def _format_mixed_value(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return escape_surrogates(value if isinstance(value, str) else f"{NON_TEXT_MARKER}{value}")


def escape_surrogates(text: str) -> str:
    """Replace lone surrogates with backslash escapes, so that `text` can be encoded as UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def serialize_frame(frame: pd.DataFrame) -> pa.Buffer:
    return serialize_table(pa.Table.from_pandas(frame, preserve_index=False, nthreads=1))


def serialize_table(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def deserialize_table(data: Any) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def deserialize_frame(data: Any) -> pd.DataFrame:
    return deserialize_table(data).to_pandas(use_threads=False)


def get_frame_dtypes(table: pa.Table) -> dict[str, str]:
    """Return the dtypes of `table.to_pandas()`, converting only one row: a null in each column that has any."""
    columns = [pa.nulls(1, column.type) if column.null_count else column[:1] for column in table.columns]
    return WorkerTable(pa.Table.from_arrays(columns, schema=table.schema).to_pandas(use_threads=False)).dtypes


def convert_to_frame(table: pa.Table) -> pd.DataFrame:
    """Convert a stage's output to a DataFrame. Integer columns with nulls become nullable integers, not floats."""
    nullable_dtypes = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return pd.DataFrame(
        {
            name: column.to_pandas(types_mapper=nullable_dtypes.get if column.null_count else None, use_threads=False)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    )


type BufferLayout = list[tuple[str, str, list[int]]]
"""Each column's name, type and buffer sizes."""


def pack_table(table: WorkerTable) -> tuple[BufferLayout, list[Any]]:
    layout = []
    payload = []
    for name in table.dtypes:
        array = table.get_column(name)
        if array.offset or array.get_total_buffer_size() > 2 * array.nbytes + 64:
            array = pa.concat_arrays([array])
        buffers = [buffer or b"" for buffer in array.buffers()]
        layout.append((escape_surrogates(name), str(array.type), [len(buffer) for buffer in buffers]))
        for buffer in buffers:
            payload += [buffer, bytes(-len(buffer) % 8)]
    return layout, payload


def unpack_table(layout: BufferLayout, row_count: int, payload: Sequence[int]) -> pa.Table:
    """Raise ValueError unless every buffer is valid for its type and `row_count`."""
    data = pa.py_buffer(payload)
    offset = 0
    arrays = {}
    try:
        for name, type_name, sizes in layout:
            buffers = []
            for size in sizes:
                buffers.append(data.slice(offset, size))
                offset += size + -size % 8
            arrays[name] = pa.Array.from_buffers(
                PLAIN_TYPES_BY_NAME[type_name], row_count, [buffers[0] or None, *buffers[1:]]
            )
            arrays[name].validate(full=True)
    except (pa.ArrowException, LookupError, OverflowError) as error:
        raise ValueError(f"payload does not match layout and row_count={row_count}") from error
    return pa.table(arrays)
