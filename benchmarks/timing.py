"""Timers, and table output for the benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from statistics import median

import psutil
from tabulate import tabulate

MAX_REPEATS = 9


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and all its descendants, running or reaped."""
    total_seconds = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error, OSError):
            cpu_clock_id = ~process.pid << 3 | 2  # Linux's encoding of clock_getcpuclockid(pid).
            cpu_times = process.cpu_times()
            total_seconds += time.clock_gettime(cpu_clock_id) + cpu_times.children_user + cpu_times.children_system
    return total_seconds


def measure_seconds(function: Callable[..., object], *arguments: object) -> float:
    """Return the wall time of one call."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def measure_median_seconds(function: Callable[..., object], *arguments: object, budget_seconds: float = 0.3) -> float:
    """Return the median wall time of the calls that fit in `budget_seconds`, or the warm-up call's if none fits."""
    warmup_seconds = measure_seconds(function, *arguments)
    repeat_count = min(int(budget_seconds / warmup_seconds), MAX_REPEATS)
    if not repeat_count:
        return warmup_seconds
    return median(measure_seconds(function, *arguments) for _ in range(repeat_count))


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n{tabulate(rows, headers, 'github', floatfmt='.2f', missingval='-')}", flush=True)
