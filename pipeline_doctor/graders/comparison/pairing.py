"""Pairs each row with at most one equal row of the other table."""

from collections import deque
from itertools import islice

import numpy as np

from pipeline_doctor.graders.comparison.columns import EncodedColumn
from pipeline_doctor.graders.comparison.groups import group_rows
from pipeline_doctor.graders.comparison.tolerance import are_close, compute_tolerance, label_close_runs

_SORT_TOLERANCE_SCALE = 1e-4
"""Differences below this share of the tolerance are rounding noise, and do not affect the sort order."""
_MAX_EXACT_MATCHING_PAIRS = 128 * 128
_MAX_SWEEP_CANDIDATES = 32


def pair_rows(columns: list[EncodedColumn], actual_count: int, expected_count: int) -> np.ndarray:
    """Return a mask of the paired rows: `actual_count` actual rows followed by `expected_count` expected rows."""
    row_count = actual_count + expected_count
    is_paired = np.zeros(row_count, bool)
    if not actual_count or not expected_count:
        return is_paired
    order, group_starts = group_rows([key for column in columns for key in column.keys], row_count)
    group_sizes = np.diff(group_starts, append=row_count)
    actual_sizes = np.add.reduceat(order < actual_count, group_starts, dtype=np.int64)
    pair_counts = np.minimum(actual_sizes, group_sizes - actual_sizes)
    float_columns = [column.floats for column in columns if column.floats is not None]
    if not float_columns and 2 * pair_counts.sum() == row_count:
        return ~is_paired

    if float_columns:
        _sort_within_groups(order, group_sizes, (pair_counts > 0) & (group_sizes > 2), float_columns, actual_count)
    pair_groups = np.repeat(np.arange(len(group_starts)), pair_counts)
    positions = np.arange(len(pair_groups)) + (group_starts - np.cumsum(pair_counts) + pair_counts)[pair_groups]
    actual_indices = order[positions]
    expected_indices = order[positions + actual_sizes[pair_groups]]
    is_match = np.ones(len(pair_groups), bool)
    for floats in float_columns:
        is_match &= are_close(floats[actual_indices], floats[expected_indices])
    is_paired[actual_indices[is_match]] = True
    is_paired[expected_indices[is_match]] = True

    mismatched_groups = np.unique(pair_groups[~is_match])
    for group in mismatched_groups[group_sizes[mismatched_groups] > 2]:
        row_indices = order[group_starts[group] : group_starts[group] + group_sizes[group]]
        # Within a group, a column's floats are all finite, all the same infinity or all NaN.
        points = np.column_stack([floats[row_indices] for floats in float_columns])
        points = points[:, np.isfinite(points[0])]
        is_paired[row_indices] = False
        is_paired[row_indices[_pair_points(points, actual_sizes[group])]] = True
    return is_paired


def _sort_within_groups(
    order: np.ndarray,
    group_sizes: np.ndarray,
    group_mask: np.ndarray,
    float_columns: list[np.ndarray],
    actual_count: int,
) -> None:
    """Sort each table's rows by their floats within the groups in `group_mask`, which aligns equal tables' rows."""
    positions = np.flatnonzero(np.repeat(group_mask, group_sizes))
    if len(positions):
        row_indices = order[positions]
        partitions = 2 * np.repeat(np.flatnonzero(group_mask), group_sizes[group_mask]) + (row_indices >= actual_count)
        sort_keys = [label_close_runs(floats[row_indices], _SORT_TOLERANCE_SCALE)[0] for floats in float_columns]
        order[positions] = row_indices[np.lexsort([*sort_keys, partitions])]


def _pair_points(points: np.ndarray, left_count: int) -> list[int]:
    """Pair the first `left_count` points with close points among the rest, and return the paired indices."""
    left = points[:left_count]
    right = points[left_count:]
    if points.shape[1] > 1 and len(left) * len(right) <= _MAX_EXACT_MATCHING_PAIRS:
        matching = _find_maximum_matching(np.all(are_close(left[:, None], right[None]), axis=2))
    else:
        matching = _find_greedy_matching(left, right, int(np.ptp(right, axis=0).argmax()))
    return [*matching.values(), *(left_count + right_index for right_index in matching)]


def _find_maximum_matching(adjacency: np.ndarray) -> dict[int, int]:
    """Return a maximum bipartite matching, right index to left index, by augmenting paths. Sets are bit masks."""
    neighbors = [int.from_bytes(row, "little") for row in np.packbits(adjacency, axis=1, bitorder="little")]
    matching: dict[int, int] = {}
    unvisited = 0

    def augment_path(left_index: int) -> bool:
        nonlocal unvisited
        while candidates := neighbors[left_index] & unvisited:
            right_index = candidates.bit_length() - 1
            unvisited ^= 1 << right_index
            if right_index not in matching or augment_path(matching[right_index]):
                matching[right_index] = left_index
                return True
        return False

    for left_index in range(len(neighbors)):
        unvisited = (1 << adjacency.shape[1]) - 1
        augment_path(left_index)
    return matching


def _find_greedy_matching(left: np.ndarray, right: np.ndarray, axis: int) -> dict[int, int]:
    """Return a matching, right index to left index, from one sweep along the column `axis`.

    It is maximum for one column. For several columns it may omit pairs, but every pair in it is valid.
    """
    left_points = _attach_tolerances(left)
    right_points = _attach_tolerances(right)
    queue = deque(np.argsort(left[:, axis], kind="stable").tolist())
    matching = {}
    for right_index in np.argsort(right[:, axis], kind="stable").tolist():
        point = right_points[right_index]
        while queue and (first := left_points[queue[0]][axis]) < point[axis] and not _is_close(first, point[axis]):
            queue.popleft()
        for queue_index, left_index in enumerate(islice(queue, _MAX_SWEEP_CANDIDATES)):
            if not _is_close(left_points[left_index][axis], point[axis]):
                break
            if all(map(_is_close, left_points[left_index], point, strict=True)):
                matching[right_index] = left_index
                del queue[queue_index]
                break
    return matching


def _attach_tolerances(points: np.ndarray) -> list[list[list[float]]]:
    """Replace each coordinate with `[value, tolerance]`."""
    return np.stack((points, compute_tolerance(points, points)), axis=2).tolist()


def _is_close(left: list[float], right: list[float]) -> bool:
    return abs(left[0] - right[0]) <= max(left[1], right[1])
