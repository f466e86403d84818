"""Batch generators of the incident response tasks."""

import pandas as pd

from pipeline_doctor.pipelines.synthetic import (
    format_cents,
    format_integers,
    interleave_rows,
    resample_rows,
    sample_balanced,
    sample_rows,
    sample_spellings,
    sample_stratified,
    some,
)
from pipeline_doctor.tasks.scenarios.generators.registry import BatchContext, ScenarioBatch, register_generator


@register_generator("incident_easy")
def generate_incident_easy(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(100)
    cents = sample_stratified(rng, row_count, 3_000_000, 12_000_000) + 1_000_000 * context.batch_index
    has_salary = ~some(rng, row_count, 0.2)
    users = pd.DataFrame(
        {
            "user_id": context.allocate_ids(row_count),
            "plan": sample_balanced(rng, row_count, ["free", "team", "enterprise"]),
            "age": sample_stratified(rng, row_count, 18, 70),
            "salary": cents.astype(float).where(has_salary, cents[has_salary].mean()) / 100,
        }
    )
    raw = users.assign(
        user_id=users.user_id.astype(float),
        age=format_integers(users.age),
        salary=format_cents(cents).where(has_salary),
    )
    return ScenarioBatch({"users": raw}, {"users": users})


@register_generator("incident_medium")
def generate_incident_medium(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(80)
    cents = sample_stratified(rng, row_count, 500, 50_000)
    orders = pd.DataFrame(
        {
            "order_id": context.allocate_ids(row_count),
            "user_id": sample_balanced(rng, row_count, context.allocate_ids(row_count // 3)),
            "product_id": sample_balanced(rng, row_count, context.allocate_ids(12)),
            "order_amount": cents / 100,
            "status": sample_balanced(rng, row_count, ["placed", "shipped", "delivered"]),
        }
    )
    raw = orders.assign(order_amount=format_cents(cents)).rename(
        columns={"user_id": "userId", "product_id": "productId"}
    )
    return ScenarioBatch(
        {"orders": interleave_rows(rng, raw, duplicates=sample_rows(rng, raw, context.scale_count(20)))},
        {"orders": orders},
    )


@register_generator("incident_hard")
def generate_incident_hard(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(100)
    customer_count = context.scale_count(30)
    customers = pd.DataFrame(
        {
            "customer_id": context.allocate_ids(customer_count),
            "region": sample_balanced(rng, customer_count, ["AMER", "APAC", "EMEA"]),
            "segment": sample_balanced(rng, customer_count, ["consumer", "business"]),
        }
    )
    cents = sample_stratified(rng, row_count, 1_000, 90_000)
    buyers = sample_balanced(rng, row_count, customers.customer_id[2:]).mask(
        some(rng, row_count, 0.15), context.allocate_ids(row_count)
    )
    orders = pd.DataFrame(
        {"order_id": context.allocate_ids(row_count), "customer_id": buyers, "order_total": cents / 100}
    )
    raw = orders.assign(customer_id=format_integers(buyers), order_total=format_cents(cents)).rename(
        columns={"customer_id": "cust_id"}
    )
    enriched = orders.join(customers.set_index("customer_id"), on="customer_id")
    return ScenarioBatch({"orders": raw, "customers": customers}, {"orders": orders, "orders_enriched": enriched})


@register_generator("incident_cascade")
def generate_incident_cascade(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    user_count = context.scale_count(40)
    row_count = context.scale_count(90)
    throttled_count = context.scale_count(10)
    padded = {kind: [f" {kind} ", f"{kind} ", f"  {kind}"] for kind in ("click", "view", "purchase")}
    event_type, raw_event_type = sample_spellings(rng, user_count, padded)
    events = pd.DataFrame(
        {
            "event_id": context.allocate_ids(user_count),
            "user_id": context.allocate_ids(user_count),
            "event_type": event_type,
        }
    )
    tenths = sample_stratified(rng, row_count, 50, 36_000)
    sessions = pd.DataFrame(
        {
            "session_id": context.allocate_ids(row_count),
            "user_id": sample_balanced(rng, row_count, events.user_id),
            "session_duration": tenths / 10,
        }
    )
    sessions["session_id"] = "S" + format_integers(sessions.session_id)
    raw = sessions.assign(user_id=sessions.user_id.astype(float), session_duration=format_cents(tenths * 10))
    throttled = resample_rows(rng, raw, throttled_count, session_id=pd.Series([None] * throttled_count, dtype="str"))
    return ScenarioBatch(
        {"events": events.assign(event_type=raw_event_type), "sessions": interleave_rows(rng, raw, throttled)},
        {"events": events, "sessions": sessions, "user_summary": sessions.join(events.set_index("user_id"), "user_id")},
        {"sessions without an id": throttled.session_id},
    )
