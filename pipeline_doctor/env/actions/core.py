"""The actions that every task offers."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.engines.registry import STAGE_ENGINES, get_engine
from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH, MAX_NAME_LENGTH, Action, ActionResult
from pipeline_doctor.errors import ActionError
from pipeline_doctor.schemas import Comment

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState

MAX_COMMENT_LENGTH = 4_000
MAX_EDIT_LENGTH = 20_000


class SubmitFix(Action):
    """Replaces a stage's code and reruns it and its downstream stages.

    A pandas stage gets its first input as `df`, every input under its own name, `pd` and `np`, and assigns a
    DataFrame to `result`. A SQL stage is one SQLite query; its first input is `data`, and every input is also
    available under its own name.
    """

    cost = 2.0

    action_type: Literal["submit_fix"] = "submit_fix"
    stage_id: str = Field(max_length=MAX_NAME_LENGTH, description="The stage to change.")
    fixed_code: str = Field(max_length=MAX_CODE_LENGTH, description="The complete new code, for the stage's engine.")

    def apply(self, state: EpisodeState) -> ActionResult:
        stage = replace(state.pipeline_run.get_stage(self.stage_id), code=self.fixed_code)
        next_state = state.replace_stage(stage)
        run = next_state.pipeline_run
        message = run.describe_change(stage.id, state.pipeline_run)
        return ActionResult(next_state, message, failed=run.has_raised(stage.id))


class EditStage(Action):
    """Replaces one unique occurrence of `old_text` in a stage's code, then acts as submit_fix."""

    cost = SubmitFix.cost

    action_type: Literal["edit_stage"] = "edit_stage"
    stage_id: str = Field(max_length=MAX_NAME_LENGTH, description="The stage to change.")
    old_text: str = Field(min_length=1, max_length=MAX_EDIT_LENGTH, description="Exact text that occurs once.")
    new_text: str = Field(max_length=MAX_EDIT_LENGTH, description="Its replacement, which may be empty.")

    def apply(self, state: EpisodeState) -> ActionResult:
        code = state.pipeline_run.get_stage(self.stage_id).code
        start = code.find(self.old_text)
        if start < 0:
            raise ActionError(
                f"Nothing changed: old_text does not occur in {self.stage_id}. It must match exactly, including "
                "whitespace. read_stages shows the current code."
            )
        if code.find(self.old_text, start + 1) >= 0:  # Unlike `str.count`, this finds overlapping occurrences.
            raise ActionError(
                f"Nothing changed: old_text occurs more than once in {self.stage_id}. Include more surrounding text."
            )
        fixed_code = code.replace(self.old_text, self.new_text)
        if len(fixed_code) > MAX_CODE_LENGTH:
            raise ActionError(f"Nothing changed: the code would exceed {MAX_CODE_LENGTH:,} characters.")
        return SubmitFix(stage_id=self.stage_id, fixed_code=fixed_code).apply(state)


class InspectData(Action):
    """Shows sample rows and a profile of a source or of a stage's output, even one that violates its contract."""

    cost = 0.5

    action_type: Literal["inspect_data"] = "inspect_data"
    stage_id: str = Field(max_length=MAX_NAME_LENGTH, description="A stage, a source or a table.")
    column: str | None = Field(
        None, max_length=MAX_NAME_LENGTH, description="One column, for its values in more detail."
    )

    def apply(self, state: EpisodeState) -> ActionResult:
        run = state.pipeline_run
        node = run.get_node(self.stage_id)
        column = self.column and run.resolve_name(self.column, run.runner.get_result(node).dtypes)
        reply = run.runner.inspect_table(node, column)
        if reply.error:
            raise ActionError(f"Cannot inspect {self.stage_id}: {reply.error}")
        return ActionResult(state, f"{self.stage_id}: {reply.text}", table=reply.table)


class Query(Action):
    """Runs read-only code over the sources and stage outputs, each under its own name.

    Shows its printed output, and `result` if it is assigned.
    """

    cost = 0.5

    action_type: Literal["query"] = "query"
    engine: Literal[*STAGE_ENGINES] = Field(  # type: ignore[valid-type]
        description=" or ".join(f'"{name}"' for name in STAGE_ENGINES) + "."
    )
    code: str = Field(max_length=MAX_CODE_LENGTH, description="Python with `pd` and `np`, or one SQLite query.")

    def apply(self, state: EpisodeState) -> ActionResult:
        run = state.pipeline_run
        database_engine = get_engine(self.engine).database_engine
        if run.database_node and database_engine:
            run.require_output(run.stages[-1].id)
            reply = run.runner.run_query(database_engine, self.code, {"database": run.database_node})
        else:
            reply = run.runner.run_query(self.engine, self.code, run.nodes)
        message = "\n".join(filter(None, (reply.printed.rstrip(), reply.text, reply.error)))
        if reply.error:
            raise ActionError(message)
        return ActionResult(state, message or "The code printed nothing and set no `result`.", table=reply.table)


class AddComment(Action):
    """Records a diagnosis. Naming a faulty stage before repairing it earns a small bonus on an unsolved task."""

    action_type: Literal["add_comment"] = "add_comment"
    comment: str = Field(max_length=MAX_COMMENT_LENGTH, description="What is wrong, and the evidence.")
    stage_id: str | None = Field(None, max_length=MAX_NAME_LENGTH, description="The stage that the comment is about.")

    def apply(self, state: EpisodeState) -> ActionResult:
        if self.stage_id is not None and self.stage_id not in state.pipeline_run.stage_results:
            state.pipeline_run.get_node(self.stage_id)
        comment = Comment(step=state.step_count, stage_id=self.stage_id, comment=self.comment)
        return ActionResult(replace(state, comments=(*state.comments, comment)), "Comment recorded.")


class Finish(Action):
    """Ends the episode and grades it."""

    action_type: Literal["finish"] = "finish"

    def apply(self, state: EpisodeState) -> ActionResult:
        return ActionResult(replace(state, end_reason="finished"), "Finished.")


class Skip(Action):
    """Abandons the episode, for a score of 0."""

    action_type: Literal["skip"] = "skip"

    def apply(self, state: EpisodeState) -> ActionResult:
        return ActionResult(replace(state, end_reason="skipped"), "Abandoned.")
