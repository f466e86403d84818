"""Groups rows that have equal keys."""

import numpy as np

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HASH_SHIFT = np.uint64(32)


def group_rows(keys: list[np.ndarray], row_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a stable order in which equal rows are adjacent, and the index in that order where each group starts.

    Rows are sorted by hash. Group boundaries come from the keys, so a hash collision does not merge groups.
    """
    # With the row index in the low bits, a plain sort replaces a stable argsort, which is several times slower.
    index_bits = np.uint64(row_count.bit_length())
    packed = _hash_rows(keys, row_count) >> index_bits << index_bits | np.arange(row_count, dtype=np.uint64)
    packed.sort()
    hashes = packed >> index_bits
    order = (packed ^ hashes << index_bits).view(np.int64)
    is_group_start = _mark_group_starts(keys, order)
    is_collision = is_group_start[1:] & (hashes[1:] == hashes[:-1])
    if is_collision.any():
        positions = np.flatnonzero(np.isin(hashes, hashes[1:][is_collision]))
        row_indices = order[positions]
        order[positions] = row_indices[np.lexsort([*(key[row_indices] for key in keys), hashes[positions]])]
        is_group_start[positions] = _mark_group_starts(keys, order[positions])
    return order, np.flatnonzero(is_group_start)


def _hash_rows(keys: list[np.ndarray], row_count: int) -> np.ndarray:
    hashes = np.zeros(row_count, np.uint64)
    for key in keys:
        hashes ^= key.view(np.uint64)
        hashes ^= hashes >> _HASH_SHIFT
        hashes *= _HASH_MULTIPLIER
    return hashes


def _mark_group_starts(keys: list[np.ndarray], order: np.ndarray) -> np.ndarray:
    is_group_start = np.zeros(len(order), bool)
    is_group_start[:1] = True
    differs_from_previous = is_group_start[1:]
    for key in keys:
        ordered_key = key.take(order)
        differs_from_previous |= ordered_key[1:] != ordered_key[:-1]
    return is_group_start
