"""Five weeks of orders around New Year, on three storefronts that number their sellers separately."""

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
    generate_serial_numbers,
    generate_timestamps,
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

STOREFRONTS = ["crafts", "vintage", "outlet"]
CATEGORIES = ["home", "fashion", "jewellery", "toys"]


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    seller_count = max(rows // 60, 5)
    sellers = pd.DataFrame(
        {
            "storefront": np.repeat(STOREFRONTS, seller_count),
            "seller_no": np.tile(generate_serial_numbers(rng, seller_count), 3),
        }
    )
    lines = _generate_lines(rng, rows, sellers, [parameters["bands_mid"], parameters["bands_premium"]])
    return {
        "order_lines": shuffle_rows(rng, lines.assign(ordered_at=format_iso_timestamps(lines["ordered_at"]))),
        "refund_events": _generate_refunds(rng, lines[some(rng, rows, 0.2)]),
        "seller_changes": _generate_seller_changes(rng, sellers),
        "manual_adjustments": _generate_adjustments(rng, max(rows // 12, 24), sellers),
        "fee_schedule": _generate_fees(rng),
    }


def _generate_lines(
    rng: Generator, row_count: int, sellers: pd.DataFrame, band_boundaries: list[float]
) -> pd.DataFrame:
    order_count = row_count * 2 // 3
    weights = rng.uniform(0.15, 1, len(sellers))
    orders = sellers.take(rng.choice(len(sellers), order_count, p=weights / weights.sum())).reset_index(drop=True)
    orders["order_id"] = generate_ids(rng, order_count, "MO-")
    orders["ordered_at"] = generate_timestamps(rng, order_count, "2024-12-15", days=37)
    orders["shipping"] = pick(rng, order_count, [3.95, 5.5, 8.25]).mask(some(rng, order_count, 0.3))
    lines = orders.take(pick(rng, row_count, np.arange(order_count))).reset_index(drop=True)
    on_boundary = some(rng, row_count, 0.14)
    lines.insert(0, "line_id", generate_ids(rng, row_count, "LN-"))
    return lines.assign(
        sku=pick(rng, row_count, {"ART-": 60, "KIT-": 32, "QAT-": 5, "QA.": 3}) + generate_ids(rng, row_count, ""),
        category=pick(rng, row_count, dict.fromkeys(CATEGORIES, 5) | {"Home": 1, "Toys": 1, "fashion ": 1, None: 1}),
        status=pick(rng, row_count, {"delivered": 70, "shipped": 20, "cancelled": 6, "unpaid": 4}),
        quantity=np.where(on_boundary, 1, pick(rng, row_count, {1: 7, 2: 2, 3: 1})),
        unit_price=np.where(
            on_boundary,
            pick(rng, row_count, [0.99, *list_neighbours(band_boundaries, 0.01)]),
            (generate_amounts(rng, row_count, 32, 1.0) + 8).round(2),
        ),
        coupon=pick(rng, row_count, [2.0, 3.5, 5.0]).where(some(rng, row_count, 0.25) & ~on_boundary),
    )


def _generate_refunds(rng: Generator, lines: pd.DataFrame) -> pd.DataFrame:
    refunded = lines.loc[lines.index.repeat(1 + some(rng, len(lines), 0.2))].reset_index(drop=True)
    row_count = len(refunded)
    refunds = pd.DataFrame(
        {
            "refund_id": generate_ids(rng, row_count, "re_"),
            "line_id": refunded["line_id"],
            "refunded_at": refunded["ordered_at"].astype("int64") + rng.integers(3600, 12 * 86_400, row_count),
            "state": pick(rng, row_count, {"succeeded": 9, "failed": 1}),
            "reason": pick(rng, row_count, {"returned": 5, "damaged": 3, "lost_in_transit": 2}).mask(
                some(rng, row_count, 0.15)
            ),
            "amount_cents": (refunded["unit_price"] * rng.uniform(20, 50, row_count)).astype("int64"),
            "attempt": 1,
        }
    )
    return shuffle_rows(rng, pd.concat([refunds, refunds[some(rng, row_count, 0.12)].assign(attempt=2)]))


def _generate_seller_changes(rng: Generator, sellers: pd.DataFrame) -> pd.DataFrame:
    edited_sellers = sellers[some(rng, len(sellers), 0.5)]
    edits = edited_sellers.assign(version=2, change=np.where(some(rng, len(edited_sellers), 0.15), "closed", "edited"))
    changes = shuffle_rows(rng, pd.concat([sellers.assign(version=1, change="opened"), edits]))
    row_count = len(changes)
    changes.insert(0, "change_id", generate_ids(rng, row_count, "SC-"))
    return changes.assign(
        tier=pick(rng, row_count, ["standard", "pro"]).mask(some(rng, row_count, 0.2)),
        verified=pick(rng, row_count, {"yes": 3, "no": 2}),
    )


def _generate_adjustments(rng: Generator, row_count: int, sellers: pd.DataFrame) -> pd.DataFrame:
    day = format_iso_dates(generate_timestamps(rng, row_count, "2024-12-16", days=35))
    amount = pd.Series(np.minimum(generate_amounts(rng, row_count, 40, 0.6), 900) + 1000 * some(rng, row_count, 0.15))
    adjustments = sellers.take(pick(rng, row_count, np.arange(len(sellers)))).reset_index(drop=True)
    adjustments = adjustments.assign(
        booked_on=day.str[8:] + "/" + day.str[5:7] + "/" + day.str[:4],
        kind=pick(rng, row_count, {"bonus": 3, "advertising": 5, "penalty": 2}),
        amount=amount.map("${:,.2f}".format),
        approved=pick(rng, row_count, {"Y": 9, "N": 1}),
    )
    adjustments = shuffle_rows(rng, pd.concat([adjustments, adjustments[some(rng, row_count, 0.1)]]))
    adjustments.insert(0, "adjustment_id", generate_ids(rng, len(adjustments), "ADJ-"))
    return adjustments


def _generate_fees(rng: Generator) -> pd.DataFrame:
    periods = [("2024-01-01", "2024-12-27", 6), ("2024-12-27", "2025-01-08", 9), ("2025-01-08", None, 12)]
    return pd.DataFrame(
        [
            (storefront, category, start, end, percent + rng.integers(0, 5) / 2)
            for storefront in STOREFRONTS
            for category in CATEGORIES
            for start, end, percent in periods
            if (storefront, category) != ("outlet", "toys")
        ],
        columns=["storefront", "category", "valid_from", "valid_to", "percent"],
    )
