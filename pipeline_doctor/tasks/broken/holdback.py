"""Divides the evidence into what the agent sees and what only verification uses. The division has no seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import default_rng

from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.broken.evidence import build_evidence, show_half_table, show_whole_table
from pipeline_doctor.tasks.broken.runs import RecordedRun, RunResult, execute_run
from pipeline_doctor.tasks.custom.group_index import DataSlice, GroupIndex
from pipeline_doctor.tasks.evidence.model import Evidence, RuleEvidence

FOLD_COUNT = 3


@dataclass(frozen=True, kw_only=True)
class EvidenceSplit:
    visible_run: RecordedRun
    evidence: Evidence
    held_back: list[str]
    """A description of each part that the agent does not see."""


def split_evidence(
    runner: SandboxRunner, pipeline: Pipeline, results: Sequence[RunResult], indexes: Sequence[GroupIndex]
) -> EvidenceSplit:
    """`results` are those of the broken code on the protected batches, which `indexes` index."""
    # With `holdout`, any batch may be held out, and an expected table is computed from held-out rows.
    candidates = results[:1] if pipeline.holdout else results
    position = next((index for index, result in enumerate(candidates) if result.failing_ids), 0)
    visible = results[position]
    references = [] if pipeline.holdout else [result for result in results if result.run.expected]
    reference = max(references, key=lambda result: (bool(result.mismatches), result is visible), default=None)
    held_back = [
        f"the {'sources and expected tables' if result.run.expected else 'sources'} of `{result.run.entry}`"
        for result in results
        if result is not visible and result is not reference
    ]
    if visible is not reference and visible.run.expected:
        held_back.append(f"the expected tables of `{visible.run.entry}`")
    if reference is not None:
        evidence, held_back_rows = _split_expected_rows(pipeline, reference, results, is_visible=reference is visible)
        return EvidenceSplit(visible_run=visible.run, evidence=evidence, held_back=held_back_rows + held_back)
    run = _select_visible_rows(runner, pipeline, visible, indexes[position], has_other_runs=len(results) > 1)
    held_back += [
        f"{row_count:,} of {len(table):,} rows of {name}"
        for name, table in visible.run.tables.items()
        if (row_count := len(table) - len(run.tables[name]))
    ]
    return EvidenceSplit(visible_run=run, evidence=RuleEvidence(), held_back=held_back)


def _split_expected_rows(
    pipeline: Pipeline, reference: RunResult, results: Sequence[RunResult], *, is_visible: bool
) -> tuple[Evidence, list[str]]:
    """A wrong table is shown whole only if another run has a further case of the bug."""
    shown_tables = {}
    held_back = []
    for name, expected in reference.run.expected.items():
        if set(expected.table.column_names) <= expected.ignored_columns:
            held_back.append(f"the expected {name}")
            continue
        has_other_case = any(
            len(replace(other, table=missing_rows, text_table=None).find_missing_rows(expected.table))
            for result in results
            if result is not reference and (other := result.run.expected.get(name))
            if len(missing_rows := other.find_missing_rows(result.tables[name]))
        )
        show_table = show_half_table if name in reference.mismatches and not has_other_case else show_whole_table
        shown_tables[name] = show_table(expected, reference.tables[name])
        if row_count := len(expected.table) - len(shown_tables[name].rows):
            held_back.append(f"{row_count:,} of {len(expected.table):,} expected rows of {name}")
    if not shown_tables:
        return RuleEvidence(), held_back
    return build_evidence(reference.run, shown_tables, set(reference.nodes), has_own_sources=not is_visible), held_back


def _select_visible_rows(
    runner: SandboxRunner, pipeline: Pipeline, result: RunResult, index: GroupIndex, *, has_other_runs: bool
) -> RecordedRun:
    """Return the run without one fold of its groups, such that the same stages fail. Prefer a fold that also fails."""
    if pipeline.holdout and not has_other_runs:
        index = index.select_shown_groups()
        groups = np.concatenate([np.array([], np.int64), *(population.groups for population in index.populations)])
        return replace(result.run, tables=DataSlice(index, groups).tables, expected={})
    if not result.failing_ids:
        return result.run
    folds = default_rng(0).permutation(index.group_count) % FOLD_COUNT

    def execute_groups(is_selected: np.ndarray) -> RunResult:
        run = replace(result.run, tables=DataSlice(index, np.flatnonzero(is_selected)).tables, expected={})
        return execute_run(runner, pipeline.stages, (), run)

    selected_run = result.run
    for fold in range(FOLD_COUNT if index.group_count >= FOLD_COUNT else 0):
        if (visible := execute_groups(folds != fold)).failing_ids == result.failing_ids:
            selected_run = visible.run
            if execute_groups(folds == fold).failing_ids:
                break
    return selected_run
