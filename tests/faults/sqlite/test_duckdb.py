"""SQL fault kinds on DuckDB stages."""

import pytest

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.registry import DUCKDB, get_engine
from pipeline_doctor.faults.registry import get_fault_kinds
from tests.faults.harness import find_faults
from tests.faults.sqlite.cases import TABLES

INPUTS = {name: WorkerTable(table) for name, table in TABLES.items()}
KINDS = [kind.name for kind in get_fault_kinds().values() if kind.target == "sql"]


def run_query(query):
    return sorted(map(str, get_engine(DUCKDB).execute(query, INPUTS, 1000).frame.itertuples(index=False)))


def find_rewrites(kind, query, engine=DUCKDB):
    return [fault.faulty_code for fault in find_faults(kind, engine, query, {"orders": TABLES["orders"]})]


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("SELECT id FROM orders WHERE day::DATE >= '2025-01-31'::DATE AND qty // 2 > 0", "sql_boundary_flipped"),
        ("SELECT id FROM orders WHERE status ILIKE 'P%' AND price::INT > 60", "sql_condition_dropped"),
        ("SELECT id, coalesce(fee, 0)::DECIMAL(9, 2) AS fee FROM orders", "sql_coalesce_dropped"),
        (
            "SELECT id FROM orders WHERE qty > 0 AND price > 10 "
            "QUALIFY row_number() OVER (PARTITION BY customer, region ORDER BY placed_at DESC) = 1",
            "sql_window_order_flipped",
        ),
        (
            "SELECT c.tier, count(DISTINCT o.region) AS n FROM orders o LEFT JOIN customers c USING (customer) "
            "GROUP BY ALL",
            "sql_inner_join_drops_orphans",
        ),
    ],
)
def test_rewrites_of_duckdb_syntax_run_and_change_the_result(query, kind):
    results = {name: [run_query(faulty) for faulty in find_rewrites(name, query)] for name in KINDS}
    assert any(rows != run_query(query) for rows in results[kind])


def test_a_fault_of_sqlite_alone_is_not_offered():
    query = "SELECT qty / 2.0 AS half FROM orders"
    (faulty,) = find_rewrites("integer_division", query, "sql")
    assert run_query(faulty) == run_query(query)
    assert find_rewrites("integer_division", query) == []
