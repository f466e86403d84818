"""How sources are read without options, given the stages that consume them."""

import json
import os
import subprocess
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from pipeline_doctor.cli.main import app
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import read_source
from pipeline_doctor.tasks.custom.execution import run_pipeline
from pipeline_doctor.tasks.custom.fingerprint import compute_fingerprint
from pipeline_doctor.tasks.custom.source_data import prune_unpublished, read_batches

SELECT_ALL = "SELECT * FROM s"
SELECT_SUM = "SELECT sum(x) AS total FROM s"
TYPED_CSV = 'shop,amount,day\nEly,"$1,250.50",31/01/2025\nHull,$19.99,01/02/2025\n'
TYPED_VALUES = {"amount": ["$1,250.50", "$19.99"], "day": ["31/01/2025", "01/02/2025"]}
CONVERTED_VALUES = {"amount": [1250.5, 19.99], "day": ["2025-01-31", "2025-02-01"]}


def write_pipeline(directory, sources, *stage_code, **manifest_keys):
    """Write a chain of stages named a, b and so on. The first one reads every source."""
    stages = []
    for stage_id, code in zip("abc", stage_code, strict=False):
        file_name = f"{stage_id}.sql" if code.startswith(("SELECT", "WITH")) else f"{stage_id}.py"
        (directory / file_name).write_text(code)
        stages.append({"id": stage_id, "inputs": [stages[-1]["id"]] if stages else list(sources), "code": file_name})
    manifest = {"name": "p", "sources": sources, "stages": stages, "outputs": [stages[-1]["id"]], **manifest_keys}
    (directory / "pipeline.yaml").write_text(yaml.safe_dump(manifest))
    return load_pipeline(directory)


def write_rows(path, rows):
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]))
    else:
        path.write_text("".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows))


@pytest.fixture
def read_table(tmp_path):
    def write_and_read(content, *stage_code, path="s.csv", **options):
        if isinstance(content, list):
            write_rows(tmp_path / path, content)
        else:
            (tmp_path / path).write_bytes(content.encode() if isinstance(content, str) else content)
        pipeline = write_pipeline(tmp_path, {"s": {"path": path, **options}}, *(stage_code or [SELECT_ALL]))
        return read_batches(pipeline)[0]["s"].to_pydict()

    return write_and_read


@pytest.fixture
def read_column(read_table):
    def write_and_read(cells, *stage_code, **options):
        return read_table([["k", "x"], *(["k", cell] for cell in cells)], *stage_code, **options)["x"]

    return write_and_read


@pytest.mark.parametrize("path", ["s.csv", "s.xlsx", "s.jsonl"])
@pytest.mark.parametrize(
    "cells",
    [
        ["$1,250.50", "-$19.99"],
        ["1.250,50 €", "-19,99 €"],
        ["1\u202f250,5", "\u221219,99"],
        ["CHF 1'250.50", "CHF -19.99"],
        ["£ 1,250.50 ", "(£19.99)"],
        ["1250.50 kg", "19.99- kg"],
        ["1250.50", "-19.99"],
    ],
)
def test_number_notations(read_column, cells, path):
    assert read_column(cells, SELECT_SUM, path=path) == [1250.5, -19.99]


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €"]),
)
def test_formatted_amounts_round_trip(tmp_path_factory, cent_amounts, marks, template):
    directory = tmp_path_factory.mktemp("amounts")
    amounts = [cents / 100 for cents in cent_amounts]
    cells = [template.format(f"{amount:,.2f}".translate(str.maketrans(",.", marks))) for amount in amounts]
    write_rows(directory / "s.csv", [["k", "x"], *(["k", cell] for cell in cells)])
    assert read_source(directory, "s", Source(path="s.csv"))["x"].to_pylist() == amounts


@pytest.mark.parametrize("path", ["s.csv", "s.xlsx"])
@pytest.mark.parametrize(
    "cells",
    [
        ["58E90112", "44107712"],
        ["12E3", "4410"],
        ["9007199254740993", "1.5"],
        ["1700000000.123456789", "1.5"],
        ["1.1", "1.10"],
        ["192.168.100.200", "10.100.100.100"],
        ["+44 207 946 095", "+1 555 100"],
        ["12A", "14A"],
        ["20-10-15", "30-11-12"],
        ["1.2.10", "2024.1.5"],
        ["$5", "€5"],
    ],
)
def test_codes_keep_every_character(read_column, cells, path):
    assert read_column(cells, path=path) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["31/01/2025", "01/02/2025"],
        ["1/31/2025", "2/1/2025"],
        ["31.01.2025", "1.2.2025"],
        ["2025/01/31", "2025/2/1"],
        ["31-Jan-25", "1-Feb-25"],
        ["January 31st, 2025", "Sat, Feb 1, 2025"],
        ["2025-01-31", "1 Feb 2025"],
    ],
)
def test_date_spellings(read_column, cells):
    assert read_column(cells) == ["2025-01-31", "2025-02-01"]
    timestamps = [datetime(2025, 1, 31), datetime(2025, 2, 1)]
    assert read_column(cells, path="s.xlsx") == read_column(cells, types={"x": "datetime"}) == timestamps


def test_times_and_day_numbers(read_column):
    assert read_column(["1/31/2025 2:30 PM", "", "2/1/2025"]) == ["2025-01-31 14:30:00", None, "2025-02-01"]
    assert read_column(["45688.5"], types={"x": "datetime"}) == [datetime(2025, 1, 31, 12)]
    assert read_column(["20250131"], date_format={"x": "%Y%m%d"}) == ["2025-01-31"]


@pytest.mark.parametrize(
    ("cells", "code", "message", "options", "expected"),
    [
        (["01/02/2025"], "SELECT date(x) FROM s", "`date_format", {"date_format": "%m/%d/%Y"}, ["2025-01-02"]),
        (["1,234"], SELECT_ALL, "two ways.*`thousands", {"thousands": ","}, [1234]),
        (["€1.234"], SELECT_SUM, "two ways.*`decimal", {"decimal": "."}, [1.234]),
        (["$5", "€5"], SELECT_SUM, "mixes the currencies", {"types": {"x": "text"}}, ["$5", "€5"]),
        (["5k", "300"], SELECT_SUM, "units k and none", {"types": {"x": "text"}}, ["5k", "300"]),
        (["1", "2", "about 5"], SELECT_SUM, "'about 5'", {"null_values": ["about 5"]}, [1, 2, None]),
    ],
)
def test_ambiguous_column_names_the_option(read_column, cells, code, message, options, expected):
    with pytest.raises(PipelineError, match=message):
        read_column(cells, code)
    assert read_column(cells, code, **options) == expected


def test_ambiguous_dates_stay_as_typed_for_a_stage_that_parses_them(read_column):
    assert read_column(["01/02/2025"], "df['x'] = pd.to_datetime(df['x'])\nresult = df.sort_values('x')") == [
        "01/02/2025"
    ]


def test_text_cells_among_stored_values(read_column):
    assert read_column([1.5, "1.250,50"], SELECT_SUM, path="s.xlsx") == [1.5, 1250.5]
    assert read_column([date(2025, 1, 30), "31/01/2025"], path="s.xlsx") == [datetime(2025, 1, d) for d in (30, 31)]
    with pytest.raises(PipelineError, match="mixes"):  # Excel may have swapped the day and month of the first cell.
        read_column([date(2025, 1, 2), "31/01/2025"], path="s.xlsx")


@pytest.mark.parametrize(
    ("stage_code", "typed_names"),
    [
        (["SELECT sum(amount), substr(day, 1, 7) FROM s WHERE day >= '2025-01-01' AND shop LIKE 'E%'"], []),
        (["SELECT CAST(replace(replace(amount, '$', ''), ',', '') AS REAL) FROM s"], ["amount"]),
        (["SELECT substr(day, 7, 4) || '-' || substr(day, 4, 2) FROM s"], ["day"]),
        (["SELECT * FROM s WHERE day = '31/01/2025' OR amount LIKE '$1%'"], ["amount", "day"]),
        (["SELECT trim(amount) AS price FROM s", "result = df.assign(price=df.price.str[1:])"], ["amount"]),
        (["WITH t(p) AS (SELECT amount FROM s) SELECT ltrim(p, '$') FROM t"], ["amount"]),
        (["result = df.groupby([df.shop.str.upper(), df['day'].str[:7]])['amount'].sum()"], []),
        (["df.columns = [c.strip() for c in df.columns]\nresult = df.shop.map(lambda v: v.lower())"], []),
        (["result = pd.to_datetime(df['day'], format='%d/%m/%Y')"], ["day"]),
        (["result = pd.to_datetime(df.day, dayfirst=True)"], ["day"]),
        (["def parse(t):\n    return float(t.strip('$'))\nresult = df['amount'].apply(parse)"], ["amount"]),
        (["import re\nresult = [re.sub('[$,]', '', row.amount) for row in df.itertuples()]"], ["amount"]),
        (["for c in ['amount']:\n    df[c] = df[c].replace('[$,]', '', regex=True)\nresult = df"], ["amount"]),
        (["def get_price():\n    return df['amount']\nresult = get_price().str[1:]"], ["amount"]),
        (["prices = []\nfor v in df.amount:\n    prices.append(v)\nresult = [p[1:] for p in prices]"], ["amount"]),
        (["result = df.rename(columns={'day': 'd'})", "SELECT substr(d, -4) FROM a"], ["day"]),
        (["result = df.pivot(index='shop', columns='day', values='amount')[['31/01/2025']]"], ["day"]),
        (["WITH t(price) AS (VALUES ('$19.99')) SELECT * FROM s JOIN t ON amount = price"], ["amount"]),
        (["result = df.merge(pd.DataFrame({'amount': ['$19.99']}), on='amount')"], ["amount"]),
        (["df.columns = ['s', 'p', 'd']\nresult = df.p.str[1:]"], ["amount", "day"]),
        (["result = df.apply(lambda column: column.str.strip('$'))"], ["amount", "day"]),
    ],
)
def test_a_column_that_a_stage_parses_stays_as_typed(read_table, stage_code, typed_names):
    expected = {**CONVERTED_VALUES, **{name: TYPED_VALUES[name] for name in typed_names}}
    assert read_table(TYPED_CSV, *stage_code) == {"shop": ["Ely", "Hull"], **expected}


def test_both_sides_of_a_join_keep_one_spelling(tmp_path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    (tmp_path / "t.csv").write_text("month,target\n01/02/2025,5\n")
    pipeline = write_pipeline(tmp_path, {"s": "s.csv", "t": "t.csv"}, "SELECT * FROM s JOIN t ON day = month")
    (batch,) = read_batches(pipeline)
    assert batch["s"]["day"][1] == batch["t"]["month"][0]


def test_a_header_takes_the_spelling_that_stages_need(read_table):
    assert list(read_table("Order ID,Shop\n1,Ely\n", "result = df[['order_id']]")) == ["order_id", "Shop"]
    assert list(read_table("Order ID,Shop\n1,Ely\n", 'SELECT "Order ID" AS order_id, shop FROM s')) == [
        "Order ID",
        "shop",
    ]
    assert list(read_table(" ORDER_ID ,SHOP\n1,Ely\n", types={"order_id": "text"})) == ["order_id", "SHOP"]


@pytest.mark.parametrize(
    ("headers", "code", "expected"),
    [
        (["SHOP,Qty", " shop ,CITY"], "s.merge(t, on='shop').groupby('city')['qty'].sum()", ["shop,qty", "shop,city"]),
        (["id,shop", "ID,shop"], "s.merge(t, on='shop')[['id']]", ["id,shop", "ID,shop"]),
    ],
)
def test_the_headers_of_joined_sources_take_the_spelling_that_stages_need(tmp_path, headers, code, expected):
    for name, header in zip("st", headers, strict=True):
        (tmp_path / f"{name}.csv").write_text(f"{header}\n1,2\n")
    (batch,) = read_batches(write_pipeline(tmp_path, {"s": "s.csv", "t": "t.csv"}, f"result = {code}"))
    assert [",".join(table.column_names) for table in batch.values()] == expected


@pytest.mark.parametrize(
    "content",
    [
        "Staff list,March 2025,Confidential\nname,shop,role\nAnn,Ely,clerk\nBob,Hull,chef\n",
        "Staff\nExported:;2025-03-01\n\nname;shop;role\nAnn;Ely;clerk\nBob;Hull;chef\n",
        "sep=|\nname|shop|role\nAnn|Ely|clerk\nBob|Hull|chef\n",
        "name,shop,role\nAnn,Ely,clerk\n\ufeffname,shop,role\nBob,Hull,chef\nSource: payroll\n",
        "name\tshop\trole\r\nAnn\tEly\tclerk\r\nBob\tHull\tchef\r\n".encode("utf-16-le"),
    ],
)
def test_rows_around_the_table_are_not_data(read_table, content):
    assert read_table(content) == {"name": ["Ann", "Bob"], "shop": ["Ely", "Hull"], "role": ["clerk", "chef"]}


def test_a_possible_title_is_an_error(read_table):
    with pytest.raises(PipelineError, match="row 1 may be a title"):
        read_table("Acme Ltd,North\nfruit,colour\nApple,Red\nPear,Green\n")


def test_separator_characters_inside_values(read_table):
    assert read_table("tags\na;b\nc;d\n") == {"tags": ["a;b", "c;d"]}
    assert read_table("Acme\nExported: 2025-01-01\nshop;x\nEly;1\nHull;2\n") == {"shop": ["Ely", "Hull"], "x": [1, 2]}
    assert read_table("item;price, EUR\nx;2,5\ny;3,5\n") == {"item": ["x", "y"], "price, EUR": [2.5, 3.5]}


def test_encodings(read_table):
    assert read_table(("a,b\n" + "x,1\n" * 60_000 + "Köln,2\n").encode("cp1252"))["a"][-1] == "Köln"
    with pytest.raises(PipelineError, match="set `encoding`"):
        read_table("a,b\nЖильцы,1\n".encode("cp1251"))


@pytest.mark.parametrize(
    "total_row", ["Ely Subtotal,,{}", "Total Ely,,{}", "Ely,Total,{}", "Zwischensumme,all,{}", ",TOTAL:,{}"]
)
@pytest.mark.parametrize("amounts", [("10", "20", "30", "5", "35"), ("$10", "$20", "$30", "$5", "$35")])
def test_total_rows_are_left_out(read_table, total_row, amounts):
    content = f"shop,item,x\nEly,tea,{{}}\nEly,jam,{{}}\n{total_row}\nHull,tea,{{}}\nGrand total,,{{}}\n"
    assert read_table(content.format(*amounts))["x"] == [10, 20, 5]


@pytest.mark.parametrize(
    "body",
    [
        "Total,35 a,10 b,20 c,5",
        "a,10 b,20 c,5 All,35",
        "a,10 Ely_Total,10 b,20 c,5 Hull_Total,25",
        "a,10 b,20 Total,30 c,5",
    ],
)
def test_total_rows_without_blank_cells(read_table, body):
    assert read_table("shop,x\n" + body.replace(" ", "\n"))["x"] == [10, 20, 5]


def test_layouts_that_other_columns_or_rows_settle(read_table):
    assert read_table("x\n1,5\n2\n") == {"x": [1.5, 2]}
    assert read_table(",a\n0,x\n1,y\n") == {"index": [0, 1], "a": ["x", "y"]}
    assert read_table("x,y\n01/02/2025,31/01/2025\n")["x"] == ["2025-02-01"]
    assert read_table("x;y\n1.234;2,5\n")["x"] == [1234]


def test_total_rows_that_are_data_or_uncertain(read_table):
    assert read_table("shop,x\nEly,10\nTotal Wine,10\nTotal,7\nHull,1\n")["x"] == [10, 10, 7, 1]
    content = "shop,item,x\nEly,tea,10\nEly,jam,20\nTotal,,{}\nHull,tea,5\n"
    assert read_table(content.format(30), "SELECT x FROM s WHERE shop = 'Total'")["x"] == [10, 20, 30, 5]
    with pytest.raises(PipelineError, match=r"data row 3 is labelled 'Total'.*`total_rows: drop`"):
        read_table(content.format(31))
    assert read_table(content.format(31), total_rows="drop")["x"] == [10, 20, 5]
    assert read_table(content.format(31), total_rows="keep")["x"] == [10, 20, 31, 5]
    with pytest.raises(PipelineError, match=r"data row 3 .* like a subtotal"):
        read_table("shop,item,x\nEly,a,1\nEly,b,2\nEly,,3\nHull,a,5\nHull,b,6\nHull,,11\nYork,a,1\n")


@pytest.mark.parametrize(
    ("cells", "code", "expected"),
    [
        (["Hull", " Hull ", " Ely", "Ko\u0308ln"], SELECT_ALL, ["Hull", "Hull", "Ely", "Köln"]),
        ([" Hull ", " Ely "], "SELECT k FROM s WHERE x = 'Ely'", ["Hull", "Ely"]),
        (["Hull  ", "Ely   ", "London"], "result = df[df.x.isin(['Ely'])]", ["Hull", "Ely", "London"]),
        (["Costs", "  Salaries", "    Bonus"], SELECT_ALL, ["Costs", "  Salaries", "    Bonus"]),
    ],
)
def test_stray_padding_and_decomposed_accents_are_normalized(read_column, cells, code, expected):
    assert read_column(cells, code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "SELECT x != trim(x) FROM s",
        "SELECT * FROM s WHERE x = ' Hull '",
        "SELECT * FROM s WHERE x NOT IN ('Hull', 'Ely')",
        "SELECT * FROM s WHERE x LIKE ' %'",
        "SELECT * FROM s WHERE x <> k",
        "SELECT * FROM s NATURAL JOIN s AS other",
        "SELECT x FROM s EXCEPT SELECT k FROM s",
        "result = df[df.x.str.startswith(' ')]",
        "result = df[df.x != df.k]",
        "result = df[~df['x'].isin(df['k'])]",
        "result = df.merge(df)",
    ],
)
def test_padding_stays_for_a_stage_that_compares_the_text(read_column, code):
    assert read_column(["Hull", " Hull ", "Ely"], code) == ["Hull", " Hull ", "Ely"]


@pytest.mark.parametrize(
    "code",
    [
        "SELECT * FROM s JOIN t ON s.day = t.day ORDER BY s.day",
        "SELECT * FROM s NATURAL JOIN t",
        "result = s[s['day'].isin(t['closed'])]",
        "result = pd.concat([s, t]).drop_duplicates('day')",
    ],
)
@pytest.mark.parametrize("path", ["t.parquet", "t.csv"])
def test_a_key_stays_as_typed_if_its_counterpart_does(tmp_path, code, path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    name = "closed" if "closed" in code else "day"
    pq.write_table(pa.table({name: ["31/01/2025"]}), tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_text(f"{name}\n31/01/2025\n" + "none\nunknown\nopen\n")
    (batch,) = read_batches(write_pipeline(tmp_path, {"s": "s.csv", "t": path}, code))
    assert batch["s"].select(["amount", "day"]).to_pydict() == {**CONVERTED_VALUES, "day": TYPED_VALUES["day"]}


def test_rows_that_a_stage_selects_or_drops_itself_reach_it(read_table):
    content = "shop,x\nEly,10\nHull,20\nGrand Total,30\n"
    for code in ("df.iloc[:-1]", "df[df.shop.str.contains('Total|Sum')]", "df[df.shop.str.endswith('Total')]"):
        assert read_table(content, f"result = {code}")["x"] == [10, 20, 30]
    titled = "Staff list,March 2025\nname,shop\nAnn,Ely\nBob,Hull\n"
    assert read_table(titled, "df.columns = df.iloc[0]\nresult = df[1:]")["March 2025"] == ["shop", "Ely", "Hull"]


def test_unpublished_stages_do_not_change_a_published_table(tmp_path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    debug_code = "print(df.amount.str.strip('$').iloc[0])\nresult = df"
    pipeline = write_pipeline(tmp_path, {"s": "s.csv"}, "SELECT amount FROM s", debug_code, outputs=["a"])
    stages = run_pipeline(pipeline).stages
    assert stages["a"].table.to_pydict() == read_batches(prune_unpublished(pipeline))[0]["s"].select([1]).to_pydict()
    assert (stages["a"].table["amount"].to_pylist(), stages["b"].stdout.strip()) == ([1250.5, 19.99], "1,250.50")


def test_excel_escapes_in_shared_strings(tmp_path):
    stored_texts = ["x", "a_x000D_b", "0x005F_AB", "_x005F_x000D_", "_xD83D__xDE00_"]
    write_rows(tmp_path / "template.xlsx", [["x"]])
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = "".join(f'<row r="{i + 1}"><c r="A{i + 1}" t="s"><v>{i}</v></c></row>' for i in range(len(stored_texts)))
    content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with zipfile.ZipFile(tmp_path / "template.xlsx") as template, zipfile.ZipFile(tmp_path / "s.xlsx", "w") as archive:
        parts = {name: template.read(name).decode() for name in template.namelist()}
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet {namespace}><sheetData>{rows}</sheetData></worksheet>"
        items = "".join(f"<si><t>{text}</t></si>" for text in stored_texts)
        parts["xl/sharedStrings.xml"] = f"<sst {namespace}>{items}</sst>"
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
            "</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{content_type}"/></Types>'
        )
        for name, content in parts.items():
            archive.writestr(name, content)
    assert read_source(tmp_path, "s", Source(path="s.xlsx"))["x"].to_pylist() == ["a\rb", "0x005F_AB", "_x000D_", "😀"]


@pytest.mark.parametrize(("value", "number_format"), [(1250, "#,##0 USD"), (20250131, "yyyy-mm-dd")])
def test_a_cell_format_that_would_change_the_value_is_an_error(tmp_path, value, number_format):
    workbook = openpyxl.Workbook()
    workbook.active.append(["x"])
    workbook.active.cell(2, 1, value).number_format = number_format
    workbook.save(tmp_path / "s.xlsx")
    with pytest.raises(PipelineError, match="cell A2 cannot be read with its format"):
        read_source(tmp_path, "s", Source(path="s.xlsx"))


def test_int96_timestamps(tmp_path):
    table = pa.table(
        {"far": [datetime(1, 1, 1), datetime(9999, 12, 31), None], "fine": pa.array([1, 2, None], pa.timestamp("ns"))}
    )
    pq.write_table(table, tmp_path / "s.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_source(tmp_path, "s", Source(path="s.parquet")).equals(table)


def test_a_glob_reads_its_files_as_one_table(tmp_path):
    (tmp_path / "2025-02.csv").write_text("code;day\n12;01/02/2025\n")
    (tmp_path / "2025-01.csv").write_text("day,code\n31/01/2025,007\n")
    pipeline = write_pipeline(tmp_path, {"s": "2025-*.csv"}, SELECT_ALL)
    assert read_batches(pipeline)[0]["s"].to_pydict() == {"day": CONVERTED_VALUES["day"], "code": ["007", "12"]}
    fingerprint = compute_fingerprint(pipeline)
    (tmp_path / "2025-03.csv").write_text("day\n01/03/2025\n")
    assert compute_fingerprint(pipeline) != fingerprint
    with pytest.raises(PipelineError, match=r"2025-03\.csv has the column 'code'"):
        read_batches(pipeline)
    for pattern, message in (("2024-*.csv", "no file matches"), ("../*/*.csv", "outside the pipeline directory")):
        with pytest.raises(PipelineError, match=message):
            write_pipeline(tmp_path, {"s": pattern}, SELECT_ALL)


def test_a_later_batch_uses_the_date_order_of_the_first(tmp_path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    (tmp_path / "next.csv").write_text("shop,amount,day\nEly,$1,02/03/2025\n")
    pipeline = write_pipeline(tmp_path, {"s": "s.csv"}, "SELECT max(day) FROM s", batches=[{"s": "next.csv"}])
    assert read_batches(pipeline)[1]["s"]["day"].to_pylist() == ["2025-03-02"]


def test_optional_keys_change_the_fingerprint(tmp_path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    pipelines = [
        write_pipeline(tmp_path, {"s": "s.csv"}, SELECT_ALL),
        write_pipeline(tmp_path, {"s": {"path": "s.csv", "date_format": "%d/%m/%Y"}}, SELECT_ALL),
        write_pipeline(tmp_path, {"s": "s.csv"}, SELECT_ALL, as_of=date(2025, 1, 31)),
    ]
    assert len(set(map(compute_fingerprint, pipelines))) == len(pipelines)
    assert pipelines[-1].stages[0].as_of.isoformat() == "2025-01-31T00:00:00+00:00"


def test_run_reports_how_a_file_was_read(tmp_path):
    (tmp_path / "s.csv").write_text(TYPED_CSV)
    code = "result = df.assign(amount=df.amount.str.replace('[$,]', '', regex=True).astype(float))"
    write_pipeline(tmp_path, {"s": "s.csv"}, code)
    result = CliRunner().invoke(app, ["run", str(tmp_path), "--csv"])
    assert result.stdout == "shop,amount,day\nEly,1250.5,2025-01-31\nHull,19.99,2025-02-01\n"
    assert "Read s (s.csv): encoding utf-8; separator ','; amount: kept as typed" in result.stderr


def test_run_writes_utf8_in_an_ascii_locale(tmp_path):
    (tmp_path / "s.csv").write_text("shop\nZoë\n")
    write_pipeline(tmp_path, {"s": "s.csv"}, SELECT_ALL)
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "pipeline_doctor.cli.main", "run", tmp_path, "--csv"]
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stdout.decode() == "shop\nZoë\n"
