import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.demo.browser import BrowserTab

CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright keeps an event loop running, which other modules' `asyncio.run` conflicts with.
@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS) as chromium,
    ):
        yield chromium.new_context(viewport={"width": 1440, "height": 900})


@pytest.fixture
def open_tab(browser):
    """Return a function that opens a tab. All tabs share cookies and a client address."""
    tabs = []

    def create_tab(url, path=""):
        tabs.append(BrowserTab(browser, url))
        tabs[-1].page.goto(f"{url}/{path}")
        return tabs[-1]

    yield create_tab
    for tab in tabs:
        exception_count = tab['[data-testid="stException"]'].count()
        tab.page.close()
        assert (tab.cross_origin_requests, exception_count) == ([], 0)
