"""Caches values computed from an episode's tables, so that a step examines only the tables that it changed."""

from collections.abc import Callable, Hashable
from typing import Any, cast
from weakref import WeakKeyDictionary

import pyarrow as pa

from pipeline_doctor.fork_safety import ForkSafeLock
from pipeline_doctor.sandbox.runner import SandboxRunner

type MemoCache = dict[Hashable, Any]

# Submitted code can tamper with its worker, so equal node keys imply equal tables only within one runner.
_caches_by_runner: WeakKeyDictionary[SandboxRunner, MemoCache] = WeakKeyDictionary()
_lock = ForkSafeLock()


def memoize_per_runner[T](runner: SandboxRunner, key: Hashable, compute: Callable[[], T]) -> T:
    """Return `compute()`, cached under `key` for the lifetime of `runner`."""
    with _lock:
        cache = _caches_by_runner.setdefault(runner, {})
    if key not in cache:
        cache[key] = compute()
    return cast(T, cache[key])


def memoize_by_data[T](
    cache: MemoCache, key: Hashable, data: pa.Table | pa.ChunkedArray, compute: Callable[[], T]
) -> T:
    """Return the value last stored under `key` if it was computed from equal `data`, else `compute()`."""
    entry = cache.get(key)
    value = entry[1] if entry is not None and entry[0].equals(data) else compute()
    cache[key] = (data, value)
    return cast(T, value)
