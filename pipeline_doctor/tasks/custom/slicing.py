"""Samples disjoint slices of a user's data. The first, the visible slice, has every kind of case in the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.tasks.custom.group_index import DataSlice, GroupIndex, sample_groups
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.repair.column_cases import ColumnCases
from pipeline_doctor.tasks.task import HIDDEN_BATCH_COUNT

MIN_SLICE_ROWS = 5
MAX_TRANSFER_ROUNDS = 3
NO_INDICES = np.array([], np.int64)


class NovelCase(NamedTuple):
    """The rows, and their groups, in which one column or link of `source` has a case that the visible slice lacks."""

    source: str
    row_indices: np.ndarray
    groups: np.ndarray


class DataSlicer:
    """Samples `slice_count` slices: by splitting a single batch, or one from each of several supplied batches.

    The order is the visible slice, the hidden slices, and the reference slice if there is one. With a holdout, the
    hidden slices come from the holdout and the others from the remaining data.
    """

    def __init__(self, pipeline: Pipeline, indexes: Sequence[GroupIndex], slice_count: int) -> None:
        self.slice_count = slice_count
        self.indexes = indexes
        self._has_split_by = pipeline.split_by is not None
        self._shown_count = slice_count - HIDDEN_BATCH_COUNT
        self.shown_indexes = indexes
        """The data that visible and reference slices come from."""
        self._holdout_indexes: Sequence[GroupIndex] = ()
        if pipeline.holdout and len(indexes) == 1:
            self.shown_indexes = [indexes[0].select_shown_groups()]
            self._holdout_indexes = [indexes[0].select_holdout_groups()]
        elif pipeline.holdout:
            holdout_count = max(round(pipeline.holdout * len(indexes)), HIDDEN_BATCH_COUNT)
            boundary = max(len(indexes) - holdout_count, self._shown_count)
            self.shown_indexes = indexes[:boundary]
            self._holdout_indexes = indexes[boundary:]
        self.open_ended_columns: Mapping[str, set[str]] = {
            name: indexes[0].find_open_ended_columns(name)
            | _find_batch_label_columns([index.tables[name] for index in indexes])
            for name in pipeline.sources
        }

    def describe_shortage(self) -> str:
        """Return why the data is insufficient for `slice_count` slices, or an empty string if it is sufficient."""
        if 1 < len(self.indexes) < self.slice_count:
            return f"a task takes {self.slice_count} batches, and `sources` and `batches` give {len(self.indexes)}"
        if len(self.indexes) > 1:
            return next(filter(None, (_describe_shortage(index, 1) for index in self.indexes)), "")
        if (shortage := _describe_shortage(self.indexes[0], self.slice_count)) or not self._holdout_indexes:
            return shortage
        if shortage := _describe_shortage(self._holdout_indexes[0], HIDDEN_BATCH_COUNT):
            return f"in the holdout, {shortage}; increase `holdout`"
        if shortage := _describe_shortage(self.shown_indexes[0], self._shown_count):
            return f"outside the holdout, {shortage}; decrease `holdout`"
        return ""

    def sample_batches(self, rng: Generator) -> list[SourceTables]:
        """Return the tables of `slice_count` slices, the visible one first."""
        if len(self.indexes) > 1:
            visible, *others = self._sample_supplied_batches(rng)
        elif self._holdout_indexes:
            visible, *others = self._split_around_holdout(rng)
        else:
            visible, *others = self._split_groups(self.indexes[0], self.slice_count, rng)
        return [visible.tables, *(self._exclude_novel_rows(visible, other).tables for other in others)]

    def _split_groups(self, index: GroupIndex, slice_count: int, rng: Generator) -> list[DataSlice]:
        """Groups with novel cases move to the visible slice, up to doubling it. Any that remain are excluded."""
        visible, remainder = _sample_first_and_remainder(index, slice_count, rng)
        if not (other_count := slice_count - 1):
            return [visible]
        transfer_budget = min(len(visible.groups), len(remainder.groups) - other_count)
        for round_index in range(MAX_TRANSFER_ROUNDS + 1):
            novel_cases = list(self._find_novel_cases(visible, remainder))
            transferred = np.unique([case.groups[0] for case in novel_cases])[: max(transfer_budget, 0)]
            if round_index == MAX_TRANSFER_ROUNDS or not len(transferred):
                break
            visible = DataSlice(index, np.append(visible.groups, transferred))
            remainder = remainder.exclude_groups(transferred)
            transfer_budget -= len(transferred)
        return [visible, *_divide_slice(remainder, novel_cases, other_count)]

    def _split_around_holdout(self, rng: Generator) -> list[DataSlice]:
        visible, *reference = self._split_groups(self.shown_indexes[0], self._shown_count, rng)
        first, remainder = _sample_first_and_remainder(self._holdout_indexes[0], HIDDEN_BATCH_COUNT, rng)
        holdout = replace(first, groups=np.append(first.groups, remainder.groups))
        hidden = _divide_slice(holdout, list(self._find_novel_cases(visible, holdout)), HIDDEN_BATCH_COUNT)
        return [visible, *hidden, *reference]

    def _sample_supplied_batches(self, rng: Generator) -> list[DataSlice]:
        """Rows never move between supplied batches, so novel cases are always excluded."""
        indexes = [self.shown_indexes[position] for position in rng.permutation(len(self.shown_indexes)).tolist()]
        holdout_positions = rng.permutation(len(self._holdout_indexes))[:HIDDEN_BATCH_COUNT].tolist()
        indexes[1:1] = [self._holdout_indexes[position] for position in holdout_positions]
        visible, *others = (
            sample_groups(index, rng) if self._has_split_by else DataSlice(index, np.arange(index.group_count))
            for index in indexes[: self.slice_count]
        )
        return [
            visible,
            *(_divide_slice(other, list(self._find_novel_cases(visible, other)), 1)[0] for other in others),
        ]

    def _find_novel_cases(self, visible: DataSlice, other: DataSlice) -> Iterator[NovelCase]:
        for name, (row_indices, groups) in other.member_rows.items():
            for mask in self._compute_novel_masks(visible, other.index, name, row_indices):
                yield NovelCase(name, row_indices[mask], groups[mask])

    def _exclude_novel_rows(self, visible: DataSlice, other: DataSlice) -> DataSlice:
        """Exclude every row of `other` with a novel case, including the parent rows that belong to no group of it."""
        excluded_rows = {
            name: row_indices[np.any(masks, axis=0)]
            for name, row_indices in other.row_indices.items()
            if (masks := self._compute_novel_masks(visible, other.index, name, row_indices))
        }
        return replace(other, excluded_rows=excluded_rows) if excluded_rows else other

    def _compute_novel_masks(
        self, visible: DataSlice, index: GroupIndex, source: str, row_indices: np.ndarray
    ) -> list[np.ndarray]:
        """Return a mask over `row_indices` for each column or link in which some of those rows have a novel case."""
        table = index.tables[source].take(row_indices)
        visible_table = visible.tables[source]
        masks = []
        for column in visible_table.column_names:
            cases = ColumnCases(visible_table[column], open_ended=column in self.open_ended_columns[source])
            masks.append(cases.compute_unseen_mask(table[column]))
        masks += [
            index.unmatched_masks[link][row_indices]
            for link, is_unmatched in visible.index.unmatched_masks.items()
            if link[0] == source
            and link in index.unmatched_masks
            and not is_unmatched[visible.row_indices[source]].any()
        ]
        return [mask for mask in masks if mask.any()]


def _describe_shortage(index: GroupIndex, slice_count: int) -> str:
    if not index.populations:
        return "every source is empty"
    population = max(index.populations, key=lambda population: population.row_count)
    source = population.largest_source
    if population.row_count < (min_row_count := MIN_SLICE_ROWS * slice_count):
        return f"{source} has {population.row_count} rows, and it takes at least {min_row_count}"
    if len(population.groups) < slice_count:
        return (
            f"{source} ({index.partitioning.describe_sources()[source]}) has {len(population.groups)} groups "
            f"of related rows for {slice_count} slices"
        )
    return ""


def _sample_first_and_remainder(index: GroupIndex, slice_count: int, rng: Generator) -> tuple[DataSlice, DataSlice]:
    """Return the first of `slice_count` slices, and the groups of all the others."""
    first_groups = []
    remaining_groups = []
    for population in index.populations:
        groups_per_slice = max(1, min(population.groups_per_slice, len(population.groups) // slice_count))
        # The extra slice replaces the groups that are transferred or excluded.
        sample_size = min(len(population.groups), groups_per_slice * (slice_count + 1))
        groups = rng.choice(population.groups, sample_size, replace=False)
        first_groups.append(groups[:groups_per_slice])
        remaining_groups.append(groups[groups_per_slice:])
    return DataSlice(index, np.concatenate(first_groups)), DataSlice(index, np.concatenate(remaining_groups))


def _divide_slice(data_slice: DataSlice, cases: Sequence[NovelCase], slice_count: int) -> list[DataSlice]:
    """Divide `data_slice`, without the groups of `cases` unless under half, or under `slice_count`, would remain."""
    filtered = data_slice.exclude_groups(np.concatenate([NO_INDICES, *(case.groups for case in cases)]))
    groups = (
        filtered.groups if len(filtered.groups) >= max(slice_count, len(data_slice.groups) // 2) else data_slice.groups
    )
    return [replace(data_slice, groups=groups[offset::slice_count]) for offset in range(slice_count)]


def _find_batch_label_columns(tables: Sequence[pa.Table]) -> set[str]:
    """Return the text columns whose values occur, on average, in fewer than two of `tables`, such as a month."""
    if len(tables) == 1:
        return set()
    names = set()
    for name in tables[0].column_names:
        if all(pa.types.is_large_string(table[name].type) for table in tables):
            values = pa.concat_arrays([pc.unique(table[name]).drop_null() for table in tables])
            if len(values) < 2 * len(pc.unique(values)):
                names.add(name)
    return names
