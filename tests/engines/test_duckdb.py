"""DuckDB stages in the real sandbox, compared with the same queries as views in a plain DuckDB database."""

import subprocess
import sys
from datetime import date
from decimal import Decimal

import duckdb
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline_doctor.engines.registry import DUCKDB
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.pipelines.readers import read_source
from pipeline_doctor.sandbox.graph import build_graph, create_source_node
from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from tests.sandbox.builders import SOURCES, create_node, run_without_syscalls

TYPED_TABLE = pa.table(
    {
        "n": pa.array([7, None, 2], pa.int32()),
        "day": [date(2025, 3, 4), None, date(2025, 11, 30)],
        "price": pa.array([Decimal("2.675"), None, Decimal("0.100")], pa.decimal128(12, 3)),
        "flag": [True, None, False],
        "name": ["a", "B", None],
    }
)
QUERIES = [
    "SELECT * FROM src",
    "-- comment\nWITH src AS (SELECT * FROM main.src) FROM src;",
    "SELECT day + n AS due, day - DATE '2025-01-01' AS days, n // 2 AS half, round(price, 2) AS price FROM src",
    "SELECT sum(n) AS total, sum(price) AS amount, sum(n) * 100000000000000000000 AS huge FROM src",
    "SELECT [n, 1] AS list, {'a': name} AS struct, map([1], [name]) AS map, name::BLOB AS blob FROM src",
    "SELECT day::TIMESTAMPTZ AS zoned, day::TIMESTAMP - day AS span, TIME '01:02' AS clock, NULL AS nothing FROM src",
    "SELECT md5(name)::UUID AS id, to_json(name) AS json, name::ENUM('B', 'a') AS kind, 1.5::FLOAT AS x FROM src",
    "SELECT timezone('Asia/Tokyo', day::TIMESTAMPTZ) AS local, strftime(day, '%b') AS month FROM src",
    "PIVOT src ON name USING sum(n) GROUP BY flag",
    "SELECT * FROM src QUALIFY row_number() OVER (ORDER BY n) = 1",
    "SELECT a.n, b.name FROM src AS a ASOF JOIN src AS b ON a.day >= b.day",
    "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 3) SELECT * FROM r",
    "SELECT * FROM src WHERE false",
]
DESCRIPTION_QUERY = "SELECT concat_ws(': ', typeof(one), one::VARCHAR) AS row FROM one ORDER BY row"


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner() as runner:
        yield runner


def fetch_columns(runner, node):
    assert runner.get_result(node).error == ""
    return runner.fetch_table(node).to_pydict()


@pytest.mark.parametrize("query", QUERIES)
def test_a_cached_stage_keeps_the_types_and_values_of_plain_duckdb(tmp_path, query):
    pq.write_table(TYPED_TABLE, tmp_path / "src.parquet")
    with duckdb.connect(config={"threads": 1, "async_threads": 0}) as connection:
        connection.execute(f"SET TimeZone = 'UTC'; CREATE VIEW src AS FROM '{tmp_path}/src.parquet'")
        connection.execute(f"CREATE TABLE one AS {query}")
        expected = [row for (row,) in connection.execute(DESCRIPTION_QUERY).fetchall()]
    stages = [
        Stage("one", DUCKDB, ("src",), query),
        Stage("rows", DUCKDB, ("one",), DESCRIPTION_QUERY),
        Stage("dtypes", "pandas", ("one",), "result = df.dtypes.astype(str).to_frame('dtype')"),
        Stage("sqlite", "sql", ("one",), "SELECT * FROM one"),
    ]
    nodes = build_graph(stages, {"src": create_source_node(read_source(tmp_path, "src", Source(path="src.parquet")))})
    cache = StageOutputCache([nodes["one"]])
    with SandboxRunner(output_cache=cache) as runner:
        assert runner.inspect_table(nodes["one"]).error == ""
        runner.release_worker()
        assert cache.entries[nodes["one"].key].data
        assert fetch_columns(runner, nodes["rows"]) == {"row": expected}
        assert fetch_columns(runner, nodes["dtypes"]) == {
            "dtype": list(runner.get_result(nodes["one"]).dtypes.values())
        }
        assert runner.get_result(nodes["sqlite"]).row_count == len(expected)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT CAST(day AS DATE) AS x FROM s", date(2025, 3, 4)),
        ("SELECT day::DATE AS x FROM s", date(2025, 3, 4)),
        ("SELECT date_trunc('month', day)::DATE AS x FROM s", date(2025, 3, 1)),
        ("SELECT substr(day, 1, 7) AS x FROM s", "2025-03"),
        ("SELECT cents / 100 AS x FROM s", 19.99),
        ("SELECT 'Q' || cents AS x FROM s", "Q1999"),
    ],
)
def test_csv_columns_work_as_dates_text_and_integers(runner, tmp_path, query, expected):
    (tmp_path / "s.csv").write_text("day,cents\n2025-03-04,1999\n2025-11-30,\n")
    source = create_source_node(read_source(tmp_path, "s", Source(path="s.csv")))
    assert fetch_columns(runner, create_node(query, DUCKDB, {"s": source}))["x"][0] == expected


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("SELECT id,\n  nope\nFROM data", 'Line 2: SQL error: Binder Error: Referenced column "nope" not found'),
        ("SELECT 'x'::INT", "Could not convert string 'x'"),
        ("SELECT error('stop') FROM range(3)", "stop"),
        ("SELECT 1; SELECT 2", "one read-only SELECT"),
        ("CREATE TABLE kept AS SELECT 1", "one read-only SELECT"),
        ("CREATE TABLE kept AS PIVOT orders ON region USING sum(id)", "one read-only SELECT"),
        ("SET enable_external_access = true", "one read-only SELECT"),
        ("FROM enable_logging()", "enable_logging is not available"),
        ("SELECT '\0'", "null character"),
        ("SELECT * FROM {{ ref('orders') }}", "Jinja is not rendered"),
    ],
)
def test_an_error_says_what_to_change(runner, code, message):
    assert message in runner.get_result(create_node(code, DUCKDB)).error


@pytest.mark.parametrize(
    "code",
    ["FROM '{path}'", "FROM read_text('{path}')", "COPY orders TO '{path}'", "ATTACH '{path}.db'", "LOAD '{path}'"],
)
def test_files_are_inaccessible(runner, tmp_path, code):
    canary = tmp_path / "canary.csv"
    canary.write_text("1234567")
    reply = runner.run_query(DUCKDB, code.format(path=canary), SOURCES)
    assert reply.error
    assert "1234567" not in reply.error
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("canary.csv", "1234567")]


def test_a_run_leaves_no_table_type_or_random_state(runner):
    code = "SELECT random(), uuid(), count(*) FROM (FROM duckdb_views() WHERE NOT internal)"
    before = runner.run_query(DUCKDB, code, SOURCES)
    assert runner.run_query(DUCKDB, "PIVOT orders ON region USING sum(random())", SOURCES).error == ""
    assert runner.run_query(DUCKDB, code, SOURCES).text == before.text != ""


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("SELECT list(i) FROM range(1000000000) AS t(i)", "memory limit"),
        ("SELECT count(*) FROM range(1000000000000) AS t(i) WHERE hash(i) = 1", "time limit"),
        ("FROM range(1000000000000)", "limit of 200,000 rows"),
    ],
)
def test_limits_apply_and_the_runner_recovers(code, message):
    with SandboxRunner(ResourceLimits(cpu_seconds=0.5, memory_bytes=64 << 20)) as runner:
        assert message in runner.get_result(create_node(code, DUCKDB)).error
        assert runner.get_result(create_node("FROM orders", DUCKDB)).row_count == 6


def test_only_a_runner_that_uses_duckdb_loads_it():
    def has_duckdb(runner):
        return any("duckdb" in mapping.path for mapping in psutil.Process(runner.pid).memory_maps())

    with SandboxRunner() as runner:
        node = create_node("result = df.head(4)")
        assert runner.get_result(node).row_count == 4
        assert not has_duckdb(runner)
        assert runner.run_query(DUCKDB, "SELECT count(*) FROM t", {"t": node}).table.rows == [["4"]]
        assert has_duckdb(runner)


def test_it_runs_without_landlock():
    script = (
        "from pipeline_doctor.sandbox.runner import SandboxRunner\n"
        "from tests.sandbox.builders import SOURCES\n"
        "query = \"SELECT timezone('Asia/Tokyo', max(o.at)::TIMESTAMPTZ), sum(id) FROM orders AS o\"\n"
        "reply = SandboxRunner().run_query('duckdb', query, SOURCES)\n"
        "print(reply.error or reply.table.rows)"
    )
    completed = run_without_syscalls([(444,), (445,), (446,)], script)
    assert completed.stdout == "[['2024-04-01 08:30:00', '21']]\n", completed.stderr


def test_without_the_extra_the_engine_is_not_offered():
    script = (
        "import sys\nsys.modules['duckdb'] = None\n"
        "from pipeline_doctor.engines.registry import STAGE_ENGINES, get_engine\n"
        "print(*STAGE_ENGINES)\nget_engine('duckdb')"
    )
    completed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert completed.stdout == "pandas sql\n"
    assert "pip install 'openenv-pipeline-doctor[duckdb]'" in completed.stderr
