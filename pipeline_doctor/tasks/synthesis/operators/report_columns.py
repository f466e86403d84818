"""The keys, measures and functions that report operators share."""

from collections.abc import Iterable

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Expression, Function
from pipeline_doctor.tasks.synthesis.algebra.steps import Measure
from pipeline_doctor.tasks.synthesis.domains import Dimension, DimensionKind
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require

MAX_TOTALS = 3
RATIO_SCALES = {"a fraction": 1, "a percentage": 100}

replace_zero_with_null = Function(  # For an exact divisor.
    evaluate=lambda value: np.where(value == 0, np.nan, value),
    pandas=("{0:atom}.replace(0, np.nan)",),
    sql=("NULLIF({0}, 0)",),
    is_exact=True,
)


def compute_ratio(numerator: Expression, denominator: Expression, scale: str) -> Expression:
    """`scale` is a key of `RATIO_SCALES`."""
    factor = RATIO_SCALES[scale]
    return numerator / denominator if factor == 1 else factor * numerator / denominator


def choose_report_keys(context: OperatorContext, count: int) -> list[Column]:
    """Up to `count` columns to group by, those that earlier rules wrote first."""
    keys = context.list_columns("category", "period", nullable=True)[:count]
    require(keys)
    return keys


def choose_category_key(context: OperatorContext) -> Column:
    """A category to group by beside a period. It may be nullable."""
    keys = context.list_columns("category", nullable=True)
    require(keys)
    return keys[0]


def get_non_null_dimension(context: OperatorContext, kind: DimensionKind) -> tuple[Dimension, Column]:
    dimension, key = context.get_dimension(kind)
    require(not key.nullable)
    return dimension, key


def create_totals(context: OperatorContext) -> list[Measure]:
    """Sums of the additive columns that earlier rules wrote, or else of one other."""
    columns = [
        column
        for column in context.list_columns("amount", "quantity", "measurement", "duration", "count", "flag")
        if column.role != "flag" or column.name in context.table.unused
    ]
    count = min(max(sum(column.name in context.table.unused for column in columns), 1), MAX_TOTALS)
    return [create_total(context, column) for column in columns[:count]]


def create_total(context: OperatorContext, column: Column) -> Measure:
    if column.role == "flag":
        name = f"{column.name.removeprefix('is_')}_count"
        total = context.create_column(name, "integer", "count", f"How many rows have {column} equal to 1.")
    else:
        name = f"sum_{column.name}" if "total" in column.name else f"total_{column.name}"
        total = context.create_column(name, column.type, column.role, f"The sum of {column}.", unit=column.unit)
    return Measure(total, "sum", column)


def include_total(context: OperatorContext, measures: list[Measure], column: Column) -> Column:
    """The sum of `column`, which is appended to `measures` unless they hold it."""
    for measure in measures:
        if measure.function == "sum" and measure.argument is column:
            return measure.column
    measures.append(create_total(context, column))
    return measures[-1].column


def list_row_count_names(context: OperatorContext) -> list[str]:
    entity = context.table.entity
    return [f"{entity.name}_count", f"num_{entity.table}"]


def create_row_count(context: OperatorContext) -> Measure:
    has_event_grain = context.table.grain == (context.key.name,)
    description = f"The number of {context.plural if has_event_grain else 'input rows'}."
    return Measure(context.create_column(list_row_count_names(context), "integer", "count", description), "count")


def create_measures(context: OperatorContext) -> list[Measure]:
    """The row count, then the totals. Every report has these, so that any `Phase.POST` operator finds a measure."""
    return [create_row_count(context), *create_totals(context)]


def create_account_count(context: OperatorContext) -> Measure:
    account, key = get_non_null_dimension(context, "account")
    names = [f"{account.name}_count", f"distinct_{account.table}"]
    column = context.create_column(names, "integer", "other", f"The number of distinct {account.plural}.")
    return Measure(column, "count_distinct", key)


def sum_subtotals(measures: Iterable[Measure]) -> list[Measure]:
    """The measures of a second aggregation over the output of `measures`, which must be additive."""
    return [Measure(measure.column, "sum", measure.column) for measure in measures]
