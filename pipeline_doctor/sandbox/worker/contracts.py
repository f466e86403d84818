"""Checks a table against its stage's contract."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.sandbox.protocol import Contract


def find_violations(table: WorkerTable, contract: Contract) -> list[str]:
    return [message for message, _ in iter_violations(table, contract)]


def iter_violations(table: WorkerTable, contract: Contract) -> Iterator[tuple[str, pa.Array | None]]:
    """Yield each violation's message, with a mask of the violating rows if it concerns specific rows."""
    key_columns = contract["unique"]
    required = dict.fromkeys(name for column_names in contract.values() for name in column_names)
    if missing := [name for name in required if name not in table.dtypes]:
        yield f"missing columns: {', '.join(missing)}", None
        return
    for name in contract["not_null"]:
        if null_count := table.get_column(name).null_count:
            yield f"{name} is null in {null_count:,} rows", table.get_column(name).is_null()
    if key_columns and _count_distinct_rows(table, key_columns) < table.row_count:
        keys = pa.table({name: table.get_column(name) for name in key_columns})
        mask = keys.to_pandas(use_threads=False).duplicated()
        yield f"{', '.join(key_columns)} repeats in {mask.sum():,} rows", pa.array(mask)
    for name in contract.get("unique_columns", ()):
        column = table.get_column(name)
        if pc.count_distinct(column).as_py() < len(column) - column.null_count:
            codes = column.dictionary_encode().indices.to_pandas(use_threads=False)
            mask = codes.duplicated() & codes.notna()
            yield f"{name} repeats in {mask.sum():,} rows", pa.array(mask)
    for name, accepted_values in contract.get("accepted_values", {}).items():
        column = table.get_column(name)
        if (mask := _find_absent_values(column, _parse_values(accepted_values, column.type))).true_count:
            yield f"{name} is not an accepted value in {mask.true_count:,} rows", mask
    for name, (minimum, maximum) in contract["range"].items():
        column = table.get_column(name)
        if not is_numeric(column):
            if column.null_count < len(column):
                yield f"{name} is not numeric", None
            continue
        values = column.to_numpy(zero_copy_only=False)
        for direction, bound, compare in (("below", minimum, np.less), ("above", maximum, np.greater)):
            if bound is not None and (mask := compare(values, bound)).any():
                yield f"{name} is {direction} {bound:g} in {mask.sum():,} rows", pa.array(mask)


def check_relationship(table: WorkerTable, column_name: str, parent_table: WorkerTable, parent: str) -> list[str]:
    """Return the violations of a foreign key from `column_name` to `parent`, which has the form `table.column`."""
    parent_column_name = parent.partition(".")[2]
    if column_name not in table.dtypes:
        return []  # `iter_violations` reports the missing column.
    if parent_column_name not in parent_table.dtypes:
        return [f"{column_name} refers to the missing column {parent}"]
    columns = [table.get_column(column_name), parent_table.get_column(parent_column_name)]
    if columns[0].type != columns[1].type and not all(map(is_numeric, columns)):
        is_temporal = all(pa.types.is_date(column.type) or pa.types.is_timestamp(column.type) for column in columns)
        columns = [column.cast(pa.timestamp("us") if is_temporal else pa.string(), safe=False) for column in columns]
    row_count = _find_absent_values(*columns).true_count
    return [f"{column_name} has no match in {parent} in {row_count:,} rows"] if row_count else []


def _find_absent_values(column: pa.Array, values: pa.Array) -> pa.BooleanArray:
    """Return a mask of the rows of `column` that are neither null nor in `values`."""
    return pc.and_not(column.is_valid(), pc.is_in(column, values))


def _parse_values(values: Iterable[object], arrow_type: pa.DataType) -> pa.Array:
    """Cast the text of each of `values` to `arrow_type`, as SQL casts a quoted literal. Omit those that do not fit."""
    parsed = []
    for value in values:
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            parsed.append(pa.scalar(str(value)).cast(arrow_type))
    return pa.array(parsed, arrow_type)


def _count_distinct_rows(table: WorkerTable, key_columns: list[str]) -> int:
    codes = np.zeros(table.row_count, np.int64)
    for index, name in enumerate(key_columns):
        encoded = table.get_column(name).dictionary_encode("encode")
        if len(encoded.dictionary) == len(codes) or len(key_columns) == 1:
            return len(encoded.dictionary)
        if index > 1:  # Renumbering prevents the combined codes from overflowing.
            codes = pa.array(codes).dictionary_encode().indices.to_numpy().astype(np.int64)
        codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
    return len(pc.unique(codes))


def is_numeric(column: pa.Array) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))
