"""Formats the diagnostics that `run` writes to standard error."""

from collections.abc import Iterator

from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.tasks.custom.execution import PipelineExecution


def format_warnings(pipeline: Pipeline, execution: PipelineExecution) -> Iterator[str]:
    """Yield a message for each source, empty source, stage that printed, contract violation and skipped stage."""
    for description in execution.file_descriptions:
        yield f"Read {description}"
    for name in execution.empty_sources:
        yield f"Warning: source {name} ({pipeline.sources[name].path}) has no rows"
    for stage_id, stage in execution.stages.items():
        label = _format_stage_label(pipeline, stage_id)
        if stage.stdout.strip():
            yield f"Printed by {label}:\n{stage.stdout.rstrip()}"
        for violation in stage.contract_violations:
            yield f"Warning: {label} breaks its contract: {violation}"
        if stage.is_skipped:
            yield f"Skipped {label}: {stage.error}"


def format_errors(pipeline: Pipeline, execution: PipelineExecution) -> Iterator[str]:
    """Yield a message for each stage that ran and failed."""
    for stage_id, stage in execution.stages.items():
        if stage.error and not stage.is_skipped:
            yield f"Error: {_format_stage_label(pipeline, stage_id)} failed. {stage.error}"


def _format_stage_label(pipeline: Pipeline, stage_id: str) -> str:
    return f"stage {stage_id} ({pipeline.stage_paths[stage_id]})"
