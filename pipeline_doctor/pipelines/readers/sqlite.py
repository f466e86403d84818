"""Reads one table of a SQLite database, without modifying the file or evaluating its views."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from types import NoneType
from typing import Any

import apsw
import pyarrow as pa

from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.engines.sqlite_columns import (
    COLLATIONS,
    MAX_EXACT_FLOAT_INTEGER,
    Affinity,
    Encoding,
    build_metadata,
    get_affinity,
    tag_value,
)
from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.limits import LIMITS, check_shape, check_size
from pipeline_doctor.pipelines.readers.parsing import NULL_MARKERS, get_null_markers
from pipeline_doctor.pipelines.readers.values import build_column, get_text_size, replace_null_markers

# Views and virtual tables have no root page. Reading one would run untrusted SQL.
_STORED_TABLES = r"""
SELECT name FROM sqlite_master
WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name
"""


def read_sqlite(path: Path, source: Source) -> pa.Table:
    """Return the table, with the field metadata from which SQL stages restore each column that has no `types` entry."""
    _check_pending_changes(path)
    try:
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        with closing(apsw.Connection(f"{path.as_uri()}?mode=ro&immutable=1", flags)) as database:
            database.limit(apsw.SQLITE_LIMIT_LENGTH, LIMITS["characters in a row"])
            database.execute("PRAGMA trusted_schema = OFF")
            table_name = _select_table(database, source)
            declarations = _read_declarations(database, table_name)
            rows = _read_rows(database, table_name, len(declarations))
    except apsw.Error as error:
        raise ValueError(str(error)) from error
    fields = []
    arrays = []
    for index, (name, (affinity, collation)) in enumerate(declarations.items()):
        values = [row[index] for row in rows]
        if name in source.types:
            array = build_column(name, values, source)
            metadata = None
        else:
            declared_markers = get_null_markers(name, source)
            values = replace_null_markers(values, declared_markers) if declared_markers else values
            array, encoding = _encode_values(values, affinity)
            markers = _find_null_markers(values, declared_markers) if encoding == "tagged" else []
            metadata = build_metadata(affinity, collation, encoding, markers)
        fields.append(pa.field(name, array.type, metadata=metadata))
        arrays.append(array)
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _select_table(database: apsw.Connection, source: Source) -> str:
    tables: list[str] = [name for (name,) in database.execute(_STORED_TABLES)]
    table = source.table or (tables[0] if len(tables) == 1 else None)
    if table is None or table not in tables:
        problem = f"{table!r} is not a stored table (views are not read)" if table else "no table is chosen"
        raise PipelineError(f"{problem}; set `table` to one of: {', '.join(tables) or '(it has none)'}")
    return table


def _read_declarations(database: apsw.Connection, table_name: str) -> dict[str, tuple[Affinity, str]]:
    """Return each column's affinity and collation. A collation that an application defines is replaced by BINARY."""
    quoted_name = quote_identifier(table_name)
    is_strict = any(row[-1] for row in database.execute(f"PRAGMA main.table_list({quoted_name})"))
    declarations: dict[str, tuple[Affinity, str]] = {}
    for _, name, declared_type, *_ in list(database.execute(f"PRAGMA table_xinfo({quoted_name})")):
        affinity: Affinity = "BLOB" if is_strict and declared_type.upper() == "ANY" else get_affinity(declared_type)
        collation = database.column_metadata("main", table_name, name)[1].upper()
        declarations[name] = (affinity, collation if collation in COLLATIONS else "BINARY")
    return declarations


def _read_rows(database: apsw.Connection, table_name: str, column_count: int) -> list[tuple[Any, ...]]:
    database.authorizer = _authorize_table_access
    ((row_count,),) = database.execute(f"SELECT count(*) FROM {quote_identifier(table_name)}")
    check_shape(row_count, column_count)
    rows = []
    text_bytes = 0
    for row in database.execute(f"SELECT * FROM {quote_identifier(table_name)}"):
        rows.append(row)
        # A generated column can be far larger than the file.
        text_bytes += get_text_size(row)
        check_size("bytes", text_bytes)
    return rows


def _encode_values(values: Sequence[Any], affinity: Affinity) -> tuple[pa.Array, Encoding]:
    value_types = set(map(type, values)) - {NoneType}
    if value_types == {int}:
        return pa.array(values, pa.int64()), "integer"
    if value_types == {str}:
        return pa.array(values, pa.large_string()), "plain"
    if value_types == {bytes}:
        return pa.array([None if value is None else value.hex() for value in values], pa.large_string()), "hex"
    # Storing these floats in a column with the same affinity turns the integral ones back into integers.
    is_restored_by_affinity = (
        value_types == {int, float}
        and affinity in ("INTEGER", "NUMERIC")
        and all(abs(value) <= MAX_EXACT_FLOAT_INTEGER for value in values if value is not None)
    )
    if value_types <= {float} or is_restored_by_affinity:
        return pa.array(values, pa.float64()), "plain"
    return pa.array(map(tag_value, values), pa.large_string()), "tagged"


def _find_null_markers(values: Sequence[Any], declared_markers: list[str] | None) -> list[str]:
    """Return the text values of a numeric column, if all of them mean null."""
    markers = {"", *(NULL_MARKERS if declared_markers is None else [])}
    texts = {value for value in values if isinstance(value, str)}
    return sorted(texts) if all(text.strip() in markers for text in texts) else []


def _authorize_table_access(
    action: int, first_argument: str | None, second_argument: str | None, schema: str | None, view: str | None
) -> int:
    """Deny access through a view, since an untrusted `sqlite_master` can list one as a table."""
    return apsw.SQLITE_OK if view is None else apsw.SQLITE_DENY


def _check_pending_changes(path: Path) -> None:
    """An immutable database is read without its WAL or journal, so it could return stale or partial rows."""
    for suffix in ("-wal", "-journal"):
        journal_path = path.with_name(path.name + suffix)
        if journal_path.is_file():
            with journal_path.open("rb") as file:
                if any(file.read(4)):
                    raise PipelineError(
                        f"{journal_path.name} may contain changes that are not in the database yet; close the "
                        "program that writes it, or read a copy made with `VACUUM INTO`"
                    )
