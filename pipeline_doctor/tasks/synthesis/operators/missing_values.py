"""Operators that replace or remove numbers which are missing or invalid."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column, Function
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import fill_null, get_absolute, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Filter, Step
from pipeline_doctor.tasks.synthesis.operators.context import OperatorContext
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import add_article, capitalize, format_quantity
from pipeline_doctor.tasks.synthesis.sources import DataContext

_is_non_negative = Function(
    evaluate=lambda values: values >= 0,
    pandas=("{0:left} >= 0",),
    sql=("{0:left} >= 0",),
    result_type="boolean",
    pandas_precedence=1,
    sql_precedence=3,
)
"""A sign test. Unlike `>=`, it has no boundary rivals, which no row could witness because no value is zero."""


def _claim_number(
    context: OperatorContext, note: str, corrupt: Callable[[np.ndarray], np.ndarray | float], *, nullable: bool = False
) -> tuple[Column, Column]:
    """A numeric column and its delivered form, in which `corrupt` has replaced some values."""
    column = context.choose_column(
        "amount", "quantity", "measurement", where=lambda column: context.can_claim(column) and column.thresholds
    )

    def corrupt_values(data: DataContext, frame: Frame) -> Frame:
        rows = data.select_rows(count_rows(frame), 0.07)
        frame[column.name][rows] = corrupt(frame[column.name][rows])
        return frame

    # `note` describes the source: in the column's description, it would outlive only the options that filter rows.
    context.alter_delivery(corrupt_values, f"{column} {note}")
    delivered = context.claim_column(column, replace(column, nullable=nullable))
    if not nullable:  # After an option that filters rows, later rules still need `column.source` for witnesses.
        context.table = replace(context.table, columns=context.table.columns | {column.name: column})
    return column, delivered


@register_operator(id="default_number", phase=Phase.CLEAN, family="nulls", is_inferable=True)
def fill_missing_number(context: OperatorContext) -> RuleTemplate:
    """A missing number takes a standard value."""
    column, delivered = _claim_number(context, "is empty if none was recorded.", lambda values: np.nan, nullable=True)
    return RuleTemplate(
        title=f"Fill in missing {column.label}",
        label="filled",
        options={"default": context.choose_thresholds(column)},
        build=lambda default: [Derive(column, fill_null(delivered, default))],
        describe=lambda default: [
            f"An empty {column} is taken to be {format_quantity(default, column.unit)}.",
            f"{capitalize(context.plural)} with no {column} get the standard {format_quantity(default, column.unit)}.",
        ],
    )


@register_operator(id="sentinel_value", phase=Phase.CLEAN, family="nulls", is_inferable=True)
def replace_sentinel(context: OperatorContext) -> RuleTemplate:
    """A reserved number stands for a value that was not captured."""
    sentinel = context.random.choice([-1, -999, 999_999])
    column, delivered = _claim_number(context, f"is {sentinel} if it was not captured.", lambda values: sentinel)

    def build(default: float | None) -> list[Step]:
        if default is None:
            return [Filter(delivered.differs_from(sentinel))]
        return [Derive(column, select_case((delivered.equals(sentinel), default), default=delivered))]

    def describe(default: float | None) -> list[str]:
        treatment = "is left out" if default is None else f"is given {format_quantity(default, column.unit)} instead"
        return [
            f"{capitalize(add_article(context.noun))} whose {column} is {sentinel} {treatment}.",
            f"{sentinel} in {column} is a placeholder, and {add_article(context.noun)} that has it {treatment}.",
        ]

    return RuleTemplate(
        title=f"Handle uncaptured {column.label}",
        label="checked",
        options={"default": [None, *context.choose_thresholds(column, 2)]},
        build=build,
        describe=describe,
    )


@register_operator(id="negative_values", phase=Phase.CLEAN, family="filters", weight=0.7, is_inferable=True)
def handle_negative_values(context: OperatorContext) -> RuleTemplate:
    """A number that cannot be negative sometimes arrives with a minus sign."""
    column, delivered = _claim_number(context, "has a minus sign in some rows.", np.negative)

    def describe(keeps_row: bool) -> list[str]:
        treatment = "counts with the absolute value" if keeps_row else "is left out"
        return [
            f"{capitalize(add_article(context.noun))} with a negative {column} {treatment}.",
            f"A minus sign in {column} is an entry error, and the {context.noun} {treatment}.",
        ]

    return RuleTemplate(
        title=f"Handle negative {column.label}",
        label="positive",
        options={"keeps_row": [False, True]},
        build=lambda keeps_row: [
            Derive(column, get_absolute(delivered)) if keeps_row else Filter(_is_non_negative(delivered))
        ],
        describe=describe,
    )


@register_operator(id="fallback_column", phase=Phase.CLEAN, family="nulls", is_inferable=True)
def fill_from_fallback(context: OperatorContext) -> RuleTemplate:
    """A missing number is taken from the first of two other columns that has one."""
    column, delivered = _claim_number(context, "is empty until it is confirmed.", lambda values: np.nan, nullable=True)

    def add_fallback(qualifier: str, other: Column | None = None) -> Column:
        def generate(data: DataContext, frame: Frame) -> np.ndarray:
            values = data.sample_amounts(count_rows(frame), frame[column.name], spread=0.25)
            is_missing = data.select_rows(len(values), 0.2)
            if other:
                is_missing &= ~np.isnan(frame[other.name])
            return np.where(is_missing, np.nan, np.ceil(values) if column.type == "integer" else values)

        description = f"The {qualifier} value of {column}, if there is one."
        fallback = context.create_column(f"{qualifier}_{column.name}", column.type, "other", description, nullable=True)
        return context.add_source_column(fallback, generate)

    first = add_fallback("estimated")
    second = add_fallback("quoted" if column.role == "amount" else "declared", first)
    return RuleTemplate(
        title=f"Complete {column.label}",
        label="backfilled",
        options={"order": [(first, second), (second, first)]},
        build=lambda order: [Derive(column, fill_null(fill_null(delivered, order[0]), order[1]))],
        describe=lambda order: [
            f"An empty {column} is taken from {order[0]}, or from {order[1]} if that is empty too.",
            f"{column} is the first value present among {column}, {order[0]} and {order[1]}, in that order.",
        ],
    )
