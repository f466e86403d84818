"""Enforces the time limits of one request from outside the worker, and lowers the priority of slow requests."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import psutil

from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.sandbox.spawner import SandboxError

POLL_SECONDS = 0.05
SLOW_POLL_SECONDS = 0.25
"""The polling interval of a slow request. Many threads that poll often would compete for the GIL."""
SLOW_WALL_SECONDS = 0.5
SLOW_CPU_SECONDS = 0.02
"""A request is slow once it has passed both thresholds. The CPU threshold exempts one that only waited for a core."""
WALL_SECONDS_PER_CPU_SECOND = 200

_slow_pids: set[int] = set()
os.register_at_fork(after_in_child=_slow_pids.clear)


class WorkerLostError(PipelineDoctorError):
    """The worker exited or must be killed. After `max_attempts` attempts, the message is reported to the agent."""

    def __init__(self, message: str, max_attempts: int) -> None:
        super().__init__(message)
        self.max_attempts = max_attempts


class RequestWatchdog:
    """Limits CPU time and time asleep. Time spent waiting for a core depends on load, and is not counted."""

    def __init__(self, process: psutil.Process, channel: socket.socket, cpu_seconds: float) -> None:
        self._process = process
        self._channel = channel
        self._limit_seconds = cpu_seconds
        self._clock_id = ~process.pid << 3 | 2  # Linux's encoding of another process's CPU clock.
        self._start_cpu_time = time.clock_gettime(self._clock_id)
        self._start_time = time.monotonic()
        self._last_check_time = self._start_time
        self._poll_seconds = POLL_SECONDS
        self._sleep_seconds = 0.0
        self.cpu_deadline = self._start_cpu_time + cpu_seconds
        self.has_demoted = False

    def __enter__(self) -> Self:
        if self._channel.gettimeout() != POLL_SECONDS:
            self._channel.settimeout(POLL_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        _slow_pids.discard(self._process.pid)

    def send(self, data: memoryview) -> int:
        return self._transfer_bytes(lambda: self._channel.send(data, socket.MSG_NOSIGNAL))

    def recv_into(self, buffer: memoryview) -> int:
        return self._transfer_bytes(lambda: self._channel.recv_into(buffer))

    def _transfer_bytes(self, transfer: Callable[[], int]) -> int:
        while True:
            if time.monotonic() - self._last_check_time >= self._poll_seconds:
                self._check_limits()
            try:
                return transfer()
            except TimeoutError:
                continue

    def _check_limits(self) -> None:
        self._last_check_time = time.monotonic()
        wall_seconds = self._last_check_time - self._start_time
        cpu_seconds = time.clock_gettime(self._clock_id) - self._start_cpu_time
        limit = self._limit_seconds
        if self._process.status() == psutil.STATUS_SLEEPING:
            self._sleep_seconds += self._poll_seconds
        if cpu_seconds > limit:
            message = f"the code went over the time limit of {limit:g} CPU seconds and was stopped"
            raise WorkerLostError(message, max_attempts=1)
        if self._sleep_seconds > limit:
            raise WorkerLostError(f"the code stalled for more than {limit:g} seconds and was stopped", max_attempts=2)
        if wall_seconds > WALL_SECONDS_PER_CPU_SECOND * limit:
            raise SandboxError(f"the machine is too loaded to finish a stage in {wall_seconds:.0f} seconds")
        if wall_seconds >= SLOW_WALL_SECONDS and cpu_seconds >= SLOW_CPU_SECONDS and not self.has_demoted:
            self._demote_if_contended()

    def _demote_if_contended(self) -> None:
        """Once slow requests outnumber the cores, schedule this one only on idle cores. This changes no result."""
        _slow_pids.add(self._process.pid)
        if len(_slow_pids) > len(os.sched_getaffinity(0)):
            with suppress(PermissionError):  # A container's seccomp profile can forbid the call.
                os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))
            self.has_demoted = True
            self._poll_seconds = SLOW_POLL_SECONDS
            self._channel.settimeout(SLOW_POLL_SECONDS)
