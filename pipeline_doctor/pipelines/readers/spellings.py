"""Removes stray padding and composes decomposed accents in a text column, unless a stage depends on them."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.pipelines.readers.context import ReadContext
from pipeline_doctor.pipelines.readers.text_arrays import match_values, view_bytes
from pipeline_doctor.pipelines.readers.usage import Use

_FIRST_COMBINING_MARK_BYTE = 0xCC
_SPELLING_USES = (Use.TEXT, Use.CLEANING, Use.JOIN_KEY, Use.COLUMN_MATCH, Use.PATTERN_MATCH)


def unify_spellings(name: str, texts: pa.Array, context: ReadContext) -> pa.Array:
    """Return `texts` with composed accents, and trimmed if its padding is uniform or splits one value in two."""
    usage = context.usage.get_column(name)
    if usage.has_use(Use.TEXT, Use.CLEANING) or not _has_padding_or_marks(texts):
        return texts
    encoded = texts.dictionary_encode()
    values = encoded.dictionary
    unified = pc.if_else(match_values(values, r".*[\x{300}-\x{36f}].*"), _compose_accents(values), values)
    trimmed = pc.if_else(match_values(unified, " *"), unified, pc.utf8_trim(unified, " "))
    is_uniform = _has_uniform_padding(unified)
    if is_uniform or len(pc.unique(trimmed)) < len(pc.unique(unified)):
        unified = trimmed
    is_changed = pc.not_equal(unified, values)
    if not is_changed.true_count:
        return texts
    # Under uniform padding, a comparison with the trimmed text cannot be meant to single out the padded rows.
    is_compared = not is_uniform and not set(usage.literals).isdisjoint(unified.filter(is_changed).to_pylist())
    is_quoted = not context.usage.strings.union(usage.literals).isdisjoint(values.filter(is_changed).to_pylist())
    subject = f"padding or decomposed accents in {is_changed.true_count:,} distinct values"
    if usage.has_use(*_SPELLING_USES) or usage.substrings or is_compared or is_quoted:
        context.add_note(f"{name}: {subject} kept, because a stage compares the text")
        return texts
    context.add_note(f"{name}: {subject} normalized")
    return unified.take(encoded.indices)


def _has_padding_or_marks(texts: pa.Array) -> bool:
    data, starts, stops = view_bytes(texts)
    if not len(data):
        return False
    has_marks = data.max() >= _FIRST_COMBINING_MARK_BYTE and np.any(data >> 1 == _FIRST_COMBINING_MARK_BYTE >> 1)
    return bool(has_marks or ord(" ") in data[starts] or ord(" ") in data[stops - 1])


def _has_uniform_padding(values: pa.Array) -> bool:
    """Return whether the distinct `values` are padded to one width, or each by the same number of spaces."""
    values = values.filter(pc.invert(match_values(values, " *")))
    lengths = pc.utf8_length(values)
    padding_lengths = pc.subtract(lengths, pc.utf8_length(pc.utf8_trim(values, " ")))
    is_uniform = len(pc.unique(lengths)) == 1 or len(pc.unique(padding_lengths)) == 1
    return len(values) > 1 and is_uniform and pc.max(padding_lengths).as_py() > 0


def _compose_accents(values: pa.Array) -> pa.Array:
    return pa.array([unicodedata.normalize("NFC", value) for value in values.to_pylist()], values.type)
