"""Convert the text of a form to an action, and reject the mistakes that would waste a step."""

import json
from collections.abc import Mapping
from typing import Any

from pipeline_doctor.demo.history import get_stage_code
from pipeline_doctor.env.actions import ACTIONS, parse_action
from pipeline_doctor.errors import ActionError
from pipeline_doctor.schemas import MAX_SHOWN_COLUMNS, Observation

TABLE_FIELDS = {"table", "left", "right", "stage_ids", "inputs"}
COLUMN_FIELDS = {"column", "old_name", "source_column", "other_column", "subset"}
NAME_LIST_FIELDS = {"subset", "inputs", "stage_ids", "on"}
NEW_NAME_FIELDS = {("add_derived_column", "column"), ("add_stage", "table")}
"""Action types and fields whose value need not exist yet."""

type JsonSchema = dict[str, Any]


def get_variants(schema: JsonSchema) -> list[JsonSchema]:
    return [variant for variant in schema.get("anyOf", [schema]) if variant.get("type") != "null"]


def get_types(schema: JsonSchema) -> set[str | None]:
    return {variant.get("type") for variant in get_variants(schema)}


def list_columns(observation: Observation, table_name: str | None) -> list[str]:
    """Return the columns of the latest version of `table_name`, or of all tables if it is None."""
    latest_stages = {stage.table: stage.stage_id for stage in observation.pipeline_stages if stage.table}
    names = [latest_stages.get(table_name, table_name)] if table_name else latest_stages.values() or observation.tables
    summaries = [observation.tables[name] for name in names if name in observation.tables]
    return list(dict.fromkeys(column for summary in summaries for column in summary.columns))


def build_action(observation: Observation, action_type: str, texts: Mapping[str, str]) -> dict[str, Any]:
    """Return the action whose fields were typed as `texts`. Raise `ActionError` if it is certain to fail."""
    schemas = ACTIONS[action_type].get_parameter_schema()["properties"]
    action = {"action_type": action_type} | {
        name: _parse_text(name, text, schemas[name])
        for name, text in texts.items()
        if name in schemas and (text or name == "new_text")  # An empty replacement deletes text.
    }
    parse_action(action, observation.available_actions)
    _check_names(observation, action)
    code = get_stage_code(observation).get(action.get("stage_id", ""), "")
    if action.get("fixed_code") == code:
        raise ActionError("The code is unchanged.")
    if "old_text" in action and (count := code.count(action["old_text"])) != 1:
        raise ActionError(f"The old text must occur once in the stage's code, but occurs {count} times.")
    return action


def _parse_text(name: str, text: str, schema: JsonSchema) -> Any:
    types = get_types(schema)
    if types == {"string"}:
        return text
    if name in NAME_LIST_FIELDS and not text.lstrip().startswith(("[", "{")):
        return [part.strip() for part in text.split(",") if part.strip()]
    try:
        return json.loads(text, parse_constant=str)
    except ValueError, RecursionError:
        return [text] if types == {"array"} else text


def _check_names(observation: Observation, action: dict[str, Any]) -> None:
    table_name = action.get("stage_id") or action.get("table")
    columns = list_columns(observation, table_name)
    table_names = {*observation.tables, *observation.stage_statuses, *observation.outputs}
    table_names |= {stage.table for stage in observation.pipeline_stages if stage.table}
    for field, value in action.items():
        if (action["action_type"], field) in NEW_NAME_FIELDS:
            continue
        for name in value if isinstance(value, list) else [value]:
            if field in TABLE_FIELDS and name not in table_names:
                raise ActionError(f"There is no table {name!r}.")
            # An observation lists no columns of a failed stage, and only the first ones of a wide table.
            if field in COLUMN_FIELDS and 0 < len(columns) < MAX_SHOWN_COLUMNS and name not in columns:
                raise ActionError(f"{table_name or 'The data'} has no column {name!r}.")
