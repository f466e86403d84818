"""Checks patched stages against all of the evidence, including the part that the agent did not see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from pipeline_doctor.graders.assessment import CORRECT_ASSESSMENT, SKIPPED_ASSESSMENT, Assessment
from pipeline_doctor.pipelines.model import Pipeline, Stage, find_upstream
from pipeline_doctor.sandbox.runner import SandboxRunner
from pipeline_doctor.tasks.broken import shortcut_checks
from pipeline_doctor.tasks.broken.runs import RunResult, execute_runs

NO_EVIDENCE_MESSAGE = (
    "the original code raises nothing, violates no contract and contradicts no expected table, so nothing can show "
    "that a patch is right; set `expected` on an output, or add a contract that the bug violates"
)


class Check(BaseModel, frozen=True):
    description: str
    failure: str = ""
    """Empty if the check passed."""
    failed_before: bool = False
    """Whether the original code fails this check."""


def verify_stages(
    runner: SandboxRunner,
    original: Pipeline,
    patched: Pipeline,
    before: Sequence[RunResult],
    after: Sequence[RunResult],
) -> list[Check]:
    """Return the checks of `patched`, which is verified if all pass. `before` and `after` list the same runs."""
    checks = [check for old, new in zip(before, after, strict=True) for check in _check_run(patched, old, new)]
    changes = [(old, new) for old, new in zip(original.stages, patched.stages, strict=True) if old.code != new.code]
    if not any(check.failed_before for check in checks):
        checks.append(Check(description="the evidence shows a bug", failure=NO_EVIDENCE_MESSAGE))
    elif not changes:
        checks.append(Check(description="a stage is changed", failure="the code is the same"))
    elif not any(check.failure for check in checks):
        checks += _check_changes(runner, patched, changes, before, after)
    return checks


def _check_run(pipeline: Pipeline, before: RunResult, after: RunResult) -> Iterator[Check]:
    entry = after.run.entry
    yield Check(
        description=f"every stage runs on `{entry}`",
        failure="; ".join(f"{stage_id}: {error}" for stage_id, error in after.errors.items()),
        failed_before=bool(before.errors),
    )
    if contract_ids := {stage.id for stage in pipeline.stages if stage.contract}:
        failures = [f"{stage_id}: {violation}" for stage_id, violation in after.violations.items()]
        failures += [f"{name}: no output" for name in sorted(contract_ids & {*after.skipped_ids, *after.errors})]
        yield Check(
            description=f"every contract holds on `{entry}`",
            failure="; ".join(failures),
            failed_before=bool(before.violations),
        )
    for name in after.run.expected:
        yield Check(
            description=f"{name} equals its expected table on `{entry}`",
            failure=after.mismatches.get(name, ""),
            failed_before=name in before.mismatches,
        )


def _check_changes(
    runner: SandboxRunner,
    patched: Pipeline,
    changes: Sequence[tuple[Stage, Stage]],
    before: Sequence[RunResult],
    after: Sequence[RunResult],
) -> Iterator[Check]:
    failing_ids = {name for result in before for name in (*result.failing_ids, *result.skipped_ids, *result.mismatches)}
    parent_names = {
        parent.partition(".")[0]
        for stage in patched.stages
        if stage.id in failing_ids and stage.contract
        for parent in stage.contract.relationships.values()
    }
    covered_ids = find_upstream(patched.stages, failing_ids | parent_names)
    compared_ids = find_upstream(patched.stages, (name for result in after for name in result.run.expected))
    yield Check(
        description="every changed stage contributes to a check that failed before",
        failure="; ".join(f"nothing checks the change to {new.id}" for _, new in changes if new.id not in covered_ids),
    )
    missing_rows = [
        result.run.expected[name].find_missing_rows(result.tables[name])
        for result in before
        for name in result.mismatches
    ]
    nodes = next((new for old, new in zip(before, after, strict=True) if old.failing_ids or old.mismatches)).nodes
    hard_coding = {
        new.id: shortcut_checks.find_copied_values(old, new, missing_rows)
        or shortcut_checks.find_constant_output(runner, new, nodes)
        for old, new in changes
        if not shortcut_checks.is_literal_stage(old)
    }
    yield Check(description="no changed stage is hard-coded", failure=_join_reasons(hard_coding))
    if suppression := {
        new.id: shortcut_checks.find_suppression(runner, old, new, nodes)
        for old, new in changes
        if new.id not in compared_ids
    }:
        yield Check(
            description="no changed stage without an expected table merely hides the failure",
            failure=_join_reasons(suppression),
        )


def _join_reasons(reasons: dict[str, str]) -> str:
    return "; ".join(f"{stage_id}: {reason}" for stage_id, reason in reasons.items() if reason)


@dataclass(frozen=True)
class VerificationGrader:
    """Scores 1 for stages that are verified on the runs of `before`, and 0 for all others."""

    pipeline: Pipeline
    before: Sequence[RunResult]

    def assess(self, stages: tuple[Stage, ...], runner: SandboxRunner) -> Assessment:
        if stages == self.pipeline.stages:
            return SKIPPED_ASSESSMENT
        patched = replace(self.pipeline, stages=stages)
        after = execute_runs(runner, patched, (result.run for result in self.before))
        checks = verify_stages(runner, self.pipeline, patched, self.before, after)
        return SKIPPED_ASSESSMENT if any(check.failure for check in checks) else CORRECT_ASSESSMENT
