"""Infers a stage's contract from its fault-free output. The contract holds on every slice that it was inferred from."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.manifest import Contract

MAX_KEY_COLUMNS = 4
MIN_KEY_ROWS = 2


def infer_contract(tables: Sequence[pa.Table]) -> Contract:
    """Return a contract that all of `tables`, the outputs of one stage on each slice, satisfy."""
    shared_names = set.intersection(*(set(table.column_names) for table in tables))
    columns = [name for name in tables[0].column_names if name in shared_names]
    not_null = [name for name in columns if not any(table[name].null_count for table in tables)]
    ranges = {name: bounds for name in columns if (bounds := _infer_range([table[name] for table in tables]))}
    unique = _infer_unique_key(tables, columns, not_null)
    return Contract(columns=columns, not_null=not_null, unique=unique, range=ranges)


def _infer_unique_key(tables: Sequence[pa.Table], columns: Sequence[str], not_null: Sequence[str]) -> list[str]:
    """Return the shortest unique prefix of `columns`. Uniqueness of later columns is usually coincidental."""
    if min(map(len, tables)) < MIN_KEY_ROWS:
        return []
    key: list[str] = []
    for name in columns[:MAX_KEY_COLUMNS]:
        if name not in not_null or any(pa.types.is_floating(table[name].type) for table in tables):
            break
        key.append(name)
        if all(len(table.group_by(key, use_threads=False).aggregate([])) == len(table) for table in tables):
            return key
    return []


def _infer_range(columns: Sequence[pa.ChunkedArray]) -> tuple[float, float | None] | None:
    """Return (0, 1) for fractions, (0, None) for other non-negative numbers, and otherwise None."""
    if not all(pa.types.is_integer(column.type) or pa.types.is_floating(column.type) for column in columns):
        return None
    extremes = [value for column in columns for value in pc.min_max(column).as_py().values() if value is not None]
    if not extremes or min(extremes) < 0:
        return None
    is_fraction = max(extremes) <= 1 and any(value % 1 for value in extremes)
    return (0, 1) if is_fraction else (0, None)
