"""Format-preserving pseudonyms, which are equal in any two columns exactly where the values are equal."""

import calendar
import math
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ALPHABETS = {"a": string.ascii_lowercase, "9": string.digits, "1": "123456789", "8": "12345678"}
"""The characters that can replace each symbol of a shape. Any other symbol stands for itself."""
INT64_DIGIT_COUNT = 19
MAX_SAMPLED_DOMAIN = 2**62
"""`Random.sample` needs a range whose length fits in a machine integer."""
ISO_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d(?=$|[T ]\d)", re.ASCII)


def is_maskable(arrow_type: pa.DataType) -> bool:
    checks = (
        *(pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_floating),
        *(pa.types.is_timestamp, pa.types.is_date, pa.types.is_null),
    )
    return any(check(arrow_type) for check in checks)


class Masker:
    """Assigns pseudonyms to the values of `columns` at random. Only `secret` can reproduce the assignment.

    Letter case, padding and leading zeros are carried over from each value, and a number has the pseudonym of its
    text, so keys that match after a stage normalizes them still match. A date moves to another day of its year.
    """

    def __init__(self, columns: Iterable[pa.ChunkedArray], secret: str) -> None:
        self._secret = secret
        keys_by_shape: dict[str, set[str]] = defaultdict(set)
        for column in columns:
            for text in _format_values(pc.unique(column).drop_null()):
                key = _fold_case(_split_padding(text)[1])
                keys_by_shape[_compute_shape(key)].add(key)
        self._pseudonyms: dict[str, str] = {}
        for shape, keys in keys_by_shape.items():
            pseudonyms = _sample_pseudonyms(shape, len(keys), Random(f"{secret}:{shape}"))
            self._pseudonyms.update(zip(sorted(keys), pseudonyms, strict=True))

    def mask_column(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return the pseudonyms of `column`, which must be one of `columns`. Narrow numeric types become 64-bit."""
        if column.null_count == len(column):
            return column
        values = pc.unique(column).drop_null()
        masked = pa.array(map(self._mask_text, _format_values(values)), pa.large_string())
        arrow_type = column.type
        if pa.types.is_floating(arrow_type):
            arrow_type = pa.float64()
        elif pa.types.is_integer(arrow_type) and arrow_type != pa.uint64():
            arrow_type = pa.int64()
        return pa.chunked_array([masked.cast(arrow_type)]).take(pc.index_in(column, values))

    def _mask_text(self, text: str) -> str:
        if day := _parse_date(text):
            first_day = date(day.year, 1, 1)
            offset = _permute_days(self._secret, day.year)[(day - first_day).days]
            return f"{first_day + timedelta(days=offset)}{text[10:]}"
        prefix, core, suffix = _split_padding(text)
        pseudonym = self._pseudonyms[_fold_case(core)]
        cased = (
            new.upper() if old.isupper() else new
            for old, new in zip(core.ljust(len(pseudonym)), pseudonym, strict=True)
        )
        return f"{prefix}{''.join(cased)}{suffix}"


def _format_values(values: pa.Array) -> list[str]:
    if pa.types.is_floating(values.type):
        numbers = values.to_numpy()
        return [np.format_float_positional(number, trim="-") if np.isfinite(number) else "0" for number in numbers]
    return list(values.cast(pa.large_string()).to_pylist())


def _parse_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if ISO_DATE_PATTERN.match(text) else None
    except ValueError:
        return None


@cache
def _permute_days(secret: str, year: int) -> list[int]:
    day_count = 366 if calendar.isleap(year) else 365
    return Random(f"{secret}:{year}").sample(range(day_count), day_count)


def _split_padding(text: str) -> tuple[str, str, str]:
    """Return the leading whitespace and zeros of `text`, its remainder, and its trailing whitespace."""
    stripped = text.lstrip().lstrip("0")
    core = stripped.rstrip()
    return text[: len(text) - len(stripped)], core, stripped[len(core) :]


def _fold_case(text: str) -> str:
    """Lower-case `text` without changing its length."""
    return "".join(character.lower()[0] for character in text)


def _compute_shape(key: str) -> str:
    """Replace each character with its symbol in `ALPHABETS`. The first number keeps its count of significant digits."""
    shape = re.sub(r"[a-z]|[^\x00-\x7f]", "a", key)
    if not (first_digit := re.search("[1-9]", shape)):
        return shape
    symbol = "8" if len(key.lstrip("-")) == INT64_DIGIT_COUNT else "1"
    return f"{shape[: first_digit.start()]}{symbol}{re.sub('[0-9]', '9', shape[first_digit.end() :])}"


def _sample_pseudonyms(shape: str, count: int, random: Random) -> Iterator[str]:
    """Yield `count` distinct strings of `shape`, which is extended if non-ASCII keys outnumber those strings."""
    alphabets = [ALPHABETS.get(symbol, symbol) for symbol in shape]
    while (domain_size := math.prod(map(len, alphabets))) < count:
        alphabets += ["~", string.ascii_lowercase]
    if domain_size <= MAX_SAMPLED_DOMAIN:
        numbers = random.sample(range(domain_size), count)
    else:
        numbers = [random.randrange(domain_size) for _ in range(count)]
    for number in numbers:
        characters = []
        remainder = number
        for alphabet in alphabets:
            remainder, index = divmod(remainder, len(alphabet))
            characters.append(alphabet[index])
        yield "".join(characters)
