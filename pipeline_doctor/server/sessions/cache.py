"""The sessions that this process keeps in memory, and which of them keep sandbox workers. Event loop only."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from pipeline_doctor.server.sessions.context import SessionContext
from pipeline_doctor.server.sessions.session import Session
from pipeline_doctor.worker_lru import WorkerLru


@dataclass(eq=False)
class CachedSession:
    session: Session
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    call_count: int = 0
    """Running and queued calls. The session is not evicted while there is one."""
    last_used: float = 0.0


class SessionCache:
    """Open sessions, from the least to the most recently used. An evicted session is restored by replay."""

    def __init__(self, context: SessionContext, max_warm_workers: int) -> None:
        self._context = context
        self._settings = context.settings
        self._max_warm_workers = max_warm_workers
        self._entries: OrderedDict[str, CachedSession] = OrderedDict()
        self._warm_workers: WorkerLru[CachedSession] = WorkerLru()
        self.call_count = 0

    @property
    def worker_count(self) -> int:
        return self._warm_workers.worker_count

    def begin_call(self, session_id: str) -> CachedSession:
        if session_id not in self._entries:
            self._entries[session_id] = CachedSession(Session(session_id, self._context))
        self._entries.move_to_end(session_id)
        entry = self._entries[session_id]
        entry.call_count += 1
        self.call_count += 1
        return entry

    def end_call(self, entry: CachedSession) -> None:
        entry.call_count -= 1
        self.call_count -= 1
        if entry.call_count:
            return
        entry.last_used = time.monotonic()
        if entry.session.task is None:
            self._evict_session(entry)
            return
        self._warm_workers.record_use(entry, len(entry.session.worker_pids))
        self.release_idle_workers(self._max_warm_workers)
        while len(self._entries) > self._settings.max_sessions and (oldest := self._find_oldest_idle()):
            self._evict_session(oldest)

    def release_idle_workers(self, capacity: int) -> bool:
        """Release workers of sessions with no call until at most `capacity` remain. Return whether any was released."""
        evicted = self._warm_workers.evict_excess(capacity, lambda entry: not entry.call_count)
        for entry in evicted:
            entry.session.release_workers()
        return bool(evicted)

    def evict_idle_sessions(self) -> None:
        """Apply `idle_seconds`, `expire_seconds` and `max_task_mb`.

        Only an idle session loses its task, because building one costs as much as dozens of steps.
        """
        now = time.monotonic()
        free_bytes = self._settings.max_task_mb * 2**20
        retained_tasks = set()
        for entry in reversed(list(self._entries.values())):
            idle_seconds = 0 if entry.call_count else now - entry.last_used
            is_idle = idle_seconds > self._settings.idle_seconds
            task = entry.session.task
            task_bytes = task.size_bytes if task and task not in retained_tasks else 0
            if idle_seconds > self._settings.expire_seconds or (is_idle and task_bytes > max(free_bytes, 0)):
                self._evict_session(entry)
                continue
            free_bytes -= task_bytes
            retained_tasks.add(task)
            if is_idle and entry.session.worker_pids:
                self._release_workers(entry)

    def evict_all_sessions(self) -> None:
        while entry := self._find_oldest_idle():
            self._evict_session(entry)

    def _find_oldest_idle(self) -> CachedSession | None:
        return next((entry for entry in self._entries.values() if not entry.call_count), None)

    def _release_workers(self, entry: CachedSession) -> None:
        entry.session.release_workers()
        self._warm_workers.record_use(entry, worker_count=0)

    def _evict_session(self, entry: CachedSession) -> None:
        self._release_workers(entry)
        del self._entries[entry.session.id]
