"""Means over tasks, with 95% confidence intervals clustered by pipeline."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from math import comb, sumprod
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

UPPER_QUANTILE = 0.975
MIN_CLUSTER_CORRELATION = 0.2
"""The lowest intra-cluster correlation that an interval assumes. Near a mean of 0 or 1, data cannot estimate it."""

_NORMAL_CRITICAL_VALUE = NormalDist().inv_cdf(UPPER_QUANTILE)
_MIN_VARIANCE = 1e-12

type FloatArray = NDArray[np.float64]
type ClusteredValues = Iterable[tuple[str, float]]
"""The pipeline name and the value of each task."""


@dataclass(frozen=True)
class Estimate:
    value: float | None
    """None for an empty sample."""
    low: float | None = None
    """None if the sample does not support an interval."""
    high: float | None = None


@cache
def compute_pass_at_k(k: int, episode_count: int, solved_count: int) -> float:
    """Return the probability that at least one of `k` episodes, sampled without replacement, is solved."""
    return 1 - comb(episode_count - solved_count, k) / comb(episode_count, k)


@cache
def compute_pass_all_k(k: int, episode_count: int, solved_count: int) -> float:
    """Return the probability that all of `k` episodes, sampled without replacement, are solved."""
    return comb(solved_count, k) / comb(episode_count, k)


@dataclass(frozen=True, kw_only=True)
class ClusteredSample:
    """Sums by cluster, on the last axis. Other axes index independent samples, for simulation."""

    sizes: FloatArray
    totals: FloatArray
    sum_of_squares: FloatArray | float = 0.0
    """The sum of all squared values. Only differences need it."""

    @classmethod
    def from_values(cls, values: ClusteredValues) -> Self:
        values_by_cluster = defaultdict(list)
        for cluster, value in values:
            values_by_cluster[cluster].append(value)
        clusters = values_by_cluster.values()
        return cls(
            sizes=np.array(list(map(len, clusters)), dtype=float),
            totals=np.array(list(map(sum, clusters)), dtype=float),
            sum_of_squares=sum(sumprod(cluster, cluster) for cluster in clusters),
        )

    @property
    def cluster_count(self) -> int:
        return self.sizes.shape[-1]

    @property
    def size(self) -> FloatArray:
        return self.sizes.sum(axis=-1)

    @property
    def mean(self) -> FloatArray:
        return self.totals.sum(axis=-1) / self.size

    def estimate_proportion(self) -> Estimate:
        return self._estimate_mean(self.compute_proportion_bounds)

    def estimate_difference(self) -> Estimate:
        return self._estimate_mean(self.compute_difference_bounds)

    def compute_proportion_bounds(self) -> tuple[FloatArray, FloatArray]:
        """Return Wilson's interval for values in [0, 1], at the lower of two effective sample sizes.

        One follows from the cluster-robust variance, and the other from `MIN_CLUSTER_CORRELATION`.
        """
        mean = self.mean
        variance = np.maximum(mean * (1 - mean), 0)
        inverse_size = np.maximum(self._compute_variance_of_mean() / np.maximum(variance, _MIN_VARIANCE), 1 / self.size)
        shrinkage = np.maximum(self._compute_critical_value() ** 2 * inverse_size, self._compute_min_shrinkage())
        center = (mean + shrinkage / 2) / (1 + shrinkage)
        half_width = np.sqrt(shrinkage * (variance + shrinkage / 4)) / (1 + shrinkage)
        return np.clip(center - half_width, 0, mean), np.clip(center + half_width, mean, 1)

    def compute_difference_bounds(self) -> tuple[FloatArray, FloatArray]:
        """Return the cluster-robust t interval for values in [-1, 1], widened to `MIN_CLUSTER_CORRELATION`."""
        mean = self.mean
        variance = np.maximum(self.sum_of_squares / self.size - mean**2, 0)
        shrinkage = self._compute_min_shrinkage()
        half_widths = (
            self._compute_critical_value() * np.sqrt(self._compute_variance_of_mean()),
            np.sqrt(shrinkage * variance),
            shrinkage / (1 + shrinkage),  # Wilson's upper bound on the frequency of a difference that was not sampled.
        )
        half_width = np.max(half_widths, axis=0)
        return np.maximum(mean - half_width, -1), np.minimum(mean + half_width, 1)

    def _estimate_mean(self, compute_bounds: Callable[[], tuple[FloatArray, FloatArray]]) -> Estimate:
        if self.cluster_count < 2:
            return Estimate(float(self.mean) if self.cluster_count else None)
        low, high = compute_bounds()
        return Estimate(float(self.mean), low=float(low), high=float(high))

    def _compute_variance_of_mean(self) -> FloatArray:
        residuals = self.totals - self.sizes * self.mean[..., None]
        return self.cluster_count / (self.cluster_count - 1) * np.square(residuals).sum(axis=-1) / self.size**2

    def _compute_min_shrinkage(self) -> FloatArray:
        """Return the squared critical value divided by the effective sample size at `MIN_CLUSTER_CORRELATION`."""
        design_effects = 1 + (self.sizes - 1) * MIN_CLUSTER_CORRELATION
        return _NORMAL_CRITICAL_VALUE**2 * (self.sizes * design_effects).sum(axis=-1) / self.size**2

    def _compute_critical_value(self) -> float:
        """Return the upper quantile of Student's t distribution with `cluster_count - 1` degrees of freedom."""
        # SciPy is slow to import, and a report on one pipeline does not need it.
        from scipy.special import stdtrit

        return float(stdtrit(self.cluster_count - 1, UPPER_QUANTILE))


def estimate_proportion(values: ClusteredValues) -> Estimate:
    """Estimate the mean of `values` in [0, 1]."""
    return ClusteredSample.from_values(values).estimate_proportion()


def estimate_difference(values: ClusteredValues) -> Estimate:
    """Estimate the mean of paired differences in [-1, 1]."""
    return ClusteredSample.from_values(values).estimate_difference()
