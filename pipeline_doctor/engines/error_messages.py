"""The format in which every engine reports an error in submitted code."""

import re

MAX_MESSAGE_LENGTH = 1_200
MAX_LINE_LENGTH = 200


def format_token_error(code: str, token: str, message: str) -> str:
    """Return `message` with the first line of `code` that contains `token`, if there is one."""
    occurrence = re.search(rf"(?<!\w){re.escape(token)}(?!\w)", code)
    return format_line_error(code, code.count("\n", 0, occurrence.start()) + 1, message) if occurrence else message


def format_line_error(code: str, line_number: int, message: str) -> str:
    """Return `message` followed by line `line_number` of `code`, counting from 1."""
    line = "".join(code.split("\n")[line_number - 1 : line_number]).strip()
    return f"Line {line_number}: {message[:MAX_MESSAGE_LENGTH]}\n    {line[:MAX_LINE_LENGTH]}"
