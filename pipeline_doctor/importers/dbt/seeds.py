"""Reads a seed file with the column types that `dbt seed` gives it."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.importers.dbt.database import open_connection
from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.importers.dbt.manifest import DbtNode
from pipeline_doctor.importers.dbt.translation import translate_type
from pipeline_doctor.pipelines.loader import resolve_file
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.limits import check_shape, check_size

_NULL_VALUES = ["", "null", "Null", "NULL"]
_DATE_PATTERN = r"\d{4}-\d\d?-\d\d?"
_PATTERNS_BY_TYPE = {
    "INTEGER": r"[+-]?0*\d{1,9}(\.0*)?",
    "BIGINT": r"[+-]?0*\d{1,18}(\.0*)?",
    "DOUBLE": r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?",
    "DATE": _DATE_PATTERN,
    "TIMESTAMP": rf"{_DATE_PATTERN}( \d\d?:\d\d:\d\d|T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)",
    "BOOLEAN": "true|false",
}
"""In the order in which dbt tries them. A column that matches none is text."""


def read_seed(seed: DbtNode, project_directory: Path, relative_path: str, dialect: str) -> pa.Table:
    """Read the file at `relative_path`, which must be inside `project_directory`, or raise `NodeRejectedError`."""
    try:
        if not relative_path.lower().endswith(".csv"):
            raise PipelineError("a seed must be a .csv file")
        path = resolve_file(project_directory, relative_path, "in the project directory")
        check_size("bytes", path.stat().st_size)
        texts = csv.read_csv(
            path,
            csv.ReadOptions(use_threads=False),
            csv.ParseOptions(delimiter=seed.config.delimiter, newlines_in_values=True),
            csv.ConvertOptions(default_column_type=pa.string(), null_values=_NULL_VALUES, strings_can_be_null=True),
        )
        check_shape(texts.num_rows, texts.num_columns)
        if len({name.lower() for name in texts.column_names}) < texts.num_columns:
            raise PipelineError("two columns have the same name")
        declared_types = {name: translate_type(text, dialect) for name, text in seed.config.column_types.items()}
        types = {
            quote_identifier(name): declared_types.get(name) or _infer_type(texts[name]) for name in texts.column_names
        }
        select_list = ", ".join(f"CAST({name} AS {type_name}) AS {name}" for name, type_name in types.items())
        with open_connection() as connection:
            return connection.from_arrow(texts).project(select_list).to_arrow_table()
    except (OSError, ValueError, duckdb.Error) as error:
        raise NodeRejectedError(f"the seed {relative_path!r} cannot be read: {str(error)[:300]}") from None


def _infer_type(column: pa.ChunkedArray) -> str:
    for type_name, pattern in _PATTERNS_BY_TYPE.items():
        if pc.all(pc.match_substring_regex(column, rf"(?i)^\s*({pattern})\s*$"), min_count=0).as_py():
            return type_name
    return "VARCHAR"
