"""A change log of the customer table, and a quarter of orders to be joined to it as of their time."""

import unicodedata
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
    pick,
    shuffle_rows,
    some,
)

REGIONS = {"Zürich": "DACH", "Köln": "DACH", "Malmö": "Nordics", "Oslo": "Nordics", "Málaga": "Iberia"}
CITIES = [*REGIONS, *(unicodedata.normalize("NFD", city) for city in REGIONS if not city.isascii()), "Leeds"]
MANAGERS = {None: 8, "AM-00": 2, "AM-11": 3, "AM-12": 3, "AM-14": 3}


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    customers = generate_serial_numbers(rng, rows // 5)
    changes = _generate_changes(rng, customers)
    orders = _generate_orders(rng, rows, customers, changes, parameters)
    changes["loaded_at"] = changes["changed_at"] + pd.to_timedelta(rng.integers(5, 900, len(changes)), unit="s")
    replayed = changes[some(rng, len(changes), 0.08)]
    log = pd.concat([changes, replayed.assign(loaded_at=replayed["loaded_at"] + pd.Timedelta(days=2))])
    log = shuffle_rows(rng, log)
    return {
        "customer_changes": log.assign(
            changed_at=format_iso_timestamps(log["changed_at"]), loaded_at=format_iso_timestamps(log["loaded_at"])
        ),
        "orders": orders,
        "territories": pd.DataFrame({"city": list(REGIONS), "region": list(REGIONS.values())}),
    }


def _generate_changes(rng: Generator, customers: np.ndarray) -> pd.DataFrame:
    def generate_events(ids: np.ndarray | pd.Series, op: str, start: str, days: int) -> pd.DataFrame:
        return pd.DataFrame(
            {"customer_id": ids, "op": op, "changed_at": generate_timestamps(rng, len(ids), start, days)}
        )

    updates = generate_events(pick(rng, 2 * len(customers), customers[len(customers) // 8 :]), "U", "2025-01-01", 60)
    deleted_ids = customers[some(rng, len(customers), 0.2)]
    parts = [
        generate_events(customers, "I", "2024-12-01", 30),
        updates,
        updates[some(rng, len(updates), 0.1)],
        generate_events(deleted_ids, "D", "2025-03-02", 10),
        generate_events(deleted_ids[::3], "I", "2025-03-15", 10),
    ]
    changes = pd.concat(parts).sort_values("changed_at", kind="stable", ignore_index=True)
    row_count = len(changes)
    changes.insert(0, "lsn", generate_serial_numbers(rng, row_count, start=4_000_000))
    return changes.assign(
        plan=pick(rng, row_count, {"basic": 5, "plus": 4, "premium": 2, "founder": 1, None: 1}),
        city=pick(rng, row_count, CITIES),
        account_manager=pick(rng, row_count, MANAGERS),
        marketing_opt_in=pick(rng, row_count, ["true", "false"]),
        credit_limit=generate_amounts(rng, row_count, median=2000).round(-1) + 100,
    )


def _generate_orders(
    rng: Generator, row_count: int, customers: np.ndarray, changes: pd.DataFrame, parameters: Mapping[str, Any]
) -> pd.DataFrame:
    buyer = pick(rng, row_count, customers).astype("float64")
    ordered_at = generate_timestamps(rng, row_count, "2025-01-01", days=90)
    at_change_time = some(rng, row_count, 0.06)
    recent = changes[changes["changed_at"] >= "2025-01-01"].sample(at_change_time.sum(), random_state=rng)
    buyer[at_change_time] = recent["customer_id"].to_numpy()
    ordered_at[at_change_time] = recent["changed_at"].to_numpy()
    amount = generate_amounts(rng, row_count, median=110)
    amount[some(rng, row_count, 0.03)] = parameters["large_order"]
    amount[some(rng, row_count, 0.02)] += 1200
    return pd.DataFrame(
        {
            "order_id": generate_ids(rng, row_count, "SO-"),
            "customer_id": buyer.mask(some(rng, row_count, 0.07)),
            "ordered_at": format_iso_timestamps(ordered_at),
            "channel": pick(rng, row_count, {"web": 5, "app": 3, "marketplace": 2}),
            "amount": amount,
            "voucher": pd.Series(amount / 10).round(0).where(some(rng, row_count, 0.25)),
            "exception": pick(rng, row_count, {None: 84, "cancelled": 8, "delayed": 8}),
        }
    )
