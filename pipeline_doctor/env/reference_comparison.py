"""Runs the agent's stages on the sources of a reference run, and describes how the published tables differ.

The stages run in the visible batch's worker. The comparison runs in this process, on what the evidence shows.
"""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pipeline_doctor.env.pipeline_run import PipelineRun
from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows
from pipeline_doctor.sandbox.graph import build_graph
from pipeline_doctor.sandbox.runner import NO_INPUT
from pipeline_doctor.tasks.evidence.model import ReferenceEvidence

MAX_DESCRIBED_TABLES = 4
MAX_ROWS_PER_TABLE = 3
MAX_ROWS_FOR_SINGLE_TABLE = 12
MAX_COLUMN_COUNT = 20
MAX_CELL_LENGTH = 60
MAX_ERROR_LENGTH = 300


def compare_with_reference(run: PipelineRun, evidence: ReferenceEvidence, table_names: Sequence[str]) -> str:
    """Return the differences between `table_names`, as the stages of `run` produce them, and those of `evidence`."""
    nodes = build_graph(run.stages, evidence.sources, check_contracts=False)
    tables = {name: run.runner.fetch_table(nodes[name]) for name in table_names}
    errors = []
    if any(table is None for table in tables.values()):
        replies = {stage.id: run.runner.get_result(nodes[stage.id]) for stage in run.stages}
        errors = [
            f"Stage {stage_id} fails on the reference sources: {reply.error[:MAX_ERROR_LENGTH]}"
            for stage_id, reply in replies.items()
            if reply.error and reply is not NO_INPUT
        ]
    run.free_unused_tables()

    max_rows = MAX_ROWS_FOR_SINGLE_TABLE if len(table_names) == 1 or evidence.kind == "totals" else MAX_ROWS_PER_TABLE
    differences = {
        name: description
        for name, table in tables.items()
        if (description := _describe_table(table, evidence.published_tables[name], evidence, max_rows))
    }
    subject = "the reference run's totals" if evidence.kind == "totals" else "the reference run"
    lines = [f"{len(tables) - len(differences)} of {len(tables)} published tables match {subject}."]
    lines += errors[:MAX_DESCRIBED_TABLES]
    differing_names = list(differences)
    lines += [f"{name}: {differences[name]}" for name in differing_names[:MAX_DESCRIBED_TABLES]]
    if other_names := differing_names[MAX_DESCRIBED_TABLES:]:
        lines.append(f"Also different (pass one as `table` for details): {', '.join(other_names)}")
    return "\n".join(lines)


def _describe_table(actual: pa.Table | None, expected: pa.Table, evidence: ReferenceEvidence, max_rows: int) -> str:
    """Return an empty string if the tables are equal as far as `evidence` shows."""
    if actual is None:
        return "not produced."
    try:
        return _describe_difference(
            evidence.summarize_table(actual, expected), evidence.summarize_table(expected, expected), max_rows
        )
    except pa.ArrowException:  # Submitted code can produce types that Arrow cannot group, sort or format.
        return "a column has a type that cannot be compared with the reference."


def _describe_difference(actual: pa.Table, expected: pa.Table, max_rows: int) -> str:
    if are_tables_equal(actual, expected):
        return ""
    shared_names = [name for name in expected.column_names if name in actual.column_names]
    differing_names = []
    if len(actual) == len(expected):
        differing_names = [
            name for name in shared_names if not are_tables_equal(actual.select([name]), expected.select([name]))
        ]
    column_lists = {
        "Missing columns": [name for name in expected.column_names if name not in shared_names],
        "Extra columns": [name for name in actual.column_names if name not in shared_names],
        "Columns with different values": differing_names,
    }
    lines = [f"{len(actual):,} rows; the reference has {len(expected):,}."]
    lines += [
        f"{label}: {', '.join(name[:MAX_CELL_LENGTH] for name in names[:MAX_COLUMN_COUNT])}"
        for label, names in column_lists.items()
        if names
    ]
    if shared_names:
        # Sorting by the unchanged columns first puts corresponding rows at the same index in both samples.
        sort_names = sorted(shared_names, key=lambda name: name in differing_names)
        extra_indices, missing_indices = find_unmatched_rows(actual, expected)
        spare_count = max(MAX_COLUMN_COUNT - len(differing_names), 1)
        shown_names = [name for name in sort_names if name not in differing_names][:spare_count]
        shown_names += differing_names[: MAX_COLUMN_COUNT - 1]
        if len(extra_indices) or len(missing_indices):
            omitted_count = len(shared_names) - len(shown_names)
            lines.append(
                f"Columns: {' | '.join(shown_names)}{f' ({omitted_count} more omitted)' if omitted_count else ''}"
            )
        for label, table, indices in (("reference", expected, missing_indices), ("output", actual, extra_indices)):
            if len(indices):
                lines.append(f"Rows only in the {label}: {len(indices):,}")
                lines += _format_rows(_sample_rows(table, indices, sort_names, max_rows).select(shown_names))
    return "\n".join(lines)


def _sample_rows(table: pa.Table, indices: np.ndarray, sort_names: Sequence[str], max_rows: int) -> pa.Table:
    return table.take(indices).sort_by([(name, "ascending") for name in sort_names]).slice(0, max_rows)


def _format_rows(table: pa.Table) -> list[str]:
    return [f"  {' | '.join(cells)}" for cells in zip(*map(_format_cells, table.columns), strict=True)]


def _format_cells(column: pa.ChunkedArray) -> list[str]:
    """Text is quoted, so that padding and numbers stored as text are visible."""
    if pa.types.is_floating(column.type):
        return ["null" if value is None else f"{value:.12g}" for value in column.to_pylist()]
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    cells = [value and value[:MAX_CELL_LENGTH] for value in column.cast(pa.large_string()).to_pylist()]
    return [json.dumps(cell, ensure_ascii=False) if is_text or cell is None else cell for cell in cells]
