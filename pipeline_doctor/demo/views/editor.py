"""Render a code editor, which `assets/editor.js` highlights."""

from htpy import Element, Node, div, textarea


def render_editor(code: str, language: str, *, name: str = "", draft_key: str = "", tools: Node = None) -> Element:
    """Render `code` as the form field `name`, or read-only if `name` is empty."""
    area = textarea(
        name=name or None,
        data_draft=draft_key or None,
        readonly=not name,
        required=bool(name),
        aria_label="Code",
        spellcheck="false",
        autocapitalize="off",
        autocomplete="off",
    )[f"\n{code}"]  # The HTML parser drops one leading newline.
    sheet = div(".sheet")[div(".painted", aria_hidden="true"), area]
    return div(".editor", data_language=language)[div(".scroller")[sheet], tools and div(".tools")[tools]]
