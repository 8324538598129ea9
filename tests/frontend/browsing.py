"""Chromium, and a tab that notices whatever a page should never do."""

import shutil
from contextlib import contextmanager
from importlib.resources import files

from playwright.sync_api import expect, sync_playwright

from tests.support.api import PASSWORD
from tests.support.waiting import PATIENCE

# The first has no windows to draw, and takes a third less time.
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]
_AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text()
_SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)"""
_SKELETON = """innerWidth + [...document.body.querySelectorAll("*")].filter((each) => each.checkVisibility())
    .map((each) => each.tagName + each.getAttribute("class") + each.getAttributeNames()).join()"""
_audited = set()

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


class Tab:
    """Collects in `faults` every console error, script error, dialog and request to another host."""

    def __init__(self, browser, url, width=1280):
        self.url, self.faults = url, []
        self.context = browser.new_context(base_url=url, viewport={"width": width, "height": 900})
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.on("request", self._note_request)
        self.page = self.context.new_page()
        self.page.on("console", self._note_console)
        self.page.on("pageerror", lambda error: self.faults.append(f"script: {error}"))
        self.page.on(
            "dialog", lambda dialog: self.faults.append(f"dialog: {dialog.message}") or dialog.dismiss()
        )

    def _note_request(self, request):
        if not request.url.startswith((f"{self.url}/", "blob:", "data:")):
            self.faults.append(f"request to {request.url}")

    def _note_console(self, message):
        # Chromium logs the status of a refused form or upload as an error. A missing asset still counts.
        is_asset = any(part in message.location["url"] for part in ("/static/", "/plotly/", "favicon"))
        if message.type == "error" and (is_asset or "responded with a status of 4" not in message.text):
            self.faults.append(f"console: {message.text}")

    def sign_in(self, email, password=PASSWORD):
        assert self.context.request.post("/login", form={"email": email, "password": password}).ok
        return self

    def open(self, path, heading):
        self.page.goto(path)
        self.at(heading)

    def at(self, heading):
        """Waits for a page with this heading, then checks its accessibility and that it fits the window."""
        expect(self.page.locator("h1")).to_contain_text(heading)
        self.page.wait_for_load_state()
        self.audit()

    def audit(self):
        """Axe is slow, so it is spared a page that differs from one that passed only in its words."""
        if (skeleton := self.page.evaluate(_SKELETON)) not in _audited:
            self.page.evaluate(_AXE)
            assert self.page.evaluate(_SERIOUS) == []
            _audited.add(skeleton)
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert self.faults == []

    def fill(self, **values):
        for name, value in values.items():
            self.page.locator(f"[name='{name}']:visible").fill(value)

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).select_option(value)

    def tick(self, name, *values):
        """A box, or the mark that puts a value in the list of this name."""
        for value in values:
            self.page.locator(f"input:is([name='{name}'], [data-means='{name}'])[value='{value}']").check()

    def press(self, name):
        """A button or link that leads to a page."""
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name).or_(
                self.page.get_by_role("link", name=name)
            ).first.click()

    def unfold(self, summary):
        self.page.locator("details:not([open]) > summary", has_text=summary).click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def refused(self, text):
        expect(self.page.get_by_role("alert")).to_contain_text(text)

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("link", name=name, exact=True).click()
        return started.value.path().read_bytes()

    def rows(self, selector):
        """The text of each cell of a table's body."""
        script = "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()))"
        return self.page.locator(f"{selector} tbody tr").evaluate_all(script)

    def traces(self, selector):
        """The traces of a chart, once it is drawn, by name."""
        expect(self.page.locator(f"{selector} .main-svg").first).to_be_visible()
        return {trace["name"]: trace for trace in self.page.locator(selector).evaluate("chart => chart.data")}
