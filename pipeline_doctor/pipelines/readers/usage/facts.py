"""The facts about column usage that the SQL and Python analyses collect."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

ANY_COLUMN = "*"
"""Stands for a column that the analysis cannot name, such as each column in a loop."""


class Use(Enum):
    TEXT = auto()
    """A string operation, whose result depends on the spelling of the value."""
    CLEANING = auto()
    """Trimming or case folding that also accepts a number."""
    ARITHMETIC = auto()
    SQL_SUM = auto()
    """An aggregate that reads unparsable text as 0 without an error."""
    VALUE = auto()
    """Ordering, or any other function of the number or date."""
    DATE_PARSER = auto()
    """A parser that accepts several date formats."""
    DATE_ACCESSOR = auto()
    """The pandas `.dt` accessor, which rejects text."""
    JOIN_KEY = auto()
    COLUMN_MATCH = auto()
    """Any other comparison with the values of a column, such as a natural join, `EXCEPT` or `isin`."""
    PATTERN_MATCH = auto()
    """`LIKE`, `GLOB` or `startswith`."""
    NULL_TEST = auto()


class Literal(NamedTuple):
    """A string that code compares a column with, or a date format that it parses the column with."""

    text: str


class Substring(NamedTuple):
    """The bounds of a Python slice."""

    start: int
    stop: int | None


type Fact = Use | Literal | Substring


def fold_name(name: str) -> str:
    """Drop the case, spaces and punctuation of `name`, which stages commonly normalize."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


@dataclass
class CodeFacts:
    """What one stage does with columns. The keys of the mappings are folded names."""

    facts: defaultdict[str, set[Fact]] = field(default_factory=lambda: defaultdict(set))
    aliases: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The columns that receive the unparsed values of each column."""
    read_names: set[str] = field(default_factory=set)
    created_names: set[str] = field(default_factory=set)
    """Columns that the stage defines without reading a column of the same name."""
    strings: set[str] = field(default_factory=set)
    """Every string constant, whatever its use."""
    shared_keys: set[str] = field(default_factory=set)
    """Columns that both sides of a join must have."""
    drops_first_rows: bool = False
    """Whether the stage drops leading rows by position, as in `df[1:]`."""
    dropped_last_row_count: int = 0
    """The number of trailing rows that the stage drops by position, as in `df.iloc[:-1]`."""

    def add_facts(self, names: Iterable[str], *facts: Fact) -> None:
        for name in names:
            self.facts[fold_name(name)].update(facts)

    def add_alias(self, names: Iterable[str], alias: str) -> None:
        for name in names:
            self.aliases[fold_name(name)].add(fold_name(alias))

    def add_join(self, left_name: str, right_name: str) -> None:
        """Both keys must keep one spelling, so each gets the facts of the other."""
        self.add_facts([left_name, right_name], Use.JOIN_KEY)
        self.add_alias([left_name], right_name)
        self.add_alias([right_name], left_name)
