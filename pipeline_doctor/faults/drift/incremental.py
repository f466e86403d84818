"""Drift that turns a snapshot table into a change log: revisions, deletions, split records and deltas."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from random import Random

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.faults.drift.columns import ColumnProfile
from pipeline_doctor.faults.drift.extra_rows import (
    MIN_TABLE_ROWS,
    assign_column,
    build_extra_row_drift,
    find_id_column,
    format_row_filter,
    sample_row_indexes,
    synthesize_rows,
)
from pipeline_doctor.faults.drift.feed import Feed, format_list, format_literal
from pipeline_doctor.faults.drift.notices import compose_notice
from pipeline_doctor.faults.registry import Drift, fault, repairable_blind


def _is_snapshot_table(feed: Feed) -> bool:
    """Return whether `feed` has one row per key and no column that suggests a change log."""
    is_versioned = feed.has_version_column or feed.has_column_named("op operation action deleted void voided part")
    return len(feed.frame) >= MIN_TABLE_ROWS and not is_versioned and bool(feed.key)


@fault("drift", "incremental", id="superseded_revisions_included")
@repairable_blind
def add_superseded_revisions(feed: Feed, random: Random) -> Iterator[Drift]:
    """Updated records include their earlier revisions, in random order."""
    caveats = (
        "A corrected record may now appear once per revision, numbered in a new column. The highest is current.",
        "It may deliver a record's edit history too, in any order. A new counter then increases with each edit, "
        "and only the latest state counts.",
    )
    revised_columns = [column.name for column in feed.get_columns("measure") or feed.get_columns("category")]
    revised_columns = [name for name in revised_columns if name not in feed.key]
    if not revised_columns or not _is_snapshot_table(feed):
        return
    marker_column = feed.choose_column_name(random, ["revision", "rev_no", "edit_count", "record_version", "amendment"])

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        revised_indexes = sample_row_indexes(frame, rng)
        twice_revised_indexes = revised_indexes[: len(revised_indexes) // 3]
        stale_rows = frame.take(np.concatenate([revised_indexes, twice_revised_indexes])).reset_index(drop=True)
        stale_rows[revised_columns] = (
            frame[revised_columns].take(rng.choice(len(frame), len(stale_rows))).reset_index(drop=True)
        )
        latest = 1 + np.bincount(np.concatenate([revised_indexes, twice_revised_indexes]), minlength=len(frame))
        stale_revisions = np.repeat([1, 2], [len(revised_indexes), len(twice_revised_indexes)])
        return assign_column(frame, marker_column, latest), assign_column(stale_rows, marker_column, stale_revisions)

    latest = feed.choose_variable_name("latest")
    latest_assignment = (
        f'{latest} = {feed.variable}.groupby({format_list(feed.key)})[{format_literal(marker_column)}].transform("max")'
    )
    yield build_extra_row_drift(
        feed,
        random,
        None,
        caveats,
        generate_rows,
        latest_assignment,
        format_row_filter(feed, f"{feed.format_column(marker_column)} == {latest}", marker_column),
    )


@fault("drift", "incremental", id="voided_records_included")
@repairable_blind
def add_voided_records(feed: Feed, random: Random) -> Iterator[Drift]:
    """Voided records remain in the source, each with a tombstone row."""
    caveats = (
        "Records entered by mistake may no longer be purged. Each then has a second row that withdraws it, marked in a "
        "new column, and neither row counts.",
        "It may send a deletion as an extra row under the same id, flagged in a new column. A deleted record does not "
        "count at all.",
    )
    column = find_id_column(feed)
    if column is None or not _is_snapshot_table(feed):
        return
    marker_column = feed.choose_column_name(random, ["entry_kind", "change_type", "record_action", "sync_event"])
    insert_label, delete_label = random.choice(
        [("posted", "voided"), ("insert", "delete"), ("ADD", "REMOVE"), ("entry", "tombstone")]
    )

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        voided_rows = synthesize_rows(frame, rng, column.name)
        return assign_column(frame, marker_column, insert_label), pd.concat(
            assign_column(voided_rows, marker_column, label) for label in (insert_label, delete_label)
        )

    ids_name = feed.choose_variable_name("voided")
    condition = f"{feed.format_column(marker_column)} == {format_literal(delete_label)}"
    ids_assignment = f"{ids_name} = {feed.variable}.loc[{condition}, {format_literal(column.name)}]"
    yield build_extra_row_drift(
        feed,
        random,
        None,
        caveats,
        generate_rows,
        ids_assignment,
        format_row_filter(feed, f"~{feed.format_column(column.name)}.isin({ids_name})", marker_column),
    )


@fault("drift", "incremental", id="records_split_into_parts")
@repairable_blind
def split_records(feed: Feed, random: Random) -> Iterator[Drift]:
    """Some records are split into two rows whose amounts sum to the original."""
    caveats = (
        "A record may now arrive in parts, numbered in a new column. It is still one record: the amount that differs "
        "between its parts must be summed.",
        "It may post one record as several lines, with a new line counter. The lines split one amount and repeat "
        "all other fields.",
    )
    amounts = [
        column
        for column in feed.divisible_money_columns
        if not column.name_has_word("price rate") and column.name not in feed.key
    ]
    if not amounts or not _is_snapshot_table(feed):
        return
    column = random.choice(amounts)
    name = column.name
    decimals = column.decimals or 0
    if (np.abs(column.float_values) >= 10).sum() < MIN_TABLE_ROWS:
        return
    marker_column = feed.choose_column_name(random, ["part_no", "split_seq", "posting_line", "segment_no"])

    def generate_rows(frame: pd.DataFrame, rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        large_mask = (frame[name].abs() >= 10).to_numpy(dtype=bool, na_value=False)
        second_parts = frame.take(sample_row_indexes(frame, rng, large_mask))
        second_parts[name] = (
            (second_parts[name] * rng.uniform(0.15, 0.4, len(second_parts))).round(decimals).astype(frame[name].dtype)
        )
        remainders = (frame[name] - second_parts[name].reindex(frame.index, fill_value=0)).round(decimals)
        return assign_column(assign_column(frame, name, remainders), marker_column, 1), assign_column(
            second_parts, marker_column, 2
        )

    table = feed.variable
    groupby_expression = f"{table}.groupby({format_list(feed.key)})[{format_literal(name)}]"
    sum_expression = f'{groupby_expression}.transform("sum", min_count=1).round({decimals})'
    repair_lines = [
        f"{table} = {table}.copy()",
        f"{feed.format_column(name)} = {sum_expression}",
        format_row_filter(feed, f"{feed.format_column(marker_column)} == 1", marker_column),
    ]
    yield build_extra_row_drift(feed, random, None, caveats, generate_rows, *repair_lines)


def _find_unchanged_rows(frame: pd.DataFrame, entity: str, time_column: str, name: str) -> np.ndarray:
    """Return the mask of rows whose `name` equals that of the entity's previous row, excluding ties in time."""
    entities, times, values = (
        pd.factorize(frame[column], sort=column == time_column)[0] for column in (entity, time_column, name)
    )
    order = np.lexsort((times, entities))
    entities = entities[order]
    times = times[order]
    values = values[order]
    has_predecessor = (np.diff(entities) == 0) & (entities[1:] >= 0) & (times[:-1] >= 0)
    tied = has_predecessor & (np.diff(times) == 0)
    ambiguous = np.append(tied, False) | np.append(False, tied)
    unchanged_mask = np.zeros(len(frame), dtype=bool)
    unchanged_mask[order[1:]] = has_predecessor & (np.diff(values) == 0) & ~ambiguous[1:] & ~ambiguous[:-1]
    return unchanged_mask


def _nullify_unchanged_values(
    entity: str, time_column: str, name: str, frame: pd.DataFrame, rng: Generator
) -> pd.DataFrame:
    return assign_column(
        frame, name, frame[name].mask(_find_unchanged_rows(frame, entity, time_column, name))
    ).reset_index(drop=True)


@fault("drift", "incremental", id="value_sent_only_on_change")
@repairable_blind
def omit_unchanged_values(feed: Feed, random: Random) -> Iterator[Drift]:
    """A field is null if it equals the value in the entity's previous row."""
    if feed.event_time_column is None:
        return
    time_column = feed.event_time_column.name
    entities = [column for column in feed.get_columns("key") if not column.has_nulls and feed.key != [column.name]]
    labels = [column for column in feed.get_columns("category") if not column.has_nulls and column.name not in feed.key]
    pairs: list[tuple[ColumnProfile, ColumnProfile]] = list(product(entities, labels))
    for entity, column in islice(random.sample(pairs, len(pairs)), 2):
        if not entity.has_consistent_spelling:
            continue  # The previous row would depend on whether the key is normalized first.
        if _find_unchanged_rows(feed.frame, entity.name, time_column, column.name).sum() < max(
            MIN_TABLE_ROWS, 0.3 * len(feed.frame)
        ):
            continue
        caveats = (
            f"`{column.name}` may now be null while it is unchanged since the previous row "
            f"for that `{entity.name}`, by `{time_column}`.",
            f"It may send `{column.name}` only when it changes: null then means the previous value for that "
            f"`{entity.name}`, in `{time_column}` order. No other field is affected.",
        )
        table = feed.variable
        code = feed.format_column(column.name)
        sorted_table = f"{table}.sort_values({format_literal(time_column)})"
        fill_expression = (
            f"{sorted_table}.groupby({format_literal(entity.name)})[{format_literal(column.name)}].ffill()"
        )
        repair = f"{table} = {table}.reset_index(drop=True)\n{code} = {code}.fillna({fill_expression})"
        yield Drift(
            compose_notice(feed, random, None, caveats),
            partial(_nullify_unchanged_values, entity.name, time_column, column.name),
            repair,
        )
