"""Reads JSON Lines. Arrow's reader would turn dates into timestamps and round the largest integers."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import RawTable, ReadContext
from pipeline_doctor.pipelines.readers.limits import check_shape, check_size
from pipeline_doctor.pipelines.readers.text import read_utf8
from pipeline_doctor.pipelines.readers.values import create_raw_column

_IGNORED_LINE_PATTERN = re.compile(r"\s*(?:$|//|#|```)")


def read_jsonl(path: Path, context: ReadContext) -> RawTable:
    columns: dict[str, list[Any]] = {}
    for row_index, record in enumerate(_iterate_records(read_utf8(path, context).decode())):
        if not record.keys() <= columns.keys():
            check_shape(row_index, len(record.keys() | columns.keys()))
            columns.update({name: [None] * row_index for name in record if name not in columns})
        for name, values in columns.items():
            values.append(record.get(name))
        check_shape(row_index + 1, len(columns))
    return {name: create_raw_column(values) for name, values in columns.items()}


def _iterate_records(text: str) -> Iterator[dict[str, Any]]:
    """Yield the objects of one JSON array, or the object on each line."""
    decoder = json.JSONDecoder(object_pairs_hook=_build_record)
    if re.match(r"\s*\[\s*\{", text):
        records = _decode_json(decoder, text, "it is not one JSON array")
        if not all(isinstance(record, dict) for record in records):
            raise PipelineError("its JSON array has an item that is not an object")
        yield from records
        return
    # Not splitlines: JSON strings may contain U+2028 and other Unicode line breaks.
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        if _IGNORED_LINE_PATTERN.match(line):
            continue
        check_size("characters in a row", len(line))
        line = line.rstrip().removesuffix(",")
        if line.endswith(",}"):
            line = f"{line[:-2]}}}"
        record = _decode_json(decoder, line, f"line {line_number} is not one JSON object")
        if not isinstance(record, dict):
            raise PipelineError(f"line {line_number} is not a JSON object; write one object on each line")
        yield record


def _decode_json(decoder: json.JSONDecoder, text: str, problem: str) -> Any:
    try:
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        raise PipelineError(f"{problem}: {getattr(error, 'msg', error)}") from None


def _build_record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("it has the same key twice")
    return record
