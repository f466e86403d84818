"""Grouping, window and join kernels on float64 arrays."""

from collections.abc import Sequence

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.steps import AggregateFunction, WindowFunction


def encode_groups(keys: Sequence[np.ndarray], row_count: int) -> np.ndarray:
    """Each row's group, numbered from 0 in key order. Null is a value."""
    groups = np.zeros(row_count, np.int64)
    for index, values in enumerate(keys):
        distinct, codes = np.unique(values, return_inverse=True)
        groups = np.unique(groups * len(distinct) + codes, return_inverse=True)[1] if index else codes
    return groups


def find_first_rows(groups: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The first row of each group, given an `order` of rows that is sorted by group."""
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def aggregate_groups(function: AggregateFunction, groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    group_count = groups.max(initial=-1) + 1
    if function in ("min", "max"):
        extremes = np.full(group_count, np.nan)
        (np.fmin if function == "min" else np.fmax).at(extremes, groups, values)
        return extremes
    present = ~np.isnan(values)
    groups, values = groups[present], values[present]
    if function == "count_distinct":
        groups = groups[np.unique(encode_groups([groups, values], len(groups)), return_index=True)[1]]
    counts = np.bincount(groups, minlength=group_count).astype(float)
    if function in ("count", "count_distinct"):
        return counts
    sums = np.bincount(groups, values, group_count)
    return sums if function == "sum" else sums / counts


def compute_ordered_window(function: WindowFunction, groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """`groups` and `values` are in window order. For the ranks, `values` is the sort key."""
    indices = np.arange(len(groups))
    is_start = np.diff(groups, prepend=-1) != 0
    starts = np.maximum.accumulate(np.where(is_start, indices, 0))
    match function:
        case "row_number":
            return indices - starts + 1.0
        case "rank" | "dense_rank":
            is_new = is_start | (np.diff(values, prepend=0) != 0)
            if function == "rank":
                return np.maximum.accumulate(np.where(is_new, indices, 0)) - starts + 1.0
            return np.cumsum(is_new) - np.cumsum(is_new)[starts] + 1.0
        case "lag" | "lead":
            targets = indices + (size if function == "lead" else -size)
            valid = np.clip(targets, 0, len(groups) - 1)
            return np.where((valid == targets) & (groups[valid] == groups), values[valid], np.nan)
        case "first":
            return values[starts]
        case "running_max":
            distinct, ranks = np.unique(values, return_inverse=True)
            offsets = groups * len(distinct)
            return distinct[np.maximum.accumulate(ranks + offsets) - offsets]
    firsts = starts if function == "running_sum" else np.maximum(starts, indices - size + 1)
    totals = np.concatenate([[0.0], np.cumsum(values)])
    sums = totals[indices + 1] - totals[firsts]
    return sums / (indices + 1 - firsts) if function == "rolling_mean" else sums


def match_rows(left: np.ndarray, right: np.ndarray, *, inner: bool) -> tuple[np.ndarray, np.ndarray]:
    """The left and right index of each joined row, given both sides' groups. The right index is -1 with no match."""
    order = np.argsort(right, kind="stable")
    starts = np.searchsorted(right[order], left)
    counts = np.searchsorted(right[order], left, "right") - starts
    repeats = counts if inner else np.maximum(counts, 1)
    left_rows = np.repeat(np.arange(len(left)), repeats)
    offsets = np.arange(len(left_rows)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    return left_rows, np.append(order, -1)[np.where(counts[left_rows] > 0, starts[left_rows] + offsets, -1)]


def match_rows_as_of(
    left: np.ndarray, left_times: np.ndarray, right: np.ndarray, right_times: np.ndarray, *, inclusive: bool
) -> np.ndarray:
    """For each left row, the index of the latest right row of its group that is not later, or -1."""
    span = 2.0**33  # Above any time in seconds, so that one number sorts by group and then by time.
    keys = right * span + right_times
    order = np.argsort(keys)
    positions = np.searchsorted(keys[order], left * span + left_times, "right" if inclusive else "left") - 1
    rows = np.append(order, -1)[positions]
    return np.where(np.append(right, -1)[rows] == left, rows, -1)
