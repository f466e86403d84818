"""Named locks that exclude every thread and process sharing a session log."""

import fcntl
import os
import struct
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO


class LockManager:
    """Each name locks one byte of a single empty file, so sessions leave no lock files behind."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def acquire_lock(self, name: str, *, blocking: bool = True) -> BinaryIO:
        """Lock `name` until the returned file is closed or this process dies.

        With `blocking=False`, raise `BlockingIOError` if the lock is held.
        """
        offset = int.from_bytes(blake2b(name.encode(), digest_size=7).digest())
        file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "rb", buffering=0)
        try:
            command = fcntl.F_OFD_SETLKW if blocking else fcntl.F_OFD_SETLK
            fcntl.fcntl(file, command, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, offset, 1, 0))
        except BaseException:
            file.close()
            raise
        return file
