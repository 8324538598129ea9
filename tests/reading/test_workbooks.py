"""A sheet is read as its author saw it."""

import io
import json
import zipfile
from datetime import timedelta
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import xlwt

from stepthree.reading.files import read_table
from stepthree.records.errors import InputError
from tests.reading.test_formats import zipped
from tests.support.samples import cells, contents, read

SAVED = Path(__file__).with_name("saved")
GROUPS = ["--group", "race", "--protected", "Black", "--reference", "White"]


def xlsx(fill):
    """`fill` writes through xlsxwriter."""
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        fill(book, book.add_worksheet("Data"))
    return buffer.getvalue()


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def selected(run):
    """Selected and rows, of the protected group and of the reference group."""
    assert run.returncode == 0, run.stderr
    first = json.loads(run.stdout)["disparity"]
    return [(first[side]["selected"], first[side]["rows"]) for side in ("protected", "reference")]


@pytest.mark.parametrize(
    ("name", "roles", "counts"),
    [
        ("merged_cells.xlsx", "--decision approved --selected yes", [(30, 78), (126, 222)]),
        ("run_times.xlsx", "--score run --lower-is-favorable --cutoff 14:00", [(98, 200), (89, 200)]),
        ("cell_errors.csv", "--decision hired --selected yes", [(77, 160), (105, 200)]),
    ],
)
def test_tables_whose_answers_are_known(cases, stepthree, name, roles, counts):
    assert selected(stepthree("disparity", cases / name, *GROUPS, *roles.split())) == counts


@pytest.mark.parametrize("roles", ["--score score --cutoff 70", "--decision score --selected >=70"])
def test_uncalculated_formulas_are_asked_about(cases, stepthree, roles):
    command = ("disparity", cases / "uncalculated.xlsx", *GROUPS, *roles.split())
    asked = stepthree(*command)
    assert asked.returncode == 2
    assert "formulas that the workbook never calculated" in asked.stderr
    assert "--uncalculated" in asked.stderr
    assert selected(stepthree(*command, "--uncalculated", "stored"))[0] == (67, 200)
    assert selected(stepthree(*command, "--uncalculated", "blank"))[0][1] < 200


def test_a_filter_hides_no_row(cases, stepthree):
    shown = stepthree("preview", cases / "filtered.xlsx").stdout
    assert "400 rows" in shown
    assert "Hidden in the workbook, and read like the others: 200 rows." in shown


BLOCKS = {
    (0, 0, 1, 4): "Results of the spring examination",
    (1, 2, 1, 1): "race",
    (1, 2, 2, 2): "name",
    (1, 1, 3, 4): "marks",
    (3, 5, 1, 1): "Black",
    (6, 9, 1, 1): "White",
    (4, 4, 3, 4): "absent",
    (8, 9, 2, 2): "Flo",
    (8, 9, 3, 3): 66,
    (8, 9, 4, 4): 76,
    (10, 10, 1, 4): "Checked by the examiner",
}
SINGLE = {
    2: [None, "oral", "written"],
    3: ["Al", 61, 71],
    4: ["Bo"],
    5: ["Cy", 63, 73],
    6: ["Di", 64, 74],
    7: ["Ed", 65, 75],
}
UNMERGED = """race name oral written
Black Al 61 71
Black Bo absent absent
Black Cy 63 73
White Di 64 74
White Ed 65 75
White Flo 66 76"""


def merged_xlsx():
    def fill(book, sheet):
        for row, values in SINGLE.items():
            sheet.write_row(row, 2, values)
        for (top, bottom, left, right), value in BLOCKS.items():
            sheet.merge_range(top, left, bottom, right, value)
        sheet.set_row(5, options={"hidden": True})
        sheet.set_column(3, 4, options={"hidden": True})
        book.add_worksheet("Old").hide()

    return xlsx(fill)


def merged_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data", cell_overwrite_ok=True)
    for row, values in SINGLE.items():
        for place, value in enumerate(values, start=2):
            sheet.write(row, place, value)
    for block, value in BLOCKS.items():
        sheet.write_merge(*block, value)
    sheet.row(5).hidden = sheet.col(3).hidden = sheet.col(4).hidden = True
    book.add_sheet("Old").visibility = 1
    return saved(book)


def merged_ods():
    """What `merged_xlsx` gives, after LibreOffice 7.4 saved it in its own format."""
    return (SAVED / "merged.ods").read_bytes()


@pytest.mark.parametrize("header_row", [None, 3])
@pytest.mark.parametrize("write", [merged_xlsx, merged_xls, merged_ods])
def test_merged_and_hidden_cells(tmp_path, write, header_row):
    table = read(tmp_path, write(), header_row=header_row)
    assert contents(table) == [line.split() for line in UNMERGED.splitlines()]
    notes = " ".join(table.preview.source.notes)
    for counted in (
        "like the others: 1 row.",
        'like the others: 2 columns, "oral" and "written"',
        '1 hidden sheet: "Old"',
    ):
        assert counted in notes


def test_formulas_with_no_stored_value_keep_their_column_from_any_role(tmp_path):
    book = openpyxl.Workbook()
    for row in [["n", "hired"], [1, "yes"], [2, '=IF(A3>1,"yes","no")'], [3, "no"]]:
        book.active.append(row)
    column = read(tmp_path, saved(book)).column("hired")
    with pytest.raises(InputError, match="1 formula that the workbook never calculated"):
        column.require_calculated()


def test_calculated_formulas_and_an_uncalculated_total_raise_no_question(tmp_path):
    def fill(_, sheet):
        sheet.write_row(0, 0, ["race", "raw", "bonus"])
        for row in range(1, 7):
            sheet.write_row(row, 0, ["BW"[row % 2], row])
            sheet.write_formula(row, 2, f"=B{row + 1}-1", None, row - 1)
        sheet.write_row(7, 0, ["Total", "=SUM(B2:B7)"])

    table = read(tmp_path, xlsx(fill))
    assert cells(table, "bonus") == list("012345")
    assert [column.doubt for column in table.preview.columns] == [None] * 3


CODES = ["#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#BUSY!", "#GETTING_DATA", "#N/A", "#NAME?", "#DIV/0!"]


@pytest.mark.parametrize("code", [*CODES, "Err:502", "#WERT!", "#¡VALOR!", "#NV", "#####"])
def test_an_error_in_a_csv_is_blank(tmp_path, code):
    table = read(tmp_path, f"hired,score,unit\nyes,1.5,#1\n{code},{code},#2b\nno,2,#1\n")
    assert contents(table)[1:3] == [["yes", "1.5", "#1"], ["", "", "#2b"]]


@pytest.mark.parametrize("code", CODES)
def test_an_error_in_a_workbook_is_blank(tmp_path, code):
    def fill(_, sheet):
        sheet.write_column("A1", ["n", 1, 2, 3])
        sheet.write_column("B1", ["hired", "yes", None, "no"])
        sheet.write_formula("B3", "=X1", None, "#REF!")

    with zipfile.ZipFile(io.BytesIO(xlsx(fill))) as book:
        parts = {name: book.read(name).replace(b"#REF!", code.encode()) for name in book.namelist()}
    assert cells(read(tmp_path, zipped(parts)), "hired") == ["yes", None, "no"]


SPANS = [timedelta(minutes=14), timedelta(minutes=9, seconds=30.5), timedelta(hours=1900, minutes=5)]


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize(
    ("shown", "spans", "text", "numbers"),
    [
        ("mm:ss.0", SPANS[:2], ["14:00", "9:30.5"], ["840", "570.5"]),
        ("h:mm:ss", SPANS[:2], ["0:14:00", "0:09:30.5"], ["840", "570.5"]),
        ("[h]:mm", SPANS[::2], ["0:14", "1900:05"], ["14", "114005"]),
    ],
)
def test_a_duration_is_the_same_number_in_a_workbook_and_in_its_csv(
    tmp_path, old, shown, spans, text, numbers
):
    days = [span / timedelta(days=1) for span in spans]
    if old:
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for row, value in enumerate(["run", *days]):
            sheet.write(row, 1, value, xlwt.easyxf("", shown))
        content = saved(book)
    else:
        content = xlsx(
            lambda book, sheet: sheet.write_column(
                "B1", ["run", *days], book.add_format({"num_format": shown})
            )
        )
    assert cells(read(tmp_path, content), "run") == numbers
    assert cells(read(tmp_path, "\n".join(["run", *text])), "run") == numbers
    assert read(tmp_path, content, kinds={"run": "date"}).column("run").profile.kind == "date"


def test_durations_in_a_workbook_of_libreoffice():
    """Minutes and seconds beside hours and minutes, as in the test above."""
    assert contents(read_table(SAVED / "durations.ods"))[1:] == [["840", "14"], ["570.5", "114005"]]
