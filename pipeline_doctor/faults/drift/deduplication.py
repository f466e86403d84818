"""Drift that duplicates rows."""

from collections.abc import Iterator
from random import Random

import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.extra_rows import (
    assign_column,
    build_extra_row_drift,
    find_id_column,
    format_row_filter,
)
from pipeline_doctor.faults.drift.feed import Feed, format_literal
from pipeline_doctor.faults.drift.scopes import sample_scopes
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind


@fault("drift", "deduplication", id="batch_redelivered")
@repairable_blind
def redeliver_batch(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows are duplicated, and differ only in a new load number column."""
    caveats = (
        "These rows may have been loaded twice during the switch. If so, a new column identifies the load, and the "
        "second load contains only duplicates.",
        "The job for these rows may have been retried. A retry repeats a whole load and is numbered in a new column.",
    )
    scope = next(sample_scopes(feed, random), None)
    if scope is None or feed.has_version_column:
        return
    marker_column = feed.choose_column_name(random, ["load_no", "delivery_seq", "ingest_run", "export_run"])
    load_number = random.randrange(1, 900)

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        return assign_column(frame, marker_column, load_number), assign_column(
            frame[scope.compute_mask(frame)], marker_column, load_number + 1
        )

    yield build_extra_row_drift(
        feed,
        random,
        scope,
        caveats,
        generate_rows,
        format_row_filter(feed, f"{feed.format_column(marker_column)} == {load_number}", marker_column),
    )


@fault("drift", "deduplication", held_out=True, id="replayed_under_new_ids")
def replay_rows_with_new_ids(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some rows are duplicated with a suffix on their id."""
    caveats = (
        "These rows may have been replayed during the switch. A replay gets an id derived from the original's, and "
        "only the original counts.",
        "It never reuses an id, so any row it sent again has a variant of its first id. Such copies do not count.",
    )
    column = find_id_column(feed)
    scope = next(sample_scopes(feed, random), None)
    if column is None or scope is None or not column.is_text or feed.has_version_column:
        return
    suffix = random.choice(["-R", "_retry", "-B", ".dup", "~r"])

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        replayed_rows = frame[scope.compute_mask(frame)]
        return frame, assign_column(replayed_rows, column.name, replayed_rows[column.name] + suffix)

    repair = format_row_filter(feed, f"~{feed.format_column(column.name)}.str.endswith({format_literal(suffix)})")
    yield build_extra_row_drift(feed, random, scope, caveats, generate_rows, repair)
