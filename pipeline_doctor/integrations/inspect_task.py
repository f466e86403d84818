"""Evaluation with Inspect AI: `inspect eval pipeline_doctor/repair --model ...`.

Episodes run in threads, so that a slow stage never blocks Inspect's event loop.
"""

from pathlib import Path
from typing import Any

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams
from inspect_ai.util import StoreModel, registry_info
from pydantic import Field

from pipeline_doctor.baseline.prompts import build_reminder, build_system_prompt
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.integrations.rollout import Rollout
from pipeline_doctor.integrations.selection import select_task_ids
from pipeline_doctor.schemas import Feedback, Grade
from pipeline_doctor.tasks.cache import TaskLoader
from pipeline_doctor.tasks.catalog import TASK_VERSION
from pipeline_doctor.tasks.custom_tiers import CustomTiers, dump_custom_tiers

__all__ = ["repair"]


class Progress(StoreModel):
    """Episode state in the sample's store. The class name and field names are keys in Inspect's logs."""

    max_steps: int = 0
    calls: list[tuple[str, dict[str, Any]]] = Field(default_factory=list)
    grade: Grade | None = None
    """Set once the episode has ended."""


@solver
def open_episode(pipelines: list[str], tiers: CustomTiers = None) -> Solver:
    """Set a sample's prompt and tools, for any solver that follows."""
    task_loader = TaskLoader(pipelines, tiers=tiers)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        rollout = await to_thread.run_sync(_start_rollout, task_loader, state)
        progress = state.store_as(Progress)
        progress.max_steps = rollout.max_steps
        state.messages = [
            ChatMessageSystem(content=build_system_prompt(rollout.action_types, with_tools=True)),
            ChatMessageUser(content=rollout.initial_prompt),
        ]
        state.tools = [_build_tool(name, rollout, progress) for name in rollout.action_types]
        return state

    return solve


@solver(name="play")
def run_episode() -> Solver:
    """Generate at most `max_steps` turns, so that the episode ends even if the model never calls a tool."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        progress = state.store_as(Progress)
        for _ in range(progress.max_steps):
            state = await generate(state, tool_calls="single")
            if progress.grade or state.completed or state.output.stop_reason == "model_length":
                break
            if not state.output.message.tool_calls:
                state.messages.append(ChatMessageUser(content=build_reminder(with_tools=True)))
        return state

    return solve


@scorer(name="graded", metrics={"score": [mean(), stderr()], "solved": [mean(), stderr()]})
def score_episode(pipelines: list[str], tiers: CustomTiers = None) -> Scorer:
    """Score with the episode's grade. An unfinished episode, such as one at a token limit, is replayed and graded."""
    task_loader = TaskLoader(pipelines, tiers=tiers)

    async def score(state: TaskState, target: Target) -> Score:
        progress = state.store_as(Progress)
        grade = progress.grade or await to_thread.run_sync(_replay_and_grade, task_loader, state, progress.calls)
        return Score(value={"score": grade.score, "solved": float(grade.solved)}, metadata=grade.model_dump())

    return score


# Inspect adds the package's name itself, except in an editable install of a distribution with a different name.
@task(name="repair" if "/" in registry_info(score_episode).name else "pipeline_doctor/repair")
def repair(
    split: str = "test",
    difficulty: str | None = None,
    n: int = 100,
    tasks: str | list[str] | None = None,
    seed: int = 0,
    feedback: Feedback | None = None,
    pipelines: str | list[str] | None = None,
    tiers: CustomTiers = None,
) -> Task:
    """Repair data pipelines.

    Args:
        split: train, validation, test, or the name of one of `pipelines`.
        difficulty: The name of a tier. The default cycles through easy, medium, hard and expert.
        n: How many of the split's tasks.
        tasks: Task ids to play instead of a split.
        seed: The seed of every task.
        feedback: live or final. The default is each task's own.
        pipelines: Custom pipeline directories.
        tiers: Custom tiers by name, or the path of a YAML file of them.
    """
    # Inspect may change the working directory before it runs a sample.
    directories = [
        str(Path(path).resolve()) for path in ([pipelines] if isinstance(pipelines, str) else pipelines or ())
    ]
    task_loader = TaskLoader(directories, tiers=tiers)
    custom_tiers = dump_custom_tiers(
        task_loader.tiers
    )  # Inspect logs these, and passes them to a scorer that it rebuilds.
    task_ids = select_task_ids(
        split=split,
        difficulty=difficulty,
        task_count=n,
        listed_ids=tasks,
        custom_pipeline_names=task_loader.custom_providers,
        tier_names=task_loader.tiers,
    )
    samples = [
        Sample(task_id, id=task_id, metadata={"task_id": task_id, "seed": seed, "feedback": feedback})
        for task_id in task_ids
    ]
    return Task(
        samples,
        setup=open_episode(directories, custom_tiers),
        solver=run_episode(),
        scorer=score_episode(directories, custom_tiers),
        version=TASK_VERSION,
    )


def _start_rollout(task_loader: TaskLoader, state: TaskState) -> Rollout:
    return Rollout(task_loader, state.metadata["task_id"], state.metadata["seed"], state.metadata["feedback"])


def _replay_and_grade(task_loader: TaskLoader, state: TaskState, calls: list[tuple[str, dict[str, Any]]]) -> Grade:
    rollout = _start_rollout(task_loader, state)
    for name, arguments in calls:
        rollout.apply_action(name, arguments)
    return rollout.grade_episode()


def _build_tool(name: str, rollout: Rollout, progress: Progress) -> Tool:
    # Inspect passes arguments through unconverted only to a parameter with exactly this name and type.
    async def execute(**kwargs: Any) -> str:
        result_text = await to_thread.run_sync(rollout.apply_action, name, kwargs)
        progress.calls = [*progress.calls, (name, kwargs)]
        if rollout.done:
            progress.grade = await to_thread.run_sync(rollout.grade_episode)
        return result_text

    action = ACTIONS[name]
    # The episode limits the length of its results, and Inspect's limit would truncate them differently.
    return ToolDef(
        execute, name, action.get_description(), ToolParams(**action.get_parameter_schema()), max_output=0
    ).as_tool()
