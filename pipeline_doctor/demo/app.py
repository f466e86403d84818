"""The web app's entry point: authentication and page navigation."""

import streamlit as st
from htpy import code, h2, p

from pipeline_doctor.demo import play, runs, walkthrough
from pipeline_doctor.demo.browser_session import describe_api_error, get_browser_session
from pipeline_doctor.demo.views.components import render_notice
from pipeline_doctor.demo.widgets import read_asset, show_html
from pipeline_doctor.http_client import Refused, ServerUnavailable


def main() -> None:
    st.set_page_config("Pipeline Doctor", read_asset("icon.svg"), layout="wide")
    st.html(f"<style>{read_asset('frame.css')}{read_asset('views.css')}{read_asset('editor.css')}</style>")
    st.logo(read_asset("logo.svg"), size="large")
    pages = [
        st.Page(walkthrough.show_page, title="Walkthrough", default=True),
        st.Page(play.show_page, title="Play", url_path="play"),
        st.Page(runs.show_page, title="Runs", url_path="runs"),
    ]
    st.session_state.pages = {page.title: page for page in pages}
    page = st.navigation(pages, position="top")
    # Fetched on every script run, so that a page is blocked as soon as the API rejects the token.
    try:
        get_browser_session().fetch_task_catalog()
    except (Refused, ServerUnavailable) as error:
        get_browser_session().error_message = ""
        with st.container(key="access-gate"):
            if isinstance(error, Refused) and error.status == 401:
                _show_token_form()
            else:
                _show_api_error(error)
        return
    page.run()


def _show_token_form() -> None:
    show_html(h2["This server needs a token"], p(".muted")["Ask its operator. The token is kept only for this tab."])
    with st.form("token-form", border=False):
        st.text_input("Token", type="password", key="token", max_chars=1000, autocomplete="off")
        st.form_submit_button(
            "Open", type="primary", on_click=lambda: get_browser_session().set_token(st.session_state.token.strip())
        )
    if get_browser_session().token:
        show_html(render_notice("The API did not accept that token.", "bad"))


def _show_api_error(error: Refused | ServerUnavailable) -> None:
    show_html(
        h2["The API is not answering"],
        p(".muted")["Every page needs it. ", code["pipeline-doctor serve --ui"], " starts both."],
        render_notice(describe_api_error(error), "bad"),
    )
    st.button("Try again", type="primary")
