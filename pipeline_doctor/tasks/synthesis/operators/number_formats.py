"""Operators that convert a number from its delivered format, unit or sign convention."""

from collections.abc import Callable

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import fill_null, is_in, parse_number, replace_text, select_case
from pipeline_doctor.tasks.synthesis.algebra.steps import Derive, Step
from pipeline_doctor.tasks.synthesis.domains import Measurement
from pipeline_doctor.tasks.synthesis.operators.context import NotApplicableError, OperatorContext, require
from pipeline_doctor.tasks.synthesis.operators.pricing import get_amount
from pipeline_doctor.tasks.synthesis.operators.registry import register_operator
from pipeline_doctor.tasks.synthesis.plan import Phase, RuleTemplate
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import DataContext

CURRENCY_SYMBOLS = {"USD": "$", "CAD": "$", "AUD": "$", "EUR": "€", "GBP": "£"}
MIN_GROUPED_THRESHOLD = 400
"""A column with a threshold this high is delivered with thousands separators."""
CUSTOMARY_UNITS = {
    "kg": ("lb", (0.4536, 0.454, 0.45)),
    "km": ("mi", (1.609, 1.61, 1.6)),
    "m": ("yd", (0.9144, 0.914, 0.91)),
    "litres": ("gal", (3.785, 4.546)),
    "tonnes": ("tons", (0.9072, 1.016)),
    "m3": ("yd3", (0.7646, 0.765, 0.76)),
}
"""A metric unit to a customary unit and the conversion factors in use for it."""


def _claim_as_text(
    context: OperatorContext, column: Column, note: str, style: Callable[[str], str]
) -> tuple[Column, bool]:
    """Deliver `column` as text such as `1,234.50`, passed through `style`. Also returns whether digits are grouped."""
    is_grouped = max(column.thresholds, default=0) >= MIN_GROUPED_THRESHOLD
    delivered = context.claim_column(column, Column(column.name, "text", description=f"{column.description} {note}"))

    def plant_thousands(data: DataContext, frame: Frame) -> Frame:
        values = frame[column.name]
        rows = data.select_rows(len(values), 0.04)
        values[rows] = (values[rows] + 1000).round(2)
        return frame

    def format_numbers(data: DataContext, frame: Frame) -> Frame:
        specification = ",.2f" if is_grouped else ".2f"
        frame[column.name] = data.texts.map_values(
            frame[column.name], lambda value: style(format(value, specification))
        )
        return frame

    if is_grouped:
        context.adjust_true_rows(plant_thousands)
    context.alter_delivery(format_numbers)
    return delivered, is_grouped


@register_operator(id="money_text", phase=Phase.CLEAN, family="parsing")
def parse_money_text(context: OperatorContext) -> RuleTemplate:
    """An amount arrives formatted for display."""
    amount = context.choose_column("amount", where=context.can_claim)
    symbol = context.random.choice([CURRENCY_SYMBOLS.get(amount.unit, f"{amount.unit} "), f"{amount.unit} "])
    delivered, is_grouped = _claim_as_text(context, amount, "Formatted for display.", lambda text: symbol + text)
    digits = replace_text(delivered, symbol, "")
    ignored = f"the leading `{symbol.strip()}`" + (" and any thousands commas" if is_grouped else "")
    return RuleTemplate(
        title=f"Parse {amount.label}",
        label="parsed",
        build=lambda: [Derive(amount, parse_number(replace_text(digits, ",", "") if is_grouped else digits))],
        describe=lambda: [
            f"{amount} is converted to a number, ignoring {ignored}.",
            f"{amount} arrives as text, and is read as a decimal number without {ignored}.",
        ],
    )


@register_operator(id="decimal_comma", phase=Phase.CLEAN, family="parsing")
def parse_decimal_comma(context: OperatorContext) -> RuleTemplate:
    """A number arrives in continental European notation."""
    column = context.choose_column("amount", "measurement", where=context.can_claim)
    delivered, is_grouped = _claim_as_text(
        context, column, "Text in a European locale.", lambda text: text.translate(str.maketrans(",.", ".,"))
    )
    digits = replace_text(delivered, ".", "") if is_grouped else delivered
    notation = "a decimal comma" + (" and a point between thousands" if is_grouped else "")
    return RuleTemplate(
        title=f"Parse {column.label}",
        label="numeric",
        build=lambda: [Derive(column, parse_number(replace_text(digits, ",", ".")))],
        describe=lambda: [
            f"{column} is written with {notation}, and is converted to a number.",
            f"{column} is parsed as a number that has {notation}.",
        ],
    )


def _convert_from_subunit(
    context: OperatorContext, column: Column, stem: str, subunit: str, factor: int
) -> RuleTemplate:
    """The source holds `column` as a whole number of `subunit`, of which `factor` make one unit."""
    description = column.description.replace(f"in {column.unit}.", f"in {subunit}.")
    delivered = context.claim_column(
        column, context.create_column(f"{stem}_{subunit}", "integer", "other", description)
    )

    def scale_values(data: DataContext, frame: Frame) -> Frame:
        return frame | {delivered.name: np.maximum((frame[column.name] * factor).round(), 1)}

    context.alter_delivery(scale_values)
    return RuleTemplate(
        title=f"Convert {stem.replace('_', ' ')} to {column.unit}",
        label="converted",
        build=lambda: [Derive(column, delivered / factor)],
        describe=lambda: [
            f"{column} is {delivered} divided by {factor:,}, without rounding.",
            f"{delivered} is converted to {column}, unrounded, at {factor:,} {subunit} to the unit.",
        ],
    )


@register_operator(id="minor_units", phase=Phase.CLEAN, family="units", weight=0.7)
def convert_minor_units(context: OperatorContext) -> RuleTemplate:
    """An amount arrives in the currency's minor unit."""
    amount = context.choose_column("amount", where=context.can_claim)
    subunit = {"GBP": "pence", "CHF": "centimes"}.get(amount.unit, "cents")
    return _convert_from_subunit(context, amount, amount.name, subunit, 100)


def _get_measurement(context: OperatorContext) -> tuple[Measurement, Column]:
    measurement = context.event.measurement
    if measurement is None:
        raise NotApplicableError
    return measurement, context.get_column(f"{measurement.name}_{measurement.unit}")


@register_operator(id="small_units", phase=Phase.CLEAN, family="units", weight=0.7)
def convert_small_units(context: OperatorContext) -> RuleTemplate:
    """A measurement arrives in a smaller unit than reports use."""
    measurement, column = _get_measurement(context)
    return _convert_from_subunit(context, column, measurement.name, measurement.small_unit, measurement.factor)


def _claim_with_unit(
    context: OperatorContext, other_unit: str, scale: float, digits: int, *, has_nulls: bool
) -> tuple[Column, Column]:
    """Deliver the measurement as a value and a unit. In `other_unit` it is multiplied by `scale` and rounded."""
    measurement, column = _get_measurement(context)
    description = f"{format_values([column.unit, other_unit])}." + (" Empty if none was recorded." if has_nulls else "")

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        codes = data.texts.encode_all([column.unit, other_unit])
        return data.choose_values(np.append(codes, np.nan) if has_nulls else codes, count_rows(frame), skew=1.5)

    unit = context.add_source_column(
        context.create_column(f"{measurement.name}_unit", "text", description=description, nullable=has_nulls), generate
    )
    reading = context.create_column(f"{measurement.name}_value", "number", description=f"In the unit given by {unit}.")

    def convert_values(data: DataContext, frame: Frame) -> Frame:
        values = frame[column.name]
        converted = np.maximum((values * scale).round(digits), 10.0**-digits)
        return frame | {reading.name: np.where(frame[unit.name] == data.texts.encode(other_unit), converted, values)}

    context.alter_delivery(convert_values)
    return context.claim_column(column, reading), unit


@register_operator(id="mixed_units", phase=Phase.CLEAN, family="schema_drift")
def convert_mixed_units(context: OperatorContext) -> RuleTemplate:
    """Each row states which of two units its measurement is in."""
    measurement, column = _get_measurement(context)
    small_unit, factor = measurement.small_unit, measurement.factor
    reading, unit = _claim_with_unit(context, small_unit, factor, 0, has_nulls=False)
    return RuleTemplate(
        title=f"Express {measurement.name.replace('_', ' ')} in {column.unit}",
        label="standardized",
        build=lambda: [Derive(column, select_case((unit.equals(small_unit), reading / factor), default=reading))],
        describe=lambda: [
            f"{column} is {reading}, divided by {factor:,} where {unit} is `{small_unit}`. It is not rounded.",
            f"A {reading} in `{small_unit}` is divided by {factor:,}, unrounded, to give {column}. One in "
            f"`{column.unit}` is taken as it is.",
        ],
    )


@register_operator(id="customary_units", phase=Phase.CLEAN, family="units", weight=2)
def convert_customary_units(context: OperatorContext) -> RuleTemplate:
    """Some measurements are in a customary unit, and some have no unit."""
    measurement, column = _get_measurement(context)
    require(column.unit in CUSTOMARY_UNITS)
    customary, factors = CUSTOMARY_UNITS[column.unit]
    reading, unit = _claim_with_unit(context, customary, 1 / factors[0], 2, has_nulls=True)

    def build(factor: float, assumed: str) -> list[Step]:
        is_customary = fill_null(unit, assumed).equals(customary)
        return [Derive(column, select_case((is_customary, reading * factor), default=reading))]

    return RuleTemplate(
        title=f"Convert {measurement.name.replace('_', ' ')} to metric",
        label="metric",
        options={"factor": factors, "assumed": [column.unit, customary]},
        build=build,
        describe=lambda factor, assumed: [
            f"{column} is {reading}, multiplied by {factor} where {unit} is `{customary}`, without rounding. An empty "
            f"{unit} means `{assumed}`.",
            f"{reading} is converted to {column}, unrounded, at {factor} {column.unit} per {customary}. A row with "
            f"no {unit} is in `{assumed}`.",
        ],
    )


@register_operator(id="refund_sign", phase=Phase.CLEAN, family="units")
def sign_refunds(context: OperatorContext) -> RuleTemplate:
    """Amounts are unsigned, and the type of entry gives their direction."""
    amount = get_amount(context, "charge")
    others = context.random.sample(["adjustment", "correction", "transfer"], 2)
    entry_types = ["sale", "refund", *others]
    entry_type = context.add_source_column(
        context.create_column(["entry_type", "posting_type"], "text", description=f"{format_values(entry_types)}."),
        lambda data, frame: data.choose_texts(entry_types, count_rows(frame), skew=2),
    )
    description = f"The recorded {amount} with its accounting sign, in {amount.unit}."
    signed = context.create_column(
        ["ledger_amount", "posted_amount"], "number", "amount", description, unit=amount.unit
    )
    return RuleTemplate(
        title="Apply the accounting sign",
        label="signed",
        options={"credits": [["refund"], *(["refund", other] for other in others)]},
        build=lambda credits: [Derive(signed, select_case((is_in(entry_type, credits), -amount), default=amount))],
        describe=lambda credits: [
            f"{signed} is minus {amount} where {entry_type} is {format_values(credits)}, and otherwise {amount}.",
            f"{signed} equals {amount}, negated only where {entry_type} is {format_values(credits)}.",
        ],
    )
