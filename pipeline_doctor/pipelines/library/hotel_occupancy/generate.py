"""June in a small hotel group: direct bookings, the channel manager's messages, and rooms out of order."""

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
    generate_serial_numbers,
    generate_timestamps,
    pick,
    shuffle_rows,
    some,
)

AGENCIES = ["Séjour Plus", "Städtereisen", "Roomfinder"]
REOPENING_DAY = "2025-06-03"


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    hotel_count = max(3, rows // 250)
    hotels = pd.DataFrame(
        {"hotel_id": generate_serial_numbers(rng, hotel_count, start=100), "rooms": rng.integers(45, 65, hotel_count)}
    )
    closure_count = rows // 20
    out_of_order = pd.DataFrame(
        {
            "work_order": generate_ids(rng, closure_count, "WO-"),
            "hotel_id": pick(rng, closure_count, hotels["hotel_id"]),
            "night": generate_timestamps(rng, closure_count, "2025-06-01", days=30).dt.strftime("%d/%m/%Y"),
            "rooms": rng.integers(1, 5, closure_count),
            "reason": pick(rng, closure_count, {"repair": 4, "refit": 3, "cleaning": 3}),
        }
    )
    direct = _generate_direct_bookings(rng, rows * 3 // 5, hotels)
    messages = _generate_messages(rng, rows, hotels)
    # The last hotel is closed before `REOPENING_DAY`, so it has nights with no rooms sold.
    reopened_id = hotels["hotel_id"].iloc[-1]
    return {
        "direct_bookings": direct[(direct["hotel_id"] != reopened_id) | (direct["arrival"] >= REOPENING_DAY)],
        "channel_messages": messages[(messages["property"] != reopened_id) | (messages["check_in"] >= REOPENING_DAY)],
        "hotels": hotels,
        "out_of_order": out_of_order,
    }


def _generate_stays(rng: Generator, row_count: int) -> tuple[pd.Series, pd.Series, pd.Series]:
    arrival = generate_timestamps(rng, row_count, "2025-05-28", days=35).dt.floor("D")
    nights = pick(rng, row_count, {1: 6, 2: 6, 3: 4, 4: 2, 5: 1, 6: 1, 7: 1, 10: 1})
    return arrival, nights, pick(rng, row_count, {1: 12, 2: 3, 3: 1})


def _generate_direct_bookings(rng: Generator, row_count: int, hotels: pd.DataFrame) -> pd.DataFrame:
    arrival, nights, rooms = _generate_stays(rng, row_count)
    bookings = pd.DataFrame(
        {
            "hotel_id": pick(rng, row_count, hotels["hotel_id"]),
            "arrival": format_iso_dates(arrival),
            "departure": format_iso_dates(arrival + pd.to_timedelta(nights, unit="D")),
            "rooms": rooms,
            "origin": pick(rng, row_count, {"WEB": 5, "TEL": 2, "WLK": 1, "CRP": 2}),
            "status": pick(rng, row_count, {"confirmed": 16, "cancelled": 2, "no_show": 2}),
            "prepaid": pick(rng, row_count, {"Y": 2, "N": 3}),
            "nightly_rate": generate_amounts(rng, row_count, median=135, sigma=0.35),
            "discount": pick(rng, row_count, [5.0, 10.0, 15.0]).where(some(rng, row_count, 0.3)),
        }
    )
    companion_bookings = bookings[some(rng, row_count, 0.06)]
    bookings = shuffle_rows(rng, pd.concat([bookings, companion_bookings]))
    bookings.insert(0, "folio", generate_ids(rng, len(bookings), "F-"))
    return bookings


def _generate_messages(rng: Generator, row_count: int, hotels: pd.DataFrame) -> pd.DataFrame:
    booking_count = row_count // 2
    bookings = pd.DataFrame(
        {
            "agency": pick(rng, booking_count, AGENCIES),
            "property": pick(rng, booking_count, hotels["hotel_id"]),
        }
    )
    bookings["reference"] = rng.integers(100_000, 900_000) + bookings.groupby("agency").cumcount()
    message_count = row_count * 9 // 10
    messages = bookings.take(pick(rng, message_count, np.arange(booking_count))).reset_index(drop=True)
    sequence = messages.groupby(["agency", "reference"]).cumcount() + 1
    arrival, nights, rooms = _generate_stays(rng, message_count)
    decomposed = messages["agency"].str.normalize("NFD")
    messages = messages.assign(
        agency=decomposed.where(
            some(rng, message_count, 0.3),
            messages["agency"].mask(some(rng, message_count, 0.2), lambda agency: agency + " "),
        ),
        sequence=sequence,
        action=pick(rng, message_count, {"modify": 3, "cancel": 1}).mask(sequence == 1, "new"),
        check_in=format_iso_dates(arrival),
        check_out=format_iso_dates(arrival + pd.to_timedelta(nights, unit="D")),
        units=rooms,
        total_price=(generate_amounts(rng, message_count, median=150, sigma=0.35) * nights * rooms).round(2),
        promotion=pick(rng, message_count, {None: 7, "mobile": 2, "member": 1}),
        delivery=1,
    )
    return shuffle_rows(rng, pd.concat([messages, messages[some(rng, message_count, 0.1)].assign(delivery=2)]))
