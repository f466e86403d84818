"""A source table profiled for drift: its columns by role, and the names that repair code may use."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile, ColumnRole
from pipeline_doctor.pipelines.manifest import Source

SENDER_WORDS = (
    "vendor supplier provider processor gateway acquirer partner carrier source system platform channel site store "
    "warehouse depot plant branch clinic facility lab office region country market network bank origin app "
    "storefront company agency broker client sdk hospital hotel school"
)
FALLBACK_SENDER_WORDS = (
    "method service line station territory city device queue team department segment account product"
)
"""Used if no column name contains one of `SENDER_WORDS`. Each may have a separate upstream system."""
VERSION_WORDS = "version revision rev seq sequence lsn delivery attempt round loaded extracted"
STATE_WORDS = "status state op operation action result outcome reason unit uom zone tz timezone type manager"
NON_EVENT_TIME_WORDS = "birth dob born due expiry expires expected promised until to end"


def format_literal(value: str | float) -> str:
    """Return `value` as a Python literal. JSON's escape sequences are a subset of Python's."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def format_list(values: Iterable[str]) -> str:
    return f"[{', '.join(map(format_literal, values))}]"


def format_mapping(mapping: Mapping[str, str | float]) -> str:
    entries = (f"{format_literal(key)}: {format_literal(value)}" for key, value in mapping.items())
    return f"{{{', '.join(entries)}}}"


@dataclass(frozen=True, eq=False)
class Feed:
    """A source table, and the code of the one stage that reads it."""

    name: str
    source: Source
    frame: pd.DataFrame
    """The table in the visible batch, without drift."""
    variable: str
    """The variable that repair code reads and reassigns."""
    reader_code: str

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        descriptions = self.source.columns
        key = self.source.key
        return [
            ColumnProfile(name, values, descriptions.get(name, ""), key == [name])
            for name, values in self.frame.items()
        ]

    def get_columns(self, *roles: ColumnRole) -> list[ColumnProfile]:
        return [column for column in self.columns if column.role in roles]

    def get_text_columns(self, *roles: ColumnRole) -> list[ColumnProfile]:
        return [column for column in self.get_columns(*roles) if column.is_text]

    @property
    def exact_measures(self) -> list[ColumnProfile]:
        """Measure columns with few enough decimals that formatting or scaling is exactly reversible."""
        return [column for column in self.get_columns("measure") if column.decimals is not None]

    @property
    def divisible_money_columns(self) -> list[ColumnProfile]:
        """Money columns with 0 or 2 decimals, which can be split and summed again without rounding error."""
        return [column for column in self.get_columns("measure") if column.is_money and column.decimals in (0, 2)]

    def has_column_named(self, words: str) -> bool:
        return any(column.name_has_word(words) for column in self.columns)

    @cached_property
    def sender_columns(self) -> list[ColumnProfile]:
        """Category columns whose values could each identify a separate upstream system, called a sender."""
        candidates = [
            column
            for column in self.get_columns("category")
            if len(column.distinct_values) > 1
            and column.has_consistent_spelling
            and not column.name_has_word(STATE_WORDS)
        ]
        preferred = [column for column in candidates if column.name_has_word(SENDER_WORDS)]
        return preferred or [column for column in candidates if column.name_has_word(FALLBACK_SENDER_WORDS)]

    @property
    def has_version_column(self) -> bool:
        """Whether a column already distinguishes copies of a record, making a notice about duplicates ambiguous."""
        return self.has_column_named(VERSION_WORDS)

    @cached_property
    def event_time_column(self) -> ColumnProfile | None:
        """The column that is compared with a cut-over date."""
        time_columns = self.get_columns("date", "time", "datetime", "epoch")
        return next(
            (
                column
                for column in time_columns
                if not column.has_nulls and not column.name_has_word(NON_EVENT_TIME_WORDS)
            ),
            None,
        )

    @cached_property
    def event_days(self) -> np.ndarray:
        """The date of each row in `event_time_column`."""
        if self.event_time_column is None:
            return np.array([], dtype="datetime64[D]")
        if self.event_time_column.role == "epoch":
            return (
                self.event_time_column.float_values // (86_400 * (self.event_time_column.ticks_per_second or 1))
            ).astype("datetime64[D]")
        return (
            pd.to_datetime(self.event_time_column.values, format=self.event_time_column.datetime_format)
            .dt.tz_localize(None)
            .to_numpy("M8[D]")
        )

    @cached_property
    def key(self) -> list[str]:
        """The columns that identify a row: the declared key, or else a unique leading identifier column."""
        key = self.source.key or [column.name for column in self.columns[:1] if column.role == "key"]
        is_non_null = key and set(key) <= set(self.frame) and self.frame[key].notna().all(axis=None)
        return key if is_non_null and not self.frame.duplicated(key).any() else []

    def format_column(self, column: str) -> str:
        """Return the Python expression that selects `column` from the table."""
        return f"{self.variable}[{format_literal(column)}]"

    def choose_variable_name(self, name: str) -> str:
        """Return `name`, with a suffix if it would shadow a name in the reading stage."""
        is_used = name == self.variable or re.search(rf"\b{name}\b", self.reader_code)
        return self.choose_variable_name(f"{name}_now") if is_used else name

    def choose_column_name(self, random: Random, names: Iterable[str]) -> str:
        """Return a random one of `names`, with a suffix if the source already has that column."""
        name = random.choice(list(names))
        existing_names = {column.name.lower() for column in self.columns}
        while name.lower() in existing_names:
            name += "_2"
        return name
