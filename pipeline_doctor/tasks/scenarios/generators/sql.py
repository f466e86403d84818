"""Batch generators of the SQL engineering tasks."""

import pandas as pd

from pipeline_doctor.pipelines.synthetic import (
    format_cents,
    format_dollars,
    format_integers,
    format_mixed_dates,
    generate_stratified_dates,
    interleave_rows,
    sample_balanced,
    sample_rows,
    sample_spellings,
    sample_stratified,
)
from pipeline_doctor.tasks.scenarios.generators.registry import BatchContext, ScenarioBatch, register_generator

CATEGORIES = {
    "ELECTRONICS": ["ELEC", "electronics", " Electronics"],
    "FURNITURE": ["FURN", "furniture"],
    "CLOTHING": ["CLOTH", "Clothing "],
}


@register_generator("sql_easy")
def generate_sql_easy(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(40)
    ids = context.allocate_ids(row_count)
    edge_cases = pd.Series([1000.0, 1000.01, None])
    spent = (sample_stratified(rng, row_count, 0, 200_000) / 100).mask(
        ids % 5 == 0, edge_cases.take(ids % 3).to_numpy()
    )
    customers = pd.DataFrame(
        {
            "id": ids,
            "name": "Account " + format_integers(ids),
            "region": sample_balanced(rng, row_count, ["north", "south", "west"]),
            "total_spent": spent,
        }
    )
    is_high_value = customers.total_spent > 1000
    return ScenarioBatch(
        {"customers": customers},
        {"customers": customers, "high_value_customers": customers.loc[is_high_value, ["id", "name", "total_spent"]]},
        dict.fromkeys(["being a view", "the right rows"], ids[~is_high_value]),
    )


@register_generator("sql_medium")
def generate_sql_medium(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(40)
    ids = context.allocate_ids(row_count)
    cents = sample_stratified(rng, row_count, 500, 250_000)
    category, raw_category = sample_spellings(rng, row_count, CATEGORIES)
    style = sample_balanced(rng, row_count, ["sign", "sign", "code", "bare"])
    price = (
        format_dollars(cents)
        .mask(style == "code", format_cents(cents) + " USD")
        .mask(style == "bare", format_cents(cents))
    )
    # The highest price always has a thousands separator.
    price = price.mask(cents == cents.max(), format_dollars(cents))
    raw = pd.DataFrame({"id": ids, "name": "Product " + format_integers(ids), "category": raw_category, "price": price})
    return ScenarioBatch({"products": raw}, {"products": raw.assign(category=category, price_usd=cents / 100)})


@register_generator("sql_hard")
def generate_sql_hard(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(57)
    patient_count = context.scale_count(20)
    doctor_count = context.scale_count(6)
    birth_dates = format_mixed_dates(
        rng, generate_stratified_dates(rng, patient_count // 2) - pd.Timedelta(days=15_000)
    )
    patients = pd.DataFrame(
        {
            "patient_code": "P" + format_integers(context.allocate_ids(patient_count)),
            "birth_date": sample_balanced(rng, patient_count, birth_dates),
        }
    )
    specialties = sample_balanced(rng, doctor_count, ["cardiology", "neurology", "pediatrics"])
    doctors = pd.DataFrame(
        {"doctor_code": "D" + format_integers(context.allocate_ids(doctor_count)), "specialty": specialties}
    )
    visits = pd.DataFrame(
        {
            "appointment_date": format_mixed_dates(rng, generate_stratified_dates(rng, row_count)),
            "diagnosis": sample_balanced(rng, row_count, ["asthma", "fracture", "migraine", "hypertension", None]),
        }
    )
    participants = [
        table.take(sample_balanced(rng, row_count, range(len(table)))).reset_index(drop=True)
        for table in (patients, doctors)
    ]
    records = pd.concat([*participants, visits], axis="columns")
    records = interleave_rows(rng, records, duplicates=sample_rows(rng, records, context.scale_count(3)))
    return ScenarioBatch(
        {"hospital_records": records},
        {"patients": patients, "doctors": doctors, "appointments": records[visits.columns], "rebuilt": records},
    )
