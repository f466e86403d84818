"""Simulates the coverage of the report's 95% intervals.

Each pipeline's solve rate is drawn from a beta distribution with the given mean and intra-pipeline correlation. A
comparison is between two runs whose pipeline rates are drawn independently, so the true difference is 0.
"""

import argparse
from itertools import product

import numpy as np

from pipeline_doctor.baseline.estimates import ClusteredSample

PIPELINE_COUNTS = (4, 10, 20)
CORRELATIONS = (0.01, 0.1, 0.2, 0.5)
MEAN_TASK_COUNTS = (5, 50, 500)
SOLVE_RATES = (0.5, 0.8, 0.9, 0.95, 0.99)


def simulate_coverage(
    *, pipeline_count: int, correlation: float, mean_task_count: int, solve_rate: float, trial_count: int
) -> tuple[float, float]:
    """Return the fractions of trials in which the interval of a solve rate, and of a comparison, holds the truth."""
    rng = np.random.default_rng(0)
    shape = (trial_count, pipeline_count)
    sizes = rng.integers(mean_task_count // 2 + 1, mean_task_count * 3 // 2 + 1, shape)
    concentration = 1 / correlation - 1
    first_rates, second_rates = rng.beta(solve_rate * concentration, (1 - solve_rate) * concentration, (2, *shape))
    solved_counts = rng.binomial(sizes, first_rates)
    regression_counts = rng.binomial(solved_counts, 1 - second_rates)
    improvement_counts = rng.binomial(sizes - solved_counts, second_rates)
    low, high = ClusteredSample(
        sizes=sizes.astype(float), totals=solved_counts.astype(float)
    ).compute_proportion_bounds()
    difference_low, difference_high = ClusteredSample(
        sizes=sizes.astype(float),
        totals=(improvement_counts - regression_counts).astype(float),
        sum_of_squares=(improvement_counts + regression_counts).sum(axis=-1).astype(float),
    ).compute_difference_bounds()
    return (
        float(np.mean((low <= solve_rate) & (solve_rate <= high))),
        float(np.mean((difference_low <= 0) & (difference_high >= 0))),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="run a fifth of the trials")
    trial_count = 1_000 if parser.parse_args().small else 5_000
    print(f"Lowest and mean coverage over task counts {MEAN_TASK_COUNTS} and solve rates {SOLVE_RATES}")
    print("pipelines  correlation  solve rate   comparison")
    for pipeline_count, correlation in product(PIPELINE_COUNTS, CORRELATIONS):
        coverages = np.array(
            [
                simulate_coverage(
                    pipeline_count=pipeline_count,
                    correlation=correlation,
                    mean_task_count=mean_task_count,
                    solve_rate=solve_rate,
                    trial_count=trial_count,
                )
                for mean_task_count, solve_rate in product(MEAN_TASK_COUNTS, SOLVE_RATES)
            ]
        )
        cells = "  ".join(f"{column.min():.3f} {column.mean():.3f}" for column in coverages.T)
        print(f"{pipeline_count:9}  {correlation:11}  {cells}")


if __name__ == "__main__":
    main()
