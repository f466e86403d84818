"""The connection to the session log: one SQLite file, shared by any number of server processes."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline_doctor.server.sessions.locks import LockManager
from pipeline_doctor.server.sessions.migrations import MIGRATIONS
from pipeline_doctor.sqlite_format import SqliteFormat

LOG_FORMAT = SqliteFormat(name="session log", application_id=int.from_bytes(b"PDsl"), version=len(MIGRATIONS))
LOCK_TIMEOUT_SECONDS = 30
MIN_FREE_BYTES = 1 << 20
STORAGE_FAILURE_SECONDS = 3.0
"""How long a storage error is reported. Maintenance writes every second, so a persistent error is always reported."""
STORAGE_ERROR_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)


class SessionDatabase:
    """Open the log at `path`, creating or migrating it as needed. Thread-safe."""

    def __init__(self, path: Path) -> None:
        path = path.resolve()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        self.locks = LockManager(Path(f"{path}-lock"))
        self._path = path
        self._mutex = threading.RLock()
        self._storage_error = ""
        self._storage_error_expiry = 0.0
        try:
            self._connection = sqlite3.connect(
                path, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                with self.locks.acquire_lock("the schema"):
                    self._prepare_schema()
            except BaseException:
                self._connection.close()
                raise
        except sqlite3.DatabaseError as error:
            raise ValueError(f"{path} cannot be used as a session log: {error}") from None

    def execute_sql(self, sql: str, *parameters: object) -> list[Any]:
        with self._mutex:
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF in STORAGE_ERROR_CODES:  # The low byte is the primary result code.
                    self._storage_error = str(error)
                    self._storage_error_expiry = time.monotonic() + STORAGE_FAILURE_SECONDS
                raise

    def fetch_value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.execute_sql(sql, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        with self._mutex, self._connection:
            self.execute_sql("BEGIN IMMEDIATE")
            yield
            self.execute_sql("COMMIT")

    def get_used_bytes(self) -> int:
        """Return the size without free pages. Those are reused, so the file stops growing."""
        return self.fetch_value(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )

    def get_storage_failure(self) -> str | None:
        """Return why the log cannot be written, or None if it can. This waits for no lock."""
        if time.monotonic() < self._storage_error_expiry:
            return self._storage_error
        try:
            free_bytes = shutil.disk_usage(self._path).free
        except OSError as error:
            return error.strerror
        # Small writes can still succeed on a full disk, in pages that the files already have.
        return f"its disk has {free_bytes:,} free bytes" if free_bytes < MIN_FREE_BYTES else None

    def close(self) -> None:
        with self._mutex:
            self._connection.close()

    def _prepare_schema(self) -> None:
        version = LOG_FORMAT.read_version(self._connection, self._path)
        self.execute_sql("PRAGMA journal_mode = WAL")
        self.execute_sql("PRAGMA synchronous = NORMAL")
        self.execute_sql("PRAGMA foreign_keys = ON")
        self.execute_sql(f"PRAGMA journal_size_limit = {16 << 20}")
        if version < LOG_FORMAT.version:
            with self.begin_transaction():
                for migrate_schema in MIGRATIONS[version:]:
                    migrate_schema(self._connection)
                LOG_FORMAT.write_header(self._connection)
