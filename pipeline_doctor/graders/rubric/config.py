"""The `targets` and `rubric` entries of a scenario's `task.yaml`."""

from typing import Literal

from pydantic import BaseModel

ColumnType = Literal["int64", "float64", "str", "datetime"]


class TargetTable(BaseModel, frozen=True, extra="forbid"):
    """A graded table."""

    columns: dict[str, ColumnType] = {}
    key: str | None = None
    """The column that identifies a row. If None, tables are compared as multisets of whole rows."""
    source: str | None = None
    """For a table that the agent must create: the source that its rows come from."""
    renamed: dict[str, str] = {}
    """Expected column name to the column's name in the source."""
    query: str | None = None
    """The SQL that reads the table from a database in which the agent may choose some values, such as keys."""
    published: bool = True


class RubricItem(BaseModel, frozen=True, extra="forbid"):
    """One weighted requirement on a target table."""

    name: str
    weight: float
    table: str
    wants: Literal["values", "names", "unique", "dropped", "whole"] = "values"
    """What is checked: the values or names of `columns`, key uniqueness, removed rows, or the whole table."""
    columns: list[str] = []
    requires: str | None = None
    """A SQL expression on the database. The item earns credit only if it is true."""
    unmet: str = ""
    """The issue shown to the agent while the table exists and `requires` is false."""
