"""Builders for cases on one table or one column."""

import pandas as pd

from tests.faults.harness import RewriteCase


def build_table_case(kind, table, original, correct, incorrect, **other_tables):
    """Build a case whose three versions are expressions for `result`."""
    tables = {name: pd.DataFrame(columns) for name, columns in {"rows": table, **other_tables}.items()}
    return RewriteCase(
        kind, tables, *(code if "result" in code else f"result = {code}" for code in (original, correct, incorrect))
    )


def build_column_case(kind, table, original, correct, incorrect):
    """Build a case whose three versions are expressions for a new column. A list as `table` is the column `x`."""
    table = table if isinstance(table, dict) else {"x": table}
    return build_table_case(kind, table, *(f"df.assign(y={code})" for code in (original, correct, incorrect)))
