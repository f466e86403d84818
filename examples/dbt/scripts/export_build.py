"""Copies the results of `dbt build` to `compiled/`, so that the example works without dbt.

The manifest keeps only the fields that the importer reads. dbt's own also holds local paths, ids and every macro.
"""

import json
from pathlib import Path

import duckdb

from pipeline_doctor.importers.dbt.manifest import read_dbt_manifest

PROJECT_DIRECTORY = Path(__file__).resolve().parents[1]
OUTPUT_DIRECTORY = PROJECT_DIRECTORY / "compiled"


def main() -> None:
    manifest = read_dbt_manifest(PROJECT_DIRECTORY / "target" / "manifest.json")
    content = manifest.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    for node in content["nodes"].values():
        if node["resource_type"] == "test":
            node.pop("compiled_code", None)
    (OUTPUT_DIRECTORY / "tables").mkdir(parents=True, exist_ok=True)
    (OUTPUT_DIRECTORY / "manifest.json").write_text(json.dumps(content, indent=1, sort_keys=True) + "\n")
    with duckdb.connect(PROJECT_DIRECTORY / "bike_share.duckdb", read_only=True) as connection:
        for path in PROJECT_DIRECTORY.glob("models/marts/rpt_*.sql"):
            connection.table(path.stem).order("ALL").write_csv(str(OUTPUT_DIRECTORY / "tables" / f"{path.stem}.csv"))


if __name__ == "__main__":
    main()
