"""Format an episode as the `[START]`, `[STEP]` and `[END]` lines that OpenEnv competitions parse."""

import json

from pipeline_doctor.baseline.records import EpisodeResult
from pipeline_doctor.baseline.report_format import escape_control_characters

MAX_FIELD_LENGTH = 200


def format_log_lines(result: EpisodeResult, model_name: str) -> list[str]:
    """Return the lines for `result`. An unscored episode has none, because the format requires a score."""
    outcome = result.outcome
    steps = result.transcript.steps
    if outcome.score is None:
        return []
    lines = [f"[START] task={_escape_field(outcome.task_id)} env=pipeline-doctor model={_escape_field(model_name)}"]
    for step_number, step in enumerate(steps, 1):
        action = _escape_field(json.dumps(step.action, separators=(",", ":")))
        error = _escape_field(step.result) if step.error else "null"
        done = json.dumps(step.done)
        lines.append(f"[STEP] step={step_number} action={action} reward={step.reward:z.2f} done={done} error={error}")
    rewards = ",".join(f"{step.reward:z.2f}" for step in steps)
    success = json.dumps(outcome.solved)
    lines.append(f"[END] success={success} steps={len(steps)} score={outcome.score:.3f} rewards={rewards}")
    return lines


def _escape_field(text: str) -> str:
    """Truncate `text` and escape line breaks and `=`, so that it cannot be parsed as another line or field."""
    return escape_control_characters(text[:MAX_FIELD_LENGTH]).replace("=", "\\u003d")
