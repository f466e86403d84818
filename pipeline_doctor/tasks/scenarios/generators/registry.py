"""The interface of a scenario's batch generator, and the registry of generators by task id."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class ScenarioBatch:
    sources: Mapping[str, pd.DataFrame]
    expected: Mapping[str, pd.DataFrame]
    dropped_keys: Mapping[str, pd.Series] = field(default_factory=dict)
    """By rubric item name, the keys of the rows that must be removed."""


class BatchContext:
    """The random stream, size and id range of one batch."""

    def __init__(self, *, seed: int, batch_index: int, scale: float, streamed_row_count: int = 0) -> None:
        self.rng = np.random.default_rng(seed)
        self.batch_index = batch_index
        """0 for the visible batch. Generators use it to give each batch different statistics."""
        self.streamed_row_count = streamed_row_count
        """The number of rows at the end of the source that arrive during the episode."""
        self._scale = scale
        self._next_id = (batch_index + 1) * 10 ** len(str(int(1_000 * scale))) + int(self.rng.integers(500))

    def scale_count(self, default_count: int) -> int:
        """Convert a count at the scenario's default size to the requested size."""
        return round(default_count * self._scale)

    def allocate_ids(self, count: int) -> pd.Series:
        """Return consecutive integers that no other call or batch returns."""
        self._next_id += count
        return pd.Series(np.arange(self._next_id - count, self._next_id))


type BatchGenerator = Callable[[BatchContext], ScenarioBatch]

_generators: dict[str, BatchGenerator] = {}


def register_generator(task_id: str) -> Callable[[BatchGenerator], BatchGenerator]:
    """Register the decorated function as the batch generator of the scenario `task_id`."""

    def add_generator(generator: BatchGenerator) -> BatchGenerator:
        if task_id in _generators:
            raise ValueError(f"a batch generator is already registered for task_id {task_id!r}")
        _generators[task_id] = generator
        return generator

    return add_generator


def get_generator(task_id: str) -> BatchGenerator:
    _import_generator_modules()
    if task_id not in _generators:
        raise LookupError(f"no batch generator is registered for task_id {task_id!r}: use @register_generator")
    return _generators[task_id]


@cache
def _import_generator_modules() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
