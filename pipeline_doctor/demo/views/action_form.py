"""Render a form for any action, from the action's JSON schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from htpy import Element, Node, button, datalist, details, div, form, label, option, p, span, summary, textarea
from htpy import input as input_field

from pipeline_doctor.demo.action_input import (
    COLUMN_FIELDS,
    NAME_LIST_FIELDS,
    TABLE_FIELDS,
    JsonSchema,
    get_types,
    get_variants,
    list_columns,
)
from pipeline_doctor.demo.address import format_query
from pipeline_doctor.demo.history import EpisodeHistory, get_stage_code
from pipeline_doctor.demo.views.components import ENLARGE_BUTTON, render_notice, render_select
from pipeline_doctor.demo.views.editor import render_editor
from pipeline_doctor.demo.views.graph import list_table_names
from pipeline_doctor.demo.views.progress import render_step_result
from pipeline_doctor.demo.views.task_context import render_columns, render_inline_code, render_stage_errors
from pipeline_doctor.engines.registry import PANDAS, SQL, get_engine
from pipeline_doctor.env.actions import ACTIONS
from pipeline_doctor.env.actions.base import MAX_CODE_LENGTH

TAB_LABELS = {
    "execute_sql": "SQL",
    "submit_fix": "Fix",
    "inspect_data": "Inspect",
    "query": "Query",
    "search": "Search",
    "compare_reference": "Compare",
    "add_comment": "Comment",
}
SUBMIT_LABELS = {"query": "Run query", "execute_sql": "Run", "add_stage": "Run"}
STAGE_ACTION_TYPES = ("submit_fix", "edit_stage")
MAX_SINGLE_LINE_LENGTH = 1000
PREVIEW_ROW_COUNT = 10


@dataclass(frozen=True, kw_only=True)
class ActionForm:
    history: EpisodeHistory
    query: Mapping[str, str]
    """The page's query parameters. `action` and `engine` select the form."""
    table_name: str
    """The selected stage or table."""
    draft_prefix: str
    token: str
    error_message: str

    @property
    def tabs(self) -> dict[str, list[str]]:
        """The action types of each tab, by label."""
        observation = self.history.observation
        names = [name for name in observation.available_actions if name in ACTIONS and name != "finish"]
        tabs = {tab_label: [name] for name, tab_label in TAB_LABELS.items() if name in names}
        others = sorted((name for name in names if name not in TAB_LABELS), key=lambda name: name == "skip")
        has_operations = any(stage.table for stage in observation.pipeline_stages)
        return {"Operate": others} | tabs if has_operations else tabs | {"More": others}

    @property
    def action_type(self) -> str:
        """The selected action. A source has no code, so it is inspected instead of edited."""
        names = [name for tab_names in self.tabs.values() for name in tab_names]
        name = self.query["action"] if self.query.get("action") in names else names[0]
        is_stage = self.table_name in self.history.stage_code
        return "inspect_data" if name in STAGE_ACTION_TYPES and not is_stage else name

    def render_form(self) -> Element:
        action_type = self.action_type
        parameters = ACTIONS[action_type].get_parameter_schema()
        schemas: dict[str, JsonSchema] = parameters["properties"]
        code_field = next((name for name in schemas if schemas[name].get("maxLength") == MAX_CODE_LENGTH), None)
        sibling_types = next(names for names in self.tabs.values() if action_type in names)
        fields: list[Node] = [
            self._render_field(name, schema, is_required=name in parameters.get("required", ()))
            for name, schema in schemas.items()
            if name != code_field
        ]
        if action_type not in TAB_LABELS:
            fields.insert(0, label["Action", render_select(sibling_types, action_type, data_parameter="action")])
        send_button = button(".send")[SUBMIT_LABELS.get(action_type, action_type.replace("_", " ").capitalize())]
        description = p(".muted")[render_inline_code(ACTIONS[action_type].get_description())]
        return form(".card.panel.action-form", autocomplete="off")[
            input_field(type="hidden", name="token", value=self.token),
            input_field(type="hidden", name="action_type", value=action_type),
            div(".tabs")[[self._render_tab(*tab) for tab in self.tabs.items()], ENLARGE_BUTTON],
            div(class_=["fields", {"inline": bool(code_field)}])[fields, None if code_field else description],
            render_notice(f"Not sent. {self.error_message}", "bad") if self.error_message else None,
            self._render_code_field(code_field, send_button) if code_field else div[send_button],
            None if code_field else self._render_latest_result(),
        ]

    def _render_latest_result(self) -> Node:
        """Repeat the result of the latest step if this form sent it, because the timeline is narrow."""
        steps = self.history.steps
        if not steps or steps[-1].action_type != self.action_type:
            return None
        return div(".stack.latest-result")[render_step_result(steps[-1], has_tools=True)]

    def _render_tab(self, tab_label: str, action_types: list[str]) -> Element:
        stage_ids = list(self.history.stage_code)
        needs_stage = action_types[0] in STAGE_ACTION_TYPES and self.table_name not in stage_ids
        query = format_query(action=action_types[0], table=stage_ids[0] if needs_stage else None)
        is_current = self.action_type in action_types
        return button(type="button", data_query=query, aria_pressed=str(is_current).lower())[tab_label]

    def _build_draft_key(self, field_name: str, scope: object = "") -> str:
        return f"{self.draft_prefix}/{self.action_type}/{field_name}/{scope}"

    def _get_engine_name(self) -> str:
        schema = ACTIONS[self.action_type].get_parameter_schema()["properties"].get("engine", {})
        names = schema.get("enum", [SQL if self.action_type == "execute_sql" else PANDAS])
        return self.query["engine"] if self.query.get("engine") in names else names[0]

    def _render_field(self, name: str, schema: JsonSchema, *, is_required: bool) -> Element:
        observation = self.history.observation
        variant = get_variants(schema)[0]
        if name == "stage_id":
            is_edit = self.action_type in STAGE_ACTION_TYPES
            names = self.history.stage_code if is_edit else list_table_names(observation)
            control = render_select(names, self.table_name, name=name, data_parameter="table")
            return label["Stage" if is_edit else "Stage or source", control]
        if name == "engine":
            engine_name = self._get_engine_name()
            return label["Engine", render_select(variant["enum"], engine_name, name=name, data_parameter=name)]
        # A column belongs to one table, and a comment is cleared once it is sent.
        table_name = self.table_name if self.action_type in ("inspect_data", "edit_stage") else None
        scope = len(observation.reasoning_trace) if name == "comment" else table_name
        attributes: dict[str, Any] = {
            "name": name,
            "data_draft": self._build_draft_key(name, scope),
            "required": is_required and name != "new_text",
            "title": schema.get("description"),
        }
        heading = name.replace("_", " ").capitalize()
        if choices := variant.get("enum"):
            return label[heading, render_select(choices, schema.get("default"), **attributes)]
        if variant.get("maxLength", 0) > MAX_SINGLE_LINE_LENGTH:
            return label(".wide")[heading, textarea(rows=3, **attributes)]
        suggestions = list_columns(observation, table_name) if name in COLUMN_FIELDS else []
        if name in TABLE_FIELDS:
            versioned_names = [stage.table for stage in observation.pipeline_stages if stage.table]
            is_comparison = self.action_type == "compare_reference"
            suggestions = observation.outputs if is_comparison else versioned_names or list(observation.tables)
        syntax = "" if get_types(schema) == {"string"} else "JSON or text, "
        syntax = "comma-separated, " if name in NAME_LIST_FIELDS else syntax
        placeholder = syntax + ("required" if is_required else "optional")
        return label[
            heading,
            input_field(list=f"options-{name}", placeholder=placeholder, aria_label=heading, **attributes),
            datalist(id=f"options-{name}")[[option(value=value) for value in dict.fromkeys(suggestions)]],
        ]

    def _render_code_field(self, name: str, send_button: Element) -> Node:
        observation = self.history.observation
        tools = [span(".muted")["Ctrl+Enter sends"]]
        if self.action_type != "submit_fix":
            engine = get_engine(self._get_engine_name())
            code = engine.dialect.pass_through_code
            if self.action_type in TAB_LABELS:
                code = engine.dialect.build_preview(next(iter(observation.tables), "data"), PREVIEW_ROW_COUNT)
            draft_key = self._build_draft_key(name, engine.name)
            tools += [_render_reset_button("Revert", code), send_button]
            return render_editor(code, engine.language, name=name, draft_key=draft_key, tools=tools)
        stage = next(stage for stage in observation.pipeline_stages if stage.stage_id == self.table_name)
        engine = get_engine(stage.engine)
        original_code = get_stage_code(self.history.initial_observation).get(stage.stage_id, stage.code)
        if original_code != stage.code:
            tools.append(_render_reset_button("Restore original", original_code))
        tools += [_render_reset_button("Revert", stage.code), send_button]
        hint = f" The first is also `{engine.default_input_name}`." if engine.default_input_name else ""
        draft_key = self._build_draft_key(name, stage.stage_id)
        return [
            render_stage_errors(observation, stage.stage_id),
            render_editor(stage.code, engine.language, name=name, draft_key=draft_key, tools=tools),
            details(".inputs")[
                summary(".muted")[render_inline_code(f"Input columns.{hint}")],
                [render_columns(observation, input_name) for input_name in stage.inputs],
            ],
        ]


def _render_reset_button(text: str, code: str) -> Element:
    return button(type="button", data_code=code)[text]
