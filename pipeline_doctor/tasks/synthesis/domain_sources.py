"""The event and dimension sources of a domain, before any operator adds to them."""

import math
from dataclasses import replace

import numpy as np

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column
from pipeline_doctor.tasks.synthesis.algebra.frames import Frame, count_rows
from pipeline_doctor.tasks.synthesis.algebra.functions import SECONDS_PER_DAY
from pipeline_doctor.tasks.synthesis.domains import Dimension, DimensionKind, Domain, Entity, Event
from pipeline_doctor.tasks.synthesis.prose import format_values
from pipeline_doctor.tasks.synthesis.sources import ColumnGenerator, DataContext, SourceSpec

DIMENSION_KINDS: tuple[DimensionKind, ...] = ("account", "item", "site")
EVENTS_PER_ACCOUNT = 12
FIXED_ROW_COUNTS = {"item": 36, "site": 26}
ROUND_MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def list_round_values(low: float, high: float) -> tuple[int, ...]:
    """The round whole numbers from `low` to `high`."""
    values = (
        mantissa * 10**exponent for exponent in range(math.ceil(math.log10(high + 1))) for mantissa in ROUND_MANTISSAS
    )
    return tuple(round(value) for value in values if low <= value <= high and value == round(value))


def create_key_column(entity: Entity) -> Column:
    return Column(f"{entity.name}_id", "identifier", "key", f"Identifies the {entity.noun}.", prefix=entity.prefix)


def build_dimension_source(domain: Domain, kind: DimensionKind) -> SourceSpec:
    dimension: Dimension = getattr(domain, kind)
    key = create_key_column(dimension)

    def create_rows(data: DataContext) -> Frame:
        row_count = FIXED_ROW_COUNTS.get(kind, max(data.batch.row_count // EVENTS_PER_ACCOUNT, 26))
        return {key.name: data.create_identifiers(row_count)}

    source = SourceSpec(
        name=dimension.table,
        description=f"Master data on {dimension.plural}.",
        columns={key.name: key},
        create_rows=create_rows,
    )
    _add_categories(source, dimension.categories)
    _add_column(
        source,
        Column(dimension.since, "date", "other", "A date, as YYYY-MM-DD.", source=source.name),
        lambda data, frame: data.period.start - data.rng.integers(1, 240, count_rows(frame)) * SECONDS_PER_DAY,
    )
    return source


def build_event_source(domain: Domain, event: Event) -> SourceSpec:
    key = create_key_column(event)
    source = SourceSpec(
        name=event.table,
        description=f"The {event.plural} as recorded.",
        columns={key.name: key},
        create_rows=lambda data: {key.name: data.create_identifiers(data.batch.row_count)},
    )
    for kind in DIMENSION_KINDS:
        _add_reference(source, getattr(domain, kind))
    _add_column(
        source,
        Column(event.timestamp, "timestamp", "event_time", f"{event.description}, in UTC.", source=source.name),
        lambda data, frame: np.sort(data.sample_times(count_rows(frame))),
    )
    if completion := event.completion:
        _add_column(
            source,
            Column(completion.name, "timestamp", "end_time", f"{completion.description}, in UTC."),
            lambda data, frame: (
                frame[event.timestamp]
                + np.ceil(data.sample_amounts(count_rows(frame), completion.typical_minutes * 60))
            ),
        )
    statuses = (*event.valid_statuses, event.pending_status, *event.invalid_statuses)
    _add_column(
        source,
        Column("status", "text", "status", f"{format_values(statuses)}.", values=statuses, source=source.name),
        lambda data, frame: data.choose_texts(statuses, count_rows(frame), skew=1.7),
    )
    _add_categories(source, event.categories)
    for name, clause in event.flags.items():
        _add_column(
            source,
            Column(name, "integer", "flag", f"1 if the {event.noun} {clause}, otherwise 0.", source=source.name),
            lambda data, frame: data.select_rows(count_rows(frame), 0.25),
        )
    _add_numbers(source, domain, event)
    return source


def _add_numbers(source: SourceSpec, domain: Domain, event: Event) -> None:
    quantity, measurement, amount = event.quantity, event.measurement, event.amount

    def sample_in_proportion(typical: float) -> ColumnGenerator:
        def generate(data: DataContext, frame: Frame) -> np.ndarray:
            scale = np.sqrt(frame[quantity.name] / quantity.typical) if quantity else 1.0
            return data.sample_amounts(count_rows(frame), typical * scale)

        return generate

    def add_number(column: Column, typical: float, generate: ColumnGenerator) -> None:
        thresholds = list_round_values(max(0.5 * typical, 2), 2.2 * typical)
        _add_column(source, replace(column, thresholds=thresholds, source=source.name), generate)

    if quantity:
        add_number(
            Column(quantity.name, "integer", "quantity", f"The number of {quantity.unit}.", unit=quantity.unit),
            quantity.typical,
            lambda data, frame: np.ceil(data.sample_amounts(count_rows(frame), quantity.typical - 0.5)),
        )
    if measurement:
        name = f"{measurement.name}_{measurement.unit}"
        column = Column(name, "number", "measurement", f"Measured in {measurement.unit}.", unit=measurement.unit)
        add_number(column, measurement.typical, sample_in_proportion(measurement.typical))
    if amount:
        column = Column(
            amount.name, "number", "amount", f"{amount.description}, in {domain.currency}.", unit=domain.currency
        )
        add_number(column, amount.typical, sample_in_proportion(amount.typical))


def _add_reference(source: SourceSpec, dimension: Dimension) -> None:
    key = create_key_column(dimension)

    def generate(data: DataContext, frame: Frame) -> np.ndarray:
        identifiers = data.rng.permutation(data.get_rows(dimension.table)[key.name])
        return data.choose_values(identifiers[1:], count_rows(frame), skew=0.5)  # One entity has no events.

    _add_column(source, key, generate)


def _add_categories(source: SourceSpec, categories: dict[str, list[str]]) -> None:
    for name, values in categories.items():
        column = Column(name, "text", "category", f"{format_values(values)}.", values=tuple(values), source=source.name)
        _add_column(source, column, _sample_category(column))


def _sample_category(column: Column) -> ColumnGenerator:
    return lambda data, frame: data.choose_texts(column.values, count_rows(frame))


def _add_column(source: SourceSpec, column: Column, generate: ColumnGenerator) -> None:
    source.columns[column.name] = column
    source.all_columns[column.name] = column
    source.generators[column.name] = generate
