"""Drift that adds rows which are not real records."""

from collections.abc import Iterator
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.extra_rows import (
    MIN_TABLE_ROWS,
    assign_column,
    build_extra_row_drift,
    find_id_column,
    format_row_filter,
    synthesize_rows,
)
from pipeline_doctor.faults.drift.feed import Feed, format_list, format_literal
from pipeline_doctor.faults.registry import Drift, fault

ENVIRONMENTS = {
    "environment": (["prod", "prod-eu"], ["staging", "sandbox"]),
    "traffic_class": (["live", "live_mobile"], ["synthetic", "load_test"]),
    "run_mode": (["production", "production_eu"], ["qa", "demo"]),
}


@fault("drift", "filters", id="test_rows_included")
def add_test_rows(feed: Feed, random: Random) -> Iterator[Drift]:
    """Test records are added, identified by a new column."""
    caveats = (
        "It may also export records from non-production systems, labelled in a new column. They must be excluded.",
        "Test traffic may no longer be removed upstream. If so, a new column labels it, and it must be excluded.",
    )
    column = find_id_column(feed)
    if column is None or len(feed.frame) < MIN_TABLE_ROWS or feed.has_column_named("test env environment sandbox"):
        return
    name = random.choice(list(ENVIRONMENTS))
    marker_column = feed.choose_column_name(random, [name])
    (production_labels, test_labels) = ENVIRONMENTS[name]

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        test_rows = synthesize_rows(frame, rng, column.name)
        labels = rng.permutation(np.resize([production_labels[1], *[production_labels[0]] * 4], len(frame)))
        return assign_column(frame, marker_column, labels), assign_column(
            test_rows, marker_column, np.resize(test_labels, len(test_rows))
        )

    yield build_extra_row_drift(
        feed,
        random,
        None,
        caveats,
        generate_rows,
        format_row_filter(
            feed, f"~{feed.format_column(marker_column)}.isin({format_list(test_labels)})", marker_column
        ),
    )


@fault("drift", "filters", id="subtotal_rows_included")
def add_subtotal_rows(feed: Feed, random: Random) -> Iterator[Drift]:
    """A subtotal row is added for each sender."""
    caveats = (
        "The file is now exported from a report, so it may contain summary lines as well as records.",
        "It can add control totals to the file for reconciliation. Any such lines are not records.",
    )
    column = find_id_column(feed)
    additive_columns = [
        measure.name
        for measure in feed.get_columns("measure")
        if (measure.is_money or measure.name_has_word("qty quantity units hours"))
        and not measure.name_has_word("price rate")
    ]
    if (
        column is None
        or not column.is_text
        or not feed.sender_columns
        or not additive_columns
        or len(feed.frame) < MIN_TABLE_ROWS
    ):
        return
    sender = random.choice(feed.sender_columns).name
    label = random.choice(["TOTAL ", "Subtotal ", "SUM-", "CTRL-"])
    if column.non_null_values.str.startswith(label).any():
        return

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        # Each subtotal row copies the other fields of its group's last record, so it passes validation.
        groups = frame.groupby(sender)
        totals = groups.tail(1).dropna(subset=[sender])
        totals[additive_columns] = (
            groups[additive_columns].transform("sum").loc[totals.index].round(6).astype(frame[additive_columns].dtypes)
        )
        return frame, assign_column(totals, column.name, label + totals[sender])

    repair = format_row_filter(feed, f"~{feed.format_column(column.name)}.str.startswith({format_literal(label)})")
    yield build_extra_row_drift(feed, random, None, caveats, generate_rows, repair)
