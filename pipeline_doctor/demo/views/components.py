"""Basic HTML components shared by the views."""

from collections.abc import Iterable, Sequence
from typing import Any

from htpy import Element, Node, a, button, div, option, select, span, table, tbody, td, th, thead, tr

from pipeline_doctor.demo.address import format_query

svg, g, path, rect, text, title, circle = map(Element, ("svg", "g", "path", "rect", "text", "title", "circle"))
ENLARGE_BUTTON = button(".tool.enlarge", type="button", aria_label="Enlarge", title="Enlarge or restore")["⤢"]


def render_link(content: Node, css_class: str = "", **parameters: object) -> Element:
    """Render a link to the current page with the query `parameters`."""
    return a(class_=css_class or None, href=f"?{format_query(**parameters)}")[content]


def render_tool(label: str, *, is_disabled: bool = False, **parameters: object) -> Element:
    """Render a button that merges `parameters` into the current query. An empty value removes a parameter."""
    return button(".tool", type="button", disabled=is_disabled, data_query=format_query(**parameters))[label]


def render_select(choices: Iterable[str], selected: str | None, **attributes: Any) -> Element:
    return select(**attributes)[[option(value=value, selected=value == selected)[value] for value in choices]]


def render_chip(label: str, css_class: str = "") -> Element:
    return span(class_=["chip", css_class.lower()])[label]


def render_card(heading: Node, *body: Node, aside: Node = None, css_class: str = "") -> Element:
    return div(class_=["card", css_class])[div(".card-head")[span(".eyebrow")[heading], aside], body]


def render_notice(message: Node, css_class: str = "") -> Element:
    return div(class_=["notice", css_class], role="alert" if css_class == "bad" else "note")[message]


def render_statistic(label: str, value: Node, *details: Node) -> Element:
    return div(".stat")[div[div(".eyebrow")[label], div(".figure")[value]], details]


def render_bar(fraction: float) -> Element:
    return div(".bar")[div(style=f"width:{fraction:.1%}")]


def render_table(header: Iterable[Node], rows: Iterable[Sequence[Node]], css_class: str = "") -> Element:
    header_cells = [th[name and button(".sort", type="button")[name]] for name in header]
    return div(class_=["grid", css_class], tabindex=0)[
        table[thead[tr[header_cells]], tbody[[tr[[td[cell] for cell in row]] for row in rows]]]
    ]


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def truncate_text(value: str, max_length: int) -> str:
    return value if len(value) <= max_length else f"{value[: max_length - 1]}…"
