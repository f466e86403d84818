"""Exact table identity: two tables are identical only if no stage can distinguish them, by index and dtypes either."""

import hashlib
import pickle
from types import SimpleNamespace
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline_doctor.engines.columns import WorkerTable, deserialize_frame, iter_column_arrays, serialize_table
from pipeline_doctor.engines.table_formats import serialize_engine_table


def serialize_losslessly(table: WorkerTable, max_bytes: int) -> pa.Buffer | None:
    """Return an Arrow IPC stream of at most `max_bytes` that deserializes to an identical table, or None."""
    data = serialize_engine_table(table) or _serialize_frame(table.frame, max_bytes)
    return data if data and data.size <= max_bytes else None


def _serialize_frame(frame: pd.DataFrame, max_bytes: int) -> pa.Buffer | None:
    if type(frame) is not pd.DataFrame or frame.attrs or "object" in map(str, frame.dtypes.tolist()):
        return None
    if (table := pa.Table.from_pandas(frame, nthreads=1)).nbytes > max_bytes:
        return None
    copy = deserialize_frame(data := serialize_table(table))
    same_types = repr(copy.dtypes.tolist()) == repr(frame.dtypes.tolist())
    same_labels = copy.columns.identical(frame.columns) and copy.index.identical(frame.index)
    return data if same_types and same_labels and copy.equals(frame) else None


def compute_fingerprint(table: WorkerTable) -> str:
    """Return a hash that is equal only for identical tables. The pickle is only hashed, never loaded."""
    if data := serialize_engine_table(table):
        return hashlib.sha256(data).hexdigest()
    frame = table.frame
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update))
    pickler.fast = True  # Disables memoization, which would make the bytes depend on object identity.
    metadata = type(frame), frame.attrs, frame.flags.allows_duplicate_labels, frame.index
    pickler.dump((metadata, frame.columns.tolist(), list(frame.columns.names), frame.columns.dtype))
    for values in iter_column_arrays(frame):
        pickler.dump(_normalize_array(values))
    return digest.hexdigest()


def _normalize_array(values: Any) -> Any:
    """Serialize Arrow arrays as IPC, because their pickle includes unused parts of their buffers."""
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        return repr(values.dtype), serialize_table(pa.table({"values": values}).combine_chunks())
    return values
