"""Solve rate as a function of a step or token budget, and the cost of a solved task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from math import isfinite

import numpy as np

from pipeline_doctor.baseline.estimates import ClusteredSample, Estimate
from pipeline_doctor.baseline.task_groups import EpisodeUsage, TaskGroup

__all__ = ["BudgetPoint", "SolvedTaskCost", "TokenPrices", "compute_budget_curve", "compute_solved_task_cost"]

_BUDGET_MANTISSAS = (10, 15, 20, 30, 50, 70)


@dataclass(frozen=True)
class BudgetPoint:
    budget: int
    solve_rate: Estimate
    """Counts only the solved episodes that used at most `budget`."""


@dataclass(frozen=True, kw_only=True)
class TokenPrices:
    """Prices of one million tokens, in any one currency."""

    input_price: float
    output_price: float

    def __post_init__(self) -> None:
        for name, price in vars(self).items():
            if not (isfinite(price) and price >= 0):
                raise ValueError(f"{name} must be finite and at least 0, not {price}")


@dataclass(frozen=True, kw_only=True)
class SolvedTaskCost:
    """The mean usage of an episode, solved or not, divided by the solve rate."""

    steps: float
    prompt_tokens: float
    completion_tokens: float
    seconds: float
    price: float | None
    """None without prices or token counts."""


def compute_budget_curve(groups: Sequence[TaskGroup], get_usage: Callable[[EpisodeUsage], int]) -> list[BudgetPoint]:
    """Return the solve rate at round budgets that span the usage of the solved episodes.

    The list is empty if no episode is solved, or if the usage of a solved episode was not recorded.
    """
    pipeline_indexes = {name: index for index, name in enumerate(dict.fromkeys(group.pipeline for group in groups))}
    rows = [
        (pipeline_indexes[group.pipeline], get_usage(usage), 1 / group.episode_count)
        for group in groups
        for usage in group.solved_usages
    ]
    if not rows:
        return []
    indexes, usages, weights = map(np.array, zip(*rows, strict=True))
    if usages.min() == 0:
        return []
    sizes = np.bincount([pipeline_indexes[group.pipeline] for group in groups]).astype(float)
    points = []
    for budget in _choose_budgets(usages.min(), usages.max()):
        totals = np.bincount(indexes, weights * (usages <= budget), minlength=len(sizes)).astype(float)
        points.append(BudgetPoint(budget, ClusteredSample(sizes=sizes, totals=totals).estimate_proportion()))
    return points


def compute_solved_task_cost(groups: Sequence[TaskGroup], prices: TokenPrices | None = None) -> SolvedTaskCost | None:
    """Return None if no episode is solved."""
    if not (solved_task_count := sum(group.solve_rate for group in groups)):
        return None

    def compute_cost(get_total: Callable[[TaskGroup], float]) -> float:
        return sum(get_total(group) / group.episode_count for group in groups) / solved_task_count

    prompt_tokens = compute_cost(lambda group: group.prompt_tokens)
    completion_tokens = compute_cost(lambda group: group.completion_tokens)
    price = None
    if prices and prompt_tokens:
        price = (prompt_tokens * prices.input_price + completion_tokens * prices.output_price) / 1e6
    return SolvedTaskCost(
        steps=compute_cost(lambda group: group.step_count),
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        seconds=compute_cost(lambda group: group.seconds),
        price=price,
    )


def _choose_budgets(min_usage: int, max_usage: int) -> list[int]:
    """Return round numbers, from the first at or above `min_usage` to the first at or above `max_usage`."""
    budgets: list[int] = []
    candidates = (mantissa * 10**exponent // 10 for exponent in count() for mantissa in _BUDGET_MANTISSAS)
    while not budgets or budgets[-1] < max_usage:
        if (budget := next(candidates)) >= min_usage and budget not in budgets:
            budgets.append(budget)
    return budgets
