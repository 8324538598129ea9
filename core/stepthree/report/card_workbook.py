"""The points card as a workbook whose formulas decide for any rows that are pasted into it.

A formula refers to cells only, so no word of the user's is ever part of one.
"""

import datetime
import io
from collections.abc import Sequence

import xlsxwriter  # type: ignore[import-untyped, unused-ignore]
from xlsxwriter.utility import xl_col_to_name  # type: ignore[import-untyped, unused-ignore]

from stepthree.records.card import CERTAINTY, POINTS_PER_LOG_ODDS, Condition, PrintedCard
from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.report.headline import legends
from stepthree.report.relabelling import labelled
from stepthree.report.sections.card import best_card, how_to_use, standing

ROWS = 200
_HELP = (
    "Paste people under the headings of the sheet Rows, and copy its formulas down if there are more than "
    f"{ROWS}. Leave a blank empty, and enter 12% as 12. Points, values and cutoffs below can be changed."
)
_FIRST_VALUE = 3


def card_workbook(findings: Findings, filing: Filing = NO_FILING) -> bytes | None:
    """None if the search made no card."""
    if (found := best_card(findings)) is None:
        return None
    _, printed = found
    # The user's labels are left off, since rows are pasted in under the file's own names.
    named, _ = best_card(labelled(findings, NO_FILING)) or found
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime.datetime.combine(filing.created, datetime.time())})
        notices = legends(findings, filing)
        card = _CardSheet(
            workbook, printed, [*notices, standing(findings, named), how_to_use(printed), _HELP]
        )
        _rows_sheet(workbook, card)
    return file.getvalue()


class _CardSheet:
    """Writes the card, and gives the formulas that read it."""

    def __init__(self, workbook: xlsxwriter.Workbook, printed: PrintedCard, notes: Sequence[str]) -> None:
        self.printed, self._sheet, self._row = printed, workbook.add_worksheet("Card"), 0
        bold, wrapped = (
            workbook.add_format({"bold": True}),
            workbook.add_format({"text_wrap": True, "valign": "top"}),
        )
        self._sheet.set_column(0, 1, 40, wrapped)
        self._sheet.set_column(2, 14, 16)
        self._put(["Points card"], bold)
        for note in notes:
            self._sheet.merge_range(self._row, 0, self._row, 3, "", wrapped)
            self._sheet.set_row(self._row, 15 * (1 + len(note) // 105))
            self._put([note], wrapped)
        self._row += 1
        self._put(["Feature", "If it", "Points", "Values"], bold)
        self._lines = [
            self._put([line.condition.feature, line.condition.phrase, line.points, *_values(line.condition)])
            for line in printed.card.lines
        ]
        self._cutoff = self._put(["Cutoff", "selected if the total is above", printed.cutoff])
        self._pools = [self._put(["Cutoff in the pool", *pair]) for pair in printed.pool_cutoffs.items()]
        self._missing = {
            column: self._among(self._put([column, "counts as blank if it is", "", *codes]), len(codes))
            for column, codes in printed.missing.items()
        }

    def _put(self, cells: Sequence[str | float], style: object = None) -> int:
        """The row's number."""
        for column, cell in enumerate(cells):
            write = self._sheet.write_string if isinstance(cell, str) else self._sheet.write_number
            write(self._row, column, cell, style)
        self._row += 1
        return self._row

    @staticmethod
    def _among(row: int, count: int) -> str:
        last = xl_col_to_name(_FIRST_VALUE + count - 1)
        return f'SUMPRODUCT(--(LOWER(Card!$D${row}:${last}${row})=LOWER(TRIM({{0}}&""))))>0'

    def _is_missing(self, column: str, cell: str) -> str:
        return self._missing.get(column, "FALSE()").format(cell)

    def number(self, column: str, cell: str, then: str, otherwise: str) -> str:
        """`then` has {0} for the cell's number."""
        value = f'VALUE(TRIM({cell}&""))'
        is_number = f"AND(ISNUMBER({value}),NOT({self._is_missing(column, cell)}))"
        return f"IF({is_number},{then.format(value)},{otherwise})"

    def points(self, place: int, cell: str) -> str:
        condition, row = self.printed.card.lines[place].condition, self._lines[place]
        if condition.words:
            holds = self._among(row, len(_values(condition))).format(cell)
        elif condition.at_least is None and condition.equals is None:
            holds = f'OR(TRIM({cell}&"")="",{self._is_missing(condition.feature, cell)})'
        else:
            test = f"{{0}}{'=' if condition.at_least is None else '>='}Card!$D${row}"
            holds = self.number(condition.feature, cell, test, f"{condition.without_number}()".upper())
        return f"IF({holds},Card!$C${row},0)"

    def cutoff(self, cells: Sequence[str]) -> str:
        if not self._pools:
            return f"Card!$C${self._cutoff}"
        names, cutoffs = (f"Card!${column}${self._pools[0]}:${column}${self._pools[-1]}" for column in "BC")
        pool = '&" × "&'.join(f'TRIM({cell}&"")' for cell in cells)
        match = f"--(LOWER({names})=LOWER({pool}))"
        return f"IF(SUMPRODUCT({match})>0,SUMPRODUCT({match},{cutoffs}),Card!$C${self._cutoff})"


def _values(condition: Condition) -> list[str | float]:
    """A spreadsheet drops the zeros that lead a code, so a code is listed without them too."""
    bare = [word.lstrip("0") or "0" for word in condition.words if word.isdigit()]
    numbers = [number for number in (condition.at_least, condition.equals) if number is not None]
    return [*numbers, *dict.fromkeys([*condition.words, *bare])]


def _start(printed: PrintedCard) -> str:
    if printed.card.least_score is None:
        return "-{0}" if printed.lower_is_favorable else "{0}"
    chance = f"MEDIAN({CERTAINTY:f},{'1-' * printed.lower_is_favorable}{{0}},{1 - CERTAINTY:f})"
    return f"{POINTS_PER_LOG_ODDS}*LN({chance}/(1-{chance}))"


def _rows_sheet(workbook: xlsxwriter.Workbook, card: _CardSheet) -> None:
    printed, sheet = card.printed, workbook.add_worksheet("Rows")
    pools = printed.pool if printed.pool_cutoffs else ()
    features = [line.condition.feature for line in printed.card.lines]
    inputs = list(dict.fromkeys([*filter(None, [printed.score]), *features, *pools]))
    computed = ["Start", *(f"Line {place + 1}" for place in range(len(features))), "Total", "Selected"]
    shaded = workbook.add_format({"bg_color": "#eef1f5"})
    for column, heading in enumerate([*inputs, *computed]):
        sheet.write_string(0, column, heading, workbook.add_format({"bold": True, "bottom": 1}))
    sheet.set_column(0, len(inputs) - 1, 18)
    sheet.freeze_panes(1, 0)
    first, last, total = (
        xl_col_to_name(len(inputs) + step) for step in (0, len(features), len(features) + 1)
    )
    for row in range(2, ROWS + 2):
        cell = {name: f"{xl_col_to_name(place)}{row}" for place, name in enumerate(inputs)}
        start = f'IF(COUNTA(A{row}:{cell[inputs[-1]]})>0,0,"")'
        if printed.score is not None:
            start = card.number(printed.score, cell[printed.score], _start(printed), '""')
        formulas = [
            *(card.points(place, cell[name]) for place, name in enumerate(features)),
            f"SUM({first}{row}:{last}{row})",
            f'IF({total}{row}>{card.cutoff([cell[name] for name in pools])},"yes","no")',
        ]
        guarded = [start, *(f'IF(ISNUMBER({first}{row}),{formula},"")' for formula in formulas)]
        for column, formula in enumerate(guarded, len(inputs)):
            sheet.write_formula(row - 1, column, f"={formula}", shaded, "")
