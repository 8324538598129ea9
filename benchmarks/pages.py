"""The exploratory controls against a plain page load, in Chromium. Run as `python -m benchmarks.pages`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from joblib import cpu_count
from playwright.sync_api import Page

from benchmarks.common import publish, table
from tests.frontend.browsing import chromium
from tests.support.api import ADMIN, PASSWORD, ok
from tests.support.server import Server

TARGET = 3
PLAIN, ANSWER = "A plain page (the case's overview), loaded", "The controls: answer shown and chart drawn"

# Each ends once the browser has painted.
_PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_LOADED = f"async () => {{ {_PAINTED}; return performance.now(); }}"
_ANSWERED = f"""async (values) => {{
    const form = document.querySelector("[data-explore]");
    for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
    const start = performance.now();
    await new Promise((done) => {{
        form.addEventListener("answered", done, {{ once: true }});
        form.requestSubmit();
    }});
    {_PAINTED};
    return performance.now() - start;
}}"""


def measure(plain: Page, result: Page, case: str, rounds: int) -> dict[str, list[float]]:
    """In milliseconds. The two alternate, each question is new, and the first round is dropped."""
    timings: dict[str, list[float]] = {PLAIN: [], ANSWER: []}
    for number in range(1, rounds + 2):
        plain.bring_to_front()
        plain.goto(f"/cases/{case}")
        timings[PLAIN].append(plain.evaluate(_LOADED))
        result.bring_to_front()
        values = {"parameters": 30_000 * number, "training_rows": 10_000 * number, "margin": 1 + number % 9}
        timings[ANSWER].append(result.evaluate(_ANSWERED, values))
        if f"N⁺ = {values['parameters']:,}" not in result.locator("[data-answer]").inner_text():
            raise SystemExit("The controls gave no answer.")
    return {name: times[1:] for name, times in timings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data") as server:
        example = ok(server.admin().post("/examples"))
        server.admin().findings(example["id"])
        with chromium() as browser:
            context = browser.new_context(base_url=server.url)
            context.request.post("/login", form={"email": ADMIN, "password": PASSWORD})
            plain, result = context.new_page(), context.new_page()
            result.goto(f"/analyses/{example['id']}")
            result.locator("#explore").scroll_into_view_if_needed()
            timings, version = measure(plain, result, example["case_id"], rounds), browser.version
    rows = [
        (name, *(f"{ms:.0f}" for ms in np.percentile(times, [50, 95]))) for name, times in timings.items()
    ]
    ratio = np.median(timings[ANSWER]) / np.median(timings[PLAIN])
    publish(
        "pages",
        "# The exploratory controls\n\n"
        f"`python -m benchmarks.pages`: the example case, {rounds} rounds, Chromium {version} and "
        f"the server on the same {cpu_count()} cores. The controls are timed from Enter; without it they "
        "first wait 300 ms for typing to stop.\n\n"
        + table(("", "Median, ms", "95th percentile, ms"), rows)
        + f"\nThe controls take {ratio:.2f} times as long as the plain page (target: at most {TARGET}).\n",
    )


if __name__ == "__main__":
    main()
