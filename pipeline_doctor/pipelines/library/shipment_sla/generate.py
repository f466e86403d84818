"""Three weeks of shipments from one warehouse, tracked through two scan feeds."""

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
    pick,
    shuffle_rows,
    some,
)

CARRIERS = {"bluepost": 4, "roadline": 3, "metrobike": 2, "swiftvan": 2}
COURIERS = ["metrobike", "swiftvan"]
TRANSIT_DAYS = {"01": 2, "02": 2, "07": 1, "08": 1, "10": 1, "19": 1, "20": 2, "21": 2, "30": 3, "60": 3, "70": 4}
UNLISTED_AREAS = ["04", "59", "98"]
HOUR = np.timedelta64(3600, "s")


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    shipment_count = max(40, rows // 2)
    areas = pick(rng, shipment_count, [*TRANSIT_DAYS, *UNLISTED_AREAS])
    postcodes = areas + pd.Series(rng.integers(100, 1000, shipment_count)).astype(str)
    storefront = pick(rng, shipment_count, {"web": 3, "marketplace": 2})
    ready = generate_timestamps(rng, shipment_count, "2025-02-24", days=21)
    shipments = pd.DataFrame(
        {
            "shipment_id": generate_ids(rng, shipment_count, "SH-"),
            "storefront": storefront,
            "carrier": pick(rng, shipment_count, CARRIERS),
            "service": pick(rng, shipment_count, {"standard": 7, "express": 3}),
            "postcode": postcodes.mask(storefront == "marketplace", postcodes.str.lstrip("0")),
            "ready_at": format_iso_timestamps(ready),
            "weight_kg": generate_amounts(rng, shipment_count, median=6, sigma=1.0),
            "freight": generate_amounts(rng, shipment_count, median=14),
            "status": pick(rng, shipment_count, {"shipped": 93, "cancelled": 7}),
        }
    )
    scans = _generate_scans(rng, shipments.assign(ready=ready)[~some(rng, shipment_count, 0.04)])
    by_courier = scans.pop("carrier").isin(COURIERS)
    return {
        "shipments": shuffle_rows(rng, shipments),
        "network_feed": _build_network_feed(rng, scans[~by_courier]),
        "courier_feed": _build_courier_feed(rng, scans[by_courier]),
        "transit_times": pd.DataFrame({"area": list(TRANSIT_DAYS), "transit_days": list(TRANSIT_DAYS.values())}),
    }


def _generate_scans(rng: Generator, shipments: pd.DataFrame) -> pd.DataFrame:
    row_count = len(shipments)
    collected = shipments["ready"] + rng.integers(3600, 20 * 3600, row_count).astype("timedelta64[s]")
    delay = some(rng, row_count, 0.25) * rng.integers(0, 130 * 3600, row_count)
    transit_time = (rng.integers(10 * 3600, 36 * 3600, row_count) + delay).astype("timedelta64[s]")
    arrived = collected + transit_time
    delivered = ~some(rng, row_count, 0.05)
    returned = delivered & some(rng, row_count, 0.06)
    steps = [
        ("collected", collected, np.ones(row_count, dtype=bool)),
        ("sorted", collected + transit_time // 3, some(rng, row_count, 0.6)),
        ("attempted", arrived - 5 * HOUR, some(rng, row_count, 0.2)),
        ("attempted", arrived - 2 * HOUR, some(rng, row_count, 0.1)),
        ("delivered", arrived, delivered),
        ("delivered", arrived + 26 * HOUR, delivered & some(rng, row_count, 0.08)),
        ("returned", arrived + 70 * HOUR, returned),
    ]
    parcels = shipments[["shipment_id", "carrier"]]
    return pd.concat(
        [parcels.assign(event=event, at=scan_times)[mask] for event, scan_times, mask in steps], ignore_index=True
    )


def _build_network_feed(rng: Generator, scans: pd.DataFrame) -> pd.DataFrame:
    scans = shuffle_rows(rng, scans)
    row_count = len(scans)
    times = format_iso_timestamps(scans["at"])
    return pd.DataFrame(
        {
            "scan_id": generate_ids(rng, row_count, "N-"),
            "shipment_id": scans["shipment_id"].mask(some(rng, row_count, 0.08), scans["shipment_id"] + " "),
            "event": scans["event"],
            "scanned_at": times.mask(some(rng, row_count, 0.25), times.str.replace("-", "/")),
            "depot": pick(rng, row_count, ["EWR", "PHL", "BWI", "ORD"]).mask(some(rng, row_count, 0.1)),
        }
    )


def _build_courier_feed(rng: Generator, scans: pd.DataFrame) -> pd.DataFrame:
    scans = shuffle_rows(rng, scans)
    event_codes = {"collected": "PU", "sorted": "HB", "attempted": "NH", "delivered": "DL", "returned": "RT"}
    return pd.DataFrame(
        {
            "ping_id": generate_ids(rng, len(scans), "C-"),
            "reference": scans["shipment_id"].mask(some(rng, len(scans), 0.1), scans["shipment_id"].str.lower()),
            "code": scans["event"].map(event_codes),
            "epoch": scans["at"].astype("datetime64[s]").astype("int64"),
            "app": pick(rng, len(scans), ["android", "ios"]),
        }
    )
