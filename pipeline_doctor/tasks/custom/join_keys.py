"""Encodes key values as integers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.tasks.custom.source_data import SourceTables
from pipeline_doctor.tasks.custom.table_columns import decode_column

type KeyColumns = Mapping[str, Sequence[str]]
"""The columns of one key, by source name."""

NO_KEY = -1
KEY_NAME_PATTERN = re.compile(r"(?i:(?:^|[_ ])(?:id|key|no|number|code|ref|sku))$|[a-z](?:Id|ID|No)$")
MAX_SELECTIVE_ROWS_PER_KEY = 20


@dataclass(frozen=True, eq=False)
class EncodedKey:
    """An integer code for each row of one or more sources. Equal keys have equal codes; a null key has `NO_KEY`."""

    columns: KeyColumns
    codes: Mapping[str, np.ndarray]
    distinct_count: int

    def count_rows_by_key(self, source: str) -> np.ndarray:
        """Return the number of rows of `source` with each code."""
        return np.bincount(self.codes[source] + 1, minlength=self.distinct_count + 1)[1:]

    def get_mean_rows_per_key(self, source: str) -> float:
        row_counts = self.count_rows_by_key(source)
        return int(row_counts.sum()) / max(int(np.count_nonzero(row_counts)), 1)

    def is_selective(self) -> bool:
        """Return False if every source has many rows for each key, as with a category or part of a composite key."""
        return min(map(self.get_mean_rows_per_key, self.codes)) < MAX_SELECTIVE_ROWS_PER_KEY

    def get_other_source(self, source: str) -> str:
        return next(name for name in self.codes if name != source)

    def compute_overlap(self) -> float:
        """Return the overlap coefficient of the two sources' sets of keys."""
        left_mask, right_mask = (self.count_rows_by_key(source) > 0 for source in self.codes)
        smaller_count = min(int(left_mask.sum()), int(right_mask.sum()))
        return int((left_mask & right_mask).sum()) / max(smaller_count, 1)


def list_key_columns(table: pa.Table) -> list[str]:
    """Return the columns of `table` whose type can be part of a key."""
    types = {field.name: _get_storage_type(field.type) for field in table.schema}
    return [name for name, type_ in types.items() if not (pa.types.is_nested(type_) or type_ == pa.null())]


def _get_storage_type(arrow_type: pa.DataType) -> pa.DataType:
    """Arrow has no comparison kernels for extension types, such as pandas periods."""
    return arrow_type.storage_type if isinstance(arrow_type, pa.BaseExtensionType) else arrow_type


def encode_key(tables: SourceTables, columns: KeyColumns) -> EncodedKey:
    """Encode `columns`, ignoring case, padding, leading zeros and type, which stages often normalize before a join."""
    end_offsets = np.cumsum([len(tables[source]) for source in columns])
    codes = np.zeros(end_offsets[-1], np.int64)
    distinct_count = 1
    for names in zip(*columns.values(), strict=True):
        arrays = [tables[source][name] for source, name in zip(columns, names, strict=True)]
        column_codes, value_count = _encode_columns(arrays)
        is_valid = (codes != NO_KEY) & (column_codes != NO_KEY)
        combined_codes, distinct_keys = pd.factorize(codes[is_valid] * value_count + column_codes[is_valid])
        codes[is_valid] = combined_codes
        codes[~is_valid] = NO_KEY
        distinct_count = len(distinct_keys)
    codes_by_source = dict(zip(columns, np.split(codes.astype(np.int32), end_offsets[:-1]), strict=True))
    return EncodedKey(columns=columns, codes=codes_by_source, distinct_count=distinct_count)


def _encode_columns(columns: list[pa.ChunkedArray]) -> tuple[np.ndarray, int]:
    """Return the concatenated codes of `columns` in one shared dictionary, and the size of that dictionary."""
    encoded = [column.cast(_get_storage_type(column.type)).combine_chunks().dictionary_encode() for column in columns]
    normalized = pa.concat_arrays([_normalize_values(array.dictionary) for array in encoded]).dictionary_encode()
    shared_codes = np.concatenate((normalized.indices.to_numpy(), [NO_KEY]), dtype=np.int64)
    column_codes = []
    offset = 0
    for array in encoded:
        column_codes.append(shared_codes[pc.add(array.indices.cast(pa.int64()), offset).fill_null(-1).to_numpy()])
        offset += len(array.dictionary)
    return np.concatenate(column_codes), len(normalized.dictionary)


def _normalize_values(values: pa.Array) -> pa.Array:
    return pc.utf8_ltrim(pc.utf8_lower(pc.utf8_trim_whitespace(_cast_to_text(values))), "0")


def _cast_to_text(values: pa.Array) -> pa.Array:
    if values.type in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(values.type):
        return pa.array([value.hex() for value in values.to_pylist()], pa.large_string())
    return values.cast(pa.large_string())


def compute_row_ids(table: pa.Table) -> np.ndarray:
    """Return an integer for each row of `table`. Duplicate rows get the same one."""
    row_ids = np.zeros(len(table), np.int64)
    for name in list_key_columns(table):
        column_codes, value_count = _encode_columns([table[name]])
        row_ids, distinct_rows = pd.factorize(row_ids * (value_count + 1) + column_codes + 1)
        if len(distinct_rows) == len(table):
            break
    return row_ids


def hash_rows(table: pa.Table) -> np.ndarray:
    """Return a 64-bit hash of each row's values, as normalized text. It does not depend on the other rows."""
    texts = {}
    for name in list_key_columns(table):
        column = decode_column(table[name])
        values = _normalize_values(column.cast(_get_storage_type(column.type)).combine_chunks())
        texts[name] = values.fill_null("").to_numpy(zero_copy_only=False)
    frame = pd.DataFrame(texts or {"": np.zeros(len(table))})
    return np.asarray(pd.util.hash_pandas_object(frame, index=False))
