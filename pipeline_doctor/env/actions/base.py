"""The action base class and registry, and the parser for an agent's JSON."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from pipeline_doctor.errors import ActionError
from pipeline_doctor.schemas import TablePreview

if TYPE_CHECKING:
    from pipeline_doctor.env.state import EpisodeState
    from pipeline_doctor.tasks.task import Task

MAX_CODE_LENGTH = 50_000
MAX_NAME_LENGTH = 200
MAX_MESSAGE_LENGTH = 20_000

ACTIONS: dict[str, type[Action]] = {}
DISPLAY_ORDER = (
    *("execute_sql", "cast_type", "fill_nulls", "drop_duplicates", "rename_column", "filter_rows", "normalize_values"),
    *("filter_outliers", "add_derived_column", "join_tables", "add_stage"),
    *("read_stages", "search", "inspect_data", "query", "compare_reference", "edit_stage", "submit_fix"),
    *("add_comment", "finish", "skip"),
)
"""The order in which agents are shown actions. Unlisted actions follow these."""


@dataclass(frozen=True)
class ActionResult:
    """The state after an action, and the message for the agent."""

    state: EpisodeState
    message: str
    _: KW_ONLY
    failed: bool = False
    """Whether the agent is shown an error. Unlike raising `ActionError`, this keeps the changes in `state`."""
    table: TablePreview | None = None
    """The table that `message` shows, if any."""


class Action(BaseModel):
    """Base class of actions. A subclass with a default `action_type` is registered, and agents read its docstring."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    families: ClassVar[tuple[str, ...]] = ()
    """The task families that offer the action. If empty, all do."""
    cost: ClassVar[float] = 0.0
    """The amount that the action counts against a task's cost budget."""

    action_type: str

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if isinstance(action_type := cls.model_fields["action_type"].default, str):
            ACTIONS[action_type] = cls

    @classmethod
    def is_offered(cls, task: Task) -> bool:
        """Return whether observations of `task` list the action. If they do not, `apply` must report the reason."""
        return True

    @classmethod
    def get_description(cls) -> str:
        """Return the docstring as one line."""
        return " ".join((cls.__doc__ or "").split())

    @classmethod
    def get_parameter_schema(cls) -> dict[str, Any]:
        """Return the JSON schema of the fields other than `action_type`, for use as tool parameters."""
        schema = cls.model_json_schema()
        del schema["properties"]["action_type"]
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    @classmethod
    def format_signature(cls) -> str:
        """Return text such as `inspect_data(stage_id, [column])`."""
        fields = (name if field.is_required() else f"[{name}]" for name, field in cls.model_fields.items())
        return f"{cls.model_fields['action_type'].default}({', '.join(list(fields)[1:])})"

    def apply(self, state: EpisodeState) -> ActionResult:
        """Return the next state and a message. Raise `ActionError` to report an error and keep `state`."""
        raise NotImplementedError


def get_action_types(family: str | None = None) -> tuple[str, ...]:
    """Return the action types that tasks of `family` offer or, if it is None, those common to all families."""
    ordered_types = [*DISPLAY_ORDER, *(name for name in ACTIONS if name not in DISPLAY_ORDER)]
    return tuple(name for name in ordered_types if not ACTIONS[name].families or family in ACTIONS[name].families)


def dump_action(action: object) -> Any:
    """Convert a model to a dict of its explicitly set fields and `action_type`. Return any other value unchanged."""
    if isinstance(action, BaseModel):
        return action.model_dump(exclude_unset=True) | {"action_type": getattr(action, "action_type", None)}
    return action


def parse_action(action: object, action_types: Collection[str]) -> Action:
    """Validate `action` as one of `action_types`, or raise `ActionError`."""
    fields = dump_action(action)
    choices = ", ".join(action_types)
    if not isinstance(fields, Mapping):
        raise ActionError(f"An action is a JSON object with an action_type: one of {choices}.")
    action_type = fields.get("action_type")
    if not isinstance(action_type, str) or action_type not in action_types:
        raise ActionError(f"action_type must be one of {choices}; got {ascii(action_type)[:80]}.")
    action_class = ACTIONS[action_type]
    try:
        return action_class.model_validate(dict(fields))
    except ValidationError as error:
        messages = (
            f"{'.'.join(map(str, detail['loc']))[:80] or action_type}: {detail['msg'][:300]}"
            for detail in error.errors()[:5]
        )
        raise ActionError(f"{'; '.join(messages)}. Expected {action_class.format_signature()}.") from None


def get_action_schema() -> dict[str, Any]:
    """Return the JSON schema of the union of all actions."""
    return TypeAdapter(reduce(or_, ACTIONS.values())).json_schema()


def describe_actions(action_types: Iterable[str]) -> str:
    """Return prompt text that lists each of `action_types` with its fields."""
    lines = []
    for action_type in action_types:
        action = ACTIONS[action_type]
        lines.append(f"- {action.format_signature()}: {action.get_description()}")
        lines += [
            f"    {name}: {field.description}" for name, field in action.model_fields.items() if field.description
        ]
    return "\n".join(lines)
