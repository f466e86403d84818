"""Table operations that can read several tables and create a new one."""

import re
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH, Action, ActionResult
from pipeline_doctor.env.actions.fields import Name, NameList, NewTableName
from pipeline_doctor.env.actions.operation import TABLE_FAMILIES, append_table_stage, get_table_schema
from pipeline_doctor.errors import ActionError

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState

FUTURE_IMPORTS_PATTERN = re.compile(r"\A(?:(?s:.*)^from __future__ import [\w, ]+(?:#.*)?\r?\n)?", re.MULTILINE)
LINE_NUMBER_PATTERN = re.compile(r"(?<=Line )\d+(?=: )")


class JoinTables(Action):
    """Joins the current versions of two tables. Later operations on them do not affect the output.

    The key keeps its left name, null keys match nothing, and other clashing names from the right get `_right`.
    """

    families = TABLE_FAMILIES
    cost = 2.0

    action_type: Literal["join_tables"] = "join_tables"
    left: Name = Field(description="The left table.")
    right: Name = Field(description="The right table.")
    on: Name | NameList | dict[Literal["left", "right"], Name] = Field(
        description='A column or columns of both tables, or {"left": column, "right": column}.'
    )
    how: Literal["inner", "left", "right", "outer"] = Field(
        "inner", description="inner (the default), left, right or outer."
    )
    output: NewTableName = Field(description="The table to create or replace.")

    def apply(self, state: EpisodeState) -> ActionResult:
        left = get_table_schema(state, self.left)
        right = get_table_schema(state, self.right)
        key_pairs = self._get_key_pairs()
        for left_key, right_key in key_pairs.items():
            if left.get_kind(left_key) != right.get_kind(right_key):
                raise ActionError(
                    f"The keys cannot match: {left_key!r} is {left.dtypes[left_key]} in {left.name}, and "
                    f"{right_key!r} is {right.dtypes[right_key]} in {right.name}. Cast one of them first."
                )
        renames = {right_key: left_key for left_key, right_key in key_pairs.items() if left_key != right_key}
        renames |= {left_key: f"{left_key}_right" for left_key in renames.values() if left_key in right.dtypes}
        lines = [
            f"keys = {list(key_pairs)!r}",
            f"right = {right.stage_id}",
            *left.generate_flattening("df"),
            *right.generate_flattening("right"),
            *([f"right = right.rename(columns={renames!r})"] if renames else []),
            "keyed = right[keys].notna().all(axis='columns')",
            f"result = df.merge(right[keyed], on=keys, how={self.how!r}, suffixes=('', '_right'))",
        ]
        if self.how in ("right", "outer"):
            lines += [
                "unkeyed = right[~keyed].rename(columns={name: f'{name}_right' for name in df if name not in keys})",
                "result = pd.concat([result, unkeyed], ignore_index=True)",
            ]
        return append_table_stage(
            state,
            action_type=self.action_type,
            table_name=self.output,
            inputs=[left.stage_id, right.stage_id],
            code="\n".join(lines) + "\n",
            error_hint="Check `on`, and use rename_column on a column whose name would clash.",
        )

    def _get_key_pairs(self) -> dict[str, str]:
        """Return left column to right column."""
        if not isinstance(self.on, dict):
            return {name: name for name in ([self.on] if isinstance(self.on, str) else self.on)}
        if len(self.on) != 2:
            raise ActionError('As an object, `on` needs both "left" and "right".')
        return {self.on["left"]: self.on["right"]}


class AddStage(Action):
    """Appends a stage of your own pandas code, whose `result` becomes a table's next version, or a new table.

    The code gets its first input as `df`, every input under the name given here, `pd` and `np`.
    """

    families = TABLE_FAMILIES
    cost = 2.0

    action_type: Literal["add_stage"] = "add_stage"
    code: str = Field(max_length=MAX_CODE_LENGTH, description="Python that assigns a DataFrame to `result`.")
    table: NewTableName | None = Field(
        None, description="The table to change or create. Optional if there is only one."
    )
    inputs: NameList | None = Field(
        None, description="Tables, stages or sources to read. The default is that table, or for a new one all tables."
    )

    def apply(self, state: EpisodeState) -> ActionResult:
        run = state.pipeline_run
        table_name = self.table or get_table_schema(state, None).name
        input_names = self.inputs or ([table_name] if table_name in run.table_nodes else list(run.table_nodes))
        input_ids = {
            name: name if name in run.stage_nodes else get_table_schema(state, name).stage_id for name in input_names
        }
        alias_lines = [f"{name} = {stage_id}\n" for name, stage_id in input_ids.items() if name != stage_id]
        header = FUTURE_IMPORTS_PATTERN.findall(self.code)[0]

        def restore_line_number(match: re.Match[str]) -> str:
            line_number = int(match[0])
            return str(line_number - len(alias_lines) if line_number > header.count("\n") else line_number)

        try:
            return append_table_stage(
                state,
                action_type=self.action_type,
                table_name=table_name,
                inputs=list(input_ids.values()),
                code="".join([header, *alias_lines, self.code.removeprefix(header)]),
            )
        except ActionError as error:
            # No stage was appended, so the line number must refer to `self.code`, which has no alias lines.
            raise ActionError(LINE_NUMBER_PATTERN.sub(restore_line_number, str(error), count=1)) from None
