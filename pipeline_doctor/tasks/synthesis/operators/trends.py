"""Operators that follow a report's measure from period to period."""

from dataclasses import dataclass

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.functions import fill_null, to_month
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, SortKey, Step, Window, WindowFunction
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.operators.report_columns import RATIO_SCALES, compute_ratio, replace_zero_with_null
from pipeline_doctor.tasks.synthesis.operators.report_shape import (
    choose_integer_measure,
    choose_measure,
    describe_partition,
    get_measure_stem,
)
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate


@dataclass(frozen=True)
class _Series:
    """A report's rows in order of `period`, for each value of its other keys."""

    period: Column
    keys: list[Column]

    def __str__(self) -> str:
        return f"{describe_partition(self.keys)}, in order of {self.period}"

    def create_window(self, column: Column, function: WindowFunction, measure: Column, size: int = 1) -> Window:
        return Window(column, function, measure, self.keys, [SortKey(self.period)], size)


def _get_series(context: OperatorContext) -> _Series:
    periods = [key for key in context.grain if key.role == "period" and key.type in ("date", "month")]
    require(len(periods) == 1 and not periods[0].nullable and "top_n" not in context.table.operator_ids)
    return _Series(periods[0], [key for key in context.grain if key is not periods[0]])


@register_operator(id="period_change", phase=Phase.POST, family="windows", group="change", weight=1.5)
def add_period_change(context: OperatorContext) -> RuleTemplate:
    """The difference from the previous row of the series."""
    series, measure = _get_series(context), choose_measure(context)
    previous = context.create_column(["previous_value", "prior_value"], measure.type)
    change = context.create_column(
        f"{get_measure_stem(measure)}_change", measure.type, description=f"The change in {measure}.", nullable=True
    )
    differences = {
        "is empty": measure - previous,
        "is 0": fill_null(measure - previous, 0),
        f"equals {measure}": measure - fill_null(previous, 0),
    }
    return RuleTemplate(
        title="Add the period change",
        label="changes",
        options={"first_value": list(differences)},
        build=lambda first_value: [
            series.create_window(previous, "lag", measure),
            Derive(change, differences[first_value]),
        ],
        describe=lambda first_value: [
            f"{change} is {measure} minus that of the previous row among {series}, however long before. On the first "
            f"row it {first_value}.",
            f"Among {series}, {change} {first_value} on the first. On the others it is {measure} less the preceding "
            "row's, even if periods between them are missing.",
        ],
    )


@register_operator(id="period_growth", phase=Phase.POST, family="nulls", group="change")
def add_period_growth(context: OperatorContext) -> RuleTemplate:
    """The relative change from the previous or the first row of the series."""
    series, measure = _get_series(context), choose_integer_measure(context)
    base = context.create_column(["base_value", "baseline"], "integer")
    growth = context.create_column(
        f"{get_measure_stem(measure)}_growth", "number", description=f"The relative change in {measure}.", nullable=True
    )
    functions: dict[str, WindowFunction] = {"previous": "lag", "first": "first"}
    return RuleTemplate(
        title="Add the growth rate",
        label="growth",
        options={"row": list(functions), "scale": list(RATIO_SCALES)},
        build=lambda row, scale: [
            series.create_window(base, functions[row], measure),
            Derive(growth, compute_ratio(measure - base, replace_zero_with_null(base), scale)),
        ],
        describe=lambda row, scale: [
            f"The base is the {measure} of the {row} row present among {series}. {growth} is {measure} minus the base, "
            f"as {scale} of the base, not rounded. It is empty if the base is missing or 0.",
            f"{growth} is the change in {measure} since the {row} existing row among {series}, as {scale} of that "
            "row's value and unrounded. With no such row, or a value of 0 in it, it is empty.",
        ],
    )


@register_operator(id="cumulative_total", phase=Phase.POST, family="incremental", weight=1.5)
def add_cumulative_total(context: OperatorContext) -> RuleTemplate:
    """The running total of a measure."""
    series, measure = _get_series(context), choose_measure(context)
    month = context.create_column("period_month", "month")
    total = context.create_column(
        f"cumulative_{get_measure_stem(measure)}", measure.type, description=f"A running total of {measure}."
    )
    resets = {"It never restarts.": False}
    if series.period.type == "date":
        resets[f"It restarts with each calendar month of {series.period}."] = True

    def build(reset: str, moment: str) -> list[Step]:
        steps: list[Step] = [series.create_window(total, "running_sum", measure)]
        if resets[reset]:
            monthly = _Series(series.period, [*series.keys, month])
            steps = [Derive(month, to_month(series.period)), monthly.create_window(total, "running_sum", measure)]
        return steps if moment == "including" else [*steps, Derive(total, total - measure)]

    return RuleTemplate(
        title="Add the running total",
        label="cumulative",
        options={"reset": list(resets), "moment": ["including", "excluding"]},
        build=build,
        describe=lambda reset, moment: [
            f"{total} accumulates {measure} from 0 over {series}, {moment} the current row. {reset}",
            f"Among {series}, {total} is the sum of {measure} so far, {moment} the row itself; an empty sum is 0. "
            f"{reset}",
        ],
    )


@register_operator(id="moving_average", phase=Phase.POST, family="windows", weight=2)
def add_moving_average(context: OperatorContext) -> RuleTemplate:
    """The mean of a measure over the last few rows of the series."""
    series, measure = _get_series(context), choose_measure(context)
    require(series.period.type == "date")
    mean = context.create_column(
        f"moving_avg_{get_measure_stem(measure)}", "number", description=f"A moving mean of {measure}."
    )
    return RuleTemplate(
        title="Add the moving average",
        label="trend",
        options={"size": (3, 4, 6) if "week" in series.period.name else (5, 7, 14)},
        build=lambda size: [series.create_window(mean, "rolling_mean", measure, size)],
        describe=lambda size: [
            f"{mean} is the unrounded mean of {measure} over the row and up to {size - 1} before it among {series}. "
            "Periods with no row are skipped.",
            f"Among {series}, {mean} averages {measure} over the last {size} rows present, this one included, or over "
            "as many as there are. It is not rounded.",
        ],
    )
