"""Render a code change as a diff, with the changed tokens highlighted."""

import re
from difflib import SequenceMatcher

from htpy import Element, Node, div, mark

CONTEXT_LINE_COUNT = 2
MIN_LINE_SIMILARITY = 0.6
# Matching is quadratic in the worst case, so longer inputs are rendered as whole blocks or whole lines.
MAX_LINES = 300
MAX_TOKENS = 300
TOKEN_PATTERN = re.compile(r"\w+|\W")


def _highlight_tokens(old_line: str, new_line: str) -> tuple[Node, Node]:
    old_tokens = TOKEN_PATTERN.findall(old_line)
    new_tokens = TOKEN_PATTERN.findall(new_line)
    if max(len(old_tokens), len(new_tokens)) > MAX_TOKENS:
        return old_line, new_line
    matcher = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False)
    if matcher.ratio() < MIN_LINE_SIMILARITY:
        return old_line, new_line
    removed: list[Node] = []
    added: list[Node] = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for nodes, tokens in ((removed, old_tokens[old_start:old_end]), (added, new_tokens[new_start:new_end])):
            nodes.append(mark["".join(tokens)] if tokens and tag != "equal" else "".join(tokens))
    return removed, added


def _render_block(tag: str, old_lines: list[str], new_lines: list[str]) -> Node:
    if tag == "equal":
        return div(".same")["\n".join(old_lines)]
    is_paired = len(old_lines) == len(new_lines)
    removed, added = (
        zip(*map(_highlight_tokens, old_lines, new_lines, strict=True), strict=True)
        if is_paired
        else (old_lines, new_lines)
    )
    return [[div(".removed")[line] for line in removed], [div(".added")[line] for line in added]]


def render_diff(old_code: str, new_code: str) -> Element:
    old_lines = old_code.splitlines()
    new_lines = new_code.splitlines()
    if old_lines == new_lines:
        return div(".muted")["The code is unchanged."]
    if max(len(old_lines), len(new_lines)) > MAX_LINES:
        return div(".diff")[div(".removed")[old_code], div(".added")[new_code]]
    hunks = []
    for opcodes in SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(CONTEXT_LINE_COUNT):
        blocks = [
            _render_block(tag, old_lines[old_start:old_end], new_lines[new_start:new_end])
            for tag, old_start, old_end, new_start, new_end in opcodes
        ]
        hunks.append(div(".hunk")[blocks])
    return div(".diff")[hunks]
