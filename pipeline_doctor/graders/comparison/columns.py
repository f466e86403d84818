"""Encodes a column of two tables as integer keys that depend on its values and not on its storage type."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.graders.comparison.temporal import (
    ValueKind,
    encode_temporal_values,
    encode_text_values,
    may_have_equivalent_timestamps,
)
from pipeline_doctor.graders.comparison.tolerance import compute_tolerance, label_close_runs

_FLOAT_INTEGER_LIMIT = 2**53
_TEXT_TYPE = pa.large_string()


@dataclass(frozen=True, slots=True)
class EncodedColumn:
    """The actual values followed by the expected values. Two values can match only if all their keys are equal."""

    keys: list[np.ndarray]
    floats: np.ndarray | None = None
    """If set, two values match only if these floats are also close."""


def encode_columns(actual: pa.ChunkedArray, expected: pa.ChunkedArray) -> EncodedColumn:
    left, left_kind = _normalize_column(actual)
    right, right_kind = _normalize_column(expected)
    if left_kind == right_kind:
        if left_kind == ValueKind.TEXT:
            return EncodedColumn(_encode_text(pa.concat_arrays([left, right])))
        if left_kind == ValueKind.OTHER:
            return EncodedColumn([_factorize_text(pa.concat_arrays([left, right]))[1]])
        if left.type == right.type and not pa.types.is_floating(left.type) and not pa.types.is_decimal(left.type):
            return EncodedColumn(_encode_integers(pa.concat_arrays([left, right])))
        if left_kind == ValueKind.NUMBER:
            return _encode_numbers(left, right)
    return EncodedColumn(list(np.hstack([_encode_with_kind(left, left_kind), _encode_with_kind(right, right_kind)])))


def _normalize_column(column: pa.ChunkedArray) -> tuple[pa.Array, ValueKind]:
    """Return `column` as one array in the widest type of its kind, and that kind."""
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    data_type = array.type
    if pa.types.is_floating(data_type):
        return _cast_array(array, pa.float64()), ValueKind.NUMBER
    if data_type in (_TEXT_TYPE, pa.string(), pa.string_view(), pa.null()):
        return _cast_array(array, _TEXT_TYPE), ValueKind.TEXT
    if data_type == pa.uint64() or pa.types.is_decimal(data_type):
        return array, ValueKind.NUMBER
    if pa.types.is_integer(data_type) or pa.types.is_boolean(data_type):
        return _cast_array(array, pa.int64()), ValueKind.NUMBER
    if pa.types.is_timestamp(data_type):
        return array, ValueKind.ZONED if data_type.tz else ValueKind.NAIVE
    if pa.types.is_date(data_type):
        return array.cast(pa.timestamp("ms")), ValueKind.NAIVE
    if pa.types.is_duration(data_type):
        return array, ValueKind.DURATION
    texts = [None if value is None else repr(value) for value in array.to_pylist()]
    return pa.array(texts, _TEXT_TYPE), ValueKind.OTHER


def _cast_array(array: pa.Array, data_type: pa.DataType) -> pa.Array:
    return array if array.type == data_type else array.cast(data_type)


def _encode_integers(array: pa.Array) -> list[np.ndarray]:
    bits = array.view(pa.int64())
    if not array.null_count:
        return [bits.to_numpy()]
    return [bits.fill_null(0).to_numpy(), array.is_null().to_numpy(zero_copy_only=False).astype(np.int64)]


def _factorize_text(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct values, and each row's index into them."""
    encoded = pc.dictionary_encode(texts, null_encoding="encode") if texts.null_count else texts.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)


def _encode_text(array: pa.Array) -> list[np.ndarray]:
    texts, codes = _factorize_text(array)
    return list(encode_text_values(texts).take(codes, axis=1)) if may_have_equivalent_timestamps(texts) else [codes]


def _encode_with_kind(array: pa.Array, kind: ValueKind) -> np.ndarray:
    """Return three keys for each value, the first being its kind, for comparison with a column of another type."""
    if kind == ValueKind.TEXT:
        texts, codes = _factorize_text(array)
        return encode_text_values(texts).take(codes, axis=1)
    if kind in (ValueKind.NAIVE, ValueKind.ZONED, ValueKind.DURATION):
        return encode_temporal_values(array)
    # The other column has no value of this kind, so only nulls can match.
    keys = np.zeros((3, len(array)), np.int64)
    keys[0] = ~array.is_null(nan_is_null=True).to_numpy(zero_copy_only=False) * kind
    return keys


def _encode_numbers(left: pa.Array, right: pa.Array) -> EncodedColumn:
    left_floats, left_residuals = _convert_to_floats(left)
    right_floats, right_residuals = _convert_to_floats(right)
    floats = np.concatenate((left_floats, right_floats))
    keys = []
    if left_residuals is not None or right_residuals is not None:
        residuals = [
            np.zeros(len(left)) if left_residuals is None else left_residuals,
            np.zeros(len(right)) if right_residuals is None else right_residuals,
        ]
        keys.append(np.concatenate(residuals).view(np.int64))
    with np.errstate(invalid="ignore", over="ignore"):
        # Give equal numbers equal bits: -0.0 becomes 0.0, and every NaN becomes the same NaN.
        floats += 0.0
        floats[np.isnan(floats)] = np.nan
        sorted_floats = np.sort(floats)
        gaps = sorted_floats[1:] - sorted_floats[:-1]
    if not ((gaps > 0) & (gaps <= compute_tolerance(sorted_floats[:-1], sorted_floats[1:]))).any():
        return EncodedColumn([floats.view(np.int64), *keys])
    run_indices, exceeds_tolerance = label_close_runs(floats)
    return EncodedColumn([run_indices, *keys], floats if exceeds_tolerance.any() else None)


def _convert_to_floats(array: pa.Array) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the nearest floats, with NaN for null, and the rounding errors of large integers (None if none)."""
    if pa.types.is_decimal(array.type):
        values = array.to_pylist()
        residuals = [
            int(value) - int(float(value)) if value and abs(value) >= _FLOAT_INTEGER_LIMIT else 0 for value in values
        ]
        return np.array(values, np.float64), np.array(residuals, np.float64)
    floats = array.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
    if pa.types.is_floating(array.type) or not (np.abs(floats) >= _FLOAT_INTEGER_LIMIT).any():
        return floats, None
    integers = array.fill_null(0).to_numpy()
    # A float represents each of the two parts exactly, so the subtraction has no rounding error.
    low_bits = integers % 2048
    return floats, (integers - low_bits).astype(np.float64) - np.nan_to_num(floats) + low_bits
