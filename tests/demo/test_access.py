"""The standalone web app against an API that requires a token, reaches capacity and stops."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pipeline_doctor.baseline.walkthrough import TASK_ID
from tests.server.harness import ServerProcess, reserve_port, wait_for_ui

TOKEN = "only-the-operator-knows"


@pytest.fixture
def api(browser, tmp_path):
    with ServerProcess(tmp_path, token=TOKEN, max_sessions=1) as server:
        yield server


@pytest.fixture
def ui_url(api):
    port = reserve_port()
    settings = {"API_URL": api.url, "UI_PORT": str(port), "TOKEN": TOKEN}
    environment = os.environ | {f"PIPELINE_DOCTOR_{name}": value for name, value in settings.items()}
    with subprocess.Popen([sys.executable, "-m", "pipeline_doctor.demo"], env=environment) as process:
        try:
            wait_for_ui(f"http://127.0.0.1:{port}")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def sign_in(tab, token):
    tab.wait_until_idle(tab.page.get_by_label("Token", exact=True)).fill(token)
    tab.click_button("Open")


def test_web_app_requires_the_token_and_shows_api_errors(api, ui_url, open_tab):
    tab = open_tab(ui_url, "runs")
    sign_in(tab, "wröng")
    tab.expect_notice("The API did not accept that token.")
    assert tab[".st-key-empty-state"].count() == 0
    sign_in(tab, TOKEN)
    expect(tab[".st-key-empty-state"]).to_be_visible()

    anonymous_tab = open_tab(ui_url)
    for page in ("Play", "Runs"):
        expect(anonymous_tab[".st-key-access-gate"]).to_contain_text("needs a token")
        anonymous_tab.open_page(page)
    sign_in(anonymous_tab, "wrong")
    anonymous_tab.expect_notice("The API did not accept that token.")

    blocking_session_id = api.http.post("/reset").json()["session_id"]
    tab.open_page("Play")
    tab.click_element(TASK_ID)
    tab.expect_notice("The API is busy or down")
    api.http.post("/close", json={"session_id": blocking_session_id}).raise_for_status()

    tab.start_task(TASK_ID)
    tab.type_code("Submit fix", "# draft")
    tab.page.reload()
    sign_in(tab, TOKEN)
    expect(tab[".editor textarea"]).to_have_value("# draft")
    tab.click_button("Finish")
    expect(tab[".st-key-panels"]).to_contain_text("Not shown: this server shows no expected rows")
    tab.click_button("Play again")
    expect(tab[".action-form"]).to_be_visible()
    with closing(sqlite3.connect(api.db)) as log:
        (session_id,) = log.execute("SELECT id FROM sessions WHERE grade IS NULL").fetchone()
    api.http.post("/close", json={"session_id": session_id}).raise_for_status()
    tab.click_button("Finish")
    tab.expect_notice("This episode has expired on the server. Start it again.")

    api.stop()
    tab.open_page("Runs")
    expect(tab[".st-key-access-gate"]).to_contain_text("The API is not answering")
