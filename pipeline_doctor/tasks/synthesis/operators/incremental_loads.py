"""Operators that rebuild a table from a change log, from snapshots, or from a stored table and a delivery."""

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, concatenate_frames, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY, to_date
from pipeline_doctor.tasks.synthesis.algebra.steps import Deduplicate, Derive, Filter, SortKey, Step, Union, Window
from pipeline_doctor.tasks.synthesis.domains import Dimension, Event
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.ingest import (
    add_revision_column,
    create_stale_copies,
    list_editable_names,
    require_first_rule,
)
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize
from pipeline_doctor.tasks.synthesis.sources import PARTITION_COLUMN, DataContext

DELIVERY_SHARE = 0.35


def _create_removed_records(data: DataContext, frame: Frame, key: Column) -> Frame:
    """Records under unused keys, so that no other table refers to them."""
    records = take_rows(frame, data.select_rows(count_rows(frame), 0.06))
    records[key.name] += 1
    return records


@register_operator(id="change_log", phase=Phase.INGEST, family="incremental", on_dimensions=True)
def apply_change_log(context: OperatorContext) -> RuleTemplate:
    """Change data capture: the last change of a record is its state, and deleted records do not count."""
    require_first_rule(context)
    key, noun, editable = context.key, context.noun, list_editable_names(context)
    has_reinserts = isinstance(context.table.entity, Event)  # Dropping a dimension's row would orphan its events.
    insert, update, delete = context.random.choice([("I", "U", "D"), ("insert", "update", "delete"), ("c", "u", "d")])
    description = f"`{insert}` for an insert, `{update}` for an update or `{delete}` for a delete."
    operation = context.add_source_column(
        context.create_column(["op", "change_type", "cdc_operation"], "text", description=description),
        lambda data, frame: data.choose_texts([insert, update], count_rows(frame), skew=2),
    )
    sequence = context.add_source_column(
        context.create_column(["lsn", "change_seq", "log_position"], "integer", description="Rises with every change."),
        lambda data, frame: 3 * data.create_identifiers(count_rows(frame)),
    )
    is_delete, was_deleted = (context.create_column(name, "integer") for name in ("is_delete", "was_deleted"))

    def add_changes(data: DataContext, frame: Frame) -> Frame:
        def log_change(rows: Frame, code: str, offset: int) -> Frame:
            codes = np.full(count_rows(rows), data.texts.encode(code))
            return rows | {operation.name: codes, sequence.name: rows[sequence.name] + offset}

        is_updated = frame[operation.name] == data.texts.encode(update)
        removed = _create_removed_records(data, frame, key)
        changes = [
            log_change(create_stale_copies(data, frame, is_updated, editable), insert, -1),
            log_change(removed, insert, 1),
            log_change(removed, delete, 2),
        ]
        if has_reinserts:
            reinserted = ~is_updated & data.select_rows(count_rows(frame), 0.05)
            earlier = create_stale_copies(data, frame, reinserted, editable)
            changes += [log_change(earlier, insert, -2), log_change(earlier, delete, -1)]
        return concatenate_frames(frame, *changes)

    def build(is_final: bool) -> list[Step]:
        keep_last = Deduplicate([key], [SortKey(sequence, descending=True)])
        if not is_final:
            return [keep_last, Filter(operation.differs_from(delete))]
        return [
            Derive(is_delete, operation.equals(delete)),
            Window(was_deleted, "max", is_delete, [key]),
            Filter(was_deleted.equals(0)),
            keep_last,
        ]

    def describe(is_final: bool) -> list[str]:
        exception = "if any of its changes is a delete" if is_final else "only if that last change is a delete"
        return [
            f"Each {noun} is its row with the highest {sequence}. It is left out {exception}.",
            f"The last change by {sequence} gives the state of {add_article(noun)}, which is removed {exception}.",
        ]

    context.alter_delivery(add_changes, "This is a change log, and every change carries the complete record.")
    return RuleTemplate(
        title="Apply the change log",
        label="live",
        options={"is_final": [False, True] if has_reinserts else [False]},
        build=build,
        describe=describe,
    )


@register_operator(id="latest_snapshot", phase=Phase.INGEST, family="incremental", on_dimensions=True)
def keep_latest_snapshot(context: OperatorContext) -> RuleTemplate:
    """A dimension is exported in full from time to time, and some records disappear between exports."""
    require_first_rule(context)
    require(isinstance(context.table.entity, Dimension))
    key, editable = context.key, list_editable_names(context)
    snapshot = context.add_source_column(
        context.create_column(["snapshot_id", "export_no"], "integer", description="Rises with every export."),
        lambda data, frame: np.full(count_rows(frame), data.rng.integers(20, 400)),
    )
    latest = context.create_column("latest_export", "integer")

    def add_previous_snapshot(data: DataContext, frame: Frame) -> Frame:
        is_changed = data.select_rows(count_rows(frame), 0.25)
        previous = concatenate_frames(
            take_rows(frame, ~is_changed),
            create_stale_copies(data, frame, is_changed, editable),
            _create_removed_records(data, frame, key),
        )
        previous[snapshot.name] -= 1
        return concatenate_frames(frame, previous)

    def build(keeps_absent: bool) -> list[Step]:
        if keeps_absent:
            return [Deduplicate([key], [SortKey(snapshot, descending=True)])]
        return [Window(latest, "max", snapshot), Filter(snapshot.equals(latest))]

    def describe(keeps_absent: bool) -> list[str]:
        treatment = "keeps its most recent row" if keeps_absent else "is left out"
        return [
            f"The export with the highest {snapshot} counts. {capitalize(add_article(context.noun))} that is absent "
            f"from it {treatment}.",
            f"{capitalize(context.plural)} are read from the latest export by {snapshot}. One that appears only in "
            f"earlier exports {treatment}.",
        ]

    context.alter_delivery(add_previous_snapshot, "Successive full exports are appended to this table.")
    return RuleTemplate(
        title="Read the latest export",
        label="snapshot",
        options={"keeps_absent": [False, True]},
        build=build,
        describe=describe,
    )


def _add_delivery(context: OperatorContext) -> tuple[str, Column]:
    """A second table for the newest delivery, and the column that numbers loads."""
    name = context.random.choice(["{}_delivery", "incoming_{}", "{}_increment"]).format(context.source)
    delivery = context.add_partition(name, f"The newest delivery of {context.plural}, not yet in `{context.source}`.")
    description = "The load that brought the row. The newest delivery is one load, numbered above all stored ones."
    load = context.add_source_column(
        context.create_column(["load_id", "batch_no"], "integer", description=description),
        lambda data, frame: np.full(count_rows(frame), data.rng.integers(100, 900)),
    )
    return delivery, load


def _split_delivery(frame: Frame, is_delivered: np.ndarray, stored_copies: Frame, load: Column) -> Frame:
    """Assign the rows `is_delivered` to the delivery, and the others and `stored_copies` to the stored table."""
    rows = concatenate_frames(frame, stored_copies)
    rows[PARTITION_COLUMN] = np.append(is_delivered, np.zeros(count_rows(stored_copies)))
    rows[load.name] += rows[PARTITION_COLUMN]
    return rows


@register_operator(id="delivery_upsert", phase=Phase.INGEST, family="incremental")
def merge_delivery(context: OperatorContext) -> RuleTemplate:
    """A delivery is merged into the stored table by key."""
    key, editable = context.key, list_editable_names(context)
    delivery, load = _add_delivery(context)
    revision = add_revision_column(context)

    def split_rows(data: DataContext, frame: Frame) -> Frame:
        is_delivered = data.select_rows(count_rows(frame), DELIVERY_SHARE)
        stored = create_stale_copies(data, frame, is_delivered & data.select_rows(count_rows(frame), 0.4), editable)
        offsets = data.choose_values([-1, 0, 1], count_rows(stored))
        stored[revision.name] = np.maximum(stored[revision.name] + offsets, 1)
        return _split_delivery(frame, is_delivered, stored, load)

    highest_revision, newest_load = SortKey(revision, descending=True), SortKey(load, descending=True)
    policies = {
        f"whatever its {revision}": [newest_load],
        f"unless its {revision} is lower": [highest_revision, newest_load],
        f"only if its {revision} is higher": [highest_revision, SortKey(load)],
    }
    context.alter_delivery(split_rows, "These are the rows stored by earlier loads.")
    return RuleTemplate(
        title="Merge the new delivery",
        label="merged",
        options={"policy": list(policies)},
        build=lambda policy: [Union(delivery), Deduplicate([key], policies[policy])],
        describe=lambda policy: [
            f"A row of `{delivery}` replaces the stored row with the same {key} {policy}. {capitalize(context.plural)} "
            "that are in only one of the two tables are kept.",
            f"`{delivery}` is merged into `{context.source}` by {key}: new {context.plural} are added, and a delivered "
            f"row overwrites a stored one {policy}.",
        ],
    )


@register_operator(id="partition_overwrite", phase=Phase.INGEST, family="incremental")
def overwrite_partitions(context: OperatorContext) -> RuleTemplate:
    """A delivery replaces every stored row of the partitions that it covers."""
    time, editable = context.time, list_editable_names(context)
    site, site_key = context.get_dimension("site")
    delivery, load = _add_delivery(context)
    day = context.create_column(["partition_date", "load_date"], "date")
    newest = context.create_column("newest_load", "integer")

    def split_rows(data: DataContext, frame: Frame) -> Frame:
        row_count = count_rows(frame)
        is_covered = frame[time.name] // SECONDS_PER_DAY % 3 == data.rng.integers(3)
        is_delivered = is_covered & ~data.select_rows(row_count, 0.12)
        stored = create_stale_copies(data, frame, is_delivered & data.select_rows(row_count, 0.5), editable)
        return _split_delivery(frame, is_delivered, stored, load)

    def describe(by_site: bool) -> list[str]:
        partition = f"UTC date of {time}" + (f" and {site_key}" if by_site else "")
        scope = f"for that {site.noun} and day" if by_site else f"for that day, at every {site.noun}"
        return [
            f"The table is partitioned by {partition}. A partition with any row in `{delivery}` is replaced whole by "
            "its delivered rows. Other partitions keep their stored rows.",
            f"All rows of `{delivery}` count. Each of them discards all stored rows {scope}, going by the UTC date "
            f"of {time}. The remaining stored rows are kept.",
        ]

    context.alter_delivery(split_rows, "These are the rows stored by earlier loads.")
    return RuleTemplate(
        title="Overwrite redelivered partitions",
        label="reloaded",
        options={"by_site": [False, True]},
        build=lambda by_site: [
            Union(delivery),
            Derive(day, to_date(time)),
            Window(newest, "max", load, [day, site_key] if by_site else [day]),
            Filter(load.equals(newest)),
        ],
        describe=describe,
    )
