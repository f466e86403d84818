"""How an operator is declared and found."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from pipeline_doctor.faults.registry import FaultFamily
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate

type Binder = Callable[[OperatorContext], RuleTemplate]


@dataclass(frozen=True, kw_only=True)
class Operator:
    id: str
    phase: Phase
    family: FaultFamily
    bind: Binder
    weight: float
    group: str
    on_dimensions: bool
    is_inferable: bool


_operators: dict[str, Operator] = {}


def register_operator(
    *,
    id: str,
    phase: Phase,
    family: FaultFamily,
    weight: float = 1.0,
    group: str = "",
    on_dimensions: bool = False,
    is_inferable: bool = False,
) -> Callable[[Binder], Binder]:
    """Register a function that binds a rule to a table, or raises `NotApplicableError`.

    The sorted ids feed the random stream of every task, so changing an operator requires a new task version.

    Args:
        weight: Relative frequency within its phase.
        group: At most one operator of a group is on any path through a pipeline. The default is `id`.
        on_dimensions: It also applies to dimension tables, where `context.event` is not available.
        is_inferable: The rule is simple enough to be worked out from a reference run's rows alone.
    """

    def register(bind: Binder) -> Binder:
        if id in _operators:
            raise ValueError(f"two operators have id={id!r}")
        _operators[id] = Operator(
            id=id,
            phase=phase,
            family=family,
            bind=bind,
            weight=weight,
            group=group or id,
            on_dimensions=on_dimensions,
            is_inferable=is_inferable,
        )
        return bind

    return register


@cache
def get_operators() -> dict[str, Operator]:
    """Every operator, in id order."""
    for module in pkgutil.iter_modules(import_module(__package__).__path__, f"{__package__}."):
        import_module(module.name)
    return dict(sorted(_operators.items()))
