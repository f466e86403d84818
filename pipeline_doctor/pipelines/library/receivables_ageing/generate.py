"""Seven months of invoices from two companies, part paid and part credited."""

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
    generate_serial_numbers,
    generate_timestamps,
    insert_values,
    pick,
    sample_balanced,
    shuffle_rows,
    some,
)

COMPANIES = ["trading", "services"]


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    customer_count = max(rows // 40, 8)
    customers = pd.DataFrame(
        {
            "company": np.repeat(COMPANIES, customer_count),
            "customer_no": np.tile(generate_serial_numbers(rng, customer_count), 2),
            "sector": pick(rng, 2 * customer_count, {"retail": 4, "industry": 4, "public": 2}),
            "terms": pick(rng, 2 * customer_count, ["net_14", "net_30", "month_following"]).mask(
                some(rng, 2 * customer_count, 0.15)
            ),
        }
    )
    as_of = pd.Timestamp(parameters["as_of"])
    band_boundaries = [1, parameters["bands_late"], parameters["bands_serious"], parameters["bands_doubtful"]]
    invoiced_customers = customers.take(pick(rng, rows, np.arange(2 * customer_count))).reset_index(drop=True)
    credit_days = invoiced_customers["terms"].fillna(parameters["default_terms"]).map({"net_14": 14, "net_30": 30})
    boundary_dates = as_of - pd.to_timedelta(pick(rng, rows, band_boundaries) + credit_days.fillna(0), unit="D")
    issued = generate_timestamps(rng, rows, "2024-09-01", days=215).mask(some(rng, rows, 0.15), boundary_dates)
    issued = issued.mask(
        some(rng, rows, 0.08), pick(rng, rows, pd.to_datetime(["2024-10-31", "2025-01-30"]).to_series())
    )
    issued = issued.mask(some(rng, rows, 0.01), as_of)
    invoices = pd.DataFrame(
        {
            "invoice_no": generate_ids(rng, rows, "INV-"),
            "company": invoiced_customers["company"],
            "customer_no": invoiced_customers["customer_no"],
            "issued_on": format_iso_dates(issued),
            "status": pick(rng, rows, {"issued": 84, "disputed": 7, "draft": 4, "void": 5}),
            "amount": (generate_amounts(rng, rows, median=2400) + 50).round(2),
            "purchase_order": generate_ids(rng, rows, "PO-").mask(some(rng, rows, 0.3)),
        }
    )
    # Replacements under warranty are invoiced at zero or at a nominal cent, and are never paid or credited.
    is_nominal = some(rng, rows, 0.012)
    invoices.loc[is_nominal, "amount"] = sample_balanced(rng, int(is_nominal.sum()), [0.0, 0.01]).to_numpy()
    return {
        "invoices": invoices,
        "bank_receipts": _generate_receipts(
            rng, invoices.assign(issued=issued)[some(rng, rows, 0.65) & ~is_nominal], as_of
        ),
        "credit_notes": _generate_credit_notes(rng, invoices[some(rng, rows, 0.1) & ~is_nominal]),
        "customers": customers[~some(rng, 2 * customer_count, 0.06)].reset_index(drop=True),
    }


def _generate_receipts(rng: Generator, invoices: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    parts = 1 + some(rng, len(invoices), 0.3)
    paid = invoices.assign(parts=parts).loc[invoices.index.repeat(parts)].reset_index(drop=True)
    row_count = len(paid)
    share = np.where(paid["parts"] == 2, rng.uniform(0.2, 0.55, row_count), 1)
    bank_charge = pick(rng, row_count, [0.01, 2.5, 7.5, 12.0, 24.0]) * (
        some(rng, row_count, 0.2) & (paid["parts"] == 1)
    )
    day = paid["issued"].dt.normalize() + pd.to_timedelta(rng.integers(1, 70, row_count), unit="D")
    day = day.mask(some(rng, row_count, 0.08) & (paid["issued"] < as_of), as_of)
    day = insert_values(rng, day, pd.to_datetime(["2024-08-31", "2024-09-01"]).as_unit(day.dt.unit), 0.015)
    reference = paid["invoice_no"].mask(some(rng, row_count, 0.08), paid["invoice_no"].str.lower())
    receipts = pd.DataFrame(
        {
            "receipt_id": generate_ids(rng, row_count, "RC-"),
            "reference": reference.mask(some(rng, row_count, 0.06), paid["invoice_no"] + " ").mask(
                some(rng, row_count, 0.03)
            ),
            "received_at": format_iso_timestamps(
                day + pd.to_timedelta(rng.integers(7 * 3600, 18 * 3600, row_count), unit="s")
            ),
            "method": pick(rng, row_count, {"transfer": 6, "direct_debit": 2, "cheque": 2}),
            "amount": (paid["amount"] * share - bank_charge).round(2),
            "return_code": pick(rng, row_count, {None: 95, "no_funds": 3, "recalled": 2}),
        }
    )
    return shuffle_rows(rng, receipts)


def _generate_credit_notes(rng: Generator, invoices: pd.DataFrame) -> pd.DataFrame:
    credited = invoices.loc[invoices.index.repeat(1 + some(rng, len(invoices), 0.25))].reset_index(drop=True)
    row_count = len(credited)
    amount = (credited["amount"] * rng.uniform(0.05, 0.4, row_count)).clip(10, 800) + 1000 * some(rng, row_count, 0.3)
    return pd.DataFrame(
        {
            "credit_no": generate_ids(rng, row_count, "CN-"),
            "invoice_no": credited["invoice_no"],
            "amount": amount.map("{:,.2f}".format),
            "approval": pick(rng, row_count, {None: 2, "granted": 2, "refused": 1}),
        }
    )
