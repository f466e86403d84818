"""Date formats, in strftime codes or in the notation that tickets use, such as YYYY-MM-DD."""

import re

from pipeline_doctor.errors import ActionError

# Time tokens come first, because "mm" means minutes only after "hh:".
STRFTIME_BY_TOKEN = {
    "hh:mm:ss": "%H:%M:%S",
    "hh:mm": "%H:%M",
    "yyyy": "%Y",
    "yy": "%y",
    "mmmm": "%B",
    "mmm": "%b",
    "mm": "%m",
    "dd": "%d",
}
STRFTIME_CODE_PATTERN = re.compile(r"%-?[aAbBcdDefFGhHIjmMpRSTuUVwWxXyYzZ%]")
TOKEN_PATTERN = re.compile(rf"{STRFTIME_CODE_PATTERN.pattern}|(?ai:{'|'.join(STRFTIME_BY_TOKEN)})")
INVALID_LITERAL_PATTERN = re.compile(r"%|(?![TZ])[A-Za-z]")

ABSOLUTE_DATE_PATTERN = (
    r"(?i)\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    r"(?:(?:\d\d?(?:st|nd|rd|th)?|[a-z]+)[-/., ]+){0,2}(?:\d{4}|\d{8}|\d{12}|\d{14})(?:\D|$)"
)
"""Matches text that starts with a date with a four-digit year. Valid in both `re` and RE2.

When pandas infers the format of other text it may read the clock, as for "now", "today", "10:30" or "01/02/75".
"""


def convert_to_strftime(parameter_name: str, date_format: str) -> str:
    """Return `date_format` in strftime codes. Unknown tokens are rejected, as strftime would copy them verbatim."""
    converted = TOKEN_PATTERN.sub(lambda token: STRFTIME_BY_TOKEN.get(token[0].lower(), token[0]), date_format)
    literals = STRFTIME_CODE_PATTERN.sub("", converted)
    has_ambiguous_minutes = "%H" not in converted and re.search(r"%m:|:%m", converted)
    if literals == converted or INVALID_LITERAL_PATTERN.search(literals) or has_ambiguous_minutes:
        raise ActionError(
            f"`{parameter_name}` cannot use {date_format!r}. Write it with YYYY, MM, DD and hh:mm:ss, or with "
            'strftime codes, as in "YYYY-MM-DDThh:mm:ss" or "%Y-%m-%d".'
        )
    return converted
