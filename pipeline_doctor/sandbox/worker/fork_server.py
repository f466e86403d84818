"""A process with pandas preloaded, which forks one confined worker per command and never receives task data.

Its control socket carries two commands: a socket for a new worker, and the pid of a worker to kill. A worker is reaped
only after the second, so its pid cannot be reused while the owner holds it. End of file terminates every process.
"""

import fcntl
import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from pipeline_doctor.sandbox import framing
from pipeline_doctor.sandbox.worker import preload
from pipeline_doctor.sandbox.worker.garbage import collect_new_garbage
from pipeline_doctor.sandbox.worker.jail import KernelJail
from pipeline_doctor.sandbox.worker.request_loop import serve_requests

REAP_INTERVAL_SECONDS = 0.05


def run_fork_server(control: socket.socket, *, with_extras: bool) -> None:
    try:
        jail = KernelJail(preload.find_library_directories())
    except (OSError, RuntimeError) as error:
        control.send(f"seccomp cannot be set up: {error}".encode())
        return
    preload.preload_libraries(include_lazy_resources=not jail.can_read_libraries, with_extras=with_extras)
    # pandas tolerates an optional package that is missing, but not one that it finds and cannot read.
    sys.path[:] = [entry for entry in sys.path if not entry.endswith("-packages")]
    os.environ.clear()
    gc.collect()
    gc.freeze()
    control.send(framing.READY_MESSAGE)
    _serve_commands(control, jail)


def _serve_commands(control: socket.socket, jail: KernelJail) -> None:
    server_pid = os.getpid()
    killed_pids: list[int] = []
    while True:
        # A low-priority worker can take seconds to exit under load, so reaping must not block.
        killed_pids = [pid for pid in killed_pids if os.waitpid(pid, os.WNOHANG)[0] == 0]
        control.settimeout(REAP_INTERVAL_SECONDS if killed_pids else None)
        try:
            command, descriptors, _, _ = socket.recv_fds(control, 32, 1)
        except TimeoutError:
            continue
        if not command:
            return
        if descriptors:
            if os.fork() == 0:
                _run_worker(jail, descriptors[0], server_pid)
            os.close(descriptors[0])
        else:
            os.kill(int(command), signal.SIGKILL)
            killed_pids.append(int(command))


def _run_worker(jail: KernelJail, descriptor: int, server_pid: int) -> NoReturn:
    with suppress(BaseException):
        channel = socket.socket(fileno=descriptor)
        isolation = "landlock+seccomp" if jail.can_read_libraries else "seccomp"
        error_message = None
        try:
            jail.confine_process(descriptor, server_pid)
        except OSError as error:
            error_message = f"the kernel refused the jail: {error}"
        framing.send_message(channel, {"pid": os.getpid(), "isolation": isolation, "error": error_message})
        if not error_message:
            with collect_new_garbage():
                preload.prefault_pages()
            serve_requests(channel)
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # The control socket arrives as standard input. Workers get the null device for all three standard streams.
    _control = socket.socket(fileno=fcntl.fcntl(0, fcntl.F_DUPFD, 3))
    os.dup2(1, 0)
    os.dup2(1, 2)
    with suppress(ConnectionError):
        run_fork_server(_control, with_extras=framing.EXTRAS_OPTION in sys.argv)
    os._exit(0)
