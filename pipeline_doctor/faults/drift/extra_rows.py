"""Builds drifts that add rows to a source."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.notices import compose_notice
from pipeline_doctor.faults.drift.scopes import DriftScope
from pipeline_doctor.faults.registry import Drift

MIN_TABLE_ROWS = 20
EXTRA_ROW_FRACTION = 0.06

type ExtraRowGenerator = Callable[[pd.DataFrame, Generator], tuple[pd.DataFrame, pd.DataFrame]]


def sample_row_indexes(frame: pd.DataFrame, rng: Generator, mask: np.ndarray | None = None) -> np.ndarray:
    """Return the indexes of random rows, within `mask` if given. Their count depends only on the row counts."""
    candidates = np.arange(len(frame)) if mask is None else np.flatnonzero(mask)
    return rng.choice(candidates, min(len(candidates), max(4, round(len(frame) * EXTRA_ROW_FRACTION))), replace=False)


def find_id_column(feed: Feed) -> ColumnProfile | None:
    """Return the single-column key if new values can be generated for it, otherwise None."""
    for column in feed.get_columns("id", "key"):
        if feed.key == [column.name] and (column.is_integer or column.matches_pattern(r".*[0-9]")):
            return column
    return None


def synthesize_rows(frame: pd.DataFrame, rng: Generator, id_column: str) -> pd.DataFrame:
    """Return copies of random rows of `frame`, with unused values in `id_column`."""
    rows = frame.take(sample_row_indexes(frame, rng))
    ids = frame[id_column]
    increments = pd.Series(np.arange(1, len(rows) + 1), index=rows.index)
    if ids.dtype.kind == "i":
        new_ids = ids.max() + increments
    else:
        # Incrementing the maximum numeric suffix makes each id unique, regardless of its prefix.
        max_number = ids.str.extract(r"([0-9]{1,15})$", expand=False).astype(float).fillna(0).max()
        digit_count = rows[id_column].str.extract(r"([0-9]{1,15})$", expand=False).str.len().max()
        numbers = (
            (int(max_number) + increments).astype("str").str.zfill(0 if pd.isna(digit_count) else int(digit_count))
        )
        new_ids = rows[id_column].str.replace(r"[0-9]{1,15}$", "", regex=True) + numbers
    return assign_column(rows, id_column, new_ids.astype(ids.dtype))


def assign_column(frame: pd.DataFrame, name: str, values: object) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    frame[name] = values
    return frame


def format_row_filter(feed: Feed, condition: str, marker_column: str | None = None) -> str:
    """Return a repair statement that keeps the rows matching `condition` and drops `marker_column`."""
    drop_call = f".drop(columns={format_literal(marker_column)})" if marker_column else ""
    return f"{feed.variable} = {feed.variable}[{condition}]{drop_call}.reset_index(drop=True)"


def build_extra_row_drift(
    feed: Feed,
    random: Random,
    scope: DriftScope | None,
    caveats: Sequence[str],
    generate_rows: ExtraRowGenerator,
    *repair_lines: str,
) -> Drift:
    """Return a drift that inserts rows at random positions. `generate_rows` returns the original and extra rows."""

    def apply_drift(frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
        original_rows, extra_rows = generate_rows(frame.reset_index(drop=True), rng)
        sort_keys = np.concatenate([np.arange(len(original_rows)), rng.uniform(0, len(original_rows), len(extra_rows))])
        combined = pd.concat([original_rows, extra_rows], ignore_index=True)
        return combined.take(np.argsort(sort_keys, kind="stable")).reset_index(drop=True)

    return Drift(compose_notice(feed, random, scope, caveats), apply_drift, "\n".join(repair_lines))
