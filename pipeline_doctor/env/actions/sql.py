"""The action of the SQL engineering tasks."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH, Action, ActionResult
from pipeline_doctor.errors import ActionError

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState


class ExecuteSql(Action):
    """Runs SQLite statements, DDL and DML included, on the episode's database, with foreign keys enforced.

    If one fails, all are rolled back. SQL that writes becomes a stage; a SELECT shows up to 10 rows and adds none.
    Transactions, TEMP tables and pragmas must begin and end within one call.
    """

    families = ("sql",)

    action_type: Literal["execute_sql"] = "execute_sql"
    sql: str = Field(
        min_length=1, max_length=MAX_CODE_LENGTH, description="One statement, or several separated by semicolons."
    )

    def apply(self, state: EpisodeState) -> ActionResult:
        from pipeline_doctor.env.pipeline_run import PipelineRun
        from pipeline_doctor.table_versions import create_database_stage

        run = state.pipeline_run
        stage = create_database_stage(state.generate_stage_id(self.action_type), [run.stages[-1].id], self.sql)
        reply = state.run_new_stage(stage)
        # The row count of a database stage is the number of tables that it wrote to.
        if not reply.row_count:
            return ActionResult(state, reply.text or "The SQL changed nothing and gave no rows.", table=reply.table)
        read_errors = PipelineRun((*run.stages, stage), run.sources, run.runner).read_errors
        if new_errors := [error for name, error in read_errors.items() if name not in run.read_errors]:
            raise ActionError("\n".join(["Nothing changed. Every table and view must stay readable.", *new_errors]))
        next_state = state.append_stage(stage)
        description = next_state.pipeline_run.describe_change(stage.id, run)
        return ActionResult(next_state, "\n".join(filter(None, (reply.text, description))), table=reply.table)
