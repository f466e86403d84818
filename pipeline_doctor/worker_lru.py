"""Least-recently-used accounting of the sandbox workers that episodes keep between steps."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from pipeline_doctor.fork_safety import ForkSafeLock


class WorkerLru[Owner]:
    """Track the worker count of each owner in order of use. Thread-safe; owners are referenced weakly."""

    def __init__(self) -> None:
        self._worker_counts: WeakKeyDictionary[Owner, int] = WeakKeyDictionary()
        self._lock = ForkSafeLock()

    @property
    def worker_count(self) -> int:
        with self._lock:
            return sum(self._worker_counts.values())

    def record_use(self, owner: Owner, worker_count: int = 1) -> None:
        """Make `owner` the most recently used. A `worker_count` of 0 removes it."""
        with self._lock:
            self._worker_counts.pop(owner, None)
            if worker_count:
                self._worker_counts[owner] = worker_count

    def evict_excess(self, capacity: int, is_evictable: Callable[[Owner], bool] = lambda _: True) -> list[Owner]:
        """Remove the least recently used evictable owners until at most `capacity` workers remain.

        Return the removed owners. The caller releases their workers.
        """
        evicted: list[Owner] = []
        with self._lock:
            excess = sum(self._worker_counts.values()) - capacity
            if excess > 0:
                for owner in list(self._worker_counts):
                    if excess > 0 and is_evictable(owner):
                        excess -= self._worker_counts.pop(owner)
                        evicted.append(owner)
        return evicted
