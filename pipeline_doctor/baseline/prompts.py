"""The prompts, tool definitions and fixed messages that are sent to a model."""

from functools import cache
from typing import Any

from pipeline_doctor.env.actions import ACTIONS, describe_actions

PROMPT_VERSION = 2
"""Increment it whenever the text sent to a model changes."""

_ROLE_PROMPT = """\
You are a data engineer repairing the pipeline below. Use the ticket, the documents and the data to find the faults, \
and fix them with small changes that preserve all other behaviour. There may be several faults, or none. The pipeline \
is graded on hidden batches of data. Each action uses one step. Use the finish action when you are done."""
_TOOL_MODE_INSTRUCTION = "Act by calling a tool."
_JSON_MODE_INSTRUCTION = (
    'Act by replying with one JSON object, such as {"action_type": "finish"}. Add any fields beside action_type.'
)

TRUNCATED_REPLY_MESSAGE = "Your reply exceeded the token limit and was not executed. Send a shorter reply."
INVALID_ARGUMENTS_MESSAGE = "The arguments were not a valid JSON object, so the action was not executed. Resend it."
EPISODE_ENDED_MESSAGE = "The episode is over, so this action was not executed."
TURNS_DROPPED_MESSAGE = "Your earliest turns were dropped to fit the context window. The current pipeline follows."


def build_system_prompt(action_types: tuple[str, ...], with_tools: bool) -> str:
    if with_tools:
        return f"{_ROLE_PROMPT} {_TOOL_MODE_INSTRUCTION}"
    return f"{_ROLE_PROMPT}\n\n{_JSON_MODE_INSTRUCTION}\n{describe_actions(action_types)}"


def build_reminder(with_tools: bool) -> str:
    return f"That reply contained no action. {_TOOL_MODE_INSTRUCTION if with_tools else _JSON_MODE_INSTRUCTION}"


@cache
def build_tool_definitions(action_types: tuple[str, ...]) -> list[dict[str, Any]]:
    functions = (
        {
            "name": name,
            "description": ACTIONS[name].get_description(),
            "parameters": ACTIONS[name].get_parameter_schema(),
        }
        for name in action_types
    )
    return [{"type": "function", "function": function} for function in functions]
