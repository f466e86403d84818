"""Runs one read-only DuckDB query over tables.

Opening a database takes 40 ms, so this module opens an empty one when it is imported. Each run has its own connection
to it, with temporary views and a transaction that is never committed.
"""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import pairwise

import duckdb
import pyarrow as pa

from pipeline_doctor.engines.clock import get_frozen_clock
from pipeline_doctor.engines.columns import WorkerTable
from pipeline_doctor.engines.duckdb_inputs import convert_input, parse_temporal_columns
from pipeline_doctor.engines.duckdb_tables import DuckDbResult
from pipeline_doctor.engines.error_messages import MAX_MESSAGE_LENGTH, format_line_error, format_token_error
from pipeline_doctor.engines.policy import CodeRejectedError, EngineCorruptedError
from pipeline_doctor.engines.sql_dialect import quote_identifier
from pipeline_doctor.engines.sql_hints import get_template_hint
from pipeline_doctor.engines.sql_tokens import split_tokens, unquote_identifier
from pipeline_doctor.engines.table_references import may_read_table

_DATABASE = duckdb.connect(
    config={
        "threads": 1,
        "async_threads": 0,
        "enable_external_access": False,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "memory_limit": "1TB",  # The default depends on the host. The sandbox enforces the actual limit.
        "arrow_large_buffer_size": True,
    }
)
_DATABASE.execute("SET GLOBAL TimeZone = 'UTC'; SET lock_configuration = true")

_ROWS_PER_BATCH = 100_000
_READ_ONLY_HINT = "the SQL must be one read-only SELECT query"
_QUERY_KEYWORDS = frozenset({"select", "from", "with", "pivot", "pivot_wider", "("})
_STATEFUL_FUNCTION = re.compile(
    r"(enable|disable)_(logging|profiling)|\w+_(external_resource\w*|grammar_extension)|(force_)?checkpoint|query"
    r"|json_execute_serialized_sql|truncate_duckdb_logs|write_log|(python_)?arrow_scan\w*|pandas_scan|python_map_function"
)
"""Functions that change the shared database, run SQL from a string, or take a memory address."""
_RANDOMNESS = re.compile(r"random|uuid|sample|reservoir", re.IGNORECASE)
_LOSSY_TYPES = ("HUGEINT", "UHUGEINT", "UUID", "JSON", "ENUM(")
"""Types that Arrow represents as another DuckDB type."""
_CLOCK_FUNCTION_TYPES = {
    **dict.fromkeys(("now", "get_current_timestamp", "transaction_timestamp"), "TIMESTAMPTZ"),
    **dict.fromkeys(("today", "current_date"), "DATE"),
    "get_current_time": "TIMETZ",
    "current_localtime": "TIME",
    "current_localtimestamp": "TIMESTAMP",
}
_CLOCK_KEYWORDS = frozenset({"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"})
_ERROR_LINE = re.compile(r"\n\nLINE (\d+):")
_ERROR_TOKEN = re.compile(r'with name (\w+)|"([^"]+)"')
_INTERNAL_ERRORS = (duckdb.FatalException, duckdb.InternalException, duckdb.OutOfMemoryException, MemoryError)


def execute(code: str, inputs: Mapping[str, WorkerTable], max_rows: int) -> DuckDbResult:
    """Run the query `code` and return more than `max_rows` rows only if its result has more."""
    named_inputs = {name: table for name, table in inputs.items() if may_read_table(code, name)}
    if inputs and "data" not in inputs and "data" in code.lower():
        named_inputs["data"] = next(iter(inputs.values()))
    tables = {name: convert_input(name, table) for name, table in named_inputs.items()}
    try:
        try:
            return _run_query(code, named_inputs, tables, max_rows)
        except duckdb.BinderException:
            # Sources keep dates as text, where DuckDB's own CSV reader would have produced DATE or TIMESTAMP.
            parsed_tables = {name: parse_temporal_columns(table, code) for name, table in tables.items()}
            if all(parsed_tables[name].schema == table.schema for name, table in tables.items()):
                raise
            return _run_query(code, named_inputs, parsed_tables, max_rows)
    except _INTERNAL_ERRORS as error:
        if isinstance(error, duckdb.OutOfMemoryException | MemoryError):
            raise EngineCorruptedError("MemoryError: the code went over the sandbox's memory limit") from None
        raise EngineCorruptedError(_format_error(error, code)) from None
    except (duckdb.Error, OSError, pa.ArrowException) as error:
        raise CodeRejectedError(_format_error(error, code)) from None


def _run_query(
    code: str, inputs: Mapping[str, WorkerTable], tables: Mapping[str, pa.Table], max_rows: int
) -> DuckDbResult:
    tokens = [unquote_identifier(token) for token in split_tokens(code.lower())]
    called_names = {token for token, following in pairwise(tokens) if following == "("}
    with closing(_DATABASE.cursor()) as connection:
        _check_query(connection, code, tokens, called_names)
        connection.begin()
        for name, table in tables.items():
            _register_table(connection, name, table, inputs[name])
        if _RANDOMNESS.search(code):
            connection.execute(f"SELECT setseed({zlib.crc32(code.encode()) / 2**32})").fetchall()
        _freeze_clock(connection, tokens, called_names)
        relation = connection.sql(code)
        if relation is None:
            raise CodeRejectedError(_READ_ONLY_HINT)
        type_names = list(map(str, relation.types))
        with relation.to_arrow_reader(_ROWS_PER_BATCH) as reader:
            batches = []
            row_count = 0
            while row_count <= max_rows and (batch := next(reader, None)) is not None:
                batches.append(batch)
                row_count += len(batch)
            return DuckDbResult(pa.Table.from_batches(batches, reader.schema), type_names)


def _check_query(connection: duckdb.DuckDBPyConnection, code: str, tokens: list[str], called_names: set[str]) -> None:
    if "\0" in code:
        raise CodeRejectedError("SQL error: the query contains a null character")
    statement_types = [statement.type for statement in connection.extract_statements(code)]
    # A PIVOT without a list of values expands to several statements.
    is_pivot = statement_types == [duckdb.StatementType.MULTI] and tokens[0] in _QUERY_KEYWORDS
    if statement_types != [duckdb.StatementType.SELECT] and not is_pivot:
        raise CodeRejectedError(_READ_ONLY_HINT)
    if name := next(filter(_STATEFUL_FUNCTION.fullmatch, sorted(called_names)), None):
        raise CodeRejectedError(f"the function {name} is not available in the sandbox")


def _register_table(connection: duckdb.DuckDBPyConnection, name: str, table: pa.Table, source: WorkerTable) -> None:
    type_names = source.type_names if isinstance(source, DuckDbResult) else {}
    casts = [
        f"CAST({quote_identifier(column_name)} AS {type_name}) AS {quote_identifier(column_name)}"
        for column_name, type_name in type_names.items()
        if type_name.startswith(_LOSSY_TYPES)
    ]
    rows_name = f"{name} rows" if casts else name
    connection.register(rows_name, table)
    if casts:
        query = f"SELECT * REPLACE ({', '.join(casts)}) FROM {quote_identifier(rows_name)}"
        connection.execute(f"CREATE TEMP VIEW {quote_identifier(name)} AS {query}")


def _freeze_clock(connection: duckdb.DuckDBPyConnection, tokens: list[str], called_names: set[str]) -> None:
    """Shadow the clock functions with macros. DuckDB binds keywords such as CURRENT_DATE to those functions."""
    clock = get_frozen_clock()
    if clock is None:
        return
    calls_clock = not called_names.isdisjoint({*_CLOCK_FUNCTION_TYPES, "ago"}) or 1 in _count_arguments(tokens, "age")
    if not calls_clock and _CLOCK_KEYWORDS.isdisjoint(tokens):
        return
    instant = f"make_timestamptz({clock.read_microseconds()})"
    for name, type_name in _CLOCK_FUNCTION_TYPES.items():
        value = f"CAST({instant} AS TIMESTAMP)" if type_name == "TIME" else instant
        connection.execute(f"CREATE TEMP MACRO {name}() AS CAST({value} AS {type_name})")
    midnight = f"CAST(CAST({instant} AS DATE) AS TIMESTAMP)"
    connection.execute(f"CREATE TEMP MACRO age(a) AS system.main.age({midnight}, a), (a, b) AS system.main.age(a, b)")


def _count_arguments(tokens: list[str], function_name: str) -> Iterator[int]:
    """Yield the number of arguments in each call of `function_name`."""
    open_calls: list[tuple[str, int]] = []
    for previous, token in pairwise(["", *tokens]):
        if token == "(":
            open_calls.append((previous, 1))
        elif token in (",", ")") and open_calls:
            name, count = open_calls.pop()
            if token == ",":
                open_calls.append((name, count + 1))
            elif name == function_name:
                yield count


def _format_error(error: BaseException, code: str) -> str:
    """Return DuckDB's message without its list of overloads, and with the line that it points to."""
    summary = _ERROR_LINE.split(str(error))[0].partition("\n\tCandidate functions")[0]
    message = f"SQL error: {' '.join(summary.split())}"[:MAX_MESSAGE_LENGTH] + get_template_hint(code)
    if isinstance(error, duckdb.PermissionException):
        message += ". A stage reads only its input tables: declare the file under `sources` in pipeline.yaml"
    if line_match := _ERROR_LINE.search(str(error)):
        return format_line_error(code, int(line_match[1]), message)
    token_match = _ERROR_TOKEN.search(summary)
    return format_token_error(code, token_match[1] or token_match[2], message) if token_match else message
