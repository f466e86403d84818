"""From an agent's final code to a minimal patch, its verification on the real data, and its effects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.graders.comparison import are_tables_equal
from pipeline_doctor.pipelines.model import Pipeline, PipelineError
from pipeline_doctor.pipelines.validation import check_stage_size
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.broken.minimization import list_edits, minimize_edits, normalize_code
from pipeline_doctor.tasks.broken.runs import RecordedRun, RunResult, execute_run, execute_runs
from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot
from pipeline_doctor.tasks.broken.table_changes import TableChange, describe_table_change
from pipeline_doctor.tasks.broken.verification import Check, verify_stages
from pipeline_doctor.tasks.custom.lineage import trace_lineage
from pipeline_doctor.tasks.custom.source_data import read_batches


class RepairOutcome(BaseModel):
    code: dict[str, str]
    """The minimized code of each changed stage."""
    dropped_edit_count: int
    checks: list[Check]
    table_changes: list[TableChange]
    """On `sources`."""
    uncompared_tables: list[str]
    """Published tables that change, and have no expected table in any run."""
    withheld_columns: list[str]
    """The source columns whose values the agent did not see."""
    needed_columns: list[str]
    """Those of `withheld_columns` that the patch reads or the diagnosis names."""

    @property
    def is_verified(self) -> bool:
        return not any(check.failure for check in self.checks)


def select_changed_code(snapshot: PipelineSnapshot, code_by_stage: Mapping[str, str]) -> dict[str, str]:
    """Return the code of the changed stages. Stages that share a file all get the last change to any of them."""
    code_by_path = {}
    for stage in snapshot.pipeline.stages:
        if (code := normalize_code(stage.code, code_by_stage.get(stage.id, stage.code))) != stage.code:
            code_by_path[snapshot.code_paths[stage.id]] = code
    return _expand_paths(snapshot, code_by_path)


def evaluate_repair(snapshot: PipelineSnapshot, code_by_stage: Mapping[str, str], diagnosis: str) -> RepairOutcome:
    """Minimize and verify `code_by_stage` in the sandbox. Nothing of the result may be sent to an agent."""
    submitted = select_changed_code(snapshot, code_by_stage)
    before = snapshot.results
    with SandboxRunner(snapshot.limits) as runner:
        code = _minimize_code(runner, snapshot, submitted) if submitted else {}
        patched = snapshot.patch_pipeline(code)
        runs, load_error = _reload_runs(snapshot, patched)
        after = execute_runs(runner, patched, runs) if code else before
        checks = verify_stages(runner, snapshot.pipeline, patched, before, after)
    if load_error:
        checks.append(Check(description="the patched pipeline loads", failure=load_error))
    finder = snapshot.private_column_finder
    changes = [
        describe_table_change(name, before[0].tables[name], after[0].tables[name], finder) for name in patched.outputs
    ]
    withheld = snapshot.withheld_columns
    read_columns = trace_lineage(
        patched, {name: table.column_names for name, table in runs[0].tables.items()}
    ).read_columns
    new_text = "\n".join([diagnosis, *_list_new_lines(snapshot, code)])
    return RepairOutcome(
        code=code,
        dropped_edit_count=_count_edits(snapshot, submitted) - _count_edits(snapshot, code),
        checks=checks,
        table_changes=changes,
        uncompared_tables=[
            change.name
            for change in changes
            if change.is_changed and not any(change.name in run.expected for run in runs)
        ],
        withheld_columns=list(map(str, withheld)),
        needed_columns=[
            str(column)
            for column in withheld
            if column in read_columns or re.search(rf"(?<!\w){re.escape(column.name)}(?!\w)", new_text)
        ],
    )


def _expand_paths(snapshot: PipelineSnapshot, code_by_path: Mapping[str, str]) -> dict[str, str]:
    return {stage_id: code_by_path[path] for stage_id, path in snapshot.code_paths.items() if path in code_by_path}


def _count_edits(snapshot: PipelineSnapshot, code: Mapping[str, str]) -> int:
    return sum(len(list_edits(name, snapshot.pipeline.get_stage(name).code, code[name])) for name in code)


def _list_new_lines(snapshot: PipelineSnapshot, code: Mapping[str, str]) -> Iterator[str]:
    for name in code:
        for edit in list_edits(name, snapshot.pipeline.get_stage(name).code, code[name]):
            yield from edit.lines


def _minimize_code(runner: SandboxRunner, snapshot: PipelineSnapshot, code: Mapping[str, str]) -> dict[str, str]:
    """Code that raises is kept whole, since an edit that is not reached has no observable effect."""
    targets = execute_runs(runner, snapshot.patch_pipeline(code), snapshot.runs)
    if any(target.errors for target in targets):
        return dict(code)

    def has_same_effect(code_by_path: dict[str, str]) -> bool:
        pipeline = snapshot.patch_pipeline(_expand_paths(snapshot, code_by_path))
        return all(
            _are_results_equal(execute_run(runner, pipeline.stages, pipeline.outputs, target.run), target)
            for target in targets
        )

    original = {snapshot.code_paths[stage.id]: stage.code for stage in snapshot.pipeline.stages}
    patched = {snapshot.code_paths[stage_id]: stage_code for stage_id, stage_code in code.items()}
    return _expand_paths(snapshot, minimize_edits(original, patched, has_same_effect))


def _are_results_equal(actual: RunResult, target: RunResult) -> bool:
    """Column order and types count here, because a ticket may be about them."""
    return (actual.errors, actual.violations) == (target.errors, target.violations) and all(
        table is not None
        and (other := target.tables[name]) is not None
        and table.schema.equals(other.schema)
        and are_tables_equal(table, other)
        for name, table in actual.tables.items()
    )


def _reload_runs(snapshot: PipelineSnapshot, patched: Pipeline) -> tuple[Sequence[RecordedRun], str]:
    """Return the runs as `patched` will read them, and the error that loading it would give, if any.

    The readers leave a column unparsed if a stage parses it, so a patch can change the type of a source column.
    """
    try:
        for original, stage in zip(snapshot.pipeline.stages, patched.stages, strict=True):
            check_stage_size(stage.id, len(stage.code.encode()))
            find_error = get_engine(stage.engine).dialect.find_portability_error
            if (message := find_error(stage.code)) and not find_error(original.code):
                raise PipelineError(f"{stage.id}: {message}")
        batches = read_batches(patched)
    except PipelineError as error:
        return snapshot.runs, str(error)
    return [replace(run, tables=tables) for run, tables in zip(snapshot.runs, batches, strict=True)], ""
