"""Overlapping A/B tests on a shopping app: who was assigned, who saw the change, and what they bought."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Batch
from pipeline_doctor.pipelines.synthetic import (
    format_iso_timestamps,
    generate_amounts,
    generate_ids,
    generate_timestamps,
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

EXPERIMENTS = pd.DataFrame(
    {
        "experiment": ["one_page_checkout", "free_returns", "search_ranking"],
        "starts_on": ["2025-06-03", "2025-06-04", "2025-06-02"],
        "ends_on": ["2025-06-16", "2025-06-18", "2025-06-17"],
    }
)
SECOND = pd.Timedelta(seconds=1)


def _generate_assignments(rng: Generator, row_count: int, users: pd.Series) -> pd.DataFrame:
    pair_indexes = rng.choice(len(users) * len(EXPERIMENTS), row_count, replace=False)
    initial_assignments = pd.DataFrame(
        {
            "experiment": EXPERIMENTS["experiment"].take(pair_indexes % len(EXPERIMENTS)).to_numpy(),
            "user_id": users.take(pair_indexes // len(EXPERIMENTS)).to_numpy(),
            "variant": pick(rng, row_count, {"control": 42, "Control": 8, "treatment": 40, "TREATMENT": 10}),
            "assigned_at": generate_timestamps(rng, row_count, "2025-06-02", days=18),
            "platform": pick(rng, row_count, ["ios", "android", "web"]),
            "source": pick(rng, row_count, {"hash": 75, "sticky": 17, "override": 8}).mask(some(rng, row_count, 0.12)),
        }
    )
    reassignments = initial_assignments[some(rng, row_count, 0.16)].reset_index(drop=True)
    reassignments["assigned_at"] += rng.integers(3600, 3 * 86_400, len(reassignments)) * SECOND
    reassignments["platform"] = pick(rng, len(reassignments), ["ios", "android", "web"])
    switches_variant = some(rng, len(reassignments), 0.3)
    reassignments.loc[switches_variant, "variant"] = (
        reassignments["variant"].str.lower().map({"control": "treatment", "treatment": "control"})
    )
    assignments = shuffle_rows(rng, pd.concat([initial_assignments, reassignments]))
    assignments.insert(0, "assignment_id", generate_ids(rng, len(assignments), "AS-"))
    return assignments


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    table_row_count = max(40, rows * 3 // 10)
    users = pick(rng, table_row_count, {"usr": 78, "qal": 8, "qat": 7, "qa_": 7}) + generate_ids(
        rng, table_row_count, ""
    )
    assignments = _generate_assignments(rng, max(60, rows // 2), users)
    exposed_assignments = assignments[some(rng, len(assignments), 0.85)]
    exposed_assignments = exposed_assignments.take(rng.integers(len(exposed_assignments), size=rows)).reset_index(
        drop=True
    )
    exposed = (
        exposed_assignments["assigned_at"]
        + np.where(some(rng, rows, 0.1), 0, rng.integers(-20_000, 200_000, rows)) * SECOND
    )
    exposures = pd.DataFrame(
        {
            "exposure_id": generate_ids(rng, rows, "EX-"),
            "experiment": exposed_assignments["experiment"],
            "user_id": exposed_assignments["user_id"],
            "exposed_ms": exposed.astype("datetime64[ms]").astype("int64"),
            "sdk": pick(rng, rows, {"native": 50, "browser": 38, "prefetch": 12}),
            "render_ms": np.where(
                some(rng, rows, 0.12),
                pick(rng, rows, [*list_neighbours([parameters["render_limit"]], 1.0), 7400.0]),
                generate_amounts(rng, rows, 380),
            ),
        }
    )
    table_row_count = max(50, rows // 2)
    buyers = rng.choice(np.flatnonzero(~exposed_assignments["user_id"].str.startswith("qa_")), table_row_count)
    delay = rng.integers(-6 * 86_400, 10 * 86_400, table_row_count)
    delay[some(rng, table_row_count, 0.08)] = 0
    delay[some(rng, table_row_count, 0.08)] = parameters["window"] * 86_400
    amount = (generate_amounts(rng, table_row_count, 38) + 400 * some(rng, table_row_count, 0.04) + 2).round(2)
    purchases = pd.DataFrame(
        {
            "purchase_id": generate_ids(rng, table_row_count, "PU-"),
            "user_id": exposed_assignments["user_id"].take(buyers).to_numpy(),
            "purchased_at": format_iso_timestamps(exposed.take(buyers).reset_index(drop=True) + delay * SECOND),
            "store": pick(rng, table_row_count, {"app_store": 35, "play_store": 30, "web_shop": 35}),
            "kind": pick(rng, table_row_count, {"order": 70, "renewal": 18, "gift_card": 12}),
            "amount": amount,
            "refunded": pd.Series(amount * rng.uniform(0.1, 0.9, table_row_count))
            .round(2)
            .where(some(rng, table_row_count, 0.15)),
        }
    )
    table_row_count = max(6, len(users) // 12)
    exclusions = pd.DataFrame(
        {
            "case_id": generate_ids(rng, table_row_count, "XC-"),
            "user_id": pick(rng, table_row_count, users[users.str.startswith("usr")]).mask(
                some(rng, table_row_count, 0.15)
            ),
            "reason": pick(rng, table_row_count, ["employee", "fraud", "opted_out"]),
        }
    )
    return {
        "exposures": exposures,
        "assignments": assignments.assign(assigned_at=format_iso_timestamps(assignments["assigned_at"])),
        "purchases": purchases,
        "exclusions": exclusions,
        "experiments": EXPERIMENTS.copy(),
    }
