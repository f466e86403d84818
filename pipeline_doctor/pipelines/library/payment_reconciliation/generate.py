"""Three weeks of card charges in five currencies, and the two ledgers that should agree with them."""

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

USD_RATES = {"USD": 1.0, "EUR": 1.08, "GBP": 1.29, "JPY": 0.0067, "KRW": 0.00069}
CURRENCY_SYMBOLS = {"USD": "$", "JPY": "¥", "KRW": "₩"}
MINOR_UNITS = {"USD": 100, "EUR": 100, "GBP": 100, "JPY": 1, "KRW": 1}


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    order_count = max(rows * 5 // 8, 60)
    currency = pick(rng, order_count, {"USD": 30, "EUR": 28, "GBP": 16, "JPY": 16, "KRW": 10})
    minor_amounts = (
        np.minimum(generate_amounts(rng, order_count, 240, 1.1), rng.uniform(4000, 6000, order_count))
        / currency.map(USD_RATES)
        * currency.map(MINOR_UNITS)
    )
    orders = pd.DataFrame(
        {
            "order_ref": generate_ids(rng, order_count, "ORD-"),
            "currency": currency,
            "minor": minor_amounts.astype("int64") + 1000,
            "at": generate_timestamps(rng, order_count, "2025-03-01", days=21),
            "parts": 1 + some(rng, order_count, 0.2),
        }
    )
    card_check = some(rng, order_count, 0.06) & (currency.map(MINOR_UNITS) == 100)
    orders["minor"] = orders["minor"].mask(card_check, pick(rng, order_count, [100, 200, 300]))
    entries = _generate_entries(rng, orders[~card_check & ~some(rng, order_count, 0.05)], parameters)
    european = entries["currency"].isin(["EUR", "GBP"])
    return {
        "processor_events": _generate_events(rng, orders[~some(rng, order_count, 0.03)]),
        "us_ledger": _build_us_ledger(rng, entries[~european].reset_index(drop=True)),
        "eu_ledger": _build_eu_ledger(rng, entries[european].reset_index(drop=True)),
        "fx_quotes": _generate_quotes(rng, min(rows // 40 + 6, 26)),
    }


def _split_into_instalments(orders: pd.DataFrame) -> pd.DataFrame:
    return orders.loc[orders.index.repeat(orders["parts"])].reset_index(drop=True)


def _generate_events(rng: Generator, orders: pd.DataFrame) -> pd.DataFrame:
    parts = _split_into_instalments(orders)
    row_count = len(parts)
    reference = parts["order_ref"].mask(some(rng, row_count, 0.06), parts["order_ref"].str.lower())
    is_second_instalment = parts["order_ref"].duplicated()
    initial_events = pd.DataFrame(
        {
            "charge_id": generate_ids(rng, row_count, "ch_"),
            "sequence": 1,
            "order_ref": reference.mask(some(rng, row_count, 0.05), parts["order_ref"] + " "),
            "created": parts["at"].astype("int64") + is_second_instalment * rng.integers(60, 100_000, row_count),
            "status": pick(rng, row_count, {"captured": 96, "failed": 4}),
            "method": pick(rng, row_count, {"card": 7, "wallet": 2, "bank_debit": 1}),
            "currency": parts["currency"].str.lower(),
            "amount_minor": parts["minor"],
            "fee_usd": np.where(some(rng, row_count, 0.15), np.nan, generate_amounts(rng, row_count, 2.5, 0.5)),
        }
    )
    followup_events = initial_events[some(rng, row_count, 0.35) & (initial_events["status"] == "captured")].reset_index(
        drop=True
    )
    followup_events = followup_events.assign(
        sequence=2, status=pick(rng, len(followup_events), {"settled": 9, "voided": 1})
    )
    events = shuffle_rows(rng, pd.concat([initial_events, followup_events]))
    events.insert(0, "event_id", generate_ids(rng, len(events), "evt_"))
    return events


def _generate_entries(rng: Generator, orders: pd.DataFrame, parameters: Mapping[str, Any]) -> pd.DataFrame:
    lag = pick(rng, len(orders), {1: 45, 2: 30, 3: 8, 4: 6, 5: 5, 6: 3, 7: 3}).to_numpy()
    entries = _split_into_instalments(orders.assign(at=orders["at"] + lag.astype("timedelta64[D]")))
    row_count = len(entries)
    tolerance = round(parameters["tolerance"] * 100)
    discrepancy = pick(rng, row_count, [tolerance, -tolerance, tolerance + 1, 1, 450]) * some(rng, row_count, 0.12)
    entries["amount"] = (entries["minor"] + discrepancy) / entries["currency"].map(MINOR_UNITS)
    return shuffle_rows(rng, entries)


def _generate_memos(rng: Generator, row_count: int) -> pd.Series:
    return pick(rng, row_count, {None: 82, "manual": 15, "migration": 3})


def _build_us_ledger(rng: Generator, entries: pd.DataFrame) -> pd.DataFrame:
    row_count = len(entries)
    amount_text = entries["amount"].map("{:,.2f}".format)
    amount_text = amount_text.where(entries["currency"] == "USD", amount_text.str[:-3])
    return pd.DataFrame(
        {
            "entry_id": generate_ids(rng, row_count, "JE-"),
            "order_ref": entries["order_ref"],
            "posted_on": format_iso_dates(entries["at"]),
            "account": pick(rng, row_count, {"card_clearing": 76, "wallet_clearing": 20, "gift_cards": 4}),
            "side": pick(rng, row_count, {"debit": 96, "credit": 4}),
            "currency": entries["currency"],
            "amount": entries["currency"].map(CURRENCY_SYMBOLS) + amount_text,
            "memo": _generate_memos(rng, row_count),
        }
    )


def _build_eu_ledger(rng: Generator, entries: pd.DataFrame) -> pd.DataFrame:
    row_count = len(entries)
    day = format_iso_dates(entries["at"])
    return pd.DataFrame(
        {
            "document_no": generate_ids(rng, row_count, "DOC-"),
            "order_ref": entries["order_ref"],
            "booking_date": day.str[8:] + "/" + day.str[5:7] + "/" + day.str[:4],
            "state": pick(rng, row_count, {"posted": 95, "parked": 5}),
            "currency": entries["currency"],
            "amount": entries["amount"].map("{:.2f}".format).str.replace(".", ","),
            "memo": _generate_memos(rng, row_count),
        }
    )


def _generate_quotes(rng: Generator, time_count: int) -> pd.DataFrame:
    times = pd.date_range("2025-02-27", "2025-03-23", periods=time_count).floor("h")
    grid = pd.MultiIndex.from_product([list(USD_RATES)[1:], ["mid", "bid"], times]).to_frame(index=False)
    row_count = len(grid)
    rate = (grid[0].map(USD_RATES) * rng.normal(1, 0.01, row_count)).round(7)
    opening = grid[2] == times[0]
    return pd.DataFrame(
        {
            "quote_id": generate_ids(rng, row_count, "FX-"),
            "currency": grid[0],
            "quote_type": grid[1],
            "quoted_at": format_iso_timestamps(grid[2] + pd.to_timedelta(rng.integers(0, 3600, row_count), unit="s")),
            "usd_rate": rate.mask(some(rng, row_count, 0.1) & ~opening),
        }
    )
