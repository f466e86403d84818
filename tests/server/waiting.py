"""Poll for conditions, instead of sleeping for a fixed time."""

import time
from contextlib import suppress

import psutil

TIMEOUT_SECONDS = 180
"""Only a failing test waits this long, so it is sized for the slowest machine."""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {TIMEOUT_SECONDS} seconds"
        time.sleep(0.1)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_for_exit(processes):
    wait_until(lambda: not any(map(is_alive, processes)))


def get_command_line(process):
    """Return an empty string if `process` has exited."""
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""
