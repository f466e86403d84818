"""Batch generators of the cleaning tasks."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from pipeline_doctor.pipelines.synthetic import (
    format_cents,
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

CURRENCIES = ["USD", "EUR", "GBP"]
PRICE_LEVELS = [1.0, 15.0, 0.1]
CATEGORIES = ("books", "garden", "toys")


@register_generator("clean_easy")
def generate_clean_easy(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(50)
    # An odd number of non-null ages has an integer median.
    has_age = rng.permutation(row_count) < (round(0.8 * row_count) | 1)
    ages = sample_stratified(rng, row_count, 18, 50) + 20 * context.batch_index
    cents = sample_stratified(rng, row_count, 1_000, 90_000) + 10_000 * context.batch_index
    has_spend = ~some(rng, row_count, 0.16)
    city = sample_balanced(rng, row_count, ["Leeds", "Lyon", "Porto", "Turin"]).mask(some(rng, row_count, 0.12))
    raw = pd.DataFrame(
        {
            "customer_id": context.allocate_ids(row_count),
            "age": format_integers(ages).where(has_age),
            "spend": format_cents(cents).where(has_spend),
            "city": city,
        }
    )
    customers = raw.assign(
        age=ages.where(has_age, int(ages[has_age].median())),
        spend=cents.astype(float).where(has_spend, cents[has_spend].mean()) / 100,
        city=city.fillna("Unknown"),
    )
    return ScenarioBatch({"customers": raw}, {"customers": customers})


@register_generator("clean_medium")
def generate_clean_medium(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(88)
    variants = {code: [code.lower(), f" {code}", f"{code.title()} "] for code in ("DE", "FR", "GB", "US")}
    country, raw_country = sample_spellings(rng, row_count, variants)
    usual_currency = CURRENCIES[context.batch_index]
    currency = sample_balanced(rng, row_count, [*CURRENCIES, None, *[usual_currency] * 4])
    quantity = sample_balanced(rng, row_count, [*range(1, 8), None])
    orders = pd.DataFrame(
        {
            "order_id": context.allocate_ids(row_count),
            "country": country,
            "order_date": generate_stratified_dates(rng, row_count),
            "quantity": quantity.fillna(1).astype(int),
            "currency": currency.fillna(usual_currency),
            "amount": sample_stratified(rng, row_count, 500, 40_000) / 100,
        }
    )
    dates = format_mixed_dates(rng, orders.order_date, ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    raw = orders.assign(country=raw_country, order_date=dates, quantity=quantity, currency=currency)
    return ScenarioBatch(
        {"orders": interleave_rows(rng, raw, duplicates=sample_rows(rng, raw, context.scale_count(12)))},
        {"orders": orders},
    )


@register_generator("clean_hard")
def generate_clean_hard(context: BatchContext) -> ScenarioBatch:
    rng = context.rng
    row_count = context.scale_count(94)
    outlier_count = context.scale_count(6)
    customer_count = context.scale_count(25)
    customers = pd.DataFrame(
        {
            "customer_id": context.allocate_ids(customer_count),
            "region": sample_balanced(rng, customer_count, ["north", "south", "east", "west"]),
            "tier": sample_balanced(rng, customer_count, ["basic", "plus"]),
        }
    )
    price_level = PRICE_LEVELS[context.batch_index]
    orders = pd.DataFrame(
        {
            "order_id": context.allocate_ids(row_count),
            "customer_id": sample_balanced(rng, row_count, customers.customer_id),
            "amount": (sample_stratified(rng, row_count, 2_000, 20_000) * price_level).round() / 100,
            "order_date": generate_stratified_dates(rng, row_count),
        }
    )
    raw = orders.assign(order_date=format_mixed_dates(rng, orders.order_date))
    amounts = (sample_stratified(rng, outlier_count, 80_000, 200_000) * price_level).round() / 100
    outliers = resample_rows(rng, raw, outlier_count, order_id=context.allocate_ids(outlier_count), amount=amounts)
    merged = orders.join(customers.set_index("customer_id"), "customer_id").assign(order_year=orders.order_date.dt.year)
    return ScenarioBatch(
        {"orders": interleave_rows(rng, raw, outliers), "customers": customers},
        {"merged": merged},
        {"outliers": outliers.order_id},
    )


@register_generator("clean_drift")
def generate_clean_drift(context: BatchContext) -> ScenarioBatch:
    """The streamed rows use category spellings that do not occur in the backlog."""
    backlog = _generate_transactions(
        context, context.scale_count(100) - context.streamed_row_count, {name: [name.upper()] for name in CATEGORIES}
    )
    stream = _generate_transactions(
        context, context.streamed_row_count, {name: [f" {name}", f"{name.title()}  "] for name in CATEGORIES}
    )
    raw, expected, no_amount, outliers = (
        pd.concat(parts, ignore_index=True) for parts in zip(backlog, stream, strict=True)
    )
    return ScenarioBatch(
        {"transactions": raw},
        {"transactions": expected},
        {"missing amounts": no_amount.transaction_id, "outliers": outliers.transaction_id},
    )


def _generate_transactions(
    context: BatchContext, total_count: int, spellings: Mapping[str, Sequence[str]]
) -> list[pd.DataFrame]:
    """Return the source rows, the expected rows, the rows without an amount, and the outliers."""
    rng = context.rng
    defect_count = total_count // 11
    row_count = total_count - 3 * defect_count
    cents = sample_stratified(rng, row_count, 100, 100_000)
    region = sample_balanced(rng, row_count, ["north", "south", "east", "west", None])
    category, raw_category = sample_spellings(rng, row_count, spellings)
    expected = pd.DataFrame(
        {
            "transaction_id": context.allocate_ids(row_count),
            "amount": cents / 100,
            "category": category,
            "region": region.fillna("unknown"),
            "event_date": generate_stratified_dates(rng, row_count),
        }
    )
    dates = format_mixed_dates(rng, expected.event_date, ["%Y-%m-%d", "%m/%d/%Y", "%d %b %Y"])
    raw = expected.assign(amount=format_cents(cents), category=raw_category, region=region, event_date=dates)
    no_amount = resample_rows(
        rng,
        raw,
        defect_count,
        transaction_id=context.allocate_ids(defect_count),
        amount=pd.Series([None] * defect_count, dtype="str"),
    )
    signs = pd.Series(np.where(np.arange(defect_count) % 2, "-", ""))
    outliers = resample_rows(
        rng,
        raw,
        defect_count,
        transaction_id=context.allocate_ids(defect_count),
        amount=signs + format_cents(sample_stratified(rng, defect_count, 500_000, 900_000)),
    )
    return [
        interleave_rows(rng, raw, no_amount, outliers, duplicates=sample_rows(rng, raw, defect_count)),
        expected,
        no_amount,
        outliers,
    ]
