"""Ways in which a software release can corrupt the events that it records, each with the steps that undo it.

None can be undone by defensive code, such as `abs` or `lower`, written without a look at the data.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pipeline_doctor.faults.registry import FaultFamily
from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Expression
from pipeline_doctor.tasks.synthesis.algebra.functions import add_hours, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Schema

type Transform = Callable[[Column, Any, Schema], Expression]
"""Takes the column, a magnitude and the source's columns."""


@dataclass(frozen=True, kw_only=True)
class DriftKind:
    id: str
    family: FaultFamily
    roles: tuple[str, ...]
    list_magnitudes: Callable[[Column, Schema], Sequence[Any]] = lambda column, schema: [None]
    """The alternatives, which are also each other's rivals. Empty if the kind does not apply."""
    corrupt: Transform
    restore: Transform
    is_exact: bool = True
    """False if `restore` leaves floating-point error, which could move a value across a boundary."""
    can_be_real: bool = False
    """The same change can happen in the real world, so a decoy notice can come with it."""


def _swap_labels(column: Column, labels: tuple[str, str], schema: Schema) -> Expression:
    first, second = labels
    return select_case((column.equals(first), second), (column.equals(second), first), default=column)


def _replace_label(column: Column, old: str, new: str) -> Expression:
    return select_case((column.equals(old), new), default=column)


def _list_quantities(column: Column, schema: Schema) -> list[str]:
    return [name for name, other in schema.items() if other.role == "quantity" and other.source and not other.nullable]


def _list_offsets(column: Column, schema: Schema) -> list[float]:
    return [value / 4 for value in column.thresholds[:3]]


def _iterate_kinds() -> Iterator[DriftKind]:
    for kind_id, role, factors, is_exact, can_be_real in (
        ("amount_in_minor_units", "amount", (100, 1000), True, False),
        ("amount_includes_tax", "amount", (1.1, 1.2, 1.25), False, True),
        ("amount_net_of_commission", "amount", (0.8, 0.9, 0.95), False, True),
        ("quantity_counted_in_parts", "quantity", (2, 3, 4), True, True),
        ("measurement_in_smaller_unit", "measurement", (10, 100, 1000), True, False),
    ):
        yield DriftKind(
            id=kind_id,
            family="units",
            roles=(role,),
            list_magnitudes=lambda column, schema, factors=factors: factors,  # type: ignore[misc]
            corrupt=lambda column, factor, schema: column * factor,
            restore=lambda column, factor, schema: column / factor,
            is_exact=is_exact,
            can_be_real=can_be_real,
        )
    for kind_id, role in (("amount_includes_fee", "amount"), ("measurement_offset", "measurement")):
        yield DriftKind(
            id=kind_id,
            family="units",
            roles=(role,),
            list_magnitudes=_list_offsets,
            corrupt=lambda column, offset, schema: column + offset,
            restore=lambda column, offset, schema: column - offset,
            is_exact=False,
            can_be_real=True,
        )
    yield DriftKind(
        id="amount_multiplied_by_quantity",
        family="aggregation",
        roles=("amount",),
        list_magnitudes=_list_quantities,
        corrupt=lambda column, name, schema: column * schema[name],
        restore=lambda column, name, schema: column / schema[name],
        is_exact=False,
    )
    yield DriftKind(
        id="quantity_off_by_constant",
        family="parsing",
        roles=("quantity",),
        list_magnitudes=lambda column, schema: (1, 2),
        corrupt=lambda column, offset, schema: column + offset,
        restore=lambda column, offset, schema: column - offset,
        can_be_real=True,
    )
    for kind_id, role in (("event_time_in_local_zone", "event_time"), ("end_time_in_local_zone", "end_time")):
        yield DriftKind(
            id=kind_id,
            family="time",
            roles=(role,),
            list_magnitudes=lambda column, schema: (-7, -4, 3, 6),
            corrupt=lambda column, hours, schema: add_hours(column, hours),
            restore=lambda column, hours, schema: add_hours(column, -hours),
        )
    for kind_id, role in (("category_codes_swapped", "category"), ("status_codes_swapped", "status")):
        yield DriftKind(
            id=kind_id,
            family="schema_drift",
            roles=(role,),
            list_magnitudes=lambda column, schema: list(combinations(column.values[::-1], 2))[1:4],
            corrupt=_swap_labels,
            restore=_swap_labels,
            can_be_real=role == "category",
        )
    yield DriftKind(
        id="label_replaced_by_code",
        family="text",
        roles=("category",),
        list_magnitudes=lambda column, schema: column.values[:3],
        corrupt=lambda column, label, schema: _replace_label(column, label, "code_0"),
        restore=lambda column, label, schema: _replace_label(column, "code_0", label),
    )
    yield DriftKind(
        id="flag_inverted",
        family="schema_drift",
        roles=("flag",),
        corrupt=lambda column, _, schema: 1 - column,
        restore=lambda column, _, schema: 1 - column,
        can_be_real=True,
    )


DRIFT_KINDS = tuple(_iterate_kinds())
