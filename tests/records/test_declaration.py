"""Every setting is declared, and all that follows from a declaration holds for every setting."""

import shlex

import pytest
import typer

from stepthree.records.declaration import columns_with_roles, list_settings
from stepthree.records.settings import PointsSettings, Settings
from stepthree.report.commands import analyze_command
from stepthree.report.disclosure import declaration, written_settings
from stepthree.sample.draw import draw_sample
from stepthree_cli.main import app
from tests.support.samples import loans, roles, table_of

PLAIN = {
    "roles": {"group": "g", "protected": ["a"], "reference": ["b"], "outcome": "y"},
    "contested": {"loss": 0.5, "gap": 0.1},
    "fit": {},
}
CHANGES = {
    "roles": {
        "group": "sex",
        "protected": ["F"],
        "reference": ["M"],
        "protected_probability": "p1",
        "reference_probability": "p0",
        "surname": "last",
        "zip": "zip5",
        "also": [{"column": "age", "protected": [">=40"], "reference": ["<40"]}],
        "outcome": "paid",
        "favorable": ["yes"],
        "unfavorable": ["no"],
        "score": "points",
        "lower_is_favorable": True,
        "cutoff": 1234567.5,
        "decision": "hired",
        "selected": ["X"],
        "not_selected": ["(blank)"],
        "candidate_score": ["ours"],
        "features": ["x", "y, z"],
        "exclude": ["e"],
        "categorical": ["c"],
        "text": ["essay"],
        "put_back": ["p"],
        "features_known_at_decision": True,
        "id": "person",
        "scores_id": "applicant",
        "count": "n",
        "selected_count": "in",
        "weight": "w",
        "pool": ["job", "year"],
        "cluster": "branch",
        "date": "decided",
        "keep": {"site": ["a", "b"]},
        "missing": {"points": ["8888", "-1"]},
        "not_a": {"cluster": ["trade", "a:b"]},
    },
    "contested": {"parameters": 9, "training_rows": 8, "loss": 0.4, "gap": 0.2, "rows": 7, "base_rate": 0.3},
    "fit": {"method": "under", "c3": 0.5, "c4": 0.6},
    "": {
        "performance": "auc",
        "margin": 0.020001,
        "margin_points": 1.5,
        "unseen_odds": 2,
        "least_reduction": 0.2,
        "effort": "quick",
        "time_budget": 5,
        "seed": 1,
        "text_encoding": "sentences",
    },
}
EVERYTHING = Settings(**{part: CHANGES[part] for part in PLAIN}, **CHANGES[""])


def changed(part, name, value):
    return Settings(**PLAIN | ({part: PLAIN[part] | {name: value}} if part else {name: value}))


def test_the_changes_above_cover_every_setting():
    assert [setting.flag for setting in list_settings(EVERYTHING) if setting.is_default] == []


def test_runs_that_differ_in_any_setting_are_disclosed_and_compared_apart():
    runs = [changed(part, *change) for part, changes in CHANGES.items() for change in changes.items()]
    runs += [changed("roles", "exclude", [*"abcdefghijklm", last]) for last in "yz"]
    runs.append(Settings(**PLAIN))
    assert len(set(map(declaration, runs))) == len(runs)
    assert len({tuple(written_settings(run)) for run in runs}) == len(runs)


def test_no_column_with_a_role_can_be_a_feature():
    taken = {name for name, _ in columns_with_roles(EVERYTHING.roles)}
    named = {"sex", "age", "paid", "points", "hired", "ours", "person", "job", "year", "branch", "decided"}
    assert taken == named | {"p1", "p0", "last", "zip5", "n", "in", "w"}


@pytest.mark.parametrize(("command", "settings"), [("analyze", EVERYTHING), ("fit", PointsSettings())])
def test_no_setting_lacks_a_flag(command, settings):
    flags = {flag for option in typer.main.get_command(app).commands[command].params for flag in option.opts}
    wanted = {f"--{setting.flag}" for setting in list_settings(settings) if setting.flag}
    assert wanted - flags == (set() if command == "analyze" else {"--contested-base-rate"})


def test_the_printed_command_gives_the_same_settings(tmp_path, monkeypatch, stepthree):
    table = table_of(tmp_path, loans(200))
    data = draw_sample(table, roles(), modelling=False).summary
    words = shlex.split(analyze_command(EVERYTHING, data, "an-encoder").replace("\\\n", ""))
    given = []

    def record(inputs, settings, sentences):
        given.append(settings)
        raise typer.Exit

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("stepthree.analysis.prepared.prepare", record)
    stepthree(*words[1:], "--workers", "1")
    assert given == [EVERYTHING]
