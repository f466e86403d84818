"""Sessions, steps and endings in the session log. The records' field names are column names."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from pipeline_doctor.schemas import Feedback
from pipeline_doctor.server.sessions.database import SessionDatabase
from pipeline_doctor.server.sessions.metrics import MetricsStore

PRUNE_BATCH_SIZE = 200


class SessionRecord(NamedTuple):
    """A session and its current episode."""

    id: str
    episode: str
    """Regenerated at each reset, so that other processes detect the reset."""
    episode_id: str
    task_id: str
    seed: str
    """Text, because a seed may exceed SQLite's integer range."""
    feedback: Feedback
    task_version: int
    fingerprint: str
    address: str | None
    """The client address that opened the session. None once the session is reachable only by id."""
    started: float
    touched: float
    steps: int = 0
    grade: str | None = None
    """JSON, set when the episode ends."""


class StepRecord(NamedTuple):
    session: str
    number: int
    action: str
    request_id: str | None
    answer: bytes | None
    """The compressed response, stored for a step with a `request_id` and for the episode's last step."""
    outcome_digest: str | None
    """None for a step logged in format 1 without its response."""


class EndingRecord(NamedTuple):
    grade: str
    state: str
    review: bytes | None


class SessionStore:
    def __init__(self, database: SessionDatabase, metrics: MetricsStore) -> None:
        self._database = database
        self._metrics = metrics

    def get_session(self, session_id: str) -> SessionRecord | None:
        rows = self._database.execute_sql("SELECT * FROM sessions WHERE id = ?", session_id)
        return SessionRecord(*rows[0]) if rows else None

    def get_latest_session(self, address: str) -> SessionRecord | None:
        sql = "SELECT * FROM sessions WHERE address = ? ORDER BY started DESC LIMIT 1"
        rows = self._database.execute_sql(sql, address)
        return SessionRecord(*rows[0]) if rows else None

    def list_open_session_ids(self, address: str, since: float, limit: int) -> list[str]:
        """Return up to `limit` unfinished sessions of `address` that were accessed after `since`."""
        sql = "SELECT id FROM sessions WHERE address = ? AND grade IS NULL AND touched > ? LIMIT ?"
        return [session_id for (session_id,) in self._database.execute_sql(sql, address, since, limit)]

    def count_open_sessions(self, since: float, excluded_id: str = "") -> int:
        """Count the unfinished sessions accessed after `since`, other than `excluded_id`."""
        # Two counts, so that the first uses only the partial index.
        sql = "SELECT count(*) FROM sessions WHERE grade IS NULL AND touched > ?"
        excluded_count = self._database.fetch_value(f"{sql} AND id = ?", since, excluded_id)
        return self._database.fetch_value(sql, since) - excluded_count

    def insert_session(self, record: SessionRecord, *, since: float, capacity: int) -> bool:
        """Insert or replace `record`. Return False if `capacity` other open sessions were accessed after `since`."""
        with self._database.begin_transaction():
            if self.count_open_sessions(since, excluded_id=record.id) >= capacity:
                return False
            self.delete_session(record.id)
            self._database.execute_sql(f"INSERT INTO sessions VALUES ({', '.join('?' * len(record))})", *record)
            self._metrics.increment_counters({"episodes_started": 1})
        return True

    def append_step(self, step: StepRecord, ending: EndingRecord | None, counters: Mapping[str, float]) -> None:
        """Store `step`, the `ending` that it caused and the metric increments in `counters`, atomically."""
        with self._database.begin_transaction():
            self._database.execute_sql("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", *step)
            sql = "UPDATE sessions SET steps = ?, grade = ?, touched = ? WHERE id = ?"
            self._database.execute_sql(sql, step.number, ending.grade if ending else None, time.time(), step.session)
            if ending:
                sql = "INSERT INTO endings VALUES (?, ?, ?)"
                self._database.execute_sql(sql, step.session, ending.state, ending.review)
            self._metrics.increment_counters(counters)

    def list_steps(self, session_id: str, after_number: int) -> list[StepRecord]:
        sql = "SELECT * FROM steps WHERE session = ? AND number > ? ORDER BY number"
        return [StepRecord(*row) for row in self._database.execute_sql(sql, session_id, after_number)]

    def find_step(self, session_id: str, request_id: str) -> StepRecord | None:
        sql = "SELECT * FROM steps WHERE session = ? AND request_id = ?"
        rows = self._database.execute_sql(sql, session_id, request_id)
        return StepRecord(*rows[0]) if rows else None

    def get_ending(self, session_id: str) -> EndingRecord | None:
        sql = "SELECT grade, state, review FROM endings JOIN sessions ON id = session WHERE id = ?"
        rows = self._database.execute_sql(sql, session_id)
        return EndingRecord(*rows[0]) if rows else None

    def save_review(self, session_id: str, review: bytes) -> None:
        self._database.execute_sql("UPDATE endings SET review = ? WHERE session = ?", review, session_id)

    def touch_session(self, session_id: str, address: str | None) -> None:
        """Set the access time to now, and the address to `address`."""
        sql = "UPDATE sessions SET touched = ?, address = ? WHERE id = ?"
        self._database.execute_sql(sql, time.time(), address, session_id)

    def delete_session(self, session_id: str) -> None:
        self._database.execute_sql("DELETE FROM sessions WHERE id = ?", session_id)

    def prune_sessions(self, *, expired_before: float, retain_since: float, max_bytes: float) -> int:
        """Delete ended or expired sessions, and return the bytes still in use.

        Those last accessed before `retain_since` are deleted, and then the oldest while the log exceeds `max_bytes`.
        """

        def delete_oldest(accessed_before: float, count: int) -> bool:
            sql = (
                "DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE touched < ?"
                " AND (grade IS NOT NULL OR touched < ?) ORDER BY touched LIMIT ?) RETURNING 1"
            )
            return bool(self._database.execute_sql(sql, accessed_before, expired_before, count))

        while delete_oldest(retain_since, PRUNE_BATCH_SIZE):
            pass
        while (used_bytes := self._database.get_used_bytes()) > max_bytes:
            if not delete_oldest(time.time(), PRUNE_BATCH_SIZE // 20):
                break
        return used_bytes
