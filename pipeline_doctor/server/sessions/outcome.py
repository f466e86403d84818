"""The digest that shows whether a replayed step had the same outcome as the logged one."""

import json
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

OUTCOME_FIELDS = {"done", "current_score", "penalties", "stage_statuses", "tables"}
"""Printed output and error text are excluded: they may contain a memory address, and later steps do not use them."""


def compute_outcome_digest(observation: Mapping[str, Any], reward: float) -> str:
    """Hash `reward` and the `OUTCOME_FIELDS` of a dumped observation. Session logs store the result."""
    outcome = [float(reward), {name: observation[name] for name in OUTCOME_FIELDS}]
    return blake2b(json.dumps(outcome, sort_keys=True).encode(), digest_size=8).hexdigest()
