"""Infers what a source column contains from its values, name and description."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

type ColumnRole = Literal["measure", "id", "key", "category", "flag", "date", "time", "datetime", "epoch", "other"]

SAMPLE_SIZE = 200
MAX_CATEGORIES = 16
MAX_DECIMALS = 6
DATETIME_FORMATS = {
    r"\d{4}-\d\d-\d\d": "%Y-%m-%d",
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "%Y-%m-%d %H:%M",
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": "%Y-%m-%d %H:%M:%S",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": "%Y-%m-%dT%H:%M:%S",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ": "%Y-%m-%dT%H:%M:%SZ",
}
FLAG_SPELLINGS = [("Y", "N"), ("true", "false"), ("yes", "no"), ("T", "F"), ("1", "0")]
KEY_WORDS = "id key code ref reference number no num sku zip postcode mrn"
ORDINAL_WORDS = (
    "year month day hour minute week version revision seq sequence lsn rank line priority position attempt delivery "
    "round lat lon latitude longitude"
)
MONEY_WORDS = "amount price cost fee revenue salary wage balance charge premium spend fare budget cents usd eur gbp"


def split_words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)]


def _normalize_label(value: str) -> str:
    """Return `value` without letter case, accents, whitespace, punctuation or leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", value).casefold()).lstrip("0") or value


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    values: pd.Series
    description: str
    is_primary_key: bool
    """Whether the source declares this column as its entire key."""

    @cached_property
    def _name_words(self) -> list[str]:
        return split_words(self.name)

    @cached_property
    def _description_words(self) -> set[str]:
        return set(split_words(self.description))

    def name_has_word(self, words: str) -> bool:
        """Return whether the column name contains one of the space-separated `words`."""
        return not set(words.split()).isdisjoint(self._name_words)

    def mentions_word(self, words: str) -> bool:
        """Return whether the column name or description contains one of the space-separated `words`."""
        return self.name_has_word(words) or not self._description_words.isdisjoint(words.split())

    @cached_property
    def non_null_mask(self) -> np.ndarray:
        return self.values.notna().to_numpy()

    @cached_property
    def has_nulls(self) -> bool:
        return not self.non_null_mask.all()

    @cached_property
    def non_null_values(self) -> pd.Series:
        return self.values[self.non_null_mask] if self.has_nulls else self.values

    @cached_property
    def sample(self) -> list[Any]:
        return self.non_null_values.iloc[:: 1 + len(self.non_null_values) // SAMPLE_SIZE].tolist()

    @property
    def is_text(self) -> bool:
        return isinstance(self.values.dtype, pd.StringDtype)

    @property
    def is_integer(self) -> bool:
        return self.values.dtype.kind == "i"

    def matches_pattern(self, pattern: str) -> bool:
        if not (self.is_text and self.sample and re.fullmatch(pattern, self.sample[0])):
            return False
        return bool(self.non_null_values.str.fullmatch(pattern).all())

    @cached_property
    def float_values(self) -> np.ndarray:
        return self.values.to_numpy(dtype=float, na_value=np.nan)

    @cached_property
    def decimals(self) -> int | None:
        """The number of decimals in the values, or None if arithmetic on them is not exactly reversible."""
        numbers = self.float_values[self.non_null_mask]
        if np.abs(numbers).max() >= 1e9 or self.values.dtype.itemsize < 8:
            return None
        return next(
            (decimals for decimals in range(MAX_DECIMALS + 1) if (numbers.round(decimals) == numbers).all()), None
        )

    @cached_property
    def factorized(self) -> tuple[np.ndarray, list[Any]]:
        """Each row's index into the sorted distinct values (-1 for null), and those values."""
        value_indexes, distinct_values = pd.factorize(self.values, sort=True)
        return value_indexes, distinct_values.tolist()

    @property
    def distinct_values(self) -> list[Any]:
        return self.factorized[1]

    @cached_property
    def has_consistent_spelling(self) -> bool:
        """Whether no two distinct values are equal after normalization."""
        return not self.is_text or len(set(map(_normalize_label, self.distinct_values))) == len(self.distinct_values)

    @property
    def has_sentinel_value(self) -> bool:
        """Whether the description mentions a sentinel such as -1 or 9999."""
        return re.search(r"(?<![\w.,-])(-1|-?9{3,})\b", self.description) is not None

    @cached_property
    def datetime_format(self) -> str | None:
        """The `strftime` format if the values are ISO date or time strings, otherwise None."""
        datetime_format = next(
            (datetime_format for pattern, datetime_format in DATETIME_FORMATS.items() if self.matches_pattern(pattern)),
            None,
        )
        is_valid = (
            datetime_format
            and pd.to_datetime(self.non_null_values, format=datetime_format, errors="coerce").notna().all()
        )
        return datetime_format if is_valid else None

    @property
    def is_utc(self) -> bool:
        return (self.datetime_format or "").endswith("Z") or (
            self.mentions_word("utc") and not self.mentions_word("local")
        )

    @cached_property
    def ticks_per_second(self) -> int | None:
        """1 for epoch seconds, 1,000 for epoch milliseconds, otherwise None."""
        if self.values.dtype.itemsize < 8 or not self.mentions_word("at time timestamp ts date epoch unix 1970"):
            return None
        low = min(self.sample)
        high = max(self.sample)
        return next((ticks for ticks in (1, 1000) if ticks * 10**9 <= low and high < ticks * 4 * 10**9), None)

    @cached_property
    def is_money(self) -> bool:
        if self.name_has_word("kg g kwh km ml hours minutes qty quantity units count points pct percent"):
            return False
        return self.name_has_word(MONEY_WORDS) or self.mentions_word(
            "dollars euros sterling cents pence currency usd eur gbp"
        )

    @cached_property
    def flag_spelling(self) -> tuple[Any, Any] | None:
        """The true and false values of a boolean column, otherwise None."""
        sample_values = set(self.sample)
        if len(sample_values) != 2 or self.values.dtype.kind == "f":
            return None
        pairs: list[tuple[Any, Any]] = [(True, False) if self.values.dtype.kind == "b" else (1, 0)]
        pairs += [
            (convert_case(true_text), convert_case(false_text))
            for true_text, false_text in FLAG_SPELLINGS
            for convert_case in (str.lower, str.upper, str.title)
        ]
        return next((pair for pair in pairs if set(pair) == sample_values == set(self.distinct_values)), None)

    @cached_property
    def role(self) -> ColumnRole:
        kind = self.values.dtype.kind
        if not self.sample or not (self.is_text or kind in "ifbM"):
            return "other"
        if kind == "M":
            return "datetime"
        if self.flag_spelling:
            return "flag"
        return self._infer_text_role() if self.is_text else "other" if kind == "b" else self._infer_number_role()

    def _infer_text_role(self) -> ColumnRole:
        if self.datetime_format:
            return "time" if "%H" in self.datetime_format else "date"
        if self.is_primary_key:
            return "id"
        if all(re.fullmatch(r"[\d\s.,:/+-]*[.,:/-][\d\s.,:/+TZ-]*", value) for value in self.sample[:20]):
            return "other"
        max_categories = min(MAX_CATEGORIES, len(self.non_null_values) // 3)
        if len(set(self.sample)) <= max_categories and len(self.distinct_values) <= max_categories:
            return "category"
        is_coded = all(re.fullmatch(r"[A-Za-z]+[-_]?\d[\w-]*", value) for value in self.sample[:20])
        return "key" if is_coded or self.name_has_word(KEY_WORDS) else "other"

    def _infer_number_role(self) -> ColumnRole:
        if self.ticks_per_second:
            return "epoch"
        if self.is_primary_key:
            return "id"
        last_word = set(self._name_words[-1:])
        if last_word & set(KEY_WORDS.split()) or self._description_words & {"id", "identifies"}:
            return "key"
        return "other" if last_word & set(ORDINAL_WORDS.split()) else "measure"
