"""Pure functions that render data as HTML.

Text from an agent, a user or a task reaches the page only through these functions, and htpy escapes every string.
Streamlit renders labels, captions and alerts as Markdown, so those receive only constants.
"""
