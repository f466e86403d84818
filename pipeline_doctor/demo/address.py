"""Read and build page addresses. The query string holds every selection, so reloading and Back restore it."""

from urllib.parse import urlencode

import streamlit as st


def format_query(**parameters: object) -> str:
    return urlencode({name: value for name, value in parameters.items() if value is not None})


def get_integer_parameter(name: str) -> int | None:
    """Return the query parameter `name`, or None unless it is an integer."""
    try:
        return int(st.query_params.get(name, ""))
    except ValueError:
        return None
