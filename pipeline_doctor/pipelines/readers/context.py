"""The state that the steps of reading one source share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.readers.usage import SourceUsage


@dataclass
class ReadLog:
    """The decisions made while reading a source."""

    notes: list[str] = field(default_factory=list)
    """One phrase for each decision, for the user."""
    date_orders: dict[str, str] = field(default_factory=dict)
    """By column, the order of day and month that its values proved. It settles a later, ambiguous batch."""
    ambiguous_keys: set[str] = field(default_factory=set)
    """The join keys that stayed as typed because their dates are ambiguous."""
    converted_texts: dict[str, pa.Array] = field(default_factory=dict)
    """By column, the distinct texts that were converted to numbers or ISO dates on the evidence of their spelling."""


@dataclass
class ReadContext:
    source: Source
    usage: SourceUsage = field(default_factory=SourceUsage)
    log: ReadLog = field(default_factory=ReadLog)
    separator: str | None = None
    """The separator of a delimited file. None for a format that stores a type with each cell."""
    has_date_cells: bool = False
    """Whether the format stores dates, so that a date in a text cell becomes a timestamp instead of ISO text."""
    date_order_hint: str | None = None
    """`day` or `month`: the field that comes first in the file's unambiguous dates."""
    decimal_hint: str | None = None
    """The decimal mark that the file's unambiguous columns agree on."""

    def add_note(self, note: str) -> None:
        self.log.notes.append(note)


@dataclass(frozen=True)
class RawColumn:
    """A column before its type is inferred."""

    texts: pa.Array
    """The `large_string` form of each cell; null for an empty one."""
    cells: Sequence[Any] | None = None
    """The stored values, in a format that has them."""

    def drop_rows(self, row_indices: Sequence[int]) -> RawColumn:
        dropped = set(row_indices)
        bounds = sorted(dropped)
        parts = [
            self.texts[start + 1 : stop] for start, stop in zip([-1, *bounds], [*bounds, len(self.texts)], strict=True)
        ]
        cells = self.cells and [cell for index, cell in enumerate(self.cells) if index not in dropped]
        return RawColumn(pa.concat_arrays(parts), cells)


type RawTable = dict[str, RawColumn]
