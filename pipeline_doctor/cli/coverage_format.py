"""Formats the report of `check` for a terminal."""

import textwrap

from pipeline_doctor.cli.disclosure_format import format_disclosure
from pipeline_doctor.pipelines.model import escape_unprintable
from pipeline_doctor.tasks.custom.fault_coverage import CoverageReport

LINE_WIDTH = 100
CONSTANT_TABLE_NOTE = (
    "its table is the same in different batches, so literal rows would pass: a fault that changes no other published "
    "table is refused"
)


def format_coverage_report(report: CoverageReport) -> str:
    lines = [f"Pipeline {report.pipeline}. The agent's evidence is {report.evidence}.", "", "Sources"]
    lines += [f"  {name}: {slicing}" for name, slicing in report.sources.items()]
    if report.links:
        lines += ["", "Links", *(f"  {link}" for link in report.links)]
    lines += ["", "Sent to a model"]
    lines += [line for text, indent in format_disclosure(report.sent_to_model) for line in _wrap_text(text, indent)]
    lines += ["", "Stages"]
    for stage in report.stages:
        lines.append(f"  {stage.stage_id}: {stage.reason or _format_kind_count(len({*stage.loud, *stage.silent}))}")
        for label, kinds in (("loud", stage.loud), ("silent", stage.silent), ("not admitted", stage.not_admitted)):
            lines += _wrap_text(f"{label}: {', '.join(kinds)}", 4) if kinds else []
        for kind, reason in stage.unfair.items():
            lines += _wrap_text(f"{kind} is refused: {reason}", 4)
        if stage.is_constant:
            lines += _wrap_text(CONSTANT_TABLE_NOTE, 4)
    lines += ["", f"Tasks, from {_format_kind_count(len(report.kinds))}"]
    for tier in report.tiers:
        id_pattern = f"{report.pipeline}-{tier.difficulty}-<index>"
        summary = f"up to {tier.tasks:,} sets of faults, as {id_pattern}" if tier.tasks else f"none: {tier.reason}"
        lines += _wrap_text(f"{tier.difficulty}: {summary}", 2)
    if any(tier.tasks for tier in report.tiers):
        lines += ["", textwrap.fill(report.counting, LINE_WIDTH)]
    return escape_unprintable("\n".join(lines))


def _format_kind_count(count: int) -> str:
    return f"{count} kind{'' if count == 1 else 's'} of fault"


def _wrap_text(text: str, indent: int) -> list[str]:
    return textwrap.wrap(
        text, LINE_WIDTH, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2), break_on_hyphens=False
    )
