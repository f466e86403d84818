"""The registry of fault kinds. A kind is one function with the `@fault` decorator, in any module of this package."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from pipeline_doctor.engines.registry import DUCKDB, SQL, get_engine

if TYPE_CHECKING:
    import pandas as pd
    from numpy.random import Generator

FaultFamily = Literal[
    "parsing",
    "nulls",
    "joins",
    "deduplication",
    "aggregation",
    "windows",
    "time",
    "text",
    "filters",
    "index_alignment",
    "schema_drift",
    "units",
    "incremental",
    "sqlite",
]
DRIFT = "drift"
"""The target of a kind that changes source data. Every other target is the name of an engine."""


@dataclass(frozen=True, order=True)
class Edit:
    """A replacement of `code[start:end]` with `text`. The surrounding code keeps its formatting."""

    start: int
    end: int
    text: str


def apply_edits(code: str, edits: Iterable[Edit]) -> str:
    """Return `code` with `edits` applied. The edits must not overlap."""
    for edit in sorted(edits, reverse=True):
        code = code[: edit.start] + edit.text + code[edit.end :]
    return code


@dataclass(frozen=True)
class Drift:
    """A change in one source that the stage reading it does not handle."""

    notice: str
    """The upstream announcement. Together with the data, it determines the repair."""
    apply: Callable[[pd.DataFrame, Generator], pd.DataFrame]
    """Returns a drifted copy of the source table, for any batch."""
    repair: str
    """Python statements that revert the drift when prepended to the reading stage."""
    blind_repair: bool = False
    """Whether defensive code written from the notice alone, without inspecting the data, repairs the drift."""
    rivals: tuple[tuple[str, Drift], ...] = ()
    """Repairs with a wrong scope, each with its description and the drift that simulates it."""


@dataclass(frozen=True)
class FaultKind:
    """A registered kind of fault. `name` is the `id` passed to `@fault`, and `find` is the decorated function."""

    name: str
    family: FaultFamily | Literal["incident"]
    target: str
    summary: str
    held_out: bool
    plausible: bool
    find: Callable[..., Iterable[Any]]

    def supports_engine(self, engine: str) -> bool:
        """Return whether this kind is a fault in a stage that runs on `engine`."""
        if (self.target, engine) == (SQL, DUCKDB):
            return self.name not in _SQLITE_ONLY_KINDS
        return self.target == engine


_SQLITE_ONLY_KINDS = frozenset(
    {
        *("integer_division", "unknown_quoted_name_is_text", "cast_reads_prefix", "timestamp_separator"),
        *("bare_column_in_group", "date_function_gives_null", "month_addition_overflows"),
        *("sql_cents_truncated", "sql_date_modifier_dropped"),
    }
)
"""In DuckDB these edits change nothing, or raise an error instead of the wrong result that their summary describes."""
_registry: dict[str, FaultKind] = {}


def fault[Finder: Callable[..., Iterable[Any]]](
    target: str, family: FaultFamily, *, id: str, held_out: bool = False, plausible: bool = False
) -> Callable[[Finder], Finder]:
    """Register a fault kind. The first line of the function's docstring becomes its summary.

    The sorted ids feed the random stream of every task, so changing an `id` requires a new task version.

    A `pandas` or `sql` function takes a `PythonCode` or `SqlCode` and yields an `Edit`, or a list of them, for each
    injection site. A `drift` function takes a `Feed` and a `random.Random`, and yields `Drift`s.

    Only the test split uses a `held_out` kind. A `plausible` drift produces no value that is invalid in isolation.
    """
    if target != DRIFT:
        get_engine(target)  # Raises for an unknown engine.

    def register(find: Finder) -> Finder:
        if id in _registry:
            raise ValueError(f"a fault kind with id={id!r} is already registered")
        summary = (find.__doc__ or "").partition("\n")[0]
        _registry[id] = FaultKind(
            name=id, family=family, target=target, summary=summary, held_out=held_out, plausible=plausible, find=find
        )
        return find

    return register


def repairable_blind(find: Callable[..., Iterable[Drift]]) -> Callable[..., Iterable[Drift]]:
    """Set `blind_repair` on every drift that `find` yields. Apply this decorator below `@fault`."""

    @wraps(find)
    def find_blind_drifts(*arguments: Any) -> Iterable[Drift]:
        return (replace(drift, blind_repair=True) for drift in find(*arguments))

    return find_blind_drifts


@cache
def get_fault_kinds() -> dict[str, FaultKind]:
    """Import every module of this package, and return the registered kinds sorted by id."""
    for module in pkgutil.walk_packages(import_module(__package__).__path__, f"{__package__}."):
        import_module(module.name)
    return dict(sorted(_registry.items()))
