"""Finds the files in a pipeline directory that a Python stage imports. Nothing is imported or run."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline_doctor.pipelines.model import PipelineError

MAX_HELPER_BYTES = 200_000
"""The limit on the total size of one stage's helper modules."""
_LIBRARY_NAMES = frozenset({*sys.stdlib_module_names, "pandas", "numpy", "dateutil", "pytz"})


def read_helper_modules(root: Path, stage_path: Path, code: str, entry: str) -> dict[str, str]:
    """Return the source of each module that `code` imports directly or indirectly, by its path as imported.

    A module is looked up beside `stage_path`, then in `root`. Errors start with `entry`.
    """
    modules: dict[str, str] = {}
    byte_count = 0
    pending = list(_iter_imports(code, package=[]))
    while pending:
        parts = pending.pop()
        if parts[0] in _LIBRARY_NAMES:
            continue
        for import_path, path in _find_files([stage_path.parent, root], parts):
            if import_path in modules:
                continue
            if not Path(os.path.realpath(path)).is_relative_to(root):
                raise PipelineError(f"{entry}: the imported module {import_path!r} is outside the pipeline directory")
            byte_count += path.stat().st_size
            if byte_count > MAX_HELPER_BYTES:
                raise PipelineError(f"{entry}: the imported modules are over the limit of {MAX_HELPER_BYTES:,} bytes")
            try:
                modules[import_path] = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                raise PipelineError(f"{entry}: the imported module {import_path!r} must be saved as UTF-8") from None
            pending += _iter_imports(modules[import_path], package=import_path.split("/")[:-1])
    return dict(sorted(modules.items()))


def _iter_imports(code: str, package: list[str]) -> Iterator[list[str]]:
    """Yield the parts of each dotted name that `code` may import as a module."""
    if "import" not in code:
        return
    try:
        tree = ast.parse(code)
    except SyntaxError, ValueError, RecursionError, MemoryError:  # The sandbox reports it when the stage runs.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: max(len(package) - node.level + 1, 0)] if node.level else []
            parts = [*base, *(node.module.split(".") if node.module else [])]
            yield from ([*parts, alias.name] for alias in node.names)


def _find_files(directories: Sequence[Path], parts: list[str]) -> list[tuple[str, Path]]:
    """Return the file of each prefix of `parts` that is a package or a module, from the first directory with any."""
    prefixes = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
    import_paths = [f"{prefix}{suffix}" for prefix in prefixes for suffix in ("/__init__.py", ".py")]
    for directory in directories:
        if files := [(name, directory / name) for name in import_paths if (directory / name).is_file()]:
            return files
    return []
