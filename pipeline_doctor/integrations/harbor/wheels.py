"""Builds wheels from the installed package, so that a Harbor image needs no checkout and runs the same code."""

import hashlib
import re
import sys
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from functools import cache
from importlib.metadata import packages_distributions, version
from io import BytesIO
from typing import Literal
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pipeline_doctor.tasks.catalog import PACKAGE_DIRECTORY

type ImageRole = Literal["agent", "verifier"]

DISTRIBUTION_NAME = "openenv-pipeline-doctor"
_WHEEL_STEM = f"{DISTRIBUTION_NAME.replace('-', '_')}-{version(DISTRIBUTION_NAME)}"
WHEEL_FILENAME = f"{_WHEEL_STEM}-py3-none-any.whl"

_UNUSED_PATHS = ("baseline", "client.py", "demo", "http_client.py", "importers", "integrations", "server")
_ANSWER_DIRECTORIES = (
    "pipelines/classic",
    "pipelines/library",
    "pipelines/scenarios",
    "tasks/scenarios",
    "tasks/synthesis",
)
"""These hold or generate the correct code of tasks."""
_IMPORT_PATTERN = re.compile(rb"^ *(?:import (\w+)|from (\w+)[\w.]* import )", re.MULTILINE)
_get_distributions_by_module = cache(packages_distributions)


@cache
def build_wheel(role: ImageRole) -> bytes:
    """Return a reproducible wheel. The agent's can run a workspace, but can neither build nor solve a task."""
    excluded = (*_UNUSED_PATHS, *(_ANSWER_DIRECTORIES if role == "agent" else ()))
    files = {
        path.relative_to(PACKAGE_DIRECTORY.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE_DIRECTORY.rglob("*"))
        if path.is_file()
        and "__pycache__" not in path.parts
        and not any(path.is_relative_to(PACKAGE_DIRECTORY / name) for name in excluded)
    }
    main_module = "agent_main" if role == "agent" else "main"
    metadata_lines = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {DISTRIBUTION_NAME}",
            f"Version: {version(DISTRIBUTION_NAME)}",
            *(f"Requires-Dist: {name}=={version(name)}" for name in _list_dependencies(files)),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: pipeline-doctor", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", f"pipeline-doctor = pipeline_doctor.cli.{main_module}:main"],
    }
    for name, lines in metadata_lines.items():
        files[f"{_WHEEL_STEM}.dist-info/{name}"] = "".join(f"{line}\n" for line in lines).encode()
    record_path = f"{_WHEEL_STEM}.dist-info/RECORD"
    record_lines = [f"{name},sha256={_hash_content(content)},{len(content)}\n" for name, content in files.items()]
    files[record_path] = "".join([*record_lines, f"{record_path},,\n"]).encode()
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)  # `ZipInfo` has a fixed default timestamp.
    return buffer.getvalue()


def _list_dependencies(files: Mapping[str, bytes]) -> list[str]:
    """Return the installed distributions that `files` import. An editable install's own metadata can be outdated."""
    module_names = {
        b"".join(groups).decode()
        for path, content in files.items()
        if path.endswith(".py")
        for groups in _IMPORT_PATTERN.findall(content)
    }
    module_names -= {"pipeline_doctor", *sys.stdlib_module_names}
    names = {name for module_name in module_names for name in _get_distributions_by_module().get(module_name, ())}
    return sorted(names | {"tzdata"})  # `zoneinfo` loads it without an import statement.


def _hash_content(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
