"""Uploads, the preview, and second files."""

import io
from io import BytesIO

import numpy as np
import xlsxwriter
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.support.tables import small_table


def upload(tab, field, name, content):
    tab.page.set_input_files(field, {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def test_a_refused_upload_keeps_the_name_and_makes_one_case(tab, api):
    tab.open("/", "Your cases")
    tab.fill(name="Tried twice")
    upload(tab, "#file", "empty.csv", b"")
    tab.page.get_by_role("button", name="Create the case").click()
    tab.refused("empty.csv is empty")
    upload(tab, "#file", "ragged.csv", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n10,11\n")
    tab.press("Create the case")
    tab.at("ragged.csv could not be read")
    tab.sees("4")
    assert [case["name"] for case in api.all("/cases")].count("Tried twice") == 1

    tab.fill(header_row="first")
    tab.tick("skip_ragged", "True")
    tab.press("Read it again")
    tab.refused("“Row of column names (0 if none)” is not a number")
    expect(tab.page.locator("[name=header_row]")).to_have_value("first")
    tab.fill(header_row="1")
    tab.press("Read it again")
    tab.at("Check how the table was read")


def test_hidden_rows_are_counted_and_uncalculated_formulas_are_asked_about(tab):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("A1:C1", "Spring examination")
        sheet.write_row("A2", ("race", "raw", "score"))
        for row in range(2, 30):
            sheet.write_row(row, 0, ("BW"[row % 2], row * 3, f"=B{row + 1}+5" if row % 4 else 70))
            sheet.set_row(row, options={"hidden": row > 19})
    tab.open("/", "Your cases")
    tab.fill(name="Formulas")
    upload(tab, "#file", "marks.xlsx", file.getvalue())
    tab.press("Create the case")
    tab.at("Check how the table was read")
    tab.sees("read like the others: 10 rows")
    tab.sees('Row 1: "Spring examination"')
    tab.sees("21 formulas that the workbook never calculated")
    tab.page.select_option("[name=uncalculated]", "blank")
    tab.press("Read it again")
    tab.at("Check how the table was read")
    expect(tab.page.get_by_text("that the workbook never calculated")).to_have_count(0)


def test_a_sheet_is_chosen_and_a_column_overruled(tab, api):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        for name, heads, rows in (("2023", ("zip", "pay"), 30), ("2024", ("branch", "pay"), 20)):
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, heads)
            for row in range(1, rows + 1):
                sheet.write_row(row, 0, (100 + row % 4, 1000 + 7.5 * row))
    case = api.new_case()
    tab.open(f"/cases/{case}", "A case")
    upload(tab, "#file", "pay.xlsx", file.getvalue())
    tab.press("Upload")
    expect(tab.page.locator("h1")).not_to_contain_text("Reading")
    sheet = tab.page.get_by_label("Sheet, or file in the zip")
    sheet.select_option("2024")
    tab.press("Read it again")
    tab.sees("has 20 rows")
    tab.choose("Read branch as", "category")
    tab.press("Apply the overrules")
    tab.at("Check how the table was read")
    expect(tab.page.get_by_label("Read branch as")).to_have_value("category")
    dataset = api.read(f"/datasets/{tab.page.url.rsplit('/', 1)[1]}")
    assert dataset["options"]["sheet"] == "2024"
    assert [column["kind"] for column in dataset["preview"]["columns"]] == ["category", "number"]
    assert tab.download("Download the original") == file.getvalue()


def test_scores_and_a_test_table_are_uploaded_without_losing_the_form(tab, api):
    columns = ("id", "group", "x1", "x2", "repaid")
    dataset = api.add_table(api.new_case(), small_table(600, columns=columns))
    scores = small_table(600, columns=("id", "score")) + small_table(
        300, seed=1, first_id=1001, columns=("id", "score")
    ).removeprefix(b"id,score\n")
    tab.open(f"/datasets/{dataset}/roles", "Say what the columns mean")
    tab.choose("Group column", "group")
    tab.tick("protected", "b")
    tab.tick("reference", "a")
    tab.choose("Outcome column", "repaid")
    tab.tick("favorable", "yes")
    tab.unfold("The scores are in a second file")
    with tab.page.expect_event("load"):
        upload(tab, "#scores-file", "scores.csv", scores)
    tab.choose("Score column", "score")
    with tab.page.expect_event("load"):
        upload(tab, "#test-file", "later.csv", small_table(300, seed=1, first_id=1001, columns=columns))
    tab.press("Continue")
    tab.refused("joined on an id")
    tab.choose("Id column", "id")
    tab.press("Continue")
    tab.at("Review before the start")
    tab.sees("900 rows matched and 0 did not")
    assert tab.rows(".ledger")[-1][:2] == ["of which for test", "300"]


def test_a_form_sent_before_its_script_has_run_loses_no_value(tab, finished):
    tab.page.route("**/roles.js", lambda route: route.fulfill(body="", content_type="text/javascript"))
    tab.page.goto(f"/analyses/{finished.analysis}/copy")
    tab.press("Continue")
    expect(tab.page.locator("h1")).to_have_text("Review before the start")
    tab.sees(finished.findings["data"]["statement"][0])


def test_free_writing_is_read_on_request_and_an_embedding_keeps_its_overrule(tab, api):
    random = np.random.default_rng(0)
    words = [f"word{letter}{other}" for letter in "abcdef" for other in "abcdef"]
    header, *rows = small_table(600).decode().splitlines()
    lines = [",".join([header, "essay", *(f"photo_{place}" for place in range(16))])]
    for row in rows:
        lines.append(
            ",".join([row, " ".join(random.choice(words, 14)), *map(str, random.random(16).round(3))])
        )
    dataset = api.add_table(api.new_case(), "\n".join(lines).encode())
    tab.page.goto(f"/datasets/{dataset}")
    tab.choose("Read photo_3 as", "embedding")
    tab.press("Apply the overrules")
    expect(tab.page.get_by_label("Read photo as")).to_have_value("embedding")
    tab.press("Continue")
    tab.choose("Group column", "group")
    assert "photo" not in tab.page.get_by_label("Group column").locator("option").all_text_contents()
    tab.tick("protected", "b")
    tab.tick("reference", "a")
    tab.choose("Outcome column", "repaid")
    tab.tick("favorable", "yes")
    expect(tab.page.get_by_label("How to read free writing")).to_have_count(0)
    tab.press("Continue")
    in_use = tab.page.get_by_label("Features in use")
    expect(in_use).to_contain_text("photo")
    expect(in_use).not_to_contain_text("essay")
    tab.press("Read as text essay")
    expect(in_use).to_contain_text("essay")


def test_the_browsers_back_button_loses_no_role(tab, finished):
    tab.page.goto(f"/datasets/{finished.dataset}/roles")
    tab.choose("Group column", "group")
    tab.tick("protected", "b")
    tab.tick("reference", "a")
    tab.choose("Score column", "score")
    tab.press("Continue")
    tab.sees("Review before the start")
    tab.page.go_back()
    expect(tab.page.locator("[name=protected][value=b]")).to_be_checked()
    expect(tab.page.get_by_label("Score column")).to_have_value("score")


def test_scores_on_another_sheet_are_joined_by_an_id_of_another_name(tab, api):
    book, file = Workbook(), BytesIO()
    people, scores = book.active, book.create_sheet("Scores")
    people.append(["id", "race"])
    scores.append(["Applicant No", "score"])
    for row in range(1, 61):
        people.append([f"{row:04}", "Black" if row <= 20 else "White"])
        scores.append([61 - row, 61 - row])
    book.save(file)
    table = api.add_table(api.new_case(), file.getvalue(), "both.xlsx")
    tab.page.goto(f"/datasets/{table}")
    tab.press("Add it as a table")
    tab.at("Check how the table was read")
    tab.press("Continue")
    assert tab.page.url.endswith(f"/datasets/{table}/roles")
    tab.choose("Group column", "race")
    tab.tick("protected", "Black")
    tab.tick("reference", "White")
    tab.unfold("The scores are in a second file")
    with tab.page.expect_navigation():
        tab.page.get_by_label("File of scores", exact=True).select_option(label="both.xlsx, Scores (60 rows)")
    tab.choose("Score column", "score")
    tab.fill(cutoff="16")
    tab.choose("Id column", "id")
    tab.choose("Its id column", "Applicant No")
    tab.press("Continue")
    tab.sees("5 of 20 rows")
    tab.sees("40 of 40 rows")
