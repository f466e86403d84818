"""A year of ward encounters across a hospital network, with their diagnoses and the patients' coverage."""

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
    list_neighbours,
    pick,
    shuffle_rows,
    some,
)

CONDITIONS = {"I50": "Heart failure", "J18": "Pneumonia", "J44": "COPD", "I21": "Heart attack"}
DIAGNOSES = ["I50.9", "I50.1", "J18.9", "J44.1", "I21.4", "E11.9", "N17.9", "C34.1"]
SPELLINGS = {
    spelling: weight for code in DIAGNOSES for spelling, weight in [(code, 8), (code.lower(), 1), (f" {code}", 1)]
}
AGES = [16, 17, 18, 34, 49, 50, 64, 65, 72, 79, 80, 91]
HOUR = 3600
DAY = 24 * HOUR


def generate(rng: Generator, rows: int, parameters: Mapping[str, Any]) -> Batch:
    patients = generate_serial_numbers(rng, rows // 6, start=300_000)
    encounters = _generate_encounters(rng, patients, parameters)
    duplicates = encounters[some(rng, len(encounters), 0.06)].assign(extracted_on="2026-02-02")
    delivered = shuffle_rows(rng, pd.concat([encounters, duplicates]))
    times = {column: format_iso_timestamps(delivered[column]) for column in ["admitted_at", "discharged_at"]}
    return {
        "encounters": delivered.assign(**times),
        "diagnoses": _generate_diagnoses(rng, rows, encounters),
        "coverage": _generate_coverage(rng, patients, encounters),
        "condition_groups": pd.DataFrame(
            {"ICD Category": list(CONDITIONS), "Condition Name": list(CONDITIONS.values())}
        ),
    }


def _generate_encounters(rng: Generator, patients: np.ndarray, parameters: Mapping[str, Any]) -> pd.DataFrame:
    visits = pick(rng, len(patients), {1: 2, 2: 3, 3: 3, 4: 2, 5: 1})
    patient = pd.Series(np.repeat(patients, visits))
    row_count = len(patient)
    stay = rng.integers(5 * HOUR, 9 * DAY, row_count)
    gap = rng.integers(DAY, 55 * DAY, row_count)
    transfer = some(rng, row_count, 0.2)
    gap[transfer] = rng.integers(600, 3 * HOUR, transfer.sum())
    boundaries = [parameters["transfer_hours"] * HOUR, parameters["window"] * DAY]
    gap = insert_values(rng, gap, list_neighbours(boundaries, 1), 0.24).to_numpy()
    elapsed = pd.Series(stay + gap).groupby(patient).cumsum() - gap
    initial = np.repeat(generate_timestamps(rng, len(patients), "2025-01-01", days=110).to_numpy(), visits)
    discharged = pd.Series(initial + elapsed.to_numpy().astype("timedelta64[s]"))
    last_indexes = np.flatnonzero(~patient.duplicated(keep="last"))
    disposition = pick(rng, row_count, {"home": 12, "care_home": 3, "self_discharge": 2, None: 3})
    disposition[last_indexes[some(rng, len(last_indexes), 0.12)]] = "died"
    return pd.DataFrame(
        {
            "encounter_id": generate_ids(rng, row_count, "E-"),
            "mrn": patient.astype("float64").mask(some(rng, row_count, 0.02)),
            "site": pick(rng, row_count, {"Central": 4, "Harbour": 3, "Northfield": 3}),
            "admitted_at": discharged - stay.astype("timedelta64[s]"),
            "discharged_at": discharged,
            "planned": pick(rng, row_count, {"N": 4, "Y": 1}),
            "disposition": disposition,
            "age": np.repeat(pick(rng, len(patients), AGES).to_numpy(), visits),
            "charges": generate_amounts(rng, row_count, median=7000),
            "extracted_on": "2026-02-01",
        }
    )


def _generate_diagnoses(rng: Generator, row_count: int, encounters: pd.DataFrame) -> pd.DataFrame:
    coded = encounters["encounter_id"][~some(rng, len(encounters), 0.04)]
    initial = pd.DataFrame({"encounter_id": pick(rng, row_count * 5 // 6, coded), "revision": 1})
    initial["position"] = initial.groupby("encounter_id").cumcount() + 1
    lines = pd.concat([initial, initial[some(rng, len(initial), 0.2)].assign(revision=2)], ignore_index=True)
    line_count = len(lines)
    lines = lines.assign(
        icd10=pick(rng, line_count, SPELLINGS),
        status=pick(rng, line_count, {"final": 3, "withdrawn": 1}).mask(lines["revision"] == 1, "final"),
        severity=pick(rng, line_count, [1.0, 2.0, 3.0]).mask(some(rng, line_count, 0.3)),
    )
    return shuffle_rows(rng, lines)


def _generate_coverage(rng: Generator, patients: np.ndarray, encounters: pd.DataFrame) -> pd.DataFrame:
    insured = pd.DataFrame({"mrn": patients[~some(rng, len(patients), 0.1)], "valid_from": "2024-01-01"})
    visits = shuffle_rows(rng, encounters[encounters["mrn"].isin(insured["mrn"])]).drop_duplicates("mrn")
    visits = visits[some(rng, len(visits), 0.5)]
    switched = pd.DataFrame(
        {"mrn": visits["mrn"].astype("int64"), "valid_from": format_iso_dates(visits["admitted_at"])}
    )
    periods = pd.concat([insured, switched], ignore_index=True)
    periods["valid_to"] = periods.groupby("mrn")["valid_from"].shift(-1)
    return shuffle_rows(rng, periods.assign(payer_code=pick(rng, len(periods), {"PUB": 5, "COM": 4, "MIL": 1})))
