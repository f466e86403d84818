"""Code generation and analysis for DuckDB stages, where they differ from SQLite's."""

from collections.abc import Sequence

from pipeline_doctor.engines.sql_dialect import SqlDialect, quote_identifier, wrap_query


class DuckDbDialect(SqlDialect):
    sqlglot_name = "duckdb"
    random_seed_substitutions = ()  # The executor derives the seed from the code, so any edit changes it.

    def fill_nulls_with_zero(self, code: str, column_names: Sequence[str]) -> str:
        select_list = ", ".join(
            f"COALESCE({name}, cast_to_type(CASE WHEN can_cast_implicitly(0, {name}) THEN '0' END, {name})) AS {name}"
            for name in map(quote_identifier, column_names)
        )
        return wrap_query(code, f"SELECT {select_list or '*'} FROM it")

    def find_portability_error(self, code: str) -> str | None:
        return None
