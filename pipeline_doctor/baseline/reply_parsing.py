"""Extracts actions from the text that a model generates."""

import json
import re
from itertools import islice
from typing import Any

from pydantic_core import from_json

MAX_ACTION_LENGTH = 100_000
"""In characters of JSON. A server rejects much larger requests, which would leave the episode unscored."""
MAX_JSON_CANDIDATES = 50

_OBJECT_START_PATTERN = re.compile(r'\{\s*"')
_JSON_DECODER = json.JSONDecoder(strict=False)


def remove_reasoning(text: str) -> str:
    """Return the part of `text` after the last `</think>`."""
    return text.rpartition("</think>")[2]


def find_action(text: str) -> tuple[int, dict[str, Any]] | None:
    """Return the start index and value of the first JSON object with an `action_type`, ignoring surrounding text."""
    for match in islice(_OBJECT_START_PATTERN.finditer(text), MAX_JSON_CANDIDATES):
        try:
            value = parse_json_object(json.dumps(_JSON_DECODER.raw_decode(text, match.start())[0]))
        except ValueError, RecursionError:
            continue
        if value and "action_type" in value:
            return match.start(), value
    return None


def parse_json_object(text: str) -> dict[str, Any] | None:
    """Parse a JSON object. Return None if it is too long or has NaN, invalid Unicode or deep nesting."""
    try:
        value = from_json(text, allow_inf_nan=False)
        length = len(json.dumps(value, allow_nan=False))
    except ValueError:
        return None
    return value if length <= MAX_ACTION_LENGTH and isinstance(value, dict) else None
