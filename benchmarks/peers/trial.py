"""One split of one table: our search, and each peer's candidates under a single test and on a ladder."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.peers.tools import PEERS, Scorer
from benchmarks.real_tables import RealTable, prepare_frame, with_contested
from stepthree import Settings
from stepthree.alternatives.choice import Search
from stepthree.alternatives.climbing import Entrant, climb
from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.alternatives.contest import Contest
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import Trained
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import declared_measure

Row = dict[str, object]


def try_split(real: RealTable, split: int) -> Iterator[Row]:
    """The split follows the id, so numbering the rows in another order redraws it."""
    frame, roles = with_contested(real)
    frame = frame.with_columns(number=np.random.default_rng(split).permutation(frame.height))
    roles = roles.model_copy(update={"id": "number"})
    yield from compare(
        prepare_frame(frame, Settings(roles=roles, performance="accuracy", margin=0.04, effort="quick"))
    )


def compare(prepared: Prepared) -> Iterator[Row]:
    search, test = prepared.search, prepared.parts["test"]
    form = contested_on(test, search.criteria, testing=True)
    confirming, before = ConfirmingTest(declared_measure(form)), test.contrast.ratio(test.selected)

    def row(method: str, confirmed: bool, conditions: Conditions, **more: object) -> Row:
        after = test.contrast.ratio(conditions.output.selection.share)
        return (
            {"method": method, "confirmed": confirmed, "before": before, "after": after}
            | more
            | {"reduction": conditions.reduction}
        )

    start, finished = time.process_time(), train_locally(prepared, 1)
    contest = Contest(Trained.read(finished.results, finished.models.__getitem__).field(prepared), form)
    named, seconds, ceiling = contest.named, time.process_time() - start, contest.ceiling()
    said = {"ceiling": ceiling and ceiling.reduction, "more_search": contest.field.summary().more_search}
    yield row("Step Three", named.passed, named.conditions, seconds=seconds, **said)
    for tested in contest.results:
        yield row(f"Step Three: {tested.climb.entrant.name}", tested.passed, tested.conditions)
    for name, peer in PEERS.items():
        start = time.process_time()
        single, ladder = _arrange(search, list(peer(search)), confirming)
        seconds, conditions = time.process_time() - start, confirming.conditions(single(test))
        yield row(f"{name}, single test", confirming.passes(conditions), conditions, seconds=seconds)
        (climbed,) = climb([ladder], confirming)
        yield row(f"{name}, on our ladder", climbed.is_confirmed, climbed.conditions(climbed.best))


def _arrange(search: Search, scorers: list[Scorer], confirming: ConfirmingTest) -> tuple[Scorer, Entrant]:
    """By our forecasts: the best single bet, and from the safest on, each that no stronger one betters."""
    prospects = [search.prospect(scorer(search.judged)) for scorer in scorers]
    places = range(len(scorers))
    best, safest = (
        max(places, key=lambda place: getattr(prospects[place], key)) for key in ("worth", "safety")
    )
    rungs, room = [], -np.inf
    for place in sorted(places, key=lambda place: -prospects[place].reduction):
        if prospects[safest].reduction < prospects[place].reduction <= 1 and prospects[place].room > room:
            rungs, room = [place, *rungs], prospects[place].room
    rungs = [safest, *rungs]
    return scorers[best], Entrant(
        "peer", "trees", lambda rung: scorers[rungs[rung]](confirming.rows), len(rungs)
    )
