"""Tests on `large_string` arrays. Those on bytes are an order of magnitude faster than a regular expression."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SAMPLE_SIZE = 64
MAX_EXAMPLE_CHARACTERS = 40


class TextBytes(NamedTuple):
    """Views of the buffers of an array. Empty and null values are omitted from `starts` and `stops`."""

    data: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def view_bytes(texts: pa.Array) -> TextBytes:
    _, offset_buffer, data_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    if offsets[0]:
        offsets = offsets - offsets[0]
    starts, stops = offsets[:-1], offsets[1:]
    if not (has_bytes := stops > starts).all():
        return TextBytes(data, starts[has_bytes], stops[has_bytes])
    return TextBytes(data, starts, stops)


def match_values(values: pa.Array, pattern: str) -> pa.BooleanArray:
    """Return a mask of the values that match `pattern` in full. It is null where a value is."""
    return pc.match_substring_regex(values, f"^(?:{pattern})$")


def find_first_mismatch(values: pa.Array, pattern: str) -> str | None:
    # Most mismatching columns are detected in the first chunk.
    for chunk in (values[:SAMPLE_SIZE], values[SAMPLE_SIZE:]):
        if len(chunk) and (mismatches := chunk.filter(pc.invert(match_values(chunk, pattern)))):
            return mismatches[0].as_py()[:MAX_EXAMPLE_CHARACTERS]
    return None


def matches_all(values: pa.Array, pattern: str) -> bool:
    return find_first_mismatch(values, pattern) is None


def matches_any(values: pa.Array, pattern: str) -> bool:
    return bool(pc.any(match_values(values, pattern)).as_py())


def replace_with_null(texts: pa.Array, null_markers: list[str]) -> pa.Array:
    is_marker = pc.is_in(texts, pa.array(null_markers, texts.type))
    return pc.if_else(is_marker, None, texts) if is_marker.true_count else texts
