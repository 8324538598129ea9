"""What the tested model relies on, and whether that stands in for the group."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, Fallback, Reliance, StandIn, Swapped
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.aspects import gap_name
from stepthree.report.blocks import Block, Cell, Heading, Table
from stepthree.report.numbers import Number, decimal, in_points, percent
from stepthree.report.sections.cells import DASH
from stepthree.report.terms import tested_model
from stepthree.report.trial import Trial, trial_of


def reliance(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    if not alternative.relies_on:
        return
    name, trial = tested_model(findings), trial_of(findings)
    moved = "change in score" if alternative.reads_contested_score else "score"
    held = ", with the contested score held equal" * alternative.reads_contested_score
    yield Heading(f"What the {name} relies on")
    yield Table(
        "reliance",
        f"Each feature's weight and direction in the {name}",
        (
            "Feature",
            f"Share of its {moved}",
            "How it counts",
            "Against its direction",
            f"{gap_name(findings).capitalize()} with it shuffled",
        ),
        [
            (
                each.feature,
                percent(each.share),
                _direction(each),
                percent(each.against, "–", 0),
                _gap_without(trial, each),
            )
            for each in alternative.relies_on
        ],
        f"Each feature's values were shuffled among the test rows in turn{held}. “Against its direction” is "
        "the share of the movements in which a value that goes with better outcomes got the lower score. "
        + (
            f"The last column is for the first six: with nothing shuffled the gap is "
            f"{trial.gap(trial.gap_after)}, and the contested model's is {trial.gap(trial.gap_before, '')}."
            if trial
            else "The test rows show no gap to narrow, so the last column is empty."
        ),
    )
    if alternative.against:
        names = listed(map(quoted, alternative.against), most=len(alternative.against))
        yield f"These count against their direction for at least some people: {names}."
    if alternative.stand_in:
        yield from _stand_in(findings, alternative, alternative.stand_in)


def swapped(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    name = tested_model(findings)
    if differing := [(each.feature, each.swapped) for each in alternative.relies_on[:8] if each.swapped]:
        yield Table(
            "swapped",
            f"Who is swapped in and out by the {name}",
            ("Feature", "Figure", "Newly selected", "No longer selected"),
            [(feature, *_swapped(figures)) for feature, figures in differing],
            "On the test rows, at matched volume. For a category, the value on which the two differ most.",
        )
    if alternative.change_auc is not None:
        yield (
            f"The {name}'s change to each person's score tells the protected group from the reference group "
            f"with an AUC of {decimal(alternative.change_auc)}. At 0.5 the change has nothing to do with the "
            "group, and at 1 it amounts to a bonus for membership."
        )


def _gap_without(trial: Trial | None, each: Reliance) -> Number:
    if trial is None or each.undone is None:
        return DASH
    gap = trial.gap_after + each.undone * (trial.gap_before - trial.gap_after)
    return Number(trial.gap(gap, " points"))


def _direction(each: Reliance) -> str:
    if each.rising is None:
        leanings = (("raises", each.favors), ("lowers", each.disfavors))
        return "; ".join(f"{quoted(word)} {verb} the score most" for verb, word in leanings if word) or "–"
    share = max(each.rising, 1 - each.rising)
    effect = f"{'mostly ' * (share < 0.995)}{'raises' if each.rising > 0.5 else 'lowers'} the score"
    outcomes = {1: "better outcomes", -1: "worse outcomes"}.get(
        each.predicts or 0, "no clear change in outcomes"
    )
    effect = effect if share >= 2 / 3 else "moves the score both ways"
    return f"A higher value {effect}, and goes with {outcomes}"


def _swapped(figures: Swapped) -> tuple[Cell, ...]:
    if figures.word is not None:
        return f"Share with {quoted(figures.word)}", percent(figures.added), percent(figures.dropped)
    size = max(abs(figures.added), abs(figures.dropped))
    places = 0 if size >= 1000 else 1 if size >= 10 else 3
    return "Mean", decimal(figures.added, places), decimal(figures.dropped, places)


def _stand_in(findings: Findings, alternative: Alternative, stand_in: StandIn) -> Iterator[Block]:
    columns = listed(map(quoted, (stand_in.feature, *stand_in.others)))
    yield Heading("A stand-in for the group")
    yield (
        f"{quoted(stand_in.feature)} alone tells the two groups apart with a balanced accuracy of "
        f"{percent(stand_in.balanced_accuracy)}, where 50% is guessing. Shuffling {columns} undoes "
        f"{'all' if stand_in.undone >= 1 else percent(stand_in.undone)} of the reduction in the gap, so the "
        "change largely amounts to a bonus for a stand-in of the group."
    )
    if (without := stand_in.without) is None:
        yield f"No candidate could be made without {columns}."
        return

    def row(label: str, model: Alternative | Fallback) -> tuple[Cell, ...]:
        gap = (
            decimal(model.gap)
            if model.decision_gap is None
            else Number(f"{in_points(model.decision_gap)} points")
        )
        return label, gap, percent(model.reduction), Number("yes" if model.passed else "no")

    yield Table(
        "stand-in",
        "The result with the stand-in, and the best without it",
        ("Model", gap_name(findings).capitalize(), "Reduction", "Passes the test"),
        [row(f"The {tested_model(findings)}", alternative), row(f"Without {columns}", without)],
        f"The second model: {without.description} It was tested on the same rows, within the same "
        "chance of error. A negative gap has the reference group behind.",
    )
