"""Reads the files of a Git commit. Only plumbing commands run, so no hook, filter or checkout is involved."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, Self

from pipeline_doctor.pipelines.model import PipelineError

_REGULAR_FILE_MODES = ("100644", "100755")


class Blob(NamedTuple):
    object_id: str
    size_bytes: int


@dataclass(frozen=True, kw_only=True)
class GitRevision:
    """The regular files that a commit has in `directory`. Symbolic links and submodules are left out."""

    directory: Path
    commit_id: str
    blobs: dict[str, Blob]
    """By path relative to `directory`."""

    @classmethod
    def read(cls, directory: Path, revision: str) -> Self:
        """List the files of `revision`. `directory` is a repository, or any directory of its working tree."""
        failure = f"{revision!r} is not a commit of a Git repository at {directory}"
        output = _run_git(directory, ["rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"], failure)
        commit_id = output.decode().strip()
        blobs = {}
        for entry in os.fsdecode(_run_git(directory, ["ls-tree", "-r", "-l", "-z", commit_id], failure)).split("\0")[
            :-1
        ]:
            attributes, path = entry.split("\t", 1)
            mode, _, object_id, size = attributes.split()
            is_contained = not PurePosixPath(path).is_absolute() and ".." not in PurePosixPath(path).parts
            if mode in _REGULAR_FILE_MODES and is_contained and size.isdigit():
                blobs[path] = Blob(object_id, int(size))
        return cls(directory=directory, commit_id=commit_id, blobs=blobs)

    def extract_file(self, path: str, output_directory: Path) -> Path:
        """Write the file at `path` to the same relative path in `output_directory`, and return its location."""
        output_path = output_directory / path
        output_path.parent.mkdir(parents=True, exist_ok=True)
        with output_path.open("wb") as file:
            _run_git(self.directory, ["cat-file", "blob", self.blobs[path].object_id], f"{path} cannot be read", file)
        return output_path


def _run_git(directory: Path, arguments: list[str], failure: str, output_file: BinaryIO | None = None) -> bytes:
    try:
        process = subprocess.run(
            ["git", "-C", directory, "-c", "core.fsmonitor=false", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output_file or subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A partial clone would otherwise fetch missing objects with the transport that its configuration names.
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""},
            check=False,
        )
    except FileNotFoundError:
        raise PipelineError("the git command was not found; install Git") from None
    if process.returncode:
        raise PipelineError(f"{failure}: {os.fsdecode(process.stderr).strip()[:300]}")
    return process.stdout
