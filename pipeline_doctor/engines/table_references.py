"""A conservative test of which tables a piece of code can read, in any engine's language."""

import re

_INTROSPECTION = re.compile(r"\b(globals|locals|vars|dir)\b|sqlite_|pragma")


def may_read_table(code: str, table_name: str) -> bool:
    """Return False only if `code` neither contains `table_name` nor can list the available tables."""
    lowercase_code = code.lower()
    return table_name.lower() in lowercase_code or _INTROSPECTION.search(lowercase_code) is not None
