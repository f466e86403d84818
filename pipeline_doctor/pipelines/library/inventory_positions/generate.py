"""Six weeks of stock movements at two own warehouses and one run by a logistics partner."""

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
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

START = "2025-03-01"
DAYS = 42
WAREHOUSES = ["north", "south", "harbour"]


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    all_skus = generate_ids(rng, max(10, rows // 22) + 1, "SKU-")
    skus = all_skus[:-1]
    dormant_sku = all_skus.iloc[-1]
    listed_skus = skus[~some(rng, len(skus), 0.07)].reset_index(drop=True)
    items = pd.DataFrame(
        {
            "sku": listed_skus,
            "category": pick(rng, len(listed_skus), ["fasteners", "tools", "paint", "garden"]),
            "case_size": pick(rng, len(listed_skus), [6, 12, 24]),
            "unit_cost": generate_amounts(rng, len(listed_skus), median=9),
            "lead_days": pick(rng, len(listed_skus), [7, 14, 21, 28]).mask(some(rng, len(listed_skus), 0.15)),
        }
    )
    internal_movements = _generate_movements(rng, rows, skus, listed_skus, "MV-")
    internal_movements.insert(2, "warehouse", pick(rng, rows, WAREHOUSES[:2]))
    internal_movements["sku"] = internal_movements["sku"].mask(some(rng, rows, 0.06), internal_movements["sku"] + "  ")
    internal_movements["scanned_at"] = format_iso_timestamps(generate_timestamps(rng, rows, START, DAYS))
    internal_movements["reason"] = pick(rng, rows, {"order": 70, "transfer": 10, "showroom": 4}).mask(
        some(rng, rows, 0.2)
    )
    partner = _generate_movements(rng, rows // 3, skus, listed_skus, "PL-").rename(columns={"quantity": "qty"})
    partner["sku"] = partner["sku"].mask(some(rng, len(partner), 0.15), partner["sku"].str.lower())
    days = format_iso_dates(generate_timestamps(rng, len(partner), START, DAYS))
    partner["booked_on"] = days.mask(some(rng, len(partner), 0.3), days.str.replace("-", "/"))
    bins = pd.MultiIndex.from_product([listed_skus, WAREHOUSES], names=["sku", "warehouse"]).to_frame(index=False)
    return {
        "movements": shuffle_rows(rng, internal_movements),
        "partner_report": shuffle_rows(rng, partner),
        "stock_counts": _generate_counts(rng, bins, dormant_sku, parameters["safety"]),
        "items": pd.concat([items, items.dropna().tail(1).assign(sku=dormant_sku)]),
        "purchase_orders": _generate_orders(rng, bins),
    }


def _generate_movements(
    rng: Generator, row_count: int, skus: pd.Series, listed_skus: pd.Series, prefix: str
) -> pd.DataFrame:
    kind = pick(rng, row_count, {"pick": 68, "receipt": 18, "return": 8, "scrap": 6})
    in_cases = (kind == "receipt") & some(rng, row_count, 0.7)
    return pd.DataFrame(
        {
            "movement_id": generate_ids(rng, row_count, prefix),
            "sku": pick(rng, row_count, skus).mask(in_cases, pick(rng, row_count, listed_skus)),
            "movement_type": kind,
            "quantity": np.where(in_cases, rng.integers(1, 8, row_count), rng.integers(1, 25, row_count)).astype(float),
            "pack": np.where(in_cases, "case", "each"),
            "status": pick(rng, row_count, {"posted": 94, "void": 6}),
        }
    )


def _generate_counts(rng: Generator, bins: pd.DataFrame, dormant_sku: str, safety_stock: int) -> pd.DataFrame:
    """`dormant_sku` has no movements or orders, so its counts are next to its reorder point, `safety_stock`."""
    opening = bins.assign(counted_on="2025-02-28", status="approved")
    cycle = pd.concat([bins[some(rng, len(bins), 0.4)] for _ in range(2)], ignore_index=True)
    cycle["counted_on"] = format_iso_dates(generate_timestamps(rng, len(cycle), START, 18))
    cycle["status"] = pick(rng, len(cycle), {"approved": 7, "disputed": 2, "draft": 1})
    counts = pd.concat([opening, cycle.drop_duplicates(["sku", "warehouse", "counted_on"])], ignore_index=True)
    counts["counted_units"] = np.where(some(rng, len(counts), 0.06), -1.0, rng.integers(40, 220, len(counts)))
    dormant = opening.head(len(WAREHOUSES)).assign(sku=dormant_sku, counted_units=list_neighbours([safety_stock], 1.0))
    counts = pd.concat([counts, dormant], ignore_index=True)
    counts.insert(0, "count_id", generate_ids(rng, len(counts), "CT-"))
    return shuffle_rows(rng, counts)


def _generate_orders(rng: Generator, bins: pd.DataFrame) -> pd.DataFrame:
    orders = pd.concat([bins[some(rng, len(bins), 0.35)] for _ in range(2)], ignore_index=True)
    orders.insert(0, "order_id", generate_ids(rng, len(orders), "PO-"))
    orders["revision"] = pick(rng, len(orders), {1: 2, 4: 1, 9: 3, 10: 1})
    revised = orders[some(rng, len(orders), 0.7)]
    lines = pd.concat([orders, revised.assign(revision=revised["revision"] + 1)], ignore_index=True)
    lines["revision"] = lines["revision"].astype(str)
    lines["status"] = pick(rng, len(lines), {"open": 6, "confirmed": 3, "cancelled": 2})
    lines["ordered_units"] = rng.integers(3, 12, len(lines)) * 6
    lines["received_units"] = pick(rng, len(lines), [6.0, 12.0]).mask(some(rng, len(lines), 0.6))
    return shuffle_rows(rng, lines)
