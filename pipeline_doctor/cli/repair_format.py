"""Formats the progress and the report of `repair`."""

import shlex
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline_doctor.cli.repair_files import Patch, RepairFiles, RepairRecord
from pipeline_doctor.pipelines.model import escape_unprintable
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.broken.outcome import RepairOutcome
from pipeline_doctor.tasks.broken.patch_files import format_diff
from pipeline_doctor.tasks.broken.table_changes import TableChange, TableVersion

MAX_PROGRESS_LENGTH = 160
MAX_FAILURE_LENGTH = 600
MAX_LISTED_COLUMNS = 20
MAX_DIFF_LINES = 200
VERDICTS = {
    "verified": "VERIFIED: every check passes.",
    "unverified": "UNVERIFIED: do not apply the patch without reviewing it.",
    "stale": "STALE and unverified: files have changed since the pipeline was read or imported.",
}


def format_step(action: Mapping[str, Any], observation: Observation) -> str:
    """The result of the last step is left out: its score is on protected data, and is not the verdict."""
    subject = " ".join(str(action[name]) for name in ("action_type", "stage_id") if action.get(name))
    result = "" if observation.done else observation.last_action_result.partition("\n")[0]
    line = f"Step {observation.step_count} of {observation.max_steps}: {subject}. {result}"
    return escape_unprintable(line[:MAX_PROGRESS_LENGTH].rstrip(), keep="")


def format_report(record: RepairRecord, outcome: RepairOutcome, patch: Patch, files: RepairFiles) -> str:
    sections = {
        "Diagnosis, in the agent's words": record.proposal.comments or ["None was given."],
        "Patch": list(_format_patch(outcome, patch, files)),
        "Changes to the published tables": list(_format_changes(outcome)) if outcome.code else [],
        "Checks, on the real data": list(_format_checks(outcome)),
        "Held back from the agent": record.held_back or ["Nothing: the evidence cannot be divided."],
        "Privacy": list(_format_privacy_notes(outcome)),
    }
    blocks = [f"{title}\n{textwrap.indent('\n'.join(lines), '  ')}" for title, lines in sections.items() if lines]
    verdict = VERDICTS[record.status] if outcome.code else "UNVERIFIED: there is no patch."
    if record.status == "verified" and outcome.uncompared_tables:
        verdict += f" No check covers the values of {', '.join(outcome.uncompared_tables)}."
    return escape_unprintable("\n\n".join([*blocks, verdict]), keep="\n\t")


def _format_patch(outcome: RepairOutcome, patch: Patch, files: RepairFiles) -> Iterator[str]:
    if not patch.primary_edits:
        yield "The agent changed nothing."
        return
    lines = format_diff(patch.primary_edits).replace("\r\n", "\n").rstrip("\n").split("\n")
    yield from lines[:MAX_DIFF_LINES]
    if len(lines) > MAX_DIFF_LINES:
        yield f"... and {len(lines) - MAX_DIFF_LINES:,} more lines"
    yield ""
    if outcome.dropped_edit_count > 0:
        yield f"Edits left out because they change no published table: {outcome.dropped_edit_count}."
    if patch.mapping_error:
        yield f"The patch is for the imported stages, not for the dbt project: {patch.mapping_error}"
    command = ["git", "-C", str(patch.primary_edits[0].directory), "apply", str(files.patch_path.resolve())]
    yield f"Written to {files.patch_path}, for: {shlex.join(command)}"
    if files.backup_path:
        yield f"The earlier patch is now {files.backup_path}."


def _format_checks(outcome: RepairOutcome) -> Iterator[str]:
    for check in outcome.checks:
        if check.failure:
            yield f"FAIL  {check.description}: {' '.join(check.failure.split())[:MAX_FAILURE_LENGTH]}"
        else:
            yield f"pass  {check.description}{' (failed before the patch)' if check.failed_before else ''}"
    if outcome.uncompared_tables:
        yield f"Not checked, for lack of an expected table: the values of {', '.join(outcome.uncompared_tables)}."


def _format_changes(outcome: RepairOutcome) -> Iterator[str]:
    for change in outcome.table_changes:
        if change.is_changed:
            yield from _format_change(change)
    if names := [change.name for change in outcome.table_changes if not change.is_changed]:
        yield f"Unchanged: {', '.join(names)}."


def _format_change(change: TableChange) -> Iterator[str]:
    empty = TableVersion(row_count=0, columns=[], totals={}, unmatched_count=0, unmatched_rows=[])
    before = change.before or empty
    after = change.after or empty
    sizes = (
        f"{version.row_count:,} row{'' if version.row_count == 1 else 's'}" if version else "not produced"
        for version in (change.before, change.after)
    )
    yield f"{change.name}: {' -> '.join(sizes)}; {before.unmatched_count:,} removed, {after.unmatched_count:,} added"
    for label, version, other in (("removed", before, after), ("added", after, before)):
        if other.columns and (names := [name for name in version.columns if name not in other.columns]):
            yield f"  columns {label}: {', '.join(names)}"
    for name in before.totals | after.totals:
        old_total = before.totals.get(name, "none")
        new_total = after.totals.get(name, "none")
        yield f"  total of {name}: {old_total} {'(unchanged)' if old_total == new_total else f'-> {new_total}'}"
    for marker, version in (("-", before), ("+", after)):
        for row in version.unmatched_rows:
            yield f"  {marker} {', '.join(f'{name}={value}' for name, value in row.items())}"
        if version.unmatched_rows and (other_count := version.unmatched_count - len(version.unmatched_rows)):
            yield f"  {marker} ... and {other_count:,} more"


def _format_privacy_notes(outcome: RepairOutcome) -> Iterator[str]:
    if outcome.needed_columns:
        options = shlex.join(part for column in outcome.needed_columns for part in ("--allow-column", column))
        yield (
            f"The repair needs {', '.join(outcome.needed_columns)}, of which the agent saw only the name and type. "
            f"To let it see the values, pass {options}, or add it to `allow_columns` in pipeline.yaml."
        )
        yield "Once a stage reads a column, later repairs and tasks show its values, unless it is in `mask_columns`."
    elif outcome.withheld_columns and not outcome.is_verified:
        yield format_withheld_columns(outcome.withheld_columns)
        yield "If the repair needs one, pass --allow-column SOURCE.COLUMN, or add it to `allow_columns`."


def format_withheld_columns(columns: list[str]) -> str:
    suffix = f" and {len(columns) - MAX_LISTED_COLUMNS:,} more" if len(columns) > MAX_LISTED_COLUMNS else ""
    return f"Values withheld, because no stage reads them: {', '.join(columns[:MAX_LISTED_COLUMNS])}{suffix}."
