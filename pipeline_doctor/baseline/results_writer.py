"""Write a results file. Each episode is one transaction, so a killed run loses no finished episode."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from sqlite_utils import Database

from pipeline_doctor.baseline.records import EpisodeOutcome, EpisodeResult, EpisodeSlot, Transcript
from pipeline_doctor.baseline.results import LOCK_TIMEOUT_SECONDS, RESULTS_FORMAT, translate_sqlite_errors

_COLUMN_TYPES: dict[object, type] = {int: int, bool: int, float: float, float | None: float}
_OUTCOME_COLUMNS = {
    field.name: _COLUMN_TYPES.get(field.type, str) for field in fields(EpisodeOutcome) if field.name != "id"
}
_TRANSCRIPT_COLUMNS = {field.name: str for field in fields(Transcript)}
_KEY_COLUMNS = ["run_id", *EpisodeSlot._fields]

# Plain SQL, because `Table.insert` inspects the schema on each call and is several times slower.
_DELETE_UNSCORED_SQL = (
    f"DELETE FROM episodes WHERE ({', '.join(_KEY_COLUMNS)}) = (?, ?, ?, ?) AND score IS NULL RETURNING id"
)
_INSERT_OUTCOME_SQL = (
    f"INSERT OR IGNORE INTO episodes (run_id, {', '.join(_OUTCOME_COLUMNS)}) VALUES (?{', ?' * len(_OUTCOME_COLUMNS)})"
)
_INSERT_TRANSCRIPT_SQL = f"INSERT INTO transcripts VALUES (?{', ?' * len(_TRANSCRIPT_COLUMNS)})"


class ResultsWriter:
    """A writable connection to the results file at `path`, which is created if missing and upgraded if older.

    Several processes can write to one file.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with translate_sqlite_errors(self.path):
            # An absolute path prevents SQLite from treating ":memory:" as an in-memory database.
            connection = sqlite3.connect(
                self.path.absolute(), timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._database = Database(connection, execute_plugins=False)
            try:
                connection.execute("BEGIN IMMEDIATE")
                if not RESULTS_FORMAT.read_version(connection, self.path):
                    self._create_schema()
                RESULTS_FORMAT.write_header(connection)
                connection.commit()
                connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            except BaseException:
                connection.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The last one turns WAL mode off, so that the file opens in a read-only directory."""
        with suppress(sqlite3.OperationalError):
            self._database.conn.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
        self._database.close()

    def _create_schema(self) -> None:
        runs = self._database.table("runs")
        runs.create({"id": int, "name": str, "created": str, "settings": str}, pk="id")
        runs.create_index(["settings"], unique=True)
        episodes = self._database.table("episodes")
        episodes.create(
            {"id": int, "run_id": int, **_OUTCOME_COLUMNS}, pk="id", foreign_keys=[("run_id", "runs", "id")]
        )
        episodes.create_index(_KEY_COLUMNS, unique=True)
        self._database.table("transcripts").create(
            {"episode_id": int, **_TRANSCRIPT_COLUMNS}, pk="episode_id", foreign_keys=[("episode_id", "episodes", "id")]
        )

    def get_or_create_run(self, name: str, settings: Mapping[str, Any]) -> int:
        """Return the id of the run with `settings`, after inserting that run if the file has none."""
        settings_json = json.dumps(settings, sort_keys=True)
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with translate_sqlite_errors(self.path):
            self._database.execute("INSERT OR IGNORE INTO runs VALUES (NULL, ?, ?, ?)", [name, created, settings_json])
            return self._database.execute("SELECT id FROM runs WHERE settings = ?", [settings_json]).fetchone()[0]

    def get_attempted_slots(self, run_id: int) -> dict[EpisodeSlot, bool]:
        """Map the slot of each stored episode of run `run_id` to whether it has a score."""
        query = f"SELECT {', '.join(EpisodeSlot._fields)}, score IS NOT NULL FROM episodes WHERE run_id = ?"
        with translate_sqlite_errors(self.path):
            rows = self._database.execute(query, [run_id])
            return {EpisodeSlot(*slot): bool(is_scored) for *slot, is_scored in rows}

    def add_episode(self, run_id: int, result: EpisodeResult) -> None:
        """Store `result`. It replaces an unscored episode in the same slot, and is ignored if the slot has a score."""
        values = (getattr(result.outcome, name) for name in _OUTCOME_COLUMNS)
        outcome_row = [json.dumps(value) if isinstance(value, list) else value for value in values]
        transcript_row = [json.dumps(getattr(result.transcript, name), default=vars) for name in _TRANSCRIPT_COLUMNS]
        with translate_sqlite_errors(self.path), self._database.atomic():
            if deleted_rows := self._database.execute(_DELETE_UNSCORED_SQL, [run_id, *result.outcome.slot]).fetchall():
                self._database.execute("DELETE FROM transcripts WHERE episode_id = ?", deleted_rows[0])
            cursor = self._database.execute(_INSERT_OUTCOME_SQL, [run_id, *outcome_row])
            if cursor.rowcount:
                self._database.execute(_INSERT_TRANSCRIPT_SQL, [cursor.lastrowid, *transcript_row])
