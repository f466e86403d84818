"""Four weeks of production runs around New Year, with their inspections and stops."""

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

PRODUCTS = ["bracket", "housing", "impeller", "manifold", "valve"]
MINUTE = np.timedelta64(60, "s")


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    batch_count = max(40, rows * 2 // 5)
    lines = pd.Series(np.arange(max(2, batch_count // 50)) + 1).map("L{:02d}".format)
    started = generate_timestamps(rng, batch_count, "2024-12-16", days=28)
    minutes = np.where(
        some(rng, batch_count, 0.08), rng.integers(1500, 2000, batch_count), rng.integers(300, 700, batch_count)
    )
    batches = pd.DataFrame(
        {
            "batch_id": generate_ids(rng, batch_count, "B-"),
            "line": pick(rng, batch_count, lines),
            "product": pick(rng, batch_count, PRODUCTS),
            "run_type": pick(rng, batch_count, {"regular": 85, "rework": 8, "trial": 7}),
            "started_at": format_iso_timestamps(started),
            "ended_at": format_iso_timestamps(started + minutes * MINUTE),
            "units_started": pick(rng, batch_count, [200, 201, 400, 401, 500, 501, 800, 1000]),
            "material_kg": generate_amounts(rng, batch_count, median=420, sigma=0.4),
        }
    )
    stops = _generate_stops(rng, batches.assign(started=started), batch_count * 3 // 2)
    is_manual = some(rng, len(stops), 0.35)
    logbook = stops[is_manual].drop(columns=["lost_kg", "stopped_at"]).reset_index(drop=True)
    logbook = logbook.rename(columns={"stop_id": "entry_id", "reason": "cause", "minutes": "duration_min"})
    logbook["entry_id"] = generate_ids(rng, len(logbook), "LOG-")
    logbook["cause"] = logbook["cause"].mask(some(rng, len(logbook), 0.3), logbook["cause"].str.title() + " ")
    machine = stops[~is_manual].reset_index(drop=True)
    machine["seconds"] = machine.pop("minutes") * 60
    return {
        "batches": shuffle_rows(rng, batches),
        "inspections": _generate_inspections(rng, batches, parameters),
        "machine_stops": machine,
        "logbook": logbook,
    }


def _generate_inspections(rng: Generator, batches: pd.DataFrame, parameters: Mapping[str, Any]) -> pd.DataFrame:
    inspected = batches.loc[~some(rng, len(batches), 0.06), ["batch_id", "units_started", "ended_at"]]
    first_round = pd.concat([inspected.assign(station=name) for name in ("visual", "gauge")], ignore_index=True)
    first_round["round"] = pick(rng, len(first_round), {1: 6, 2: 2, 9: 2})
    repeated = first_round[some(rng, len(first_round), 0.3)]
    checks = pd.concat([first_round, repeated.assign(round=repeated["round"] + 1)], ignore_index=True)
    row_count = len(checks)
    # Whole percentages put many batches on a grade boundary, or just below it if they have an extra unit.
    percent = rng.integers(0, parameters["grade_b"] // 2 + 3, row_count)
    rejected = checks["units_started"] * percent // 100 + some(rng, row_count, 0.4) * rng.integers(1, 4, row_count)
    inspected_at = pd.to_datetime(checks["ended_at"]) + checks["round"].to_numpy() * 20 * MINUTE
    return shuffle_rows(
        rng,
        pd.DataFrame(
            {
                "inspection_id": generate_ids(rng, row_count, "QC-"),
                "batch_id": checks["batch_id"],
                "station": checks["station"],
                "round": checks["round"].astype(str),
                "inspected_at": format_iso_timestamps(inspected_at),
                "rejected": np.where(some(rng, row_count, 0.07), 9999.0, rejected),
            }
        ),
    )


def _generate_stops(rng: Generator, batches: pd.DataFrame, row_count: int) -> pd.DataFrame:
    stopped_batches = batches.take(rng.integers(len(batches), size=row_count)).reset_index(drop=True)
    reasons = pick(rng, row_count, {"breakdown": 4, "changeover": 3, "jam": 4, "no material": 2})
    return pd.DataFrame(
        {
            "stop_id": generate_ids(rng, row_count, "ST-"),
            "batch_id": stopped_batches["batch_id"],
            "stopped_at": format_iso_timestamps(stopped_batches["started"] + rng.integers(5, 240, row_count) * MINUTE),
            "reason": reasons.mask(some(rng, row_count, 0.12)),
            "minutes": np.where(
                some(rng, row_count, 0.25), rng.integers(1, 7, row_count), rng.integers(7, 45, row_count)
            )
            * 1.0,
            "lost_kg": np.where(some(rng, row_count, 0.3), np.nan, generate_amounts(rng, row_count, median=3)),
            "status": pick(rng, row_count, {"confirmed": 90, "withdrawn": 10}),
        }
    )
