"""Whole analyses of counts, weighted samples and estimated groups."""

import numpy as np
import polars as pl
import pytest

from stepthree import InputError, Settings
from stepthree.analysis.review import Inputs, review
from tests.support.reports import members, pdf_text, squeezed
from tests.support.tables import QUICK

NO_GROUP = {"group": None, "protected": [], "reference": []}
ESTIMATED = NO_GROUP | {"protected_probability": "pb", "reference_probability": "pa"}


@pytest.fixture(scope="module")
def unfair(biased):
    """The score also counts x4 against people, which goes with the group and says nothing of the outcome."""

    def draw(rows):
        x4 = (1.2 * (pl.col("group") == "b") + np.random.default_rng(4).normal(size=rows)).round(2)
        logit = pl.col("x1") + 0.8 * pl.col("x2") - 0.5 * pl.col("x3") - 0.8 * x4 + 0.4
        return biased(rows).with_columns(x4=x4, score=(1 / (1 + (-logit).exp())).round(4))

    return draw


def sampled(frame):
    """Fewer of those who repaid, and of the reference group."""
    chance = pl.when(pl.col("repaid") == "yes").then(0.3).otherwise(0.6) * (1 + (pl.col("group") == "b") / 2)
    return frame.with_columns(wt=1 / chance).filter(chance > np.random.default_rng(5).random(frame.height))


def with_probabilities(frame, evidence=2.2):
    surname = evidence * ((pl.col("group") == "b") - 0.5) + np.random.default_rng(6).normal(size=frame.height)
    chance = (1 / (1 + 1.5 * (-evidence * surname).exp())).round(3)
    return frame.with_columns(pb=chance, pa=1 - chance).drop("group")


def test_a_weighted_sample_finds_what_holds_of_everyone_whatever_the_scale(run, unfair, tmp_path, stepthree):
    everyone = unfair(6000)
    sample, roles = sampled(everyone), {"weight": "wt", "id": None}
    found, scaled = run(sample, roles, out=tmp_path), run(sample.with_columns(pl.col("wt") * 731.7), roles)
    sample.write_csv(tmp_path / "rows.csv")
    replayed = stepthree("verify", tmp_path / "evidence.zip", "--replay", "--data", tmp_path / "rows.csv")
    assert replayed.returncode == 0, replayed.stdout
    assert found.finding == "demonstrated"
    assert (scaled.alternative.checks, scaled.projection) == (found.alternative.checks, found.projection)
    repaid, selected = (everyone["repaid"] == "yes").mean(), (everyone["score"] >= 0.5).mean()
    assert (sample["repaid"] == "yes").mean() < repaid - 0.1
    assert found.alternative.groups[0].favorable_rate == pytest.approx(repaid, abs=0.04)
    assert found.alternative.frozen.selected / found.data.split.test.total == pytest.approx(
        selected, abs=0.04
    )
    # Networks that ignored the weights would be far off in level, and lose to the contested score.
    assert min(point.loss for cell in found.cells for point in cell.points) < found.contested.loss


def test_the_search_on_counts_is_that_on_the_expanded_rows(run, biased):
    frame = biased(4000).drop("id", "x3").with_columns(pl.col("x1", "x2").round(), pl.col("score").round(1))
    counts = frame.group_by(frame.columns).agg(n=pl.len())
    found, expected = run(counts, {"id": None, "count": "n"}), run(frame, {"id": None})
    assert found.alternative.checks == expected.alternative.checks


def test_race_from_names_is_reported_without_a_name_and_replays(run, unfair, tmp_path, stepthree):
    frame, random = unfair(3000), np.random.default_rng(0)
    side = (frame["group"] == "b").to_numpy() ^ (random.random((2, 3000)) < 0.12)
    named = frame.drop("group").with_columns(
        last=np.where(side[0], "Jefferson", "Smith"),
        zip=np.where(side[1], 60619, 55391),
        city=frame["x1"] > 0,
    )
    roles = {"group": None, "surname": "last", "zip": "zip", "protected": ["black"], "reference": ["white"]}
    found = run(named, roles, out=tmp_path)
    assert (found.finding, found.cells) == ("demonstrated", ()), found.reason
    assert "estimated_groups" in [reason.code for reason in found.qualifiers]
    assert [feature.name for feature in found.data.features if feature.status == "used"] == [
        "x1",
        "x2",
        "x3",
        "x4",
    ]
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert all(squeezed(words) in text for words in ("Census 2010", "Two estimates of the impact ratio"))
    assert "Jefferson" not in text
    assert found.comparisons == ()
    assert found.disparity.estimated.linear_ratio == pytest.approx(found.disparity.impact_ratio, abs=0.05)
    assert not any(
        b"Jefferson" in file for file in members((tmp_path / "evidence.zip").read_bytes()).values()
    )
    named.write_csv(tmp_path / "rows.csv")
    replayed = stepthree("verify", tmp_path / "evidence.zip", "--replay", "--data", tmp_path / "rows.csv")
    assert replayed.returncode == 0, replayed.stdout


def test_all_of_them_go_with_pools_dates_clusters_and_unseen_outcomes(run, unfair):
    random, frame = np.random.default_rng(0), with_probabilities(sampled(unfair(12_000)))
    shapes = {"product": 3, "month": 20, "branch": 12}
    frame = frame.with_columns(
        pl.when(pl.col("score") >= 0.5).then("repaid"),
        **{name: random.integers(count, size=frame.height) for name, count in shapes.items()},
    )
    roles = ESTIMATED | {"weight": "wt", "pool": ["product"], "date": "month", "cluster": "branch"}
    found = run(frame, roles, unseen_odds=1.5, margin_points=8)
    assert set(found.data.design.named) == {"pools", "time", "clusters", "unseen", "weights", "estimated"}
    assert found.finding == "demonstrated", found.reason


def reviewed(table, roles, **changes):
    return review(Inputs(table), Settings(**QUICK | {"roles": QUICK["roles"] | roles} | changes))


def test_the_review_says_what_allows_no_finding(as_table, biased):
    blunt = reviewed(as_table(with_probabilities(biased(2000), evidence=0.6)), ESTIMATED)
    assert [reason.code for reason in blunt.withholding] == ["blunt_probabilities"]
    uneven = biased(2000).with_columns(wt=np.random.default_rng(0).lognormal(0, 1.5, 2000))
    assert [reason.code for reason in reviewed(as_table(uneven), {"weight": "wt"}).withholding] == [
        "too_few_rows"
    ]
    stated, table = {"loss": 0.5, "gap": 0.1}, as_table(with_probabilities(biased(500)))
    with pytest.raises(InputError, match="With estimated groups"):
        reviewed(table, ESTIMATED | {"score": None, "cutoff": None}, contested=stated)
