"""The values that a database stage produces. Importing this module loads no data library."""

from dataclasses import dataclass

SQLITE_HEADER = b"SQLite format 3\0"
MAX_TABLES = 30
"""Maximum number of tables and views in a database."""
UNCHANGED = "unchanged"
"""The state of a table that a script did not write to."""


@dataclass(frozen=True)
class DatabaseImage:
    """A serialized SQLite database."""

    image: bytes


@dataclass(frozen=True, kw_only=True)
class ScriptResult:
    database: DatabaseImage
    text: str
    """The result rows and changed-row counts of the statements, in order."""
    written_count: int
    """Number of tables and other schema objects that the script wrote to, excluding writes that it rolled back."""
    table_states: dict[str, str]
    """Folded name of each table and view, mapped to "table", "view" or `UNCHANGED`."""
