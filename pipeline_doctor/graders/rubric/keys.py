"""Matches the rows of an expected table to those of an actual table by key."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class KeyMatch(NamedTuple):
    expected_indices: np.ndarray
    """The expected rows whose key occurs in the actual table."""
    actual_indices: np.ndarray
    """For each of `expected_indices`, the first actual row with that key."""
    duplicate_count: int
    """The number of further actual rows with one of those keys."""
    unexpected_keys: pa.ChunkedArray
    """The keys of all other actual rows."""


def match_keys(actual_keys: pa.ChunkedArray, expected_keys: pa.ChunkedArray) -> KeyMatch:
    """Match keys in one hashing pass, which is the main cost of scoring a table. `expected_keys` must be unique."""
    expected_index_by_row = pc.index_in(actual_keys, expected_keys).fill_null(-1).to_numpy()
    matched_indices = np.flatnonzero(expected_index_by_row >= 0)
    first_indices = np.full(len(expected_keys), len(actual_keys))
    np.minimum.at(first_indices, expected_index_by_row[matched_indices], matched_indices)
    expected_indices = np.flatnonzero(first_indices < len(actual_keys))
    return KeyMatch(
        expected_indices=expected_indices,
        actual_indices=first_indices[expected_indices],
        duplicate_count=len(matched_indices) - len(expected_indices),
        unexpected_keys=actual_keys.filter(pa.array(expected_index_by_row < 0)),
    )
