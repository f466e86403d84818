from itertools import combinations
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.engines.columns import deserialize_table, serialize_frame
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.repair.column_cases import find_hidden_only_case
from pipeline_doctor.tasks.repair.validator import FaultValidator
from tests.tasks.custom.pipeline_directories import (
    generate_orders,
    generate_style_tables,
    write_pipeline,
    write_style_pipeline,
)


def sample_slices(directory, seed=0):
    batches = load_custom_provider(directory).slicer.sample_batches(np.random.default_rng(seed))
    return [{name: table.to_pandas() for name, table in batch.items()} for batch in batches]


def assert_disjoint(batches, source, column):
    keys = [set(batch[source][column].dropna()) for batch in batches]
    assert all(keys)
    assert not any(left & right for left, right in combinations(keys, 2))


def write_public_pipeline(root, stages=None, tables=None, **manifest):
    """Allow every column, so that a test can identify rows by columns that no stage reads."""
    return write_pipeline(
        root, stages, tables, allow_columns=[f"{name}.*" for name in tables or ["orders"]], **manifest
    )


def write_join_pipeline(root, tables, code, **manifest):
    return write_public_pipeline(
        root, {"joined.sql" if "SELECT" in code else "joined.py": ([*tables], code)}, tables, **manifest
    )


def test_related_rows_share_a_slice_and_lookup_tables_are_complete(tmp_path):
    full_tables, batches = generate_style_tables("chains"), sample_slices(write_style_pipeline("chains", tmp_path))
    assert_disjoint(batches, "orders", "customer")
    assert_disjoint(batches, "items", "order_id")
    for batch in batches:
        assert len(batch["products"]) == len(full_tables["products"])
        assert len(batch["items"]) == full_tables["items"]["order_id"].isin(batch["orders"]["order_id"]).sum()
        assert len(batch["orders"]) == full_tables["orders"]["customer"].isin(batch["orders"]["customer"]).sum()


@pytest.mark.parametrize(
    ("column", "code"),
    [
        ("ref", "SELECT * FROM orders o JOIN refunds r ON r.ref = o.order_id"),
        ("ref", "result = df.merge(refunds, left_on='order_id', right_on='ref')"),
        ("Order ID", "result = df.join(refunds.set_index('Order ID'), 'order_id')"),
    ],
)
def test_small_fact_table_follows_its_key_in_any_format(tmp_path, column, code):
    refunded = generate_orders()["order_id"][::5]
    refunds = pd.DataFrame({column: [f"00{number}" for number in refunded], "refund": 1})
    batches = sample_slices(write_join_pipeline(tmp_path, {"orders": generate_orders(), "refunds": refunds}, code))
    for batch in batches:
        assert set(batch["refunds"][column].astype(int)) == set(batch["orders"]["order_id"]) & set(refunded)


def test_large_referenced_table_is_filtered_to_the_referenced_rows(tmp_path):
    """The code names only a coarse part of the key, and computes the rest."""
    rng = np.random.default_rng(0)
    hours = pd.DataFrame({"site": np.repeat(["a", "b"], 6_000), "hour": np.tile(np.arange(6_000), 2), "temp": 1.5})
    trips = hours[["site", "hour"]].sample(40_000, replace=True, random_state=0)
    trips["van"] = rng.integers(0, 900, len(trips))
    code = "result = df.assign(t=df.hour).merge(hours.assign(t=hours.hour), on=['site', 't'])"
    directory = write_join_pipeline(tmp_path, {"trips": trips, "hours": hours}, code, split_by="van")
    batches = sample_slices(directory)
    assert_disjoint(batches, "trips", "van")
    for batch in batches:
        assert 1_000 < len(batch["trips"]) < 4_500
        assert len(batch["hours"]) == len(batch["trips"].drop_duplicates(["site", "hour"]))
        assert len(batch["trips"].merge(batch["hours"])) == len(batch["trips"])
    assert set(sample_slices(directory, 1)[0]["trips"]["van"]) != set(batches[0]["trips"]["van"])


def test_sources_that_share_only_a_category_are_split_independently(tmp_path):
    directory = write_join_pipeline(
        tmp_path, {"web": generate_orders(), "tills": generate_orders(200, 1)}, "result = pd.concat([web, tills])"
    )
    for source in ("web", "tills"):
        assert_disjoint(sample_slices(directory), source, "order_id")


def test_duplicate_rows_share_a_slice_if_there_is_no_key(tmp_path):
    table = generate_orders().rename(columns={"order_id": "when"})
    batches = sample_slices(write_public_pipeline(tmp_path, tables={"orders": pd.concat([table, table])}))
    assert_disjoint(batches, "orders", "when")
    assert all(set(batch["orders"]["when"].value_counts()) == {2} for batch in batches)


def test_split_by_may_name_a_column_for_each_source(tmp_path):
    tables = {"orders": generate_orders(), "notes": pd.DataFrame({"about": generate_orders()["order_id"][::10]})}
    directory = write_join_pipeline(tmp_path, tables, "result = df", split_by={"orders": "order_id", "notes": "about"})
    assert all(set(batch["notes"]["about"]) < set(batch["orders"]["order_id"]) for batch in sample_slices(directory))


@pytest.mark.parametrize("split_by", ["order", {"orders": "order"}])
def test_unknown_split_column_is_rejected(tmp_path, split_by):
    with pytest.raises(PipelineError, match=r"pipeline\.yaml: split_by.*'order'"):
        load_custom_provider(write_public_pipeline(tmp_path, split_by=split_by))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(1, 12), st.sampled_from([None, "store"]))
def test_rare_cases_never_occur_only_in_a_hidden_slice(tmp_path_factory, seed, rare_row_count, split_by):
    table = generate_orders(800, seed).assign(
        store=np.arange(800) % 5, code=lambda rows: "A" + rows["order_id"].astype(str)
    )
    random = Random(seed)
    for column, value in [("amount", np.nan), ("amount", -1.0), ("status", "odd"), ("code", "x-1"), ("region", None)]:
        table.loc[random.sample(range(800), rare_row_count), column] = value
    batches = sample_slices(
        write_public_pipeline(tmp_path_factory.mktemp("rare"), tables={"orders": table}, split_by=split_by), seed
    )
    visible, *hidden = (deserialize_table(serialize_frame(batch["orders"])) for batch in batches)
    assert find_hidden_only_case(visible, hidden) is None
    assert min(map(len, hidden)) >= 100
    assert_disjoint(batches, "orders", split_by or "order_id")


def test_unmatched_foreign_key_never_occurs_only_in_a_hidden_slice(tmp_path):
    table = generate_orders().assign(shop_id=np.arange(300) % 10)
    table.loc[7, "shop_id"] = 99
    directory = write_join_pipeline(
        tmp_path, {"orders": table, "shops": pd.DataFrame({"id": range(10)})}, "result = df"
    )
    for seed in range(8):
        assert not any(99 in batch["orders"]["shop_id"].to_numpy() for batch in sample_slices(directory, seed)[1:])


def test_low_cardinality_split_key_is_not_categorical(tmp_path):
    table = generate_orders(800).assign(day=[f"2025-01-0{1 + row % 8}" for row in range(800)])
    directory = write_public_pipeline(tmp_path, tables={"orders": table}, split_by="day")
    assert sum(len(batch["orders"]) for batch in sample_slices(directory)) == 800
    sample = load_custom_provider(directory).sample_pipeline(Random(0))
    with FaultValidator(sample, Random(0)) as validator:
        validator.check_healthy_pipeline()


def write_monthly_batches(root, count):
    months = [generate_orders(120, month).assign(month=f"2025-0{month + 1}") for month in range(count)]
    batches = [{"orders": f"{month}.csv"} for month in range(1, count)]
    write_public_pipeline(root, tables={"orders": months[0]}, batches=batches)
    for month in range(1, count):
        months[month].to_csv(root / f"{month}.csv", index=False)
    return months


def test_supplied_batches_are_used_unchanged(tmp_path):
    months = write_monthly_batches(tmp_path, 4)
    sampled = sorted((batch["orders"] for batch in sample_slices(tmp_path)), key=lambda table: table["month"][0])
    assert all(left.equals(right) for left, right in zip(sampled, months, strict=True))
    assert load_custom_provider(tmp_path).rejection_reason == ""


def test_supplied_batches_need_a_minimum_count_and_matching_schemas(tmp_path):
    months = write_monthly_batches(tmp_path, 3)
    assert "a task takes 4 batches" in load_custom_provider(tmp_path).rejection_reason
    for table, message in [
        (months[2].assign(extra=1), "the column 'extra'"),
        (months[2].assign(amount="x"), "`types`"),
    ]:
        table.to_csv(tmp_path / "2.csv", index=False)
        with pytest.raises(PipelineError, match=rf"batches\.1\.orders: .*{message}"):
            load_custom_provider(tmp_path)


def test_a_column_of_periods_can_be_the_key(tmp_path):
    directory = write_public_pipeline(tmp_path, sources={"orders": "orders.parquet"}, split_by="day")
    days = pd.period_range("2024-01-01", periods=60, freq="D").repeat(5)
    generate_orders().assign(day=days).to_parquet(directory / "orders.parquet")
    assert_disjoint(sample_slices(directory), "orders", "day")
