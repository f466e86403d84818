"""Detects kinds of value that occur in a hidden batch but not in the visible one, which would make a task unfair."""

from collections.abc import Container, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MAX_CATEGORY_COUNT = 12
MAX_SHAPE_COUNT = 12
SHAPE_RULES = (("[0-9]+", "9"), (r"\p{Ll}+", "a"), (r"\p{Lu}+", "A"))
"""Substitutions that reduce a string to its shape: `INV-1042` becomes `A-9`."""
ASCII_SHAPE_RULES = (("[0-9]+", "9"), ("[a-z]+", "a"), ("[A-Z]+", "A"))
"""Arrow compiles a pattern on every call, and a Unicode class takes milliseconds."""


class ColumnCases:
    """The cases in a visible column: nulls, negative numbers, and its categories or text shapes if they are few."""

    def __init__(self, column: pa.ChunkedArray, *, open_ended: bool = False) -> None:
        """An `open_ended` column, such as one of dates, is not categorical even if it has few distinct values."""
        self._has_nulls = column.null_count > 0
        self._has_negatives = _has_negatives(column)
        self._categories: set[str] | None = None
        self._shapes: set[str] | None = None
        if _is_text(column):
            values = pc.unique(column).drop_null()
            # The values of a short lookup table are few too, but count as categories only if they repeat.
            if not open_ended and len(values) <= min(MAX_CATEGORY_COUNT, len(column) // 10):
                self._categories = set(values.to_pylist())
            elif len(shapes := _compute_shapes(values)) <= MAX_SHAPE_COUNT:
                self._shapes = shapes

    def find_unseen_case(self, column: pa.ChunkedArray) -> str | None:
        """Describe a case that occurs in `column` but not in the visible column, or return None."""
        if column.null_count and not self._has_nulls:
            return "empty values"
        if not self._has_negatives and _has_negatives(column):
            return "negative values"
        if _is_text(column) and (self._categories is not None or self._shapes is not None):
            values = pc.unique(column).drop_null()
            if self._categories is not None and not self._categories.issuperset(values.to_pylist()):
                return "other categories"
            if self._shapes is not None and not self._shapes.issuperset(_compute_shapes(values)):
                return "text of another shape"
        return None

    def compute_unseen_mask(self, column: pa.ChunkedArray) -> np.ndarray:
        """Return a mask of the rows in `column` that have an unseen case."""
        unseen_mask = np.zeros(len(column), bool)
        if self.find_unseen_case(column):
            for mask in self._iterate_unseen_masks(column):
                unseen_mask |= mask.fill_null(False).to_numpy()
        return unseen_mask

    def _iterate_unseen_masks(self, column: pa.ChunkedArray) -> Iterator[pa.ChunkedArray]:
        if not self._has_nulls:
            yield column.is_null()
        if not self._has_negatives and _has_negatives(column):
            yield pc.less(column, 0)
        seen_values = self._shapes if self._categories is None else self._categories
        if _is_text(column) and seen_values is not None:
            if self._categories is None:
                for pattern, symbol in SHAPE_RULES:
                    column = pc.replace_substring_regex(column, pattern, symbol)
            yield pc.and_not(column.is_valid(), pc.is_in(column, pa.array(list(seen_values), column.type)))


def find_hidden_only_case(
    visible: pa.Table, hidden: Sequence[pa.Table], open_ended_columns: Container[str] = ()
) -> str | None:
    """Describe the first case that occurs in a `hidden` table but not in `visible`, or return None."""
    for name in visible.column_names:
        cases = ColumnCases(visible[name], open_ended=name in open_ended_columns)
        for table in hidden:
            if case := cases.find_unseen_case(table[name]):
                return f"column {name!r} has {case} in a hidden batch only"
    return None


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_large_string(column.type) or pa.types.is_string(column.type))


def _has_negatives(column: pa.ChunkedArray) -> bool:
    is_signed = pa.types.is_signed_integer(column.type) or pa.types.is_floating(column.type)
    return bool(is_signed and (pc.min(column).as_py() or 0) < 0)


def _compute_shapes(values: pa.Array) -> set[str]:
    for pattern, symbol in ASCII_SHAPE_RULES if pc.all(pc.string_is_ascii(values)).as_py() else SHAPE_RULES:
        values = pc.unique(pc.replace_substring_regex(values, pattern, symbol))
    return set(values.to_pylist())
