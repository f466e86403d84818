"""A month of shop orders, with revenue formatted for display."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.random import Generator

from pipeline_doctor.pipelines.model import Batch
from pipeline_doctor.pipelines.synthetic import (
    format_iso_dates,
    generate_amounts,
    generate_ids,
    generate_timestamps,
    pick,
    some,
)


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    revenue = generate_amounts(rng, rows, median=320) + 1000 * some(rng, rows, 0.2)
    orders = pd.DataFrame(
        {
            "order_id": generate_ids(rng, rows, "SO-"),
            "order_date": format_iso_dates(generate_timestamps(rng, rows, "2025-03-01", days=31)),
            "region": pick(rng, rows, ["North", "South", "East", "West", "Central"]),
            "status": pick(rng, rows, {"paid": 88, "refunded": 5, "cancelled": 7}),
            "revenue": pd.Series(revenue).map("{:,.2f}".format),
        }
    )
    return {"orders": orders}
