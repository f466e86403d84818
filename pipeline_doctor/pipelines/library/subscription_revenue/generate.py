"""Six month-ends of a per-seat software business, with two price changes."""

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

LIST_PRICES = {"starter": 8.95, "team": 18.9, "scale": 37.3}
MARKETS = ["NA", "EMEA", "APAC"]
MONTH_ENDS = pd.date_range("2024-12-31", periods=6, freq="ME", unit="s").to_series()
NEGOTIATED_COUNT = 4
NEGOTIATED_SEATS = 35


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    account_count = max(rows // 6, 30)
    accounts = pd.DataFrame(
        {
            "account_id": generate_ids(rng, account_count, "ACC-"),
            "size_code": pick(rng, account_count, {"S": 5, "M": 3, "E": 2}).mask(some(rng, account_count, 0.08)),
            "market": pick(rng, account_count, MARKETS),
            "account_type": pick(rng, account_count, {"customer": 85, "partner": 9, "internal": 6}),
        }
    )
    subscriptions = _generate_subscriptions(
        rng, max(rows // 4, 50), accounts["account_id"][2:], parameters["trial_days"]
    )
    prices = _generate_prices(rng)
    seat_changes = _generate_seat_changes(rng, rows, subscriptions["subscription_id"][NEGOTIATED_COUNT:])
    _negotiate_deals(subscriptions, accounts, prices, parameters["key_deal_cents"])
    return {
        "subscriptions": shuffle_rows(rng, subscriptions),
        "seat_changes": seat_changes,
        "accounts": accounts,
        "plan_prices": prices,
    }


def _negotiate_deals(subscriptions: pd.DataFrame, accounts: pd.DataFrame, prices: pd.DataFrame, key_cents: int) -> None:
    """Overwrite the first subscriptions with deals whose MRR in February is a nominal cent, or next to `key_cents`."""
    accounts.loc[:1, ["market", "account_type"]] = [MARKETS[0], "customer"]
    is_current = (prices["plan"] == "team") & (prices["market"] == MARKETS[0]) & (prices["valid_from"] == "2025-01-31")
    list_price = NEGOTIATED_SEATS * prices.loc[is_current, "seat_price"].item()
    # The first account pays a cent in February, nothing in March, and returns in April.
    deals = {
        "account_id": accounts["account_id"].take([0, 0, 1, 1]).to_numpy(),
        "plan": "team",
        "channel": "sales",
        "signed_up_on": ["2025-01-01", "2025-03-01", "2024-10-01", "2024-10-01"],
        "cancelled_on": ["2025-03-10", None, None, None],
        "initial_seats": NEGOTIATED_SEATS,
        "monthly_discount": (list_price - np.array([1, 5000, key_cents - 1, key_cents]) / 100).round(2),
    }
    for name, values in deals.items():
        subscriptions.loc[: NEGOTIATED_COUNT - 1, name] = values


def _generate_subscriptions(rng: Generator, row_count: int, accounts: pd.Series, trial_days: int) -> pd.DataFrame:
    month_end = pick(rng, row_count, MONTH_ENDS)
    signed_up = generate_timestamps(rng, row_count, "2024-06-01", days=300)
    signed_up = signed_up.mask(some(rng, row_count, 0.15), month_end - np.timedelta64(trial_days, "D"))
    cancelled = signed_up + pd.to_timedelta(rng.integers(60, 200, row_count), unit="D")
    cancelled = cancelled.mask(some(rng, row_count, 0.5), cancelled + pd.offsets.MonthEnd(0))
    return pd.DataFrame(
        {
            "subscription_id": generate_ids(rng, row_count, "SUB-"),
            "account_id": pick(rng, row_count, accounts),
            "plan": pick(rng, row_count, {"starter": 6, "team": 6, "scale": 6, "Starter": 1, "Team": 1, "scale ": 1}),
            "channel": pick(rng, row_count, {"web": 5, "sales": 3, "app_store": 2}),
            "signed_up_on": format_iso_dates(signed_up),
            "cancelled_on": format_iso_dates(cancelled.where(some(rng, row_count, 0.45) & (cancelled < "2025-06-01"))),
            "initial_seats": rng.integers(1, 30, row_count),
            "monthly_discount": np.where(
                some(rng, row_count, 0.4), generate_amounts(rng, row_count, median=18), np.nan
            ),
        }
    )


def _generate_seat_changes(rng: Generator, row_count: int, subscriptions: pd.Series) -> pd.DataFrame:
    near_month_end = pick(rng, row_count, MONTH_ENDS) + pd.to_timedelta(
        rng.integers(12 * 3600, 34 * 3600, row_count), unit="s"
    )
    changed = generate_timestamps(rng, row_count, "2024-12-01", days=182).mask(
        some(rng, row_count, 0.35), near_month_end
    )
    changes = pd.DataFrame(
        {
            "change_id": generate_ids(rng, row_count, "CHG-"),
            "subscription_id": pick(rng, row_count, subscriptions[some(rng, len(subscriptions), 0.7)]),
            "changed_at": format_iso_timestamps(changed),
            "seats": rng.integers(1, 36, row_count),
            "status": pick(rng, row_count, {"applied": 80, "declined": 12, "quoted": 8}),
            "origin": pick(rng, row_count, ["console", "api", "support"]),
        }
    )
    return changes.drop_duplicates(["subscription_id", "changed_at"], ignore_index=True)


def _generate_prices(rng: Generator) -> pd.DataFrame:
    versions = [("2024-01-01", "2025-01-31", 0), ("2025-01-31", "2025-04-15", 1), ("2025-04-15", None, 2)]
    return pd.DataFrame(
        [
            (plan, market, start, end, round(price + increase + rng.integers(0, 16) * 0.05, 2))
            for plan, price in LIST_PRICES.items()
            for market in MARKETS
            for start, end, increase in versions
        ],
        columns=["plan", "market", "valid_from", "valid_to", "seat_price"],
    )
