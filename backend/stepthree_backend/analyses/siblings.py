"""The other analyses of a case, which each report must disclose, on whichever table they ran."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import METHOD
from stepthree.report.disclosure import declaration
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.records import InputTable


def other_analyses(db: Session, analysis: Analysis) -> list[OtherAnalysis]:
    others = select(Analysis).where(Analysis.case_id == analysis.case_id, Analysis.id != analysis.id)
    others = others.options(undefer(Analysis.settings), undefer(Analysis.inputs)).order_by(Analysis.number)
    return [
        OtherAnalysis(
            name=other.name,
            state="waiting" if other.state == "queued" else other.state,
            started=other.created_at.date(),
            table=_main_table(other.inputs.table, analysis.inputs.table),
            declared="; ".join(_declared(other)),
            finding=other.finding,
            qualified=other.qualified,
        )
        for other in db.scalars(others)
    ]


def _main_table(theirs: InputTable, own: InputTable) -> str:
    """An edited copy often keeps its name, so the hash tells the files apart."""
    return _described(theirs, "the same file" if theirs.sha256 == own.sha256 else "another file")


def _declared(other: Analysis) -> Iterator[str]:
    if other.method != METHOD:
        yield f"by the earlier method {other.method}"
    yield declaration(other.settings)
    for label, table in (("test table", other.inputs.test), ("scores table", other.inputs.scores)):
        if table:
            yield f"{label} {_described(table)}"


def _described(table: InputTable, *facts: str) -> str:
    options = table.options.model_dump(exclude_defaults=True)
    kinds = [f"{column} as {kind}" for column, kind in options.pop("kinds", {}).items()]
    read = [f"{name.replace('_', ' ')} {value}" for name, value in options.items()] + kinds
    return f"{table.name} ({', '.join([*facts, f'SHA-256 {table.sha256[:8]}…', *read])})"
