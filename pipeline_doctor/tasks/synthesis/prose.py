"""Formatting for the sentences that operators write."""

from collections.abc import Iterable


def add_article(noun: str) -> str:
    starts_with_vowel = noun[0] in "aeio" or noun.startswith(("hour", "um", "un", "up", "ur", "ul"))
    return f"{'an' if starts_with_vowel and not noun.startswith(('uni', 'eu', 'one')) else 'a'} {noun}"


def capitalize(text: str) -> str:
    return text[0].upper() + text[1:]


def join_words(words: Iterable[object], conjunction: str = "and") -> str:
    *leading, last = map(str, words)
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def format_values(values: Iterable[str], conjunction: str = "or") -> str:
    return join_words((f"`{value}`" for value in values), conjunction)


def format_quantity(value: float, unit: str = "") -> str:
    return f"{value:,.10g} {unit}".strip()


def format_percent(share: float) -> str:
    return f"{share * 100:.10g}%"


def format_above(limit: str, *, inclusive: bool) -> str:
    return f"at least {limit}" if inclusive else f"more than {limit}"


def format_below(limit: str, *, inclusive: bool) -> str:
    return f"at most {limit}" if inclusive else f"less than {limit}"
