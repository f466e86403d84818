"""Four months of an independent label's streams and downloads, with its rate card, splits and payees."""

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
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

START = "2025-01-02"
DAYS = 118
TERRITORIES = {"US": 30, "GB": 18, "DE": 15, "JP": 12, "ZA": 11, "NA": 14}
CURRENCIES = {"US": "USD", "GB": "GBP", "DE": "EUR", "JP": "JPY", "ZA": "USD", "NA": "USD"}
CHANGES = ["2025-02-01", "2025-03-01", "2025-04-01"]


def _generate_rate_card(rng: Generator) -> pd.DataFrame:
    card = pd.MultiIndex.from_product([TERRITORIES, ["paid", "free"]], names=["territory", "tier"]).to_frame(
        index=False
    )
    card = pd.concat(
        [card.assign(since="2024-07-01"), card.assign(since=pick(rng, len(card), CHANGES))], ignore_index=True
    )
    cents = pd.Series(rng.uniform(0.2, 0.6, len(card)) * np.where(card["tier"] == "paid", 1, 0.4)).map("{:.3f}".format)
    return pd.DataFrame({"line": card["territory"] + ";" + card["tier"] + ";" + card["since"] + ";" + cents})


def _generate_splits(rng: Generator, tracks: pd.Series, payees: pd.Series) -> pd.DataFrame:
    renewed = tracks.index[some(rng, len(tracks), 0.5)]
    change = pick(rng, len(renewed), CHANGES).set_axis(renewed).reindex(tracks.index)
    initial = pd.DataFrame({"isrc": tracks, "valid_from": "2024-01-01", "valid_to": change})
    deals = pd.concat([initial, pd.DataFrame({"isrc": tracks, "valid_from": change}).dropna()], ignore_index=True)
    artist_indexes = rng.integers(len(payees), size=len(deals))
    producer_indexes = (artist_indexes + rng.integers(1, len(payees), len(deals))) % len(payees)
    basis_points = pick(rng, len(deals), [5000, 6000, 7500, 8250])
    artists = deals.assign(payee_id=payees.take(artist_indexes).to_numpy(), role="artist", share_bp=basis_points)
    producers = deals.assign(
        payee_id=payees.take(producer_indexes).to_numpy(), role="producer", share_bp=10_000 - basis_points
    )
    return shuffle_rows(rng, pd.concat([artists, producers]))


def _generate_streams(rng: Generator, row_count: int, tracks: pd.Series, min_seconds: float) -> pd.DataFrame:
    play_count = row_count * 10 // 11
    played = generate_timestamps(rng, play_count, START, DAYS)
    near_change = pd.to_datetime(pick(rng, play_count, CHANGES)) + pd.to_timedelta(
        rng.integers(-9, 30, play_count), unit="h"
    )
    played = played.mask(
        some(rng, play_count, 0.15), near_change + pd.to_timedelta(rng.integers(3600, size=play_count), unit="s")
    )
    isrc = pick(rng, play_count, tracks)
    listeners = pd.Series(7_300_000_000_000_000_000 + generate_serial_numbers(rng, max(20, row_count // 12))).astype(
        "str"
    )
    initial = pd.DataFrame(
        {
            "play_id": generate_ids(rng, play_count, "PL-"),
            "delivery": 1,
            "service": pick(rng, play_count, {"tunewave": 50, "echobox": 32, "lumen": 18}),
            "isrc": isrc.mask(some(rng, play_count, 0.12), isrc.str.lower()).mask(
                some(rng, play_count, 0.08), isrc + " "
            ),
            "territory": pick(rng, play_count, TERRITORIES),
            "plan": pick(rng, play_count, {"premium": 45, "family": 17, "student": 10, "ad_supported": 28}),
            "played_epoch": played.astype("datetime64[s]").astype("int64"),
            "seconds_played": np.where(
                some(rng, play_count, 0.15),
                pick(rng, play_count, [8.0, *list_neighbours([min_seconds], 1.0)]),
                rng.uniform(46, 280, play_count).round(1),
            ),
            "listener_id": pick(rng, play_count, listeners).mask(some(rng, play_count, 0.1)),
            "verdict": pick(rng, play_count, {"clean": 95, "artificial": 5}),
        }
    )
    redeliveries = initial[some(rng, play_count, 0.1)].reset_index(drop=True)
    redeliveries = redeliveries.assign(
        delivery=2,
        verdict=pick(rng, len(redeliveries), {"clean": 6, "artificial": 4}),
        plan=pick(rng, len(redeliveries), ["premium", "ad_supported"]),
    )
    return shuffle_rows(rng, pd.concat([initial, redeliveries]))


def _generate_downloads(rng: Generator, row_count: int, tracks: pd.Series) -> pd.DataFrame:
    territory = pick(rng, row_count, TERRITORIES)
    sold = format_iso_dates(generate_timestamps(rng, row_count, START, DAYS)).mask(
        some(rng, row_count, 0.1), pick(rng, row_count, CHANGES)
    )
    # Downloads launch in ZA in February, so one territory has a month with streams only.
    territory = territory.mask((territory == "ZA") & (sold < CHANGES[0]), "US")
    currency = territory.map(CURRENCIES)
    price = pick(rng, row_count, [79, 99, 129]) * np.where(currency == "JPY", 2, 1)
    sales = pd.DataFrame(
        {
            "store": pick(rng, row_count, {"trackshop": 55, "hifi_direct": 30, "label_site": 15}),
            "isrc": pick(rng, row_count, tracks),
            "territory": territory,
            "sold_on": sold.str[8:] + "/" + sold.str[5:7] + "/" + sold.str[:4],
            "currency": currency,
            "price_minor": price,
            "tax_minor": (price // 6).where(territory != "US"),
            "kind": pick(rng, row_count, {"sale": 82, "refund": 9, "promo": 9}),
        }
    )
    sales = shuffle_rows(rng, pd.concat([sales, sales[some(rng, row_count, 0.1)]]))
    sales.insert(0, "sale_id", generate_ids(rng, len(sales), "DL-"))
    return sales


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    tracks = generate_ids(rng, max(16, rows // 40), "QZLBL")
    payee_count = max(16, rows // 60)
    payees = pd.DataFrame(
        {
            "payee_id": generate_ids(rng, payee_count, "PY-"),
            "advance": pd.Series(generate_amounts(rng, payee_count, 3.5, 0.5)).where(some(rng, payee_count, 0.6)),
            "tax_status": pick(rng, payee_count, {"domestic": 5, "treaty": 3, "foreign": 2}),
        }
    )
    return {
        "streams": _generate_streams(rng, rows, tracks, parameters["min_seconds"]),
        "downloads": _generate_downloads(rng, max(40, rows // 5), tracks),
        "rate_card": _generate_rate_card(rng),
        "splits": _generate_splits(
            rng, tracks[~some(rng, len(tracks), 0.1)].reset_index(drop=True), payees["payee_id"]
        ),
        "payees": payees,
    }
