"""The nearest misreadings of some steps: one comparison of the other strictness, or one constant moved by one unit."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from typing import Any

from pipeline_doctor.tasks.synthesis.algebra.expressions import OPPOSITE_STRICTNESS, Call, Column, Constant, Function
from pipeline_doctor.tasks.synthesis.algebra.frames import format_time, parse_time
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY, clip_lower, clip_upper
from pipeline_doctor.tasks.synthesis.algebra.steps import AsOf, Step

BOUNDARY_FUNCTIONS = frozenset([*OPPOSITE_STRICTNESS, clip_lower, clip_upper])
"""The functions whose constant matters only to rows near it."""


def list_mutations(steps: Sequence[Step]) -> list[Sequence[Step]]:
    return list(_mutate(steps))


def _mutate(node: Any) -> Iterator[Any]:
    if isinstance(node, AsOf):
        yield replace(node, inclusive=not node.inclusive)
    elif isinstance(node, list | tuple):
        for index, item in enumerate(node):
            yield from ((*node[:index], mutated, *node[index + 1 :]) for mutated in _mutate(item))
    elif is_dataclass(node) and not isinstance(node, type | Column | Constant | Function):
        if isinstance(node, Call) and node.function in BOUNDARY_FUNCTIONS:
            yield from _mutate_boundary(node)
        for field in fields(node):
            yield from (replace(node, **{field.name: mutated}) for mutated in _mutate(getattr(node, field.name)))


def _mutate_boundary(call: Call) -> Iterator[Call]:
    if opposite := OPPOSITE_STRICTNESS.get(call.function):
        yield replace(call, function=opposite)
    operand, limit = call.arguments
    if isinstance(limit, Constant):
        for direction in (-1, 1):
            yield replace(call, arguments=(operand, replace(limit, value=shift_constant(limit, direction))))


def shift_constant(constant: Constant, direction: int) -> Any:
    """The value one unit of the last digit, or one day, from `constant`."""
    if isinstance(constant.value, str):
        seconds = parse_time(constant.value)
        days = 31 if constant.type == "month" and direction > 0 else direction
        return format_time(seconds + days * SECONDS_PER_DAY, constant.type)
    if constant.value == int(constant.value):
        return constant.value + direction
    decimal = Decimal(str(constant.value))
    return float(decimal + Decimal(direction).scaleb(int(decimal.as_tuple().exponent)))
