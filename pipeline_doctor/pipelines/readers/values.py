"""Builds Arrow columns for formats in which each cell has its own type."""

import json
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa

from pipeline_doctor.pipelines.manifest import Source
from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import RawColumn, ReadContext
from pipeline_doctor.pipelines.readers.parsing import NULL_MARKERS, get_null_markers, parse_column

_KINDS = {int: "numbers", float: "numbers", bool: "booleans", datetime: "dates", timedelta: "durations"}


class MixedColumnError(PipelineError):
    """The cells of a column have incompatible types."""


def create_raw_column(cells: Sequence[Any]) -> RawColumn:
    return RawColumn(build_text_array(cells), cells)


def get_text_size(cells: Sequence[Any]) -> int:
    return sum(len(cell) for cell in cells if isinstance(cell, str | bytes))


def replace_null_markers(values: Sequence[Any], markers: list[str]) -> list[Any]:
    """Return `values` with None for each value whose text form is in `markers`."""
    marker_set = set(markers)
    return [None if _format_value(value) in marker_set else value for value in values]


def build_column(name: str, values: Sequence[Any], source: Source) -> pa.Array:
    if declared_markers := get_null_markers(name, source):
        values = replace_null_markers(values, declared_markers)
    if name in source.types:
        return parse_column(name, build_text_array(values), ReadContext(source, separator=","))
    kinds = sample_value_kinds(values)
    if len(kinds) > 1:
        markers = {"", *(NULL_MARKERS if declared_markers is None else [])}
        without_markers = [None if isinstance(value, str) and value.strip() in markers else value for value in values]
        if len(kinds := sample_value_kinds(without_markers)) > 1:
            examples = " and ".join(f"{kind} ({str(value)[:40]!r})" for kind, value in kinds.items())
            raise MixedColumnError(f"column {name!r} mixes {examples}; set `types: {{{name}: text}}` or `null_values`")
        values = without_markers
    if not kinds:
        return pa.nulls(len(values), pa.float64())
    if "text" in kinds:
        return build_text_array(values)
    try:
        return pa.array(values, from_pandas=True)
    except OverflowError, pa.ArrowInvalid:
        if all(isinstance(value, int | None) for value in values):
            return parse_column(name, build_text_array(values), ReadContext(source, separator=","))
        raise PipelineError(
            f"column {name!r} mixes fractions with integers too large for a float; set `types: {{{name}: text}}`"
        ) from None


def sample_value_kinds(values: Sequence[Any]) -> dict[str, Any]:
    """Return one example of each kind of value in `values`, by kind."""
    examples = {type(value): value for value in values if value is not None and value == value}
    return {_KINDS.get(value_type, "text"): value for value_type, value in examples.items()}


def build_text_array(values: Sequence[Any]) -> pa.Array:
    return pa.array([_format_value(value) for value in values], pa.large_string())


def _format_value(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_format_value)
    if isinstance(value, date | time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else str(value)
