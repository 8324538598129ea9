"""How the other side can check the report."""

from collections.abc import Iterator

from stepthree.records.findings import Findings
from stepthree.report.blocks import Block, Command
from stepthree.report.commands import (
    analyze_command,
    fit_command,
    for_each_shell,
    replay_command,
    score_command,
)
from stepthree.report.terms import is_step_one_only, tested_model


def reproduction(findings: Findings) -> Iterator[Block]:
    yield (
        f"These commands need Step Three {findings.version} and the file evidence.zip, which holds the "
        "findings in full precision, the source of that release, and a manifest of SHA-256 hashes. The first "
        "names any file in it that was altered:"
    )
    yield Command("stepthree verify evidence.zip")
    data, settings = findings.data, findings.settings
    if data is None or settings is None:
        yield "With the table of points, which is in the bundle's folder data, this fits the law again:"
        yield from for_each_shell(fit_command(findings))
        return
    encoder = (
        findings.training.text_encoder.name if findings.training and findings.training.text_encoder else None
    )
    trained = not is_step_one_only(findings)
    yield (
        f"With the data, this recomputes every figure{' from the stored models' * trained}, and checks the "
        "report:"
    )
    yield from for_each_shell(replay_command(data, encoder))
    if trained:
        yield (
            "Adding --retrain also trains every model again. Training repeats exactly on the same kind of "
            "processor with the same libraries; elsewhere the figures may differ slightly."
        )
    if findings.alternative and not findings.alternative.scrutiny:
        yield (
            f"The {tested_model(findings)} itself is the file alternative.json in the bundle, and its "
            "decision for each test row is in decisions.csv. The best of each family is in the folder "
            "candidates. This applies it to any table with the same columns:"
        )
        yield from for_each_shell(score_command(data, encoder))
        if data.score_table and findings.alternative.reads_contested_score:
            yield "The contested scores came in a file of their own, and must first be joined to that table."
    yield "This runs the whole analysis from the start:"
    yield from for_each_shell(analyze_command(settings, data, encoder))
