"""The part of the expected tables that the agent sees. Nothing that it is shown depends on a held-back row."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import override

import numpy as np
import pyarrow as pa
from numpy.random import default_rng

from pipeline_doctor.engines.columns import TEXT_TYPE
from pipeline_doctor.graders.comparison import find_unmatched_rows
from pipeline_doctor.sandbox.graph import create_source_node
from pipeline_doctor.tasks.broken.expected import ExpectedTable
from pipeline_doctor.tasks.broken.row_keys import choose_key_columns, compute_key_ids, find_rows_with_keys
from pipeline_doctor.tasks.broken.runs import RecordedRun
from pipeline_doctor.tasks.evidence.model import REFERENCE_TABLE_PREFIX, ReferenceEvidence

DOCUMENT_TITLE = "Expected outputs"


@dataclass(frozen=True, kw_only=True)
class ShownTable:
    expected: ExpectedTable
    rows: pa.Table
    """The expected rows that are shown."""
    key_tables: tuple[pa.Table, ...] | None = None
    """The keys of the rows that a comparison covers. None if it covers every row."""

    def select_rows(self, actual: pa.Table) -> pa.Table:
        """Return the part of `actual` that corresponds to `rows`."""
        actual = self.expected.align_tables(actual)[0]
        if self.expected.text_table is not None:
            actual = _cast_untyped_columns(actual, self.rows.schema)
        if self.key_tables is None or not set(self.key_tables[0].column_names) <= set(actual.column_names):
            return actual
        return actual.filter(np.any([find_rows_with_keys(actual, keys) for keys in self.key_tables], axis=0))


@dataclass(frozen=True, kw_only=True)
class PartialReferenceEvidence(ReferenceEvidence):
    """A reference run of which some rows and columns are not shown."""

    shown_tables: Mapping[str, ShownTable]

    @override
    def summarize_table(self, table: pa.Table, expected: pa.Table) -> pa.Table:
        if table is expected:
            return expected
        return next(shown for shown in self.shown_tables.values() if shown.rows is expected).select_rows(table)


def show_whole_table(expected: ExpectedTable, actual: pa.Table | None) -> ShownTable:
    rows = expected.align_tables(pa.table({}) if actual is None else actual)[1]
    return ShownTable(expected=expected, rows=rows)


def show_half_table(expected: ExpectedTable, actual: pa.Table | None) -> ShownTable:
    """Hold back half, rounded up, of each kind of key: right in `actual`, wrong or missing in it, and only in it."""
    actual, rows = expected.align_tables(pa.table({}) if actual is None else actual)
    if not set(rows.column_names) <= set(actual.column_names):
        actual = rows[:0]
    key_columns = choose_key_columns(rows)
    actual_ids, expected_ids = compute_key_ids(actual, rows.select(key_columns))
    extra_indices, missing_indices = find_unmatched_rows(actual, rows)
    wrong_ids = np.union1d(actual_ids[extra_indices], expected_ids[missing_indices])
    kinds = (
        np.setdiff1d(expected_ids, wrong_ids),
        np.intersect1d(expected_ids, wrong_ids),
        np.setdiff1d(actual_ids, expected_ids),
    )
    shown_ids = np.concatenate([default_rng(0).permutation(ids)[: len(ids) // 2] for ids in kinds])
    shown_rows = rows.filter(np.isin(expected_ids, shown_ids))
    key_tables = (shown_rows.select(key_columns), actual.filter(np.isin(actual_ids, shown_ids)).select(key_columns))
    return ShownTable(expected=expected, rows=shown_rows, key_tables=key_tables)


def build_evidence(
    run: RecordedRun, shown_tables: Mapping[str, ShownTable], table_names: set[str], *, has_own_sources: bool
) -> PartialReferenceEvidence:
    """Return the evidence for `run`. No evidence table gets one of `table_names`."""
    prefix = REFERENCE_TABLE_PREFIX
    while any(name.lower().startswith(prefix) for name in table_names):
        prefix += "run_"
    tables = {prefix + name: source for name, source in run.sources.items()} if has_own_sources else {}
    tables |= {prefix + name: create_source_node(shown.rows) for name, shown in shown_tables.items()}
    origin = f"other sources, which are stored as `{prefix}<source>`" if has_own_sources else "the current sources"
    lines = [
        f"These tables are known to be correct for {origin}. You can inspect and query them, but stages cannot read "
        "them. `compare_reference` runs the current code and compares it with them.",
        *(_describe_table(prefix + name, shown) for name, shown in shown_tables.items()),
    ]
    return PartialReferenceEvidence(
        sources=run.sources,
        published_tables={name: shown.rows for name, shown in shown_tables.items()},
        shown_tables=shown_tables,
        tables=tables,
        documents={DOCUMENT_TITLE: "\n".join(lines)},
    )


def _describe_table(name: str, shown: ShownTable) -> str:
    text = f"- `{name}`: {len(shown.rows):,} of {len(shown.expected.table):,} rows."
    if shown.key_tables:
        key = ", ".join(shown.key_tables[0].column_names)
        text += f" The others are held back, and the comparison covers only some values of ({key})."
    if names := sorted(shown.expected.ignored_columns & set(shown.expected.table.column_names)):
        text += f" For privacy, it omits {', '.join(names)}."
    return text


def _cast_untyped_columns(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Cast each column that is text in only one of `table` and `schema`, if all its values allow that."""
    for index, name in enumerate(table.column_names):
        if name in schema.names and (schema.field(name).type == TEXT_TYPE) != (table[name].type == TEXT_TYPE):
            with suppress(pa.ArrowException):
                table = table.set_column(index, name, table[name].cast(schema.field(name).type))
    return table
