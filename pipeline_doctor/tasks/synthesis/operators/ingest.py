"""Operators that choose one of several delivered rows of a record."""

from collections.abc import Sequence

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, concatenate_frames, count_rows, take_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY, SECONDS_PER_HOUR, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Deduplicate, Derive, SortKey, Step
from pipeline_doctor.tasks.synthesis.domain_sources import DIMENSION_KINDS
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_values, join_words
from pipeline_doctor.tasks.synthesis.sources import DataContext


def create_stale_copies(data: DataContext, frame: Frame, rows: np.ndarray, names: list[str]) -> Frame:
    """Copies of `rows` in which the columns `names` hold other rows' values."""
    copies = take_rows(frame, rows)
    for name in names:
        copies[name] = data.rng.choice(frame[name], count_rows(copies))
    return copies


def require_first_rule(context: OperatorContext) -> None:
    """A rule that establishes the grain must be the first, or an earlier stage would have duplicate keys."""
    require(not context.table.operator_ids)


def list_editable_names(context: OperatorContext) -> list[str]:
    """The columns that may differ between versions of a record."""
    return [column.name for column in context.list_columns("amount", "quantity", "measurement", "status", "category")]


def add_revision_column(context: OperatorContext) -> Column:
    return context.add_source_column(
        context.create_column(["revision", "version_no", "record_version"], "integer", description="Counts up from 1."),
        lambda data, frame: 1 + data.select_rows(count_rows(frame), 0.15) * data.rng.integers(1, 3, count_rows(frame)),
    )


def add_audit_time(context: OperatorContext, names: Sequence[str], description: str) -> Column:
    """Add a timestamp that is at least an hour after every time of an event."""
    times = [column.name for column in context.list_columns("event_time", "end_time")]

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        row_count = count_rows(frame)
        start = np.max([frame[name] for name in times], axis=0) if times else data.sample_times(row_count)
        return start + data.rng.integers(SECONDS_PER_HOUR, SECONDS_PER_DAY, row_count)

    column = context.create_column(names, "timestamp", description=f"{description}, in UTC.")
    return context.add_source_column(column, generate)


@register_operator(id="latest_revision", phase=Phase.INGEST, family="deduplication", on_dimensions=True)
def keep_latest_revision(context: OperatorContext) -> RuleTemplate:
    """The highest revision of a record replaces the others."""
    require_first_rule(context)
    key, noun, editable = context.key, context.noun, list_editable_names(context)
    revision = add_revision_column(context)

    def add_earlier_revisions(data: DataContext, frame: Frame) -> Frame:
        earlier = [create_stale_copies(data, frame, frame[revision.name] > number, editable) for number in (1, 2)]
        for number, copies in enumerate(earlier, 1):
            copies[revision.name][:] = number
        return concatenate_frames(frame, *earlier)

    context.alter_delivery(add_earlier_revisions, "Every saved version is a row, complete in itself.")
    return RuleTemplate(
        title="Keep the current version",
        label="current",
        build=lambda: [Deduplicate([key], [SortKey(revision, descending=True)])],
        describe=lambda: [
            f"The row with the highest {revision} of {add_article(noun)} replaces its other rows entirely.",
            f"Only the latest version of each {noun} counts: the one with the highest {revision}.",
        ],
    )


@register_operator(id="latest_update", phase=Phase.INGEST, family="deduplication", on_dimensions=True)
def keep_latest_update(context: OperatorContext) -> RuleTemplate:
    """The most recently updated row of a record counts, with a tie-break on the order of loading."""
    require_first_rule(context)
    key, noun, editable = context.key, context.noun, list_editable_names(context)
    updated = add_audit_time(context, ["updated_at", "modified_at", "last_edited_at"], "When the row was saved")
    position = context.add_source_column(
        context.create_column(["load_seq", "ingest_offset"], "integer", description="The order in which rows arrived."),
        lambda data, frame: 3 * data.create_identifiers(count_rows(frame)),
    )

    def add_other_versions(data: DataContext, frame: Frame) -> Frame:
        older, tied = (
            create_stale_copies(data, frame, data.select_rows(count_rows(frame), 0.1), editable) for _ in range(2)
        )
        older[updated.name] -= data.rng.integers(60, SECONDS_PER_HOUR, count_rows(older))
        older[position.name] += data.choose_values([2, -2], count_rows(older))
        tied[position.name] += data.choose_values([1, -1], count_rows(tied))
        return concatenate_frames(frame, older, tied)

    context.alter_delivery(add_other_versions, "Every saved version is a complete row. Rows can arrive out of order.")
    return RuleTemplate(
        title="Keep the latest update",
        label="latest",
        options={"tie_break": ["highest", "lowest"]},
        build=lambda tie_break: [
            Deduplicate([key], [SortKey(updated, descending=True), SortKey(position, tie_break == "highest")])
        ],
        describe=lambda tie_break: [
            f"Each {noun} is its row with the latest {updated}. Of rows that tie, the {tie_break} {position} wins.",
            f"One row is kept for each {key}: the latest by {updated}, then the one with the {tie_break} {position}.",
        ],
    )


@register_operator(id="redelivery", phase=Phase.INGEST, family="deduplication", on_dimensions=True)
def drop_redeliveries(context: OperatorContext) -> RuleTemplate:
    """An at-least-once queue delivers some messages again."""
    require_first_rule(context)
    key = context.key
    consumed = add_audit_time(context, ["consumed_at", "ingested_at"], "When the message was read from the queue")

    def repeat_messages(data: DataContext, frame: Frame) -> Frame:
        repeats = [take_rows(frame, data.select_rows(count_rows(frame), share)) for share in (0.08, 0.03)]
        for attempt, copies in enumerate(repeats):
            copies[consumed.name] += 300 * attempt + data.rng.integers(1, 300, count_rows(copies))
        return concatenate_frames(frame, *repeats)

    context.alter_delivery(repeat_messages, "They come from a queue with at-least-once delivery.")
    return RuleTemplate(
        title="Drop repeated messages",
        label="unique",
        build=lambda: [Deduplicate([key], [SortKey(consumed)])],
        describe=lambda: [
            f"Each {key} counts once, as its row with the earliest {consumed}.",
            f"If {add_article(context.noun)} is delivered more than once, only the first row by {consumed} is kept.",
        ],
    )


@register_operator(id="double_submission", phase=Phase.INGEST, family="deduplication")
def drop_double_submissions(context: OperatorContext) -> RuleTemplate:
    """Rows with different identifiers but one natural key are the same event."""
    require_first_rule(context)
    key, time = context.key, context.time
    account, item, site = (context.get_dimension(kind)[1] for kind in DIMENSION_KINDS)
    copied = [column.name for column in (time, *context.list_columns("end_time"), account)]
    natural_keys = {"item": [account, item, time], "site": [account, site, time], "both": [account, item, site, time]}

    def plant_duplicates(data: DataContext, frame: Frame) -> Frame:
        originals = 2 * np.flatnonzero(data.select_rows(count_rows(frame) // 2, 0.16))
        for index, shared in enumerate(([item], [site], [item, site], [item, site])):
            rows = originals[index::4]
            for name in (*copied, *(column.name for column in shared)):
                frame[name][rows + 1] = frame[name][rows]
        return frame

    context.adjust_true_rows(plant_duplicates)
    return RuleTemplate(
        title="Drop double submissions",
        label="deduplicated",
        options={"scope": list(natural_keys)},
        build=lambda scope: [Deduplicate(natural_keys[scope], [SortKey(key)])],
        describe=lambda scope: [
            f"{capitalize(context.plural)} with the same {join_words(natural_keys[scope])} are one {context.noun} "
            f"submitted repeatedly. Only the row with the lowest {key} is kept.",
            f"Of rows that agree in {join_words(natural_keys[scope])}, only the one with the lowest {key} counts, "
            "whatever their other columns hold.",
        ],
    )


@register_operator(id="source_priority", phase=Phase.INGEST, family="deduplication", on_dimensions=True)
def apply_source_priority(context: OperatorContext) -> RuleTemplate:
    """Where several systems hold a record, the most trusted one wins."""
    require_first_rule(context)
    key, editable = context.key, list_editable_names(context)
    systems = context.random.sample(["erp", "crm", "portal", "back_office", "partner_feed"], 3)
    system = context.add_source_column(
        context.create_column(["source_system", "origin_system"], "text", description=f"{format_values(systems)}."),
        lambda data, frame: data.choose_texts(systems, count_rows(frame), skew=0),
    )
    priority = context.create_column(["priority", "source_rank"], "integer")

    def add_other_systems(data: DataContext, frame: Frame) -> Frame:
        codes = data.texts.encode_all(systems)
        variants = data.choose_variants(frame[system.name], 3, skew=2.5)
        parts = [frame]
        for offset in (1, 2):
            copies = create_stale_copies(data, frame, variants >= offset, editable)
            indices = (copies[system.name][:, None] == codes).argmax(axis=1)
            copies[system.name] = codes[(indices + offset) % 3]
            parts.append(copies)
        return concatenate_frames(*parts)

    def build(order: Sequence[str]) -> list[Step]:
        rank = select_case((system.equals(order[0]), 1), (system.equals(order[1]), 2), default=3)
        return [Derive(priority, rank), Deduplicate([key], [SortKey(priority)])]

    first, second, third = context.random.sample(systems, 3)
    context.alter_delivery(add_other_systems, f"Each system that holds the {context.noun} sends one row for it.")
    return RuleTemplate(
        title="Choose the system of record",
        label="mastered",
        options={"order": [(first, second, third), (second, first, third), (first, third, second)]},
        build=build,
        describe=lambda order: [
            f"Each {context.noun} is taken whole from one {system}: `{order[0]}` if it has a row there, otherwise "
            f"`{order[1]}`, otherwise `{order[2]}`.",
            f"One row is kept for each {key}. By {system}, `{order[0]}` overrides `{order[1]}`, and both override "
            f"`{order[2]}`.",
        ],
    )
