"""B, the unit of every speed figure: a pipeline run with plain `exec` and `DataFrame.to_sql`, without isolation.

This is the baseline that the engines are compared with, so it shares no execution code with them.
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing

import numpy as np
import pandas as pd

from pipeline_doctor.engines.registry import DATABASE, DUCKDB, PANDAS, SQL
from pipeline_doctor.pipelines.model import Batch, Stage

type TableLoader = Callable[[pd.DataFrame, str, sqlite3.Connection], object]


def _load_with_to_sql(frame: pd.DataFrame, table_name: str, connection: sqlite3.Connection) -> None:
    frame.to_sql(table_name, connection, index=False)


def run_bare(stages: Iterable[Stage], batch: Batch, load_table: TableLoader = _load_with_to_sql) -> Batch:
    """Run `stages` on `batch` and return every source and stage output by name."""
    tables = dict(batch)
    for stage in stages:
        tables[stage.id] = _RUNNERS[stage.engine](stage, tables, load_table)
    return tables


def _run_pandas(stage: Stage, tables: Batch, _: TableLoader) -> pd.DataFrame:
    inputs = {name: tables[name].copy(deep=False) for name in stage.inputs}
    scope = {"pd": pd, "np": np, "df": inputs[stage.inputs[0]], **inputs}
    exec(stage.code, scope)
    return scope["result"]


def _run_query(stage: Stage, tables: Batch, load_table: TableLoader) -> pd.DataFrame:
    with closing(sqlite3.connect(":memory:")) as connection:
        for name in stage.inputs:
            load_table(tables[name], name, connection)
        if "data" not in stage.inputs:
            connection.execute(f'CREATE VIEW data AS SELECT * FROM "{stage.inputs[0]}"')
        return pd.read_sql_query(stage.code, connection)


def _run_duckdb(stage: Stage, tables: Batch, _: TableLoader) -> pd.DataFrame:
    """Use the process's default database, since opening one costs more than a small query."""
    import duckdb

    with duckdb.cursor() as connection:
        for name in stage.inputs:
            connection.register(name, tables[name])
        if "data" in stage.code:
            connection.register("data", tables[stage.inputs[0]])
        return connection.sql(stage.code).df()


def _run_script(stage: Stage, tables: Batch, load_table: TableLoader) -> sqlite3.Connection:
    """The first database stage loads the sources, and each later one reuses its connection."""
    if not isinstance(connection := tables[stage.inputs[0]], sqlite3.Connection):
        connection = sqlite3.connect(":memory:")
        for name in stage.inputs:
            load_table(tables[name], name, connection)
    connection.executescript(stage.code)
    return connection


_RUNNERS = {PANDAS: _run_pandas, SQL: _run_query, DUCKDB: _run_duckdb, DATABASE: _run_script}
