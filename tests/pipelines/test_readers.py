import csv
import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers import LIMITS, read_source

CSV_TEXT = "zip,region,amount,units,day\n00501,NA,1234.5,3,2024-01-05\n10001,Zürich,,4,2024-01-06\n"
SEMICOLON_TEXT = CSV_TEXT.replace(",", ";")
HEADER, BODY = CSV_TEXT.split("\n", 1)
COLUMN_NAMES = HEADER.split(",")
ROWS = [["00501", "NA", 1234.5, 3, "2024-01-05"], ["10001", "Zürich", None, 4, "2024-01-06"]]
EXPECTED_FRAME = pd.DataFrame(ROWS, columns=COLUMN_NAMES)
FILE_NAMES = ["t.csv", "t.tsv", "t.csv.gz", "t.csv.zip", "t.jsonl", "t.parquet", "t.xlsx", "t.sqlite"]


@pytest.fixture
def read_frame(tmp_path):
    def write_and_read(content=None, path="t.csv", **options):
        if content is not None:
            (tmp_path / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(tmp_path, "orders", Source(path=path, **options)).to_pandas()

    return write_and_read


def write_workbook(path, rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
    return workbook


def write_database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def write_table(path, rows=ROWS, names=COLUMN_NAMES):
    frame = pd.DataFrame(rows, columns=names, dtype=object)
    match path.suffix:
        case ".jsonl":
            path.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows))
        case ".parquet":
            frame.to_parquet(path)
        case ".xlsx":
            write_workbook(path, [names, *rows])
        case ".sqlite":
            with closing(sqlite3.connect(path)) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
                frame.to_sql("t", connection, index=False, dtype="BLOB")
        case suffix:
            frame.to_csv(path, index=False, sep="\t" if suffix == ".tsv" else ",")


def list_values(series):
    return pa.array(series).to_pylist()


@pytest.mark.parametrize("name", FILE_NAMES)
def test_every_format_gives_the_same_table_and_modifies_no_file(tmp_path, read_frame, name):
    write_table(tmp_path / name)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    pd.testing.assert_frame_equal(read_frame(path=name), EXPECTED_FRAME, check_index_type=True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CSV_TEXT,
        CSV_TEXT.replace("\n", "\r\n"),
        CSV_TEXT.replace("\n", "\r"),
        CSV_TEXT.rstrip(),
        "\n,,,,\n" + CSV_TEXT.replace("\n", "\n\n  \n,,,,\n,\n"),
        CSV_TEXT.replace("\n", ",\n"),
        CSV_TEXT.replace("region", " region ").replace(",3,", ", 3 ,"),
        CSV_TEXT.replace("00501", '"00501"'),
        CSV_TEXT.replace(",,", ",NULL,"),
    ],
)
def test_formatting_variants_need_no_option(read_frame, content):
    pd.testing.assert_frame_equal(read_frame(content), EXPECTED_FRAME)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (SEMICOLON_TEXT, {"separator": ";"}),
        ("Orders\n" + SEMICOLON_TEXT, {"separator": ";", "header_row": 2}),
        (CSV_TEXT.replace(",", "\t"), {"separator": "\t"}),
        (CSV_TEXT.encode("cp1252"), {"encoding": "cp1252"}),
        (CSV_TEXT.encode("utf-16"), {"encoding": "utf-16"}),
        (CSV_TEXT.replace("1234.5", '"1234,5"'), {"decimal": ","}),
        (CSV_TEXT.replace("1234.5", '"1,234.5"'), {"thousands": ","}),
        (CSV_TEXT.replace("1234.5", '"1.234,5"'), {"thousands": "."}),
        (CSV_TEXT.replace("1234.5", "1\u00a0234.5"), {"thousands": " "}),
        ("Orders\n\n" + CSV_TEXT, {"header_row": 3}),
        ("Orders,,,,\n" + CSV_TEXT, {"header_row": 2}),
        (CSV_TEXT + "Total,,1234.5,7,\n", {"footer_rows": 1}),
        (CSV_TEXT + "\n2 rows\n\n", {"footer_rows": 1}),
    ],
)
def test_detection_gives_the_same_table_as_the_option(read_frame, content, options):
    pd.testing.assert_frame_equal(read_frame(content), EXPECTED_FRAME)
    pd.testing.assert_frame_equal(read_frame(content, **options), EXPECTED_FRAME)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (BODY, {"header_row": 0, "names": COLUMN_NAMES}),
        (CSV_TEXT.replace("units", "amount"), {"names": COLUMN_NAMES}),
        (CSV_TEXT.replace("zip", ""), {"names": COLUMN_NAMES}),
        (CSV_TEXT.replace(",,", ",NA,"), {"null_values": {"amount": ["NA"], "region": []}}),
    ],
)
def test_error_names_the_option_that_reads_the_file(read_frame, content, options):
    with pytest.raises(PipelineError, match=rf"pipeline.yaml: sources.orders: t.csv: .*`{next(iter(options))}"):
        read_frame(content)
    pd.testing.assert_frame_equal(read_frame(content, **options), EXPECTED_FRAME)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n\n3\n4,5\n", {}, "line 4 has 1 fields"),
        ("a,b\n1,2,3\n", {}, "line 2 has 3 fields"),
        ('a,b\n1,"x\n2,y\n', {}, "line 2.*quote"),
        ('a,b\n1,"x\n2,"y"\n', {}, "line 2.*quote"),
        ("a;b\n1.234;1\n", {"separator": ";"}, "'1.234' can be read two ways"),
        ("a;b\n1.5;1\n", {"separator": ";", "decimal": ","}, "written like '1.5'"),
        ("a\n1.5\n#DIV/0!\n", {}, "spreadsheet error '#DIV/0!'"),
        ("a\n01/02/2024\n", {"types": {"a": "datetime"}}, "day or the month first; set `date_format"),
        ("", {}, "no header"),
        ("a\nx\n", {"types": {"a": "integer"}}, "column 'a' cannot be read as integer: it contains 'x'"),
        ("a\n1.5\n", {"types": {"a": "integer"}}, "cannot be read as integer"),
        ("a\n1\n", {"types": {"b": "text"}}, "unknown column 'b'"),
        ("a\n1\n", {"names": ["a", "b"]}, "`names` lists 2"),
        ("a\n1\n", {"sheet": "x"}, "`sheet` does not apply"),
        ("a\n1\n", {"encoding": "punycode"}, "not a file encoding"),
        ("a\n1\n", {"path": "t.xls"}, "must end in"),
        ('{"a": 1}\n{"a": ', {"path": "t.jsonl"}, "line 2"),
        ('{"a": 1, "a": 2}', {"path": "t.jsonl"}, "same key twice"),
        pytest.param("[" * 100_000, {"path": "t.jsonl"}, "line 1", id="deep JSON"),
    ],
)
def test_error_states_the_cause(read_frame, content, options, message):
    with pytest.raises(PipelineError, match=message):
        read_frame(content, **options)


@pytest.mark.parametrize(
    ("cells", "options", "expected", "dtype"),
    [
        (["1", "NA"], {}, [1, None], "float64"),
        (["US", "NA", ""], {}, ["US", "NA", None], "str"),
        (["NA"], {}, ["NA"], "str"),
        (["US", "NA"], {"null_values": ["NA"]}, ["US", None], "str"),
        (["1", "NA"], {"null_values": []}, ["1", "NA"], "str"),
        (["1", "-999"], {"null_values": ["-999"], "types": {"x": "integer"}}, [1, None], "Int64"),
        (["2024-01-05", "NA"], {}, ["2024-01-05", None], "str"),
        (["9007199254740993", ""], {}, [2**53 + 1, None], "Int64"),
        (["18446744073709551615", ""], {}, [2**64 - 1, None], "UInt64"),
        (["1" * 30], {}, ["1" * 30], "str"),
        (["+4915112345678"], {}, ["+4915112345678"], "str"),
        (["192.168.100.1"], {}, ["192.168.100.1"], "str"),
        (["0", "+5", "-0.5", "1e3", ".5", "-inf"], {}, [0, 5, -0.5, 1000, 0.5, float("-inf")], "float64"),
        (["TRUE", "false"], {}, [True, False], "bool"),
        (["", ""], {}, [None, None], "float64"),
        (["007"], {"types": {"x": "integer"}}, [7], "int64"),
        (["1.10"], {"types": {"x": "text"}}, ["1.10"], "str"),
        (["2024-01-05"], {"types": {"x": "datetime"}}, [datetime(2024, 1, 5)], "datetime64[us]"),
    ],
)
def test_types_of_text_cells(read_frame, cells, options, expected, dtype):
    column = read_frame("k,x\n" + "".join(f"k,{cell}\n" for cell in cells), **options)["x"]
    assert (list_values(column), str(column.dtype)) == (expected, dtype)


def test_header_only_file_gives_an_empty_table(read_frame):
    assert read_frame("a,b").shape == read_frame("a,b\n\n").shape == (0, 2)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.text(',;"\n\r\t é', max_size=5), st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False)),
        min_size=1,
    )
)
def test_csv_writer_output_round_trips(tmp_path_factory, rows):
    rows = [(f"{text}x{index}{text}", integer, fraction) for index, (text, integer, fraction) in enumerate(rows)]
    directory = tmp_path_factory.mktemp("csv")
    text = io.StringIO()
    csv.writer(text).writerows([("a", "b", "c"), *rows])
    (directory / "t.csv").write_bytes(text.getvalue().encode())
    assert (
        list(read_source(directory, "t", Source(path="t.csv")).to_pandas().itertuples(index=False, name=None)) == rows
    )


@pytest.mark.parametrize("name", ["t.jsonl", "t.xlsx"])
def test_mixed_columns(tmp_path, read_frame, name):
    write_table(tmp_path / name, [[1, 1], ["NA", "A7"], [2.5, None]], ["amount", "code"])
    table = read_frame(path=name)
    assert (list_values(table["amount"]), list_values(table["code"])) == ([1, None, 2.5], ["1", "A7", None])


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet", "t.sqlite"])
def test_large_integers_with_nulls_keep_their_precision(tmp_path, read_frame, name):
    write_table(tmp_path / name, [[2**53 + 1], [None]], ["id"])
    assert list_values(read_frame(path=name)["id"]) == [2**53 + 1, None]


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_nested_values_become_json_text(tmp_path, read_frame, name):
    write_table(tmp_path / name, [[{"tags": ["a"]}], [None]], ["x"])
    assert list_values(read_frame(path=name)["x"]) == ['{"tags": ["a"]}', None]


def test_absent_json_keys_are_null(read_frame):
    table = read_frame('{"a": 1}\r\n\r\n{"b": "x\u2028y"}', "t.jsonl")
    assert (list_values(table["a"]), list_values(table["b"])) == ([1, None], [None, "x\u2028y"])


@pytest.mark.parametrize(
    "column",
    [
        pa.array([19_000, 0], pa.date32()),
        pa.array([1, 0], pa.timestamp("ns", "Europe/Berlin")),
        pa.array([1, 0], pa.duration("ns")),
        pa.array([15, -999], pa.decimal128(6, 2)),
        pa.array([0.1, -999], pa.float32()),
        pa.array(["x", "NA"], pa.string_view()),
        pa.array(["x", "NA"]).dictionary_encode(),
    ],
    ids=lambda column: str(column.type),
)
def test_null_values_preserve_parquet_column_types(tmp_path, read_frame, column):
    pq.write_table(pa.table({"x": column}), tmp_path / "t.parquet")
    stored = read_frame(path="t.parquet")["x"]
    marker = str(column[1].as_py()).replace(" ", "T") if pa.types.is_timestamp(column.type) else str(column[1].as_py())
    cleared = read_frame(path="t.parquet", null_values=[marker])["x"]
    assert (cleared.dtype.name, cleared[0], pd.isna(cleared[1])) == (stored.dtype.name, stored[0], True)


def test_null_values_preserve_parquet_category_order(tmp_path, read_frame):
    sizes = pd.Categorical(["large", "NA", "small"], ["small", "large", "NA"], ordered=True)
    pd.DataFrame({"size": sizes}).to_parquet(tmp_path / "t.parquet")
    size = read_frame(path="t.parquet", null_values=["NA"])["size"]
    assert (size.min(), size.max()) == ("small", "large")


def test_a_named_parquet_index_becomes_a_column(tmp_path, read_frame):
    EXPECTED_FRAME.set_index("zip").to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_frame(path="t.parquet")[COLUMN_NAMES], EXPECTED_FRAME)


def test_workbook_with_a_title_padded_numbers_and_two_sheets(tmp_path, read_frame):
    workbook = write_workbook(tmp_path / "t.xlsx", [["Orders"], [], COLUMN_NAMES, [501, *ROWS[0][1:]], [], ROWS[1]])
    workbook.active["A4"].number_format = "00000"
    workbook.create_sheet("Notes")
    workbook.save(tmp_path / "t.xlsx")
    pd.testing.assert_frame_equal(read_frame(path="t.xlsx"), EXPECTED_FRAME)
    for row in ROWS:
        workbook["Notes"].append(row)
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(PipelineError, match="set `sheet` to one of Sheet, Notes"):
        read_frame(path="t.xlsx")
    pd.testing.assert_frame_equal(read_frame(path="t.xlsx", sheet="Sheet", header_row=3), EXPECTED_FRAME)


def test_a_formula_gives_its_saved_result_or_an_error(tmp_path, read_frame):
    write_workbook(tmp_path / "t.xlsx", [["a", "b"], [1, "=A2+1"]])
    with pytest.raises(PipelineError, match="formula in B2 has no saved result"):
        read_frame(path="t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f>", b"</f><v>2</v>"))
    assert list_values(read_frame(path="saved.xlsx")["b"]) == [2]


def test_sqlite_names_are_quoted_and_views_are_not_run(tmp_path, read_frame):
    write_database(
        tmp_path / "a?b#.db",
        """CREATE TABLE "x""; y" AS SELECT 1 AS n; CREATE TABLE other (n);
        CREATE VIEW endless AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r""",
    )
    assert list_values(read_frame(path="a?b#.db", table='x"; y')["n"]) == [1]
    for table in (None, "endless"):
        with pytest.raises(PipelineError, match="set `table` to one of: other, x"):
            read_frame(path="a?b#.db", table=table)


def test_rows_still_in_the_write_ahead_log_are_not_silently_missed(tmp_path, read_frame):
    write_table(tmp_path / "t.sqlite")
    with closing(sqlite3.connect(tmp_path / "t.sqlite")) as writer:
        writer.executescript("INSERT INTO t SELECT * FROM t")
        with pytest.raises(PipelineError, match=r"t\.sqlite-wal"):
            read_frame(path="t.sqlite")
    assert len(read_frame(path="t.sqlite")) == 4


@pytest.mark.parametrize("name", FILE_NAMES)
@pytest.mark.parametrize(("unit", "amount"), [("rows", 2), ("columns", 5), ("cells", 10)])
def test_limits_hold_in_every_format(tmp_path, read_frame, monkeypatch, name, unit, amount):
    write_table(tmp_path / name)
    monkeypatch.setitem(LIMITS, unit, amount - 1)
    with pytest.raises(PipelineError, match=f"limit of {amount - 1} {unit}"):
        read_frame(path=name)
    monkeypatch.setitem(LIMITS, unit, amount)
    assert len(read_frame(path=name)) == 2


def test_size_limit_applies_after_decompression(tmp_path, read_frame, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 50_000)
    long_rows = [["x" * 1000]] * 100
    for name in ("t.csv", "t.csv.gz", "t.csv.zip", "t.xlsx", "t.parquet"):
        write_table(tmp_path / name, long_rows, ["a"])
    pq.write_table(pa.table({"a": long_rows}), tmp_path / "nested.parquet")
    write_database(tmp_path / "t.db", "CREATE TABLE t (n, wide AS (zeroblob(n))); INSERT INTO t VALUES (60000)")
    for file in tmp_path.iterdir():
        with pytest.raises(PipelineError, match="limit of 50,000 bytes"):
            read_frame(path=file.name)


@pytest.mark.parametrize("name", FILE_NAMES[2:])
def test_truncated_file_is_rejected(tmp_path, read_frame, name):
    write_table(tmp_path / name)
    with pytest.raises(PipelineError, match=name):
        read_frame((tmp_path / name).read_bytes()[:50], name)


def test_paths_outside_the_directory_are_rejected(tmp_path):
    (tmp_path / "secret.csv.gz").write_bytes(gzip.compress(CSV_TEXT.encode()))
    (tmp_path / "pipeline").mkdir()
    (tmp_path / "pipeline/link.csv.gz").symlink_to(tmp_path / "secret.csv.gz")
    for path in ("../secret.csv.gz", "link.csv.gz", str(tmp_path / "secret.csv.gz")):
        with pytest.raises(PipelineError, match="outside the pipeline directory"):
            read_source(tmp_path / "pipeline", "orders", Source(path=path))


def test_space_after_each_separator_is_stripped(read_frame):
    pd.testing.assert_frame_equal(read_frame(CSV_TEXT.replace(",", ", ")), read_frame(CSV_TEXT))
    assert read_frame("a,b\n1, padded\n")["b"].tolist() == [" padded"]
    assert read_frame('a, b\n1, "x, y"\n').to_dict("list") == {"a": [1], "b": ["x, y"]}


def test_a_row_of_units_is_not_data(read_frame):
    content = f"{HEADER}\n,,EUR,pieces,\n{BODY}"
    pd.testing.assert_frame_equal(read_frame(content), EXPECTED_FRAME)
    with pytest.raises(PipelineError, match=r"'code' above its numbers.*header_row"):
        read_frame(content.replace(",,EUR", "code,name,EUR"))
    pd.testing.assert_frame_equal(read_frame(content, header_row=2, names=COLUMN_NAMES), read_frame(CSV_TEXT))


@pytest.mark.parametrize("negative", ["(7.75)", "7.75-", "\u22127.75"])
def test_other_negative_number_notations(read_frame, negative):
    assert read_frame(f"id,amount\n1,2.5\n2,{negative}\n")["amount"].tolist() == [2.5, -7.75]
    assert read_frame(types={"amount": "text"})["amount"].tolist() == ["2.5", negative]


def test_a_parquet_index_of_consecutive_ids_becomes_a_column(tmp_path, read_frame):
    pd.DataFrame({"a": [1, 2, 3]}, index=pd.RangeIndex(7, 10, name="id")).to_parquet(tmp_path / "t.parquet")
    assert read_frame(path="t.parquet").to_dict("list") == {"a": [1, 2, 3], "id": [7, 8, 9]}


def test_half_precision_floats_are_widened(tmp_path, read_frame):
    pd.DataFrame({"a": [1.5]}, dtype="float16").to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(read_frame(path="t.parquet"), pd.DataFrame({"a": [1.5]}, dtype="float32"))


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(
    "footer",
    [
        [[None, None, 7.5]],
        [["Europe", None, 7.5]],
        [["Checked by Ann", None, None]],
    ],
)
def test_footer_without_a_known_label_is_an_error(tmp_path, read_frame, name, footer):
    rows = [["north", "a", 1.5], ["south", "b", 2.0], ["west", "c", 4.0]]
    write_table(tmp_path / name, rows + footer, ["region", "shop", "amount"])
    with pytest.raises(PipelineError, match=f"data row 4 .* set `footer_rows` to {len(footer)} "):
        read_frame(path=name)
    assert read_frame(path=name, footer_rows=len(footer)).to_numpy().tolist() == rows
    assert len(read_frame(path=name, footer_rows=0)) == len(rows + footer)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_total_label_in_a_numeric_column_is_left_out(tmp_path, read_frame, name):
    write_table(tmp_path / name, [[1, 2.5], ["Total", 2.5]], ["id", "amount"])
    assert read_frame(path=name, types={"id": "integer"}).to_dict("list") == {"id": [1], "amount": [2.5]}


def test_column_dtypes_are_the_same_in_a_slice_without_nulls(tmp_path):
    pq.write_table(pa.table({"small": [1, None], "large": [2**60, None], "text": ["a", None]}), tmp_path / "t.parquet")
    first_row = read_source(tmp_path, "orders", Source(path="t.parquet")).take([0]).to_pandas()
    assert first_row.dtypes.astype(str).to_dict() == {"small": "float64", "large": "Int64", "text": "str"}


@pytest.mark.parametrize("arrow_type", [pa.string(), pa.string_view(), pa.json_()], ids=str)
def test_every_parquet_text_type_becomes_large_string(tmp_path, arrow_type):
    pq.write_table(pa.table({"x": pa.array(["{}"], arrow_type)}), tmp_path / "t.parquet")
    assert read_source(tmp_path, "orders", Source(path="t.parquet"))["x"].type == pa.large_string()


def test_nan_is_read_as_null(tmp_path):
    pq.write_table(pa.table({"x": [1.5, float("nan")]}), tmp_path / "t.parquet")
    assert read_source(tmp_path, "orders", Source(path="t.parquet")).to_pydict() == {"x": [1.5, None]}


def test_last_row_with_a_null_is_data(read_frame):
    assert list_values(read_frame("a,b,c\nx,0,1\ny,5,2\nz,0,3\n,5,4\n")["c"]) == [1, 2, 3, 4]


@pytest.mark.parametrize("name", FILE_NAMES)
@pytest.mark.parametrize("marker", ["-999", "-999.0"])
def test_numeric_null_marker_matches_floats(tmp_path, read_frame, name, marker):
    write_table(tmp_path / name, [[-999.0], [1.5]], ["a"])
    assert list_values(read_frame(path=name, null_values=[marker])["a"]) == [None, 1.5]


def test_commas_in_a_tsv_file_are_not_separators(read_frame):
    assert read_frame("id\tlast, first\n1\tDoe, Jo\n", "t.tsv").to_dict("list") == {
        "id": [1],
        "last, first": ["Doe, Jo"],
    }
