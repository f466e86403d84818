"""Source table specifications, and the generation of one batch from them.

True rows are generated first. Delivered rows, child tables and control tables are all derived from the true rows.
"""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator, default_rng

from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, TextPool, count_rows, format_time, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY
from pipeline_doctor.tasks.synthesis.algebra.steps import Schema

type ColumnGenerator = Callable[[DataContext, Frame], np.ndarray]
type RowTransform = Callable[[DataContext, Frame], Frame]

PARTITION_COLUMN = "_partition"
"""A delivery transform sets it to 1 in the rows that arrive in the source's `partition` table."""
WITNESS_SHARE = 0.016
MIN_OCCURRENCES = 4


@dataclass(frozen=True)
class Period:
    """The whole calendar months that events fall in, as seconds since 1970. `end` is exclusive."""

    start: float
    end: float

    @property
    def day_count(self) -> int:
        return int(self.end - self.start) // SECONDS_PER_DAY

    def format_date(self, day_index: int) -> str:
        return format_time(self.start + day_index * SECONDS_PER_DAY, "date")


@dataclass(kw_only=True)
class SourceSpec:
    name: str
    description: str
    columns: Schema
    """As delivered."""
    all_columns: Schema = field(default_factory=dict)
    """The domain's columns in the true rows, including those that are not delivered."""
    create_rows: Callable[[DataContext], Frame]
    generators: dict[str, ColumnGenerator] = field(default_factory=dict)
    """Further columns of the true rows, in order."""
    witnesses: dict[str, dict[float, float]] = field(default_factory=dict)
    """Column name to a boundary value to its smallest step. Rows are planted on the value and on both sides of it."""
    adjustments: list[RowTransform] = field(default_factory=list)
    """Changes to the true rows."""
    delivery_transforms: list[RowTransform] = field(default_factory=list)
    """From true rows to delivered rows."""
    partition: tuple[str, str] | None = None
    """The name and description of a second table with the same columns."""


@dataclass(frozen=True)
class DataContext:
    """What a generator works with. Cases are planted by count, so that every batch holds every kind of case."""

    batch: BatchGenerator
    rng: Generator

    @property
    def texts(self) -> TextPool:
        return self.batch.texts

    @property
    def period(self) -> Period:
        return self.batch.period

    def get_rows(self, source: str) -> Frame:
        """The true rows of another source. Do not modify the arrays."""
        return self.batch.get_true_rows(source)

    def select_rows(self, row_count: int, share: float) -> np.ndarray:
        """A mask with `share` of its entries set, and never fewer than two."""
        return self.rng.permutation(row_count) < max(2, round(row_count * share))

    def choose_values(self, values: Sequence[float] | np.ndarray, row_count: int, skew: float = 0.0) -> np.ndarray:
        """Each value occurs, where there is room. With `skew` above 0, earlier values are more frequent."""
        weights = np.arange(1, len(values) + 1) ** -float(skew)
        indices = self.rng.choice(len(values), row_count, p=weights / weights.sum())
        guaranteed = np.tile(np.arange(len(values)), MIN_OCCURRENCES)[:row_count]
        indices[self.rng.choice(row_count, len(guaranteed), replace=False)] = guaranteed
        return np.asarray(values, float)[indices]

    def choose_variants(self, values: np.ndarray, variant_count: int, skew: float = 1.5) -> np.ndarray:
        """A variant index for each row, such that every distinct value occurs in each of the first four variants."""
        variants = self.choose_values(range(variant_count), len(values), skew)
        for value in np.unique(values):
            rows = np.flatnonzero(values == value)[:variant_count]
            variants[rows] = np.arange(len(rows))
        return variants

    def choose_texts(self, texts: Iterable[str], row_count: int, skew: float = 0.5) -> np.ndarray:
        return self.choose_values(self.texts.encode_all(texts), row_count, skew)

    def create_identifiers(self, row_count: int) -> np.ndarray:
        """Ascending, with equally many digits and at least two apart, from a start that differs between batches."""
        base = 10 ** max(3, len(str(row_count * 5)))
        return (base + self.rng.integers(4 * base) + np.cumsum(self.rng.integers(2, 6, row_count))).astype(float)

    def sample_amounts(self, row_count: int, typical: float | np.ndarray, spread: float = 0.6) -> np.ndarray:
        """Positive and right-skewed, with two decimals."""
        return np.maximum((typical * self.rng.lognormal(0, spread, row_count)).round(2), 0.01)

    def sample_times(self, row_count: int) -> np.ndarray:
        """Whole seconds within the period, more frequent by day than by night."""
        days = self.rng.integers(self.period.day_count, size=row_count)
        seconds = np.floor(self.rng.normal(13.5 * 3600, 5.5 * 3600, row_count)) % SECONDS_PER_DAY
        return self.period.start + days * SECONDS_PER_DAY + seconds


class BatchGenerator:
    """Each source and purpose has a random stream of its own."""

    def __init__(
        self,
        sources: Mapping[str, SourceSpec],
        *,
        period: Period,
        texts: TextPool,
        seed: int,
        row_count: int,
        precedes_releases: bool = False,
    ) -> None:
        self._sources = sources
        self._seed = seed
        self._true_rows: dict[str, Frame] = {}
        self.period = period
        self.texts = texts
        self.row_count = row_count
        """Of each event source."""
        self.precedes_releases = precedes_releases
        """True for the reference run, in which no announced software release had been installed."""

    def get_true_rows(self, name: str) -> Frame:
        if name not in self._true_rows:
            source = self._sources[name]
            data = self._create_context(name, 0)
            frame = {
                column: _plant_witnesses(data, values, source.witnesses.get(column))
                for column, values in source.create_rows(data).items()
            }
            for column, generate in source.generators.items():
                frame[column] = _plant_witnesses(data, generate(data, frame), source.witnesses.get(column))
            self._true_rows[name] = _apply_transforms(data, frame, source.adjustments)
        return self._true_rows[name]

    def deliver_sources(self) -> dict[str, Frame]:
        delivered: dict[str, Frame] = {}
        for name, source in self._sources.items():
            data = self._create_context(name, 1)
            frame = _apply_transforms(data, self.get_true_rows(name), source.delivery_transforms)
            order = data.rng.permutation(count_rows(frame))
            parts = {name: order}
            if source.partition:
                is_second = frame[PARTITION_COLUMN][order] == 1
                parts = {name: order[~is_second], source.partition[0]: order[is_second]}
            columns = {column: frame[column] for column in source.columns}
            delivered.update((part, take_rows(columns, rows)) for part, rows in parts.items())
        return delivered

    def _create_context(self, name: str, purpose: int) -> DataContext:
        return DataContext(self, default_rng([self._seed, zlib.crc32(name.encode()), purpose]))


def _apply_transforms(data: DataContext, frame: Frame, transforms: Iterable[RowTransform]) -> Frame:
    """Each transform gets a copy, which it may modify in place."""
    for transform in transforms:
        frame = transform(data, {name: values.copy() for name, values in frame.items()})
    return frame


def _plant_witnesses(data: DataContext, values: np.ndarray, boundaries: Mapping[float, float] | None) -> np.ndarray:
    values = np.array(values, float)
    if boundaries:
        planted = np.round([value + offset * step for value, step in boundaries.items() for offset in (0, 0, -1, 1)], 6)
        planted = np.tile(planted, max(2, round(len(values) * WITNESS_SHARE / 2)))[: len(values) // 3]
        values[data.rng.choice(len(values), len(planted), replace=False)] = planted
    return values
