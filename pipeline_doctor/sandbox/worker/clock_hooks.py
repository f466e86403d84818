"""Redirects the clock reads of Python, pandas and numpy to a `FrozenClock`. The SQL engines read it themselves."""

import ctypes
import mmap
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pipeline_doctor.engines.clock import FrozenClock, get_frozen_clock, install_clock

sys.modules.setdefault("pytest", None)  # type: ignore[arg-type]  # time_machine would import it into every worker.
import time_machine  # noqa: E402

_INCIDENTAL_CALLERS = ("dateutil.parser", "logging", "time_machine")
"""Modules that read the clock on every call, whether or not the result depends on it."""
_INCIDENTAL_FUNCTIONS = frozenset({"_guess_datetime_format_for_array"})


@contextmanager
def freeze_clock(clock: FrozenClock) -> Iterator[None]:
    def read_nanoseconds() -> int:
        caller = sys._getframe(1)
        module_name = caller.f_globals.get("__name__", "")
        is_incidental = module_name.startswith(_INCIDENTAL_CALLERS) or caller.f_code.co_name in _INCIDENTAL_FUNCTIONS
        return 1000 * (clock.epoch_microseconds if is_incidental else clock.read_microseconds())

    with install_clock(clock), time_machine.travel(0, tick=False) as traveller:
        traveller.time_ns = read_nanoseconds  # type: ignore[method-assign]
        yield


@ctypes.CFUNCTYPE(ctypes.c_time_t, ctypes.POINTER(ctypes.c_time_t))
def _read_seconds(output: Any) -> int:
    """A replacement for C's `time`."""
    clock = get_frozen_clock()
    seconds = clock.read_microseconds() // 10**6 if clock else int(time.time())
    if output:
        output[0] = seconds
    return seconds


def hook_numpy_clock() -> None:
    """Replace `time` in numpy's global offset table. Call this before the jail, which hides /proc.

    numpy parses "now" and "today" in C, wherever it accepts a date, so no Python-level patch covers every spelling.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    original = ctypes.cast(libc.time, ctypes.c_void_p).value
    library_name = Path(np._core._multiarray_umath.__file__).name  # type: ignore[attr-defined]
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        address_range, permissions, *_ = line.split()
        if not line.endswith(library_name) or permissions not in ("r--p", "rw-p"):
            continue
        start, end = (int(address, 16) for address in address_range.split("-"))
        words = (ctypes.c_size_t * ((end - start) // ctypes.sizeof(ctypes.c_size_t))).from_address(start)
        for index in np.flatnonzero(np.frombuffer(words, np.uintp) == original).tolist():
            libc.mprotect(words, ctypes.c_size_t(end - start), mmap.PROT_READ | mmap.PROT_WRITE)
            words[index] = ctypes.cast(_read_seconds, ctypes.c_void_p).value or 0
            if permissions == "r--p":
                libc.mprotect(words, ctypes.c_size_t(end - start), mmap.PROT_READ)
