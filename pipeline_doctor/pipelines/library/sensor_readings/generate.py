"""Four days of cold-store probe readings, across the spring clock change."""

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
    pick,
    shuffle_rows,
    some,
)

START = np.datetime64("2025-03-28T02:00", "s")
STEP = np.timedelta64(4, "h")
SLOT_COUNT = 24


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    sensor_count = max(5, rows // SLOT_COUNT)
    ids = generate_ids(rng, sensor_count, "TP-")
    room = np.arange(sensor_count) // 3
    storage = np.where(room % 2, "pharma", "chilled")
    sensors = pd.DataFrame(
        {
            "sensor_id": ids,
            "room": pd.Series(room + 1).map("CR-{:03d}".format),
            "storage": storage,
            "mounting": pick(rng, sensor_count, {"rack": 5, "ceiling": 2, "door": 2}),
        }
    )
    offsets = rng.integers(-90, 90, (sensor_count, 2)) / 100
    changed_at = rng.integers(4, SLOT_COUNT - 4, sensor_count)
    uncertified = some(rng, sensor_count, 0.08)
    offsets[uncertified] = 0

    sensor, slot = np.divmod(np.arange(sensor_count * SLOT_COUNT), SLOT_COUNT)
    limit = np.where(storage == "pharma", parameters["pharma_limit"], parameters["chilled_limit"])[sensor]
    is_over_limit = some(rng, len(slot) // 3, 0.2).repeat(3)
    celsius = np.where(is_over_limit, limit + rng.uniform(0.1, 3, len(slot)), limit - rng.uniform(0.5, 4, len(slot)))
    # Some excursions stay at, or just below, the critical temperature.
    on_boundary = is_over_limit & some(rng, len(slot) // 3, 0.4).repeat(3)
    peaks = parameters["critical"] - pick(rng, len(slot) // 3, [0.0, 0.05]).to_numpy().repeat(3)
    celsius = np.where(on_boundary, peaks, celsius)
    celsius = np.where(some(rng, len(slot), 0.05), limit, celsius)
    raw = (celsius - offsets[sensor, (slot >= changed_at[sensor]).astype(int)]).round(2)
    failed = some(rng, len(slot) // 3, 0.05).repeat(3) | some(rng, len(slot), 0.03)
    failed |= (slot == 0) & some(rng, sensor_count, 0.3)[sensor]
    is_missing = some(rng, len(slot) // 2, 0.03).repeat(2) | some(rng, len(slot), 0.04)
    # A report that is one second late makes a gap just longer than a whole number of hours.
    is_late = some(rng, len(slot), 0.01) | (np.roll(is_missing, 1) & some(rng, len(slot), 0.3))
    readings = pd.DataFrame(
        {
            "sensor_id": ids.take(sensor).reset_index(drop=True),
            "gateway": pick(rng, sensor_count, ["lora", "wifi", "wired"]).take(sensor).reset_index(drop=True),
            "recorded_at": format_iso_timestamps(START + slot * STEP + is_late.astype("timedelta64[s]")),
            "temperature": np.where(failed, -999.0, raw),
            "door_minutes": np.where(
                some(rng, sensor_count, 0.25)[sensor], np.nan, generate_amounts(rng, len(slot), median=4)
            ),
        }
    )
    return {
        "readings": _generate_uploads(rng, readings[~is_missing]),
        "calibrations": _generate_calibrations(rng, ids[~uncertified], offsets[~uncertified], changed_at[~uncertified]),
        "sensors": sensors,
        "service_visits": _generate_visits(rng, ids),
    }


def _generate_uploads(rng: Generator, readings: pd.DataFrame) -> pd.DataFrame:
    duplicates = readings[some(rng, len(readings), 0.05)]
    duplicates = duplicates.assign(temperature=rng.integers(100, 700, len(duplicates)) / 100)
    uploads = shuffle_rows(rng, pd.concat([readings, duplicates]))
    uploads.insert(0, "upload_id", generate_serial_numbers(rng, len(uploads)))
    return shuffle_rows(rng, uploads)


def _generate_calibrations(rng: Generator, ids: pd.Series, offsets: np.ndarray, changed_at: np.ndarray) -> pd.DataFrame:
    # Each sensor has a certificate from before the period, a renewal during it, and a failed attempt after that.
    row_count = len(ids)
    initial_times = START - rng.integers(86_400, 90 * 86_400, row_count).astype("timedelta64[s]")
    lead_seconds = np.where(some(rng, row_count, 0.4), 0, rng.integers(60, 9000, row_count))
    renewed = START + changed_at * STEP - lead_seconds.astype("timedelta64[s]")
    return shuffle_rows(
        rng,
        pd.DataFrame(
            {
                "certificate_id": generate_ids(rng, 3 * row_count, "CAL-"),
                "sensor_id": np.tile(ids, 3),
                "calibrated_at": format_iso_timestamps(np.concatenate([initial_times, renewed, renewed + 2 * STEP])),
                "lab": pick(rng, 3 * row_count, ["in_house", "accredited"]),
                "outcome": np.repeat(["passed", "passed", "failed"], row_count),
                "correction": np.concatenate([*offsets.T, rng.integers(100, 250, row_count) / 100]),
            }
        ),
    )


def _generate_visits(rng: Generator, ids: pd.Series) -> pd.DataFrame:
    visited = ids[some(rng, len(ids), 0.5)].reset_index(drop=True)
    starts = pd.Series(START + rng.integers(1, SLOT_COUNT - 4, len(visited)) * STEP)
    ends = starts + pick(rng, len(visited), [4, 8, 10]).to_numpy().astype("timedelta64[h]")
    return pd.DataFrame(
        {
            "visit_id": generate_ids(rng, len(visited), "SV-"),
            "sensor_id": visited,
            "started_at": format_iso_timestamps(starts).str.replace(" ", "T"),
            "ended_at": format_iso_timestamps(ends).str.replace(" ", "T").mask(some(rng, len(visited), 0.15)),
        }
    )
