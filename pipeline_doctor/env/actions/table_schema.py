"""Generates pandas expressions for a table's columns. Names and values appear in them only as literals."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pipeline_doctor.env.actions.date_format import ABSOLUTE_DATE_PATTERN
from pipeline_doctor.env.actions.fields import Scalar, parse_number
from pipeline_doctor.errors import ActionError

type ColumnKind = Literal["number", "datetime", "bool", "text"]

TEMPORAL_DTYPE_PREFIXES = ("date", "timestamp", "period")


@dataclass(frozen=True, kw_only=True)
class TableSchema:
    """The latest version of a table on the visible batch. Generated code refers to the table as `df`."""

    name: str
    stage_id: str
    dtypes: Mapping[str, str]
    needs_flattening: bool
    """Whether `dtypes` includes an index level, or a column whose label is not a string."""

    def require_columns(self, *columns: str) -> None:
        for name in columns:
            if name not in self.dtypes:
                raise ActionError(f"{self.name} has no column {name!r}. Its columns are: {', '.join(self.dtypes)}.")

    def get_kind(self, column: str) -> ColumnKind:
        self.require_columns(column)
        dtype = self.dtypes[column].lower()
        if dtype.startswith(("int", "uint", "float")):
            return "number"
        if dtype.startswith("datetime"):
            return "datetime"
        return "bool" if dtype.startswith("bool") else "text"

    def generate_flattening(self, variable: str) -> list[str]:
        """Return lines that give the DataFrame in `variable` exactly the columns in `dtypes`."""
        if not self.needs_flattening:
            return []
        levels = f"[name for name in {variable}.index.names if name is not None and name not in {variable}]"
        return [
            f"{variable} = {variable}.reset_index({levels})",
            f"{variable}.columns = [str(name) for name in {variable}]",
        ]

    def format_column(self, column: str) -> str:
        """Return the expression for `column`, which must exist."""
        self.require_columns(column)
        return f"df[{column!r}]"

    def format_new_column(self, column: str) -> str:
        """Return the assignment target for `column`, which must not exist."""
        if column in self.dtypes:
            raise ActionError(f"{self.name} already has a column {column!r}.")
        return f"df[{column!r}]"

    def format_comparable_column(self, column: str) -> str:
        """Return the expression for `column`, converted to text if its dtype is object or category."""
        expression = self.format_column(column)
        return f"{expression}.astype('str')" if self.dtypes[column] in ("object", "category") else expression

    def format_numeric_column(self, column: str) -> str:
        """Return the expression for `column` as numbers. The expression raises on text that is not numeric."""
        kind = self.get_kind(column)
        expression = self.format_column(column)
        if kind == "datetime":
            raise ActionError(f"{column!r} contains dates, but this operation needs numbers.")
        if kind == "bool":
            return f"{expression}.astype('Int64')"
        return expression if kind == "number" else f"pd.to_numeric({expression})"

    def format_literal(self, column: str, value: Scalar) -> str:
        """Return the expression for `value` in the type of `column`."""
        kind = self.get_kind(column)
        is_date = isinstance(value, str) and self.dtypes[column].startswith(TEMPORAL_DTYPE_PREFIXES)
        if is_date and not re.match(ABSOLUTE_DATE_PATTERN, str(value)):
            raise ActionError(
                f"`value` {value!r} does not fit {column!r}, which is {self.dtypes[column]}. Give a fixed date with a "
                'four-digit year, such as "2024-01-15" or "2024-01-15 10:30".'
            )
        if kind == "text":
            return repr(str(value))
        if kind == "datetime" and isinstance(value, str):
            time_zone = f"{self.format_column(column)}.dt.tz"
            return f"pd.Timestamp({value!r}, tz={time_zone} or 'UTC').tz_convert({time_zone})"
        if kind == "bool" and str(value).lower() in ("true", "false"):
            return str(value).title()
        if kind == "number" and (number := parse_number(value)) is not None:
            return repr(number)
        raise ActionError(f"{value!r} does not fit {column!r}, which is {self.dtypes[column]}.")
