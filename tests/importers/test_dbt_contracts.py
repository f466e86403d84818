"""dbt's generic tests as contracts, checked in the sandbox."""

from dataclasses import replace

import pyarrow as pa

from pipeline_doctor.pipelines.manifest import Contract
from pipeline_doctor.pipelines.model import Stage
from pipeline_doctor.sandbox.graph import build_graph, create_source_node
from pipeline_doctor.sandbox.runner import SandboxRunner


def test_violations_follow_the_semantics_of_dbt(project):
    """Every test but not_null ignores nulls."""
    project.add_model("orders", "select *, nullif(id, 3) * amount as code, id > 2 as late from {{ ref('raw_orders') }}")
    project.add_model("customers", "select customer as name, id from {{ ref('orders') }} where customer = 'b'")
    for column in ("code", "CUSTOMER"):
        project.add_test("unique", "orders", column)
    project.add_test("not_null", "orders", "amount")
    project.add_test("accepted_values", "orders", "amount", values=[7, "10", "text"])
    project.add_test("accepted_values", "orders", "customer", values=["'a'", "'b'"], quote=False)
    project.add_test("accepted_values", "orders", "late", values=[True, False])
    project.add_test("relationships", "orders", "customer", to="ref('customers')", field="name")
    project.add_test("relationships", "customers", "id", to="ref('raw_orders')", field="id")
    assert project.import_project().skipped_tests == {}
    stages = project.run_stages()
    assert stages["customers"].contract_violations == []
    assert stages["orders"].contract_violations == [
        "amount is null in 1 rows",
        "customer repeats in 1 rows",
        "amount is not an accepted value in 1 rows",
        "customer has no match in customers.name in 2 rows",
    ]


def test_tests_that_a_contract_cannot_express_are_reported(project):
    project.add_model("orders", "select * from {{ ref('raw_orders') }}")
    project.add_test("not_null", "orders", "amount", config={"severity": "warn"})
    project.add_test("not_null", "orders", "customer", config={"where": "id < 4"})
    project.add_test("unique", "orders", "id || customer")
    project.add_test("is_positive", "orders", "id")
    project.add_test("accepted_values", "orders", "id", values=["1 + 1"], quote=False)
    assert len(project.import_project().skipped_tests) == 5
    assert project.run_stages()["orders"].contract_violations == []


def test_a_relationship_is_checked_again_when_only_its_parent_changes():
    sources = {"numbers": create_source_node(pa.table({"id": [1, 2, 3]}))}
    child = Stage("child", "sql", ("numbers",), "SELECT id FROM data", Contract(relationships={"id": "parent.id"}))
    parent = Stage("parent", "pandas", ("numbers",), "")
    expected_violations = {
        "result = df.astype(float)": [],
        "result = df[df.id > 1]": ["id has no match in parent.id in 1 rows"],
        "result = df.rename(columns={'id': 'key'})": ["id refers to the missing column parent.id"],
        "result = missing": [],
    }
    with SandboxRunner() as runner:
        for code, violations in expected_violations.items():
            nodes = build_graph([child, replace(parent, code=code)], sources)
            assert runner.get_result(nodes["child"]).violations == violations
