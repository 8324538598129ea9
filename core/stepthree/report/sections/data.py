"""The files, their hashes, and what became of every row and column."""

from collections.abc import Iterator

from stepthree.records.data import DataSummary, Ledger, NameMatches, RowCount
from stepthree.records.reading import Source
from stepthree.records.wording import counted, listed, quoted
from stepthree.report.blocks import Block, Bullets, Cell, Heading, Table
from stepthree.report.numbers import count, percent

_GROUPS = ("All", "Protected", "Reference", "Neither")


def sources(data: DataSummary) -> dict[str, Source]:
    given = {"Table": data.table, "Test table": data.test_table, "Scores": data.score_table}
    return {role: source for role, source in given.items() if source}


def the_data(data: DataSummary, *, simulated: bool) -> Iterator[Block]:
    if simulated:
        yield "These data are simulated. No row stands for a real person."
    files = sources(data)
    yield Table(
        "files",
        "The files that were read",
        ("Role", "File", "Rows", "SHA-256 hash"),
        [(role, file.name, count(file.rows), file.sha256) for role, file in files.items()],
        " ".join(f"{file.name}: {' '.join(file.notes)}" for file in files.values() if file.notes),
    )
    yield "The columns were given these roles:"
    yield Bullets(data.statement)
    if matches := data.matches:
        yield _matches(matches)
    if data.step_one or data.modelling:
        yield Heading("Every row accounted for")
        if data.counts_people:
            yield "The file holds counts. From here on each person who is counted is one row."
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
    used = [quoted(feature.name) for feature in data.features if feature.status != "left_out"]
    yield f"The models could read {counted(len(used), 'feature')}: {listed(used, most=len(used))}."
    yield (
        "Guards leave out any feature that they find to give away the outcome, to copy the protected "
        "attribute or the contested model's output, or to identify a row, and any that is a calendar date "
        "or names a protected attribute. They cannot catch every such feature."
    )
    if put_back := [quoted(feature.name) for feature in data.features if feature.status == "put_back"]:
        yield (
            f"The user overruled a guard and put back {listed(put_back, most=len(put_back))}. Every figure "
            "about a trained model depends on that choice."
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
