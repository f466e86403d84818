"""Reduces an agent's code to the edits that have an effect."""

import io
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

MAX_TRIALS = 24


class LineEdit(NamedTuple):
    """Replaces the lines from `start` up to `end` of the file at `path`."""

    path: str
    start: int
    end: int
    lines: tuple[str, ...]


def split_lines(text: str) -> list[str]:
    """Split after each line feed, as Git does. `str.splitlines` also splits at a form feed or U+2028."""
    return list(io.StringIO(text, newline="\n"))


def normalize_code(original: str, code: str) -> str:
    """Give `code` line feeds, and the trailing newlines of `original`."""
    return code.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n") + original[len(original.rstrip("\n")) :]


def list_edits(path: str, original: str, code: str) -> list[LineEdit]:
    """Return the changed blocks. A block that keeps its line count gives one edit for each line."""
    new_lines = split_lines(code)
    edits = []
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, split_lines(original), new_lines, autojunk=False
    ).get_opcodes():
        lines = tuple(new_lines[new_start:new_end])
        if tag == "replace" and len(lines) == end - start:
            edits += [LineEdit(path, index, index + 1, (line,)) for index, line in enumerate(lines, start)]
        elif tag != "equal":
            edits.append(LineEdit(path, start, end, lines))
    return edits


def apply_edits(lines: list[str], edits: list[LineEdit]) -> str:
    """`edits` belong to one file, and are in order."""
    lines = list(lines)
    for edit in reversed(edits):
        lines[edit.start : edit.end] = edit.lines
    return "".join(lines)


def minimize_edits(
    original: Mapping[str, str], patched: Mapping[str, str], has_same_effect: Callable[[dict[str, str]], bool]
) -> dict[str, str]:
    """Return `patched` without as many edits as `MAX_TRIALS` calls of `has_same_effect` find to be unnecessary.

    Code is by path. If the original code has the same effect, the data cannot judge any edit, and all are kept.
    """
    edits = [edit for path, code in patched.items() for edit in list_edits(path, original[path], code)]

    def build_code(selected: list[LineEdit]) -> dict[str, str]:
        return {
            path: apply_edits(split_lines(original[path]), file_edits)
            for path in patched
            if (file_edits := [edit for edit in selected if edit.path == path])
        }

    if len(edits) <= 1 or has_same_effect({}):
        return dict(patched)
    files = [[edit for edit in edits if edit.path == path] for path in patched]
    pending = files if len(files) > 1 else _split_group(edits)
    for _ in range(MAX_TRIALS):
        if not pending:
            break
        group = pending.pop(0)
        remaining = [edit for edit in edits if edit not in group]
        if remaining and has_same_effect(build_code(remaining)):
            edits = remaining
        else:
            pending += _split_group(group)
    return build_code(edits)


def _split_group(edits: list[LineEdit]) -> list[list[LineEdit]]:
    middle = len(edits) // 2
    return [edits[:middle], edits[middle:]] if middle else []
