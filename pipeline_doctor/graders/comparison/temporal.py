"""Encodes dates, timestamps, durations and ISO 8601 text in one form that covers every unit and year."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

_HOUR_PATTERN = r"(?:[01]\d|2[0-3])"
_MINUTE_PATTERN = r"[0-5]\d"
_ISO_PATTERN = (
    r"^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])"
    rf"(?:[ T]{_HOUR_PATTERN}:{_MINUTE_PATTERN}(?::{_MINUTE_PATTERN}(?:\.\d{{1,9}})?)?"
    rf"(?:Z|[+-]{_HOUR_PATTERN}(?::?{_MINUTE_PATTERN})?)?)?$"
)
# The length of ISO 8601 text, without an offset, at each precision.
_DATE_LENGTH = 10
_MINUTE_LENGTH = 16
_SECOND_LENGTH = 19
_NANOSECOND_LENGTH = 29
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class ValueKind(IntEnum):
    """Values of different kinds never match."""

    NULL = 0
    NUMBER = 1
    TEXT = 2
    NAIVE = 3
    ZONED = 4
    DURATION = 5
    OTHER = 6


def encode_temporal_values(column: pa.Array) -> np.ndarray:
    """Return three keys for each timestamp or duration: kind, seconds and nanoseconds. A null has all zeros."""
    ticks_per_second = _TICKS_PER_SECOND[column.type.unit]
    seconds, ticks = np.divmod(column.view(pa.int64()).fill_null(0).to_numpy(), ticks_per_second)
    if pa.types.is_duration(column.type):
        kind = ValueKind.DURATION
    else:
        kind = ValueKind.ZONED if column.type.tz else ValueKind.NAIVE
    kinds = column.is_valid().to_numpy(zero_copy_only=False) * kind
    return np.stack([kinds, seconds, ticks * (10**9 // ticks_per_second)])


def encode_text_values(texts: pa.LargeStringArray) -> np.ndarray:
    """Return the same three keys for distinct `texts`. Text that is not a timestamp has its index as the second key."""
    keys = np.zeros((3, len(texts)), np.int64)
    keys[0] = ValueKind.TEXT
    keys[1] = np.arange(len(texts))
    is_iso = pc.match_substring_regex(texts, _ISO_PATTERN).fill_null(False).to_numpy(zero_copy_only=False)
    iso_indices = np.flatnonzero(is_iso)
    if len(iso_indices):
        timestamp_keys, is_valid = _parse_timestamps(texts.take(iso_indices))
        keys[:, iso_indices[is_valid]] = timestamp_keys[:, is_valid]
    if texts.null_count:
        keys[:, texts.is_null().to_numpy(zero_copy_only=False)] = ValueKind.NULL
    return keys


def may_have_equivalent_timestamps(texts: pa.LargeStringArray) -> bool:
    """Return False only if no two of the distinct `texts` can denote the same timestamp. Cheaper than parsing."""
    data, starts, lengths = _get_text_buffers(texts)
    is_long_enough = lengths >= _DATE_LENGTH
    starts = starts[is_long_enough]
    lengths = lengths[is_long_enough]
    has_year_separator = data[starts + 4] == ord("-")
    starts = starts[has_year_separator]
    lengths = lengths[has_year_separator]
    if len(starts) < 2 or lengths.max() == _DATE_LENGTH:
        return False
    if lengths.min() != lengths.max() or lengths[0] != _SECOND_LENGTH:
        return True
    return bool(np.ptp(data[starts + _DATE_LENGTH]) or (data[starts + _MINUTE_LENGTH] != ord(":")).any())


def _get_text_buffers(texts: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the UTF-8 bytes of `texts`, and each value's start offset and length."""
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, texts.offset * 8)
    return np.frombuffer(data or b"", np.uint8), offsets[:-1], offsets[1:] - offsets[:-1]


def _parse_timestamps(texts: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of `texts`, which match `_ISO_PATTERN`, and a mask of those whose date exists.

    Arrow's cast rejects a whole column for one invalid date, and no Arrow unit covers both nanoseconds and year 9999.
    """
    data, starts, lengths = _get_text_buffers(texts)
    data = np.concatenate((data, np.zeros(_NANOSECOND_LENGTH, np.uint8)))
    zone_lengths, zone_seconds = _parse_time_zones(data, starts + lengths, lengths)
    digits = sliding_window_view(data, _NANOSECOND_LENGTH)[starts] - np.uint8(ord("0"))
    digits *= np.arange(_NANOSECOND_LENGTH) < (lengths - zone_lengths)[:, None]

    def read_field(start: int, width: int = 2) -> np.ndarray:
        return digits[:, start : start + width] @ 10 ** np.arange(width - 1, -1, -1)

    months = ((read_field(0, 4) - 1970) * 12 + read_field(5) - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (read_field(8) - 1).astype("timedelta64[D]")
    seconds = days.astype(np.int64) * 86400 + read_field(11) * 3600 + read_field(14) * 60 + read_field(17)
    kinds = np.where(zone_lengths > 0, ValueKind.ZONED, ValueKind.NAIVE)
    return np.stack([kinds, seconds - zone_seconds, read_field(20, 9)]), days.astype("datetime64[M]") == months


def _parse_time_zones(data: np.ndarray, ends: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the length of each value's time zone suffix, and its UTC offset in seconds."""

    def read_two_digits(starts: np.ndarray) -> np.ndarray:
        return (data[starts].astype(np.int64) - ord("0")) * 10 + data[starts + 1] - ord("0")

    widths = (data[ends - 1] == ord("Z")).astype(np.int64)
    seconds = np.zeros(len(ends), np.int64)
    for width in (len("+01"), len("+0100"), len("+01:00")):
        signs = data[ends - width]
        indices = np.flatnonzero((lengths >= _MINUTE_LENGTH + width) & ((signs == ord("+")) | (signs == ord("-"))))
        if len(indices):
            hours = read_two_digits(ends[indices] - width + 1)
            minutes = read_two_digits(ends[indices] - 2) if width > 3 else 0
            widths[indices] = width
            seconds[indices] = np.where(signs[indices] == ord("+"), 60, -60) * (hours * 60 + minutes)
    return widths, seconds
