"""Concatenates the files that a source's glob matches. Columns are matched by name."""

from collections.abc import Collection, Mapping

import pyarrow as pa

from pipeline_doctor.pipelines.model import PipelineError
from pipeline_doctor.pipelines.readers.context import RawColumn, RawTable


def concatenate_raw_tables(tables: Mapping[str, RawTable]) -> RawTable:
    first_table, *other_tables = tables.values()
    if not other_tables:
        return first_table
    _check_column_names(tables)
    parts_by_name = {name: [table[name] for table in tables.values()] for name in first_table}
    return {
        name: RawColumn(
            pa.concat_arrays([part.texts for part in parts]),
            None if parts[0].cells is None else [cell for part in parts for cell in part.cells or []],
        )
        for name, parts in parts_by_name.items()
    }


def concatenate_tables(tables: Mapping[str, pa.Table]) -> pa.Table:
    first_table, *other_tables = tables.values()
    if not other_tables:
        return first_table
    _check_column_names({path: table.column_names for path, table in tables.items()})
    try:
        return pa.concat_tables(tables.values(), promote_options="permissive")
    except (pa.ArrowTypeError, pa.ArrowInvalid) as error:
        raise PipelineError(f"the files store incompatible types ({error}); set `types`") from None


def _check_column_names(names_by_path: Mapping[str, Collection[str]]) -> None:
    (first_path, first_names), *others = names_by_path.items()
    for path, names in others:
        if unshared_names := sorted(set(names) ^ set(first_names)):
            raise PipelineError(f"only one of {first_path} and {path} has the column {unshared_names[0]!r}")
