"""Show HTML views in Streamlit."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st
from htpy import Node, div
from streamlit.components.v2 import component
from streamlit.components.v2.types import ComponentRenderer

ASSETS_DIRECTORY = Path(__file__).with_name("assets")

type SubmitCallback = Callable[[dict[str, str]], object]


def read_asset(name: str) -> str:
    return (ASSETS_DIRECTORY / name).read_text(encoding="utf-8")


@cache
def _load_component() -> ComponentRenderer:
    script = "".join(read_asset(f"{name}.js") for name in ("editor", "graph", "view"))
    return component("view", html='<div class="view"></div>', js=script, isolate_styles=False)


def _serialize_html(view: Node) -> str:
    # Text from JSON can contain a lone surrogate, which UTF-8 cannot encode.
    return str(div(".pd")[view]).encode(errors="replace").decode()


def show_html(*views: Node) -> None:
    """Show static `views`."""
    st.html(_serialize_html(views))


def show_view(view: Node, key: str, on_submit: SubmitCallback | None = None) -> None:
    """Show `view` with working links, tables, editors and graph. `on_submit` gets the fields of a submitted form."""

    def dispatch_submission() -> None:
        if on_submit and isinstance(fields := st.session_state[key].get("sent"), dict):
            on_submit({name: str(value) for name, value in fields.items()})

    _load_component()(key=key, data=_serialize_html(view), on_sent_change=dispatch_submission)
