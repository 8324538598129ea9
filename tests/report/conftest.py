"""Findings of every shape: four real analyses of one small table, and variations on them."""

import pytest

from stepthree import PointsSettings, ScalingLaw, Settings, analyze, fit_points, read_table
from stepthree.analysis.exploration import explore
from stepthree.records.exploration import WhatIf
from stepthree.records.reasons import Reason
from stepthree.records.validity import ErrorRates, Rate
from tests.report.reading import MARKUP
from tests.support.tables import small_table

GROUPS = {"group": "group", "protected": ["b"], "reference": ["a"]}
OUTCOME = GROUPS | {"id": "id", "outcome": "repaid", "favorable": ["yes"]}
SIZE = {"parameters": 5000, "training_rows": 20000}


def because(code, sentence):
    return {"reason": sentence, "reasons": (Reason(code=code, sentence=sentence),), "qualifiers": ()}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """loans.csv, whose score overstates the groups' difference, and points.csv."""
    folder = tmp_path_factory.mktemp("report")
    header, *rows = (line.split(",") for line in small_table(4000).decode().splitlines())
    lines = [[*header, "approved", "region", "copy"]]
    for place, row in enumerate(rows):
        row[5] = f"{float(row[5]) ** (2 if row[1] == 'b' else 1):.4f}"
        region = MARKUP if place % 500 == 0 else "north" if place % 2 else "south"
        lines.append([*row, "yes" if float(row[5]) >= 0.5 else "no", region, row[6]])
        if place < 7:
            lines[-1][6] = ""
    (folder / "loans.csv").write_text("\n".join(",".join(line) for line in lines), encoding="utf-8")
    law = ScalingLaw(C1=0.195, C2=9, C3=0.5, C4=0.5, C5=0.08, C6=0.43, C7=0.85)
    grid = [(n, d, gap) for n in (8080, 28960) for d in (2500, 10000) for gap in (0, 0.1, 0.2, 0.3)]
    points = [f"{n},{d},{gap},{law.loss(gap, n, d)}" for n, d, gap in grid]
    (folder / "points.csv").write_text("\n".join(["parameters,rows,gap,loss", *points]))
    return folder


@pytest.fixture(scope="session")
def shapes(folder):
    table, points = read_table(folder / "loans.csv"), read_table(folder / "points.csv")

    def run(roles, **settings):
        return analyze(table, Settings.model_validate({"roles": roles, "time_budget": 0.1, **settings}))

    also = [{"column": "region", "protected": ["south"], "reference": ["north"]}]
    features = {"features": ["x1", "x2", "x3", "copy"], "features_known_at_decision": True}
    scored = run(OUTCOME | features | {"score": "score", "cutoff": 0.5, "also": also}, contested=SIZE)
    assert scored.finding == "demonstrated"
    stated = {"loss": 0.5, "gap": 0.15, "rows": 900}
    rate = Rate(value=0.0123, interval=(0.0101, 0.0152), trials=54321)
    rates = dict.fromkeys(
        ("false_findings", "band_covers_truth", "band_covers_trained", "plain_false_findings"), rate
    )
    error_rates = ErrorRates(method_version=1, worlds=21, worst_world=0.0377, worst_scenario=0.0255, **rates)
    failed = scored.alternative.model_copy(update={"passed": False})
    projected = {
        "finding": "projected",
        "basis": "score_gap",
        "alternative": failed,
        **because("projected", "A projection."),
    }
    nothing = {
        "finding": "not_shown",
        "basis": None,
        "alternative": failed,
        **because("checks_failed", "Nothing passed."),
    }
    unreachable = scored.resources.model_copy(update={"status": "unreachable", "sizes": (), "rows": None})
    unsupported = {
        "projection": explore(scored, WhatIf(parameters=1)).projection,
        "backtest": scored.backtest.model_copy(update={"passed": False, "parallel": False, "error": 0.02}),
        "resources": unreachable,
    }
    return {
        "demonstrated": scored.model_copy(update={"error_rates": error_rates}),
        "projected": scored.model_copy(update=projected | {"simulated": True, "error_rates": None}),
        "too few rows": scored.model_copy(update=nothing | {"rows_needed": 12_000}),
        "unsupported": scored.model_copy(update=nothing | unsupported),
        "no candidate": scored.model_copy(update=nothing | {"alternative": None}),
        "decision": run(
            OUTCOME | features | {"decision": "approved", "selected": ["yes"], "put_back": ["copy"]}
        ),
        "stated": run(OUTCOME | features, contested=SIZE | stated),
        "no contested model": run(OUTCOME | features, contested={"training_rows": 20000}),
        "step one": run(GROUPS | {"score": "score", "also": also}),
        "points": fit_points(points, PointsSettings(contested=SIZE | stated, base_rate=0.7)),
        "points alone": fit_points(points, PointsSettings()),
    }
