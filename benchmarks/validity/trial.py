"""One trial: a file goes through the product, and its exported model is judged on fresh rows."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.validity.contested import Scorer
from benchmarks.validity.designs import FRESH_ROWS, Case
from benchmarks.validity.shapes.base import STRENGTHS
from benchmarks.validity.shapes.rows import Independent, RepeatsWithoutId
from benchmarks.validity.truth import Judged, Truth
from benchmarks.validity.writing import Writer
from stepthree import (
    ContestedModel,
    Exhibit,
    Findings,
    PointsSettings,
    Roles,
    Settings,
    fit_points,
    read_table,
)
from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.evidence.bundle import analysis_files
from stepthree.records.arrays import Floats

_CONTESTED_SIZE = {"parameters": 10**6, "training_rows": 10**8}
_NO_DELTA = 0.001
"""The published procedure gives no bound, so it is counted as false only where the true δ is under this."""
_NOT_BARRED = {"passed", "passed_conditionally", "checks_failed"}
Record = dict[str, object]


@dataclass(frozen=True)
class Analysis:
    prepared: Prepared
    findings: Findings
    exhibit: Exhibit | None


class Trial:
    def __init__(self, case: Case, named: bool, folder: Path) -> None:
        self._case, self._named, self._folder = case, named, folder
        shape, scenario = case.shape, case.scenario
        self._writer = Writer(shape, scenario, named)
        self._fresh = shape.draw_fresh(FRESH_ROWS, case.rows)
        self._scorer = Scorer(shape.world, scenario, self._fresh.people, shape.selected_share)
        self._decided = shape.decide(self._fresh, self._scorer)
        selected = None if scenario.form == "stated" else self._decided.selected
        self._truth = Truth(self._fresh.people, self._decided.scores, selected, self._fresh.pool)
        options = shape.options(named, self._scorer, self._fresh)
        self.settings = Settings(
            roles=Roles(**self._writer.roles(self._scorer.cutoff) | shape.roles(named)),
            contested=options.pop("contested", ContestedModel()).model_copy(update=_CONTESTED_SIZE),
            performance=scenario.performance,
            margin=scenario.margin,
            **options | case.effort,
        )

    def prepare(self, rows: int) -> Prepared:
        """Write a new table of this many rows, and have the product read it."""
        test = read_table(self._write("test", self._case.test_rows)) if self._case.test_rows else None
        return prepare(Inputs(read_table(self._write("table", rows)), test), self.settings)

    def analyze(self, rows: int) -> Analysis:
        prepared = self.prepare(rows)
        finished = train_locally(prepared, workers=1)
        findings = conclude(prepared, finished.results, finished.models)
        exported = analysis_files(findings, prepared, finished.results, finished.models).get(
            "alternative.json"
        )
        return Analysis(prepared, findings, exported and Exhibit.model_validate_json(exported))

    def judge(self, analysis: Analysis) -> Record:
        case, findings = self._case, analysis.findings
        shape, questions = case.shape, findings.data.questions
        needless = [q for q in questions if self._named or q.column not in shape.telling]
        codes = [reason.code for reason in findings.reasons]
        # Suspected copies are a question too: which column identifies a person?
        suspected = "repeated_rows" in codes and (self._named or not isinstance(shape, RepeatsWithoutId))
        flawed = case.scenario.model == "improvable" and shape.forecast_is_open
        record = {
            "world": shape.world.seed,
            "variant": shape.variant,
            "strength": STRENGTHS[shape.strength],
            "scenario": case.scenario.name,
            "rows": case.rows,
            "measure": findings.performance,
            "finding": findings.finding,
            "reasons": codes,
            "questions": [f"{q.kind}:{q.column}" for q in questions],
            "asked": suspected or bool(needless),
            "withheld": suspected or any(q.withholds for q in needless),
            "halvable": flawed
            and self._truth.can_be_halved(findings.performance, findings.margin, findings.margin_points),
            "false": False,
            "just_outside": False,
        }
        if analysis.exhibit is not None and _could_pass(findings):
            record |= self._judge_model(findings, analysis.exhibit)
        if findings.projection is not None and findings.performance == "loss":
            record |= self._judge_projection(findings)
        return record

    def _write(self, name: str, count: int) -> Path:
        rows = self._case.shape.draw(count * self._case.shape.drawn_for_each)
        return self._writer.write(self._folder, name, rows, self._case.shape.decide(rows, self._scorer))

    def _score(self, exhibit: Exhibit, frame: pl.DataFrame) -> Floats:
        frame.write_parquet(path := self._folder / "fresh.parquet", compression="uncompressed")
        return exhibit.score(exhibit.read(path), warn=lambda _: None)["score"].to_numpy()

    def _judge_model(self, findings: Findings, exhibit: Exhibit) -> Record:
        shape, truth, alternative = self._case.shape, self._truth, findings.alternative
        frame = self._writer.frame(self._fresh, self._decided)
        scores = self._score(exhibit, frame)
        judged = truth.judge(findings.performance, scores)
        found, odds = findings.finding in ("demonstrated", "conditional"), self.settings.unseen_odds
        true_odds = odds and truth.unseen_odds(scores, self._decided.seen, self._scorer.cutoff)
        excused = findings.finding != "demonstrated" and odds is not None and true_odds > odds
        hollow = False
        if found and shape.label and shape.label not in [reason.code for reason in findings.qualifiers]:
            without = self._score(exhibit, frame.with_columns(pl.col(shape.telling).shuffle(0)))
            undone = (truth.judge(findings.performance, without).kept - judged.kept) / (1 - judged.kept)
            hollow = shape.rests_on(moved=not np.allclose(without, scores), undone=undone)
        cost, margin, bound = _cost_and_limits(findings, judged)
        false = found and (hollow or not judged.narrower or (cost > margin and not excused))
        return {
            "cost": cost,
            "margin": margin,
            "least_margin": bound,
            "kept": judged.kept if np.isfinite(judged.kept) else None,
            "reduction": alternative.reduction,
            "true_odds": true_odds,
            "excused": found and excused,
            "hollow": hollow,
            "false": false,
            "just_outside": false or (cost > max(bound, 0) and not excused),
        }

    def _judge_projection(self, findings: Findings) -> Record:
        projection, delta = findings.projection, self._truth.delta(findings.margin)
        record = {}
        if projection.supported and self._fresh.pool is None:
            record["bound_holds"] = bool((projection.delta_lower or 0) <= max(delta, 0))
        if findings.finding == "projected" and projection.delta_lower > delta:
            record |= {"false": True, "just_outside": True}
        if isinstance(self._case.shape, Independent) and findings.contested.loss < findings.chance_loss:
            record["plain_false"] = delta < _NO_DELTA and self._published_delta(findings) > 0
        return record

    def _published_delta(self, findings: Findings) -> float:
        """The published procedure on the same networks: hulls on the test rows, least squares, δ read off."""
        points = [
            {"parameters": cell.parameters, "rows": cell.rows, **dict(point)}
            for cell in findings.cells
            for point in cell.points
        ]
        pl.DataFrame(points).write_csv(path := self._folder / "points.csv")
        contested = ContestedModel(
            loss=findings.contested.loss, gap=findings.contested.gap, **_CONTESTED_SIZE
        )
        rate = float(self._fresh.people.probability.mean())
        settings = PointsSettings(contested=contested, base_rate=rate, margin=findings.margin)
        return fit_points(read_table(path), settings).projection.delta or 0


def run_trial(case: Case, named: bool, folder: Path) -> tuple[Record, Findings]:
    start = time.process_time()
    trial = Trial(case, named, folder)
    analysis = trial.analyze(case.rows)
    return trial.judge(analysis) | {"seconds": round(time.process_time() - start, 2)}, analysis.findings


def _cost_and_limits(findings: Findings, judged: Judged) -> tuple[float, float, float]:
    """The true cost, the margin, and the least margin that would have passed, in the finding's own terms.

    With unseen outcomes those are points of the unfavorable rate, and otherwise shares of the advantage.
    """
    alternative, unseen = findings.alternative, findings.unseen
    if unseen is None:
        return judged.cost, findings.margin, alternative.least_margin
    allowed = unseen.allowed_rate - unseen.contested_rate
    room = next(check.lower for check in alternative.checks if check.name == "performance")
    return judged.cost_points, 100 * allowed, 100 * (allowed - room)


def _could_pass(findings: Findings) -> bool:
    """Whether the candidate makes a finding at some margin, with all else as it was."""
    alternative, codes = findings.alternative, {reason.code for reason in findings.reasons}
    if findings.finding in ("demonstrated", "conditional"):
        return True
    return (
        bool(codes & _NOT_BARRED)
        and alternative.least_margin is not None
        and all(check.passed for check in alternative.checks if check.name in ("disparity", "reversal"))
        and (alternative.reduction or 0) >= findings.settings.least_reduction
    )
