"""SQL faults change the output, preserve the query's style and produce valid SQL."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import apsw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.faults.registry import get_fault_kinds
from tests.faults.harness import check_rewrite, find_faults
from tests.faults.sqlite.cases import CASES, TABLES

KINDS = [kind.name for kind in get_fault_kinds().values() if kind.target == "sql"]

EDGE_CASE_QUERIES = Path(__file__).with_name("edge_case_queries.sql").read_text(encoding="utf-8").strip().split("\n\n")
CORPUS = [*EDGE_CASE_QUERIES, *(query for case in CASES for query in (case.original, case.correct, case.incorrect))]
SEPARATORS = [" ", " ", "\n", "\n    ", "\r\n\t", " -- it's (a) AND, note\n  ", " /* OR ; ) */ ", "\n-- WHERE\n"]


def _find_rewrites(kind, query):
    return [fault.faulty_code for fault in find_faults(kind, "sql", query, {"orders": TABLES["orders"]})]


@pytest.fixture(scope="module")
def database():
    with closing(apsw.Connection(":memory:")) as connection:
        for name, table in TABLES.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(table.columns)})")
        yield connection


def _check_rewrites_compile(database, query):
    """Check that every rewrite of `query` compiles, and return the number of rewrites of each kind."""
    database.execute(f"EXPLAIN {query}")
    rewrite_counts = Counter()
    for kind in KINDS:
        for faulty in _find_rewrites(kind, query):
            try:
                database.execute(f"EXPLAIN {faulty}")
            except apsw.Error as error:
                pytest.fail(f"{kind} gave {error}:\n{faulty}")
            rewrite_counts[kind] += 1
    return rewrite_counts


def test_every_kind_has_a_case():
    assert sorted(case.kind for case in CASES) == KINDS


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.kind)
def test_fault_changes_output_and_only_correct_repair_restores_it(case):
    check_rewrite(case)


def test_rewrites_of_the_corpus_are_valid(database):
    rewrite_counts = sum((_check_rewrites_compile(database, query) for query in CORPUS), Counter())
    assert sorted(rewrite_counts) == KINDS
    assert rewrite_counts.total() >= 500


@st.composite
def draw_reformatted_query(draw, queries, nest=True):
    """Draw one of `queries` with random layout, letter case and comments, optionally nested in another query."""
    query = draw(queries)
    if nest and "/*" not in query:
        query = draw(st.sampled_from(["@@", "@@;", "WITH q AS (@@) SELECT * FROM q", "SELECT * FROM ( @@ )"])).replace(
            "@@", query.rstrip(";")
        )
    random = draw(st.randoms(use_true_random=True))
    convert_case = draw(st.sampled_from([str, str.lower, str.upper]))
    segments = re.split(r"""('[^']*'|"[^"]*"|\[[^]]*]|/\*.*)""", query)
    segments[::2] = [
        re.sub(r" |(?<=\()|(?=\))", lambda match: random.choice([match[0]] * 8 + SEPARATORS), convert_case(segment))
        for segment in segments[::2]
    ]
    return "".join(segments)


def _check_random_queries(database, queries, example_count):
    """Check the rewrites of `example_count` reformatted `queries`, and return the total number of rewrites."""
    rewrite_counts = Counter()

    @settings(max_examples=example_count, derandomize=True, deadline=None, database=None)
    @given(query=draw_reformatted_query(queries))
    def check_example(query):
        rewrite_counts.update(_check_rewrites_compile(database, query))

    check_example()
    return rewrite_counts.total()


def test_rewrites_are_valid_in_any_style(database):
    queries = st.sampled_from(EDGE_CASE_QUERIES) | st.sampled_from(CORPUS)
    assert _check_random_queries(database, queries, example_count=200) >= 300


EXPRESSION_TEMPLATES = [
    *(f"@ {word} @" for word in ("+", "-", "*", "/", "||", "<", ">=", "=", "<>", "IS NOT", "AND", "OR", "NOT LIKE")),
    *("(@)", "- @", "(NOT @)", "@ IS NULL", "(@ IS NULL OR @ <> @)", "(@) BETWEEN (@) AND @", "@ NOT IN (1, 'a')"),
    *("COALESCE(@, @)", "IFNULL(@, 0)", "LOWER(@)", "TRIM(@)", "DATE(@)", "DATE(@, '+1 day')", "ROUND(@ * 100)"),
    *("CAST(@ AS REAL)", "CAST(ROUND(@) AS INT)", "REPLACE(@, ',', '')", "MAX(@, @)", "@ COLLATE NOCASE"),
    *("CASE WHEN @ THEN @ ELSE @ END", "CASE @ WHEN @ THEN @ END", "(SELECT @ FROM blocked WHERE @)"),
]
QUERY_TEMPLATES = [
    "SELECT @ AS v, @ w FROM orders o WHERE @",
    "SELECT SUM(@) / SUM(@) AS v, COUNT(@) FILTER (WHERE @) FROM orders o GROUP BY day, region HAVING @",
    "SELECT SUM(@) OVER (PARTITION BY @ ORDER BY @, @ ROWS 2 PRECEDING) FROM orders o",
    "SELECT 1 FROM orders o LEFT JOIN rates r ON r.rate = o.id AND @ WHERE @",
]


@st.composite
def draw_random_query(draw):
    random = draw(st.randoms(use_true_random=True))

    def expand_template(template, depth):
        choices = (
            EXPRESSION_TEMPLATES
            if depth and random.random() < 0.8
            else ["qty", "o.fee", '"price"', "100", "1.0", "'a'", "NULL"]
        )
        return re.sub("@", lambda _: expand_template(random.choice(choices), depth - 1), template)

    return expand_template(random.choice(QUERY_TEMPLATES), 3)


def test_rewrites_of_arbitrary_expressions_are_valid(database):
    assert _check_random_queries(database, draw_random_query(), example_count=100) >= 500


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_site_count_is_independent_of_style(data):
    case = data.draw(st.sampled_from(CASES))
    # Only the outermost query names the result's columns.
    query = data.draw(draw_reformatted_query(st.just(case.original), nest=case.kind != "output_column_misnamed"))
    assert len(_find_rewrites(case.kind, query)) == len(_find_rewrites(case.kind, case.original)) >= 1


@pytest.mark.parametrize("text", ["", "-- nothing", "SELECT (1", "SELECT 1)", "SELECT 'open"])
def test_invalid_sql_has_no_sites(text):
    assert [faulty for kind in KINDS for faulty in _find_rewrites(kind, text)] == []


@pytest.mark.parametrize(
    ("kind", "original", "expected"),
    [
        (
            "sql_inner_join_drops_orphans",
            "select 1 from a left join b using (k) -- left join",
            ["select 1 from a join b using (k) -- left join"],
        ),
        (
            "sql_window_order_flipped",
            "select rank() over (order by x) from a",
            ["select rank() over (order by x desc) from a"],
        ),
        (
            "sql_condition_dropped",
            "SELECT 1\nFROM a\nWHERE x = 1\n  AND y = 2 -- why\nLIMIT 1",
            ["SELECT 1\nFROM a\nWHERE y = 2 -- why\nLIMIT 1", "SELECT 1\nFROM a\nWHERE x = 1\nLIMIT 1"],
        ),
        (
            "where_undoes_left_join",
            "select 1\nfrom a\nleft join b on b.k = a.k and b.ok\ngroup by 1",
            ["select 1\nfrom a\nleft join b on b.k = a.k\nwhere b.ok\ngroup by 1"],
        ),
        (
            "sql_partition_key_dropped",
            "SELECT RANK() OVER (PARTITION BY k ORDER BY x) FROM a",
            ["SELECT RANK() OVER (ORDER BY x) FROM a"],
        ),
        (
            "bare_column_in_group",
            "SELECT 1 FROM a GROUP BY\n  x,\n  y\n",
            ["SELECT 1 FROM a GROUP BY\n  y\n", "SELECT 1 FROM a GROUP BY\n  x\n"],
        ),
        ("null_spreads_in_arithmetic", "SELECT x - COALESCE(y + z, 0) FROM a", ["SELECT x - (y + z) FROM a"]),
        (
            "not_in_with_null",
            "select 1 from a where not exists (select 1 from b where b.k = a.k)",
            ["select 1 from a where a.k not in (select b.k from b)"],
        ),
        (
            "sql_condition_dropped",
            "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n",
            [],
        ),
        (
            "where_undoes_left_join",
            "SELECT 1\nFROM a\nLEFT JOIN b ON b.k = a.k\n  AND b.ok -- why\n",
            ["SELECT 1\nFROM a\nLEFT JOIN b ON b.k = a.k\nWHERE b.ok -- why\n"],
        ),
        (
            "join_fanout",
            "SELECT n FROM a JOIN (SELECT k, SUM(n) AS n FROM b GROUP BY k) USING (k)",
            ["SELECT n FROM a JOIN (SELECT k, n FROM b) USING (k)"],
        ),
    ],
)
def test_rewrite_preserves_query_style(kind, original, expected):
    assert _find_rewrites(kind, original) == expected
