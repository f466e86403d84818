"""Parses a model's SQL, and translates other warehouses' dialects to DuckDB."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from pipeline_doctor.importers.dbt.errors import NodeRejectedError
from pipeline_doctor.pipelines.model import PipelineError

DUCKDB_DIALECT = "duckdb"
MAX_SYNTAX_NODES = 200_000
"""Counts the nodes that the parser discards too, so it bounds backtracking."""
DIALECTS_BY_ADAPTER = {
    "athena": "athena",
    "bigquery": "bigquery",
    "databricks": "databricks",
    "duckdb": DUCKDB_DIALECT,
    "postgres": "postgres",
    "redshift": "redshift",
    "snowflake": "snowflake",
    "spark": "spark",
    "trino": "trino",
}
_DEFAULT_DECIMAL_TYPES = {
    "athena": "DECIMAL(38, 0)",
    "bigquery": "DECIMAL(38, 9)",
    "databricks": "DECIMAL(10, 0)",
    "postgres": "DECIMAL(38, 12)",  # An approximation: the scale is unlimited.
    "redshift": "DECIMAL(18, 0)",
    "snowflake": "DECIMAL(38, 0)",
    "spark": "DECIMAL(10, 0)",
    "trino": "DECIMAL(38, 0)",
}
"""What DECIMAL means without arguments. sqlglot leaves it unchanged, and in DuckDB it is DECIMAL(18, 3)."""


def get_dialect(adapter_type: str) -> str:
    """Return the name of sqlglot's dialect for a dbt adapter. Raise `PipelineError` if it is not supported."""
    if adapter_type not in DIALECTS_BY_ADAPTER:
        raise PipelineError(
            f"the dbt adapter {adapter_type!r} is not supported; compile with one of {', '.join(DIALECTS_BY_ADAPTER)}"
        )
    return DIALECTS_BY_ADAPTER[adapter_type]


@contextmanager
def reject_on_sql_error(failure: str) -> Iterator[None]:
    """Convert an error of sqlglot to a `NodeRejectedError` whose message starts with `failure`."""
    try:
        yield
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        cause = f"{detail['description']} near {detail['highlight']!r}" if detail.get("highlight") else error
        raise NodeRejectedError(f"{failure}: {str(cause)[:200]}") from None
    except RecursionError:
        raise NodeRejectedError(f"{failure}: it is nested too deeply") from None
    except NodeRejectedError:
        raise
    # sqlglot's function builders raise the built-in errors for a call with unexpected arguments.
    except (SqlglotError, ValueError, LookupError, AttributeError, TypeError, AssertionError) as error:
        raise NodeRejectedError(f"{failure}: {str(error)[:200]}") from None


def parse_query(code: str, dialect: str) -> exp.Query | exp.Pivot:
    with reject_on_sql_error(f"it cannot be parsed as {dialect} SQL"):
        parsed = sqlglot.parse(code, read=dialect, max_nodes=MAX_SYNTAX_NODES)
    match [statement for statement in parsed if statement and not isinstance(statement, exp.Semicolon)]:
        case [exp.Query() | exp.Pivot() as query]:
            return query
    raise NodeRejectedError("it is not a single SELECT statement")


def translate_query(code: str, dialect: str) -> str:
    """Return `code` as DuckDB SQL. It keeps its layout if the translation changes no token."""
    if dialect == DUCKDB_DIALECT:
        return code
    query = parse_query(code, dialect)
    if function := query.find(exp.Anonymous, exp.AnonymousAggFunc):
        raise NodeRejectedError(f"the {dialect} function {function.name!r} has no known DuckDB equivalent")
    for division in list(query.find_all(exp.Div)):
        # sqlglot keeps `/`, which never truncates in DuckDB. `//` truncates only if both operands are integers.
        if division.args.get("typed"):
            division.replace(exp.IntDiv(this=division.this, expression=division.expression))
    for data_type in list(query.find_all(exp.DataType)):
        data_type.replace(_set_default_precision(data_type, dialect))
    with reject_on_sql_error(f"it cannot be translated from {dialect}"):
        translated = query.sql(DUCKDB_DIALECT, pretty=True, unsupported_level=ErrorLevel.RAISE)
    return code if _list_words(translated) == _list_words(code) else translated


def translate_type(type_name: str, dialect: str) -> str:
    with reject_on_sql_error(f"{type_name!r} is not a {dialect} type"):
        data_type = sqlglot.parse_one(type_name, read=dialect, into=exp.DataType)
        return _set_default_precision(data_type, dialect).sql(DUCKDB_DIALECT)


def _set_default_precision(data_type: exp.DataType, dialect: str) -> exp.DataType:
    if data_type.is_type("decimal") and not data_type.expressions and dialect in _DEFAULT_DECIMAL_TYPES:
        return exp.DataType.build(_DEFAULT_DECIMAL_TYPES[dialect])
    return data_type


def _list_words(code: str) -> list[str]:
    """Split `code` into tokens. Comments and the optional keyword AS are left out, and unquoted words lower-cased."""
    tokens = re.findall(r"""'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)(?:\*/|\Z)|\w+|\S""", code)
    words = (token if token[0] in "'\"" else token.lower() for token in tokens if not token.startswith(("--", "/*")))
    return [word for word in words if word != "as"]
