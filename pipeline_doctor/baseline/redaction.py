"""Redact keys and URL credentials from results files, logs and error messages."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

REDACTED = "[hidden]"
MIN_KEY_LENGTH = 12
"""A shorter string may be an ordinary word, such as the placeholder keys that local servers accept."""


def compute_digest(text: str) -> str:
    return hashlib.sha256(b"pipeline-doctor\0" + text.encode(errors="replace")).hexdigest()[:16]


def validate_url(url: str, parameter_name: str) -> None:
    """Raise `ValueError` unless `url` is an HTTP or HTTPS URL. The message omits `url`, which may contain a key."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValueError(f"{parameter_name} must have the form http://host:port/path")


def redact_url(url: str) -> str:
    """Remove the credentials and query from `url`, and replace each path segment that may be a key with its digest."""
    parts = urlsplit(url)
    segments = [
        compute_digest(segment) if len(segment) >= MIN_KEY_LENGTH else segment
        for segment in parts.path.rstrip("/").split("/")
    ]
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{'/'.join(segments)}"


def encode_basic_credentials(url: str) -> str:
    """Return the HTTP Basic credentials for the user name and password in `url`, or "" if it has neither."""
    parts = urlsplit(url)
    credentials = unquote(f"{parts.username or ''}:{parts.password or ''}")
    return "" if credentials == ":" else b64encode(credentials.encode()).decode()


def extract_url_secrets(url: str) -> set[str]:
    """Return the substrings of `url` that may be secret, both percent-encoded and decoded."""
    parts = urlsplit(url)
    raw_values = [parts.password or parts.username or "", *(pair.partition("=")[2] for pair in parts.query.split("&"))]
    raw_values += [value for value in (parts.username or "", *parts.path.split("/")) if len(value) >= MIN_KEY_LENGTH]
    query_values = dict(parse_qsl(parts.query)).values()
    return {*raw_values, *map(unquote, raw_values), *query_values, encode_basic_credentials(url)} - {""}


def redact_secrets(text: str, secrets: Iterable[str]) -> str:
    """Replace `secrets` in `text` with `REDACTED`. A secret shorter than `MIN_KEY_LENGTH` must match a whole word."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        pattern = re.escape(secret)
        text = re.sub(pattern if len(secret) >= MIN_KEY_LENGTH else rf"(?<![\w.]){pattern}(?!\.?\w)", REDACTED, text)
    return text
