"""Writes small dbt projects with the manifest that `dbt compile` gives for them."""

import json
import re

import duckdb

from pipeline_doctor.importers.dbt.project import import_dbt_project
from pipeline_doctor.tasks.custom.execution import load_runnable_pipeline, run_pipeline

ORDERS_CSV = "id,customer,amount\n1,a,7\n2,a,10\n3,b,5\n4,,\n"


class ProjectBuilder:
    def __init__(self, root, adapter="duckdb"):
        self.directory = root / "project"
        self.output_directory = root / "imported"
        self.manifest_path = self.directory / "target" / "manifest.json"
        self.database_path = None
        self.quote = {"bigquery": "`", "snowflake": ""}.get(adapter, '"')
        metadata = {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "adapter_type": adapter,
            "project_name": "shop",
            "generated_at": "2025-03-04T05:06:07Z",
        }
        self.manifest = {"metadata": metadata, "nodes": {}, "sources": {}}
        self.references = {}
        self.write_file("dbt_project.yml", "name: shop\n")
        self.add_seed("raw_orders", ORDERS_CSV)

    def write_file(self, path, text):
        (self.directory / path).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / path).write_bytes(text.encode())

    def add_node(self, resource_type, name, schema="main", **fields):
        node_id = f"{resource_type}.shop.{name}"
        relation = ".".join(f"{self.quote}{part}{self.quote}" for part in ("db", schema, name))
        node = {"resource_type": resource_type, "name": name, "package_name": "shop", "schema": schema}
        node |= {"database": "db", "relation_name": relation, **fields}
        self.manifest["sources" if resource_type == "source" else "nodes"][node_id] = node
        self.references["source" if resource_type == "source" else "ref", name] = (node_id, relation)
        return node

    def add_seed(self, name, text, **config):
        self.write_file(f"seeds/{name}.csv", text)
        return self.add_node("seed", name, original_file_path=f"seeds/{name}.csv", config=config)

    def add_source(self, name):
        return self.add_node("source", name, schema="raw", source_name="erp")

    def add_model(self, name, template, **fields):
        dependencies = []

        def render_reference(match):
            node_id, relation = self.references[match[1], match[2]]
            dependencies.append(node_id)
            return relation

        code = re.sub(r"""\{\{\s*(ref|source)\((?:'erp', )?['"]([^'"]+)['"]\)\s*}}""", render_reference, template)
        self.write_file(f"models/{name}.sql", template)
        defaults = {
            "original_file_path": f"models/{name}.sql",
            "raw_code": template.strip(),
            "compiled_code": re.sub(r"\{\{ config.*?\) }}|\{#.*?#}", "", code),
            "depends_on": {"nodes": dependencies},
        }
        return self.add_node("model", name, **defaults | fields)

    def add_test(self, kind, model, column, config=None, **arguments):
        table_names = [model, *re.findall(r"'(\w+)'", arguments.get("to", ""))]
        arguments |= {"column_name": column, "model": f"{{{{ get_where_subquery(ref('{model}')) }}}}"}
        self.add_node(
            "test",
            f"{kind}_{model}_{column}",
            config=config or {},
            test_metadata={"name": kind, "kwargs": arguments},
            depends_on={"nodes": [self.references["ref", name][0] for name in table_names]},
        )

    def build_database(self, script):
        self.database_path = self.directory / "db.duckdb"
        with duckdb.connect(self.database_path) as connection:
            connection.execute(f"CREATE SCHEMA raw; {script}")

    def write_manifest(self):
        self.write_file("target/manifest.json", json.dumps(self.manifest))
        return self.manifest_path

    def import_project(self, **options):
        return import_dbt_project(
            self.write_manifest(), self.output_directory, database_path=self.database_path, **options
        )

    def run_stages(self):
        return run_pipeline(load_runnable_pipeline(self.output_directory)).stages


def list_rows(stage):
    assert stage.error is None
    return [tuple(row.values()) for row in stage.table.to_pylist()]
