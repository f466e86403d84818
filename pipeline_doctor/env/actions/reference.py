"""The action that checks the current code against a task's reference run."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.env.actions.base import MAX_NAME_LENGTH, Action, ActionResult
from pipeline_doctor.errors import ActionError

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState
    from pipeline_doctor.tasks.task import Task


class CompareReference(Action):
    """Runs the current code on the reference run's sources and shows the differences. Needs a reference run."""

    cost = 0.5

    action_type: Literal["compare_reference"] = "compare_reference"
    table: str | None = Field(
        None, max_length=MAX_NAME_LENGTH, description="One published table, for more of its differing rows."
    )

    @classmethod
    def is_offered(cls, task: Task) -> bool:
        return task.evidence.kind != "rules"

    def apply(self, state: EpisodeState) -> ActionResult:
        from pipeline_doctor.env.reference_comparison import compare_with_reference
        from pipeline_doctor.tasks.evidence.model import ReferenceEvidence

        task = state.task
        if not isinstance(task.evidence, ReferenceEvidence):
            raise ActionError("This task has no reference run. Check the code against the documents and the data.")
        names = tuple(task.evidence.published_tables)
        if self.table is not None and self.table not in names:
            raise ActionError(
                f"{self.table!r} is not a published table of the reference run. Choose from: {', '.join(names)}."
            )
        table_names = names if self.table is None else (self.table,)
        return ActionResult(state, compare_with_reference(state.pipeline_run, task.evidence, table_names))
