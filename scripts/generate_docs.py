"""Generates the documentation pages that derive from the code: `make docs`. A test fails when they are stale."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import get_args

from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.faults.registry import FaultFamily, get_fault_kinds
from pipeline_doctor.pipelines.builtin import load_library
from pipeline_doctor.pipelines.model import Pipeline
from pipeline_doctor.pipelines.parameters import sample_parameters, substitute_parameters
from pipeline_doctor.schemas import Grade, Observation
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import DIFFICULTIES, load_named_tasks
from pipeline_doctor.tasks.tiers import TierConfig

DOCS_DIRECTORY = Path(__file__).resolve().parents[1] / "docs"
GENERATED_NOTICE = "<!-- Written by `make docs`; edit the code that it comes from. -->"


def _format_table(headers: tuple[str, ...], rows: list[tuple[object, ...]]) -> str:
    lines = [headers, ("---",) * len(headers), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def _format_graph(pipeline: Pipeline) -> str:
    lines = [f"t_{name}[({name})]" for name in pipeline.sources]
    for stage in pipeline.stages:
        label = stage.id if stage.engine == PANDAS else f"{stage.id} · {stage.engine.upper()}"
        shape = f'[["{label}"]]' if stage.id in pipeline.outputs else f'("{label}")'
        lines.append(f"{' & '.join(f't_{name}' for name in stage.inputs)} --> t_{stage.id}{shape}")
    return "\n  ".join(["```mermaid\nflowchart LR", *lines]) + "\n```"


def generate_gallery() -> Iterator[str]:
    yield "# Gallery"
    yield "`pipeline-doctor tasks ID` shows any task as an agent sees it."
    yield "## Named tasks"
    rows = [
        (f"`{task.task_id}`", task.difficulty, task.max_steps, task.summary) for task in load_named_tasks().values()
    ]
    yield _format_table(("Id", "Difficulty", "Steps", "Scenario"), rows)
    yield "## Generated tasks"
    for task in (TaskLoader(salt="").get_task(f"train-{difficulty}-0") for difficulty in DIFFICULTIES):
        faults = ", ".join(f"`{fault.kind}` in `{fault.stage_id}`" for fault in task.faults)
        yield f"**{task.id}**, on {task.pipeline}. Faults: {faults or 'none'}.\n\n> {task.ticket}"
    yield "## Pipelines"
    yield "Cylinders are sources, and double-edged boxes are published. Figures in a description vary by seed."
    for template in load_library().values():
        pipeline = substitute_parameters(template, sample_parameters(template, Random(0)))
        yield f"### {pipeline.name} ({'test' if pipeline.held_out else 'validation'} split)"
        yield " ".join(pipeline.description.split())
        yield _format_graph(pipeline)
    yield "## Fault kinds"
    yield "`pandas` and `sql` kinds rewrite a stage; `drift` kinds change a source. Training never shows a † kind."
    for family in get_args(FaultFamily):
        kinds = [kind for kind in get_fault_kinds().values() if kind.family == family]
        yield f"### {family}"
        rows = [(f"`{kind.name}`" + (" †" if kind.held_out else ""), kind.target, kind.summary) for kind in kinds]
        yield _format_table(("Kind", "Target", "What goes wrong"), rows)


def generate_reference() -> Iterator[str]:
    yield "# Actions, observations, grades and tiers"
    yield (
        "An action is a flat JSON object with an `action_type`. An observation's `available_actions` lists those that "
        "its task takes. A malformed action, or code that fails, uses a step and sets `last_action_error`."
    )
    yield "## Actions"
    for name, action in ACTIONS.items():
        yield f"### `{name}`\n\n{action.get_description()}"
        fields = [(key, field) for key, field in action.model_fields.items() if key != "action_type"]
        rows = [(f"`{key}`", "yes" if field.is_required() else "", field.description or "") for key, field in fields]
        if rows:
            yield _format_table(("Field", "Required", "Meaning"), rows)
    for model in (Observation, Grade, TierConfig):
        yield f"## {model.__name__}"
        rows = [(f"`{key}`", field.description or "") for key, field in model.model_fields.items()]
        yield _format_table(("Field", "Meaning"), rows)


def render_pages() -> dict[Path, str]:
    generators = {"gallery.md": generate_gallery, "reference.md": generate_reference}
    return {
        DOCS_DIRECTORY / name: "\n\n".join([GENERATED_NOTICE, *generate()]) + "\n"
        for name, generate in generators.items()
    }


if __name__ == "__main__":
    for path, text in render_pages().items():
        path.write_text(text, encoding="utf-8")
