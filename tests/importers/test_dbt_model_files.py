"""An edit of an imported stage maps back onto its model file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_doctor.importers.dbt.errors import UnmappableEditError
from pipeline_doctor.importers.dbt.model_files import map_stage_edit
from tests.importers.dbt_builder import ProjectBuilder

TEMPLATE = """{{ config(materialized='table', post_hook="analyze {{ this }}") }}
{# Jinja comment #}
with raw_orders as (
    select * from {{ref("raw_orders")}} where amount > 5
)

select id, amount * 2 as doubled
from raw_orders
where id in (select id from {{ ref('raw_orders') }} where customer = 'a')
"""


def import_model(root, template, adapter="duckdb"):
    project = ProjectBuilder(root, adapter)
    project.add_model("orders", template, description="Orders with an amount.")
    project.import_project()
    return project


def map_replacements(project, *replacements):
    code = (project.output_directory / "stages" / "orders.sql").read_text()
    fixed_code = replace_all(code, replacements)
    assert fixed_code != code
    return map_stage_edit(project.output_directory, "orders", code, fixed_code)


def replace_all(text, replacements):
    for old, new in replacements:
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    return import_model(tmp_path_factory.mktemp("model"), TEMPLATE)


EDITS = [
    ("> 5", ">= 5"),
    (" where amount", " where id > 0 and amount"),
    ("amount * 2", "coalesce(amount, 0) * 2"),
    ("= 'a'", "= 'A '"),
    ("select id, ", "select distinct\n    id, "),
    (" as doubled", ""),
]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(EDITS), min_size=1, unique=True))
def test_the_model_changes_exactly_as_the_stage_does(imported, replacements):
    edit = map_replacements(imported, *replacements)
    assert (edit.project_directory, edit.path) == (imported.directory, "models/orders.sql")
    assert (edit.original_text, edit.patched_text) == (TEMPLATE, replace_all(TEMPLATE, replacements))


def test_a_rewritten_stage_gets_references_and_keeps_the_config(imported):
    code = (imported.output_directory / "stages" / "orders.sql").read_text()
    edit = map_stage_edit(imported.output_directory, "orders", code, "SELECT data.id FROM data\n")
    assert edit.patched_text.startswith(TEMPLATE.partition("\n")[0])
    assert edit.patched_text.endswith('SELECT data.id FROM {{ref("raw_orders")}} as data\n')


@pytest.mark.parametrize(
    "new_text",
    [
        "> 5 -- {{ run_query('drop table x') }}",
        "> 5 /* {{ config(pre_hook='drop table x') }} */",
        "> 5 and customer <> '{% if x %}'",
        "> 5 -- {{ ref('raw_orders', v=run_query('x')) }}",
        "> (select 5 from other_table)",
        "> 5); drop table x; select (1",
    ],
)
def test_an_edit_that_adds_jinja_a_table_or_a_statement_is_refused(imported, new_text):
    with pytest.raises(UnmappableEditError, match="must be edited by hand"):
        map_replacements(imported, ("> 5", new_text))


def test_line_endings_are_kept_and_a_changed_model_is_refused(tmp_path):
    template = TEMPLATE.replace("\n", "\r\n")
    project = import_model(tmp_path, template)
    edit = map_replacements(project, ("> 5", "> 5\n    and id > 1"))
    assert edit.patched_text == template.replace("> 5", "> 5\r\n    and id > 1")
    project.write_file("models/orders.sql", template.replace("* 2", "* 3"))
    with pytest.raises(UnmappableEditError, match="import again"):
        map_replacements(project, ("> 5", "> 6"))


def test_a_translated_model_keeps_its_dialect(tmp_path):
    template = "select iff(amount > 5, 1, 0) as large, amount * 2 as doubled\nfrom {{ ref('raw_orders') }}\n"
    project = import_model(tmp_path, template, "snowflake")
    assert map_replacements(project, ("* 2", "* 3")).patched_text == template.replace("* 2", "* 3")


def test_an_edit_with_another_meaning_in_the_dialect_is_refused(tmp_path):
    project = import_model(tmp_path, "select amount * 2 as doubled from {{ ref('raw_orders') }}", "postgres")
    with pytest.raises(UnmappableEditError, match="differs"):
        map_replacements(project, ("* 2", "/ 2"))
