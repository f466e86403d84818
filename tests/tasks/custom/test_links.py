from random import Random

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.custom.disclosure import describe_disclosure
from pipeline_doctor.tasks.errors import CandidateRejectedError
from tests.tasks.custom.pipeline_directories import generate_orders, write_pipeline
from tests.tasks.custom.test_slicing import sample_slices

SQL_STAGES = {
    "people.sql": (["raw_people"], "with s as (select * from raw_people) select id as person_id, town from s"),
    "loans.sql": (["raw_loans"], "select id as loan_id, cast(borrower as integer) as person_id from data"),
    "fees.sql": (["raw_fees"], "select id as fee_id, loan as loan_id, pence from raw_fees"),
    "owed.sql": (
        ["people", "loans", "fees"],
        "with totals as (select loans.person_id, sum(pence) as pence from fees left join loans using (loan_id) "
        "group by 1) select p.*, pence from people p left join totals on p.person_id = totals.person_id",
    ),
}
PANDAS_STAGES = {
    "people.py": (
        ["raw_people"],
        'def transform(rows):\n    rows.rename(columns={"id": "person_id"}, inplace=True)\n    return rows',
    ),
    "loans.py": (["raw_loans"], 'df.columns = ["loan_id", "person_id", "guarantor"]\nresult = df'),
    "fees.py": (["raw_fees"], 'result = df.assign(loan_id=lambda d: d.loan.astype(int))[["loan_id", "pence"]]'),
    "owed.py": (
        ["people", "loans", "fees"],
        'totals = pd.merge(fees, loans).groupby("person_id")["pence"].sum()\n'
        'result = people.assign(pence=people["person_id"].map(totals))',
    ),
}
ALL_COLUMNS = ["raw_people.*", "raw_loans.*", "raw_fees.*"]


def generate_loan_tables(seed=0):
    """Every `id` column has the same integers, so their overlap says nothing about the links."""
    rng = np.random.default_rng(seed)
    ids = np.arange(1, 101)
    return {
        "raw_people": pd.DataFrame({"id": ids, "town": rng.choice(["Ely", "York"], 100), "boss": ids // 10 + 1}),
        "raw_loans": pd.DataFrame({"id": ids, "borrower": rng.choice(ids, 100), "guarantor": rng.choice(ids, 100)}),
        "raw_fees": pd.DataFrame({"id": ids, "loan": rng.choice(ids, 100), "pence": rng.integers(1, 900, 100)}),
    }


@pytest.mark.parametrize("stages", [SQL_STAGES, PANDAS_STAGES], ids=["sql", "pandas"])
def test_links_follow_lineage_through_renames(tmp_path, stages):
    provider = load_custom_provider(write_pipeline(tmp_path, stages, generate_loan_tables()))
    partitioning = provider.slicer.indexes[0].partitioning
    assert list(map(str, partitioning.foreign_keys)) == [
        "raw_loans.borrower -> raw_people.id",
        "raw_fees.loan -> raw_loans.id",
    ]
    assert partitioning.describe_sources() == {
        "raw_people": "split by id",
        "raw_loans": "follows raw_people through borrower",
        "raw_fees": "follows raw_loans through loan",
    }


def test_a_relationship_contract_is_a_link(tmp_path):
    stages = {name: SQL_STAGES[name] for name in ("people.sql", "loans.sql")}
    path = write_pipeline(tmp_path, stages, generate_loan_tables(), outputs=["people", "loans"]) / "pipeline.yaml"
    manifest = yaml.safe_load(path.read_text())
    manifest["stages"][1]["contract"] = {"relationships": {"person_id": "people.person_id"}}
    path.write_text(yaml.safe_dump(manifest))
    for batch in sample_slices(tmp_path):
        assert set(batch["raw_loans"]["borrower"]) <= set(batch["raw_people"]["id"])


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.integers(0, 999),
    st.sampled_from([None, {"raw_fees": "id"}, {"raw_loans": "id", "raw_people": "id"}]),
    st.sampled_from([None, 0.4]),
)
def test_slices_have_no_orphan_that_the_data_lacks(tmp_path_factory, seed, split_by, holdout):
    tables = generate_loan_tables(seed)
    tables["raw_people"].loc[Random(seed).sample(range(100), 3), "town"] = None
    tables["raw_loans"].loc[:4, "borrower"] = 777
    links = {
        "raw_loans.borrower": "raw_people.id",
        "raw_loans.guarantor": "raw_people.id",
        "raw_people.boss": "raw_people.id",
        "raw_fees.loan": "raw_loans.id",
    }
    directory = write_pipeline(
        tmp_path_factory.mktemp("loans"),
        {"all.py": ([*tables], "result = df")},
        tables,
        links=[{"from": child, "to": parent} for child, parent in links.items()],
        split_by=split_by,
        holdout=holdout,
        allow_columns=ALL_COLUMNS,
    )
    batches = sample_slices(directory, seed)
    assert any(len(batch["raw_fees"]) for batch in batches)
    for batch in batches:
        for child, parent in links.items():
            source, column = child.split(".")
            assert set(batch[source][column]) - set(batch[parent.split(".")[0]]["id"]) <= {777}


def test_a_small_source_is_split_if_a_published_table_depends_on_it_alone(tmp_path):
    stages = {"big.sql": "SELECT amount FROM orders", "small.sql": (["january"], "SELECT SUM(amount) FROM january")}
    tables = {"orders": generate_orders(1_200), "january": generate_orders(130, 1)[["amount"]]}
    batches = sample_slices(write_pipeline(tmp_path, stages, tables, outputs=["big", "small"]))
    assert len({batch["january"]["amount"].sum() for batch in batches}) == 4


def collect_ids(directory, source, column):
    """Return the values in the visible and reference slices, and those in the hidden slices, of many samples."""
    samples = [sample_slices(directory, seed) for seed in range(10)]
    return [
        {value for batches in samples for index in indices for value in batches[index][source][column]}
        for indices in ((0, 3), (1, 2))
    ]


def test_holdout_is_never_shown_and_survives_appended_rows(tmp_path):
    table = generate_orders(500)
    options = {"holdout": 0.3, "allow_columns": "orders.*"}
    directory = write_pipeline(tmp_path / "before", tables={"orders": table.head(400)}, **options)
    shown, hidden = collect_ids(directory, "orders", "order_id")
    assert shown.isdisjoint(hidden)
    assert 90 < len(hidden) < 150
    assert describe_disclosure(load_custom_provider(directory)).sources["orders"].shown_row_count == len(shown)
    appended = write_pipeline(tmp_path / "after", tables={"orders": table[::-1]}, **options)
    assert collect_ids(appended, "orders", "order_id")[0].isdisjoint(hidden)


def test_holdout_row_is_not_shown_as_a_parent(tmp_path):
    links = [{"from": f"raw_loans.{name}", "to": "raw_people.id"} for name in ("borrower", "guarantor")]
    options = {"links": links, "holdout": 0.3, "split_by": {"raw_people": "id"}, "allow_columns": ALL_COLUMNS}
    linked = write_pipeline(tmp_path / "linked", SQL_STAGES, generate_loan_tables(), **options)
    unlinked = write_pipeline(tmp_path / "unlinked", SQL_STAGES, generate_loan_tables(), **options | {"links": []})
    assert collect_ids(linked, "raw_people", "id")[0].isdisjoint(collect_ids(unlinked, "raw_people", "id")[1])


def test_holdout_categories_are_not_in_the_dictionary_of_a_shown_slice(tmp_path):
    directory = write_pipeline(tmp_path, sources={"orders": "orders.parquet"}, holdout=0.3, allow_columns="orders.*")
    table = generate_orders().assign(name=pd.Categorical([f"person {row}" for row in range(300)]))
    table.to_parquet(directory / "orders.parquet")
    visible, hidden, *_ = sample_slices(directory)
    assert set(visible["orders"]["name"].cat.categories).isdisjoint(hidden["orders"]["name"])
    assert visible["orders"]["name"].notna().all()


def test_the_last_supplied_batches_are_the_holdout(tmp_path):
    batches = [{"orders": f"{month}.csv"} for month in range(1, 5)]
    write_pipeline(
        tmp_path,
        tables={"orders": generate_orders(60).assign(month=0)},
        batches=batches,
        holdout=0.4,
        allow_columns="orders.*",
    )
    for month in range(1, 5):
        generate_orders(60, month).assign(month=month).to_csv(tmp_path / f"{month}.csv", index=False)
    assert collect_ids(tmp_path, "orders", "month") == [{0, 1, 2}, {3, 4}]


def test_an_error_on_the_holdout_quotes_none_of_its_values(tmp_path):
    options = {"holdout": 0.3, "allow_columns": "orders.*"}
    order_id = min(collect_ids(write_pipeline(tmp_path, **options), "orders", "order_id")[1])
    code = f"assert {order_id} not in df.order_id.values, df.amount.tolist()\nresult = df"
    with pytest.raises(CandidateRejectedError, match=r"^\D*holdout\D*$"):
        load_custom_provider(write_pipeline(tmp_path, {"a.py": code}, **options)).sample_pipeline(Random(0))


def test_too_small_a_holdout_is_reported(tmp_path):
    assert "increase `holdout`" in load_custom_provider(write_pipeline(tmp_path, holdout=0.001)).rejection_reason
