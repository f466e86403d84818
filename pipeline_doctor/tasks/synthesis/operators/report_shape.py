"""What operators that work on a report know of its measures and size."""

import math
from collections.abc import Sequence

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.report_columns import list_row_count_names
from pipeline_doctor.tasks.synthesis.prose import join_words

MIN_DISTINCT_VALUES = {"identifier": 24, "date": 12, "month": 3}


def estimate_row_count(keys: Sequence[Column]) -> int:
    """A low estimate of the number of combinations of `keys`."""
    return math.prod(len(key.values) or MIN_DISTINCT_VALUES.get(key.type, 2) for key in keys)


def get_row_count(context: OperatorContext) -> Column:
    names = list_row_count_names(context)
    return context.choose_column("count", where=lambda column: column.name in names)


def choose_measure(context: OperatorContext) -> Column:
    """Any additive column."""
    return context.choose_column("amount", "quantity", "measurement", "count")


def choose_integer_measure(context: OperatorContext) -> Column:
    """A column that is safe to rank and to test for zero."""
    return context.choose_column("quantity", "count", where=lambda column: column.type == "integer")


def get_measure_stem(measure: Column) -> str:
    """The name of `measure` without its aggregation prefix, for the names of derived columns."""
    return measure.name.removeprefix("total_").removeprefix("num_")


def describe_partition(keys: Sequence[Column]) -> str:
    return f"the rows with the same {join_words(keys)}" if keys else "all rows"


def list_partitions(context: OperatorContext) -> dict[str, list[Column]]:
    """The whole report and, with several keys, each value of the first, by description."""
    return {describe_partition(keys): keys for keys in ([], context.grain[:-1][:1])}
