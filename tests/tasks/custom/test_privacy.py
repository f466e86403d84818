import datetime
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from pipeline_doctor import Environment
from pipeline_doctor.cli.main import app
from pipeline_doctor.engines.columns import deserialize_table
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.tasks.custom import load_custom_provider
from pipeline_doctor.tasks.custom.disclosure import describe_disclosure
from pipeline_doctor.tasks.custom.privacy.masking import Masker
from pipeline_doctor.tasks.export import export_task
from tests.tasks.custom.pipeline_directories import TOTALS_CODE, generate_orders, write_pipeline

CANARY = "CANARY"


def generate_private_orders():
    return generate_orders().assign(tax_id=[f"{CANARY}-{row:05}" for row in range(300)])


def generate_staff_tables():
    rng = np.random.default_rng(0)
    staff = pd.DataFrame(
        {
            "StaffID": np.arange(1001, 1101),
            "City": rng.choice(["Ely", "York"], 100),
            "Phone": [f"555-{row:04}" for row in range(100)],
        }
    )
    sales = pd.DataFrame(
        {
            "Seller": rng.integers(1001, 1101, 300),
            "City": rng.choice(["Hull", "Bath"], 300),
            "Freight": rng.integers(1, 900, 300) / 10,
        }
    )
    return {"sales": sales, "staff": staff}


def list_columns(directory, treatment):
    treatments = load_custom_provider(directory).sources.treatments
    return {str(column) for column, actual in treatments.items() if actual == treatment}


def test_unread_values_reach_no_observation_hidden_batch_or_export(tmp_path):
    stages = {"clean.py": 'print(df)\nresult = df[df["status"].str.lower() != "void"]\n', "totals.sql": TOTALS_CODE}
    directory = write_pipeline(
        tmp_path / "shop", stages, {"orders": generate_private_orders()}, outputs=["clean", "totals"]
    )
    with Environment([directory]) as env:
        observation = env.reset("shop-medium-0")
        assert "placeholders replace the values of `order_id`, `tax_id`" in observation.documents["Sources"]
        actions = [
            *({"action_type": "inspect_data", "stage_id": name} for name in env.task.visible_tables),
            {"action_type": "query", "engine": "sql", "code": "SELECT tax_id FROM orders"},
            {"action_type": "submit_fix", "stage_id": "clean", "fixed_code": "raise ValueError(str(df.tax_id))"},
        ]
        observations = [env.step(action)[0] for action in actions]
        assert all("withheld-" in observation.last_action_result for observation in observations[-2:])
        assert CANARY not in repr([observation, *observations])
        export_task(env.task, tmp_path / "export")
    tables = [pq.read_table(path) for path in (tmp_path / "export" / "data").iterdir()]
    assert sum("tax_id" in table.column_names for table in tables) == 3
    assert CANARY not in repr([table.to_pydict() for table in tables]) + (tmp_path / "export" / "README.md").read_text()


@pytest.mark.parametrize(
    ("file", "code", "real_names", "encoded_names"),
    [
        ("a.sql", "SELECT * FROM data WHERE amount > 9 -- not tax_id", "amount", ""),
        ("a.sql", "SELECT region, quantity * amount AS tax_id FROM orders", "region amount", ""),
        ("a.sql", "SELECT region FROM WHERE", "", ""),
        (
            "a.sql",
            "WITH t(a, b, c, d, e) AS (SELECT * FROM data) SELECT b, COUNT(*) FROM t GROUP BY 1;\n--",
            "region",
            "",
        ),
        ("a.py", 'result = df.drop(columns=["tax_id"]).query("amount > 9")', "amount", ""),
        ("a.py", 'result = df.rename(columns={"tax_id": "t", "region": "r"}).groupby("r").size()', "region", ""),
        ("a.py", 'result = df.drop_duplicates().dropna()[["amount"]]', "amount", ""),
        ("a.py", "result = pd.DataFrame({'total': [df.iloc[:, 3].sum()]})", "amount", ""),
        ("a.py", 'result = df.drop(columns=["order_id", "tax_id", "amount"]).drop_duplicates()', "", "region status"),
        ("a.py", "result = df.transpose().transpose().fillna(0)", "", ""),
        ("a.py", 'result = pd.DataFrame([{"a": row.amount} for row in df.itertuples()])', "amount", ""),
        ("a.py", 'df.loc[:, "tax_id"] = "x"\nresult = df.reindex(columns=["tax_id", "region"])', "region", ""),
        ("a.sql", "SELECT * FROM data ORDER BY 4 DESC, 1 LIMIT 5", "amount order_id", ""),
        ("a.py", "def f(x):\n    return f(x)\nresult = f(df)", "", ""),
    ],
)
def test_only_columns_that_a_stage_reads_are_revealed(tmp_path, file, code, real_names, encoded_names):
    directory = write_pipeline(tmp_path, {file: code}, {"orders": generate_private_orders()})
    assert list_columns(directory, "real") == {f"orders.{name}" for name in real_names.split()}
    assert list_columns(directory, "encoded") == {f"orders.{name}" for name in encoded_names.split()}


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("a.sql", "SELECT s.city, SUM(freight) FROM sales JOIN staff s ON seller = staffid GROUP BY 1"),
        (
            "a.py",
            'both = sales.merge(staff, left_on="Seller", right_on="StaffID", suffixes=("_to", ""))\n'
            'result = both.groupby("City", as_index=False).agg(Phone=("Freight", "sum"))',
        ),
    ],
)
def test_a_column_is_not_revealed_by_its_namesake(tmp_path, file, code):
    directory = write_pipeline(tmp_path, {file: (["sales", "staff"], code)}, generate_staff_tables())
    assert {name.lower() for name in list_columns(directory, "withheld")} == {"sales.city", "staff.phone"}


def test_a_stage_after_a_broken_one_still_reads_its_columns(tmp_path):
    stages = {
        "a.py": "from helpers import tidy\nresult = tidy(df)\n",
        "b.sql": "SELECT area, SUM(amount) FROM a GROUP BY area",
    }
    directory = write_pipeline(tmp_path, stages, {"orders": generate_private_orders()})
    (directory / "helpers.py").write_text(
        'def tidy(rows):\n    return rows[rows["qty"] > 0].rename(columns={"region": "area"})\n'
    )
    assert list_columns(directory, "real") == {"orders.region", "orders.amount"}


def test_surrogates_do_not_make_a_pipeline_depend_on_row_order(tmp_path):
    table = generate_private_orders()
    repeated = pd.concat([table, table.assign(status="sent")])
    code = 'result = df.drop(columns="status").drop_duplicates("order_id")'
    directory = write_pipeline(tmp_path, {"a.py": code}, {"orders": repeated})
    assert load_custom_provider(directory).rejection_reason == ""
    assert list_columns(directory, "real") == {"orders.order_id"}


def test_withheld_columns_keep_their_types_and_lose_their_values(tmp_path):
    private = {
        "born": pa.array([datetime.date(1961, 2, 3)] * 300),
        "seen": pa.array([datetime.datetime(2001, 2, 3)] * 300, pa.timestamp("us", "UTC")),
        "salary": pa.array([Decimal("1234.56")] * 300),
        "is_ill": pa.array([True] * 300),
        "age": pa.array([-77] * 300, pa.int16()),
        "faith": pa.array([CANARY] * 300).dictionary_encode(),
    }
    directory = write_pipeline(tmp_path, {"a.py": "result = df[df.amount > 9]"}, sources={"orders": "orders.parquet"})
    pq.write_table(pa.table({"amount": generate_orders()["amount"], **private}), directory / "orders.parquet")
    provider = load_custom_provider(directory)
    assert provider.rejection_reason == ""
    table = provider.sources.batches[0]["orders"]
    for name, values in private.items():
        assert table[name].type == values.type
        assert values[0].as_py() not in table[name].to_pylist()
    assert table["faith"].combine_chunks().dictionary.to_pylist() == ["withheld-0"]


def test_allowed_columns_are_real(tmp_path):
    tables = {"orders": generate_private_orders()}
    assert list_columns(write_pipeline(tmp_path, tables=tables, allow_columns="orders.tax_id"), "withheld") == {
        "orders.order_id"
    }
    assert not list_columns(write_pipeline(tmp_path, tables=tables, allow_columns=["orders.*"]), "withheld")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mask_columns": ["orders.taxid"]}, "mask_columns: orders has no column 'taxid'"),
        ({"mask_columns": ["order.region"]}, "mask_columns: unknown name 'order'"),
        ({"allow_columns": ["region"]}, "write 'region' as source.column"),
        ({"mask_columns": ["orders.is_paid"]}, "orders.is_paid has the type bool"),
        ({"links": [{"from": "orders.region", "to": ["orders.status", "orders.amount"]}]}, "the same number"),
        ({"holdout": 1}, "holdout: .*less than 1"),
    ],
)
def test_invalid_options_are_rejected(tmp_path, options, message):
    with pytest.raises(PipelineError, match=message):
        load_custom_provider(
            write_pipeline(tmp_path, tables={"orders": generate_orders().assign(is_paid=True)}, **options)
        )


def test_masking_a_key_masks_its_linked_columns_and_preserves_the_join(tmp_path):
    tables = generate_staff_tables()
    code = "SELECT phone, SUM(freight) AS freight FROM sales JOIN staff ON seller = staffid GROUP BY phone"
    directory = write_pipeline(
        tmp_path, {"a.sql": (["sales", "staff"], code)}, tables, mask_columns=["staff.StaffID", "staff.Phone"]
    )
    with Environment([directory]) as env:
        env.reset("shop-easy-0")
        visible = deserialize_table(env.task.sources["staff"].data).to_pandas()
    assert visible["Phone"].str.fullmatch(r"\d{3}-\d{4}").all()
    assert set(visible["Phone"]).isdisjoint(tables["staff"]["Phone"])
    batch = load_custom_provider(directory).sources.batches[0]
    masked = {name: table.to_pandas().set_axis(tables[name].columns, axis="columns") for name, table in batch.items()}
    assert (masked["sales"]["Seller"] != tables["sales"]["Seller"]).mean() > 0.9
    positions = [pd.Index(data["staff"]["StaffID"]).get_indexer(data["sales"]["Seller"]) for data in (masked, tables)]
    assert positions[0].tolist() == positions[1].tolist()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("0179abAB -.é漢", max_size=4)), st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 30)))
def test_masking_preserves_equality_across_spellings_and_types(texts, numbers):
    text_column = pa.chunked_array([texts], pa.large_string())
    number_column = pa.chunked_array([numbers], pa.int64())
    padded_column = pa.chunked_array([[f" 00{abs(number)}" for number in numbers]], pa.large_string())
    masker = Masker([text_column, number_column, padded_column], "secret")
    masked_texts = masker.mask_column(text_column).to_pylist()
    for normalize in (str, lambda text: text.strip().lower()):
        codes = [pd.factorize(np.array([*map(normalize, values)], object))[0] for values in (texts, masked_texts)]
        assert codes[0].tolist() == codes[1].tolist()
    masked_numbers = masker.mask_column(number_column).to_pylist()
    assert len(set(masked_numbers)) == len(set(numbers))
    for number, masked, padded in zip(
        numbers, masked_numbers, masker.mask_column(padded_column).to_pylist(), strict=True
    ):
        assert number < 0 or int(padded) == masked


def test_a_masked_date_is_another_day_of_its_year_in_every_type():
    days = pd.date_range("1984-01-01", "1984-12-31")
    columns = [pa.chunked_array([values]) for values in (pa.array(days), days.date, days.strftime("%Y-%m-%d"))]
    masker = Masker(columns, "secret")
    timestamps, dates, texts = (pd.to_datetime(masker.mask_column(column).to_pylist()).tolist() for column in columns)
    assert timestamps == dates == texts != days.tolist()
    assert sorted(timestamps) == days.tolist()


def test_check_lists_what_is_sent_and_locates_secrets_without_printing_them(tmp_path):
    password = "hunter2-Zq81vb"
    stages = {
        "clean.py": f'result = df\n# Größe\ndb_password = "{password}"\n',
        "totals.sql": "SELECT amount FROM data",
    }
    directory = write_pipeline(
        tmp_path,
        stages,
        {"orders": generate_private_orders().head(12)},
        description=f"Loaded from postgres://etl:{password}@warehouse/shop",
    )
    output = CliRunner().invoke(app, ["check", str(directory)]).stdout
    assert password not in output
    for line in (
        "orders: up to 12 of 12 rows",
        "real values: amount\n",
        "name and type only: order_id, region, status, tax_id",
        "code, with its comments: clean.py, totals.sql",
        "likely secret in clean.py, line 3: Secret Keyword",
        "likely secret in pipeline.yaml: description, line 1: Basic Auth Credentials",
    ):
        assert line in output
    report = json.loads(CliRunner().invoke(app, ["check", str(directory), "--json"]).stdout)
    assert report["sent_to_model"]["sources"]["orders"]["columns"]["tax_id"] == "withheld"
    assert describe_disclosure(load_custom_provider(write_pipeline(tmp_path / "clean"))).secrets == []


def test_export_keeps_helper_modules_and_the_as_of_time(tmp_path):
    stages = {"clean.py": "from rules import LIMIT\nresult = df[df.amount < LIMIT]\n", "totals.sql": TOTALS_CODE}
    directory = write_pipeline(tmp_path / "shop", stages, as_of="2025-01-31")
    (directory / "rules.py").write_text("LIMIT = 80\n")
    with Environment([directory]) as env:
        env.reset("shop-easy-0")
        export_task(env.task, tmp_path / "export")
    stage = load_pipeline(tmp_path / "export").get_stage("clean")
    assert (stage.modules, stage.as_of.date()) == ({"rules.py": "LIMIT = 80\n"}, datetime.date(2025, 1, 31))
    assert "rules.py" in describe_disclosure(load_custom_provider(directory)).code_files


@pytest.mark.parametrize("engine", ["sql", "duckdb"])
def test_blobs_and_mixed_storage_classes_of_a_sqlite_source_are_withheld(tmp_path, engine):
    code = "SELECT * FROM orders WHERE amount > 9"
    entries = [{"id": "a", "inputs": ["orders"], "code": "a.sql", "engine": engine}]
    manifest = write_pipeline(tmp_path, {"a.sql": code}) / "pipeline.yaml"
    sources = {"orders": {"path": "shop.sqlite", "table": "orders"}}
    manifest.write_text(json.dumps({"name": "shop", "sources": sources, "stages": entries, "outputs": ["a"]}))
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as connection, connection:
        connection.execute("CREATE TABLE orders (amount REAL, photo BLOB, phone, born DATE, extension INTEGER)")
        rows = [(row, CANARY.encode(), row if row % 2 else CANARY, "1961-02-03", row or None) for row in range(100)]
        connection.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", rows)
    assert list_columns(tmp_path, "withheld") == {f"orders.{name}" for name in ("photo", "phone", "born", "extension")}
    assert load_custom_provider(tmp_path).rejection_reason == ""
    table = load_custom_provider(tmp_path).sources.batches[0]["orders"]
    assert CANARY not in repr([table.to_pydict(), [field.metadata for field in table.schema], table.schema.metadata])
