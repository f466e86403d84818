"""Serializes a stage's output as Arrow and JSON, so that the worker that computed it can be replaced.

Arrow holds the index and the typed columns. Column labels, `attrs` and the cells of object columns are JSON values
tagged with their Python type.
"""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import WorkerTable, deserialize_table, serialize_table
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.engines.stored_types import select_stored_columns
from pipeline_doctor.engines.table_formats import load_engine_table

METADATA_KEY = b"pipeline_doctor.frame_transfer"
JSON_TYPES = (type(None), bool, int, float, str)
COLLECTION_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
SCALAR_DECODERS: dict[str, Callable[[str], Any]] = {
    "Decimal": Decimal,
    "NAType": lambda _: pd.NA,
    "NaTType": lambda _: pd.NaT,
    "Timedelta": pd.Timedelta,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": lambda text: pd.Timedelta(text).to_pytimedelta(),
}
"""For each type name, the inverse of `str`."""


def export_frame(frame: pd.DataFrame, max_bytes: int) -> pa.Buffer:
    """Serialize `frame` for `import_table`. Raise `CodeRejectedError` if the copy is inexact or too large."""
    try:
        data = _serialize_frame(frame)
        if data.size > max_bytes:
            raise ValueError(f"it is over the limit of {max_bytes:,} bytes")
        copy = import_table(data).frame
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise CodeRejectedError(str(error)) from None
    if not _are_frames_equal(copy, frame):
        raise CodeRejectedError("its index or a column's dtype has no Arrow equivalent")
    return data


def _are_frames_equal(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Compare indexes by value, since `MultiIndex.equals` distinguishes two encodings of a null."""
    first_levels, second_levels = (
        pd.DataFrame(index=frame.index).reset_index(allow_duplicates=True) for frame in (first, second)
    )
    return bool(first_levels.equals(second_levels) and first.set_axis(second.index).equals(second))


def import_table(data: Any) -> WorkerTable:
    """Deserialize the output of `export_frame` or `serialize_engine_table`, or a plain Arrow IPC stream."""
    table = deserialize_table(data)
    worker_table = load_engine_table(table) or WorkerTable(_convert_to_frame(table))
    worker_table.stored_columns = select_stored_columns(table)
    return worker_table


def _convert_to_frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas(use_threads=False)
    if METADATA_KEY not in (table.schema.metadata or {}):
        return frame
    metadata = _decode_value(json.loads(table.schema.metadata[METADATA_KEY]))
    for index in metadata["object_columns"]:
        cells = [_decode_value(json.loads(cell)) for cell in frame.iloc[:, index]]
        frame.isetitem(index, pd.Series(cells, index=frame.index, dtype=object))
    for index, (categories, dtype, is_ordered) in metadata["categorical_columns"].items():
        values = pd.Categorical.from_codes(frame.iloc[:, index], pd.Index(categories, dtype=dtype), is_ordered)
        frame.isetitem(index, values)
    frame.columns = pd.Index(metadata["labels"], dtype=metadata["label_dtype"]).set_names(metadata["label_names"])
    frame.index.names = metadata["index_names"]
    frame.attrs = metadata["attrs"]
    return frame


def _serialize_frame(frame: pd.DataFrame) -> pa.Buffer:
    encoded = pd.DataFrame(frame).set_axis([str(index) for index in range(frame.shape[1])], axis="columns")
    encoded = encoded.rename_axis(index=[None] * frame.index.nlevels)
    object_columns = []
    categorical_columns = {}
    for index, (_, column) in enumerate(frame.items()):
        if column.dtype == object:
            object_columns.append(index)
            encoded.isetitem(index, pd.array([json.dumps(_encode_value(cell)) for cell in column], dtype="str"))
        elif isinstance(column.dtype, pd.CategoricalDtype):
            categories = column.cat.categories
            categorical_columns[index] = (categories.tolist(), str(categories.dtype), column.cat.ordered)
            encoded.isetitem(index, column.cat.codes.to_numpy())
    metadata = {
        "object_columns": object_columns,
        "categorical_columns": categorical_columns,
        "labels": frame.columns.tolist(),
        "label_dtype": str(frame.columns.dtype),
        "label_names": list(frame.columns.names),
        "index_names": list(frame.index.names),
        "attrs": frame.attrs,
    }
    table = pa.Table.from_pandas(encoded, preserve_index=None if frame.shape[1] else True, nthreads=1)
    schema_metadata = {**table.schema.metadata, METADATA_KEY: json.dumps(_encode_value(metadata))}
    return serialize_table(table.replace_schema_metadata(schema_metadata))


def _encode_value(value: Any) -> Any:
    kind = type(value)
    if kind in JSON_TYPES:
        return value
    if kind in COLLECTION_TYPES.values():
        return [kind.__name__, [_encode_value(item) for item in value]]
    if kind is dict:
        return ["dict", _encode_value(list(value.items()))]
    if kind in (datetime, pd.Timestamp):
        return [kind.__name__, value.isoformat(), getattr(value.tzinfo, "key", None)]
    if kind is pd.Interval:
        return ["Interval", _encode_value((value.left, value.right, value.closed))]
    if kind is pd.Period:
        return ["Period", value.ordinal, value.freqstr]
    if isinstance(value, np.generic | np.ndarray):
        return ["numpy", str(value.dtype), _encode_value(value.tolist())]
    if kind.__name__ in SCALAR_DECODERS:
        return [kind.__name__, str(value)]
    raise TypeError(f"it holds a value of type {kind.__name__}")


def _decode_value(encoded: Any) -> Any:
    match encoded:
        case ["dict", items]:
            return dict(_decode_value(items))
        case ["datetime" | "Timestamp" as kind, text, zone]:
            timestamp = pd.Timestamp(text).tz_convert(zone) if zone else pd.Timestamp(text)
            return timestamp.to_pydatetime() if kind == "datetime" else timestamp
        case ["Interval", arguments]:
            return pd.Interval(*_decode_value(arguments))
        case ["Period", ordinal, frequency]:
            return pd.Period(ordinal=ordinal, freq=frequency)
        case ["numpy", dtype, values]:
            return np.array(_decode_value(values), dtype=dtype)[()]
        case [kind, list(items)]:
            return COLLECTION_TYPES[kind](map(_decode_value, items))
        case [kind, text]:
            return SCALAR_DECODERS[kind](text)
    return encoded
