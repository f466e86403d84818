"""Finds the links between sources: from the manifest, from column lineage, or else from column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

import numpy as np

from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.tasks.custom.column_references import resolve_columns
from pipeline_doctor.tasks.custom.join_key_hints import JoinKeyHints
from pipeline_doctor.tasks.custom.join_keys import KEY_NAME_PATTERN, EncodedKey, encode_key, list_key_columns
from pipeline_doctor.tasks.custom.lineage.model import Lineage, SourceColumn
from pipeline_doctor.tasks.custom.source_data import SourceTables

type ColumnPair = tuple[str, str]

MAX_CANDIDATE_PAIRS = 8
MAX_PARENT_ROWS_PER_KEY = 2
MIN_JOINED_OVERLAP = 0.05
MIN_INFERRED_OVERLAP = 0.5
MIN_COMPOSITE_OVERLAP = 0.8


@dataclass(frozen=True, eq=False)
class ForeignKey:
    """A directed link: a slice that has a row of `child` must have the rows of `parent` with the same key."""

    child_columns: Sequence[SourceColumn]
    parent_columns: Sequence[SourceColumn]
    child_codes: np.ndarray
    parent_codes: np.ndarray
    distinct_count: int

    @property
    def child(self) -> str:
        return self.child_columns[0].source

    @property
    def parent(self) -> str:
        return self.parent_columns[0].source

    def __str__(self) -> str:
        return " -> ".join(", ".join(map(str, columns)) for columns in (self.child_columns, self.parent_columns))


class LinkFinder:
    """Finds the undirected `links` between two sources, and the `foreign_keys`, which may be within one source."""

    def __init__(self, pipeline: Pipeline, tables: SourceTables, lineage: Lineage, hints: JoinKeyHints) -> None:
        self._tables = tables
        self._lineage = lineage
        self._hints = hints
        self.links: list[EncodedKey] = []
        self.foreign_keys: list[ForeignKey] = []
        self._add_declared_links(pipeline)
        declared = {frozenset((key.child, key.parent)) for key in self.foreign_keys}
        source_pairs = [pair for pair in combinations(tables, 2) if frozenset(pair) not in declared]
        joined = {pair: self._find_joined_links(*pair) for pair in source_pairs}
        components = {name: {name} for name in tables}
        for link in (*self.links, *(link for links in joined.values() for link in links if link.is_selective())):
            component = set().union(*(components[name] for name in link.codes))
            components.update(dict.fromkeys(component, component))
        for (left, right), links in joined.items():
            # Names are weak evidence, so they never add a link between sources that the code already connects.
            for link in links if right in components[left] else self._infer_links(left, right, links):
                self.links.append(link)
                self._add_foreign_keys(link, {name: name for name in link.codes})
        for name in tables:
            if frozenset({name}) not in declared:
                self._add_self_references(name)

    def _add_declared_links(self, pipeline: Pipeline) -> None:
        for index, declared in enumerate(pipeline.links):
            child, parent = (
                resolve_columns(pipeline, self._tables, f"links.{index}", references)
                for references in (declared.child_columns, declared.parent_columns)
            )
            if not (child and parent):
                continue
            for column in (*child, *parent):
                if column.name not in list_key_columns(self._tables[column.source]):
                    raise PipelineError(f"{pipeline.location}: links.{index}: the type of {column} cannot be a key")
            key = self._encode_roles(child, parent)
            self.foreign_keys.append(
                ForeignKey(child, parent, key.codes["first"], key.codes["second"], key.distinct_count)
            )
            if (sources := (child[0].source, parent[0].source))[0] != sources[1]:
                columns = dict(zip(sources, key.columns.values(), strict=True))
                codes = dict(zip(sources, key.codes.values(), strict=True))
                self.links.append(EncodedKey(columns=columns, codes=codes, distinct_count=key.distinct_count))

    def _encode_roles(self, first: Sequence[SourceColumn], second: Sequence[SourceColumn]) -> EncodedKey:
        """Encode a key under the role names `first` and `second`, so that both sides can be in one source."""
        sides = {"first": first, "second": second}
        return encode_key(
            {role: self._tables[columns[0].source] for role, columns in sides.items()},
            {role: [column.name for column in columns] for role, columns in sides.items()},
        )

    def _add_self_references(self, source: str) -> None:
        for pair in sorted(map(sorted, self._lineage.joined_columns)):
            if all(
                column.source == source and column.name in list_key_columns(self._tables[source]) for column in pair
            ):
                key = self._encode_roles(pair[:1], pair[1:])
                self._add_foreign_keys(key, dict.fromkeys(key.codes, source))

    def _add_foreign_keys(self, key: EncodedKey, sources: dict[str, str]) -> None:
        """A parent's keys are nearly unique, and it has more keys, or fewer rows per key, than its child."""
        columns = {role: [SourceColumn(sources[role], name) for name in key.columns[role]] for role in sources}
        key_counts = {role: np.count_nonzero(key.count_rows_by_key(role)) for role in sources}
        fan_outs = {role: key.get_mean_rows_per_key(role) for role in sources}
        for child, parent in permutations(sources):
            is_wider = key_counts[parent] > key_counts[child]
            is_as_unique = fan_outs[parent] < fan_outs[child] or (
                fan_outs[parent] == fan_outs[child] and key_counts[parent] == key_counts[child]
            )
            # Two fact tables, such as orders and refunds, can be joined on a key that the smaller one mostly lacks.
            is_dimension = fan_outs[parent] == 1 or 2 * key_counts[parent] >= key_counts[child]
            if fan_outs[parent] < MAX_PARENT_ROWS_PER_KEY and (is_wider or (is_as_unique and is_dimension)):
                self.foreign_keys.append(
                    ForeignKey(columns[child], columns[parent], key.codes[child], key.codes[parent], key.distinct_count)
                )

    def _list_pairs(self, left: str, right: str) -> list[ColumnPair]:
        return list(product(list_key_columns(self._tables[left]), list_key_columns(self._tables[right])))

    def _encode_pairs(self, left: str, right: str, pairs: Sequence[ColumnPair]) -> EncodedKey:
        return encode_key(self._tables, {left: [pair[0] for pair in pairs], right: [pair[1] for pair in pairs]})

    def _select_overlapping(
        self, left: str, right: str, pairs: Sequence[ColumnPair], min_overlap: float
    ) -> dict[ColumnPair, EncodedKey]:
        keys = {pair: self._encode_pairs(left, right, [pair]) for pair in pairs[:MAX_CANDIDATE_PAIRS]}
        return {pair: key for pair, key in keys.items() if key.compute_overlap() >= min_overlap}

    def _confirm_links(self, left: str, right: str, pairs: Sequence[ColumnPair]) -> list[EncodedKey]:
        """Return the `pairs` whose values overlap, as one composite key if their combinations also do."""
        keys = self._select_overlapping(left, right, pairs, MIN_JOINED_OVERLAP)
        if len(keys) > 1 and all(len(set(names)) == len(keys) for names in zip(*keys, strict=True)):
            composite = self._encode_pairs(left, right, list(keys))
            if composite.compute_overlap() >= MIN_COMPOSITE_OVERLAP:
                return [composite]
        return list(keys.values())

    def _find_joined_links(self, left: str, right: str) -> list[EncodedKey]:
        pairs = [
            pair
            for pair in self._list_pairs(left, right)
            if self._lineage.are_joined(SourceColumn(left, pair[0]), SourceColumn(right, pair[1]))
        ]
        return self._confirm_links(left, right, pairs)

    def _infer_links(self, left: str, right: str, joined_links: list[EncodedKey]) -> list[EncodedKey]:
        """Lineage gives no key, or only part of one: the rest may be computed from columns that both sources have."""
        pairs = self._list_pairs(left, right)
        hinted_pairs = [pair for pair in pairs if self._hints.are_columns_joined(*pair)]
        links = joined_links or self._confirm_links(left, right, hinted_pairs)
        if any(link.is_selective() for link in links):
            return links
        known_pairs = [pair for link in links for pair in zip(link.columns[left], link.columns[right], strict=True)]
        namesakes = [pair for pair in pairs if pair not in known_pairs and _are_names_equivalent(left, right, *pair)]
        key_namesakes = [pair for pair in namesakes if KEY_NAME_PATTERN.search(pair[0])]
        inferred = self._select_overlapping(left, right, key_namesakes, MIN_INFERRED_OVERLAP)
        if inferred := inferred or self._select_overlapping(left, right, namesakes, MIN_INFERRED_OVERLAP):
            most_distinct_pair = max(inferred, key=lambda pair: inferred[pair].distinct_count)
            extended = self._encode_pairs(left, right, [*known_pairs, most_distinct_pair])
            min_overlap = MIN_COMPOSITE_OVERLAP if known_pairs else MIN_INFERRED_OVERLAP
            if extended.is_selective() and extended.compute_overlap() >= min_overlap:
                return [extended]
        return links


def _are_names_equivalent(left_source: str, right_source: str, left_column: str, right_column: str) -> bool:
    """A bare `id` is qualified by its source: `customers.id` matches `customer_id`, but not `orders.id`."""

    def normalize_name(source: str, column: str) -> str:
        name = source.removesuffix("s") + column if column.lower() == "id" else column
        return re.sub(r"[\W_]", "", name.lower())

    return normalize_name(left_source, left_column) == normalize_name(right_source, right_column)
