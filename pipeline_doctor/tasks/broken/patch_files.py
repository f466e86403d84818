"""Turns patched stage code into file edits, formats them for `git apply`, and applies them."""

import json
import os
import re
import shutil
import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from difflib import unified_diff
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pipeline_doctor.atomic_files import STAGING_PREFIX
from pipeline_doctor.errors import PipelineDoctorError
from pipeline_doctor.pipelines.parameters import PLACEHOLDER_PATTERN, sample_parameters
from pipeline_doctor.tasks.broken.minimization import apply_edits, list_edits, split_lines
from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot

BYTE_ORDER_MARK = "\ufeff"


class StalePatchError(PipelineDoctorError):
    """The files are no longer those that the patch was made for."""


class FileEdit(NamedTuple):
    directory: Path
    path: str
    """Relative to `directory`."""
    original_text: str
    patched_text: str


def build_file_edits(snapshot: PipelineSnapshot, code_by_stage: Mapping[str, str]) -> list[FileEdit]:
    """Unchanged lines keep their bytes. New lines get the file's line ending and its parameter placeholders."""
    first_choices = {name: choices[:1] for name, choices in snapshot.template.parameters.items()}
    values = sample_parameters(replace(snapshot.template, parameters=first_choices), Random(0))
    file_edits = {}
    for stage_id, code in code_by_stage.items():
        path = snapshot.code_paths[stage_id]
        text = snapshot.file_texts[path]
        original = snapshot.pipeline.get_stage(stage_id).code
        lines = split_lines(text.removeprefix(BYTE_ORDER_MARK))
        if len(lines) != len(split_lines(original)):  # A lone carriage return, or a parameter of several lines.
            lines = split_lines(original)
        newline = "\r\n" if "\r\n" in text else "\n"
        edits = []
        for edit in list_edits(path, original, code):
            block = _restore_placeholders("".join(lines[edit.start : edit.end]), "".join(edit.lines), values)
            edits.append(edit._replace(lines=(block.replace("\n", newline),)))
        prefix = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
        file_edits[path] = FileEdit(snapshot.directory, path, text, prefix + apply_edits(lines, edits))
    return [edit for edit in file_edits.values() if edit.patched_text != edit.original_text]


def _restore_placeholders(template: str, code: str, values: Mapping[str, object]) -> str:
    """Put each placeholder of `template` back, if its value occurs in `code` as often as it did."""
    for name in dict.fromkeys(PLACEHOLDER_PATTERN.findall(template)):
        if name.lower() in values:
            pattern = rf"(?<![\w.]){re.escape(str(values[name.lower()]))}(?![\w.])"
            restored, count = re.subn(pattern, f"__{name}__", code)
            if count == template.count(f"__{name}__"):
                code = restored
    return code


def format_diff(edits: Sequence[FileEdit]) -> str:
    """Return a unified diff with paths relative to each edit's directory.

    It has no `diff --git` line. With one, `git apply` would resolve the paths from the root of an enclosing repository,
    and silently skip them.
    """
    lines = []
    for edit in edits:
        old_name, new_name = (_quote_path(f"{side}/{edit.path}") for side in "ab")
        for line in unified_diff(split_lines(edit.original_text), split_lines(edit.patched_text), old_name, new_name):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _quote_path(path: str) -> str:
    if re.search(r'["\\\t\n\r]', path):
        return json.dumps(path, ensure_ascii=False)
    return f"{path}\t" if " " in path else path


def replace_files(edits: Sequence[FileEdit]) -> None:
    """Apply all of `edits`, or none if a file has changed or cannot be staged. Renaming ignores interrupts."""
    with ExitStack() as stack:
        staging_paths = {}
        for edit in edits:
            path = edit.directory / edit.path
            staging_directory = stack.enter_context(TemporaryDirectory(prefix=STAGING_PREFIX, dir=path.parent))
            staging_paths[path] = Path(staging_directory, path.name)
            write_text_durably(staging_paths[path], edit.patched_text)
            shutil.copymode(path, staging_paths[path])
        for edit in edits:
            if (edit.directory / edit.path).read_bytes() != edit.original_text.encode():
                raise StalePatchError(f"the patch is stale: {edit.path} has changed since the repair began")
        # A signal mask would cover only this thread, and Python runs a handler whichever thread gets the signal.
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, signal_number, signal.signal(signal_number, signal.SIG_IGN))
        for path, staging_path in staging_paths.items():
            staging_path.replace(path)


def write_text_durably(path: Path, text: str) -> None:
    with path.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
