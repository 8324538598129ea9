import hashlib
import io
import re
import socket
from pathlib import Path

import psutil
import pytest
from openpyxl import Workbook

from tests.support.api import ok
from tests.support.server import Server, wait_for
from tests.support.tables import STEP_ONE, small_table
from tests.support.uploads import FORM_END, FORM_START, FORM_TYPE, begin_upload


def test_the_original_is_kept_byte_for_byte(api):
    content = "\ufeffid,nom\r\n007,Zoé\r\n008,--edge\r\n".encode()
    dataset = api.when_read(api.upload(api.new_case(), content, "données (final).csv"))
    assert (dataset["name"], dataset["size"]) == ("données (final).csv", len(content))
    assert dataset["sha256"] == dataset["preview"]["source"]["sha256"] == hashlib.sha256(content).hexdigest()
    assert [column["name"] for column in dataset["preview"]["columns"]] == ["id", "nom"]
    assert api.get(f"/datasets/{dataset['id']}/original").content == content


def test_an_upload_survives_any_division_into_chunks(api):
    content = small_table(20) + b"\r\n--edg\r\n--edgy"
    body = FORM_START + content + FORM_END
    pieces = (body[start : start + 7] for start in range(0, len(body), 7))
    dataset = ok(api.post(f"/cases/{api.new_case()}/datasets", content=pieces, headers=FORM_TYPE))
    assert api.get(f"/datasets/{dataset['id']}/original").content == content


def test_a_failed_reading_says_why_and_loses_nothing(api):
    case = api.new_case()
    dataset = api.add_table(case, small_table(50))
    ok(api.put(f"/datasets/{dataset}/options", json={"encoding": "klingon"}))
    failed = api.when_read(dataset)
    assert (failed["state"], failed["preview"]) == ("failed", None)
    assert "klingon" in failed["error"]
    refusal = api.post(f"/cases/{case}/check", json={"dataset_id": dataset, "settings": STEP_ONE})
    assert (refusal.status_code, failed["error"] in refusal.json()["detail"]) == (409, True)

    ok(api.put(f"/datasets/{dataset}/options", json={"kinds": {"x1": "text"}}))
    kinds = {column["name"]: column["kind"] for column in api.when_read(dataset)["preview"]["columns"]}
    assert (kinds["x1"], kinds["x2"]) == ("text", "number")


def test_the_scores_may_be_on_another_sheet_of_the_same_upload(api):
    book, saved = Workbook(), io.BytesIO()
    for sheet, columns in (
        (book.active, ("id", "group", "x1")),
        (book.create_sheet("Scores"), ("id", "score")),
    ):
        for line in small_table(200, columns=columns).decode().splitlines():
            sheet.append(line.split(","))
    book.save(saved)
    case = api.new_case()
    main = api.upload(case, saved.getvalue(), "book.xlsx")
    ok(api.put(f"/datasets/{main}/options", json={"sheet": book.active.title}))
    scores = ok(api.post(f"/datasets/{main}/copies", json={"sheet": "Scores"}))["id"]
    assert [api.when_read(each)["sheet"] for each in (main, scores)] == [book.active.title, "Scores"]

    joined = {"dataset_id": main, "scores_dataset_id": scores}
    whole = {"dataset_id": api.add_table(case, small_table(200))}
    first, second = (
        ok(api.post(f"/cases/{case}/check", json=each | {"settings": STEP_ONE})) for each in (joined, whole)
    )
    assert first["step_one"]["disparity"] == second["step_one"]["disparity"]


def test_a_declared_size_past_the_limit_is_refused_before_the_body_is_sent(api):
    with begin_upload(api, api.new_case(), length=10**12) as connection:
        assert connection.recv(1024).startswith(b"HTTP/1.1 413")


def test_an_undeclared_size_is_refused_at_the_limit(server, api):
    case, limit = api.new_case(), server.settings["max_upload_bytes"]
    refusal = api.post(
        f"/cases/{case}/datasets", content=iter([FORM_START, b"x" * (limit + 1), FORM_END]), headers=FORM_TYPE
    )
    assert refusal.status_code == 413
    assert "limit of 3 MB" in refusal.json()["detail"]
    assert api.all(f"/cases/{case}/datasets") == list(server.data.glob(f"incoming/{case}*")) == []


def test_the_server_takes_a_file_larger_than_its_memory_and_leaves_reading_it_to_a_worker(tmp_path):
    with Server(tmp_path / "data", workers=0) as server:
        api, pid = server.admin(), server.process.pid
        case, block = api.new_case(), b"1234,5678\n" * 10**5
        held = 1024 * int(re.search(r"VmData:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        psutil.Process(pid).rlimit(psutil.RLIMIT_DATA, (held + 100 * len(block),) * 2)
        body = iter([FORM_START, *[block] * 200, FORM_END])
        dataset = ok(api.post(f"/cases/{case}/datasets", content=body, headers=FORM_TYPE))
        assert (dataset["size"], api.read(f"/datasets/{dataset['id']}")["state"]) == (2 * 10**8, "reading")
        ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))


def test_an_upload_streams_to_disk_and_leaves_nothing_if_abandoned(server, api):
    case = api.new_case()
    with begin_upload(api, case, length=2 * 10**6) as connection:
        connection.sendall(FORM_START + b"x" * 10**6)
        wait_for(lambda: any(path.stat().st_size > 10**5 for path in server.data.glob(f"incoming/{case}*/*")))
        connection.shutdown(socket.SHUT_RDWR)
    wait_for(lambda: not list(server.data.glob(f"incoming/{case}*")), "the partial file to go")
    assert api.all(f"/cases/{case}/datasets") == []


@pytest.mark.parametrize(
    ("request_options", "message"),
    [
        ({"content": FORM_START + b"a,b\n1,2\n", "headers": FORM_TYPE}, "stopped before its end"),
        ({"content": b"--edge\r\nno header\r\n\r\n", "headers": FORM_TYPE}, "malformed"),
        ({"content": b"a,b\n1,2\n"}, "multipart/form-data"),
        ({"files": {"file": ("empty.csv", b"")}}, "empty.csv is empty"),
        ({"files": {"table": ("a.csv", b"a\n1\n")}}, "No file was chosen"),
        ({"files": [("file", ("a.csv", b"a\n1\n")), ("file", ("b.csv", b"a\n2\n"))]}, "several files"),
    ],
)
def test_a_form_without_one_whole_file_is_refused(api, request_options, message):
    case = api.new_case()
    refusal = api.post(f"/cases/{case}/datasets", **request_options)
    assert refusal.status_code == 422
    assert message in refusal.json()["detail"]
    assert api.all(f"/cases/{case}/datasets") == []


@pytest.mark.parametrize(
    ("sent", "kept"),
    [("../../up.csv", "up.csv"), ("C:\\Users\\up.csv", "up.csv"), ("a;b=山.csv", "a;b=山.csv")],
)
def test_a_file_name_is_only_a_label(api, sent, kept):
    dataset = api.upload(api.new_case(), b"a,b\n1,2\n", sent)
    assert api.read(f"/datasets/{dataset}")["name"] == kept
    assert api.get(f"/datasets/{dataset}/original").headers["content-disposition"].startswith("attachment")


def test_other_requests_are_limited_to_a_megabyte(api):
    refusal = api.post("/cases", json={"name": "x" * 2**20})
    assert (refusal.status_code, "1 MB" in refusal.json()["detail"]) == (413, True)
