"""Six weeks of a web shop's page hits and orders, across the spring clock changes."""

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
    generate_serial_numbers,
    generate_timestamps,
    insert_values,
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

STEPS = {
    "/": "browse",
    "/search": "browse",
    "/product/desk": "product",
    "/product/lamp": "product",
    "/basket": "basket",
    "/checkout": "checkout",
}
URL_WEIGHTS = {
    "/": 8,
    "/search?q=oak": 6,
    "/product/desk": 10,
    "/product/lamp?ref=home": 8,
    "/Product/Lamp": 6,
    "/basket": 14,
    "/Basket": 4,
    "/checkout": 8,
    "/checkout?step=pay": 5,
    "/blog/php-meetup": 2,
    "/blog/env-report": 2,
    "/help": 3,
}
USER_AGENTS = {
    "Chrome/133": 50,
    "Safari/18": 28,
    "Firefox/136": 10,
    "Chrome/131 CUBOT": 4,
    "IndexBot/2": 3,
    "linkbot/1": 2,
    "PriceSpider/4": 3,
}


def _generate_visitors(rng: Generator, row_count: int) -> pd.DataFrame:
    # Neighbouring ids beyond 2**53, as a sequence-based id service issues them.
    members = pd.Series(1_890_000_000_000_000_000 + generate_serial_numbers(rng, row_count)).astype("str")
    return pd.DataFrame(
        {
            "visitor_id": pick(rng, row_count, {"vx_": 60, "kd_": 24, "qat": 9, "qa_": 7})
            + generate_ids(rng, row_count, ""),
            "member_id": members.mask(some(rng, row_count, 0.3)),
            "device": pick(rng, row_count, {"desktop": 45, "phone": 40, "tablet": 15}),
        }
    )


def _generate_hits(rng: Generator, row_count: int, visitors: pd.DataFrame, timeout: int) -> pd.DataFrame:
    visit_count = row_count // 3
    visit_indexes = np.sort(pick(rng, row_count, np.arange(visit_count)).to_numpy())
    gaps = rng.integers(5, 420, row_count)
    gaps = insert_values(rng, gaps, [*list_neighbours([timeout], 1), timeout + rng.integers(2, 240)], 0.1)
    gaps[some(rng, row_count, 0.03)] = 86_400 + rng.integers(60, 600)
    starts = generate_timestamps(rng, visit_count, "2025-03-04", days=37).astype("int64").to_numpy()
    epoch = starts[visit_indexes] + gaps.groupby(visit_indexes).cumsum().to_numpy()
    visitor_indexes = pick(rng, visit_count, np.arange(len(visitors))).to_numpy()[visit_indexes]
    hits = visitors.take(visitor_indexes).reset_index(drop=True)
    probes = some(rng, row_count, 0.006)
    urls = np.empty(row_count, dtype=object)
    urls[probes] = pick(rng, int(probes.sum()), ["/admin/setup.php", "/app/.env"])
    urls[~probes] = pick(rng, int((~probes).sum()), URL_WEIGHTS)
    channels = pick(rng, row_count, {"search": 40, "social": 18, "email": 14, "": 28})
    return pd.DataFrame(
        {
            "hit_id": generate_ids(rng, row_count, "H-").take(rng.permutation(row_count)).to_numpy(),
            "visitor_id": hits["visitor_id"],
            "member_id": hits["member_id"].mask(some(rng, row_count, 0.15), "0" + hits["member_id"]),
            "sent_epoch": epoch,
            "url": pd.Series(urls, dtype="str"),
            "channel": channels.mask(channels == ""),
            "device": hits["device"],
            "user_agent": pick(rng, visit_count, USER_AGENTS).take(visit_indexes).to_numpy(),
            "load_seconds": pd.Series(generate_amounts(rng, row_count, 1.6) + 40 * some(rng, row_count, 0.03))
            .round(2)
            .mask(some(rng, row_count, 0.08)),
        }
    )


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    visitors = _generate_visitors(rng, max(20, rows // 6))
    hits = _generate_hits(rng, rows, visitors, 60 * parameters["timeout"])
    table_row_count = max(24, rows // 7)
    preceding_hits = hits.take(rng.choice(rows, table_row_count, replace=False)).reset_index(drop=True)
    delay = rng.integers(20, 60 * parameters["timeout"], table_row_count) + some(
        rng, table_row_count, 0.25
    ) * rng.integers(3600, 16 * 3600, table_row_count)
    orders = pd.DataFrame(
        {
            "order_id": generate_ids(rng, table_row_count, "WO-"),
            "visitor_id": preceding_hits["visitor_id"],
            "placed_at": format_iso_timestamps(pd.to_datetime(preceding_hits["sent_epoch"] + delay, unit="s")),
            "gateway": pick(rng, table_row_count, {"card": 55, "wallet": 30, "invoice": 15}),
            "status": pick(rng, table_row_count, {"paid": 55, "shipped": 30, "declined": 15}),
            "amount": np.where(
                some(rng, table_row_count, 0.06), 1.0, (generate_amounts(rng, table_row_count, 85) + 20).round(2)
            ),
            "voucher": pd.Series(generate_amounts(rng, table_row_count, 6, 0.3)).where(some(rng, table_row_count, 0.3)),
        }
    )
    table_row_count = max(4, len(visitors) // 16)
    public = visitors["visitor_id"][visitors["visitor_id"].str.startswith("vx_")]
    blocks = pd.DataFrame(
        {
            "block_id": generate_ids(rng, table_row_count, "B-"),
            "visitor_id": pick(rng, table_row_count, public).mask(some(rng, table_row_count, 0.25)),
            "reason": pick(rng, table_row_count, ["scraping", "card_testing"]),
        }
    )
    pages = pd.DataFrame({"path": list(STEPS), "step": list(STEPS.values())})
    return {"hits": shuffle_rows(rng, hits), "orders": orders, "blocks": blocks, "pages": pages}
