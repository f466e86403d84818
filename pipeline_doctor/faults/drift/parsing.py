"""Drift in the text format of numbers and booleans."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import FLAG_SPELLINGS, ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal, format_mapping
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.drift.targets import DriftTarget, ValueTransform, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind

CURRENCIES = {"dollars usd": ("$", "USD"), "euros eur": ("€", "EUR"), "sterling gbp": ("£", "GBP")}


def _format_numbers(template: str, values: pd.Series) -> pd.Series:
    return values.map(template.format, na_action="ignore").astype("str")


def _build_number_format_drift(
    target: DriftTarget,
    transform: ValueTransform,
    inverse_replacements: Sequence[tuple[str, str]],
    *,
    grouped: bool = False,
) -> Drift:
    """Return a drift that formats the column as text and applies `transform` to the values in scope."""
    format_suffix = f".{target.column.decimals}f}}"
    format_unaffected = partial(_format_numbers, "{:" + format_suffix)
    format_affected = partial(_format_numbers, ("{:," if grouped else "{:") + format_suffix)
    restore_expression = target.column_code + "".join(
        f".str.replace({format_literal(old)}, {format_literal(new)})" for old, new in inverse_replacements
    )
    return target.build_value_drift(
        GENERIC_CAVEATS,
        lambda values: transform(format_affected(values)),
        target.format_cast(restore_expression),
        unaffected_transform=format_unaffected,
    )


@fault("drift", "parsing", id="thousands_separators_appear")
@repairable_blind
def add_thousands_separators(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some numbers are formatted with a thousands separator."""

    def has_large_values(target: DriftTarget) -> bool:
        return bool((np.abs(target.column.float_values[target.affected_mask]) >= 1000).sum() >= 3)

    for target in find_targets(feed, random, feed.exact_measures, has_large_values):
        separator = random.choice([",", ",", "'", " "])
        yield _build_number_format_drift(
            target, partial(_replace_text, ",", separator), [(separator, "")], grouped=True
        )


def _replace_text(old: str, new: str, text: pd.Series) -> pd.Series:
    return text.str.replace(old, new)


@fault("drift", "parsing", id="decimal_commas_appear")
@repairable_blind
def use_decimal_commas(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some numbers are formatted with a decimal comma."""
    # With three decimals, the comma in 1,250 could also be a thousands separator.
    for target in find_targets(
        feed, random, [column for column in feed.exact_measures if column.decimals not in (0, 3)]
    ):
        yield _build_number_format_drift(target, partial(_replace_text, ".", ","), [(",", ".")])


def _get_currency_symbols(column: ColumnProfile) -> tuple[str, str] | None:
    matches = [symbols for names, symbols in CURRENCIES.items() if column.mentions_word(names)]
    return matches[0] if len(matches) == 1 and column.decimals == 2 else None


def _add_affixes(prefix: str, suffix: str, text: pd.Series) -> pd.Series:
    return prefix + text + suffix


@fault("drift", "parsing", id="currency_marks_appear")
@repairable_blind
def add_currency_symbols(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some amounts include a currency symbol or code."""
    symbols_by_column = {
        column: symbols for column in feed.exact_measures if (symbols := _get_currency_symbols(column))
    }
    for target in find_targets(feed, random, list(symbols_by_column)):
        symbol, code = symbols_by_column[target.column]
        prefix, suffix = random.choice([(symbol, ""), (f"{code} ", ""), ("", f" {code}")])
        yield _build_number_format_drift(target, partial(_add_affixes, prefix, suffix), [(prefix or suffix, "")])


@fault("drift", "parsing", id="negatives_in_brackets")
@repairable_blind
def parenthesize_negatives(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some negative numbers are in accounting format, with parentheses instead of a minus sign."""

    def add_parentheses(text: pd.Series) -> pd.Series:
        return text.str.replace(r"^-(.*)$", r"(\1)", regex=True)

    signed_columns = [
        column for column in feed.exact_measures if not column.has_sentinel_value and min(column.sample) < 0
    ]
    for target in find_targets(
        feed, random, signed_columns, lambda target: (target.column.float_values[target.affected_mask] < 0).sum() >= 3
    ):
        yield _build_number_format_drift(target, add_parentheses, [("(", "-"), (")", "")])


def _map_to_text(spelling: dict[object, str], values: pd.Series) -> pd.Series:
    return values.map(spelling).astype("str")


def _has_both_flag_values(target: DriftTarget) -> bool:
    affected_counts, _ = target.value_counts
    return bool(affected_counts.min() >= 2)


@fault("drift", "parsing", id="flag_respelled")
@repairable_blind
def change_flag_encoding(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows use a different encoding of true and false."""
    for target in find_targets(feed, random, feed.get_columns("flag"), _has_both_flag_values):
        original_values = target.column.flag_spelling or ()
        old_spelling = [str(value) if target.column.is_text else str(value).lower() for value in original_values]
        new_spelling = random.choice([pair for pair in FLAG_SPELLINGS if pair[0].lower() != old_spelling[0].lower()])
        inverse = format_mapping(dict(zip([*old_spelling, *new_spelling], original_values * 2, strict=True)))
        transform, unaffected_transform = (
            partial(_map_to_text, dict(zip(original_values, texts, strict=True)))
            for texts in (new_spelling, old_spelling)
        )
        yield target.build_value_drift(
            GENERIC_CAVEATS,
            transform,
            target.format_cast(f"{target.column_code}.map({inverse})"),
            unaffected_transform=unaffected_transform,
        )
