"""Advice for SQL that was written for another tool."""

from pipeline_doctor.engines.sql_tokens import split_tokens

_JINJA_DELIMITERS = frozenset({"{{", "{%", "{#"})
_DUCKDB_TOKENS = frozenset(
    {"::", "qualify", "ilike", "date_trunc", "date_diff", "date_part", "extract", "interval", "try_cast", "strptime"}
)
_TEMPORAL_TYPES = frozenset({"date", "time", "datetime", "timestamp", "timestamptz"})
_DUCKDB_ADVICE = "to run the stage on DuckDB, set `engine: duckdb` on it in pipeline.yaml"


def get_template_hint(code: str) -> str:
    """Return a sentence to append to the error message of `code` if it contains Jinja, or an empty string."""
    if _JINJA_DELIMITERS.isdisjoint(split_tokens(code)):
        return ""
    return (
        ". Jinja is not rendered: write the table's name in place of `ref` or `source` and list it in the stage's "
        "`inputs`, or use the SQL that `dbt compile` writes"
    )


def get_sqlite_hint(code: str) -> str:
    """Return a sentence to append to a SQLite syntax error if `code` is in another dialect, or an empty string."""
    if template_hint := get_template_hint(code):
        return template_hint
    token = next((token for token in split_tokens(code.lower()) if token in _DUCKDB_TOKENS), None)
    return f". This is SQLite, which has no `{token}`; {_DUCKDB_ADVICE}" if token else ""


def find_temporal_cast(code: str) -> str | None:
    """Return an error message if `code` casts to a date or time type, which SQLite treats as a cast to a number."""
    tokens = split_tokens(code.lower())
    callers = []
    for index, token in enumerate(tokens[:-1]):
        if token == "(":
            callers.append(tokens[index - 1])
        elif token == ")":
            del callers[-1:]
        elif token == "as" and callers[-1:] == ["cast"] and tokens[index + 1] in _TEMPORAL_TYPES:
            return (
                f"SQLite evaluates CAST(... AS {tokens[index + 1].upper()}) as a cast to a number, so '2025-03-04' "
                f"becomes 2025. Use date(...) or datetime(...); {_DUCKDB_ADVICE}; to keep the cast, set `engine: sql`"
            )
    return None
