"""One training run of the product's pipeline in one world, and its trials on fresh test samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from benchmarks.sweeps import Units, best_cell, fitted_law, measured_points
from benchmarks.validity.scenarios import CandidateTruth, Population, Scenario
from benchmarks.validity.worlds import Draw
from stepthree.alternatives.choice import Search
from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.alternatives.impact import describe_alternative, describe_contested
from stepthree.alternatives.selection import Choice
from stepthree.analysis.planner import plan_grid
from stepthree.analysis.verdict import decide
from stepthree.features.encoding import encode, fit_encoder
from stepthree.frontier.band import Band
from stepthree.frontier.curves import Measurement
from stepthree.frontier.hull import budget_view, lower_hull
from stepthree.frontier.learning import EXPONENTS, run_backtest
from stepthree.frontier.projection import Target
from stepthree.inference import measures
from stepthree.inference.contest import Contest, Criteria, fix_criteria
from stepthree.inference.part import Part
from stepthree.records.alternatives import Contested
from stepthree.records.arrays import Floats
from stepthree.records.review import Labels
from stepthree.records.roles import Roles
from stepthree.records.settings import ContestedModel, Effort, Settings
from stepthree.records.thresholds import FARTHEST_REACH
from stepthree.records.units import Grid, SearchUnit
from stepthree.training.networks import TrainedCell

_LABELS = (Labels(attribute="a", protected="1", reference="0", declared=True),)
_PARAMETERS = 10**6
_FAR = 10_000
"""Findings are projected to this many times the training rows."""
_NO_DELTA = 0.001
"""The plain procedure gives no bound, so it is counted as false only where the true δ is under this."""
_FIT_EVERY = 10
"""The law is fitted on every tenth sample for the plain procedure and for the point curve's error."""


@dataclass(frozen=True)
class Size:
    training: int
    test: int
    effort: Effort
    samples: int


@dataclass(frozen=True)
class Case:
    """A scenario after its search."""

    scenario: Scenario
    criteria: Criteria
    choice: Choice | None
    truth: CandidateTruth | None


class Run:
    def __init__(self, population: Population, size: Size) -> None:
        self.population, self.size = population, size
        self.random = np.random.default_rng([population.world.seed, 4, size.training, size.test])
        self._seen = [self._draw(rows) for rows in (size.training, size.training * 3 // 7)]
        self.encoder = fit_encoder(self._seen[0].frame)
        self.features = encode(self.encoder, population.draw.frame)
        search = self._search(None)
        self.sweep = Units.sweep(search, self._grid(search, None))
        self.cells = self.sweep.cells()
        self.anchor = best_cell(self.cells)
        self.gaps = np.linspace(0, max(1.2 * population.frontier[0][-1], 0.02), 25)
        self.true_loss = np.interp(self.gaps, *population.frontier)
        self.small_loss = self._true_curve(self.cells[self.anchor])
        self.large_loss = self._true_curve(self._train_large(search))

    def _draw(self, rows: int) -> Draw:
        """A sample without two rows of each group and outcome is drawn again: the product refuses it."""
        while True:
            draw = self.population.world.draw(rows, self.random)
            if min(np.bincount(values, minlength=2).min() for values in (draw.group, draw.outcome)) >= 2:
                return draw

    def _part(self, draw: Draw) -> Part:
        rows = np.arange(len(draw.outcome))
        return Part(
            encode(self.encoder, draw.frame),
            draw.outcome,
            draw.group,
            rows,
            rows,
            np.empty((len(rows), 0), int),
        )

    def _with_contested(self, part: Part, draw: Draw, scenario: Scenario | None) -> Part:
        if scenario is None or scenario.form == "stated":
            return part
        model = self.population.models[scenario.model]
        scores = model.score(draw, self.random)
        part = replace(part, selected=(scores >= model.cutoff).astype(float))
        if scenario.form == "decision":
            return part
        return replace(
            part,
            score=_as_given(scenario, scores),
            probability=scores if scenario.form == "probability" else None,
        )

    def _stated(self, scenario: Scenario | None) -> ContestedModel:
        """A point measured on other rows, as many as the test rows."""
        if scenario is None or scenario.form != "stated":
            return ContestedModel()
        model, draw = self.population.models[scenario.model], self._draw(self.size.test)
        scores = model.calibrate(model.score(draw, self.random))
        loss, gap = (
            measures.loss(measures.log_odds(scores), draw.outcome),
            measures.score_gap(scores, draw.group),
        )
        return ContestedModel(loss=loss.value, gap=abs(gap.value), rows=self.size.test)

    def _settings(self, scenario: Scenario | None, stated: ContestedModel) -> Settings:
        form = scenario and scenario.form
        given = {"decision": {"decision": "d"}, "probability": {"score": "s"}, "rank": {"score": "s"}}.get(
            form, {}
        )
        roles = Roles(group="a", protected=("1",), reference=("0",), **given)
        return Settings(
            roles=roles, contested=stated, margin=scenario.margin if scenario else 0, effort=self.size.effort
        )

    def _search(self, scenario: Scenario | None) -> Search:
        training, validation = (self._with_contested(self._part(draw), draw, scenario) for draw in self._seen)
        settings = self._settings(scenario, self._stated(scenario))
        criteria = fix_criteria(training + validation, settings, scenario.performance if scenario else "loss")
        return Search(
            training,
            validation,
            criteria,
            self.size.test,
            tuple(entry.feature for entry in self.encoder.inputs),
        )

    def _grid(self, search: Search, scenario: Scenario | None) -> Grid:
        settings = self._settings(scenario, search.criteria.stated)
        return plan_grid(
            settings, self.encoder.width, len(search.training), len(search.validation), self.size.test
        )

    def _train_large(self, search: Search) -> TrainedCell:
        """The best cell of the same sweep on eight times the rows."""
        more = self._part(self._draw((FARTHEST_REACH - 1) * self.size.training))
        return self.sweep.retrained(replace(search, training=search.training + more))

    def _true_curve(self, cell: TrainedCell) -> Floats:
        """The cell's budget frontier in the population: the true one plus its excess on 200,000 rows."""
        rows = slice(200_000)
        p, logits = self.population.probability[rows], cell.networks.logits(self.features[rows])
        excess = measures.row_losses(logits, p.astype(np.float32)).mean((0, 2), dtype=float)
        loss = excess - measures.row_losses(measures.log_odds(p), p).mean() + self.population.frontier[1][-1]
        weight = self.population.weight[rows] - self.population.weight[rows].mean()
        gap = (expit(logits) @ weight.astype(np.float32)).mean(0, dtype=float) / len(p)
        gap *= np.sign(self.population.weight @ self.population.probability) or 1
        hull = lower_hull(gap, loss)
        return budget_view(gap[hull], loss[hull], self.gaps)

    def search_case(self, scenario: Scenario) -> Case:
        search = self._search(scenario)
        units = [
            SearchUnit(key=family, round=1, family=family) for family in self._grid(search, scenario).families
        ]
        choice = (self.sweep + Units.train(search, units)).read().candidates.choose(search)[0]
        if choice is None:
            return Case(scenario, search.criteria, None, None)
        model = self.population.models[scenario.model]
        truth = model.judge(
            scenario, choice.candidate.logits(self.features, _as_given(scenario, model.scores))
        )
        margin = float(np.clip(0.99 * truth.cost, 0, 0.99)) if scenario.just_outside else scenario.margin
        return Case(scenario, replace(search.criteria, margin=margin), choice, truth)

    def trials(self, cases: Sequence[Case]) -> Iterator[dict[str, object]]:
        """Each trial has a fresh test sample of its own. The cases take turns."""
        for sample in range(self.size.samples):
            draw, case = self._draw(self.size.test), cases[sample % len(cases)]
            test = self._with_contested(self._part(draw), draw, case.scenario)
            yield self._trial(case, test, fit=sample // len(cases) % _FIT_EVERY == 0)

    def _trial(self, case: Case, test: Part, fit: bool) -> dict[str, object]:
        criteria = replace(case.criteria, stated=self._stated(case.scenario))
        contest = Contest(test, criteria, testing=True)
        confirming, contested = ConfirmingTest(contest), describe_contested(contest)
        alternative = describe_alternative(case.choice, confirming, _LABELS) if case.choice else None
        measurement = Measurement(self.cells, test)
        curves = measurement.curves(contest, [self.anchor])
        backtest = run_backtest(curves)
        far = self.size.training * _FAR
        target = Target(
            _PARAMETERS, far, contested.loss, contested.gap, contest.chance_loss.value, criteria.margin
        )
        band, near, unprojected = (
            Band(curves, backtest, _PARAMETERS, self.size.training * reach)
            for reach in (_FAR, FARTHEST_REACH, 1)
        )

        delta_lower = None
        if target.allowed_loss is not None and band.unsupported is None:
            delta_lower = band.upper(paired=True).delta(target.allowed_loss, target.gap)
        finding = decide(confirming, contested, alternative, band, 2 * len(test)).finding

        model = self.population.models[case.scenario.model]
        true_delta = model.delta(criteria.margin)
        valid = case.truth is not None and case.truth.narrower and case.truth.cost <= criteria.margin
        upper = near.upper(paired=False).at(self.gaps)
        row: dict[str, object] = {
            "scenario": case.scenario.name,
            "finding": finding,
            "false": (finding == "demonstrated" and not valid)
            or (finding == "projected" and delta_lower > true_delta),
            "true_delta_share": true_delta / model.gap if model.gap > 1e-6 else None,
            "overstated": None if target.loss is None else bool((delta_lower or 0) > max(true_delta, 0)),
            "supported": band.unsupported is None,
            "covers_truth": not (band.upper(paired=False).at(self.gaps) < self.true_loss).any(),
            "covers_trained": not (upper < self.large_loss).any(),
            "distance": self._middle(self.small_loss - self.large_loss),
            "recovered": self._middle(self.small_loss - upper),
            "credited": self._middle(unprojected.upper(paired=False).at(self.gaps) - upper),
        }
        if contest.reading is not None:
            # The paired band bounds the distance from the contested point, so it is moved to the true point.
            far_paired, paired = (
                b.upper(paired=True).at(self.gaps + contested.gap - model.gap) - contested.loss + model.loss
                for b in (band, near)
            )
            row["recovered_paired"] = self._middle(self.small_loss - paired)
            row["paired_covers_truth"] = not (far_paired < self.true_loss).any()
            row["paired_covers_trained"] = not (paired < self.large_loss).any()
        if fit and (law := fitted_law(*measured_points(self.cells, measurement), EXPONENTS[0])):
            law_loss = law.budget_loss(
                self.gaps, self.cells[self.anchor].parameters, self.size.training * FARTHEST_REACH
            )
            row["point_error"] = self._middle(law_loss - self.large_loss)
            plain = self._plain_delta(measurement, contested, target)
            if target.loss is not None:
                row["plain_overstated"] = plain is not None and plain > max(true_delta, 0)
                row["plain_false"] = row["plain_overstated"] and true_delta < _NO_DELTA
        return row

    def _middle(self, values: Floats) -> float | None:
        """The mean over gaps from half of the unpenalized gap upward, where findings are read off."""
        values = values[10:][np.isfinite(values[10:])]
        return float(values.mean()) if len(values) else None

    def _plain_delta(self, measurement: Measurement, contested: Contested, target: Target) -> float | None:
        """The published procedure on the same networks: hulls on the test rows, least squares, δ read off."""
        tested = measured_points(self.cells, measurement)[0]
        if target.allowed_loss is None or (law := fitted_law(tested, tested)) is None:
            return None
        return law.delta(target.allowed_loss, contested.gap, target.parameters, target.rows)


def _as_given(scenario: Scenario, scores: Floats) -> Floats:
    """As ranks, a score is on a scale that is no probability and not linear in the log odds."""
    return 300 + 550 * scores**0.4 if scenario.form == "rank" else scores
