"""Every engine, by name. Importing this module loads no data library.

To add an engine, write an executor module and add an entry to `_ENTRIES`. `tests/engines/test_conformance.py` runs
against every entry that has a suffix.
"""

from collections.abc import Mapping

from pipeline_doctor.engines.base import Engine
from pipeline_doctor.engines.duckdb_dialect import DuckDbDialect
from pipeline_doctor.engines.pandas_dialect import PandasDialect
from pipeline_doctor.engines.sql_dialect import SqlDialect
from pipeline_doctor.errors import PipelineDoctorError

PANDAS = "pandas"
SQL = "sql"
DUCKDB = "duckdb"
DATABASE = "database"
"""Runs a SQL script on a copy of a SQLite database and produces the modified database."""
READING = "reading"
"""Runs one query on a SQLite database and produces a table."""

_ENTRIES = (
    Engine(
        name=PANDAS,
        dialect=PandasDialect(),
        executor_module="pipeline_doctor.engines.pandas_executor",
        suffix=".py",
        default_input_name="df",
        has_row_index=True,
    ),
    Engine(
        name=SQL,
        dialect=SqlDialect(),
        executor_module="pipeline_doctor.engines.sqlite_executor",
        suffix=".sql",
        default_input_name="data",
        database_engine=READING,
    ),
    Engine(
        name=DUCKDB,
        dialect=DuckDbDialect(),
        executor_module="pipeline_doctor.engines.duckdb_executor",
        suffix=".sql",
        default_input_name="data",
        extra="duckdb",
    ),
    Engine(
        name=DATABASE,
        dialect=SqlDialect(),
        executor_module="pipeline_doctor.engines.database_executor",
        returns_database=True,
    ),
    Engine(name=READING, dialect=SqlDialect(), executor_module="pipeline_doctor.engines.database_executor"),
)

ENGINES: Mapping[str, Engine] = {engine.name: engine for engine in _ENTRIES if engine.is_installed}
ENGINES_BY_SUFFIX: Mapping[str, Engine] = {
    engine.suffix: engine for engine in _ENTRIES if engine.suffix and not engine.extra
}
"""The engine of a stage that names none."""
STAGE_ENGINES: Mapping[str, Engine] = {name: engine for name, engine in ENGINES.items() if engine.suffix}
"""The engines that a pipeline directory, a `query` action or a fault kind may name."""


class UnknownEngineError(PipelineDoctorError, ValueError):
    """No engine is registered under the given name."""


def get_engine(name: str) -> Engine:
    """Return the engine registered as `name`, or raise `UnknownEngineError`."""
    if name not in ENGINES:
        if extra := next((engine.extra for engine in _ENTRIES if engine.name == name), None):
            raise UnknownEngineError(
                f"the engine {name!r} is not installed; run `pip install 'openenv-pipeline-doctor[{extra}]'`"
            )
        raise UnknownEngineError(f"unknown engine {name!r}; choose from {', '.join(STAGE_ENGINES)}")
    return ENGINES[name]
