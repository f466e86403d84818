"""Batch generators of the data quality tasks."""

import pandas as pd

from pipeline_doctor.pipelines.synthetic import (
    format_dollars,
    format_integers,
    format_mixed_dates,
    generate_stratified_dates,
    interleave_rows,
    resample_rows,
    sample_balanced,
    sample_rows,
    sample_spellings,
    sample_stratified,
    some,
)
from pipeline_doctor.tasks.scenarios.generators.registry import BatchContext, ScenarioBatch, register_generator

ISO_DATE_FORMAT = "%Y-%m-%d"
ISO_TIMESTAMP_FORMAT = "%Y-%m-%dT%H:%M:%S"
OTHER_DATE_FORMATS = ["%m/%d/%Y", "%d-%m-%Y", "%b %d %Y", "%d %b %Y", "%Y/%m/%d"]
STATUSES = {"scheduled": ["Scheduled"], "completed": ["COMPLETED"], "cancelled": ["cancled"], "no_show": ["no show"]}
DEPARTMENTS = {"cardiology": ["Cardio"], "orthopedics": ["ORTHO"], "neurology": ["neuro"], "pediatrics": ["kids"]}


@register_generator("quality_easy")
def generate_quality_easy(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(30)
    ids = context.allocate_ids(row_count)
    raw = pd.DataFrame(
        {
            "contact_id": ids,
            "email": ("contact" + format_integers(ids) + "@example.com").mask(some(rng, row_count, 0.3)),
            "phone": ("555-0" + format_integers(sample_stratified(rng, row_count, 100, 200))).mask(
                some(rng, row_count, 0.25)
            ),
            "city": sample_balanced(rng, row_count, ["Austin", "Boston", "Denver", "Seattle"]),
        }
    )
    contacts = raw.fillna({"email": "unknown@example.com", "phone": "N/A"})
    return ScenarioBatch(
        {"contacts": interleave_rows(rng, raw, duplicates=sample_rows(rng, raw, context.scale_count(5)))},
        {"contacts": contacts},
    )


@register_generator("quality_medium")
def generate_quality_medium(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(30)
    negative_count = context.scale_count(6)
    duplicate_count = context.scale_count(4)
    cents = sample_stratified(rng, row_count, 1_000, 300_000)
    days = generate_stratified_dates(rng, row_count)
    sales = pd.DataFrame(
        {
            "transaction_id": "T" + format_integers(context.allocate_ids(row_count)),
            "date": format_mixed_dates(rng, days),
            "product": sample_balanced(rng, row_count, ["cable", "dock", "monitor", "laptop"]),
            "quantity": sample_balanced(rng, row_count, range(10)),
            "revenue": cents / 100,
        }
    )
    raw = sales.assign(date=format_mixed_dates(rng, days, OTHER_DATE_FORMATS), revenue=format_dollars(cents))
    negative = resample_rows(
        rng,
        raw,
        negative_count,
        transaction_id="T" + format_integers(context.allocate_ids(negative_count)),
        quantity=-sample_stratified(rng, negative_count, 1, 9),
    )
    duplicates = sample_rows(rng, raw, duplicate_count).assign(revenue=format_dollars(cents + 500))
    return ScenarioBatch(
        {"sales": interleave_rows(rng, raw, negative, duplicates=duplicates)},
        {"sales": sales},
        {"negative quantities": negative.transaction_id},
    )


@register_generator("quality_hard")
def generate_quality_hard(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(45)
    no_patient_count = context.scale_count(10)
    invalid_age_count = context.scale_count(6)
    days = generate_stratified_dates(rng, row_count)
    created = generate_stratified_dates(rng, row_count, with_time=True) - pd.Timedelta(days=731)
    status, raw_status = sample_spellings(rng, row_count, STATUSES)
    department, raw_department = sample_spellings(rng, row_count, DEPARTMENTS)
    appointments = pd.DataFrame(
        {
            "appointment_id": context.allocate_ids(row_count),
            "patient_id": "P" + format_integers(context.allocate_ids(row_count)),
            "appointment_date": format_mixed_dates(rng, days),
            "created_timestamp": format_mixed_dates(rng, created, [ISO_TIMESTAMP_FORMAT]),
            "age": sample_stratified(rng, row_count, 1, 100).mask(some(rng, row_count, 0.05), 0),
            "status": status,
            "department": department,
            "room": sample_stratified(rng, row_count, 100, 400),
        }
    )
    raw = appointments.assign(
        appointment_date=format_mixed_dates(rng, days, [ISO_DATE_FORMAT] * 4 + OTHER_DATE_FORMATS[:3]),
        created_timestamp=format_mixed_dates(
            rng, created, [ISO_TIMESTAMP_FORMAT] * 4 + ["%m/%d/%Y %H:%M:%S", "%d-%m-%Y %H:%M:%S"]
        ),
        status=raw_status,
        department=raw_department,
    )
    no_patient = resample_rows(
        rng,
        raw,
        no_patient_count,
        appointment_id=context.allocate_ids(no_patient_count),
        patient_id=pd.Series([None] * no_patient_count, dtype="str"),
    )
    ages = sample_balanced(rng, invalid_age_count, [-1, 131, -35, 200, -7, 999])
    invalid_age = resample_rows(
        rng, raw, invalid_age_count, appointment_id=context.allocate_ids(invalid_age_count), age=ages
    )
    duplicates = sample_rows(rng, raw, context.scale_count(4)).assign(room=raw.room + 1)
    return ScenarioBatch(
        {"appointments": interleave_rows(rng, raw, no_patient, invalid_age, duplicates=duplicates)},
        {"appointments": appointments},
        {"missing patients": no_patient.appointment_id, "impossible ages": invalid_age.appointment_id},
    )
