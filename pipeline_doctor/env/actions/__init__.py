"""Every action, declared once. Schemas, tools, prompts and the reference page derive from these classes.

HTTP clients import this package, so modules that load pandas or pyarrow are imported only inside `apply`.
"""

import pkgutil
from importlib import import_module

from pipeline_doctor.env.actions.base import (
    ACTIONS,
    Action,
    ActionResult,
    describe_actions,
    get_action_schema,
    get_action_types,
    parse_action,
)

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = [
    "ACTIONS",
    "Action",
    "ActionResult",
    "describe_actions",
    "get_action_schema",
    "get_action_types",
    "parse_action",
]
