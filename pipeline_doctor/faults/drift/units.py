"""Drift in the unit, scale or sign of a number."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

import numpy as np
import pandas as pd

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed
from pipeline_doctor.faults.drift.notices import GENERIC_CAVEATS
from pipeline_doctor.faults.drift.targets import DriftTarget, find_targets
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind

SMALLER_UNITS = {
    "kg kilograms": 1000,
    "tonnes": 1000,
    "kwh": 1000,
    "mwh": 1000,
    "kw kilowatts": 1000,
    "km kilometres kilometers": 1000,
    "litres liters": 1000,
    "kpa": 1000,
    "hours hrs": 60,
    "minutes mins": 60,
    "seconds secs": 1000,
}
UNIT_CAVEATS = (
    "A measurement in these rows uses the unit configured in that system. In the documented unit, it has the "
    "usual number of decimals.",
    "It may report a quantity in another standard unit than the documented one. Converting back and rounding to the "
    "usual decimals is lossless.",
)
MIN_TEMPERATURE = -150
"""A lower value, on either scale, is a sentinel and is not converted."""


def _is_scaling_detectable(target: DriftTarget, factor: float) -> bool:
    """Return whether `factor` is identifiable, and moves most affected values outside the control rows' range."""
    if target.feed.event_time_column and not target.scope.cut_over:
        return False  # Senders can differ in scale, so only a sender's earlier rows are a valid control.
    magnitudes = np.abs(target.column.float_values)
    affected, control = (
        np.sort(magnitudes[mask & (magnitudes > 0)]) for mask in (target.affected_mask, target.control_mask)
    )
    if min(len(affected), len(control)) < 5:
        return False
    has_similar_median = 0.5 < affected[len(affected) // 2] / control[len(control) // 2] < 2
    median = affected[len(affected) // 2]
    return bool(has_similar_median and median * factor > control[-1] and median / factor < control[0])


def _scale_values(factor: float, decimals: int, values: pd.Series) -> pd.Series:
    return (values * factor).round(decimals)


def _build_upscale_drift(target: DriftTarget, caveats: Sequence[str], factor: int) -> Drift:
    decimals = target.column.decimals or 0
    mask_name, mask_assignment = target.format_mask_assignment()
    inverse_expression = (
        f"{target.column_code} // {factor}"
        if target.column.is_integer
        else f"({target.column_code} / {factor}).round({decimals})"
    )
    transform = partial(_scale_values, factor, decimals)
    return target.build_value_drift(
        caveats, transform, f"{target.column_code}.mask({mask_name}, {inverse_expression})", setup_line=mask_assignment
    )


def _build_downscale_drift(target: DriftTarget, caveats: Sequence[str]) -> Drift:
    decimals = target.column.decimals or 0
    mask_name, mask_assignment = target.format_mask_assignment()
    restore_expression = target.format_cast(
        f"{target.column_code}.mask({mask_name}, {target.column_code} * 100).round({decimals})"
    )
    transform = partial(_scale_values, 0.01, decimals + 2)
    return target.build_value_drift(
        caveats,
        transform,
        restore_expression,
        setup_line=mask_assignment,
        unaffected_transform=partial(_scale_values, 1.0, decimals),
    )


@fault("drift", "units", id="money_in_minor_units")
def convert_to_minor_units(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some amounts are in cents instead of major currency units."""
    money_columns = [column for column in feed.exact_measures if column.is_money and column.decimals == 2]
    for target in find_targets(feed, random, money_columns, partial(_is_scaling_detectable, factor=100)):
        yield _build_upscale_drift(target, GENERIC_CAVEATS, 100)


@fault("drift", "units", id="money_in_major_units")
def convert_to_major_units(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some amounts are in major currency units instead of cents."""
    cent_columns = [
        column for column in feed.exact_measures if column.decimals == 0 and column.mentions_word("cents pence")
    ]
    for target in find_targets(feed, random, cent_columns, partial(_is_scaling_detectable, factor=100)):
        yield _build_downscale_drift(target, GENERIC_CAVEATS)


def _get_conversion_factor(column: ColumnProfile) -> int | None:
    name_factors = [factor for unit, factor in SMALLER_UNITS.items() if column.name_has_word(unit)]
    factors = name_factors or [factor for unit, factor in SMALLER_UNITS.items() if column.mentions_word(unit)]
    return factors[0] if len(factors) == 1 and not column.is_money and not column.mentions_word("per") else None


@fault("drift", "units", id="measure_in_smaller_unit")
def convert_to_smaller_unit(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some measurements are in a smaller unit, such as grams instead of kilograms."""
    factors = {column: factor for column in feed.exact_measures if (factor := _get_conversion_factor(column))}
    for target in find_targets(
        feed, random, list(factors), lambda target: _is_scaling_detectable(target, factors[target.column])
    ):
        yield _build_upscale_drift(target, UNIT_CAVEATS, factors[target.column])


def _is_fahrenheit_detectable(target: DriftTarget) -> bool:
    degrees = target.column.float_values
    return bool(np.median(degrees[target.affected_mask]) * 1.8 + 32 > degrees[target.column.non_null_mask].max())


def _to_fahrenheit(decimals: int, celsius: pd.Series) -> pd.Series:
    return (celsius * 1.8 + 32).round(decimals + 1).where(celsius > MIN_TEMPERATURE, celsius)


@fault("drift", "units", id="temperature_in_fahrenheit")
@repairable_blind
def convert_to_fahrenheit(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some temperatures are in Fahrenheit instead of Celsius."""
    celsius_columns = [
        column
        for column in feed.exact_measures
        if (column.mentions_word("celsius") or (column.name_has_word("temp temperature") and column.name_has_word("c")))
        and not column.name_has_word("correction offset delta change error")
        and not column.mentions_word("fahrenheit difference add")
        and not column.is_integer
        and not ((column.float_values > MIN_TEMPERATURE) & (column.float_values < -90)).any()
        and max(column.sample) < 900
    ]
    for target in find_targets(feed, random, celsius_columns, _is_fahrenheit_detectable):
        decimals = target.column.decimals or 0
        mask_name, mask_assignment = target.format_mask_assignment()
        inverse_expression = f"(({target.column_code} - 32) / 1.8).round({decimals})"
        restore_expression = (
            f"{target.column_code}.mask({mask_name} & ({target.column_code} > {MIN_TEMPERATURE}), {inverse_expression})"
        )
        yield target.build_value_drift(
            UNIT_CAVEATS, partial(_to_fahrenheit, decimals), restore_expression, setup_line=mask_assignment
        )


@fault("drift", "units", id="percent_and_fraction_mixed")
def mix_percentages_and_fractions(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some ratios are percentages instead of fractions, or the reverse."""
    ratio_columns = [
        column
        for column in feed.exact_measures
        if (column.mentions_word("fraction share proportion") and max(column.sample) <= 1)
        or (column.mentions_word("pct percent percentage") and 1 < max(column.sample) <= 100)
    ]
    for target in find_targets(feed, random, ratio_columns, partial(_is_scaling_detectable, factor=100)):
        yield (
            _build_upscale_drift(target, GENERIC_CAVEATS, 100)
            if max(target.column.sample) <= 1
            else _build_downscale_drift(target, GENERIC_CAVEATS)
        )


def _is_never_negative(target: DriftTarget) -> bool:
    """Return whether a negative value proves the drift in its own row."""
    if not target.scope.cut_over and any(min(column.sample) < 0 for column in target.feed.get_columns("measure")):
        return False  # A sender's values may be legitimately negative.
    return bool(target.column.non_null_values.min() >= 0)


@fault("drift", "units", held_out=True, id="sign_convention_flipped")
def flip_sign_convention(feed: Feed, random: Random) -> Iterator[Drift]:
    """An amount has the opposite sign in some rows."""
    caveats = (
        "That system may record amounts from the counterparty's side, which negates every value of a column.",
        "Debits and credits in these rows use that system's sign convention, which may be the opposite of ours.",
    )
    ledger_columns = [
        column for column in feed.get_columns("measure") if column.is_money or column.name_has_word("qty quantity")
    ]
    ledger_columns = [column for column in ledger_columns if not column.name_has_word("price rate limit salary wage")]
    for target in find_targets(feed, random, ledger_columns, _is_never_negative):
        mask_name, mask_assignment = target.format_mask_assignment()
        restore_expression = f"{target.column_code}.mask({mask_name}, 0 - {target.column_code})"
        # Subtraction, because negating a float zero gives -0.0.
        yield target.build_value_drift(
            caveats, lambda values: 0 - values, restore_expression, setup_line=mask_assignment
        )


@fault("drift", "units", id="epoch_in_finer_unit")
@repairable_blind
def increase_epoch_resolution(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some epoch times are in milliseconds instead of seconds, or in microseconds instead of milliseconds."""
    for target in find_targets(feed, random, feed.get_columns("epoch")):
        limit = 10**11 * (target.column.ticks_per_second or 1)
        restore_expression = (
            f"{target.column_code}.mask({target.column_code} > {limit:_}, {target.column_code} // 1000)"
        )
        if (target.column.float_values[target.column.non_null_mask] % 1 == 0).all():
            yield target.build_value_drift(GENERIC_CAVEATS, lambda values: values * 1000, restore_expression)
