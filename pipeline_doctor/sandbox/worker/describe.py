"""Samples, profiles and differences of tables, as structured previews and as the text that the agent reads."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import NON_TEXT_MARKER, TEXT_TYPE, WorkerTable
from pipeline_doctor.engines.policy import CodeRejectedError
from pipeline_doctor.sandbox.protocol import Contract, PreviewFields, ProfileFields
from pipeline_doctor.sandbox.worker.contracts import is_numeric, iter_violations

SAMPLE_ROW_COUNT = 8
MAX_SHOWN_ROWS = 50
MAX_SHOWN_COLUMNS = 40
MAX_SHOWN_VALUES = 20
MAX_CELL_LENGTH = 60
QUANTILES = (0.01, 0.25, 0.5, 0.75, 0.99)


def preview_head(table: WorkerTable, max_rows: int = MAX_SHOWN_ROWS) -> PreviewFields:
    """Return the first `max_rows` rows of `table`."""
    shown_count = min(max_rows, table.row_count)
    preview = _build_preview(table, table.take_first_rows(shown_count), range(shown_count))
    if shown_count < table.row_count:
        preview["caption"] += f"; the first {shown_count} rows"
    return preview


def preview_overview(table: WorkerTable, contract: Contract | None) -> PreviewFields:
    """Return column profiles and a sample: first rows that violate `contract`, then evenly spaced rows."""
    masks = [mask for _, mask in iter_violations(table, contract) if mask is not None] if contract else []
    violating_indices = [index for mask in masks for index in pc.indices_nonzero(mask)[:3].to_pylist()]
    row_count = table.row_count
    spaced_indices = np.linspace(0, row_count - 1, min(row_count, SAMPLE_ROW_COUNT)).astype(int).tolist()
    preview = _build_preview(table, table, list(dict.fromkeys(violating_indices + spaced_indices))[:SAMPLE_ROW_COUNT])
    preview["profiles"] = [_profile_column(table, name) for name in preview["columns"]]
    return preview


def format_head(preview: PreviewFields) -> str:
    return f"{preview['caption']}\n{_format_grid(preview)}"


def format_overview(preview: PreviewFields) -> str:
    profiles = "\n".join(map(_format_profile, preview["profiles"]))
    return f"{preview['caption']}\nSample:\n{_format_grid(preview)}\nColumns:\n{profiles}"


def _build_preview(table: WorkerTable, row_source: WorkerTable, row_indices: Sequence[int]) -> PreviewFields:
    """Return the dimensions of `table`, with the rows of `row_source` at `row_indices`."""
    names = list(table.dtypes)[:MAX_SHOWN_COLUMNS]
    indices = pa.array(row_indices, pa.int64())
    cells = [map(_format_cell, row_source.get_column(name).take(indices).to_pylist()) for name in names]
    note = f" (the first {MAX_SHOWN_COLUMNS} are shown)" if len(table.dtypes) > MAX_SHOWN_COLUMNS else ""
    return {
        "caption": f"{table.row_count:,} rows, {len(table.dtypes):,} columns{note}",
        "row_count": table.row_count,
        "column_count": len(table.dtypes),
        "columns": names,
        "rows": [list(row) for row in zip(*cells, strict=True)],
        "profiles": [],
    }


def _format_grid(preview: PreviewFields) -> str:
    return "\n".join(map(" | ".join, [preview["columns"], *preview["rows"]]))


def _format_cell(value: Any) -> str:
    """Quote strings, so that padding and numbers stored as text are visible."""
    if value is None:
        return "NaN"
    if isinstance(value, float):
        return repr(float(f"{value:.15g}"))
    if not isinstance(value, str):
        return str(value)
    value = value if len(value) <= MAX_CELL_LENGTH else f"{value[:MAX_CELL_LENGTH]}…"
    return value[1:] if value.startswith(NON_TEXT_MARKER) else json.dumps(value, ensure_ascii=not value.isprintable())


def _profile_column(table: WorkerTable, name: str) -> ProfileFields:
    column = table.get_column(name)
    values = pc.unique(column).drop_null()
    summary = ""
    if 0 < len(values) <= SAMPLE_ROW_COUNT:
        summary = _format_value_counts(column, SAMPLE_ROW_COUNT)
    elif len(values):
        comparable = values.cast(pa.int64()) if pa.types.is_duration(values.type) else values
        summary = "from {} to {}".format(*map(_format_cell, pc.min_max(comparable).as_py().values()))
    return {
        "name": name,
        "dtype": table.dtypes[name],
        "null_count": column.null_count,
        "distinct_count": len(values),
        "summary": summary,
    }


def _format_profile(profile: ProfileFields) -> str:
    text = "{name}: {dtype}, {null_count:,} null, {distinct_count:,} distinct".format_map(profile)
    return f"{text}, {profile['summary']}" if profile["summary"] else text


def _format_value_counts(column: pa.Array, max_values: int, order: str = "descending") -> str:
    counts = pc.value_counts(column.drop_null())
    entries = counts.take(pc.array_sort_indices(counts.field("counts"), order)[:max_values]).to_pylist()
    return ", ".join(f"{_format_cell(entry['values'])} x{entry['counts']}" for entry in entries)


def format_changes(before: WorkerTable, after: WorkerTable) -> str:
    """Describe the differences between two tables. Values are compared only if the indexes are equal."""
    removed_count = before.row_count - after.row_count
    lines = [f"{abs(removed_count):,} rows {'removed' if removed_count > 0 else 'added'}."] if removed_count else []
    is_aligned = before.frame.index.equals(after.frame.index)
    for name in [name for name in after.dtypes if name in before.dtypes]:
        old_dtype = before.dtypes[name]
        new_dtype = after.dtypes[name]
        changes = [f"now {new_dtype} (was {old_dtype})"] if old_dtype != new_dtype else []
        if is_aligned and not before.flat_frame[name].array.equals(after.flat_frame[name].array):
            changes += _iter_value_changes(before.get_column(name), after.get_column(name))
        if changes:
            lines.append(f"{name}: {', '.join(changes)}.")
    if not lines and is_aligned and list(before.dtypes) == list(after.dtypes):
        return "Nothing matched: the table is as it was."
    return "\n".join(lines[:MAX_SHOWN_COLUMNS])


def _iter_value_changes(old: pa.Array, new: pa.Array) -> Iterator[str]:
    if len(nulled := old.filter(new.is_null()).drop_null()):
        examples = ", ".join(map(_format_cell, pc.unique(nulled)[:3].to_pylist()))
        yield f"{len(nulled):,} values became null (such as {examples})"
    if filled_count := old.null_count + len(nulled) - new.null_count:
        yield f"{filled_count:,} nulls filled"
    if old.type != new.type and is_numeric(old) and is_numeric(new):
        old = old.cast(pa.float64(), safe=False)
        new = new.cast(pa.float64(), safe=False)
    if old.type == new.type and (changed_count := pc.not_equal(old, new).true_count):
        yield f"{changed_count:,} values changed"


def format_audit(table: WorkerTable) -> str:
    """Report the number of duplicate rows, and of nulls in each column."""
    nulls = [f"{name} {count:,}" for name in table.dtypes if (count := table.get_column(name).null_count)]
    codes = {name: table.get_column(name).dictionary_encode("encode").indices.to_numpy() for name in table.dtypes}
    duplicate_count = pd.DataFrame(codes).duplicated().sum()
    return f"{duplicate_count:,} exact duplicate rows; nulls: {', '.join(nulls) or 'none'}"


def format_column_detail(table: WorkerTable, name: str) -> str:
    if name not in table.dtypes:
        raise CodeRejectedError(f"there is no column {name!r}; choose from {', '.join(table.dtypes)}")
    column = table.get_column(name)
    lines = [
        f"{len(column):,} rows",
        _format_profile(_profile_column(table, name)),
        f"Commonest: {_format_value_counts(column, MAX_SHOWN_VALUES)}",
    ]
    if is_numeric(column):
        quantiles = zip(QUANTILES, pc.quantile(column, QUANTILES).to_pylist(), strict=True)
        lines.append("Quantiles: " + ", ".join(f"{level:.0%} {_format_cell(value)}" for level, value in quantiles))
        lines.append(f"Mean: {_format_cell(pc.mean(column).as_py())}")
    elif column.type == TEXT_TYPE:
        lines.append(f"Rarest: {_format_value_counts(column, SAMPLE_ROW_COUNT, 'ascending')}")
        for pattern, symbol in (("[0-9]", "9"), ("[a-z]+", "a"), ("[A-Z]+", "A")):
            column = pc.replace_substring_regex(column, pattern, symbol)
        lines.append(f"Shapes (9 a digit, a and A letters): {_format_value_counts(column, MAX_SHOWN_VALUES)}")
    return "\n".join(lines)
