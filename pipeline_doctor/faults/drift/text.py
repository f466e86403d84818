"""Drift in the text format of identifiers and labels."""

import re
from collections.abc import Iterator
from functools import partial
from random import Random

import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind


def _get_key_columns(feed: Feed) -> list[ColumnProfile]:
    """Return the text foreign keys, whose drift has more impact, or else the text primary key."""
    return feed.get_text_columns("key") or feed.get_text_columns("id")


def _replace_pattern(pattern: str, replacement: str, values: pd.Series) -> pd.Series:
    return values.str.replace(pattern, replacement, regex=True)


@fault("drift", "text", id="letter_case_changed")
@repairable_blind
def change_letter_case(feed: Feed, random: Random) -> Iterator[Drift]:
    """A key or category has a different letter case in some rows."""
    patterns = {
        "upper": r"[A-Z][A-Z0-9 _.:/-]*",
        "lower": r"[a-z][a-z0-9 _.:/@-]*",
        "title": r"[A-Z][a-z]+( [A-Z][a-z]+)*",
    }
    columns = _get_key_columns(feed) + feed.get_columns("category")
    cases = {
        column: case for column in columns for case, pattern in patterns.items() if column.matches_pattern(pattern)
    }
    for target in find_targets(feed, random, list(cases)):
        case = cases[target.column]
        transform = (lambda values: values.str.lower()) if case == "upper" else (lambda values: values.str.upper())
        yield target.build_value_drift(GENERIC_CAVEATS, transform, f"{target.column_code}.str.{case}()")


def _pad_values(width: int, side: str, values: pd.Series) -> pd.Series:
    return values.str.pad(width, side=side)


@fault("drift", "text", id="fixed_width_padding_appears")
@repairable_blind
def pad_to_fixed_width(feed: Feed, random: Random) -> Iterator[Drift]:
    """A key or category is padded with spaces to a fixed width in some rows."""
    unpadded_columns = [
        column
        for column in _get_key_columns(feed) + feed.get_columns("category")
        if column.matches_pattern(r"[!-~]([ -~]*[!-~])?")
    ]
    for target in find_targets(feed, random, unpadded_columns):
        width = max(map(len, target.column.sample)) + random.randint(2, 6)
        transform = partial(_pad_values, width, random.choice(["left", "right"]))
        yield target.build_value_drift(GENERIC_CAVEATS, transform, f"{target.column_code}.str.strip()")


@fault("drift", "text", id="key_prefix_added")
def add_key_prefix(feed: Feed, random: Random) -> Iterator[Drift]:
    """A key has a namespace prefix in some rows."""
    for target in find_targets(
        feed, random, [column for column in _get_key_columns(feed) if column.matches_pattern(r"[^:/|]+")]
    ):
        prefix = random.choice(["erp", "v2", "prod", "core", "t01", "ext"]) + random.choice(":/|")
        yield target.build_value_drift(
            GENERIC_CAVEATS,
            partial(pd.Series.radd, other=prefix),
            f"{target.column_code}.str.removeprefix({format_literal(prefix)})",
        )


def _find_key_prefixes(feed: Feed, digit_pattern: str) -> dict[ColumnProfile, str]:
    """Return the prefix of each column whose values are a constant, possibly empty, prefix and `digit_pattern`."""
    prefixes = {}
    for column in _get_key_columns(feed) + feed.get_columns("category"):
        prefix = column.sample[0].rstrip("0123456789")
        if re.fullmatch(r"([A-Za-z]+[-_]?)*+", prefix) and column.matches_pattern(prefix + digit_pattern):
            prefixes[column] = prefix
    return prefixes


@fault("drift", "text", id="key_prefix_dropped")
def drop_key_prefix(feed: Feed, random: Random) -> Iterator[Drift]:
    """A key such as CUS-1042 loses its prefix in some rows."""
    prefixes = {column: prefix for column, prefix in _find_key_prefixes(feed, "[0-9]+").items() if prefix}
    for target in find_targets(feed, random, list(prefixes)):
        prefix = prefixes[target.column]
        restore_expression = (
            f"{format_literal(prefix)} + {target.column_code}.str.removeprefix({format_literal(prefix)})"
        )
        yield target.build_value_drift(GENERIC_CAVEATS, partial(_replace_pattern, f"^{prefix}", ""), restore_expression)


@fault("drift", "text", id="key_zero_padded")
@repairable_blind
def zero_pad_key(feed: Feed, random: Random) -> Iterator[Drift]:
    """The numeric part of a key gains leading zeros in some rows."""
    prefixes = _find_key_prefixes(feed, "[1-9][0-9]*")
    for target in find_targets(feed, random, list(prefixes)):
        prefix = prefixes[target.column]
        transform = partial(
            _zero_pad_values, prefix, max(map(len, target.column.sample)) - len(prefix) + random.randint(2, 4)
        )
        restore_expression = (
            f"{target.column_code}.str.replace({format_literal(f'^{prefix}0+')}, {format_literal(prefix)}, regex=True)"
        )
        yield target.build_value_drift(GENERIC_CAVEATS, transform, restore_expression)


def _zero_pad_values(prefix: str, width: int, values: pd.Series) -> pd.Series:
    return prefix + values.str.removeprefix(prefix).str.zfill(width)


@fault("drift", "text", id="leading_zeros_dropped")
def drop_leading_zeros(feed: Feed, random: Random) -> Iterator[Drift]:
    """A fixed-width code loses its leading zeros in some rows."""
    prefixes = _find_key_prefixes(feed, "[0-9]+")

    def has_leading_zeros(target: DriftTarget) -> bool:
        return bool(target.column.values[target.affected_mask].str.startswith(prefixes[target.column] + "0").sum() >= 3)

    padded_columns = [
        column
        for column, prefix in prefixes.items()
        if any(value.startswith(prefix + "0") for value in column.sample)
        and column.non_null_values.str.len().nunique() == 1
    ]
    for target in find_targets(feed, random, padded_columns, has_leading_zeros):
        prefix = prefixes[target.column]
        digits_expression = (
            f"{target.column_code}.str.removeprefix({format_literal(prefix)})" if prefix else target.column_code
        )
        zfill_expression = f"{digits_expression}.str.zfill({len(target.column.sample[0]) - len(prefix)})"
        transform = partial(_replace_pattern, f"^({prefix})0+([0-9])", r"\1\2")
        yield target.build_value_drift(
            GENERIC_CAVEATS, transform, f"{format_literal(prefix)} + {zfill_expression}" if prefix else zfill_expression
        )
