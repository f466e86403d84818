"""The owner's side of one worker. Limits are enforced from here, where submitted code cannot disable them."""

import math
import os
import socket
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Self

import psutil
from pydantic import BaseModel, Field, ValidationError

from pipeline_doctor.sandbox import framing
from pipeline_doctor.sandbox.graph import SourceNode
from pipeline_doctor.sandbox.protocol import CodeRequest, WorkerRequest, encode_request
from pipeline_doctor.sandbox.spawner import ForkServer, check_descriptor_exhaustion, spawn_worker
from pipeline_doctor.sandbox.watchdog import RequestWatchdog, WorkerLostError
from pipeline_doctor.schemas import TablePreview

type BoundedText = Annotated[str, Field(max_length=50_000)]
type BoundedLabel = Annotated[str, Field(max_length=1_200)]
type BufferSizes = Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=3)]


@dataclass(frozen=True)
class ResourceLimits:
    """The limits of each stage or query."""

    cpu_seconds: float = 5.0
    memory_bytes: int = 1 << 30
    """What one request may allocate, in addition to the tables that the worker holds."""
    result_rows: int = 200_000
    result_bytes: int = 64 << 20
    idle_memory_bytes: int = 256 << 20
    """A worker that holds more than this between operations is released."""

    @classmethod
    def for_size(cls, row_count: int, byte_count: int) -> Self:
        """Return the defaults, increased in proportion to a batch of `row_count` rows and `byte_count` bytes."""
        return cls(
            cpu_seconds=cls.cpu_seconds + row_count // 10_000,
            memory_bytes=cls.memory_bytes + 60 * byte_count,
            result_rows=cls.result_rows + 20 * row_count,
            result_bytes=cls.result_bytes + 20 * byte_count,
            idle_memory_bytes=cls.idle_memory_bytes + 60 * byte_count,
        )

    @classmethod
    def for_batches(cls, batches: Sequence[Mapping[str, SourceNode]]) -> Self:
        """Return the limits for the largest of `batches`."""
        row_count = max(sum(source.row_count for source in batch.values()) for batch in batches)
        byte_count = max(sum(source.data.size for source in batch.values()) for batch in batches)
        return cls.for_size(row_count, byte_count)


class WorkerReply(BaseModel, frozen=True):
    """A worker's validated reply. It is untrusted, so its size is bounded."""

    error: BoundedText = ""
    printed: BoundedText = ""
    text: BoundedText = ""
    table: TablePreview | None = None
    """The table that `text` shows, if any. `framing.MAX_HEADER_BYTES` bounds its size."""
    row_count: int = Field(0, ge=0, lt=2**40)
    dtypes: dict[BoundedLabel, BoundedLabel] = Field({}, max_length=1_100)
    reshaped: bool = False
    """Whether `dtypes` includes an index level, or a column whose label was converted to a unique string."""
    violations: list[BoundedLabel] = Field([], max_length=3_000)
    layout: list[tuple[BoundedLabel, BoundedLabel, BufferSizes]] = Field([], max_length=1_100)
    reads_clock: bool = False
    """Whether the code read the clock. Reported only for a stage that has `as_of`."""
    is_dirty: bool = False
    """Whether the code may have changed shared state, so that the worker must run nothing more."""


def create_crash_error() -> WorkerLostError:
    return WorkerLostError("the code crashed the sandbox's worker, and did so again in a fresh one", max_attempts=3)


class WorkerProcess:
    """One confined worker. It is killed by `close`, or when this object is garbage-collected."""

    def __init__(self, limits: ResourceLimits, *, with_extras: bool = False) -> None:
        spawned = spawn_worker(with_extras=with_extras)
        self.pid = spawned.pid
        self.isolation = spawned.isolation
        self.owner_pid = os.getpid()
        self.has_run_code = False
        self.is_demoted = False
        self._limits = limits
        self._channel = spawned.channel
        self._cpu_limit = 0
        self.close = weakref.finalize(self, _close_worker, spawned.server, self._channel, self.pid, self.owner_pid)
        with self._translate_errors():
            self._process = psutil.Process(self.pid)
            self._initial_size = self._process.memory_info().vms
            self._max_size = self._initial_size + limits.memory_bytes + limits.idle_memory_bytes
            self.allocated_bytes = 0
            """The growth of the address space, as of the last request."""
            self._memory_limit = 0

    def send_request(self, request: WorkerRequest, payload: Sequence[Any] = ()) -> tuple[WorkerReply, bytearray]:
        """Return the reply and its payload. Raise `WorkerLostError` if the worker exits or exceeds a time limit."""
        with (
            self._translate_errors(),
            RequestWatchdog(self._process, self._channel, self._limits.cpu_seconds) as watchdog,
        ):
            self._update_kernel_limits(watchdog.cpu_deadline)
            for buffer in framing.encode_message(encode_request(request), payload):
                remaining = memoryview(buffer)
                while remaining:
                    remaining = remaining[watchdog.send(remaining) :]
            self.has_run_code |= isinstance(request, CodeRequest)
            header, data = framing.receive_message(watchdog.recv_into, self._limits.result_bytes)
            self.is_demoted |= watchdog.has_demoted
            self.allocated_bytes = self._process.memory_info().vms - self._initial_size
            return WorkerReply.model_validate_json(header), data

    def _update_kernel_limits(self, cpu_deadline: float) -> None:
        """Give the next request its full allowance, whatever earlier requests consumed."""
        # RLIMIT_CPU kills code that forges its reply and keeps running with no watchdog.
        if (cpu_limit := math.ceil(cpu_deadline) + 1) != self._cpu_limit:
            self._process.rlimit(psutil.RLIMIT_CPU, (cpu_limit, self._process.rlimit(psutil.RLIMIT_CPU)[1]))
            self._cpu_limit = cpu_limit
        memory_limit = min(self._initial_size + self.allocated_bytes + self._limits.memory_bytes, self._max_size)
        if memory_limit != self._memory_limit:
            self._process.rlimit(psutil.RLIMIT_AS, (memory_limit, self._max_size))
            self._memory_limit = memory_limit

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, psutil.Error, framing.ProtocolError, ValidationError) as error:
            self.close()
            check_descriptor_exhaustion(error)
            raise create_crash_error() from None


def _close_worker(server: ForkServer, channel: socket.socket, pid: int, owner_pid: int) -> None:
    channel.close()
    if os.getpid() == owner_pid:
        server.kill_worker(pid)
