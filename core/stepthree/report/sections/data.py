"""The files, their hashes, and what became of every row and column."""

from collections.abc import Iterator

from stepthree.records.data import DataSummary, Ledger, NameMatches, RowCount
from stepthree.records.filing import Filing
from stepthree.records.reading import Source
from stepthree.records.wording import counted, listed, quoted
from stepthree.report.blocks import Block, Bullets, Cell, Heading, Table
from stepthree.report.numbers import count, percent
from stepthree.report.relabelling import list_labels

_GROUPS = ("All", "Protected", "Reference", "Neither")


def sources(data: DataSummary) -> dict[str, Source]:
    given = {"Table": data.table, "Test table": data.test_table, "Scores": data.score_table}
    return {role: source for role, source in given.items() if source}


def the_data(data: DataSummary, *, simulated: bool) -> Iterator[Block]:
    if simulated:
        yield "These data are simulated. No row stands for a real person."
    yield _files(sources(data))
    yield "The columns were given these roles:"
    yield Bullets(data.statement)
    if matches := data.matches:
        yield _matches(matches)
    yield " ".join(_in_short(data))


def the_points(table: Source | None) -> Iterator[Block]:
    """Release 0.1.0 did not record the file."""
    if table:
        yield "Each row of this file is a model that was trained elsewhere: its size, its gap and its loss."
        yield _files({"Points": table})


def every_row(data: DataSummary, filing: Filing) -> Iterator[Block]:
    if data.counts_people:
        yield "The file holds counts. Here each person who is counted is one row."
    if data.step_one:
        same = data.step_one == data.modelling
        yield _ledger("step-one-rows", f"Rows behind the disparity{' and the models' * same}", data.step_one)
    if data.modelling and data.modelling != data.step_one:
        yield _ledger("model-rows", "Rows behind the models", data.modelling)
    if split := data.split:
        parts = {"Training": split.training, "Validation": split.validation, "Test": split.test}
        yield Table(
            "split",
            "How the rows were divided",
            ("Part", *_GROUPS),
            [_counts(*part) for part in parts.items()],
            f"{split.method} The test rows had no say in training or in the choice of a candidate.",
        )
        yield from _features(data)
    if labels := list(list_labels(filing)):
        yield Table(
            "labels",
            "The labels that stand for the file's names and codes",
            ("Column in the file", "Value in the file", "Label in this report"),
            labels,
            "The user gave them. They change no figure, and commands use the file's own names.",
        )


def _files(files: dict[str, Source]) -> Table:
    return Table(
        "files",
        "The files that were read" if len(files) > 1 else "The file that was read",
        ("Role", "File", "Rows", "SHA-256 hash"),
        [(role, file.name, count(file.rows), file.sha256) for role, file in files.items()],
        " ".join(f"{file.name}: {' '.join(file.notes)}" for file in files.values() if file.notes),
    )


def _in_short(data: DataSummary) -> Iterator[str]:
    ledgers = {"the disparity": data.step_one, "the models": data.modelling}
    if data.step_one == data.modelling:
        ledgers = {"the disparity and the models": data.step_one}
    unit = "people counted" if data.counts_people else "rows read"
    for use, ledger in ledgers.items():
        if ledger:
            used = count(ledger.used.total) if ledger.excluded else "all"
            yield f"Of the {count(ledger.read.total)} {unit}, {used} were used for {use}."
    if data.split:
        yield f"The models could read {counted(len(_in_use(data)), 'feature')}."
    yield from _put_back(data)
    yield "An appendix accounts for every row" + " and column" * bool(data.split) + "."


def _in_use(data: DataSummary) -> list[str]:
    return [quoted(feature.name) for feature in data.features if feature.status != "left_out"]


def _put_back(data: DataSummary) -> Iterator[str]:
    if put_back := [quoted(feature.name) for feature in data.features if feature.status == "put_back"]:
        yield (
            f"The user overruled a guard and put back {listed(put_back, most=len(put_back))}. Every figure "
            "about a trained model depends on that choice."
        )


def _matches(matches: NameMatches) -> Table:
    rows = {
        "Surname and ZIP code": matches.both,
        "Surname only": matches.surname_only,
        "ZIP code only": matches.zip_only,
        "Neither": matches.neither,
    }
    return Table(
        "matches",
        "Rows that the Census tables know",
        ("Matched by", "Rows", "Share"),
        [(label, count(number), percent(number / sum(rows.values()))) for label, number in rows.items()],
        f"The tables are those of {matches.vintage}. They hold the surnames of 100 people or more, and the "
        "ZIP codes that have residents. A row that only one of them knows is estimated from that one, and a "
        "row that neither knows is in no group.",
    )


def _counts(label: str, rows: RowCount) -> tuple[Cell, ...]:
    return label, *map(count, (rows.total, rows.protected, rows.reference, rows.other))


def _ledger(key: str, caption: str, ledger: Ledger) -> Table:
    excluded = [_counts(f"Excluded. {exclusion.reason}", exclusion.rows) for exclusion in ledger.excluded]
    return Table(
        key,
        caption,
        ("Rows", *_GROUPS),
        [_counts("Read", ledger.read), *excluded, _counts("Used", ledger.used)],
        "Rows read equal rows used plus rows excluded." if excluded else "No row was excluded.",
    )


def _features(data: DataSummary) -> Iterator[Block]:
    yield Heading("What the models could read")
    used = _in_use(data)
    yield f"The models could read {counted(len(used), 'feature')}: {listed(used, most=len(used))}."
    yield (
        "Guards leave out any feature that they find to give away the outcome, to copy the protected "
        "attribute or the contested model's output, or to identify a row, and any that is a calendar date "
        "or names a protected attribute. They cannot catch every such feature."
    )
    rows = [
        (
            feature.name,
            "Put back" if feature.status == "put_back" else f"Left out{' by a guard' * feature.guarded}",
            feature.reason or "",
        )
        for feature in data.features
        if feature.status != "used"
    ]
    if rows:
        yield Table("features", "Columns left out or put back", ("Column", "Treatment", "Reason"), rows)
