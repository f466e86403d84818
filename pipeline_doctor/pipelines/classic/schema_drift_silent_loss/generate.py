"""A month of orders, with the parcels and refunds that followed them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Batch
from pipeline_doctor.pipelines.synthetic import (
    format_iso_dates,
    generate_amounts,
    generate_ids,
    generate_timestamps,
    insert_values,
    pick,
    some,
)


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    ordered = generate_timestamps(rng, rows, "2025-05-01", days=31)
    gross = generate_amounts(rng, rows, median=70) + 15
    orders = pd.DataFrame(
        {
            "order_id": generate_ids(rng, rows, "SO-"),
            "order_date": format_iso_dates(ordered),
            "store": pick(rng, rows, ["home", "garden", "outdoor", "kitchen", "office", "pets"]),
            "gross_amount": gross.round(2),
            "discount": np.where(some(rng, rows, 0.15), rng.choice([2.5, 5.0, 10.0], rows), np.nan),
        }
    )
    posted = orders["order_id"][some(rng, rows, 0.25)].reset_index(drop=True)
    table_row_count = len(posted)
    shipments = pd.DataFrame(
        {
            "parcel_id": generate_ids(rng, table_row_count, "P-"),
            "order_id": pick(rng, table_row_count, posted[: table_row_count * 4 // 5]),
            "carrier": pick(rng, table_row_count, {"post": 6, "courier": 3, "freight": 1}),
            "shipping_cost": insert_values(
                rng, generate_amounts(rng, table_row_count, median=6, sigma=0.4), [np.nan], 0.03
            ),
        }
    )
    refunded = orders[some(rng, rows, 0.1)].reset_index(drop=True)
    table_row_count = len(refunded)
    refunds = pd.DataFrame(
        {
            "refund_id": generate_ids(rng, table_row_count, "R-"),
            "order_id": refunded["order_id"],
            "reason": pick(rng, table_row_count, {"returned": 6, "damaged": 3, "goodwill": 2}),
            "refund_amount": (refunded["gross_amount"] * rng.uniform(0.1, 0.3, table_row_count)).round(2),
        }
    )
    return {"orders": orders, "shipments": shipments, "refunds": refunds}
