"""Relational steps. Each takes a table and gives a table, and no result depends on the order of input rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Expression, walk_expression

type Schema = dict[str, Column]
type AggregateFunction = Literal["sum", "mean", "min", "max", "count", "count_distinct"]
type WindowFunction = Literal[
    "sum", "mean", "min", "max", "count", "row_number", "rank", "dense_rank", "lag", "lead", "first", "running_sum",
    "running_max", "rolling_sum", "rolling_mean",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class SortKey:
    column: Column
    """Never null."""
    descending: bool = False


@dataclass(frozen=True, eq=False)
class Derive:
    """Add or replace a column. A boolean expression is stored as 0 or 1."""

    column: Column
    expression: Expression


@dataclass(frozen=True, eq=False)
class Filter:
    condition: Expression


@dataclass(frozen=True, eq=False)
class Deduplicate:
    """Keep the first row for each value of `keys`. Rows that tie in `order` must be identical."""

    keys: Sequence[Column]
    order: Sequence[SortKey]


@dataclass(frozen=True, eq=False)
class Window:
    """Add a column computed over each partition.

    `sum` to `count` cover the whole partition and take no `order`. `rank` and `dense_rank` take one numeric sort key.
    For the rest, `order` must leave no tie. `argument` is numeric and never null, except that `lag`, `lead`, `first`,
    `min` and `max` take any type.
    """

    column: Column
    function: WindowFunction
    argument: Column | None = None
    partition: Sequence[Column] = ()
    order: Sequence[SortKey] = ()
    size: int = 1
    """The rows in a rolling frame, the current row included; or the offset of `lag` and `lead`."""


@dataclass(frozen=True, eq=False)
class Measure:
    column: Column
    function: AggregateFunction
    argument: Expression | None = None
    """None for `count`, which counts rows. Never null for `sum`; the other functions skip nulls."""


@dataclass(frozen=True, eq=False)
class Aggregate:
    """One row for each value of `keys`, which must not be empty. Null is a value."""

    keys: Sequence[Column]
    measures: Sequence[Measure]


@dataclass(frozen=True, eq=False)
class AsOf:
    """Match only the right row with the latest `right_time` at or before `left_time`. Both have one type."""

    left_time: Column
    right_time: Column
    inclusive: bool = True


@dataclass(frozen=True, eq=False)
class Join:
    """Add `columns` from the table named `table`, once `steps` have been applied to that table.

    `keys` have the same names on both sides, and are never null on the right. With no keys it is a cross join.
    """

    table: str
    keys: Sequence[Column]
    columns: Sequence[Column]
    steps: Sequence[Step] = ()
    inner: bool = False
    as_of: AsOf | None = None
    alias: str = ""
    """What stage code calls the result of `steps`."""


@dataclass(frozen=True, eq=False)
class Union:
    """Append the rows of the table named `table`, which has the same columns."""

    table: str


type Step = Derive | Filter | Deduplicate | Window | Aggregate | Join | Union


def list_expressions(step: Step) -> list[Expression]:
    """The expressions that `step` evaluates on its main input."""
    match step:
        case Derive():
            return [step.expression]
        case Filter():
            return [step.condition]
        case Deduplicate():
            return [*step.keys, *(key.column for key in step.order)]
        case Window():
            return [*step.partition, *(key.column for key in step.order), *filter(None, [step.argument])]
        case Aggregate():
            return [*step.keys, *(measure.argument for measure in step.measures if measure.argument)]
        case Join():
            return [*step.keys, *([step.as_of.left_time] if step.as_of else [])]
    return []


def get_read_names(steps: Iterable[Step]) -> set[str]:
    """The columns of the main input that `steps` read."""
    nodes = (node for step in steps for root in list_expressions(step) for node in walk_expression(root))
    return {node.name for node in nodes if isinstance(node, Column)}


def list_written_columns(step: Step) -> list[Column]:
    match step:
        case Derive():
            return [replace(step.column, is_exact=step.expression.is_exact)]
        case Window():
            return [replace(step.column, is_exact=_is_exact(step.function, step.argument))]
        case Aggregate():
            return [replace(item.column, is_exact=_is_exact(item.function, item.argument)) for item in step.measures]
        case Join():
            return list(step.columns)
    return []


def _is_exact(function: str, argument: Expression | None) -> bool:
    if argument is None or function == "count_distinct":
        return True
    if function.endswith("sum"):
        return argument.type != "number"
    return argument.is_exact and not function.endswith("mean")


def apply_to_schema(schema: Mapping[str, Column], steps: Iterable[Step]) -> Schema:
    columns = dict(schema)
    for step in steps:
        if isinstance(step, Aggregate):
            columns = {key.name: columns[key.name] for key in step.keys}
        columns.update((column.name, column) for column in list_written_columns(step))
    return columns


def drop_temporary(schema: Mapping[str, Column]) -> Schema:
    return {name: column for name, column in schema.items() if not column.temporary}


def walk_steps(steps: Iterable[Step]) -> Iterator[Step]:
    """`steps`, and the steps inside their joins."""
    for step in steps:
        yield step
        if isinstance(step, Join):
            yield from walk_steps(step.steps)


def list_other_inputs(steps: Iterable[Step]) -> list[str]:
    return list(dict.fromkeys(step.table for step in walk_steps(steps) if isinstance(step, Join | Union)))
