"""Frees the reference cycles that a run leaves, without traversing the tables that the worker already held."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_GENERATIONS = 1
_ALL_GENERATIONS = 2


def _count_promotions() -> int:
    """Return the number of collections so far that moved their survivors to the oldest generation."""
    return sum(generation["collections"] for generation in gc.get_stats()[_YOUNG_GENERATIONS:])


@contextmanager
def collect_new_garbage() -> Iterator[None]:
    """On exit, collect every unreachable object that was created in the block."""
    promotion_count = _count_promotions()
    yield
    gc.collect(_YOUNG_GENERATIONS if _count_promotions() == promotion_count else _ALL_GENERATIONS)
