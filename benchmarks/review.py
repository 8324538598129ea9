"""A large table's review against a plain page, in Chromium. Run as `python -m benchmarks.review`."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from urllib.parse import urlencode

from joblib import cpu_count
from playwright.sync_api import Page

from benchmarks.common import publish, table
from benchmarks.service import SETTINGS, served, simulated
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.declaration import fields_of
from tests.frontend.browsing import chromium
from tests.support.api import ADMIN, PASSWORD

TARGET = 2
PLAIN, AGAIN = "A plain page (the case's overview)", "The review, after a new margin and effort"
FIRST, LEFT_OUT = "The first review", "The review, after a feature is left out"

_PAINTED = (
    "() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)
_SEND = """(values) => {
    const button = document.querySelector("button[value=review]");
    for (const [name, value] of Object.entries(values)) button.form.elements[name].value = value;
    button.click();
}"""


def shown(page: Page, click: Callable[[], object]) -> float:
    """The milliseconds from a click to the painted page, by the browser's clock."""
    with page.expect_navigation():
        click()
    return float(page.evaluate(_PAINTED))


def reviewed(page: Page, click: Callable[[], object]) -> float:
    """Likewise, through any page that says that the work goes on."""
    began = time.perf_counter()
    with page.expect_navigation():
        click()
    page.get_by_role("button", name="Start the analysis").wait_for(timeout=0)
    return 1000 * (time.perf_counter() - began)


def measure(page: Page, case: str, dataset: str, rounds: int) -> dict[str, list[float]]:
    form = fields_of(Proposal.model_validate({"dataset_id": dataset, "settings": SETTINGS}))
    posted = {"content-type": "application/x-www-form-urlencoded"}
    page.request.post(
        f"/datasets/{dataset}/roles", data=urlencode(form.pairs), headers=posted, max_redirects=0
    )
    review = partial(page.goto, f"/datasets/{dataset}/review")
    timings = {PLAIN: [], AGAIN: [], FIRST: [reviewed(page, review)]}
    for number in range(rounds):
        timings[PLAIN].append(shown(page, partial(page.goto, f"/cases/{case}")))
        review()
        values = {"margin": 3 + number, "effort": ("quick", "thorough")[number % 2]}
        timings[AGAIN].append(shown(page, partial(page.evaluate, _SEND, values)))
        if f" {values['margin']}%" not in page.locator("main").inner_text():
            raise SystemExit("The review did not show the new margin.")
    leave_out = page.get_by_role("list", name="Features in use").get_by_role("button").last
    return timings | {LEFT_OUT: [reviewed(page, leave_out.click) for _ in range(2)]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    with served() as server:
        case = server.admin().new_case()
        dataset = server.admin().add_table(case, simulated(options.rows))
        with chromium() as browser:
            context = browser.new_context(base_url=server.url)
            context.request.post("/login", form={"email": ADMIN, "password": PASSWORD})
            timings = measure(context.new_page(), case, dataset, options.rounds)
    plain = median(timings[PLAIN])
    rows = [
        (name, len(ms), f"{median(ms):,.0f}", f"{median(ms) / plain:.2f}") for name, ms in timings.items()
    ]
    publish(
        "review",
        f"# The review of a large table\n\n`python -m benchmarks.review`: {options.rows:,} simulated rows "
        f"and 23 columns, from the click to the painted page, with Chromium and the server on the same "
        f"{cpu_count()} cores.\n\n{table(('', 'Times measured', 'Median, ms', 'Ratio'), rows)}\n"
        f"After a change that touches no row, the target is a ratio of at most {TARGET}. Leaving a feature "
        "out has the rows read again, since the guards and the questions depend on the features.\n",
    )


if __name__ == "__main__":
    main()
