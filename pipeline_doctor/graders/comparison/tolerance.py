"""The tolerance within which two floats are equal."""

import numpy as np

ABSOLUTE_TOLERANCE = 1e-6
RELATIVE_TOLERANCE = 1e-9
MAX_TOLERANCE = 0.25
"""Less than 0.5, so that no value is within the tolerance of two integers, however large they are."""


def compute_tolerance(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    magnitude = np.maximum(np.abs(left), np.abs(right))
    return np.minimum(ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * magnitude, MAX_TOLERANCE)


def are_close(left: np.ndarray, right: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Return a mask of the pairs within `scale` times the tolerance. An infinity or NaN is close only to itself."""
    with np.errstate(invalid="ignore", over="ignore"):
        is_within_tolerance = np.abs(left - right) <= scale * compute_tolerance(left, right)
    return is_within_tolerance | (left == right) | (np.isnan(left) & np.isnan(right))


def label_close_runs(values: np.ndarray, scale: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Split the sorted `values` into runs in which each value is close to the next.

    Return each value's run index, and a mask of the runs whose first and last values are not close to each other.
    """
    order = np.argsort(values)
    sorted_values = values[order]
    is_boundary = np.concatenate(([True], ~are_close(sorted_values[:-1], sorted_values[1:], scale), [True]))
    run_indices = np.empty(len(values), np.int64)
    run_indices[order] = np.cumsum(is_boundary[:-1]) - 1
    return run_indices, ~are_close(sorted_values[is_boundary[:-1]], sorted_values[is_boundary[1:]], scale)
