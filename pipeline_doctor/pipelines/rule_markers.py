"""Marker comments, which map lines of stage code to the documented rule that they implement.

A fault may change only lines under a `rule:` marker, so it always contradicts a document that the agent can read.
"""

import io
import re

MARKER_PATTERN = re.compile(r"\s*(?:#|--) (?:rule: (?P<rule>\w+)\s*|unwritten\b.*\n?)")


def split_markers(text: str) -> tuple[str, dict[int, str]]:
    """Return `text` without its markers, and the rule of each 1-based line. A marker applies until the next one."""
    lines: list[str] = []
    rule_by_line: dict[int, str] = {}
    rule = None
    # str.splitlines also splits at a form feed or U+2028, which would shift the line numbers.
    for line in io.StringIO(text):
        if marker := MARKER_PATTERN.fullmatch(line):
            rule = marker["rule"]
            continue
        lines.append(line)
        if rule:
            rule_by_line[len(lines)] = rule
    return "".join(lines), rule_by_line
