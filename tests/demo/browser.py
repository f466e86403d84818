"""A server process with its web app, and a page object for a Chromium tab."""

from playwright.sync_api import expect

from tests.server.harness import ServerProcess, reserve_port, wait_for_ui

TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)


class ServerWithUi(ServerProcess):
    def __init__(self, directory, *arguments, **settings):
        self.ui_port = reserve_port()
        self.ui_url = f"http://127.0.0.1:{self.ui_port}"
        self.results = directory / "results.db"
        super().__init__(
            directory, "--ui", "--ui-port", self.ui_port, "--results", self.results, *arguments, **settings
        )

    def start(self):
        super().start()
        wait_for_ui(self.ui_url)
        return self


class BrowserTab:
    """A tab that records cross-origin requests, including those that the content security policy blocks."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.url = url
        self.cross_origin_requests = []
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.on("request", lambda request: self._record_request(request.url))
        self.page.on("websocket", lambda socket: self._record_request(socket.url.replace("ws", "http", 1)))
        self.page.on(
            "console",
            lambda message: (
                "Content Security Policy" in message.text and self.cross_origin_requests.append(message.text)
            ),
        )

    def _record_request(self, url):
        if not url.startswith((f"{self.url}/", "data:", "blob:")):
            self.cross_origin_requests.append(url)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def wait_until_idle(self, element):
        """Wait for `element` and then for the script run to end. The page is also idle before that run starts."""
        element.wait_for()
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        return element

    def click_button(self, name):
        self.wait_until_idle(self.page.get_by_role("button", name=name, exact=True)).click()

    def open_page(self, title):
        link = self.wait_until_idle(self.page.get_by_role("link", name=title, exact=True))
        link.click()
        expect(link).to_have_attribute("aria-current", "page")

    def select_tab(self, label):
        tab = self.wait_until_idle(self[".tabs"].get_by_text(label, exact=True))
        tab.click()
        expect(tab).to_have_attribute("aria-pressed", "true")

    def select_action(self, action_type):
        self.wait_until_idle(self['[data-parameter="action"]']).select_option(action_type)
        expect(self['[name="action_type"]']).to_have_value(action_type)

    def click_link(self, name):
        self.wait_until_idle(self['[data-testid="stMain"]'].get_by_role("link", name=name).first).click()

    def click_element(self, name):
        self.wait_until_idle(self[f'[data-pick="{name}"]']).click()

    def fill_field(self, name, text):
        self.wait_until_idle(self[f'[name="{name}"]']).fill(text)

    def select_option(self, label, option):
        combobox = self.wait_until_idle(self.page.get_by_role("combobox", name=label))
        combobox.click()
        combobox.fill(option)
        self.page.get_by_role("option", name=option).first.click()

    def start_task(self, task_id):
        self.click_element(task_id)
        expect(self[".subject h1"]).to_have_text(task_id)

    def start_generated_task(self, collection):
        self.select_option("Split or pipeline", collection)
        self.click_button("Start")
        expect(self[".subject h1"]).to_have_text(f"{collection}-easy-0")

    def type_code(self, button, code):
        expect(self[".editor .send"]).to_have_text(button)
        self.wait_until_idle(self[".editor textarea"]).fill(code)

    def send_code(self, button, code):
        self.type_code(button, code)
        self[".editor textarea"].press("Control+Enter")

    def expect_steps(self, count):
        expect(self[".step"]).to_have_count(count)

    def expect_notice(self, text):
        """Expect a notice containing `text`. Notices from the previous script run may still be present."""
        expect(self[".notice"].filter(has_text=text).first).to_be_visible()
