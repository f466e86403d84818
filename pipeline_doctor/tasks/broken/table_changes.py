"""Describes how a patch changes a published table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, convert_to_frame
from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows
from pipeline_doctor.tasks.broken.expected import drop_columns
from pipeline_doctor.tasks.broken.private_columns import PrivateColumnFinder

MAX_SAMPLE_ROWS = 5
MAX_SAMPLE_COLUMNS = 12
MAX_CELL_LENGTH = 40


class TableVersion(BaseModel):
    """One version of a table, without the values of its private columns."""

    row_count: int
    columns: list[str]
    totals: dict[str, str]
    """The formatted sum of each numeric column."""
    unmatched_count: int
    """The number of rows that the other version lacks, over the shared columns."""
    unmatched_rows: list[dict[str, str]]
    """The first `MAX_SAMPLE_ROWS` of them, in sorted order."""


class TableChange(BaseModel):
    name: str
    is_changed: bool
    before: TableVersion | None
    """None if the table is not produced."""
    after: TableVersion | None


def describe_table_change(
    name: str, before: pa.Table | None, after: pa.Table | None, finder: PrivateColumnFinder
) -> TableChange:
    tables = (before, after)
    unmatched_indices = [np.arange(0 if table is None else len(table)) for table in tables]
    is_changed = before is not after
    if before is not None and after is not None:
        is_changed = not are_tables_equal(before, after)
        if set(before.column_names) & set(after.column_names):
            unmatched_indices = list(find_unmatched_rows(before, after))
    versions = [
        None if table is None else _describe_version(table, indices, finder.find_columns(name, table))
        for table, indices in zip(tables, unmatched_indices, strict=True)
    ]
    return TableChange(name=name, is_changed=is_changed, before=versions[0], after=versions[1])


def _describe_version(table: pa.Table, unmatched_indices: np.ndarray, private_columns: frozenset[str]) -> TableVersion:
    public = drop_columns(table, private_columns)
    numeric_checks = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    names = [field.name for field in public.schema if not pa.types.is_nested(field.type)][:MAX_SAMPLE_COLUMNS]
    rows = []
    if names:
        sample = public.select(names).take(unmatched_indices)
        sort_keys = [(name, "ascending") for name in names if not pa.types.is_dictionary(sample[name].type)]
        frame = convert_to_frame((sample.sort_by(sort_keys) if sort_keys else sample)[:MAX_SAMPLE_ROWS])
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return TableVersion(
        row_count=len(table),
        columns=table.column_names,
        totals={
            field.name: _format_value(float(pc.sum(public[field.name].cast(pa.float64(), safe=False)).as_py() or 0))
            for field in public.schema
            if any(check(field.type) for check in numeric_checks)
        },
        unmatched_count=len(unmatched_indices),
        unmatched_rows=[dict(zip(names, map(_format_value, row), strict=True)) for row in rows],
    )


def _format_value(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return "null" if value is None else str(value).removeprefix(NON_TEXT_MARKER)[:MAX_CELL_LENGTH]
