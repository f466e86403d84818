"""Reads Parquet."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.limits import check_shape, check_size
from pipeline_doctor.pipelines.readers.parsing import get_null_markers
from pipeline_doctor.pipelines.readers.values import build_column, replace_null_markers

_UNNAMED_INDEX_PATTERN = re.compile(r"__index_level_\d+__")


def read_parquet(path: Path, source: Source) -> pa.Table:
    metadata = pq.read_metadata(path)
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    check_size("bytes", sum(chunk.total_uncompressed_size for chunk in chunks))
    check_size("cells", sum(chunk.num_values for chunk in chunks))
    # A long string repeated in every row is small until decoded, so measure it in dictionary form first.
    with pq.ParquetFile(path, read_dictionary=list({chunk.path_in_schema for chunk in chunks})) as file:
        decoded_bytes = 0
        for index in range(len(groups)):
            columns = file.read_row_group(index, use_threads=False).columns
            decoded_bytes += sum(_get_decoded_size(chunk) for column in columns for chunk in column.chunks)
            check_size("bytes", decoded_bytes)
    table = _read_table(path, has_int96=any(chunk.physical_type == "INT96" for chunk in chunks))
    table = _append_range_index(table)
    if len(set(table.column_names)) < table.num_columns:
        raise PipelineError("two columns have the same name; rename one")
    names = [name for name in table.column_names if not _UNNAMED_INDEX_PATTERN.fullmatch(name)]
    columns = {name: _convert_column(name, table[name], source) for name in names}
    # The field metadata of an exported task describes the source's original types.
    fields = [
        pa.field(name, column.type, metadata=None if name in source.types else table.field(name).metadata)
        for name, column in columns.items()
    ]
    return pa.table(columns, pa.schema(fields))


def _read_table(path: Path, *, has_int96: bool) -> pa.Table:
    """Arrow reads INT96 as nanoseconds, which overflow silently outside the years 1677 to 2262."""
    with pq.ParquetFile(path) as file:
        table = file.read(use_threads=False)
    if not has_int96:
        return table
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
        microsecond_table = file.read(use_threads=False)
    for index, (field, column) in enumerate(zip(microsecond_table.schema, microsecond_table.columns, strict=True)):
        if column.type == table.column(index).type:
            continue
        if pa.types.is_timestamp(column.type):
            microseconds = column.cast(pa.int64())
            if not pc.any(pc.greater_equal(pc.abs(microseconds), 2**63 // 1000)).as_py():
                continue
            # `multiply` wraps around as the reader did, so only a fraction of a microsecond makes a difference.
            if pc.any(pc.not_equal(pc.multiply(microseconds, 1000), table.column(index).cast(pa.int64()))).as_py():
                raise PipelineError(
                    f"column {field.name!r} has both nanoseconds and a year outside 1677 to 2262, which no timestamp "
                    "type holds; write the file with microsecond timestamps"
                )
        table = table.set_column(index, field, column)
    return table


def _append_range_index(table: pa.Table) -> pa.Table:
    """pandas saves an index of evenly spaced integers as schema metadata instead of a column."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] is not None and str(index["name"]) not in table.column_names:
            values = range(index["start"], index["stop"], index["step"])
            if len(values) == table.num_rows:
                table = table.append_column(str(index["name"]), pa.array(values, pa.int64()))
    return table


def _get_decoded_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_get_decoded_size, array.flatten()))
    return _get_decoded_size(array.values) if hasattr(array, "values") else array.nbytes


def _convert_column(name: str, column: pa.ChunkedArray, source: Source) -> pa.Array | pa.ChunkedArray:
    if column.type == pa.float16():  # Few Arrow kernels support float16.
        column = column.cast(pa.float32())
    arrow_type = column.type
    needs_text_encoding = (
        pa.types.is_nested(arrow_type)
        or arrow_type in (pa.binary(), pa.large_binary())
        or pa.types.is_fixed_size_binary(arrow_type)
    )
    if needs_text_encoding or pa.types.is_time(arrow_type) or name in source.types:
        return build_column(name, column.to_pylist(), source)
    if markers := get_null_markers(name, source):
        values = replace_null_markers(column.to_pylist(), markers)
        if pa.types.is_dictionary(arrow_type):  # Rebuilding the array would reorder its categories.
            return column.take(
                pa.array([None if value is None else index for index, value in enumerate(values)], pa.int64())
            )
        return pa.array(values, arrow_type)
    return column
