"""The pack file: an SQLite database with one record for each task id and seed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pipeline_doctor.errors import PackError
from pipeline_doctor.sqlite_format import SqliteFormat, UnsupportedFormatError
from pipeline_doctor.tasks.catalog import GeneratedTaskId
from pipeline_doctor.tasks.packs.codec import DECODING_ERRORS, decode_task
from pipeline_doctor.tasks.packs.settings import PackSettings, describe_differences, select_task_settings
from pipeline_doctor.tasks.task import Task

PACK_FORMAT = SqliteFormat(name="task pack", application_id=int.from_bytes(b"PDtp"), version=1)
LOCK_TIMEOUT_SECONDS = 60
PAGE_BYTES = 16_384


@dataclass(frozen=True)
class TaskPack:
    """The pack at `path`, for a process whose settings are `settings`. Every failure raises `PackError`.

    Each call has its own connection, so an instance is thread-safe and fork-safe. The file uses a rollback journal,
    because a write-ahead log works neither in a read-only directory nor on a network file system.
    """

    path: Path
    settings: PackSettings

    @classmethod
    def open_existing(cls, path: str | Path, settings: PackSettings) -> Self:
        pack = cls(Path(path).resolve(), settings)
        if not pack.path.is_file():
            raise PackError(f"pack {pack.path} is not a file: create it with `pipeline-doctor build`")
        with pack._begin_transaction():
            return pack

    @classmethod
    def open_or_create(cls, path: str | Path, settings: PackSettings) -> Self:
        """A new file is readable by its owner only, since it contains the solutions."""
        pack = cls(Path(path).resolve(), settings)
        if not pack.path.exists():
            pack.path.parent.mkdir(parents=True, exist_ok=True)
            pack.path.touch(mode=0o600)
        with pack._connect() as connection:
            connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.execute("BEGIN IMMEDIATE")
            if not PACK_FORMAT.read_version(connection, pack.path):
                connection.execute("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
                # A seed is text, because it may exceed SQLite's integer range.
                connection.execute(
                    "CREATE TABLE tasks (task_id TEXT, seed TEXT, record BLOB NOT NULL, PRIMARY KEY (task_id, seed))"
                )
                PACK_FORMAT.write_header(connection)
        return cls.open_existing(path, settings)

    def list_keys(self) -> set[tuple[str, int]]:
        """Return the id and seed of every task."""
        with self._begin_transaction() as connection:
            return {(task_id, int(seed)) for task_id, seed in connection.execute("SELECT task_id, seed FROM tasks")}

    def load_task(self, task_id: GeneratedTaskId, seed: int) -> Task | None:
        """Return None if the pack does not contain the task."""
        with self._begin_transaction() as connection:
            sql = "SELECT record FROM tasks WHERE task_id = ? AND seed = ?"
            row = connection.execute(sql, (str(task_id), str(seed))).fetchone()
        if row is None:
            return None
        message = f"pack {self.path} is damaged at task {task_id}, seed {seed}: delete the pack and build it again"
        try:
            task = decode_task(row[0])
        except DECODING_ERRORS as error:
            raise PackError(message) from error
        if (task.id, task.seed) != (str(task_id), seed):
            raise PackError(message)
        return task

    def add_record(self, task_id: GeneratedTaskId, seed: int, record: bytes) -> None:
        """Commit `record`, a result of `codec.encode_task`, with the settings that it depends on."""
        with self._begin_transaction("IMMEDIATE") as connection:
            task_settings = sorted(select_task_settings(self.settings, task_id))
            connection.executemany("INSERT OR IGNORE INTO settings VALUES (?, ?)", task_settings)
            connection.execute("INSERT OR IGNORE INTO tasks VALUES (?, ?, ?)", (str(task_id), str(seed), record))

    @contextmanager
    def _begin_transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """Check the format and the settings in every transaction, because a build can extend or replace the file."""
        with self._connect() as connection:
            connection.execute(f"BEGIN {mode}")
            if not PACK_FORMAT.read_version(connection, self.path):
                raise PackError(f"{self.path} is not a task pack: it is empty")
            stored_settings = frozenset(connection.execute("SELECT name, value FROM settings"))
            if differences := describe_differences(stored_settings, self.settings):
                raise PackError(
                    f"pack {self.path} was built with other settings: here, {differences}. "
                    "Use the settings of its build, or build a new pack."
                )
            yield connection

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """`mode=rw` lets a reader roll back a killed build's last transaction. A read-only file opens for reading."""
        uri = f"{self.path.as_uri()}?mode=rw"
        try:
            connection = sqlite3.connect(uri, uri=True, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None)
            with closing(connection), connection:
                yield connection
        except sqlite3.Error as error:
            raise PackError(f"{self.path} cannot be used as a task pack: {error}") from None
        except UnsupportedFormatError as error:
            raise PackError(str(error)) from None
