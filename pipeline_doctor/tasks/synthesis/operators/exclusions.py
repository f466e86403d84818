"""Operators that remove rows which are deleted, voided, blocked or created for testing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import ends_with, is_below, is_in, is_null, starts_with, to_date
from pipeline_doctor.tasks.synthesis.algebra.steps import Filter, Join
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

SERIAL_COUNT = 900
"""Bounds the distinct texts in a generated column, whatever the row count."""


@register_operator(id="soft_delete", phase=Phase.INGEST, family="filters", weight=0.7, is_inferable=True)
def drop_soft_deleted(context: OperatorContext) -> RuleTemplate:
    """Deleted rows stay in the source, marked with a time and a reason."""
    require(context.event)
    reasons = ["entered_in_error", *context.random.sample(["archived", "retention_policy", "account_closed"], 2)]
    description = f"{format_values(reasons)}. Empty unless the {context.noun} is marked as deleted."

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        values = np.full(count_rows(frame), np.nan)
        is_deleted = data.select_rows(len(values), 0.09)
        values[is_deleted] = data.choose_texts(reasons, int(is_deleted.sum()), skew=0)
        return values

    reason = context.add_source_column(
        context.create_column(["deletion_reason", "delete_reason"], "text", description=description, nullable=True),
        generate,
    )
    return RuleTemplate(
        title=f"Drop deleted {context.plural}",
        label="retained",
        options={"exempt": reasons[1:]},
        build=lambda exempt: [Filter(is_null(reason) | reason.equals(exempt))],
        describe=lambda exempt: [
            f"{capitalize(context.plural)} marked as deleted are left out, unless their {reason} is `{exempt}`.",
            f"{capitalize(add_article(context.noun))} counts only if its {reason} is empty or `{exempt}`.",
        ],
    )


@register_operator(id="void_list", phase=Phase.INGEST, family="joins", weight=0.7)
def drop_voided(context: OperatorContext) -> RuleTemplate:
    """A separate table lists requests to void events."""
    key, source = context.key, context.source
    states = ["approved", "requested", "escalated", "rejected"]
    state = context.create_column(["void_status", "void_state"], "text", description=f"{format_values(states)}.")
    marker = replace(state, temporary=True, nullable=True)

    def create_rows(data: DataContext) -> Frame:
        keys = data.get_rows(source)[key.name]
        keys = keys[data.select_rows(len(keys), 0.1)]
        return {key.name: keys, state.name: data.choose_texts(states, len(keys))}

    voids = context.add_source(
        f"{context.event.name}_voids",
        f"Requests to void {add_article(context.noun)}, at most one for each.",
        [key, state],
        create_rows,
    )
    return RuleTemplate(
        title=f"Remove voided {context.plural}",
        label="unvoided",
        options={"effective": [states[:1], states[:2], states[:3]]},
        build=lambda effective: [
            Join(voids, [key], [marker], steps=[Filter(is_in(state, effective))], alias="effective_voids"),
            Filter(is_null(marker)),
        ],
        describe=lambda effective: [
            f"{capitalize(add_article(context.noun))} is left out if `{voids}` lists it with {state} "
            f"{format_values(effective)}.",
            f"A request in `{voids}` removes its {context.noun} only if its {state} is {format_values(effective)}.",
        ],
    )


@register_operator(id="blocklist", phase=Phase.FILTER, family="joins")
def drop_blocked_accounts(context: OperatorContext) -> RuleTemplate:
    """Events of blocked accounts do not count once the block has begun."""
    account, key = context.get_dimension("account")
    time, source = context.time, context.source
    reasons = ["fraud", *context.random.sample(["legal_hold", "identity_check", "dispute"], 2)]
    reason = context.create_column("block_reason", "text", description=f"{format_values(reasons)}.")
    start = context.create_column(["blocked_on", "listed_on"], "date", description="When the entry was made.")
    marker = replace(start, temporary=True, nullable=True)

    def create_rows(data: DataContext) -> Frame:
        events = data.get_rows(source)
        order = data.rng.permutation(count_rows(events))
        rows = order[np.unique(events[key.name][order], return_index=True)[1]]  # One event of each account.
        rows = rows[data.select_rows(len(rows), 0.18)]
        return {
            key.name: events[key.name][rows],
            reason.name: data.choose_texts(reasons, len(rows), skew=0),
            start.name: to_date.evaluate(events[time.name][rows]),
        }

    blocklist = context.add_source(
        f"{account.name}_blocklist", f"At most one entry for each {account.noun}.", [key, reason, start], create_rows
    )

    def describe(ignored: str, inclusive: bool) -> list[str]:
        relation = "on or after" if inclusive else "after"
        enforced = format_values(value for value in reasons if value != ignored)
        return [
            f"{capitalize(add_article(context.noun))} is left out if its {account.noun} is in `{blocklist}` for "
            f"{enforced} and the date of its {time} is {relation} {start}.",
            f"An entry in `{blocklist}` excludes the {account.noun}'s {context.plural} whose {time} falls on a date "
            f"{relation} {start}. Entries with {reason} `{ignored}` have no effect.",
        ]

    return RuleTemplate(
        title=f"Exclude blocked {account.plural}",
        label="permitted",
        options={"ignored": reasons[1:], "inclusive": [False, True]},
        build=lambda ignored, inclusive: [
            Join(blocklist, [key], [marker], steps=[Filter(reason.differs_from(ignored))], alias="enforced_blocks"),
            Filter(is_null(marker) | is_below(to_date(time), marker, inclusive=not inclusive)),
        ],
        describe=describe,
    )


def _add_patterned_column(context: OperatorContext, column: Column, patterns: Sequence[str]) -> Column:
    """Each text is one of `patterns` with a serial number. The last three patterns have 3% of the rows each."""

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        row_count = count_rows(frame)
        indices = data.choose_values(range(len(patterns) - 3), row_count)
        is_internal = data.select_rows(row_count, 0.09)
        indices[is_internal] = data.choose_values(range(len(patterns))[-3:], int(is_internal.sum()))
        return data.texts.map_values(
            indices * SERIAL_COUNT + data.rng.integers(SERIAL_COUNT, size=row_count),
            lambda code: patterns[int(code) // SERIAL_COUNT].format(1000 + int(code) % SERIAL_COUNT * 7),
        )

    return context.add_source_column(column, generate)


@register_operator(id="internal_email_filter", phase=Phase.FILTER, family="text", group="test_rows", is_inferable=True)
def filter_internal_emails(context: OperatorContext) -> RuleTemplate:
    """Rows entered from internal e-mail domains are tests."""
    always, *others = (f"{name}.example" for name in ["qa", *context.random.sample(["staff", "training", "demo"], 2)])
    email = _add_patterned_column(
        context,
        context.create_column(
            ["submitted_by", "contact_email"], "text", description="An e-mail address, in lower case."
        ),
        [f"user{{}}@{domain}" for domain in ("mail.example", "inbox.example", "aqa.example", always, *others)],
    )
    return RuleTemplate(
        title=f"Drop internal {context.plural}",
        label="external",
        options={"domain": others},
        build=lambda domain: [Filter(~ends_with(email, f"@{always}") & ~ends_with(email, f"@{domain}"))],
        describe=lambda domain: [
            f"{capitalize(context.plural)} whose {email} has exactly the domain `{always}` or `{domain}` are tests, "
            "and are left out.",
            f"{capitalize(add_article(context.noun))} is left out if its {email} ends in `@{always}` or `@{domain}`.",
        ],
    )


@register_operator(id="test_reference_filter", phase=Phase.FILTER, family="text", group="test_rows", is_inferable=True)
def filter_test_references(context: OperatorContext) -> RuleTemplate:
    """The prefix of a reference marks test rows."""
    always, *others = ["TEST", *context.random.sample(["DEMO", "UAT", "TRAIN", "INT"], 2)]
    reference = _add_patterned_column(
        context,
        context.create_column(["batch_ref", "job_ref"], "text", description="A prefix, a hyphen and a number."),
        [f"{prefix}-{{}}" for prefix in ("STD", "OPS", "ATTEST", always, *others)],
    )
    return RuleTemplate(
        title=f"Drop test {context.plural}",
        label="production",
        options={"prefix": others},
        build=lambda prefix: [Filter(~starts_with(reference, f"{always}-") & ~starts_with(reference, f"{prefix}-"))],
        describe=lambda prefix: [
            f"{capitalize(context.plural)} whose {reference} starts with `{always}-` or `{prefix}-` are left out.",
            f"A {reference} with the prefix `{always}` or `{prefix}` marks a test, which does not count.",
        ],
    )
