"""Vectorised random columns, shared by the batch generators of pipelines and scenarios.

Special cases are inserted by count and not by probability, so that every batch contains every kind of case. The way
in which a function consumes `rng` is part of the task version: changing it changes the tasks.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.random import Generator

SECONDS_PER_DAY = 86_400
MAX_DISTINCT_DATES = 1_000


def some(rng: Generator, rows: int, share: float) -> np.ndarray:
    """Return a mask of length `rows` with the fraction `share` of its entries set, and at least two."""
    mask = np.zeros(rows, dtype=bool)
    mask[rng.choice(rows, min(rows, max(2, round(rows * share))), replace=False)] = True
    return mask


def pick(rng: Generator, rows: int, choices: Sequence[Any] | Mapping[Any, float] | np.ndarray | pd.Series) -> pd.Series:
    """Sample `rows` values from `choices`, weighted if it is a mapping. Each occurs, if `rows` is large enough."""
    weights = np.array(list(choices.values()), dtype=float) if isinstance(choices, Mapping) else None
    values = pd.Series(list(choices) if isinstance(choices, Mapping) else choices)
    indexes = rng.choice(len(values), rows, p=None if weights is None else weights / weights.sum())
    if len(values) <= rows:
        indexes[rng.choice(rows, len(values), replace=False)] = np.arange(len(values))
    return values.take(indexes).reset_index(drop=True)


def sample_balanced(rng: Generator, row_count: int, choices: Sequence[Any] | pd.Series) -> pd.Series:
    """Return `row_count` values in random order, in which the counts of `choices` differ by at most one."""
    return pd.Series(choices).take(rng.permutation(row_count) % len(choices)).reset_index(drop=True)


def insert_values(rng: Generator, column: pd.Series | np.ndarray, values: Sequence[Any], share: float) -> pd.Series:
    """Return `column` with the fraction `share` of its rows overwritten, equally often by each of `values`."""
    result = pd.Series(column, copy=True)
    mask = some(rng, len(result), max(share, len(values) / len(result)))
    result[mask] = sample_balanced(rng, int(mask.sum()), values).to_numpy()
    return result


def list_neighbours[Value: (int, float)](boundaries: Sequence[Value], step: Value) -> list[Value]:
    """Return each of `boundaries` with the values one `step` below and above it. Such rows pin a comparison."""
    return [round(boundary + offset * step, 6) for boundary in boundaries for offset in (-1, 0, 1)]


def sample_stratified(rng: Generator, row_count: int, low: int, high: int) -> pd.Series:
    """Return one integer from each of `row_count` equal strata of `[low, high)`, so that quantiles are stable."""
    quantiles = (rng.permutation(row_count) + rng.random(row_count)) / row_count
    return pd.Series(low + (quantiles * (high - low)).astype(np.int64))


def sample_spellings(
    rng: Generator, row_count: int, variants: Mapping[str, Sequence[str]]
) -> tuple[pd.Series, pd.Series]:
    """Return a column of keys of `variants`, and a column in which each is spelled as itself or as a variant."""
    canonical_by_spelling = {
        spelling: canonical for canonical, spellings in variants.items() for spelling in (canonical, *spellings)
    }
    indexes = sample_balanced(rng, row_count, range(len(canonical_by_spelling)))
    return (
        pd.Series(canonical_by_spelling.values()).take(indexes).reset_index(drop=True),
        pd.Series(canonical_by_spelling.keys()).take(indexes).reset_index(drop=True),
    )


def generate_serial_numbers(rng: Generator, row_count: int, start: int = 100_000) -> np.ndarray:
    """Return strictly increasing integers with gaps, beginning at a random value between `start` and twice that."""
    return start + rng.integers(start) + np.cumsum(rng.integers(1, 4, row_count))


def generate_ids(rng: Generator, row_count: int, prefix: str) -> pd.Series:
    """Return distinct identifiers such as `INV-104233`."""
    return prefix + format_integers(generate_serial_numbers(rng, row_count))


def generate_amounts(rng: Generator, row_count: int, median: float, sigma: float = 0.8) -> np.ndarray:
    """Return positive, log-normally distributed amounts with two decimals."""
    return np.maximum(rng.lognormal(np.log(median), sigma, row_count).round(2), 0.01)


def generate_timestamps(rng: Generator, row_count: int, start: str, days: int) -> pd.Series:
    """Return unordered timestamps in whole seconds, distinct if the period has at least `row_count` seconds."""
    second_count = days * SECONDS_PER_DAY
    seconds = rng.choice(second_count, row_count, replace=row_count > second_count)
    return pd.Series(np.datetime64(start, "s") + seconds.astype("timedelta64[s]"))


def generate_stratified_dates(rng: Generator, row_count: int, *, with_time: bool = False) -> pd.Series:
    """Return up to `MAX_DISTINCT_DATES` distinct dates, spread evenly over 2023 and 2024."""
    distinct_count = min(row_count, MAX_DISTINCT_DATES)
    days = sample_stratified(rng, distinct_count, 0, 731)
    seconds = days * SECONDS_PER_DAY + sample_stratified(rng, distinct_count, 1, SECONDS_PER_DAY) * with_time
    return sample_balanced(rng, row_count, pd.Timestamp("2023-01-01") + pd.to_timedelta(seconds, unit="s"))


def format_integers(integers: pd.Series | np.ndarray) -> pd.Series:
    return pd.Series(pa.array(integers).cast(pa.large_string()), dtype="str")


def format_cents(cents: pd.Series) -> pd.Series:
    """Format non-negative `cents` as `1234.50`."""
    return format_integers(cents // 100) + "." + format_integers(cents % 100 + 100).str[1:]


def format_dollars(cents: pd.Series) -> pd.Series:
    """Format non-negative `cents` below a million dollars as `$1,234.50`."""
    amounts = format_cents(cents)
    return "$" + amounts.where(cents < 100_000, amounts.str[:-6] + "," + amounts.str[-6:])


def format_iso_timestamps(timestamps: pd.Series | np.ndarray) -> pd.Series:
    """Format `timestamps` as `2024-03-01 17:05:00`. Nulls stay null."""
    series = pd.Series(timestamps).astype("datetime64[s]")
    return pd.Series(pa.array(series).cast(pa.string()), index=series.index, dtype="str")


def format_iso_dates(timestamps: pd.Series | np.ndarray) -> pd.Series:
    """Format `timestamps` as `2024-03-01`. Nulls stay null."""
    return format_iso_timestamps(timestamps).str[:10]


def format_mixed_dates(rng: Generator, timestamps: pd.Series, formats: Sequence[str] = ("%Y-%m-%d",)) -> pd.Series:
    """Format each timestamp with one of the strftime `formats`, using all of them equally often."""
    codes, distinct_timestamps = pd.factorize(timestamps)
    formatted = pd.concat([pd.Series(distinct_timestamps.strftime(date_format)) for date_format in formats])
    format_indexes = sample_balanced(rng, len(timestamps), range(len(formats))).to_numpy()
    return formatted.take(format_indexes * len(distinct_timestamps) + codes).reset_index(drop=True)


def sample_rows(rng: Generator, frame: pd.DataFrame, row_count: int) -> pd.DataFrame:
    """Sample rows of `frame` without replacement, keeping their index."""
    return frame.take(rng.permutation(len(frame))[:row_count])


def resample_rows(rng: Generator, frame: pd.DataFrame, row_count: int, **columns: pd.Series) -> pd.DataFrame:
    """Sample rows of `frame` with replacement, reset their index, and overwrite `columns`."""
    return frame.take(rng.integers(len(frame), size=row_count)).reset_index(drop=True).assign(**columns)


def shuffle_rows(rng: Generator, frame: pd.DataFrame) -> pd.DataFrame:
    return sample_rows(rng, frame, len(frame)).reset_index(drop=True)


def interleave_rows(
    rng: Generator, valid: pd.DataFrame, *invalid: pd.DataFrame, duplicates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Concatenate the frames in random row order. Each row of `duplicates` follows the `valid` row with its index."""
    frames = [valid, *invalid]
    sort_keys = rng.random(sum(map(len, frames)))
    if duplicates is not None:
        sort_keys = np.concatenate([sort_keys, rng.uniform(sort_keys[duplicates.index], 1)])
        frames.append(duplicates)
    return pd.concat(frames).take(np.argsort(sort_keys, kind="stable")).reset_index(drop=True)
