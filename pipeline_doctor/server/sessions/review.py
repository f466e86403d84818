"""The faults and the expected and actual rows on the visible batch, for a person to read after an episode."""

import math
from collections import Counter, defaultdict
from itertools import islice

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field

from pipeline_doctor.env.episode import Episode
from pipeline_doctor.env.pipeline_run import PipelineRun
from pipeline_doctor.graders.comparison import are_tables_equal, find_unmatched_rows
from pipeline_doctor.graders.comparison.tolerance import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE
from pipeline_doctor.sandbox.graph import Node
from pipeline_doctor.table_versions import create_query_node
from pipeline_doctor.tasks.scenarios.config import load_scenario

MAX_ROW_COUNT = 50
MAX_COLUMN_COUNT = 50
MAX_TEXT_LENGTH = 200
MAX_CHANGED_ROW_COUNT = 12
MAX_CANDIDATE_ROW_COUNT = 500
REQUIREMENT_TEMPLATES = {
    "values": "The values of {columns} had to be corrected.",
    "names": "The table had to have the columns {columns}.",
    "unique": "Duplicate rows had to be removed.",
    "dropped": "Invalid rows had to be removed.",
    "whole": "The table had to be built as specified.",
}

type CellValue = bool | int | float | str | None


class RowSample(BaseModel):
    columns: list[str] = Field(description=f"The first {MAX_COLUMN_COUNT}.")
    rows: list[list[CellValue]] = Field(description=f"At most {MAX_ROW_COUNT}, the unmatched ones first.")
    row_count: int
    unmatched: int = Field(description="The number of rows with no match in the other table, over the shared columns.")


class ChangedRow(BaseModel):
    expected: dict[str, CellValue] = Field(description="An unmatched expected row, over the shared columns.")
    actual: dict[str, CellValue] = Field(description="The cells that differ in the most similar unmatched actual row.")


class FaultReview(BaseModel):
    kind: str
    stage_id: str = Field(description="In a scenario, the table.")
    summary: str
    repaired: bool | None = Field(description="Null if it shares an edited, still incorrect stage with other faults.")


class TableReview(BaseModel):
    name: str
    same: bool
    expected: RowSample
    actual: RowSample | None = Field(description="Null if the pipeline did not produce the table.")
    changed_rows: list[ChangedRow] = Field([], description=f"At most {MAX_CHANGED_ROW_COUNT}.")


class Review(BaseModel):
    task_id: str
    tables: list[TableReview]
    faults: list[FaultReview] = []


def build_review(episode: Episode) -> Review:
    nodes = _get_graded_nodes(episode)
    tables = [
        _review_table(name, expected, episode.pipeline_run.runner.fetch_table(nodes[name]) if name in nodes else None)
        for name, expected in episode.task.expected_tables.items()
    ]
    return Review(task_id=episode.task.id, tables=tables, faults=_review_faults(episode))


def _review_faults(episode: Episode) -> list[FaultReview]:
    task = episode.task
    assessment = episode.state.assessment
    assert assessment is not None, "the episode has not ended"
    if task.is_scenario:
        is_edited = episode.pipeline_run.stages != task.stages
        return [
            FaultReview(
                kind=item.name,
                stage_id=item.table,
                summary=item.unmet
                or REQUIREMENT_TEMPLATES[item.wants].format(columns=", ".join(f"`{name}`" for name in item.columns)),
                repaired=assessment.is_correct or (None if is_edited else False),
            )
            for item in load_scenario(task.id).rubric
        ]
    fault_counts = Counter(fault.stage_id for fault in task.faults)
    # The grader reports repairs by stage.
    ambiguous_ids = {
        old.id
        for old, new in zip(task.stages, episode.pipeline_run.stages, strict=True)
        if old.code != new.code and fault_counts[old.id] > 1
    }
    return [
        FaultReview(
            kind=fault.kind,
            stage_id=fault.stage_id,
            summary=fault.summary,
            repaired=assessment.is_correct
            or fault.stage_id in assessment.repaired_stage_ids
            or (None if fault.stage_id in ambiguous_ids else False),
        )
        for fault in task.faults
    ]


def _review_table(name: str, expected: pa.Table, actual: pa.Table | None) -> TableReview:
    if actual is None:
        expected_sample = _sample_rows(expected, np.arange(expected.num_rows))
        return TableReview(name=name, same=False, expected=expected_sample, actual=None)
    extra_indices, missing_indices = find_unmatched_rows(actual, expected)
    return TableReview(
        name=name,
        same=are_tables_equal(actual, expected),
        expected=_sample_rows(expected, missing_indices),
        actual=_sample_rows(actual, extra_indices),
        changed_rows=_pair_changed_rows(
            expected.take(missing_indices[:MAX_CANDIDATE_ROW_COUNT]),
            actual.take(extra_indices[:MAX_CANDIDATE_ROW_COUNT]),
        ),
    )


def _pair_changed_rows(missing: pa.Table, extra: pa.Table) -> list[ChangedRow]:
    """Pair rows, most similar first, if they agree in the first shared column or in all the others."""
    names = [name for name in missing.column_names[:MAX_COLUMN_COUNT] if extra.column_names.count(name) == 1]
    expected_rows, actual_rows = (
        list(zip(*(map(_convert_cell, table[name]) for name in names), strict=True)) for table in (missing, extra)
    )
    indices_by_key = defaultdict(list)
    for index, row in enumerate(actual_rows):
        indices_by_key["first", row[:1]].append(index)
        indices_by_key["others", row[1:]].append(index)
    matches = (
        (index, indices)
        for index, row in enumerate(expected_rows)
        if (indices := indices_by_key["first", row[:1]] or indices_by_key["others", row[1:]])
    )
    candidates = []
    for expected_index, actual_indices in islice(matches, MAX_CHANGED_ROW_COUNT):
        for actual_index in actual_indices:
            flags = map(_is_different, expected_rows[expected_index], actual_rows[actual_index], strict=True)
            columns = [index for index, is_different in enumerate(flags) if is_different]
            if 0 < len(columns) < len(names):
                # Leading columns are usually the key, so a row whose first difference comes later is preferred.
                candidates.append((-columns[0], len(columns), expected_index, actual_index, columns))
    changed_rows: dict[int, ChangedRow] = {}
    paired_indices = set()
    for *_, expected_index, actual_index, columns in sorted(candidates):
        if expected_index not in changed_rows and actual_index not in paired_indices:
            paired_indices.add(actual_index)
            changed_rows[expected_index] = ChangedRow(
                expected=dict(zip(names, expected_rows[expected_index], strict=True)),
                actual={names[index]: actual_rows[actual_index][index] for index in columns},
            )
    return [changed_rows[index] for index in sorted(changed_rows)]


def _is_different(expected: CellValue, actual: CellValue) -> bool:
    if isinstance(expected, float) and isinstance(actual, float):
        return not math.isclose(expected, actual, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return expected != actual


def _get_graded_nodes(episode: Episode) -> dict[str, Node]:
    """Return the nodes that grading reads: on the complete stream, and through a target's query if it has one."""
    task = episode.task
    run = episode.pipeline_run
    if task.stream:
        run = PipelineRun(run.stages, {**run.sources, task.stream.source_name: task.stream.complete_source}, run.runner)
    if run.database_node is None:
        return run.nodes
    targets = load_scenario(task.id).targets.items()
    return run.nodes | {
        name: create_query_node(run.database_node, target.query) for name, target in targets if target.query
    }


def _sample_rows(table: pa.Table, unmatched_indices: np.ndarray) -> RowSample:
    matched_indices = np.setdiff1d(np.arange(min(table.num_rows, MAX_ROW_COUNT)), unmatched_indices)
    indices = np.concatenate([unmatched_indices[:MAX_ROW_COUNT], matched_indices])[:MAX_ROW_COUNT]
    columns = [map(_convert_cell, column.take(indices)) for column in table.columns[:MAX_COLUMN_COUNT]]
    return RowSample(
        columns=[name[:MAX_TEXT_LENGTH] for name in table.column_names[:MAX_COLUMN_COUNT]],
        rows=[list(row) for row in zip(*columns, strict=True)],
        row_count=table.num_rows,
        unmatched=len(unmatched_indices),
    )


def _convert_cell(scalar: pa.Scalar) -> CellValue:
    try:
        value = scalar.as_py()
    except OverflowError, ValueError:
        return "(out of range)"
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)[:MAX_TEXT_LENGTH]
