"""An environment for training and evaluating LLM agents on data pipeline repair.

Public names are imported lazily. The sandbox's fork server imports this package and must not load reference code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline_doctor.env.async_environment import AsyncEnvironment
    from pipeline_doctor.env.environment import Environment, solution
    from pipeline_doctor.tasks.tiers import TierConfig

__all__ = ["AsyncEnvironment", "Environment", "TierConfig", "solution"]

_MODULE_NAMES = {
    "AsyncEnvironment": "env.async_environment",
    "Environment": "env.environment",
    "TierConfig": "tasks.tiers",
    "solution": "env.environment",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_NAMES[name]}"), name)
