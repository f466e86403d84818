"""Chooses the name of each imported table."""

import re
from collections.abc import Mapping
from itertools import chain, count

from pipeline_doctor.importers.dbt.database import open_connection
from pipeline_doctor.importers.dbt.manifest import DbtNode
from pipeline_doctor.pipelines.validation import RESERVED_NAMES

MAX_BASE_LENGTH = 60


def assign_table_names(nodes: Mapping[str, DbtNode]) -> dict[str, str]:
    """Return a distinct name that needs no quoting for each node, by id. A model takes precedence over a source."""
    with open_connection() as connection:
        query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
        used_names = {*RESERVED_NAMES, *(keyword for (keyword,) in connection.execute(query).fetchall())}
    names = {}
    for node_id, node in sorted(nodes.items(), key=lambda item: (item[1].resource_type != "model", item[0])):
        base_name = sanitize_name(node.name if node.version is None else node.table_name)
        candidates = chain(
            [base_name, sanitize_name(f"{node.source_name or node.package_name}_{node.name}")],
            (f"{base_name}_{number}" for number in count(2)),
        )
        names[node_id] = next(name for name in candidates if name.lower() not in used_names)
        used_names.add(names[node_id].lower())
    return names


def sanitize_name(text: str) -> str:
    """Return `text` as a valid identifier of `pipeline.yaml`."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", text)
    is_valid = name[:1].isalpha() and not name.lower().startswith("sqlite_")
    return (name if is_valid else f"dbt_{name}")[:MAX_BASE_LENGTH]
