"""Four weeks of a helpdesk: the tickets stored so far, the landing table of changes, and the replies."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Batch
from pipeline_doctor.pipelines.synthetic import (
    format_iso_timestamps,
    generate_ids,
    generate_timestamps,
    insert_values,
    pick,
    shuffle_rows,
    some,
)

LAST_RUN = pd.Timestamp("2025-03-22 02:00:00")
TARGETS = {"urgent": 1, "high": 4, "normal": 24, "low": 48}
TIMESTAMP_COLUMNS = ["created_at", "solved_at", "updated_at", "received_at"]


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    ticket_count = rows // 2
    created = generate_timestamps(rng, ticket_count, "2025-03-03", days=28)
    opened = pd.DataFrame(
        {
            "ticket_id": generate_ids(rng, ticket_count, "T-"),
            "revision": 1,
            "queue": pick(rng, ticket_count, {"billing": 4, "technical": 5, "accounts": 3}),
            "channel": pick(rng, ticket_count, {"email": 5, "chat": 3, "phone": 2}),
            "priority": pick(rng, ticket_count, {"P1": 1, "P2": 2, "P3": 5, "P4": 2}),
            "tag": pick(rng, ticket_count, {None: 14, "spam": 2, "outage": 2, "vip": 2}),
            "created_at": created,
            "solved_at": created.where(np.zeros(ticket_count, dtype=bool)),
            "updated_at": created,
        }
    )
    revisions = _generate_revisions(rng, opened)
    uncommitted = revisions.pop("uncommitted")
    arrived = revisions[(revisions["received_at"] <= LAST_RUN) & ~uncommitted]
    stored = arrived.sort_values("revision").drop_duplicates("ticket_id", keep="last")
    watermark = stored["received_at"].max() - pd.Timedelta(hours=parameters["lookback"])
    boundary_times = [watermark, watermark + pd.Timedelta(seconds=1)]
    revisions.loc[uncommitted, "received_at"] = insert_values(
        rng, revisions.loc[uncommitted, "received_at"], boundary_times, 0.6
    )
    settled = revisions.groupby("ticket_id")["received_at"].max() < LAST_RUN - pd.Timedelta(days=3)
    erasable = settled.index[settled]
    stored = stored[~stored["ticket_id"].isin(erasable[some(rng, len(erasable), 0.05)])]
    return {
        "stored_tickets": _format_timestamp_columns(shuffle_rows(rng, stored)),
        "ticket_feed": _format_timestamp_columns(shuffle_rows(rng, revisions)),
        "replies": _generate_replies(rng, rows, opened),
        "targets": pd.DataFrame({"priority": list(TARGETS), "target_hours": list(TARGETS.values())}),
    }


def _generate_durations(rng: Generator, row_count: int, low: int, high: int) -> np.ndarray:
    return rng.integers(low, high, row_count).astype("timedelta64[s]")


def _generate_revisions(rng: Generator, opened: pd.DataFrame) -> pd.DataFrame:
    solved = opened[some(rng, len(opened), 0.75)]
    solved_at = solved["created_at"] + _generate_durations(rng, len(solved), 3600, 5 * 86_400)
    solved = solved.assign(revision=2, solved_at=solved_at, updated_at=solved_at)
    reopened = solved[some(rng, len(solved), 0.2)]
    reopened_at = reopened["updated_at"] + _generate_durations(rng, len(reopened), 3600, 6 * 86_400)
    reopened = reopened.assign(revision=3, solved_at=opened["solved_at"], updated_at=reopened_at)
    revisions = pd.concat([opened, solved, reopened], ignore_index=True)
    received = revisions["updated_at"] + _generate_durations(rng, len(revisions), 5, 600)
    old_indexes = revisions.index[revisions["updated_at"] < LAST_RUN - pd.Timedelta(days=3)]
    late_indexes = old_indexes[some(rng, len(old_indexes), 0.12)]
    received[late_indexes] = LAST_RUN + _generate_durations(rng, len(late_indexes), 600, 6 * 86_400)
    uncommitted = late_indexes[::3]
    received[uncommitted] = LAST_RUN - _generate_durations(rng, len(uncommitted), 4 * 3600, 11 * 3600)
    return revisions.assign(received_at=received, uncommitted=revisions.index.isin(uncommitted))


def _generate_replies(rng: Generator, row_count: int, opened: pd.DataFrame) -> pd.DataFrame:
    ticket = opened.take(rng.integers(len(opened), size=row_count)).reset_index(drop=True)
    wait_seconds = np.minimum(rng.lognormal(np.log(6 * 3600), 1.5, row_count), 6 * 86_400).astype("int64") + 30
    target = ticket["priority"].map(dict(zip(["P1", "P2", "P3", "P4"], TARGETS.values(), strict=True))) * 3600
    wait_seconds = np.where(some(rng, row_count, 0.08), target, wait_seconds)
    return pd.DataFrame(
        {
            "reply_id": generate_ids(rng, row_count, "R-"),
            "ticket_id": ticket["ticket_id"],
            "sent_at": format_iso_timestamps(ticket["created_at"] + wait_seconds.astype("timedelta64[s]")),
            "author": pick(rng, row_count, {"agent": 7, "customer": 2, "bot": 1}),
            "public": pick(rng, row_count, {"yes": 5, "no": 1}),
            "minutes_logged": rng.gamma(2, 6, row_count).round(1) + 0.5,
            "macro": pick(rng, row_count, {None: 6, "refund": 2, "reset": 2}),
        }
    )


def _format_timestamp_columns(tickets: pd.DataFrame) -> pd.DataFrame:
    return tickets.assign(**{column: format_iso_timestamps(tickets[column]) for column in TIMESTAMP_COLUMNS})
