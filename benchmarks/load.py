"""How much a running sweep slows the server for its users. Run as `python -m benchmarks.load`.

A real `stepthree serve` with its default workers is filled with cases, each with a table. Users then browse
pages and the API, pausing between requests, in rounds that alternate between no sweep and a running one.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx
import numpy as np
from joblib import cpu_count

from benchmarks.common import publish, table
from benchmarks.service import DATABASES, served
from stepthree.machine import room_for_workers
from stepthree_backend.accounts.credentials import authenticate, open_session
from stepthree_backend.deployment import Deployment
from stepthree_backend.web.auth import SESSION_COOKIE
from tests.support.api import Api, ok
from tests.support.deployments import opened
from tests.support.server import Server, wait_for
from tests.support.tables import QUICK, small_table

TARGET = 3
SWEEP_ROWS = 200_000


@dataclass(frozen=True)
class User:
    api: Api
    tables: list[tuple[str, str]]
    """The ids of each of their own cases, and of its table."""


def add_user(admin: Api, stored: Deployment, shared_case: str, cases: int) -> User:
    api, content = admin.invite(shared_case), small_table(200)
    actor = authenticate(stored, "token", api.token)
    assert actor is not None
    api.cookies.set(SESSION_COOKIE, open_session(actor))
    own = [api.new_case(f"Case {number}") for number in range(cases)]
    return User(api, [(case, api.upload(case, content)) for case in own])


def browse(user: User, seed: int, seconds: float, pause: float, sweep: str, finished: str) -> list[float]:
    """The seconds that each request took, or NaN for one that failed."""
    choose, api, timings = random.Random(seed), user.api, []
    deadline = time.monotonic() + seconds
    while time.sleep(choose.uniform(0, 2 * pause)) or time.monotonic() < deadline:
        case, dataset = choose.choice(user.tables)
        method, path, body = choose.choice(
            [
                ("GET", f"{api.url}/", None),
                ("GET", f"{api.url}/cases/{case}", None),
                ("GET", "/cases", None),
                ("GET", f"/datasets/{dataset}", None),
                ("GET", f"/cases/{case}/log", None),
                ("GET", f"/analyses/{sweep}/progress", None),
                ("GET", f"/analyses/{finished}/points", None),
                ("GET", f"/analyses/{finished}/findings.json", None),
                ("PATCH", f"/cases/{case}", {"description": str(choose.random())}),
            ]
        )
        began = time.perf_counter()
        try:
            succeeded = api.request(method, path, json=body).is_success
        except httpx.TransportError:
            succeeded = False
        timings.append(time.perf_counter() - began if succeeded else np.nan)
    return timings


def measure(server: Server, stored: Deployment, options: argparse.Namespace) -> dict[str, list[float]]:
    admin = server.admin()
    case = admin.new_case("Shared")
    finished = admin.start(case, admin.add_table(case, small_table()), QUICK)
    admin.findings(finished)
    users = [add_user(admin, stored, case, options.cases // options.users) for _ in range(options.users)]
    large = admin.add_table(case, small_table(SWEEP_ROWS))
    for user in users:
        user.api.when_read(user.tables[-1][1])

    timings: dict[str, list[float]] = {"no sweep": [], "sweep": []}

    def one_round(condition: str, number: int, sweep: str) -> None:
        with ThreadPoolExecutor(len(users)) as pool:
            times = (options.seconds, options.pause, sweep, finished)
            runs = [
                pool.submit(browse, user, 1000 * number + index, *times) for index, user in enumerate(users)
            ]
        timings[condition] += [timing for run in runs for timing in run.result()]

    for number in range(options.rounds):
        sweep = admin.start(case, large, QUICK | {"time_budget": 10**6, "seed": number})
        wait_for(lambda sweep=sweep: admin.progress(sweep)["units_planned"] > 10, "the sweep to begin")
        one_round("sweep", number, sweep)
        if admin.progress(sweep)["stage"] != "train":
            raise SystemExit("The sweep ended before the round did. Use fewer --seconds and more --rounds.")
        ok(admin.post(f"/analyses/{sweep}/cancel"))
        time.sleep(2 * stored.config.heartbeat_seconds)  # Each worker hears of it at its next heartbeat.
        one_round("no sweep", number, sweep)
    return timings


def measure_on(database: str, options: argparse.Namespace) -> dict[str, list[float]]:
    with served(database) as server, opened(server.data, server.settings) as stored:
        return measure(server, stored, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--pause", type=float, default=0.5, help="a user's mean pause, in seconds")
    parser.add_argument("--seconds", type=float, default=10, help="the length of each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    options = parser.parse_args()

    rows = []
    for database in options.databases:
        timings = measure_on(database, options)
        idle = np.nanpercentile(timings["no sweep"], 95)
        for condition, seconds in timings.items():
            median, high = np.nanpercentile(seconds, [50, 95])
            figures = f"{1000 * median:.1f}", f"{1000 * high:.1f}", f"{high / idle:.2f}"
            rows.append((database, condition, f"{len(seconds):,}", np.isnan(seconds).sum(), *figures))
    header = ("Database", "Condition", "Requests", "Errors", "Median, ms", "95th percentile, ms", "Ratio")
    publish(
        "load",
        f"# Latency under a sweep\n\n`python -m benchmarks.load`: {options.cases:,} cases, "
        f"and {options.users} users who pause {options.pause} s on average between requests, "
        f"in {options.rounds} rounds of {options.seconds:g} s for each condition. "
        f"The server, its {room_for_workers()} workers and the users share {cpu_count()} cores. "
        f"PostgreSQL runs with Redis, and without fsync.\n\n{table(header, rows)}\n"
        f"The ratio is that of the 95th percentile to the one with no sweep. The target is at most {TARGET}, "
        "with no errors.\n",
    )


if __name__ == "__main__":
    main()
