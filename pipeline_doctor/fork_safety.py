"""Synchronization that stays usable after `os.fork`.

A child process inherits every lock in its current state, but not the thread that would release it. The locks and
caches in this module are reinitialized in the child. Locks that cannot be reinitialized, such as those of modules that
are being imported, are avoided by delaying the fork until cached computations have returned.
"""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from weakref import WeakSet

from cachetools import LRUCache, cached
from cachetools.keys import hashkey

MAX_FORK_DELAY_SECONDS = 10.0


class ForkSafeLock:
    """A non-reentrant lock, used as a context manager, that is unlocked in a forked child."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class _ForkBarrier:
    """Tracks the threads that a fork must wait for."""

    def __init__(self) -> None:
        self.reset_state()

    def reset_state(self) -> None:
        self._condition = threading.Condition()
        self._thread_ids: set[int] = set()
        self._pending_fork_count = 0

    @contextmanager
    def delay_fork(self) -> Iterator[None]:
        """Make forks in other threads wait until the block exits. Reentrant."""
        thread_id = threading.get_ident()
        if thread_id in self._thread_ids:
            yield
            return
        with self._condition:
            self._condition.wait_for(lambda: not self._pending_fork_count)
            self._thread_ids.add(thread_id)
        try:
            yield
        finally:
            with self._condition:
                self._thread_ids.discard(thread_id)
                self._condition.notify_all()

    def begin_fork(self) -> None:
        with self._condition:
            self._pending_fork_count += 1
            self._condition.wait_for(lambda: self._thread_ids <= {threading.get_ident()}, MAX_FORK_DELAY_SECONDS)

    def end_fork(self) -> None:
        with self._condition:
            self._pending_fork_count -= 1
            self._condition.notify_all()


def single_flight_cache[**P, R](
    max_size: int, *, get_size: Callable[[Any], int] | None = None, key: Callable[..., Hashable] = hashkey
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Memoize a module-level function in an LRU cache. Concurrent calls with the same key compute the value once.

    A fork waits up to `MAX_FORK_DELAY_SECONDS` for calls in other threads. The child inherits the stored values, and
    recomputes those that were still pending.

    Args:
        max_size: Capacity, in the unit of `get_size`.
        get_size: Returns the size of a value. By default every value has size 1.
        key: Maps the function's arguments to a cache key.
    """

    def decorate_function(function: Callable[P, R]) -> Callable[P, R]:
        cache: LRUCache[Hashable, R] = LRUCache(max_size, get_size)
        memoized: Callable[P, R]

        def reset_pending_calls() -> None:
            nonlocal memoized
            memoized = cached(cache, key=key, condition=threading.Condition())(function)

        @wraps(function)
        def call_memoized(*args: P.args, **kwargs: P.kwargs) -> R:
            with _barrier.delay_fork():
                return memoized(*args, **kwargs)

        reset_pending_calls()
        os.register_at_fork(after_in_child=reset_pending_calls)
        return call_memoized

    return decorate_function


def _reset_after_fork() -> None:
    _barrier.reset_state()
    for lock in _locks:
        lock._lock = threading.Lock()


_locks: WeakSet[ForkSafeLock] = WeakSet()
_barrier = _ForkBarrier()
os.register_at_fork(before=_barrier.begin_fork, after_in_parent=_barrier.end_fork, after_in_child=_reset_after_fork)
