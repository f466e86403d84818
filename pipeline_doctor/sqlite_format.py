"""The SQLite header fields that identify a stored format and its version."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from pipeline_doctor.errors import PipelineDoctorError


class UnsupportedFormatError(PipelineDoctorError, ValueError):
    """The database belongs to another application, or has a newer format version."""


@dataclass(frozen=True)
class SqliteFormat:
    name: str
    """The kind of file, for error messages."""
    application_id: int
    version: int
    """The version that this release writes, which is also the newest that it reads."""

    def read_version(self, connection: sqlite3.Connection, path: Path) -> int:
        """Return the format version of the database at `path`, or 0 if it is empty.

        Raise `UnsupportedFormatError` if it has another `application_id` or a version above `version`.
        """
        # One statement, so that a concurrent schema creation is seen either completely or not at all.
        application_id, version, object_count = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application_id or object_count):
            return 0
        if application_id != self.application_id:
            raise UnsupportedFormatError(f"{path} is not a {self.name}: it is another kind of database")
        if version > self.version:
            raise UnsupportedFormatError(
                f"{path} has {self.name} format {version}, newer than the {self.version} that this release reads: "
                "upgrade to use it"
            )
        return version

    def write_header(self, connection: sqlite3.Connection) -> None:
        """Set `application_id` and `version`. Call it in the transaction that creates or migrates the schema."""
        connection.execute(f"PRAGMA application_id = {self.application_id}")
        connection.execute(f"PRAGMA user_version = {self.version}")
