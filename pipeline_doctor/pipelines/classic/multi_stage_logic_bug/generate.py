"""A month of orders from three channels, a few of them gifts, and the customers behind them."""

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
    pick,
    some,
)

_STATUSES = {
    "completed": 76,
    "Completed": 5,
    "COMPLETED": 5,
    "cancelled": 6,
    "Cancelled": 1,
    "CANCELLED": 1,
    "pending": 6,
}


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    customer_count = max(12, rows // 5)
    customers = pd.DataFrame(
        {
            "customer_id": generate_ids(rng, customer_count, "C-"),
            "segment": pick(rng, customer_count, ["consumer", "small_business", "enterprise", "education"]),
        }
    )
    status = pick(rng, rows, _STATUSES)
    channel = np.select([status.str.islower(), status.str.isupper()], ["web", "marketplace"], "phone")
    buyer = pick(rng, rows, customers["customer_id"])
    orders = pd.DataFrame(
        {
            "order_id": generate_ids(rng, rows, "SO-"),
            "order_date": format_iso_dates(generate_timestamps(rng, rows, "2025-04-01", days=30)),
            "channel": channel,
            "status": status,
            "customer_id": buyer,
            "recipient_id": buyer.mask(some(rng, rows, 0.06), pick(rng, rows, customers["customer_id"])),
            "amount": generate_amounts(rng, rows, median=90),
        }
    )
    return {"orders": orders, "customers": customers}
