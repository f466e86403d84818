"""`import dbt` on small projects: name resolution, data, translation, and invalid manifests."""

import os
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline_doctor.importers.dbt.manifest import MAX_MANIFEST_BYTES
from pipeline_doctor.pipelines.loader import load_pipeline
from pipeline_doctor.pipelines.model import PipelineError
from tests.baseline.mock_chat import invoke_cli
from tests.importers.dbt_builder import ProjectBuilder, list_rows

ORDERS = "{{ ref('raw_orders') }}"


def get_statuses(report):
    return {name: result.status for name, result in report.models.items()}


def test_renamed_and_shadowed_tables_keep_their_meaning(project):
    project.add_source("orders")
    project.build_database("CREATE TABLE raw.orders AS SELECT i AS id FROM range(5) t(i)")
    project.add_model("orders", "select orders.id from {{ source('erp', 'orders') }}")
    project.add_model("order", "select {{ ref('orders') }}.id from {{ ref('orders') }} where id > 2")
    project.add_model(
        "result",
        """with orders as (select id from {{ ref('order') }})
        select (select count(*) from orders) a, (select count(*) from {{ ref('orders') }}) b,
            '"db"."main"."orders"' c""",
    )
    project.add_model("pivoted", f"pivot {ORDERS} on customer in ('a', 'b') using sum(amount) group by id")
    project.add_model("calendar", "select current_date + i::int as day from range(2) t(i)")
    assert set(project.import_project().source_names) == {"raw_orders", "erp_orders"}
    stages = project.run_stages()
    assert list_rows(stages["shop_result"]) == [(2, 5, '"db"."main"."orders"')]
    assert (1, 7, None) in list_rows(stages["pivoted"])
    assert [str(day)[:10] for (day,) in list_rows(stages["calendar"])] == ["2025-03-04", "2025-03-05"]


def test_seed_columns_have_the_types_that_dbt_gives(project):
    """The expected row is that of `dbt seed` with dbt-duckdb."""
    project.add_seed(
        "odd",
        "\ufeffzip;lead;price;whole;real;day;time;flag;word;empty\n"
        "01234;007;1.50;1.0;1e3;2024-01-02;2024-01-02T03:04:05Z;TRUE;yes;\n"
        "99999;8;2.25;2.0;2.5;null;;false;no;\n",
        delimiter=";",
        column_types={"zip": "varchar(5)", "price": "numeric(10,2)"},
    )
    project.add_model("copy", "select * from {{ ref('odd') }}")
    project.import_project()
    table = pq.read_table(project.output_directory / "data" / "odd.parquet")
    expected = ["01234", 7, Decimal("1.50"), 1, 1000.0, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5), True, "yes"]
    assert list(table.to_pylist()[0].values()) == [*expected, None]
    assert [table[name].type for name in ("whole", "real", "empty")] == [pa.int32(), pa.float64(), pa.int32()]


def test_each_skipped_model_is_named_with_its_reason(project):
    canary_path = project.directory.parent / "canary.csv"
    canary_path.write_text("secret\ncanary\n")
    project.add_node("seed", "escaping", original_file_path="../canary.csv")
    project.add_seed("typed", "a\n1\n", column_types={"a": "int) as a, version() as b --"})
    project.add_source("events")
    project.add_model("good", f"select * from {ORDERS}", config={"post-hook": [{"sql": "drop table good"}]})
    project.add_model("script", "def model(dbt, session): ...", language="python")
    project.add_model("after_script", "select * from {{ ref('script') }}")
    project.add_model("parsed_only", "select 1", compiled_code=None)
    project.add_model("incremental", 'select * from "db"."main"."incremental"')
    project.add_model("statements", "select 1; drop table good")
    project.add_model("nested", f"select {'(' * 5_000}1{')' * 5_000}")
    project.add_model("long", f"select '{'x' * 50_000}'")
    project.add_model("from_source", "select * from {{ source('erp', 'events') }}")
    project.add_model("from_escaping", "select * from {{ ref('escaping') }}")
    project.add_model("from_typed", "select * from {{ ref('typed') }}")
    project.add_model("escape\x1b[2J", "select 1", depends_on={"nodes": ["metric.\x1b[2J"]})
    result = invoke_cli("import", "dbt", project.write_manifest(), project.output_directory)
    assert result.exit_code == 3, result.output
    lines = dict(line.strip().split(": ", 1) for line in result.stdout.splitlines() if line.startswith("  "))
    expected_reasons = {
        "script": "python model",
        "after_script": "depends on model script",
        "parsed_only": "dbt compile",
        "incremental": "--full-refresh",
        "statements": "single SELECT",
        "nested": "cannot be parsed",
        "long": "over the limit",
        "from_source": "--database",
        "from_escaping": "outside",
        "from_typed": "is not a duckdb type",
        "escape__2J": r"metric.\x1b[2J",
        "good": "hooks and sql_header are not run",
    }
    assert {name: lines[name] for name, reason in expected_reasons.items() if reason not in lines[name]} == {}
    assert [stage.id for stage in load_pipeline(project.output_directory).stages] == ["good"]
    assert [path.name for path in (project.output_directory / "data").iterdir()] == ["raw_orders.parquet"]


def test_models_cannot_read_files_and_views_are_not_evaluated(project):
    canary_path = project.directory / "canary.csv"
    canary_path.write_text("secret\ncanary\n")
    for name in ("view_source", "computed", "nested"):
        project.add_source(name)
        project.add_model(f"from_{name}", f"select * from {{{{ source('erp', '{name}') }}}}")
    project.add_model("first_tag", "select tags[1] from {{ ref('from_nested') }}")
    project.add_model("counted", "select count(*) as tags from {{ ref('from_nested') }}")
    project.add_model("reader", f"select * from read_csv('{canary_path}')")
    project.build_database(
        f"""CREATE VIEW raw.view_source AS FROM read_csv('{canary_path}');
        CREATE TABLE raw.computed (a INT, b AS (a + 1));
        CREATE TABLE raw.nested AS SELECT 1 AS id, ['x'] AS tags, INTERVAL 1 DAY AS lifetime;
        CREATE TABLE counted AS SELECT 1 AS tags;
        CREATE TABLE from_nested AS FROM raw.nested"""
    )
    report = project.import_project()
    assert get_statuses(report) == {
        "from_view_source": "skipped",
        "from_computed": "skipped",
        "from_nested": "matches",
        "counted": "matches",
        "first_tag": "skipped",
        "reader": "raises",
    }
    assert report.omitted_columns == {"nested": ["lifetime", "tags"]}


@pytest.mark.parametrize(
    ("adapter", "expressions", "expected"),
    [
        ("postgres", "amount / 2, amount / 2.0, amount / 2 / 2, 0.00012::numeric * 100000", (3, 3.5, 1, 12)),
        ("redshift", "amount / 2, 2.6::decimal", (3, 3)),
        ("snowflake", "amount / 2, iff(amount > 5, 'x', 'y'), div0(amount, 0)", (3.5, "x", 0)),
        ("bigquery", 'safe_divide(amount, 0), "text", extract(dayofweek from date "2024-01-07")', (None, "text", 1)),
    ],
)
def test_translation_keeps_the_meaning_of_the_dialect(tmp_path, adapter, expressions, expected):
    project = ProjectBuilder(tmp_path, adapter)
    project.add_model("values_", f"select {expressions} from {ORDERS} where id = 1")
    result = invoke_cli("import", "dbt", project.write_manifest(), project.output_directory)
    assert f"Translated from {adapter} and NOT compared" in result.stdout
    assert list_rows(project.run_stages()["values_"]) == [expected]


@pytest.mark.parametrize(("adapter", "status"), [("snowflake", "skipped"), ("duckdb", "differs")])
def test_models_are_compared_with_their_built_tables(tmp_path, adapter, status):
    project = ProjectBuilder(tmp_path, adapter)
    project.add_model("equal", f"select sum(amount) as total from {ORDERS}")
    project.add_model("unequal", f"select max(amount) as total from {ORDERS}")
    project.build_database('CREATE TABLE "EQUAL" AS SELECT 22 AS "TOTAL"; CREATE TABLE unequal AS SELECT 11 AS total')
    report = project.import_project()
    assert get_statuses(report) == {"equal": "matches", "unequal": status}
    assert "1 of its 1 rows" in report.models["unequal"].reason


def test_untranslatable_models_are_skipped(tmp_path):
    project = ProjectBuilder(tmp_path, "snowflake")
    project.add_model("plain", f"select id\n  from {ORDERS} o")
    project.add_model("user_function", f"select strip_accents(customer) from {ORDERS}")
    project.add_model("format", f"select to_char(amount, '999D99') from {ORDERS}")
    project.add_model("failing", f"select missing from {ORDERS}")
    report = project.import_project()
    assert [name for name, status in get_statuses(report).items() if status != "skipped"] == ["plain"]
    assert load_pipeline(project.output_directory).stages[0].code.endswith("select id\n  from raw_orders o\n")


def test_select_imports_ancestors_of_a_project_over_the_limit(project):
    project.add_model("step_0", f"select * from {ORDERS}")
    for index in range(1, 2_000):
        project.add_node("model", f"step_{index}", depends_on={"nodes": [f"model.shop.step_{index - 1}"]})
    project.add_model("last", "select * from {{ ref('step_0') }}")
    with pytest.raises(PipelineError, match=r"2,001 models are over the limit of 200.*--select"):
        project.import_project()
    assert list(project.import_project(model_names=["last"]).models) == ["step_0", "last"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('{"metadata"', "[" * 100_000, "not a dbt manifest"),
        ('"nodes": {"seed', '"nodes": 1, "x": {"seed', "not a dbt manifest: nodes"),
        ('"name": "copy"', '"name": "\\ud800"', "not a dbt manifest"),
        ("v12.json", "v13.json", "versions 7 to 12"),
        ('"duckdb"', '"oracle"', "adapter 'oracle' is not supported"),
        ('["seed.shop.raw_orders"]', '["model.shop.copy"]', "form a cycle"),
        ("seeds/raw_orders.csv", "seeds/missing.csv", "no model can be imported"),
    ],
    ids=lambda value: value[:20],
)
def test_an_invalid_manifest_is_refused_and_nothing_is_written(project, old, new, message):
    project.add_model("copy", f"select * from {ORDERS}")
    path = project.write_manifest()
    path.write_text(path.read_text().replace(old, new))
    result = invoke_cli("import", "dbt", path, project.output_directory)
    assert result.exit_code == 1
    assert message in result.stderr
    assert list(project.output_directory.glob("*")) == []


def test_invalid_arguments_are_refused(project):
    project.add_model("copy", f"select * from {ORDERS}")
    path = project.write_manifest()

    def get_error(*arguments):
        result = invoke_cli("import", "dbt", path, *arguments)
        assert result.exit_code == 1
        return result.stderr

    assert "is not empty" in get_error(project.directory)
    assert "no model named 'nope'" in get_error(project.output_directory, "--select", "nope")
    assert "cannot be opened" in get_error(
        project.output_directory, "--database", project.directory / "dbt_project.yml"
    )
    os.truncate(path, MAX_MANIFEST_BYTES + 1)
    assert "over the limit" in get_error(project.output_directory)
