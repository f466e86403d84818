"""The interpreter's tables. Every column is a float64 array, with NaN for null.

Text is an index into a `TextPool`, an identifier is its number, and a time is seconds since 1970.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.tasks.synthesis.algebra.expressions import Column

type Frame = dict[str, np.ndarray]

TIME_TEXT_LENGTHS = {"timestamp": 19, "date": 10, "month": 7}
DISTINCT_TOLERANCE = 1e-4
"""Well above the grader's tolerance, so that frames found to differ here also differ for the grader."""


class TextPool:
    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._texts: list[str] = []

    def encode(self, text: str) -> float:
        if text not in self._codes:
            self._codes[text] = len(self._texts)
            self._texts.append(text)
        return float(self._codes[text])

    def encode_all(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self.encode(text) for text in texts], float)

    def decode(self, code: float) -> str:
        return self._texts[int(code)]

    def map_text(self, codes: np.ndarray, function: Callable[[str], Any]) -> np.ndarray:
        """Apply `function` to each distinct text. It returns text, a number or a boolean."""
        return self.map_values(codes, lambda code: function(self.decode(code)))

    def map_values(self, values: np.ndarray, function: Callable[[float], Any]) -> np.ndarray:
        """Apply `function` to each distinct value that is not null, and encode any text that it returns."""
        distinct, indices = np.unique(values, return_inverse=True)
        results = (value if value != value else function(value) for value in distinct.tolist())
        return np.array([self.encode(item) if isinstance(item, str) else item for item in results], float)[indices]

    def rank_text(self, codes: np.ndarray) -> np.ndarray:
        """Numbers that sort as the texts do."""
        ranks = {text: rank for rank, text in enumerate(sorted(map(self.decode, np.unique(codes[~np.isnan(codes)]))))}
        return self.map_text(codes, ranks.__getitem__)

    def to_arrow(self, frame: Frame, columns: Iterable[Column]) -> pa.Table:
        texts = pa.array(self._texts, pa.large_string())
        return pa.table({column.name: _to_array(frame[column.name], column, texts) for column in columns})


def _to_array(values: np.ndarray, column: Column, texts: pa.Array) -> pa.Array:
    if column.type == "number":
        return pa.array(values, from_pandas=True)
    integers = pa.array(np.nan_to_num(values).astype("int64"), mask=np.isnan(values))
    if column.type == "text":
        return texts.take(integers)
    if length := TIME_TEXT_LENGTHS.get(column.type):
        return pc.utf8_slice_codeunits(integers.cast(pa.timestamp("s")).cast(pa.large_string()), 0, length)
    if column.prefix:
        return pc.utf8_replace_slice(integers.cast(pa.large_string()), 0, 0, column.prefix)
    return integers


def parse_time(text: str) -> float:
    return float(np.datetime64(text, "s").astype("int64"))


def format_time(seconds: float, value_type: str) -> str:
    return str(np.datetime64(int(seconds), "s")).replace("T", " ")[: TIME_TEXT_LENGTHS[value_type]]


def count_rows(frame: Mapping[str, np.ndarray]) -> int:
    return len(next(iter(frame.values())))


def take_rows(frame: Mapping[str, np.ndarray], rows: np.ndarray) -> Frame:
    """`rows` is a mask or an array of indices."""
    return {name: values[rows] for name, values in frame.items()}


def concatenate_frames(first: Frame, *others: Frame) -> Frame:
    return {name: np.concatenate([frame[name] for frame in (first, *others)]) for name in first}


def are_frames_distinct(left: Frame, right: Frame) -> bool:
    """Whether the frames differ as multisets of rows."""
    if left.keys() != right.keys() or count_rows(left) != count_rows(right):
        return True
    names = [name for name in left if left[name] is not right[name] and _are_distinct(left[name], right[name])]
    if not names:
        return False
    if any(_are_distinct(np.sort(left[name]), np.sort(right[name])) for name in names):
        return True
    left_order, right_order = (np.lexsort([frame[name].round(6) for name in reversed(left)]) for frame in (left, right))
    return any(_are_distinct(left[name][left_order], right[name][right_order]) for name in left)


def _are_distinct(left: np.ndarray, right: np.ndarray) -> bool:
    return bool((np.abs(left - right) > DISTINCT_TOLERANCE).any() or (np.isnan(left) != np.isnan(right)).any())
