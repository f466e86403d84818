"""The text protocol for trainers that pass on a model's raw output: one JSON action in each reply."""

from typing import Any

from pipeline_doctor.baseline.prompts import build_system_prompt
from pipeline_doctor.baseline.reply_parsing import find_action, remove_reasoning
from pipeline_doctor.env.rendering import render
from pipeline_doctor.schemas import Observation

__all__ = ["parse_reply", "render_prompt"]


def render_prompt(observation: Observation) -> str:
    """Return the first message of an episode: the instructions, the available actions and the task."""
    return f"{build_system_prompt(tuple(observation.available_actions), with_tools=False)}\n\n{render(observation)}"


def parse_reply(reply: str) -> dict[str, Any]:
    """Return the first action in `reply` outside its reasoning, or an empty dict, which `step` counts as malformed."""
    if not isinstance(reply, str):
        raise TypeError(f"reply must be a string, got {type(reply).__name__}")
    # An unclosed `<think>` means that the token limit ended the reply during its reasoning.
    text = remove_reasoning(reply)
    match = None if text.lstrip().startswith("<think>") else find_action(text)
    return match[1] if match else {}
