"""The result of lineage analysis, which each language's tracer adds to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple


class SourceColumn(NamedTuple):
    source: str
    name: str

    def __str__(self) -> str:
        return f"{self.source}.{self.name}"


type Origins = frozenset[SourceColumn]
"""The source columns that a column copies, possibly through a one-column function such as a cast or `lower`."""
type TableOrigins = Mapping[str, Origins]
"""The origins of each known column of a table, by column name."""

NO_ORIGINS: Origins = frozenset()


def find_column(table: TableOrigins, name: str) -> str | None:
    """Return the column of `table` that is `name`, or else the only one that differs from it in letter case."""
    if name in table:
        return name
    matches = [column for column in table if column.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else None


def get_origins(table: TableOrigins, name: str) -> Origins:
    column = find_column(table, name)
    return NO_ORIGINS if column is None else table[column]


@dataclass
class Lineage:
    """What static analysis proves about a pipeline. Code that a tracer cannot follow adds nothing."""

    tables: dict[str, TableOrigins] = field(default_factory=dict)
    """By source name or stage id."""
    read_columns: set[SourceColumn] = field(default_factory=set)
    """Columns that a stage selects by name or computes with. Renaming, dropping and `SELECT *` are not reads."""
    joined_columns: set[frozenset[SourceColumn]] = field(default_factory=set)
    """Pairs of columns that a stage matches for equality."""
    unresolved_stage_ids: set[str] = field(default_factory=set)
    """Stages that could not be traced, or that join on a column of unknown origin."""

    def record_join(self, stage_id: str, left: Origins, right: Origins) -> None:
        self.read_columns |= left | right
        self.joined_columns.update(frozenset(pair) for pair in product(left, right) if pair[0] != pair[1])
        if not (left and right):
            self.unresolved_stage_ids.add(stage_id)

    def are_joined(self, left: SourceColumn, right: SourceColumn) -> bool:
        return frozenset((left, right)) in self.joined_columns


def merge_tables(tables: Iterable[TableOrigins]) -> dict[str, Origins]:
    """Return the columns of all `tables`. Columns with the same name have the union of their origins."""
    merged: dict[str, Origins] = {}
    for table in tables:
        for name, origins in table.items():
            merged[name] = merged.get(name, NO_ORIGINS) | origins
    return merged
