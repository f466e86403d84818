"""Drift in the representation and meaning of null values."""

from collections.abc import Iterator
from functools import partial
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind

PLACEHOLDER_CAVEATS = (
    "That system may not support nulls. If it writes a placeholder value, treat that value as null.",
    "Where these rows have no value for a field, they may hold that system's placeholder for null.",
    "Its columns are declared as required, so the export may replace nulls with a placeholder.",
)


def _has_affected_nulls(target: DriftTarget) -> bool:
    if any(column.has_sentinel_value for column in target.feed.columns):
        return False  # The notice could be read as redefining a documented sentinel as null.
    return bool((target.scope.affected_mask & ~target.column.non_null_mask).sum() >= 3)


def _build_placeholder_drift(target: DriftTarget, placeholder: str | int) -> Drift:
    restore_expression = f"{target.column_code}.mask({target.column_code}.isin([{format_literal(placeholder)}]))"
    return target.build_value_drift(PLACEHOLDER_CAVEATS, lambda values: values.fillna(placeholder), restore_expression)


@fault("drift", "nulls", id="null_becomes_number")
@repairable_blind
def replace_null_with_number(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain an out-of-range number, such as -999, instead of null."""
    nullable_columns = [
        column for column in feed.get_columns("measure", "key", "epoch") if column.has_nulls and not column.is_text
    ]
    for target in find_targets(feed, random, nullable_columns, _has_affected_nulls):
        low = np.nanmin(target.column.float_values)
        high = np.nanmax(target.column.float_values)
        sentinels = [number for number in (-1, -999, -9999, -99999) if low >= 0 or number < 20 * low - 100]
        sentinels += [number for number in (9999, 999999) if number > 20 * high + 100]
        if sentinels:
            yield _build_placeholder_drift(target, random.choice(sentinels))


@fault("drift", "nulls", id="null_becomes_text")
@repairable_blind
def replace_null_with_text(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain a placeholder string, such as NULL, instead of null."""
    nullable_columns = [
        column for column in feed.get_text_columns("category", "key", "flag", "other") if column.has_nulls
    ]
    for target in find_targets(feed, random, nullable_columns, _has_affected_nulls):
        placeholder = random.choice(["NULL", "N/A", "(none)", "\\N", "-", "(not set)", "#N/A"])
        if not target.column.non_null_values.isin([placeholder]).any():
            yield _build_placeholder_drift(target, placeholder)


@fault("drift", "nulls", id="null_becomes_date")
@repairable_blind
def replace_null_with_date(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain a sentinel date, such as 1900-01-01, instead of null."""
    for target in find_targets(
        feed, random, [column for column in feed.get_columns("date", "time") if column.has_nulls], _has_affected_nulls
    ):
        year = random.choice([1753, 1900, 1970])
        if int(target.column.non_null_values.min()[:4]) > year + 20:
            yield _build_placeholder_drift(target, pd.Timestamp(year, 1, 1).strftime(target.column.datetime_format))


def _find_dominant_category(target: DriftTarget) -> str | None:
    """Return the most frequent category if, once omitted, it is the only one that the affected rows lack."""
    affected_counts, control_counts = target.value_counts
    mode_index = int(control_counts.argmax())
    others_remain = (affected_counts > 0).all()
    dominates = (
        control_counts[mode_index] >= 0.4 * control_counts.sum()
        and 5 <= affected_counts[mode_index] < affected_counts.sum()
    )
    return target.column.distinct_values[mode_index] if dominates and others_remain else None


def _nullify_default(default: str, values: pd.Series) -> pd.Series:
    return values.mask(values.isin([default]))


@fault("drift", "nulls", id="default_value_omitted")
@repairable_blind
def omit_default_value(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows contain null instead of a column's most frequent category."""
    caveats = (
        "To save space, it may write null in a previously non-null category column when the value is the default.",
        "If a previously non-null category is null in these rows, its value is the one default that the system omits.",
    )
    non_null_columns = [
        column for column in feed.get_columns("category") if not column.has_nulls and column.has_consistent_spelling
    ]
    for target in find_targets(feed, random, non_null_columns, _find_dominant_category):
        default = _find_dominant_category(target) or ""
        yield target.build_value_drift(
            caveats, partial(_nullify_default, default), f"{target.column_code}.fillna({format_literal(default)})"
        )
