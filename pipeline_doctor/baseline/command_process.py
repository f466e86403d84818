"""Runs a shell command with a timeout and bounded output, and ends its child processes afterwards."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import psutil

MAX_OUTPUT_BYTES = 1 << 20
POLL_INTERVAL_SECONDS = 0.05
TERMINATION_TIMEOUT_SECONDS = 1

# The background subshell reads a pipe that only this process can write. If this process is killed, the read returns
# and the subshell ends the process group. It also prevents the reuse of the group's id after the command exits.
_LAUNCH_SCRIPT = f"""\
exec 3<&0 </dev/null
( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep {TERMINATION_TIMEOUT_SECONDS}; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


@dataclass(frozen=True, kw_only=True)
class CommandResult:
    exit_status: int | None
    """None if the timeout or the stop event ended the command. Negative if a signal did."""
    output: str
    """The last `MAX_OUTPUT_BYTES` of standard output and standard error, interleaved."""


class _OutputBuffer:
    """Retains the last `MAX_OUTPUT_BYTES` that were read from `descriptor`."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._content = bytearray()
        self._total_bytes = 0
        self._selector = selectors.PollSelector()
        self._selector.register(descriptor, selectors.EVENT_READ)

    def read_chunk(self, timeout: float) -> None:
        if not self._selector.select(timeout):
            return
        if not (chunk := os.read(self._descriptor, MAX_OUTPUT_BYTES)):
            self._selector.unregister(self._descriptor)
        self._total_bytes += len(chunk)
        self._content += chunk
        del self._content[:-MAX_OUTPUT_BYTES]

    def get_text(self) -> str:
        omitted_bytes = self._total_bytes - len(self._content)
        notice = f"[{omitted_bytes:,} earlier bytes omitted]\n" if omitted_bytes else ""
        return notice + self._content.decode(errors="replace")


def run_command(
    command: str, directory: Path, environment: Mapping[str, str], timeout: float, stop_event: Event
) -> CommandResult:
    """Run `command` in `directory` until it exits, `timeout` seconds pass or `stop_event` is set."""
    deadline = time.monotonic() + timeout
    with subprocess.Popen(
        ["/bin/sh", "-c", _LAUNCH_SCRIPT, "sh", command],
        cwd=directory,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout is not None
        output = _OutputBuffer(process.stdout.fileno())
        try:
            while process.poll() is None and time.monotonic() < deadline and not stop_event.is_set():
                output.read_chunk(POLL_INTERVAL_SECONDS)
            exit_status = process.poll()
        finally:
            _terminate_processes(process)
        output.read_chunk(0)
    return CommandResult(exit_status=exit_status, output=output.get_text())


def _terminate_processes(process: subprocess.Popen[bytes]) -> None:
    """End the process group of `process` and, if it is still running, its descendants in other groups."""
    descendants: list[psutil.Process] = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal_number)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.send_signal(signal_number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(TERMINATION_TIMEOUT_SECONDS)
