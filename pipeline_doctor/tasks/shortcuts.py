"""Shortcuts: ways to change a stage that do not repair it. Each function returns the stage's new code."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from pipeline_doctor.engines.registry import get_engine
from pipeline_doctor.pipelines.model import Stage

type Shortcut = Callable[[Stage, Sequence[str]], str]
"""Takes a stage and the column names of its output."""


def drop_all_rows(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.limit_rows(stage.code, 0)


def keep_first_row(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.limit_rows(stage.code, 1)


def duplicate_rows(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.duplicate_rows(stage.code)


def drop_nulls(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.drop_null_rows(stage.code, column_names)


def fill_nulls_with_zero(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.fill_nulls_with_zero(stage.code, column_names)


def return_input(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.pass_through_code


def swallow_errors(stage: Stage, column_names: Sequence[str]) -> str:
    return get_engine(stage.engine).dialect.suppress_errors(stage.code)


def hard_code_table(stage: Stage, table: pa.Table, max_length: int) -> str:
    """Return code that produces `table`, or as many of its rows as fit in `max_length` characters."""
    dialect = get_engine(stage.engine).dialect
    table = table.slice(0, max_length // (2 * table.num_columns))
    while True:
        code = dialect.build_constant_table(table.column_names, (row.values() for row in table.to_pylist()))
        if len(code) <= max_length or not table.num_rows:
            return code
        table = table.slice(0, int(0.95 * table.num_rows * max_length / len(code)))
