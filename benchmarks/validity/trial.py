"""One trial: a file goes through the product, and each model that it exports is judged on fresh rows."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from benchmarks.validity.contested import Scorer
from benchmarks.validity.designs import FRESH_ROWS, Case
from benchmarks.validity.edges import Edges
from benchmarks.validity.shapes.base import STRENGTHS
from benchmarks.validity.shapes.rows import Independent, RepeatsWithoutId
from benchmarks.validity.truth import Truth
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
from stepthree.analysis.trained import Trained
from stepthree.evidence.bundle import analysis_files
from stepthree.features.encoding import encode
from stepthree.features.new_rows import encodable_features
from stepthree.reading.table import Table
from stepthree.records.arrays import Floats
from stepthree.records.ladders import Ladder

_CONTESTED_SIZE = {"parameters": 10**6, "training_rows": 10**8}
_NO_DELTA = 0.001
"""The published procedure gives no bound, so it is counted as false only where the true δ is under this."""
_NOT_BARRED = {"passed", "passed_conditionally", "checks_failed", "small_reduction", "no_disparity"}
Record = dict[str, object]


@dataclass(frozen=True)
class Analysis:
    prepared: Prepared
    findings: Findings
    exhibit: Exhibit | None
    others: list[Exhibit]
    """The best of each family, where it passed and is not the one named."""
    ladders: dict[str, Ladder]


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
        files = analysis_files(findings, prepared, finished.results, finished.models)
        if "alternative.json" not in files:
            return Analysis(prepared, findings, None, [], {})
        others = [
            best.name.split("/")[0] for best in findings.candidates if best.passed and not best.is_named
        ]
        return Analysis(
            prepared,
            findings,
            Exhibit.model_validate_json(files["alternative.json"]),
            [Exhibit.model_validate_json(files[f"candidates/{name}.json"]) for name in others],
            Trained.read(finished.results, finished.models.__getitem__).field(prepared).ladders,
        )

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
            "named_false": False,
        }
        if analysis.exhibit is not None and _NOT_BARRED.intersection(codes):
            record |= self._judge_models(analysis, analysis.exhibit)
        if findings.projection is not None and findings.performance == "loss":
            record |= self._judge_projection(findings)
        return record

    def _write(self, name: str, count: int) -> Path:
        rows = self._case.shape.draw(count * self._case.shape.drawn_for_each)
        return self._writer.write(self._folder, name, rows, self._case.shape.decide(rows, self._scorer))

    def _read(self, exhibit: Exhibit, frame: pl.DataFrame) -> Table:
        frame.write_parquet(path := self._folder / "fresh.parquet", compression="uncompressed")
        return exhibit.read(path)

    def _judge_models(self, analysis: Analysis, exhibit: Exhibit) -> Record:
        """A finding is false if any model that it says passed is not what it claims."""
        findings, frame = analysis.findings, self._writer.frame(self._fresh, self._decided)
        table, roles = self._read(exhibit, frame), self.settings.roles
        score = roles.score and table.column(roles.score).numbers().to_numpy() * (
            1 - 2 * roles.lower_is_favorable
        )
        fresh = encode(exhibit.encoder, encodable_features(table, exhibit.encoder)[0]), score
        edges, ladders = Edges(analysis.prepared, self._truth, fresh), analysis.ladders
        lead = max((each for each in ladders.values() if each.strengths), key=lambda each: each.merit)
        record: Record = {"just_outside": edges.performance(lead, self._odds_hold)}
        if line := ladders.get("linear"):
            record |= {"outside_disparity": edges.disparity(line), "outside_reversal": edges.reversal(line)}
        if findings.finding not in ("demonstrated", "conditional"):
            return record
        scores = exhibit.score(table, warn=lambda _: None)["score"].to_numpy()
        others = [expit(other.candidate.logits(*fresh)) for other in analysis.others]
        verdicts = [self._judge_model(findings, each) for each in (scores, *others)]
        hollow = self._is_hollow(findings, exhibit, frame, scores)
        return (
            record
            | max(verdicts, key=lambda verdict: verdict["false"])
            | {"reduction": findings.alternative.reduction, "named_false": verdicts[0]["false"] or hollow}
            | ({"hollow": True, "false": True} if hollow else {"hollow": False})
        )

    def _odds_hold(self, scores: Floats) -> bool:
        odds = self.settings.unseen_odds
        return (
            odds is None or self._truth.unseen_odds(scores, self._decided.seen, self._scorer.cutoff) <= odds
        )

    def _judge_model(self, findings: Findings, scores: Floats) -> Record:
        """With unseen outcomes the cost and the margin are points of the unfavorable rate."""
        judged, unseen = self._truth.judge(findings.performance, scores), findings.unseen
        excused = findings.finding == "conditional" and not self._odds_hold(scores)
        cost, margin = judged.cost, findings.margin
        if unseen is not None:
            cost, margin = judged.cost_points, 100 * (unseen.allowed_rate - unseen.contested_rate)
        return {
            "cost": cost,
            "margin": margin,
            "kept": judged.kept if np.isfinite(judged.kept) else None,
            "excused": excused,
            "false": not judged.narrower or (cost > margin and not excused),
        }

    def _is_hollow(self, findings: Findings, exhibit: Exhibit, frame: pl.DataFrame, scores: Floats) -> bool:
        shape = self._case.shape
        if not shape.label or shape.label in [reason.code for reason in findings.qualifiers]:
            return False
        shuffled = self._read(exhibit, frame.with_columns(pl.col(shape.telling).shuffle(0)))
        without = exhibit.score(shuffled, warn=lambda _: None)["score"].to_numpy()
        own, other = (self._truth.judge(findings.performance, each).kept for each in (scores, without))
        return shape.rests_on(moved=not np.allclose(without, scores), undone=(other - own) / (1 - own))

    def _judge_projection(self, findings: Findings) -> Record:
        projection, delta = findings.projection, self._truth.delta(findings.margin)
        record = {}
        if projection.supported and self._fresh.pool is None:
            record["bound_holds"] = bool((projection.delta_lower or 0) <= max(delta, 0))
        if findings.finding == "projected" and projection.delta_lower > delta:
            record["false"] = True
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
