"""Finds subtotal and total rows. A row is left out only if both its label and its numbers show that it is one."""

import re
from bisect import bisect_left
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import RawTable, ReadContext
from pipeline_doctor.pipelines.readers.numbers import FORMATTED_PATTERN
from pipeline_doctor.pipelines.readers.text_arrays import SAMPLE_SIZE, match_values, view_bytes
from pipeline_doctor.pipelines.readers.usage import Use

_EXPLICIT_WORDS = r"sub[ -]?totals?|grand totals?|sous-total|(?:zwischen|gesamt)summe|subtota(?:al|le)|[小合总總][计計]"
_WORDS = rf"{_EXPLICIT_WORDS}|totals?|totaal|totale|sum|summe|summa|gesamt|ergebnis|итого"
_LABEL_PATTERN = rf"(?is)(?:.*[^\pL\d])?(?:{_WORDS})[^\pL\d]*|[^\pL\d]*(?:{_WORDS})[^\pL\d].*"
_LAST_LABEL_PATTERN = re.compile(r"(?:all(?: \w+)?|overall|average|insgesamt):?", re.IGNORECASE)
"""Labels that are common as data, and count only in the last row."""
_LABEL_FRAGMENTS = (b"tota", b"sum", b"samt", b"gebn")
_NUMBER_PATTERN = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
_MAX_LABEL_COLUMNS = 3


def find_total_rows(table: RawTable, context: ReadContext) -> list[int]:
    """Return the indices of the total rows. Raise `PipelineError` for a row that may be either a total or data."""
    labels = _find_labels(table)
    if context.source.total_rows == "drop":
        return sorted(labels)
    if any(_is_selected_by_stage(name, label, context) for name, label in set(labels.values())):
        context.add_note("total rows kept, because a stage refers to their label")
        return []
    sums = _ColumnSums(table)
    row_indices = _verify_labelled_rows(table, labels, sums, context) if labels else []
    if not row_indices:
        _check_unlabelled_rows(table, sums, context)
    return row_indices


def _find_labels(table: RawTable) -> dict[int, tuple[str, str]]:
    """Return the column and the text of each label, by row index. Only the first non-numeric columns are searched."""
    labels: dict[int, tuple[str, str]] = {}
    searched_count = 0
    for name, column in table.items():
        data = view_bytes(column.texts).data
        if not len(data) or (max_byte := data.max()) < ord("A"):
            continue
        if _LAST_LABEL_PATTERN.fullmatch(last_text := (column.texts[-1].as_py() or "").strip()):
            labels.setdefault(len(column.texts) - 1, (name, last_text))
        lowercase = data | 0x20
        if max_byte >= 0xD0 or any(_contains_bytes(lowercase, fragment) for fragment in _LABEL_FRAGMENTS):
            encoded = column.texts.dictionary_encode()
            row_indices = pc.indices_nonzero(match_values(encoded.dictionary, _LABEL_PATTERN).take(encoded.indices))
            for row_index, text in zip(
                row_indices.to_pylist(), column.texts.take(row_indices).to_pylist(), strict=True
            ):
                labels.setdefault(row_index, (name, text.strip()))
        if (searched_count := searched_count + 1) == _MAX_LABEL_COLUMNS:
            break
    return labels


def _contains_bytes(data: np.ndarray, fragment: bytes) -> bool:
    """For a short `fragment`, this is several times faster than `bytes.find`."""
    start_count = max(len(data) - len(fragment) + 1, 0)
    is_match = data[:start_count] == fragment[0]
    for offset in range(1, len(fragment)):
        if not is_match.any():
            return False
        is_match &= data[offset : offset + start_count] == fragment[offset]
    return bool(is_match.any())


def _is_selected_by_stage(name: str, label: str, context: ReadContext) -> bool:
    """A stage may filter by the label, or pivot it into a column name."""
    literals = [literal.lower() for literal in context.usage.get_column(name).literals]
    alternatives = [text.strip("%*.^$") for literal in literals for text in literal.split("|")]
    has_literal = any(text in label.lower() and re.search(_WORDS, text) for text in alternatives)
    return has_literal or any(label in stage.read_names - stage.created_names for stage in context.usage.stages)


class _ColumnSums:
    """The numeric columns of a table, parsed leniently and only on demand."""

    def __init__(self, table: RawTable) -> None:
        self._table = table

    @cached_property
    def numeric_names(self) -> list[str]:
        samples = {name: column.texts[:SAMPLE_SIZE].drop_null() for name, column in self._table.items()}
        return [
            name
            for name, sample in samples.items()
            if sample and 2 * match_values(pc.utf8_trim_whitespace(sample), FORMATTED_PATTERN).true_count >= len(sample)
        ]

    def parse_numbers(self, name: str, row_count: int) -> np.ndarray:
        """Return the first `row_count` cells, with NaN for other text. A mark before three digits is grouping."""
        texts = self._table[name].texts[:row_count]
        try:
            return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            pass
        for pattern, replacement in (
            (r"^\D*[(\x{2212}]", "-"),
            (r"[^\d.,e-]|^\pL+|\pL+$", ""),
            (r"^(.*)-$", r"-\1"),
            (r"^(-?[1-9]\d{0,2})\.(\d{3})(?:\.(\d{3}))?(?:\.(\d{3}))?,", r"\1\2\3\4."),
            (r",(\d{3})", r"\1"),
            (",", "."),
        ):
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        numbers = pc.if_else(match_values(texts, _NUMBER_PATTERN), texts, None)
        return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _is_close(sums: np.ndarray | float, value: float) -> np.ndarray:
    """A displayed total and its terms are rounded separately, so a fraction may differ by a few hundredths."""
    rounding_error = 0 if value.is_integer() else min(0.021, abs(value) / 1000)
    return np.asarray(np.abs(sums - value) <= max(1e-9 * abs(value), rounding_error))


class _LabelledRows:
    """Compares each labelled row with the sums of the unlabelled rows around it."""

    def __init__(self, table: RawTable, labels: dict[int, tuple[str, str]], sums: _ColumnSums) -> None:
        self.row_count = len(next(iter(table.values())).texts)
        self._labels = labels
        self._bounds = [-1, *sorted(labels), self.row_count]
        self._numbers = {name: sums.parse_numbers(name, self.row_count) for name in sums.numeric_names}
        is_labelled = np.zeros(self.row_count, bool)
        is_labelled[list(labels)] = True
        null_masks = {name: column.texts.is_null().to_numpy(zero_copy_only=False) for name, column in table.items()}
        self._null_masks = {name: mask for name, mask in null_masks.items() if not mask[~is_labelled].any()}
        # Item i is the sum of the unlabelled rows above row i.
        self._cumulative = {
            name: np.concatenate([[0], np.where(is_labelled, 0, np.nan_to_num(values)).cumsum()])
            for name, values in self._numbers.items()
        }

    def find_null_columns(self, row_index: int) -> list[str]:
        """Return the columns that are null in this row and in no unlabelled row."""
        return [name for name, mask in self._null_masks.items() if mask[row_index]]

    def is_marked(self, row_index: int) -> bool:
        """Return whether more than the word `Total`, which may be part of a name, sets the row apart."""
        name, label = self._labels[row_index]
        is_explicit = re.search(_EXPLICIT_WORDS, label, re.IGNORECASE)
        return bool(is_explicit or self.find_null_columns(row_index) or name in self._numbers)

    def compare_sums(self, row_index: int, *, is_marked: bool) -> list[bool]:
        """For each number in the row, return whether it is the sum of a run of rows that ends or starts there."""
        position = bisect_left(self._bounds, row_index)
        start = self._bounds[position - 1] + 1
        edges = [0, start, self._bounds[position + 1], self.row_count]
        if is_marked:
            earlier_bounds = self._bounds[max(position - SAMPLE_SIZE, 0) : position]
            edges += [*(bound + 1 for bound in earlier_bounds), *range(start, row_index)]
        else:
            edges = [edge for edge in edges if not row_index - 1 <= edge <= row_index + 2]
        signs = np.where(np.array(edges) > row_index, -1, 1)
        return [
            bool(_is_close(signs * (cumulative[row_index] - cumulative[np.array(edges, int)]), value).any())
            for name, cumulative in self._cumulative.items()
            if (value := self._numbers[name][row_index]) and not np.isnan(value)
        ]


def _verify_labelled_rows(
    table: RawTable, labels: dict[int, tuple[str, str]], sums: _ColumnSums, context: ReadContext
) -> list[int]:
    rows = _LabelledRows(table, labels, sums)
    # In a table with totals, the total of a single row needs no other evidence.
    has_totals = any((matches := rows.compare_sums(index, is_marked=False)) and all(matches) for index in labels)
    total_rows = []
    for row_index, (name, label) in sorted(labels.items()):
        is_last_row = row_index == rows.row_count - 1 and context.source.footer_rows is None
        is_footer = is_last_row and bool(re.fullmatch(rf"(?:{_WORDS}):?", label, re.IGNORECASE))
        is_marked = is_footer or rows.is_marked(row_index)
        matches = rows.compare_sums(row_index, is_marked=is_marked or has_totals)
        is_filtered = _is_null_tested(rows.find_null_columns(row_index), context)
        is_filtered = is_filtered or context.usage.get_column(name).has_use(Use.TEXT)
        if any(matches) and (is_marked or all(matches)):
            total_rows.append(row_index)
        elif is_footer or (matches and is_marked and not is_filtered):
            raise PipelineError(
                f"data row {row_index + 1} is labelled {label[:40]!r}, but is not the sum of other rows; set "
                "`total_rows: drop` to leave out every row with such a label, or `total_rows: keep`"
            )
    return total_rows


def _is_null_tested(names: list[str], context: ReadContext) -> bool:
    """A stage that tests one of these columns for null presumably filters the rows itself."""
    return any(context.usage.get_column(name).has_use(Use.NULL_TEST) for name in names)


def _check_unlabelled_rows(table: RawTable, sums: _ColumnSums, context: ReadContext) -> None:
    """Reject a row that has the first null of a column and the sums of the rows above."""
    for name, column in table.items():
        if not column.texts.null_count or _is_null_tested([name], context):
            continue
        row_index, *later_indices = pc.indices_nonzero(column.texts.is_null())[:2].to_pylist()
        footer_row_count = len(column.texts) - row_index
        is_footer = footer_row_count <= 3 and row_index >= 3 and context.source.footer_rows is None
        if is_footer and any(_compare_with_sums(table, sums, 0, row_index)):
            raise PipelineError(
                f"data row {row_index + 1} contains the sum of the rows above and looks like a footer; set "
                f"`footer_rows` to {footer_row_count} to end the table above it, or to 0 if it is data"
            )
        groups = [(0, row_index), *((row_index + 1, index) for index in later_indices)]
        if (later_indices or row_index >= 3 or _has_large_number(table, sums, row_index)) and all(
            (matches := _compare_with_sums(table, sums, start, stop)) and all(matches) for start, stop in groups
        ):
            raise PipelineError(
                f"data row {row_index + 1} has no {name!r} and contains the sum of the rows above, like a subtotal; "
                "remove such rows, or set `total_rows: keep` and filter them in a stage"
            )


def _has_large_number(table: RawTable, sums: _ColumnSums, row_index: int) -> bool:
    """A one-digit number often equals the sum of two rows by chance."""
    return any(len(table[name].texts[row_index].as_py() or "") > 1 for name in sums.numeric_names)


def _compare_with_sums(table: RawTable, sums: _ColumnSums, start: int, row_index: int) -> list[bool]:
    """For each number in a row, return whether it is the sum of several rows, from `start` up to that row."""
    matches = []
    for name in sums.numeric_names:
        if table[name].texts[row_index].is_valid:
            values = sums.parse_numbers(name, row_index + 1)
            terms = np.nan_to_num(values[start:-1])
            if not np.isnan(values[-1]):
                matches.append(bool(np.count_nonzero(terms) > 1 and values[-1] and _is_close(terms.sum(), values[-1])))
    return matches
