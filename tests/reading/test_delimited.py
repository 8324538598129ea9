"""Text files as people really save them give the clean file's cells, or a message that names the cause."""

import csv
import hashlib
import unicodedata
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepthree.reading.files import read_table
from stepthree.reading.table import Table
from stepthree.records.errors import InputError
from tests.support.samples import HEADER, applicants, as_text, cells, changed, contents, read

CLEAN = applicants()
TEXT = as_text(CLEAN)
LINES = TEXT.splitlines(keepends=True)
EMPTY = [""] * len(HEADER)


def european(rows, thousands=""):
    for name in ("income", "score"):
        rows = changed(rows, name, lambda cell: f"{float(cell):_}".replace(".", ",").replace("_", thousands))
    return rows


def dated(pattern):
    return changed(CLEAN, "applied", lambda cell: date.fromisoformat(cell).strftime(pattern))


VARIANTS = {
    "clean": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "mixed line ends": TEXT.replace("\n", "\r\n", 7),
    "no final newline": TEXT.rstrip(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": as_text(CLEAN, delimiter="\t").encode("utf-16"),
    "cp1252": TEXT.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", TEXT),
    "semicolons": as_text(CLEAN, delimiter=";"),
    "tabs": as_text(CLEAN, delimiter="\t"),
    "pipes": as_text(CLEAN, delimiter="|"),
    "spaces": as_text(CLEAN, delimiter=" ", quoting=csv.QUOTE_ALL).replace('" "', '"   "'),
    "all quoted": as_text(CLEAN, quoting=csv.QUOTE_ALL),
    "space after the separator": as_text(CLEAN, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "sep line": "sep=;\n" + as_text(CLEAN, delimiter=";"),
    "code fence": f"```csv\n{TEXT}```\n",
    "title": f"Applicants, by date\n\n{TEXT}",
    "padded title": [["Applicants", *EMPTY[1:]], ["Exported:", "2024-01-05", *EMPTY[2:]], EMPTY, *CLEAN],
    "two header rows": [["Person"] * 3 + ["Application"] * 6, *CLEAN],
    "units row": [HEADER, ["", "", "years", "", "USD", "", "", "points", ""], *CLEAN[1:]],
    "rule under the header": [HEADER, ["-----"] * 9, *CLEAN[1:]],
    "repeated header": [*CLEAN[:20], [name.upper() for name in HEADER], *CLEAN[20:]],
    "empty lines": "".join([*LINES[:5], "\n", "   \n", *LINES[5:], "\n\n"]),
    "rows of separators": [*CLEAN[:9], EMPTY, *CLEAN[9:], EMPTY, EMPTY],
    "trailing separator": [[*row, ""] for row in CLEAN],
    "trailing separator below the header": [HEADER, *([*row, ""] for row in CLEAN[1:])],
    "total row": [*CLEAN, ["Total", "", "1650", "", "1934567.5", "", "", "", ""]],
    "footnote": f"{TEXT}\n(40 rows affected)\n",
    "padded names": [[f" {name} " for name in HEADER], *CLEAN[1:]],
    "repeated column": [[*row, row[2]] for row in CLEAN],
    "stray case": changed(CLEAN, "race", str.upper, only=1),
    "stray spaces": changed(CLEAN, "race", lambda cell: f"\xa0{cell}  ", only=2),
    "stray full stop": changed(CLEAN, "hired", lambda cell: f"{cell}.", only=2),
    "full-width digits": changed(CLEAN, "age", lambda cell: "".join(chr(ord(c) + 0xFEE0) for c in cell), 3),
    "whole numbers with a point": changed(CLEAN, "age", lambda cell: f"{cell}.0"),
    "exponents": changed(CLEAN, "income", lambda cell: f"{float(cell):.6E}"),
    "dollars": changed(CLEAN, "income", lambda cell: f"${float(cell):,.2f}"),
    "percent signs": changed(CLEAN, "age", lambda cell: f"{cell} %"),
    "decimal commas": as_text(european(CLEAN), delimiter=";"),
    "decimal commas in quotes": european(CLEAN),
    "thousands points": as_text(european(CLEAN, "."), delimiter=";"),
    "thousands spaces": as_text(european(CLEAN, "\u202f"), delimiter=";"),
    "zip as a formula": changed(CLEAN, "zip", lambda cell: f'="{cell}"'),
    "blanks spelled NA": [
        [cell or ("NA" if place == 4 else "#N/A") for place, cell in enumerate(row)] for row in CLEAN
    ],
    **{f"dates {form}": dated(form) for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d%b%Y")},
    **{f"dates {form}": dated(form) for form in ("%B %d, %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM")},
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_cells(tmp_path, variant):
    table = read(tmp_path, VARIANTS[variant])
    assert contents(table) == CLEAN
    kinds = "identifier category number date number category category number category"
    assert [column.kind for column in table.preview.columns] == kinds.split()


def test_whatever_is_skipped_is_noted_and_quoted_in_the_preview_alone(tmp_path):
    rows = [["Hiring report"], *CLEAN[:9], HEADER, *CLEAN[9:], ["Total", *EMPTY[2:], "17"]]
    preview = read(tmp_path, rows).preview
    assert preview.source.notes[2:] == (
        "Skipped as a title or a further header: line 1.",
        "Skipped as repeats of the header: 1 row.",
        "Skipped as totals or notes below the table: 1 row.",
    )
    assert preview.skipped == ('Line 1: "Hiring report"', 'Below the table: "Total 17"')


@pytest.mark.parametrize("above", ["", "|1x3 a remark\n"])
def test_columns_with_no_header_are_numbered(tmp_path, above):
    assert contents(read(tmp_path, above + as_text(CLEAN[1:]))) == [list("123456789"), *CLEAN[1:]]


def test_a_sparse_first_row_is_data_where_there_is_no_header(tmp_path):
    rows = [["999", "White", *EMPTY[2:]], *CLEAN[1:]]
    assert contents(read(tmp_path, rows))[1:] == rows


@pytest.mark.parametrize("first", [["A", "Exempt"], ["Zed", "NA"], ["A", "7"], ["Zed", "Exempt"]])
def test_an_odd_first_row_is_not_taken_for_a_second_header(tmp_path, first):
    assert read(tmp_path, [["group", "rate"], first, *[["A", "1.5"], ["B", "2.5"]] * 5]).rows == 11


def test_a_table_of_words_alone_keeps_its_header_or_lack_of_one(tmp_path):
    rows = [["Black", "yes"], ["White", "no"], ["White", "yes"]] * 4
    assert contents(read(tmp_path, [["race", "hired"], *rows])) == [["race", "hired"], *rows]
    assert contents(read(tmp_path, rows)) == [["1", "2"], *rows]


@pytest.mark.parametrize("word", ["−6°", "Ñ", "山田", "½ €"])
def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path, word):
    assert cells(read(tmp_path, f"a,b\n{word},1\nx,2\n"), "a") == [word, "x"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rows", [1, 300_000])
def test_the_whole_file_decides_its_encoding(tmp_path, encoding, rows):
    content = ("é,b\n" * (rows == 1) or "a,b\n") + "x,1\n" * rows + "Muñoz,2\n"
    assert contents(read(tmp_path, content.encode(encoding)))[-1] == ["Muñoz", "2"]


def test_years_may_be_column_names(tmp_path):
    assert read(tmp_path, "race,2020,2021\n" + "Black,1,5\nWhite,0,4\n" * 9).names == ["race", "2020", "2021"]


def test_a_very_long_cell_is_read(tmp_path):
    assert read(tmp_path, f"a,b\n1,{'x' * 2_000_000}\n2,y\n").rows == 2


def test_the_user_overrules_the_layout(tmp_path):
    text = "Отчёт\n2020~2021\nда~1\nнет~2\n".encode("cp1251")
    table = read(tmp_path, text, separator="~", encoding="cp1251", header_row=2)
    assert contents(table) == [["2020", "2021"], ["да", "1"], ["нет", "2"]]
    assert read(tmp_path, CLEAN, header_row=0).rows == len(CLEAN)


def test_differing_columns_of_one_name_are_not_confused(tmp_path):
    table = read(tmp_path, "score,score,^g.*$,*\n1,2,a,c\n3,4,b,d\n")
    assert contents(table)[:2] == [["score (1)", "score (2)", "^g.*$", "*"], ["1", "2", "a", "c"]]
    with pytest.raises(InputError, match=r'Did you mean "score \('):
        table.column("score")


def test_a_column_is_found_whatever_its_case_and_spaces(tmp_path):
    assert read(tmp_path, CLEAN).column(" Applicant ID").name == "applicant_id"


def test_a_quotation_mark_inside_a_cell_swallows_no_rows(tmp_path):
    table = read(tmp_path, "name,height,n\nAl,5'10\",1\nBo,6'1\",2\nCy,5'2\",3\n")
    assert cells(table, "height") == ["5'10\"", "6'1\"", "5'2\""]


def test_cells_far_below_the_sampled_rows_are_not_lost(tmp_path):
    rows = [
        ["rate", "zip", "fee"],
        *([f"{row}.5", str(10000 + row), "NA" if row % 9 else "1.5"] for row in range(900)),
    ]
    table = read(tmp_path, [*rows, ["Exempt", "02134", "2.5"]])
    assert [cells(table, name)[-2:] for name in table.names] == [
        ["899.5", "Exempt"],
        ["10899", "02134"],
        [None, "2.5"],
    ]


@pytest.mark.parametrize("line", [2, 17, 41])
@pytest.mark.parametrize("change", [lambda row: row[:-2], lambda row: [*row, "x"], lambda row: row[:1]])
def test_a_ragged_row_is_reported_with_its_line(tmp_path, line, change):
    rows = [change(row) if number == line else row for number, row in enumerate(CLEAN, start=1)]
    with pytest.raises(InputError, match=f"Line {line} has .* where the table has 9"):
        read(tmp_path, rows)
    table = read(tmp_path, rows, skip_ragged=True)
    assert table.preview.source.ragged_rows == (line - 1,)
    assert contents(table) == [EMPTY if number == line else row for number, row in enumerate(CLEAN, start=1)]


def test_line_numbers_count_titles_empty_lines_and_line_breaks_in_cells(tmp_path):
    with pytest.raises(InputError, match="Line 8 has 2 cells"):
        read(tmp_path, 'My title\na,b,c\n1,"two\nlines, too",3\n\n4,x,6\n7,y,9\n1,2\n3,x,5\n6,y,\n')


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (LINES[0], {}, "no rows"),
        (TEXT.replace("Reno", '"Reno', 1), {}, r"line \d+ has a quotation mark"),
        (as_text([HEADER[1:], *CLEAN[1:]]), {}, "has 8 names, but most rows have 9"),
        (TEXT.encode("cp1252"), {"encoding": "utf-8"}, "Line 2 is not valid utf-8"),
        (TEXT, {"encoding": "klingon"}, "no encoding"),
        (TEXT, {"encoding": "zlib"}, "no encoding"),
        (TEXT, {"separator": "||"}, "one character"),
        (TEXT, {"header_row": 99}, "line 99"),
        (TEXT, {"header_row": -1}, "line -1"),
        (TEXT, {"sheet": "A"}, "no sheets"),
        (TEXT, {"kinds": {"agee": "number"}}, 'Did you mean "age"'),
        (TEXT.encode("utf-16-le"), {}, "utf-16-le"),
        (as_text([*CLEAN, *(row[::-1] for row in CLEAN)]), {}, "in another order"),
        (b"%PDF-1.7", {}, "a PDF"),
        ('[{"a": 1}]', {}, "JSON"),
        (bytes(range(256)) * 9, {}, "not text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_gets_its_cause(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*nowhere\.csv"):
        read_table(tmp_path / "nowhere.csv")


def test_the_original_is_untouched_and_a_saved_table_loads_the_same(tmp_path):
    original = TEXT.encode("utf-16")
    (path := tmp_path / "[a]*").write_bytes(original)
    table = read_table(path, name="Applicants.csv")
    table.save(tmp_path / "saved[1]")
    loaded = Table.load(tmp_path / "saved[1]")
    assert path.read_bytes() == original
    assert (loaded.preview, contents(loaded)) == (table.preview, CLEAN)
    source = loaded.preview.source
    assert (source.name, source.sha256) == ("Applicants.csv", hashlib.sha256(original).hexdigest())


@given(
    st.lists(st.tuples(st.text('ab,;"|\n\t é', max_size=6), st.booleans()), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator, ending):
    body = [[str(place), f"<{text}>", "1" if filled else ""] for place, (text, filled) in enumerate(rows)]
    text = as_text([["n", "text", "last"], *body], delimiter=separator, lineterminator=ending)
    table = read(tmp_path_factory.mktemp("csv"), text, kinds={"text": "text"})
    assert contents(table)[1:] == [[n, " ".join(text.split()), last] for n, text, last in body]


@given(
    st.lists(st.sampled_from([*'ab1.,,;"\n\n\r\t -%$é\0', "NA", "Total", "1/2/03", "\ufeff"]), max_size=40)
)
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, pieces):
    try:
        table = read(tmp_path_factory.mktemp("any"), "".join(pieces))
    except InputError:
        return
    assert table.names
    assert {len(cells(table, name)) for name in table.names} == {table.rows}
