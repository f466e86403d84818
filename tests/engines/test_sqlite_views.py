"""A chain of SQL stages on a SQLite source returns what SQLite returns for the same queries as views."""

from contextlib import closing
from random import Random

import apsw
import pandas as pd
import pyarrow.parquet as pq
import pytest

from pipeline_doctor.engines.registry import SQL, get_engine
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.pipelines.readers import read_source
from pipeline_doctor.sandbox.graph import build_graph, create_source_node
from pipeline_doctor.sandbox.output_cache import StageOutputCache
from pipeline_doctor.sandbox.process import ResourceLimits
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.sandbox.worker.frame_transfer import import_table

DECLARATIONS = ["INTEGER", "REAL", "DECIMAL(9, 2)", "TEXT", "", "DATE", "VARCHAR(9) COLLATE NOCASE", "COLLATE RTRIM"]
VALUE_POOLS = [
    [7, 2, 0, -3],
    [7, 2**53 + 1, -(2**63)],
    [2.5, 7.0, 0.1],
    [7, 2.5, 2.0],
    ["a", "A", "a ", "B"],
    ["7", "2", "07", "2.5"],
    [7, "7", "", "NA", 2.5, "\0int:7"],
    [b"7", b"a"],
    [b"a", "a", 2],
]
EXPRESSIONS = [
    *("{0}", "{0}", "{0}", "({0})", "+{0}", "{0} / 2", "{0} * 1.0", "{0} || ''", "{0} = {1}", "upper({0})"),
    *("coalesce({0}, 0)", "iif({0} > 2, {0}, {1})", "length({0})", "nullif({0}, {1})"),
    *(f"CAST({{0}} AS {name})" for name in ("TEXT", "INT", "REAL", "NUMERIC")),
    *("{0} COLLATE NOCASE", "{0} COLLATE BINARY"),
]
PROBES = [
    "SELECT typeof(a), hex(a), quote(b), quote(c), quote(a / 2), hex('Q' || b) FROM {0}",
    "SELECT a = 7, a = '7', b = 'a', b < '3', c IN (2, 7), c IN ('2', 'A'), a BETWEEN '1' AND '8' FROM {0}",
    "SELECT a = b, b = a, a < c, c = b, a = CAST(7 AS TEXT), CAST('7' AS INT) = b FROM {0}",
    "SELECT count(DISTINCT a), count(DISTINCT b), count(DISTINCT c) FROM {0}",
    "SELECT rank() OVER (ORDER BY a), rank() OVER (ORDER BY b DESC) FROM {0}",
    "SELECT count(*), count(other.b) FROM src LEFT JOIN {0} AS other ON other.a = src.b",
    "SELECT count(*) FROM {0} AS first JOIN src USING (a) WHERE first.a = '7' OR first.c > 1",
    "SELECT count(*) FROM src WHERE c IN (SELECT c FROM {0})",
    "SELECT substr('77', 1, 1) = first.a FROM {0} AS first JOIN {0} USING (a)",
    "SELECT count(*) FROM (SELECT first.a renamed FROM {0} AS first JOIN src USING (a)) WHERE renamed = '7'",
    "SELECT first.a IN (1, '7'), first.b BETWEEN 1 AND '8' FROM {0} AS first JOIN {0} USING (a, b)",
]


def create_database(path, random):
    connection = apsw.Connection(str(path))
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute(f"CREATE TABLE src ({', '.join(f'{name} {random.choice(DECLARATIONS)}' for name in 'abc')})")
    pools = [[*random.choice(VALUE_POOLS), *[None] * random.randint(0, 1)] for _ in "abc"]
    rows = [[random.choice(pool) for pool in pools] for _ in range(random.choice([0, 1, 6, 6, 6, 6]))]
    connection.executemany("INSERT INTO src VALUES (?, ?, ?)", rows)
    return connection


def generate_query(random, input_name):
    columns = [f"{random.choice(EXPRESSIONS).format(*random.sample('abc', 2))} AS {name}" for name in "abc"]
    return f"SELECT {', '.join(columns)} FROM {input_name}"


def read_node(path):
    return create_source_node(read_source(path.parent, "src", Source(path=path.name, table="src")))


def sort_rows(rows):
    return sorted(map(repr, rows))


@pytest.mark.parametrize("seed", range(4))
def test_stages_equal_views(tmp_path, seed):
    random = Random(seed)
    engine = get_engine(SQL)
    for index in range(25):
        path = tmp_path / f"{index}.db"
        with closing(create_database(path, random)) as connection:
            tables = {"src": import_table(read_node(path).data)}
            queries = {"one": generate_query(random, "src"), "two": generate_query(random, "one")}
            for name, query in queries.items():
                connection.execute(f"CREATE TEMP VIEW {name} AS {query}")
                tables[name] = engine.execute(query, tables, 100)
            schema = connection.execute("SELECT sql FROM sqlite_master").get
            for probe in (probe.format(name) for name in tables for probe in PROBES):
                columns = engine.execute(probe, tables, 100).sqlite_columns.values()
                actual = zip(*(column.to_list() for column in columns), strict=True)
                assert sort_rows(actual) == sort_rows(connection.execute(probe)), (schema, queries, probe)


def test_values_survive_the_output_cache_and_worker_replacement(tmp_path):
    random = Random(0)
    for index in range(6):
        path = tmp_path / f"{index}.db"
        first = Stage("one", SQL, ("src",), generate_query(random, "src"))
        probes = [Stage(f"probe{index}", SQL, ("one",), probe.format("one")) for index, probe in enumerate(PROBES[:4])]
        with closing(create_database(path, random)) as connection:
            connection.execute(f"CREATE TEMP VIEW one AS {first.code}")
            expected = [sort_rows(connection.execute(probe.code)) for probe in probes]
        nodes = build_graph([first, *probes], {"src": read_node(path)})
        cache = StageOutputCache([nodes["one"]])
        with SandboxRunner(output_cache=cache) as runner:
            fingerprint = runner.compute_fingerprint(nodes["one"])
            runner.release_worker()
            assert cache.entries[nodes["one"].key].data
            assert runner.compute_fingerprint(nodes["one"]) == fingerprint
            tables = [runner.fetch_table(nodes[probe.id]).to_pylist() for probe in probes]
        assert [sort_rows(tuple(row.values()) for row in table) for table in tables] == expected


@pytest.fixture(scope="module")
def runner():
    with SandboxRunner(ResourceLimits(cpu_seconds=2)) as runner:
        yield runner


def run_last_stage(runner, source, *stages):
    node = build_graph(stages, {"src": source})[stages[-1].id]
    assert runner.get_result(node).error == ""
    return runner.fetch_table(node).to_pydict()


@pytest.fixture
def source(tmp_path):
    with closing(apsw.Connection(str(tmp_path / "d.db"))) as connection:
        connection.execute(
            "CREATE TABLE src (qty INTEGER, amount INTEGER); INSERT INTO src VALUES (7, 'NA'), (NULL, 2)"
        )
    return read_node(tmp_path / "d.db")


def test_an_integer_beside_a_null_stays_an_integer(runner, source):
    stage = Stage("out", SQL, ("src",), "SELECT qty / 2 AS pairs, 'Q' || qty AS label FROM src")
    assert run_last_stage(runner, source, stage) == {"pairs": [3, None], "label": ["Q7", None]}


def test_a_pandas_stage_receives_floats_and_null_markers_as_nulls(runner, source):
    stage = Stage(
        "out", "pandas", ("src",), "result = df.dtypes.astype(str).to_frame().T.assign(total=df.amount.sum())"
    )
    assert run_last_stage(runner, source, stage) == {"qty": ["float64"], "amount": ["float64"], "total": [2.0]}
    assert source.dtypes == {"qty": "float64", "amount": "float64"}


@pytest.mark.parametrize(
    "expression", ["qty", "amount", "7", "qty * 0.5", "coalesce(qty, 0.5)", "NULL", "'a' || qty", "x'00'"]
)
def test_a_pandas_stage_receives_the_dtype_that_read_sql_infers(runner, source, tmp_path, expression):
    query = f"SELECT {expression} AS x FROM src"
    with closing(apsw.Connection(str(tmp_path / "d.db"))) as connection:
        expected = pd.DataFrame(connection.execute(query).fetchall(), columns=["x"])["x"]
    reader = Stage("out", "pandas", ("one",), "result = pd.DataFrame({'text': [repr(df['x'])]})")
    assert run_last_stage(runner, source, Stage("one", SQL, ("src",), query), reader) == {"text": [repr(expected)]}


def test_affinity_and_collation_change_the_fingerprint(runner, source):
    expressions = ["'a'", "CAST('a' AS TEXT)", "'a' COLLATE NOCASE"]
    stages = [Stage(f"s{index}", SQL, ("src",), f"SELECT {text} AS x") for index, text in enumerate(expressions)]
    nodes = build_graph(stages, {"src": source})
    assert len({runner.compute_fingerprint(nodes[stage.id]) for stage in stages}) == 3


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(one.n) AS matches FROM src LEFT JOIN one ON one.n = src.id",
        "SELECT count(one.n) AS matches FROM src LEFT JOIN one USING (id)",
        "SELECT count(one.n) matches FROM src LEFT JOIN one ON one.n = src.id AND n NOT IN (99999) ORDER BY matches",
        "SELECT count(one.n) AS matches FROM src LEFT JOIN one ON src.code = one.code",
        "SELECT count(b.n) AS matches FROM one AS a LEFT JOIN one AS b ON a.n + 0 = b.n WHERE b.n <> ''",
    ],
)
def test_a_join_on_a_computed_column_uses_an_index(runner, query):
    """A nested loop over these rows would exceed the CPU limit many times over."""
    source = create_source_node(pd.DataFrame({"id": range(20_000)}).assign(code=lambda frame: frame.id.astype(str)))
    first = Stage("one", SQL, ("src",), "SELECT id + 0 AS id, id + 0 AS n, trim(code) AS code FROM src")
    assert run_last_stage(runner, source, first, Stage("out", SQL, ("src", "one"), query)) == {"matches": [20_000]}


def test_a_source_exported_as_parquet_keeps_its_storage_classes(runner, source, tmp_path):
    pq.write_table(read_source(tmp_path, "src", Source(path="d.db")), tmp_path / "d.parquet")
    exported = create_source_node(read_source(tmp_path, "src", Source(path="d.parquet")))
    stage = Stage("out", SQL, ("src",), "SELECT quote(qty) || quote(amount) AS literals FROM src")
    assert run_last_stage(runner, exported, stage) == {"literals": ["7'NA'", "NULL2"]}
