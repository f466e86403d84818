"""Checks of the `Host` and `Origin` headers, shared by the API and the web app.

`headers` is a mapping with lower-case keys, such as Starlette's `Headers`.
"""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from pipeline_doctor.addresses import is_ip_address, is_loopback


def is_allowed_host(
    headers: Mapping[str, str], allowed_hosts: Collection[str], *, local_address: str | None = None
) -> bool:
    """Return whether `Host` is `localhost`, an IP address, or a name matching a pattern in `allowed_hosts`.

    This stops DNS rebinding, where a page is same-origin but must send its own host name. With `local_address`, the
    only IP addresses allowed without a pattern are that one, loopback and the unspecified address.
    """
    try:
        hostname = urlsplit(f"//{headers.get('host', 'localhost')}").hostname or ""
    except ValueError:
        return False
    if is_loopback(hostname) or any(fnmatchcase(hostname, pattern.lower()) for pattern in allowed_hosts):
        return True
    if local_address is None:
        return is_ip_address(hostname)
    return hostname == local_address or (is_ip_address(hostname) and ip_address(hostname).is_unspecified)


def is_same_origin(headers: Mapping[str, str]) -> bool:
    """Return whether `Origin` is absent or has the same host and port as `Host`."""
    origin = headers.get("origin")
    return origin is None or origin.partition("://")[2] == headers.get("host")
