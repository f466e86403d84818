"""A book of policies, with every version of their claims and the payments made on them."""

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
    generate_timestamps,
    insert_values,
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

PRODUCTS = {"MOT": "Motor", "HOM": "Home", "TRV": "Travel", "LIA": "Liability"}


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    policy_count = rows * 3 // 5
    inception = generate_timestamps(rng, policy_count, "2024-01-01", days=365).dt.floor("D")
    day = format_iso_dates(inception)
    policies = pd.DataFrame(
        {
            "policy_no": generate_ids(rng, policy_count, "POL-"),
            "product_code": pick(rng, policy_count, list(PRODUCTS)),
            "broker": pick(rng, policy_count, {"direct": 5, "panel": 3, "affinity": 2}),
            "inception": day.str[8:] + "/" + day.str[5:7] + "/" + day.str[:4],
            "cancelled_on": format_iso_dates(inception + _generate_day_offsets(rng, policy_count, 100, 330)).where(
                some(rng, policy_count, 0.12)
            ),
            "gross_premium": generate_amounts(rng, policy_count, median=2600, sigma=0.5),
        }
    )
    policy_indexes = rng.integers(policy_count, size=rows // 3)
    claims = pd.DataFrame(
        {
            "claim_id": generate_ids(rng, len(policy_indexes), "CLM-"),
            "policy_id": policies["policy_no"].take(policy_indexes).array,
            "loss_date": inception.take(policy_indexes).to_numpy()
            + _generate_day_offsets(rng, len(policy_indexes), 0, 100),
            "cause": pick(rng, len(policy_indexes), {"accident": 5, "theft": 3, "weather": 2, "glass": 1}),
        }
    )
    treaties = {"Product": list(PRODUCTS.values())[:3], "Retention GBP": rng.integers(8, 16, 3) * 500.0}
    return {
        "policies": policies,
        "claim_versions": _generate_versions(rng, rows, claims, parameters),
        "payments": _generate_payments(rng, rows * 2 // 3, claims, parameters),
        "treaties": pd.DataFrame(treaties),
    }


def _generate_day_offsets(rng: Generator, row_count: int, low: int, high: int) -> np.ndarray:
    return rng.integers(low, high, row_count).astype("timedelta64[D]")


def _generate_versions(
    rng: Generator, row_count: int, claims: pd.DataFrame, parameters: Mapping[str, Any]
) -> pd.DataFrame:
    versions = claims.take(pick(rng, row_count, np.arange(len(claims)))).reset_index(drop=True)
    recorded = versions["loss_date"] + _generate_day_offsets(rng, row_count, 1, 150)
    recorded[some(rng, row_count, 0.03)] = pd.Timestamp(parameters["valuation"])
    recorded[some(rng, row_count, 0.04)] = pd.Timestamp(parameters["valuation"]) + pd.Timedelta(days=9)
    versions = versions.assign(recorded_on=recorded).sort_values("recorded_on", ignore_index=True)
    versions.insert(1, "version", versions.groupby("claim_id").cumcount() + 1)
    reserve = generate_amounts(rng, row_count, median=1800, sigma=1.0).round(-1) + 10
    reserve = insert_values(rng, reserve, list_neighbours([parameters["review_reserve"]], 1.0), 0.15)
    versions = versions.assign(
        loss_date=format_iso_dates(versions["loss_date"]),
        recorded_on=format_iso_dates(versions["recorded_on"]),
        status=pick(rng, row_count, {"open": 10, "closed": 7, "void": 2}),
        reserve=pd.Series(reserve).mask(some(rng, row_count, 0.15)),
        litigated=pick(rng, row_count, {"Y": 1, "N": 4}),
        fraud_finding=pick(rng, row_count, {None: 14, "cleared": 3, "suspected": 2, "proven": 2}),
    )
    return shuffle_rows(rng, versions)


def _generate_payments(
    rng: Generator, row_count: int, claims: pd.DataFrame, parameters: Mapping[str, Any]
) -> pd.DataFrame:
    paid = claims.take(rng.integers(len(claims) // 8, len(claims), row_count)).reset_index(drop=True)
    paid_on = paid["loss_date"] + _generate_day_offsets(rng, row_count, 5, 180)
    paid_on[some(rng, row_count, 0.03)] = pd.Timestamp(parameters["valuation"])
    paid_on[some(rng, row_count, 0.03)] = pd.Timestamp(parameters["valuation"]) + pd.Timedelta(days=4)
    kind = pick(rng, row_count, {"indemnity": 6, "expense": 3, "recovery": 1})
    return pd.DataFrame(
        {
            "payment_id": generate_ids(rng, row_count, "PAY-"),
            "claim_id": paid["claim_id"],
            "paid_on": format_iso_dates(paid_on),
            "kind": kind,
            "office": pick(rng, row_count, ["Bristol", "Glasgow", "Leeds"]),
            "amount": np.where(
                kind == "indemnity", generate_amounts(rng, row_count, 1400, 1.0), generate_amounts(rng, row_count, 260)
            ),
            "bank_reference": generate_ids(rng, row_count, "BAC").mask(some(rng, row_count, 0.2)),
        }
    )
