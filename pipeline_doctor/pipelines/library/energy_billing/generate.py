"""A week of smart-meter intervals across the spring clock change, with tariffs and payments."""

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

START = "2025-03-27"
DAYS = 7
PLANS = ["flex", "saver", "green"]
BANDS = ["night", "day", "peak"]


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    account_count = max(8, rows // 24)
    meter_numbers = 1_000_000 + rng.choice(9_000_000, account_count, replace=False)
    meter_numbers = np.where(
        some(rng, account_count, 0.6), meter_numbers + 10_000_000 * rng.integers(1, 10, account_count), meter_numbers
    )
    accounts = pd.DataFrame(
        {
            "account_id": generate_ids(rng, account_count, "AC-"),
            "meter_id": pd.Series(meter_numbers).map("{:08d}".format),
            "plan": pick(rng, account_count, PLANS),
            "segment": pick(rng, account_count, {"home": 6, "business": 3, "assisted": 2}),
            "discount_pct": pick(rng, account_count, [2.0, 5.0, 8.0]).mask(some(rng, account_count, 0.5)),
            "brought_forward": generate_amounts(rng, account_count, median=12)
            * np.where(some(rng, account_count, 0.2), -1, 1),
        }
    )
    accounts["plan"] = accounts["plan"].mask(some(rng, account_count, 0.2), accounts["plan"].str.upper())
    return {
        "meter_reads": _generate_reads(
            rng, accounts["meter_id"][~some(rng, account_count, 0.05)], max(4, rows // account_count)
        ),
        "accounts": shuffle_rows(rng, accounts),
        "tariffs": _generate_tariffs(rng),
        "payments": _generate_payments(rng, accounts["account_id"]),
    }


def _generate_reads(rng: Generator, meters: pd.Series, reads_per_meter: int) -> pd.DataFrame:
    # Sampling one interval from each slot of the week keeps a meter's intervals distinct.
    hours_per_slot = DAYS * 24 // reads_per_meter
    meter, slot = np.divmod(np.arange(len(meters) * reads_per_meter), reads_per_meter)
    row_count = len(meter)
    hours = slot * hours_per_slot + rng.integers(hours_per_slot, size=row_count)
    exports = some(rng, len(meters), 0.4)[meter]
    reads = pd.DataFrame(
        {
            "meter_id": meters.take(meter).reset_index(drop=True),
            "vendor": pick(rng, len(meters), ["gridlink", "voltnet", "amperia"]).take(meter).reset_index(drop=True),
            "hour_start": format_iso_timestamps(np.datetime64(START, "s") + hours.astype("timedelta64[h]")),
            "version": 1,
            "kwh": np.where(
                some(rng, row_count, 0.06) | (slot == 0) & (meter % 4 == 1), -1.0, generate_amounts(rng, row_count, 4)
            ),
            "export_kwh": np.where(exports, generate_amounts(rng, row_count, median=1.5), np.nan),
        }
    )
    reads = reads[~((slot // 4 == 2) & (meter % 3 == 0))]
    revised = reads[some(rng, len(reads), 0.1)]
    reads = pd.concat(
        [reads, revised.assign(version=2, kwh=generate_amounts(rng, len(revised), median=4))], ignore_index=True
    )
    reads["meter_id"] = reads["meter_id"].mask(reads["vendor"] == "voltnet", reads["meter_id"].str.lstrip("0"))
    reads = shuffle_rows(rng, reads)
    reads.insert(0, "read_id", generate_ids(rng, len(reads), "RD-"))
    return reads


def _generate_tariffs(rng: Generator) -> pd.DataFrame:
    prices = pd.MultiIndex.from_product([PLANS, BANDS], names=["plan", "band"]).to_frame(index=False)
    old_prices = prices.assign(valid_from="2025-01-01", valid_to="2025-04-01")
    tariffs = pd.concat([old_prices, prices.assign(valid_from="2025-04-01")], ignore_index=True)
    base_cents = tariffs["band"].map({"night": 12, "day": 24, "peak": 38})
    tariffs["cents_per_kwh"] = base_cents + rng.choice(600, len(tariffs), replace=False) / 100
    return shuffle_rows(rng, tariffs)


def _generate_payments(rng: Generator, accounts: pd.Series) -> pd.DataFrame:
    payers = accounts[~some(rng, len(accounts), 0.15)]
    row_count = len(payers) * 4
    payments = pd.DataFrame(
        {
            "payment_id": generate_ids(rng, row_count, "PM-"),
            "account_id": pick(rng, row_count, payers),
            "paid_on": format_iso_dates(generate_timestamps(rng, row_count, "2025-04-01", days=6)),
            "method": pick(rng, row_count, {"direct_debit": 5, "card": 3, "voucher": 1}),
            "amount": generate_amounts(rng, row_count, median=9),
            "outcome": pick(rng, row_count, {"cleared": 8, "bounced": 1}).mask(some(rng, row_count, 0.15)),
        }
    )
    padded = some(rng, row_count, 0.12)
    payments["account_id"] = payments["account_id"].mask(padded, " " + payments["account_id"])
    payments["paid_on"] = payments["paid_on"].mask(some(rng, row_count, 0.3), payments["paid_on"].str.replace("-", "/"))
    return shuffle_rows(rng, payments)
