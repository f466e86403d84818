"""Network addresses of the API and the web app."""

import socket
from ipaddress import ip_address

DEFAULT_UI_PORT = 8501


def check_port_available(host: str, port: int) -> None:
    """Raise `OSError` if a server cannot listen on `host` and `port`."""
    socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()


def format_http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_ip_address(host) and ip_address(host).is_loopback)
