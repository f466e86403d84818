"""A quarter's invoices with their corrections, the bank's payments against them, and the accounts billed."""

from collections.abc import Mapping
from typing import Any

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


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    table_row_count = max(20, rows // 4)
    accounts = pd.DataFrame(
        {
            "account_id": generate_ids(rng, table_row_count, "A-"),
            "region": pick(rng, table_row_count, ["Americas", "Europe", "Asia Pacific"]),
        }
    )
    active = accounts["account_id"][~some(rng, table_row_count, 0.1)]
    table_row_count = rows * 9 // 10
    saved = generate_timestamps(rng, table_row_count, "2025-01-01", days=90)
    originals = pd.DataFrame(
        {
            "invoice_id": generate_ids(rng, table_row_count, "INV-"),
            "account_id": pick(rng, table_row_count, active),
            "amount": (generate_amounts(rng, table_row_count, median=400) + 50).round(2),
            "saved_at": format_iso_timestamps(saved),
        }
    )
    is_corrected = some(rng, table_row_count, 0.11)
    corrected_at = saved + pd.to_timedelta(rng.integers(3600, 5 * 86_400, table_row_count), unit="s")
    final_amounts = originals["amount"].mask(
        is_corrected, (originals["amount"] * rng.uniform(0.6, 0.9, table_row_count)).round(2)
    )
    corrections = originals.assign(amount=final_amounts, saved_at=format_iso_timestamps(corrected_at))[is_corrected]
    # Replicas flush in any order: half of the corrections are exported before the version they replace.
    invoices = pd.concat(
        [corrections[::2], shuffle_rows(rng, pd.concat([originals, corrections[1::2]]))], ignore_index=True
    )

    paid = originals.assign(amount=final_amounts)[~some(rng, table_row_count, 0.12)].reset_index(drop=True)
    table_row_count = len(paid)
    shortfall = pick(rng, table_row_count, {0.0: 80, 0.35: 4, 0.8: 4, 1.6: 4, 25.0: 8})
    settled = pd.DataFrame(
        {
            "invoice_id": paid["invoice_id"],
            "paid_amount": (paid["amount"] - shortfall).round(2),
            "status": "settled",
        }
    )
    bounced = originals[some(rng, len(originals), 0.06)]
    returned = pd.DataFrame(
        {"invoice_id": bounced["invoice_id"], "paid_amount": bounced["amount"], "status": "returned"}
    )
    payments = shuffle_rows(rng, pd.concat([settled, returned]))
    payments.insert(0, "payment_id", generate_ids(rng, len(payments), "PAY-"))
    return {"invoices": invoices, "payments": payments, "accounts": accounts}
