"""Half a year of a team-software business: accounts, plans, product use, support and billing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Batch
from pipeline_doctor.pipelines.synthetic import (
    format_iso_dates,
    format_iso_timestamps,
    generate_amounts,
    generate_ids,
    generate_timestamps,
    insert_values,
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

SNAPSHOTS = pd.Series(pd.to_datetime(["2025-03-01", "2025-04-01", "2025-05-01"]))
DAY = pd.Timedelta(days=1)


def _generate_dates(
    rng: Generator, row_count: int, start: str, days: int, boundary_offsets: list[int], share: float = 0.15
) -> pd.Series:
    """Return dates in a period. The fraction `share` of them is one of `boundary_offsets` days from a snapshot."""
    dates = generate_timestamps(rng, row_count, start, days).dt.normalize().astype(SNAPSHOTS.dtype)
    on_boundary = some(rng, row_count, share)
    boundary_count = int(on_boundary.sum())
    dates[on_boundary] = (
        pick(rng, boundary_count, SNAPSHOTS) + pick(rng, boundary_count, boundary_offsets) * DAY
    ).to_numpy()
    return dates


def _generate_accounts(rng: Generator, row_count: int, parameters: Mapping[str, Any]) -> pd.DataFrame:
    tenures = [offset - parameters[name] for name in ("min_tenure", "bands_young", "bands_old") for offset in (0, 1)]
    signed_up = _generate_dates(rng, row_count, "2023-10-01", 530, tenures, share=0.5)
    cancelled = _generate_dates(
        rng, row_count, "2025-02-10", 140, [0, 1, *list_neighbours([parameters["horizon"]], 1)], share=0.7
    )
    cancelled = cancelled.mask(cancelled <= signed_up, signed_up + 20 * DAY).where(some(rng, row_count, 0.5))
    reasons = pick(rng, int(cancelled.count()), {"price": 4, "competitor": 4, "merger": 2})
    return pd.DataFrame(
        {
            "account_id": generate_ids(rng, row_count, "AC-"),
            "signed_up_on": format_iso_dates(signed_up),
            "cancelled_on": format_iso_dates(cancelled),
            "cancel_reason": reasons.set_axis(cancelled.dropna().index),
            "industry": pick(rng, row_count, ["retail", "finance", "education"]).mask(some(rng, row_count, 0.18)),
            "sales_channel": pick(rng, row_count, {"self_serve": 55, "direct": 33, "reseller": 12}),
        }
    )


def _generate_plans(rng: Generator, accounts: pd.DataFrame) -> pd.DataFrame:
    row_count = len(accounts)
    change_dates = format_iso_dates(_generate_dates(rng, row_count, "2025-02-01", 110, [0], share=0.3))
    change_dates = change_dates.where(some(rng, row_count, 0.6) & (change_dates > accounts["signed_up_on"]))
    initial_plans = pd.DataFrame(
        {"account_id": accounts["account_id"], "valid_from": accounts["signed_up_on"], "valid_to": change_dates}
    )
    changed_plans = pd.DataFrame({"account_id": accounts["account_id"], "valid_from": change_dates}).dropna()
    plans = pd.concat([initial_plans, changed_plans], ignore_index=True)
    return plans.assign(
        plan=pick(rng, len(plans), {"starter": 4, "team": 4, "business": 2}), seats=rng.integers(6, 30, len(plans))
    )


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    accounts = _generate_accounts(rng, max(30, rows // 14), parameters)
    account_ids = accounts["account_id"]
    active_ids = account_ids[~some(rng, len(account_ids), 0.1)]
    usage = pd.DataFrame(
        {
            "usage_id": generate_ids(rng, rows, "US-"),
            "account_id": pick(rng, rows, active_ids),
            "seat_no": rng.integers(1, 7, rows),
            "used_on": format_iso_dates(_generate_dates(rng, rows, "2025-01-10", 120, [0, -1, -parameters["window"]])),
            "client": pick(rng, rows, {"web": 50, "desktop": 25, "mobile": 15, "api": 10}),
            "minutes": np.where(
                some(rng, rows, 0.15),
                pick(rng, rows, [0.5, 1.0, 2.0, 3.0, 5.0, 710.0]),
                generate_amounts(rng, rows, 22),
            ),
        }
    )
    table_row_count = max(40, rows // 4)
    opened = generate_timestamps(rng, table_row_count, "2025-01-01", days=130)
    support_boundaries = [*SNAPSHOTS, *(SNAPSHOTS - parameters["support_days"] * DAY)]
    opened = insert_values(rng, opened, support_boundaries, 0.05)
    resolution_times = pd.to_timedelta(
        (3600 * generate_amounts(rng, table_row_count, 30, 1.3)).astype("int64") + 60, unit="s"
    )
    resolved = (opened + resolution_times).mask(some(rng, table_row_count, 0.12))
    tickets = pd.DataFrame(
        {
            "ticket_id": generate_ids(rng, table_row_count, "TK-"),
            "account_id": pick(rng, table_row_count, account_ids),
            "opened_at": format_iso_timestamps(opened),
            "resolved_at": format_iso_timestamps(resolved),
            "priority": pick(rng, table_row_count, {"P1": 12, "P2": 28, "P3": 60}),
            "topic": pick(rng, table_row_count, {"bug": 40, "how_to": 45, "spam": 15}).mask(
                some(rng, table_row_count, 0.15)
            ),
        }
    )
    due = _generate_dates(rng, table_row_count, "2025-01-01", 120, [-parameters["grace"]])
    paid = (due + pick(rng, table_row_count, {-3: 4, 0: 3, 5: 2, 10: 2, 14: 2, 25: 2, 45: 2}) * DAY).mask(
        some(rng, table_row_count, 0.12)
    )
    invoices = pd.DataFrame(
        {
            "invoice_id": generate_ids(rng, table_row_count, "IN-"),
            "account_id": pick(rng, table_row_count, account_ids),
            "due_on": format_iso_dates(due),
            "paid_on": format_iso_dates(paid),
            "method": pick(rng, table_row_count, {"card": 55, "transfer": 30, "cheque": 15}),
            "amount": (generate_amounts(rng, table_row_count, 420) + 60).round(2),
            "discount": pd.Series(generate_amounts(rng, table_row_count, 15, 0.25)).where(
                some(rng, table_row_count, 0.3)
            ),
        }
    )
    plans = shuffle_rows(rng, _generate_plans(rng, accounts))
    return {"usage": usage, "accounts": accounts, "plans": plans, "tickets": tickets, "invoices": invoices}
