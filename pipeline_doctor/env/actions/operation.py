"""The base class of table operations. Each operation generates a pandas stage and appends it to the pipeline."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from pipeline_doctor.engines.registry import PANDAS
from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH, Action, ActionResult
from pipeline_doctor.env.actions.fields import Name
from pipeline_doctor.env.actions.table_schema import TableSchema
from pipeline_doctor.errors import ActionError

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState

TABLE_FAMILIES = ("incident", "quality", "clean")
STAGE_ERROR_PATTERN = re.compile(r"Line \d+: \w+: (.*)")


class TableOperation(Action):
    """Base class of the actions that produce the next version of one table."""

    families = TABLE_FAMILIES
    cost = 1.0

    table: Name | None = Field(None, description="The table. Optional if there is only one.")

    def generate_code(self, table: TableSchema) -> list[str]:
        """Return lines that modify `df`, or whose last line assigns `result`."""
        raise NotImplementedError

    def get_error_hint(self) -> str:
        """Return the text that the agent is shown if the generated code raises."""
        return "Give the column the right type first, with cast_type and, for numbers held as text, its `strip_chars`."

    def apply(self, state: EpisodeState) -> ActionResult:
        table = get_table_schema(state, self.table)
        lines = [*table.generate_flattening("df"), *self.generate_code(table)]
        if not lines[-1].startswith("result ="):
            lines.append("result = df")
        return append_table_stage(
            state,
            action_type=self.action_type,
            table_name=table.name,
            inputs=[table.stage_id],
            code="\n".join(lines) + "\n",
            error_hint=self.get_error_hint(),
        )


def get_table_schema(state: EpisodeState, name: str | None) -> TableSchema:
    """Return the latest version of the table `name`, which may be None if there is only one table."""
    run = state.pipeline_run
    latest_ids = {stage.table: stage.stage_id for stage in run.stage_definitions if stage.table}
    if name is None and len(latest_ids) == 1:
        (name,) = latest_ids
    if name not in latest_ids:
        _reject_stage_or_source(state, name)
        reason = "Give `table`" if name is None else f"There is no table {name!r}"
        raise ActionError(f"{reason}. The tables are: {', '.join(latest_ids)}.")
    stage_id = latest_ids[name]
    run.require_output(stage_id)
    reply = run.replies[stage_id]
    return TableSchema(name=name, stage_id=stage_id, dtypes=reply.dtypes, needs_flattening=reply.reshaped)


def append_table_stage(
    state: EpisodeState,
    *,
    action_type: str,
    table_name: str,
    inputs: Sequence[str],
    code: str,
    error_hint: str | None = None,
) -> ActionResult:
    """Append a pandas stage whose output is the next version of `table_name`.

    Pass `error_hint` for generated code: if the code raises, the hint replaces the line number and source line.
    """
    from pipeline_doctor.table_versions import TableVersionStage

    _reject_stage_or_source(state, table_name)
    if len(code) > MAX_CODE_LENGTH:
        raise ActionError(f"The stage would be over the limit of {MAX_CODE_LENGTH:,} characters.")
    stage_id = state.generate_stage_id(action_type)
    if stage_id == table_name:
        stage_id += "_"
    stage = TableVersionStage(
        id=stage_id, engine=PANDAS, inputs=tuple(dict.fromkeys(inputs)), code=code, table=table_name
    )
    try:
        next_state = state.append_stage(stage)
    except ActionError as error:
        if error_hint is None or not (match := STAGE_ERROR_PATTERN.search(str(error))):
            raise
        reason = match[1].partition(" You might want to try")[0].rstrip(".")
        raise ActionError(f"Nothing changed: {reason}. {error_hint}") from None
    return ActionResult(next_state, next_state.pipeline_run.describe_change(stage_id, state.pipeline_run))


def _reject_stage_or_source(state: EpisodeState, name: str | None) -> None:
    """Raise `ActionError`, naming the table to use, if `name` is a stage id or a source name."""
    stages = state.pipeline_run.stage_definitions
    matches = [stage for stage in stages if stage.stage_id == name]
    matches += [stage for stage in stages if name in stage.inputs]
    if matches:
        raise ActionError(
            f"{name} is a stage or source, and operations work on tables. Use {matches[0].table!r}, its latest version."
        )
