"""Four pay weeks of depot shifts around New Year, with corrections and mileage claims."""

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
    pick,
    shuffle_rows,
    some,
)

START = np.datetime64("2024-12-16", "s")
DAYS = 28
HOLIDAYS = {
    "north_depot": ["2024-12-25", "2025-01-01", "2025-01-02"],
    "harbour": ["2024-12-25", "2024-12-26", "2025-01-01"],
    "airport": ["2024-12-25", "2025-01-06"],
}


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    employee_count = max(rows // 28, 14)
    employees = pd.DataFrame(
        {
            "employee_id": generate_ids(rng, employee_count, "EMP-"),
            "team": pick(
                rng, employee_count, {"loading": 3, "drivers": 3, "repairs": 3, "Drivers": 1, "loading ": 1, None: 1}
            ),
            "contract": pick(rng, employee_count, {"full_time": 65, "part_time": 18, "apprentice": 9, "agency": 8}),
            "hourly_rate": np.where(
                some(rng, employee_count, 0.3),
                pick(rng, employee_count, [16.15, 17.4, 18.9, 19.99]),
                generate_amounts(rng, employee_count, 22, 0.15),
            ),
        }
    )
    holidays = [(site, day) for site, days in HOLIDAYS.items() for day in days]
    return {
        "time_clock": _add_corrections(rng, _generate_shifts(rng, rows, employees["employee_id"])),
        "employees": employees,
        "mileage_claims": _generate_claims(rng, max(rows // 4, 40), employees["employee_id"]),
        "holidays": pd.DataFrame(holidays, columns=["site", "holiday_on"]),
    }


def _generate_shifts(rng: Generator, row_count: int, employees: pd.Series) -> pd.DataFrame:
    """Return shifts that start on the hour, in two slots a day, and do not overlap for one employee."""
    employee_indexes, slot = np.divmod(
        np.sort(rng.choice(len(employees) * DAYS * 2, row_count, replace=False)), DAYS * 2
    )
    duty = pick(rng, row_count, {"rostered": 80, "call_out": 10, "training": 7, "standby": 3})
    start = (slot * 12 + rng.integers(0, 12, row_count)) * 60
    length = np.select(
        [duty == "call_out", duty == "standby"],
        [rng.integers(70, 240, row_count), rng.integers(24, 30, row_count) * 60],
        rng.integers(12, 21, row_count) * 30,
    )
    previous_end = (
        pd.Series(start + length).groupby(employee_indexes).cummax().groupby(employee_indexes).shift(fill_value=-1)
    )
    shifts = pd.DataFrame(
        {
            "shift_id": generate_ids(rng, row_count, "SH-"),
            "revision": 1,
            "action": "save",
            "employee_id": employees.take(employee_indexes).reset_index(drop=True),
            "site": pick(rng, row_count, list(HOLIDAYS)),
            "duty": duty,
            "clock_in": format_iso_timestamps(START + start.astype("timedelta64[m]")),
            "clock_out": format_iso_timestamps(START + (start + length).astype("timedelta64[m]")).mask(
                some(rng, row_count, 0.03)
            ),
            "break_minutes": pick(rng, row_count, [0.0, 15.0, 30.0, 45.0, 60.0]).mask(some(rng, row_count, 0.15)),
        }
    )
    return shifts[start > previous_end].reset_index(drop=True)


def _add_corrections(rng: Generator, shifts: pd.DataFrame) -> pd.DataFrame:
    corrections = shifts[some(rng, len(shifts), 0.14)].reset_index(drop=True)
    row_count = len(corrections)
    corrections = corrections.assign(
        revision=2,
        action=pick(rng, row_count, {"save": 3, "delete": 1}),
        break_minutes=pick(rng, row_count, [10.0, 25.0, 50.0]).mask(some(rng, row_count, 0.3)),
    )
    records = shuffle_rows(rng, pd.concat([shifts, corrections]))
    records.insert(0, "record_id", generate_ids(rng, len(records), "TC-"))
    return records


def _generate_claims(rng: Generator, row_count: int, employees: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "claim_id": generate_ids(rng, row_count, "CL-"),
            "employee_id": pick(rng, row_count, employees),
            "travelled_on": format_iso_dates(generate_timestamps(rng, row_count, str(START), DAYS)),
            "status": pick(rng, row_count, {"approved": 80, "submitted": 12, "rejected": 8}),
            "miles": pd.Series(rng.integers(3, 90, row_count)).astype("str"),
            "tolls": np.where(some(rng, row_count, 0.3), generate_amounts(rng, row_count, 6, 0.4), np.nan),
        }
    )
