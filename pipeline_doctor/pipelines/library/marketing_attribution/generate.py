"""Two months of ad touches, conversions and platform spend."""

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
    insert_values,
    pick,
    shuffle_rows,
    some,
)

DAY = 86_400
LABELS = [
    "NA|search|brand",
    "NA|social|prospecting",
    "NA|display|retargeting",
    "EMEA|search|prospecting",
    "EMEA|social|retargeting",
    "EMEA|display|brand",
    "APAC|search|retargeting",
    "APAC|social|prospecting",
]
CURRENCIES = {"findr": "USD", "chatter": "EUR", "bannerly": "GBP"}


def _generate_conversions(rng: Generator, row_count: int, customers: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "conversion_id": generate_ids(rng, row_count, "CV-"),
            "revision": 1,
            "customer_ref": pick(rng, row_count, customers).mask(some(rng, row_count, 0.05)),
            "converted_epoch": generate_timestamps(rng, row_count, "2025-10-06", days=42).astype("int64"),
            "storefront": pick(rng, row_count, {"web": 55, "app": 35, "trade": 10}),
            "status": pick(rng, row_count, {"confirmed": 92, "cancelled": 8}),
            "revenue": generate_amounts(rng, row_count, 140),
        }
    )


def _generate_touches(
    rng: Generator, row_count: int, conversions: pd.DataFrame, campaigns: pd.Series, parameters: Mapping[str, Any]
) -> pd.DataFrame:
    target_conversions = conversions.take(rng.integers(len(conversions), size=row_count)).reset_index(drop=True)
    kind = pick(rng, row_count, {"click": 62, "view": 38})
    window = np.where(kind == "click", parameters["click_days"], parameters["view_days"]) * DAY
    lead_seconds = (rng.uniform(-0.4, 2.2, row_count) * window).astype("int64")
    lead_seconds = np.where(some(rng, row_count, 0.09), window + pick(rng, row_count, [-1, 0, 1]), lead_seconds)
    lead_seconds = insert_values(rng, lead_seconds, [-1, 0], 0.02)
    campaign = pick(rng, row_count, campaigns)
    customer = target_conversions["customer_ref"].mask(some(rng, row_count, 0.03))
    return pd.DataFrame(
        {
            "touch_id": generate_ids(rng, row_count, "T-"),
            "customer_ref": customer.mask(some(rng, row_count, 0.15), customer.str.lower()),
            "touched_at": format_iso_timestamps(
                pd.to_datetime(target_conversions["converted_epoch"] - lead_seconds, unit="s")
            ),
            "utm_campaign": campaign.mask(some(rng, row_count, 0.2), campaign.str.lower()).mask(
                some(rng, row_count, 0.08), campaign + " "
            ),
            "touch_type": kind,
            "viewable_seconds": pick(rng, row_count, [0.5, 1.0, 1.5, 2.0, 3.0, 4.5, 8.0]).where(kind == "view"),
        }
    )


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    table_row_count = max(2 * len(LABELS), rows // 80)
    campaigns = pd.DataFrame(
        {"campaign": generate_ids(rng, table_row_count, "CMP-"), "label": pick(rng, table_row_count, LABELS)}
    )
    conversions = _generate_conversions(rng, max(30, rows // 4), generate_ids(rng, max(24, rows // 5), "CUS"))
    touches = _generate_touches(rng, rows, conversions, campaigns["campaign"], parameters)
    restated = conversions[some(rng, len(conversions), 0.15)].reset_index(drop=True)
    restated = restated.assign(
        revision=2,
        status=pick(rng, len(restated), {"confirmed": 65, "cancelled": 35}),
        revenue=generate_amounts(rng, len(restated), 110),
    )
    table_row_count = max(40, rows * 2 // 5)
    platform = pick(rng, table_row_count, list(CURRENCIES))
    spend = pd.DataFrame(
        {
            "line_id": generate_ids(rng, table_row_count, "SP-"),
            "spend_date": format_iso_dates(generate_timestamps(rng, table_row_count, "2025-10-06", days=42)),
            "platform": platform,
            "campaign": pick(rng, table_row_count, campaigns["campaign"]),
            "currency": platform.map(CURRENCIES),
            "cost": (generate_amounts(rng, table_row_count, 28) + 5).round(2),
            "credit": pd.Series(generate_amounts(rng, table_row_count, 1.5, 0.3)).where(
                some(rng, table_row_count, 0.2)
            ),
        }
    )
    # A test charge of one dollar is the only spend of its week.
    spend.loc[0, ["spend_date", "platform", "currency", "cost", "credit"]] = ["2025-10-03", "findr", "USD", 1.0, np.nan]
    return {
        "touches": touches,
        "conversions": shuffle_rows(rng, pd.concat([conversions, restated])),
        "spend": spend,
        "campaigns": campaigns,
    }
