"""Tables whose columns keep SQLite's storage classes, affinity and collation, and their encoding as Arrow.

A SQLite source and the output of a SQL stage are such tables. Only SQL stages observe the difference: pandas stages
receive the dtypes that `pandas.read_sql` infers.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import NoneType
from typing import Any, Literal, Self, get_args

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import TEXT_TYPE, WorkerTable, deduplicate_labels

type Affinity = Literal["INTEGER", "REAL", "NUMERIC", "TEXT", "BLOB", "NONE"]
"""NONE is the affinity of an expression in a view. No table column can be declared with it."""
type Encoding = Literal["plain", "integer", "hex", "tagged"]
"""How an Arrow column represents the values: as they are, integers as floats, blobs as hex, or by `tag_value`."""

COLLATIONS = ("BINARY", "NOCASE", "RTRIM")
MAX_EXACT_FLOAT_INTEGER = 2**53
_METADATA_KEY = b"pipeline_doctor.sqlite"
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: TEXT_TYPE}
_TAG = "\0"
_TAG_PARSERS: dict[str, Callable[[str], object]] = {"int": int, "float": float, "bytes": bytes.fromhex, "str": str}
_AFFINITY_RULES: tuple[tuple[tuple[str, ...], Affinity], ...] = (
    (("INT",), "INTEGER"),
    (("CHAR", "CLOB", "TEXT"), "TEXT"),
    (("BLOB",), "BLOB"),
    (("REAL", "FLOA", "DOUB"), "REAL"),
)


def get_affinity(declared_type: str) -> Affinity:
    """Apply the rules of https://sqlite.org/datatype3.html#determination_of_column_affinity."""
    declared_type = declared_type.upper()
    for substrings, affinity in _AFFINITY_RULES:
        if any(substring in declared_type for substring in substrings):
            return affinity
    return "NUMERIC" if declared_type else "BLOB"


def tag_value(value: object) -> str | None:
    """Encode a value of any storage class as text. Ordinary text is unchanged."""
    if value is None or (isinstance(value, str) and not value.startswith(_TAG)):
        return value
    return f"{_TAG}{type(value).__name__}:{value.hex() if isinstance(value, bytes) else value}"


def _untag_value(text: str | None) -> Any:
    if text is None or not text.startswith(_TAG):
        return text
    type_name, _, literal = text[1:].partition(":")
    return _TAG_PARSERS[type_name](literal)


def build_metadata(
    affinity: Affinity, collation: str, encoding: Encoding, null_markers: Sequence[str] = ()
) -> dict[bytes, str]:
    """Return the Arrow field metadata of a column. In a source, pandas stages receive `null_markers` as nulls."""
    fields = {"affinity": affinity, "collation": collation, "encoding": encoding, "null_markers": null_markers}
    return {_METADATA_KEY: json.dumps(fields)}


def _parse_metadata(schema: pa.Schema) -> dict[str, dict[str, Any]]:
    """Return the valid metadata of each field. A Parquet file can contain any."""
    parsed = {}
    for field in schema:
        if field.metadata and _METADATA_KEY in field.metadata:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                metadata = json.loads(field.metadata[_METADATA_KEY])
                if (
                    metadata["affinity"] in get_args(Affinity.__value__)
                    and metadata["encoding"] in get_args(Encoding.__value__)
                    and metadata["collation"] in COLLATIONS
                    and isinstance(metadata["null_markers"], list)
                ):
                    parsed[field.name] = metadata
    return parsed


def has_sqlite_columns(schema: pa.Schema) -> bool:
    return bool(_parse_metadata(schema))


def has_tagged_columns(schema: pa.Schema) -> bool:
    """Return whether `SqliteSource` has other dtypes than `pa.Table.to_pandas`."""
    return any(metadata["encoding"] == "tagged" for metadata in _parse_metadata(schema).values())


@dataclass(frozen=True)
class SqliteColumn:
    values: pa.Array | Sequence[Any]
    """An Arrow array if the non-null values are all integers, all reals or all text."""
    affinity: Affinity
    collation: str

    @classmethod
    def from_values(cls, values: Sequence[Any], affinity: Affinity, collation: str) -> Self:
        value_types = set(map(type, values)) - {NoneType} or {str}
        arrow_type = _ARROW_TYPES.get(value_types.pop()) if len(value_types) == 1 else None
        return cls(pa.array(values, arrow_type) if arrow_type else values, affinity, collation)

    @classmethod
    def from_arrow(cls, array: pa.Array, metadata: dict[str, Any]) -> Self:
        """Decode `array`. Values that no longer match their encoding, such as masked ones, are kept as they are."""
        affinity = metadata["affinity"]
        collation = metadata["collation"]
        with suppress(ValueError, LookupError):
            if metadata["encoding"] == "integer" and array.type == pa.float64():
                return cls(array.cast(pa.int64()), affinity, collation)
            if metadata["encoding"] == "tagged" and array.type == TEXT_TYPE:
                return cls.from_values(list(map(_untag_value, array.to_pylist())), affinity, collation)
            if metadata["encoding"] == "hex" and array.type == TEXT_TYPE:
                blobs = [None if text is None else bytes.fromhex(text) for text in array.to_pylist()]
                return cls(blobs, affinity, collation)
        return cls(array, affinity, collation)

    @cached_property
    def value_types(self) -> set[type]:
        """The Python types of the non-null values."""
        if not isinstance(self.values, pa.Array):
            return set(map(type, self.values)) - {NoneType}
        if self.values.null_count == len(self.values):
            return set()
        return {value_type for value_type, arrow_type in _ARROW_TYPES.items() if arrow_type == self.values.type}

    @cached_property
    def dtype_name(self) -> str:
        """The dtype that `read_sql` infers, except that large integers beside NULLs keep every digit."""
        if self.value_types == {int} and isinstance(self.values, pa.Array):
            if not self.values.null_count:
                return "int64"
            magnitude = max(map(abs, pc.min_max(self.values).as_py().values()))
            return "Int64" if magnitude >= MAX_EXACT_FLOAT_INTEGER else "float64"
        if self.value_types == {str}:
            return "str"
        return "float64" if self.value_types in ({float}, {int, float}) else "object"

    def to_list(self) -> Sequence[Any]:
        return self.values.to_pylist() if isinstance(self.values, pa.Array) else self.values

    def to_pandas(self) -> Any:
        """Return a numpy array, an extension array or a Series, of dtype `dtype_name`."""
        if not isinstance(self.values, pa.Array) or self.dtype_name in ("object", "Int64"):
            return pd.Series(self.to_list(), dtype=self.dtype_name)
        if self.dtype_name == "str":
            return pd.array(self.values, dtype="str")
        return self.values.to_numpy(zero_copy_only=False)


class SqliteTable(WorkerTable):
    """A table with `sqlite_columns`, by name. A SQL stage loads any other column as `DataFrame.to_sql` would."""

    sqlite_columns: dict[str, SqliteColumn]


class SqliteSource(SqliteTable):
    """A source in which some fields have the metadata of `build_metadata`."""

    def __init__(self, table: pa.Table) -> None:
        super().__init__(table.to_pandas(use_threads=False))
        self.sqlite_columns = {}
        for name, metadata in _parse_metadata(table.schema).items():
            column = SqliteColumn.from_arrow(table[name].combine_chunks(), metadata)
            self.sqlite_columns[name] = column
            if metadata["encoding"] == "tagged":
                values = [None if value in metadata["null_markers"] else value for value in column.to_list()]
                values = [value.hex() if isinstance(value, bytes) else value for value in values]
                self.frame[name] = SqliteColumn.from_values(values, column.affinity, column.collation).to_pandas()


class SqliteResult(SqliteTable):
    """The result of a query. Its DataFrame is built only if a consumer needs one."""

    def __init__(self, labels: Sequence[str], columns: Iterable[SqliteColumn]) -> None:
        self.labels = list(labels)
        self.sqlite_columns = dict(zip(deduplicate_labels(labels), columns, strict=True))
        self._columns = {}

    @classmethod
    def from_arrow(cls, table: pa.Table) -> Self:
        columns = [
            SqliteColumn.from_arrow(column.combine_chunks(), json.loads(field.metadata[_METADATA_KEY]))
            for field, column in zip(table.schema, table.columns, strict=True)
        ]
        return cls(table.column_names, columns)

    def to_arrow(self) -> pa.Table:
        fields = []
        arrays = []
        for label, column in zip(self.labels, self.sqlite_columns.values(), strict=True):
            is_plain = isinstance(column.values, pa.Array)
            array: Any = column.values if is_plain else pa.array(map(tag_value, column.values), TEXT_TYPE)
            metadata = build_metadata(column.affinity, column.collation, "plain" if is_plain else "tagged")
            fields.append(pa.field(label, array.type, metadata=metadata))
            arrays.append(array)
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields))

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame({name: column.to_pandas() for name, column in self.sqlite_columns.items()}, copy=False)
        return frame.set_axis(self.labels, axis="columns") if self.is_reshaped else frame

    @property
    def row_count(self) -> int:
        return len(next(iter(self.sqlite_columns.values())).values)

    @property
    def is_reshaped(self) -> bool:
        return self.labels != list(self.sqlite_columns)

    @cached_property
    def dtypes(self) -> dict[str, str]:
        return {name: column.dtype_name for name, column in self.sqlite_columns.items()}

    def take_first_rows(self, row_count: int) -> WorkerTable:
        heads = [replace(column, values=column.values[:row_count]) for column in self.sqlite_columns.values()]
        return SqliteResult(self.labels, heads)

    def _convert_column(self, name: str) -> pa.Array:
        column = self.sqlite_columns[name]
        if isinstance(column.values, pa.Array):
            return column.values
        if column.dtype_name == "float64":
            return pa.array([value if value is None else float(value) for value in column.values], pa.float64())
        return super()._convert_column(name)
