"""A task's documents as the agent sees them."""

from pipeline_doctor.env.actions import ACTIONS, get_action_types
from pipeline_doctor.graders.penalties import RUBRIC_DOCUMENT_TITLE
from pipeline_doctor.tasks.task import Task


def get_documents(task: Task) -> dict[str, str]:
    """Return title to text. If `task` has a cost budget, its rubric document also lists the cost of each action."""
    documents = dict(task.documents)
    if task.penalties.cost_budget is not None:
        documents[RUBRIC_DOCUMENT_TITLE] += _format_action_costs(task)
    return documents | _describe_stage_context(task)


def _describe_stage_context(task: Task) -> dict[str, str]:
    """Return documents on what stage code depends on besides its inputs: a frozen clock and helper modules."""
    documents = {}
    if times := sorted({stage.as_of.isoformat(sep=" ") for stage in task.stages if stage.as_of}):
        documents["Clock"] = f"The clock that stages read is frozen at {', '.join(times)} (UTC)."
    if modules := {path: source for stage in task.stages for path, source in stage.modules.items()}:
        listings = (f"`{path}`:\n```python\n{source.strip()}\n```" for path, source in modules.items())
        documents["Helper modules"] = "\n".join(["Stages import these modules. They are read-only.", *listings])
    return documents


def _format_action_costs(task: Task) -> str:
    action_types_by_cost: dict[float, list[str]] = {}
    for action_type in get_action_types(task.family):
        if (cost := ACTIONS[action_type].cost) and ACTIONS[action_type].is_offered(task):
            action_types_by_cost.setdefault(cost, []).append(action_type)
    lines = (f"\nCost {cost:g}: {', '.join(names)}." for cost, names in sorted(action_types_by_cost.items()))
    return "".join(lines) + " Other actions cost 0."
