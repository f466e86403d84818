"""Output files and directories that appear only after their contents are completely written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

STAGING_PREFIX = ".pipeline-doctor-partial-"


@contextmanager
def create_file_atomically(path: Path) -> Iterator[TextIO]:
    """Yield a temporary UTF-8 text file, and rename it to `path` if the block succeeds.

    Raise `FileExistsError` if `path` exists before or after the block.
    """
    if path.exists(follow_symlinks=False):
        raise FileExistsError(f"output file {str(path)!r} already exists: choose a new file")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the directory of output file {str(path)!r} does not exist")
    with TemporaryDirectory(prefix=STAGING_PREFIX, dir=path.parent) as staging_directory:
        staging_path = Path(staging_directory, path.name)
        with staging_path.open("w", encoding="utf-8") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        # `replace` alone would overwrite a file that another process created while the block ran.
        path.touch(exist_ok=False)
        staging_path.replace(path)


@contextmanager
def create_directory_atomically(output_directory: Path) -> Iterator[Path]:
    """Yield a staging directory, and move its entries into `output_directory` if the block succeeds.

    Raise `FileExistsError` if `output_directory` is not empty, ignoring staging directories of killed processes.
    `output_directory` itself is never replaced, because it may be a mount point or the working directory.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    _check_directory_empty(output_directory)
    with TemporaryDirectory(prefix=STAGING_PREFIX, dir=output_directory) as staging_directory:
        yield Path(staging_directory)
        _check_directory_empty(output_directory)
        for entry in sorted(Path(staging_directory).iterdir()):
            entry.rename(output_directory / entry.name)


def _check_directory_empty(directory: Path) -> None:
    if any(not entry.name.startswith(STAGING_PREFIX) for entry in directory.iterdir()):
        raise FileExistsError(f"output directory {str(directory)!r} is not empty: choose a new directory")
