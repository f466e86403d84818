"""Identifies corresponding rows in two versions of a table."""

import numpy as np
import pyarrow as pa

from pipeline_doctor.graders.comparison.columns import encode_columns


def compute_key_ids(left: pa.Table, right: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """Return an id for each row of each table. Rows with equal values in the columns of `right` share one."""
    if not len(left) + len(right):
        return np.array([], np.int64), np.array([], np.int64)
    keys = [key for name in right.column_names for key in encode_columns(left[name], right[name]).keys]
    key_ids = np.unique(np.array(keys), axis=1, return_inverse=True)[1].ravel()
    return key_ids[: len(left)], key_ids[len(left) :]


def choose_key_columns(table: pa.Table) -> list[str]:
    """Return the fewest leading columns that identify a row of `table`, or all columns. Floats come last."""
    names = sorted(table.column_names, key=lambda name: pa.types.is_floating(table[name].type))
    for count in range(1, len(names)):
        keys = table.select(names[:count])
        if len(np.unique(compute_key_ids(keys[:0], keys)[1])) == len(table):
            return names[:count]
    return names


def find_rows_with_keys(table: pa.Table, keys: pa.Table) -> np.ndarray:
    """Return a mask of the rows of `table` that equal a row of `keys` in its columns."""
    return np.isin(*compute_key_ids(table, keys))
