"""Indexes source tables by group, so that the cost of extracting a slice depends only on the slice's size."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator

from pipeline_doctor.tasks.custom.holdout import remove_holdout_categories, select_holdout_groups
from pipeline_doctor.tasks.custom.join_keys import NO_KEY, EncodedKey
from pipeline_doctor.tasks.custom.links import ForeignKey
from pipeline_doctor.tasks.custom.partitioning import Partitioning, SourcePartition
from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.repair.column_cases import MAX_CATEGORY_COUNT

SLICE_ROWS = 2_000
OVERSIZED_GROUP_ROWS = 10 * SLICE_ROWS
MIN_USABLE_GROUPS = 8


class MemberRows(NamedTuple):
    """Row indices of one source and, in parallel, the group that includes each row. A row may occur repeatedly."""

    row_indices: np.ndarray
    groups: np.ndarray


class RowIndex:
    """An inverted index from each code in `range(code_count)` to the positions of `codes` that have it."""

    def __init__(self, codes: np.ndarray, code_count: int) -> None:
        self._row_indices = np.argsort(codes, kind="stable").astype(np.int32)
        self._offsets = np.cumsum(np.bincount(codes + 1, minlength=code_count + 1))

    def find_rows(self, codes: np.ndarray, groups: np.ndarray) -> MemberRows:
        """Return the rows that have each of `codes`, labelled with the corresponding element of `groups`."""
        starts = self._offsets[codes]
        row_counts = self._offsets[codes + 1] - starts
        positions = np.repeat(starts - np.cumsum(row_counts) + row_counts, row_counts) + np.arange(row_counts.sum())
        return MemberRows(self._row_indices[positions], np.repeat(groups, row_counts))


@dataclass(frozen=True)
class GroupPopulation:
    """The groups of one partition that slices are sampled from."""

    groups: np.ndarray
    groups_per_slice: int
    """The number of groups that gives about `SLICE_ROWS` rows."""
    largest_source: str
    row_count: int


class GroupIndex:
    """Finds the rows of `tables` that belong to given groups. Group ids are unique across partitions."""

    def __init__(self, tables: SourceTables, partitioning: Partitioning, holdout: float | None = None) -> None:
        self.tables = tables
        self.partitioning = partitioning
        self.group_count = sum(partition.group_count for partition in partitioning.partitions)
        self.populations: list[GroupPopulation] = []
        self._split_indexes: dict[str, RowIndex] = {}
        self._is_holdout_group = np.zeros(self.group_count, bool)
        self._holdout_row_masks: dict[str, np.ndarray] = {}
        self.blocked_row_masks: Mapping[str, np.ndarray] = {}
        """By source name, the rows that no slice of this index may contain."""
        group_offset = 0
        for partition in partitioning.partitions:
            if holdout:
                is_holdout = select_holdout_groups(partition, tables, partitioning.foreign_keys, holdout)
                self._is_holdout_group[group_offset : group_offset + partition.group_count] = is_holdout
                self._holdout_row_masks.update({name: is_holdout[groups] for name, groups in partition.groups.items()})
            for name, groups in partition.groups.items():
                self._split_indexes[name] = RowIndex(groups + group_offset, self.group_count)
            self.populations.append(_build_population(partition, tables, group_offset))
            group_offset += partition.group_count
        self._referenced_indexes = {
            name: [(link, RowIndex(link.codes[name], link.distinct_count)) for link in links]
            for name, links in partitioning.referenced.items()
        }
        self.unmatched_masks = {
            (name, link.get_other_source(name), *link.columns[name]): _compute_unmatched_mask(link, name)
            for link in partitioning.links
            for name in link.codes
        }
        """By (source, linked source, *key columns): the rows of the source that have no match in the linked one."""
        self.parent_indexes = {key: RowIndex(key.parent_codes, key.distinct_count) for key in partitioning.foreign_keys}

    def replace_tables(self, tables: SourceTables) -> GroupIndex:
        """Return this index over `tables`, which have the same rows in the same order."""
        index = copy(self)
        index.tables = tables
        return index

    def select_holdout_groups(self) -> GroupIndex:
        """Return an index whose populations are the holdout."""
        return self._select_groups(self._is_holdout_group)

    def select_shown_groups(self) -> GroupIndex:
        """Return an index whose slices contain no row of the holdout, not even as the parent of another row."""
        index = self._select_groups(~self._is_holdout_group)
        index.blocked_row_masks = self._holdout_row_masks
        shown_rows = index.find_reachable_rows()
        index.tables = {name: remove_holdout_categories(table, shown_rows[name]) for name, table in self.tables.items()}
        return index

    def find_reachable_rows(self) -> Mapping[str, np.ndarray]:
        """Return the rows that some slice can contain, by source name."""
        groups = np.concatenate([np.array([], np.int64), *(population.groups for population in self.populations)])
        return DataSlice(self, groups).row_indices

    def _select_groups(self, is_selected: np.ndarray) -> GroupIndex:
        index = copy(self)
        index.populations = []
        for population in self.populations:
            groups = population.groups[is_selected[population.groups]]
            row_count = len(self._split_indexes[population.largest_source].find_rows(groups, groups).row_indices)
            index.populations.append(replace(population, groups=groups, row_count=row_count))
        return index

    def find_member_rows(self, groups: np.ndarray) -> dict[str, MemberRows]:
        """Return the rows that `groups` include, for each source that is not a lookup table."""
        members = {name: index.find_rows(groups, groups) for name, index in self._split_indexes.items()}
        for name, links in self._referenced_indexes.items():
            matches = []
            for link, index in links:
                referrer = link.get_other_source(name)
                codes = link.codes[referrer][members[referrer].row_indices].astype(np.int64)
                packed_pairs = np.unique((codes * self.group_count + members[referrer].groups)[codes != NO_KEY])
                matches.append(index.find_rows(*np.divmod(packed_pairs, self.group_count)))
            members[name] = MemberRows(
                row_indices=np.concatenate([match.row_indices for match in matches]),
                groups=np.concatenate([match.groups for match in matches]),
            )
        return members

    def find_open_ended_columns(self, source: str) -> set[str]:
        """Return the text columns that are not categorical: they have many values, or each value is in few groups."""
        partition = next((partition for partition in self.partitioning.partitions if source in partition.groups), None)
        names = set()
        for name, column in zip(self.tables[source].column_names, self.tables[source].columns, strict=True):
            if not pa.types.is_large_string(column.type):
                continue
            if (distinct_count := pc.count_distinct(column).as_py()) > 4 * MAX_CATEGORY_COUNT:
                names.add(name)
            elif partition is not None and distinct_count <= len(column) // 10:
                pairs = pa.table({"value": column, "group": partition.groups[source]}).drop_null()
                pair_count = len(pairs.group_by(["value", "group"], use_threads=False).aggregate([]))
                if pair_count / max(distinct_count, 1) < min(MIN_USABLE_GROUPS, partition.group_count / 2):
                    names.add(name)
        return names


def _build_population(partition: SourcePartition, tables: SourceTables, group_offset: int) -> GroupPopulation:
    """Exclude groups above `OVERSIZED_GROUP_ROWS`, unless fewer than `MIN_USABLE_GROUPS` would remain."""
    largest_source = max(partition.groups, key=lambda name: len(tables[name]))
    sizes_by_source = [np.bincount(groups, minlength=partition.group_count) for groups in partition.groups.values()]
    group_sizes = np.max(sizes_by_source, axis=0)
    groups = np.flatnonzero(group_sizes <= OVERSIZED_GROUP_ROWS)
    if len(groups) < MIN_USABLE_GROUPS:
        groups = np.arange(partition.group_count)
    row_count = min(len(tables[largest_source]), int(group_sizes[groups].sum()))
    return GroupPopulation(
        groups=groups + group_offset,
        groups_per_slice=max(1, round(len(groups) * SLICE_ROWS / max(row_count, 1))),
        largest_source=largest_source,
        row_count=row_count,
    )


def _compute_unmatched_mask(link: EncodedKey, source: str) -> np.ndarray:
    is_code_unmatched = link.count_rows_by_key(link.get_other_source(source)) == 0
    # `NO_KEY` indexes the appended element: a null key does not count as unmatched.
    return np.append(is_code_unmatched, False)[link.codes[source]]


@dataclass(frozen=True, eq=False)
class DataSlice:
    """The rows of `groups` and the lookup tables, with their parent rows, minus `excluded_rows` and their children."""

    index: GroupIndex
    groups: np.ndarray
    excluded_rows: Mapping[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def member_rows(self) -> dict[str, MemberRows]:
        return self.index.find_member_rows(self.groups)

    @cached_property
    def row_indices(self) -> Mapping[str, np.ndarray]:
        """Sorted row indices, by source name. A slice of all groups also keeps the rows that nothing refers to."""
        members = {} if len(self.groups) == self.index.group_count else self.member_rows
        rows = {
            name: self._filter_rows(name, members[name].row_indices if name in members else np.arange(len(table)))
            for name, table in self.index.tables.items()
        }
        while sum(self._add_missing_parents(rows, key) for key in self.index.parent_indexes):
            pass
        while sum(self._remove_orphans(rows, key) for key in self.index.parent_indexes):
            pass
        return rows

    def _filter_rows(self, source: str, row_indices: np.ndarray) -> np.ndarray:
        if (is_blocked := self.index.blocked_row_masks.get(source)) is not None:
            row_indices = row_indices[~is_blocked[row_indices]]
        return np.setdiff1d(row_indices, self.excluded_rows.get(source, []))

    def _find_missing_parents(self, rows: Mapping[str, np.ndarray], key: ForeignKey) -> np.ndarray:
        """Return the parent rows that the data has for a child in `rows`, if `rows` has none of them."""
        codes = np.setdiff1d(key.child_codes[rows[key.child]], key.parent_codes[rows[key.parent]])
        codes = codes[codes != NO_KEY]
        return self.index.parent_indexes[key].find_rows(codes, codes).row_indices

    def _add_missing_parents(self, rows: dict[str, np.ndarray], key: ForeignKey) -> int:
        """Add parents to `rows`, and return their count."""
        parents = self._filter_rows(key.parent, self._find_missing_parents(rows, key))
        rows[key.parent] = np.union1d(rows[key.parent], parents)
        return len(parents)

    def _remove_orphans(self, rows: dict[str, np.ndarray], key: ForeignKey) -> int:
        """Remove the children of excluded parents from `rows`, and return their count."""
        missing_codes = key.parent_codes[self._find_missing_parents(rows, key)]
        is_orphan = np.isin(key.child_codes[rows[key.child]], missing_codes)
        rows[key.child] = rows[key.child][~is_orphan]
        return int(is_orphan.sum())

    @cached_property
    def tables(self) -> SourceTables:
        return {name: table.take(self.row_indices[name]) for name, table in self.index.tables.items()}

    def exclude_groups(self, groups: np.ndarray) -> DataSlice:
        return replace(self, groups=self.groups[~np.isin(self.groups, groups)]) if len(groups) else self


def sample_groups(index: GroupIndex, rng: Generator) -> DataSlice:
    """Return one slice of the usual size."""
    groups = [
        rng.choice(population.groups, min(population.groups_per_slice, len(population.groups)), replace=False)
        for population in index.populations
    ]
    return DataSlice(index, np.concatenate(groups))
