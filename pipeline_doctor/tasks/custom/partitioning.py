"""Assigns the rows of one batch to groups: sets of related rows that always go to the same slice.

Each source is *split* (every row is in one group), *referenced* (a slice gets the rows that its other tables refer to),
or a *lookup table* (every slice gets all of it).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pipeline_doctor.pipelines.model import Pipeline, PipelineError, find_upstream
from pipeline_doctor.tasks.custom.join_key_hints import JoinKeyHints
from pipeline_doctor.tasks.custom.join_keys import (
    KEY_NAME_PATTERN,
    NO_KEY,
    EncodedKey,
    KeyColumns,
    compute_row_ids,
    encode_key,
    list_key_columns,
)
from pipeline_doctor.tasks.custom.lineage.model import Lineage
from pipeline_doctor.tasks.custom.links import ForeignKey, LinkFinder
from pipeline_doctor.tasks.custom.source_data import SourceTables

MAX_LOOKUP_ROWS = 5_000
MAX_LOOKUP_FRACTION = 0.25
SMALL_TABLE_ROWS = 50
MIN_LOOKUP_REFERENCES = 3
MIN_GROUPS = 24
MAX_GROUP_ROWS = 500
MAX_GROUP_FRACTION = 0.2
MAX_CANDIDATE_KEYS = 12


@dataclass
class SourcePartition:
    """Sources that are split into the same groups."""

    key_columns: KeyColumns
    """The key that defines the groups. With no columns, a group is a row and its duplicates."""
    groups: dict[str, np.ndarray]
    """The group id of each row, by source name."""
    group_count: int
    followers: dict[str, EncodedKey] = field(default_factory=dict)
    """Sources without the key, each with the link through which its rows inherit a group."""


@dataclass(frozen=True)
class Partitioning:
    """How every source of one batch is sliced."""

    partitions: list[SourcePartition]
    referenced: dict[str, list[EncodedKey]]
    """The links of each referenced source. They lead to split sources, or to earlier entries."""
    lookup_tables: list[str]
    links: list[EncodedKey]
    foreign_keys: list[ForeignKey]

    def describe_sources(self) -> dict[str, str]:
        """Return a description of how each source is sliced, by source name."""
        descriptions = dict.fromkeys(self.lookup_tables, "left whole")
        for partition in self.partitions:
            for name, columns in partition.key_columns.items():
                descriptions[name] = f"split by {', '.join(columns) or 'row'}"
            for name, link in partition.followers.items():
                descriptions[name] = f"follows {_describe_link(name, link)}"
        for name, links in self.referenced.items():
            referrers = " and ".join(_describe_link(name, link) for link in links)
            descriptions[name] = f"cut to the rows used by {referrers}"
        return descriptions


def _describe_link(source: str, link: EncodedKey) -> str:
    return f"{link.get_other_source(source)} through {', '.join(link.columns[source])}"


def partition_sources(pipeline: Pipeline, tables: SourceTables, lineage: Lineage) -> Partitioning:
    """Partition `tables` by `pipeline.split_by`, and the sources that it does not reach by inferred keys."""
    hints = JoinKeyHints(pipeline.stages, lineage.unresolved_stage_ids)
    link_finder = LinkFinder(pipeline, tables, lineage, hints)
    links = link_finder.links
    split_columns = _resolve_split_columns(pipeline, tables)
    lookup_tables = [name for name in tables if name not in split_columns and _is_lookup_table(name, tables, links)]
    fact_tables = _find_small_fact_tables(pipeline, tables, lookup_tables, links)
    lookup_tables = [name for name in lookup_tables if name not in fact_tables]
    remaining = [name for name in tables if name not in lookup_tables]
    partitions: list[SourcePartition] = []
    referenced: dict[str, list[EncodedKey]] = {}
    while remaining:
        remaining_links = [link for link in links if set(link.codes) <= set(remaining)]
        if split_columns and not partitions:
            partition = _build_partition(encode_key(tables, split_columns), tables, remaining_links)
        else:
            remaining_tables = {name: tables[name] for name in remaining}
            partition = _select_best_partition(pipeline, remaining_tables, remaining_links, hints)
        _group_null_keys(partition, tables)
        partitions.append(partition)
        assigned = set(partition.groups)
        while match := _find_next_referenced(remaining, assigned, remaining_links):
            source, source_links = match
            referenced[source] = source_links
            assigned.add(source)
        remaining = [name for name in remaining if name not in assigned]
    return Partitioning(
        partitions=partitions,
        referenced=referenced,
        lookup_tables=lookup_tables,
        links=links,
        foreign_keys=link_finder.foreign_keys,
    )


def _resolve_split_columns(pipeline: Pipeline, tables: SourceTables) -> KeyColumns:
    if (split_by := pipeline.split_by) is None:
        return {}
    entry = f"{pipeline.location}: split_by"
    available = {name: list_key_columns(table) for name, table in tables.items()}
    if isinstance(split_by, Mapping):
        for name in split_by.keys() & tables.keys():
            if missing := [column for column in split_by[name] if column not in available[name]]:
                choices = ", ".join(available[name])
                raise PipelineError(f"{entry}.{name}: no column {missing[0]!r}; choose from {choices}")
        return {name: columns for name, columns in split_by.items() if name in tables}
    if not (key_columns := {name: split_by for name in tables if set(split_by) <= set(available[name])}):
        raise PipelineError(f"{entry}: no source that feeds a published table has {' and '.join(map(repr, split_by))}")
    return key_columns


def _is_lookup_table(name: str, tables: SourceTables, links: list[EncodedKey]) -> bool:
    """Return whether the source `name` is small, and larger sources refer to its rows repeatedly or not at all."""
    row_count = len(tables[name])
    max_row_count = max(map(len, tables.values()))
    row_limit = min(MAX_LOOKUP_ROWS, max(SMALL_TABLE_ROWS, MAX_LOOKUP_FRACTION * max_row_count))
    if 0 < row_count == max_row_count or row_count > row_limit:
        return False
    references_per_row = [
        link.get_mean_rows_per_key(link.get_other_source(name)) / max(link.get_mean_rows_per_key(name), 1)
        for link in links
        if name in link.codes and len(tables[link.get_other_source(name)]) > row_count
    ]
    return not references_per_row or max(references_per_row) >= MIN_LOOKUP_REFERENCES


def _find_small_fact_tables(
    pipeline: Pipeline, tables: SourceTables, lookup_tables: list[str], links: list[EncodedKey]
) -> set[str]:
    """Return the `lookup_tables` to split, because a published table would otherwise be the same on every slice.

    Such a source is the largest one behind that table, and no stage combines it with a source that is split.
    """
    splittable = {name for name in lookup_tables if len(tables[name]) > SMALL_TABLE_ROWS}
    output_sources = [
        [name for name in tables if name in find_upstream(pipeline.stages, [output])] for output in pipeline.outputs
    ]
    for names in (*output_sources, *(link.codes for link in links)):
        if not set(names) <= set(lookup_tables):
            splittable -= set(names)
    return splittable & {max(names, key=lambda name: len(tables[name])) for names in output_sources}


def _map_keys_to_groups(groups: np.ndarray, codes: np.ndarray, distinct_count: int) -> np.ndarray | None:
    """Return the group id of each code, with a last entry for `NO_KEY`, or None if a code spans several groups."""
    is_valid = (codes != NO_KEY) & (groups != NO_KEY)
    group_by_code = np.full(distinct_count + 1, NO_KEY, np.int32)
    group_by_code[codes[is_valid]] = groups[is_valid]
    return group_by_code if np.array_equal(group_by_code[codes[is_valid]], groups[is_valid]) else None


def _build_partition(key: EncodedKey, tables: SourceTables, links: list[EncodedKey]) -> SourcePartition:
    groups = {name: codes.copy() for name, codes in key.codes.items()}
    partition = SourcePartition(key_columns=key.columns, groups=groups, group_count=key.distinct_count)
    _group_null_keys(partition, tables)
    _add_followers(partition, links)
    return partition


def _build_row_partition(tables: SourceTables, links: list[EncodedKey]) -> SourcePartition:
    """Split the largest of `tables` by distinct row."""
    source = max(tables, key=lambda name: len(tables[name]))
    row_ids = compute_row_ids(tables[source])
    group_count = int(row_ids.max(initial=-1)) + 1
    partition = SourcePartition(key_columns={source: []}, groups={source: row_ids}, group_count=group_count)
    _add_followers(partition, links)
    return partition


def _add_followers(partition: SourcePartition, links: list[EncodedKey]) -> None:
    """Add each source whose rows link to at most one group each. A key that links to none gets a new group."""
    for link in links * len(links):
        parents = [name for name in link.codes if name in partition.groups]
        if len(parents) != 1:
            continue
        (parent,) = parents
        follower = link.get_other_source(parent)
        group_by_code = _map_keys_to_groups(partition.groups[parent], link.codes[parent], link.distinct_count)
        if group_by_code is not None:
            orphan_codes = np.flatnonzero(group_by_code[:-1] == NO_KEY)
            group_by_code[orphan_codes] = partition.group_count + np.arange(len(orphan_codes))
            partition.group_count += len(orphan_codes)
            partition.groups[follower] = group_by_code[link.codes[follower]]
            partition.followers[follower] = link


def _group_null_keys(partition: SourcePartition, tables: SourceTables) -> None:
    """Give each distinct row with a null key a new group."""
    for name, groups in partition.groups.items():
        if (row_indices := np.flatnonzero(groups == NO_KEY)).size:
            groups[row_indices] = partition.group_count + compute_row_ids(tables[name].take(row_indices))
            partition.group_count = int(groups.max()) + 1


def _select_best_partition(
    pipeline: Pipeline, tables: SourceTables, links: list[EncodedKey], hints: JoinKeyHints
) -> SourcePartition:
    """Rank the candidate keys by rows covered, then by other keys kept within one group, then by group count."""
    candidates = _list_candidate_keys(pipeline, tables, links, hints)[:MAX_CANDIDATE_KEYS]
    keys = list(filter(_is_fine_grained, (encode_key(tables, columns) for columns in candidates)))
    if not keys:
        return _build_row_partition(tables, links)

    def score_partition(partition: SourcePartition) -> tuple[int, int, int]:
        preserved_key_count = sum(
            _map_keys_to_groups(partition.groups[name], codes, key.distinct_count) is not None
            for key in keys
            for name, codes in key.codes.items()
            if name in partition.groups
        )
        return sum(map(len, partition.groups.values())), preserved_key_count, partition.group_count

    # Of two linked keys with equal scores, the parent's defines the groups.
    keys.sort(key=lambda key: -key.distinct_count)
    return max((_build_partition(key, tables, links) for key in keys), key=score_partition)


def _list_candidate_keys(
    pipeline: Pipeline, tables: SourceTables, links: list[EncodedKey], hints: JoinKeyHints
) -> list[KeyColumns]:
    """Return the linked columns, then each source's declared key, grouping columns and id-like columns."""
    candidates = [(name, tuple(columns)) for link in links for name, columns in link.columns.items()]
    for name in sorted(tables, key=lambda name: -len(tables[name])):
        if declared_key := pipeline.sources[name].key:
            candidates.append((name, tuple(declared_key)))
        candidates += [
            (name, (column,))
            for column in list_key_columns(tables[name])
            if hints.is_grouping_column(column) or KEY_NAME_PATTERN.search(column)
        ]
    return [{name: columns} for name, columns in dict.fromkeys(candidates)]


def _is_fine_grained(key: EncodedKey) -> bool:
    (source,) = key.codes
    return (
        key.distinct_count >= MIN_GROUPS
        and key.get_mean_rows_per_key(source) <= MAX_GROUP_ROWS
        and key.count_rows_by_key(source).max() <= MAX_GROUP_FRACTION * len(key.codes[source])
    )


def _find_next_referenced(
    names: list[str], assigned: set[str], links: list[EncodedKey]
) -> tuple[str, list[EncodedKey]] | None:
    """Return the first unassigned source in `names` that an `assigned` one links to, with those links.

    A link with over twice the fan-out of the best one is dropped: it is a name collision or part of a composite key.
    """
    for name in names:
        fan_outs = {
            link: fan_out
            for link in links
            if name not in assigned
            and name in link.codes
            and link.get_other_source(name) in assigned
            and (fan_out := link.get_mean_rows_per_key(name)) <= MAX_GROUP_ROWS
        }
        if fan_outs:
            return name, [link for link, fan_out in fan_outs.items() if fan_out <= 2 * min(fan_outs.values())]
    return None
