"""Benchmark inputs derived from a task: its bare run time B, and actions that miss every cache."""

import secrets
from itertools import count
from typing import Any

from benchmarks.bare import run_bare
from benchmarks.timing import measure_median_seconds
from pipeline_doctor.engines.columns import deserialize_frame
from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Batch, Stage, replace_stage_code
from pipeline_doctor.tasks.task import Task

_submission_counter = count()


def draw_task_index() -> int:
    """Return a random index, so that a benchmark does not measure only the tasks that the code was tuned on."""
    return secrets.randbelow(10**9)


def read_visible_batch(task: Task) -> Batch:
    return {name: deserialize_frame(source.data) for name, source in task.visible_tables.items()}


def get_repaired_stages(task: Task) -> tuple[Stage, ...]:
    code_by_stage_id = {action["stage_id"]: action["fixed_code"] for action in task.reference_actions}
    return replace_stage_code(task.stages, code_by_stage_id)


def measure_bare_seconds(task: Task) -> float:
    """Return B for a repair task. It runs the repaired stages, because faulty ones may raise."""
    return measure_median_seconds(run_bare, get_repaired_stages(task), read_visible_batch(task))


def build_resubmit_action(stage: Stage) -> dict[str, Any]:
    """Return a `submit_fix` of the code of `stage` plus a unique comment, which prevents a cache hit."""
    comment = f"{get_engine(stage.engine).dialect.comment_prefix} {next(_submission_counter)}"
    return {"action_type": "submit_fix", "stage_id": stage.id, "fixed_code": f"{stage.code}\n{comment}\n"}
