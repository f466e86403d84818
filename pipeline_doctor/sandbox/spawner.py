"""The owner's side of the fork server: one per process, started on first use, with spare workers forked in advance.

Workers that run an optional engine come from a second fork server, so that the others do not carry its memory.
"""

import atexit
import errno
import json
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.sandbox import framing

SPARE_WORKER_COUNT = 2
START_TIMEOUT_SECONDS = 300
WORKER_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONTZPATH": "",
    "TZ": "UTC",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE")
STANDARD_DESCRIPTORS = range(3)


class SandboxError(PipelineDoctorError, RuntimeError):
    """The sandbox itself failed. This is not caused by the submitted code, and is never scored."""


class IsolationUnavailableError(SandboxError):
    """The kernel cannot confine a worker."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Pipeline Doctor will not run submitted code without kernel isolation, and {reason}. Use Linux with "
            "seccomp and libseccomp: on another system, run the server in a Linux container or virtual machine."
        )


class DescriptorExhaustionError(SandboxError):
    """No file descriptor is available. The call can be retried after idle workers have been released."""


def check_descriptor_exhaustion(error: BaseException) -> None:
    """Raise `DescriptorExhaustionError` if `error` is EMFILE or ENFILE."""
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        raise DescriptorExhaustionError(
            f"the sandbox is out of file descriptors ({error.strerror}): release idle workers or raise `ulimit -n`"
        ) from error


@dataclass(frozen=True)
class SpawnedWorker:
    channel: socket.socket
    pid: int
    isolation: str
    server: ForkServer


class ForkServer:
    """A running fork server and the channels of its spare workers."""

    def __init__(self, *, with_extras: bool) -> None:
        if sys.platform != "linux":
            raise IsolationUnavailableError(f"{sys.platform} has no seccomp")
        self._control, server_end = _create_socket_pair(socket.SOCK_SEQPACKET)
        search_path = [*(path for path in sys.path if Path(path).is_absolute()), str(Path(__file__).parents[2])]
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        try:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    f"{__package__}.worker.fork_server",
                    *([framing.EXTRAS_OPTION] if with_extras else []),
                ],
                env={**WORKER_ENVIRONMENT, **inherited, "PYTHONPATH": os.pathsep.join(search_path)},
                cwd="/",
                stdin=server_end.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            self._control.close()
            raise
        finally:
            server_end.close()
        self._is_ready = False
        self._spare_channels: deque[socket.socket] = deque()

    def acquire_worker(self) -> SpawnedWorker:
        """Return the oldest spare worker, and fork its replacement."""
        if not self._is_ready:
            self._wait_until_ready()
        while len(self._spare_channels) <= SPARE_WORKER_COUNT:
            owner_end, worker_end = _create_socket_pair(socket.SOCK_STREAM)
            self._spare_channels.append(owner_end)
            with worker_end:
                socket.send_fds(self._control, [b"fork"], [worker_end.fileno()], socket.MSG_NOSIGNAL)
        channel = self._spare_channels.popleft()
        try:
            channel.settimeout(START_TIMEOUT_SECONDS)
            handshake = json.loads(framing.receive_message(channel.recv_into, 0)[0])
            if handshake["error"]:
                self.kill_worker(handshake["pid"])
                raise IsolationUnavailableError(handshake["error"])
        except BaseException:
            channel.close()
            raise
        return SpawnedWorker(channel=channel, pid=handshake["pid"], isolation=handshake["isolation"], server=self)

    def _wait_until_ready(self) -> None:
        self._control.settimeout(START_TIMEOUT_SECONDS)
        message = self._control.recv(4096)
        if message != framing.READY_MESSAGE:
            self.stop()
            if message:
                raise IsolationUnavailableError(message.decode())
            raise framing.ProtocolError("the fork server exited during start-up")
        self._is_ready = True

    def kill_worker(self, pid: int) -> None:
        with suppress(OSError):  # If the fork server has exited, so have its workers.
            self._control.send(str(pid).encode(), socket.MSG_NOSIGNAL)

    def close_channels(self) -> None:
        for channel in (self._control, *self._spare_channels):
            channel.close()

    def stop(self) -> None:
        self.close_channels()
        self.process.kill()
        self.process.wait()


def _create_socket_pair(kind: socket.SocketKind) -> tuple[socket.socket, socket.socket]:
    """Create sockets above descriptor 2, so that no write to a standard stream can enter a channel.

    Each closed standard descriptor is opened on the null device first.
    """
    while (descriptor := os.open(os.devnull, os.O_RDWR)) in STANDARD_DESCRIPTORS:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    return socket.socketpair(type=kind)


_locks = {with_extras: threading.RLock() for with_extras in (False, True)}
_servers: dict[bool, ForkServer] = {}
"""By the value of `with_extras`."""


def start_fork_server(*, with_extras: bool = False) -> ForkServer:
    """Start the fork server unless it is running. This does not block, so its imports overlap with the caller's."""
    with _locks[with_extras]:
        if with_extras in _servers and _servers[with_extras].process.poll() is not None:
            _servers.pop(with_extras).stop()
        if with_extras not in _servers:
            try:
                _servers[with_extras] = ForkServer(with_extras=with_extras)
            except OSError as error:
                check_descriptor_exhaustion(error)
                raise
        return _servers[with_extras]


def spawn_worker(*, with_extras: bool = False) -> SpawnedWorker:
    """Return a new confined worker. A spare worker or a fork server that was killed is replaced."""
    with _locks[with_extras]:
        for _ in range(SPARE_WORKER_COUNT + 3):
            try:
                return start_fork_server(with_extras=with_extras).acquire_worker()
            except (OSError, framing.ProtocolError) as error:
                check_descriptor_exhaustion(error)
                cause = error
    raise SandboxError("the sandbox could not start a worker") from cause


@atexit.register
def stop_fork_server() -> None:
    while _servers:
        _servers.popitem()[1].stop()


def _reset_after_fork() -> None:
    """Make a forked child start its own fork servers, and not keep its parent's alive."""
    while _servers:
        _servers.popitem()[1].close_channels()
    _locks.update({with_extras: threading.RLock() for with_extras in _locks})


os.register_at_fork(after_in_child=_reset_after_fork)
