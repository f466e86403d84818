"""The security boundary: Landlock for files, and a seccomp allow-list for all other system calls."""

import ctypes
import errno
import os
import resource
import signal
import struct
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)

SYS_LANDLOCK_CREATE_RULESET = 444
SYS_LANDLOCK_ADD_RULE = 445
SYS_LANDLOCK_RESTRICT_SELF = 446
LANDLOCK_READ_FILE = 1 << 2
LANDLOCK_READ_DIR = 1 << 3
LANDLOCK_ALL_ACCESS = (1 << 13) - 1
PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
FUTEX_PRIVATE = 128
F_GETFD = 1

COMPUTE_SYSCALLS = """read write recvfrom sendto close mmap munmap mremap mprotect brk madvise restart_syscall
    exit exit_group getpid gettid clock_gettime gettimeofday clock_nanosleep sched_yield getrandom"""
"""None of these can catch or block a signal, so SIGXCPU always kills a worker."""
FILE_READ_SYSCALLS = "fstat newfstatat stat lseek pread64 getdents64"


def _call_libc(function: str, *arguments: int | bytes | None) -> int:
    result: int = _libc[function](*(ctypes.c_long(item) if isinstance(item, int) else item for item in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


class KernelJail:
    """Without Landlock, seccomp forbids opening any file, so whatever a worker needs must be loaded beforehand."""

    def __init__(self, library_directories: Iterable[Path]) -> None:
        try:
            self._ruleset: int | None = _create_ruleset([*_iter_standard_library(), *library_directories])
        except OSError:
            self._ruleset = None
        program = _build_seccomp_program(self.can_read_libraries)
        self._filter = ctypes.create_string_buffer(program)
        self._program = struct.pack("HP", len(program) // 8, ctypes.addressof(self._filter))

    @property
    def can_read_libraries(self) -> bool:
        return self._ruleset is not None

    def confine_process(self, channel_descriptor: int, parent_pid: int) -> None:
        """Confine this process irreversibly, and close every descriptor above 2 except `channel_descriptor`."""
        _call_libc("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent_pid:
            raise ProcessLookupError(f"the fork server (parent_pid={parent_pid}) has exited")
        _call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self._ruleset is not None:
            _call_libc("syscall", SYS_LANDLOCK_RESTRICT_SELF, self._ruleset, 0)
        os.closerange(3, channel_descriptor)
        os.closerange(channel_descriptor + 1, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
        for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, 0), (resource.RLIMIT_NOFILE, 64)):
            resource.setrlimit(limit, (value, value))
        _call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self._program, 0, 0)


def _iter_standard_library() -> Iterator[Path]:
    """Yield each entry except `site-packages`, which may contain this package and its reference code."""
    for entry in Path(sysconfig.get_path("stdlib")).iterdir():
        if not entry.name.endswith("-packages"):
            yield entry


def _create_ruleset(readable_paths: Iterable[Path]) -> int:
    ruleset = _call_libc("syscall", SYS_LANDLOCK_CREATE_RULESET, struct.pack("Q", LANDLOCK_ALL_ACCESS), 8, 0)
    for path in filter(Path.exists, readable_paths):
        descriptor = os.open(path, os.O_PATH)
        access = LANDLOCK_READ_FILE | LANDLOCK_READ_DIR if path.is_dir() else LANDLOCK_READ_FILE
        _call_libc("syscall", SYS_LANDLOCK_ADD_RULE, ruleset, 1, struct.pack("=Qi", access, descriptor), 0)
        os.close(descriptor)
    return ruleset


def _build_seccomp_program(can_read_libraries: bool) -> bytes:
    import pyseccomp as seccomp  # Raises where libseccomp is missing, which the fork server reports.

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in COMPUTE_SYSCALLS.split():
        rules.add_rule(seccomp.ALLOW, name)
    # A shared futex on a library's pages would be a covert channel to other workers.
    rules.add_rule(seccomp.ALLOW, "futex", seccomp.Arg(1, seccomp.MASKED_EQ, FUTEX_PRIVATE, FUTEX_PRIVATE))
    if can_read_libraries:
        for name in FILE_READ_SYSCALLS.split():
            rules.add_rule(seccomp.ALLOW, name)
        forbidden_flags = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC | os.O_PATH
        rules.add_rule(seccomp.ALLOW, "openat", seccomp.Arg(2, seccomp.MASKED_EQ, forbidden_flags, 0))
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, F_GETFD))
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as program:
        with os.fdopen(writer, "wb") as file:
            rules.export_bpf(file)
        return program.read()
