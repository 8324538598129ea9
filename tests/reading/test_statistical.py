"""Dates, labels and several tables in the files of Stata, SAS, SPSS, R and pandas."""

import json
from pathlib import Path

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import rdata

from stepthree.reading.files import read_table
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from tests.support.samples import cells, contents, read

DAY = 23_800
"""28 February 2025, counted from 1960."""
SPSS_DAY = (DAY + 137_775) * 86_400
DISPLAYS = {
    pyreadstat.write_dta: {
        "%td %tdnn/dd/CCYY %-tdMon_DD,_YY %d %dD_m_Y": (DAY, "2025-02-28"),
        "%tc %tC %tcCCYY.NN.DD_HH:MM %tcHH:MM": (DAY * 86_400_000 + 60_000, "2025-02-28 00:01:00"),
        "%tcHH:MM:SS %tcMM:SS": (840_000, "840"),
        "%tw": (65 * 52 + 8, "2025-02-26"),
        "%tm %tmMon_CCYY": (65 * 12 + 1, "2025-02-01"),
        "%tq": (-1, "1959-10-01"),
        "%th": (131, "2025-07-01"),
        "%ty %tg %9.0g": (2025, "2025"),
    },
    pyreadstat.write_xport: {
        "DATE9. MONYY7. YYQ6. YEAR4. WORDDATE18. E8601DA10. YYMMDDN8. JULIAN7. NLDATE20.": (
            DAY,
            "2025-02-28",
        ),
        "DATETIME20. DTDATE9. E8601DZ25. NLDATM30. TOD8.": (DAY * 86_400 + 60, "2025-02-28 00:01:00"),
        "TIME8. MMSS5. HHMM5.": (90_000, "90000"),
        "BEST12. DOLLAR10.2 COMMA8.": (DAY, str(DAY)),
    },
    pyreadstat.write_sav: {
        "DATE11 ADATE10 MOYR8 QYR8 WKYR10 DATETIME20": (SPSS_DAY, "2025-02-28"),
        "TIME8 DTIME11 F8.2": (90_000, "90000"),
    },
}


@pytest.mark.parametrize("write", DISPLAYS)
def test_every_display_format_of_dates(tmp_path, write):
    shown = {name: pair for names, pair in DISPLAYS[write].items() for name in names.split()}
    formats = {f"v{place}": name for place, name in enumerate(shown)}
    stored = {name: [float(shown[display][0]), None] for name, display in formats.items()}
    write(pl.DataFrame(stored | {"n": [1.0, 2.0]}), tmp_path / "t", variable_format=formats)
    table = read_table(tmp_path / "t")
    assert {display: cells(table, name) for name, display in formats.items()} == {
        display: [text, None] for display, (_, text) in shown.items()
    }
    as_counts = read_table(tmp_path / "t", ReadOptions(kinds={"v1": "number"}))
    assert as_counts.column("v1").cells.to_list() == stored["v1"]


@pytest.mark.parametrize("name", ["applied", "month"])
def test_stata_dates_can_be_cut(cases, name):
    assert (read_table(cases / "stata_dates.dta").column(name).cells.dt.year() >= 2025).sum() == 206


def test_labelled_missing_values_are_no_amounts(tmp_path):
    frame = pd.DataFrame({"race": [1, 2, "a", 9], "score": [600, "b", 999, 850], "id": [1, 2, 3, 4]})
    labels = {
        "race": {1: "Black", 2: "White", 9: "Unknown", "a": "Refused"},
        "score": {999: "No score", 850: "Top", "b": "Thin file"},
    }
    missing = {"race": ["a"], "score": ["b"]}
    pyreadstat.write_dta(frame, tmp_path / "t", variable_value_labels=labels, missing_user_values=missing)
    table = read_table(tmp_path / "t")
    race, score = table.column("race"), table.column("score")
    assert race.shown(race.cells).to_list() == ["Black", "White", None, "Unknown"]
    assert score.numbers().to_list() == [600, None, None, 850]
    assert '.b ("Thin file")' in score.profile.note
    assert '999 ("No score")' in score.profile.note


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_of_two_tables(tmp_path, version):
    parts = []
    for name, frame in {"HIRES": {"race": ["B", "W", "W"], "n": [1, 2, 3]}, "PAY": {"pay": [7.5, 9]}}.items():
        pyreadstat.write_xport(
            pd.DataFrame(frame), tmp_path / name, table_name=name, file_format_version=version
        )
        parts.append((tmp_path / name).read_bytes())
    both = parts[0] + parts[1][240:]
    first = read(tmp_path, both)
    assert (contents(first)[1:], first.preview.sheets) == (
        [["B", "1"], ["W", "2"], ["W", "3"]],
        ("HIRES", "PAY"),
    )
    assert contents(read(tmp_path, both, sheet="pay")) == [["pay"], ["7.5"], ["9"]]


def test_each_table_of_a_produced_transport_file(cases):
    path = cases / "two_tables.xpt"
    sheets = read_table(path).preview.sheets
    assert [read_table(path, ReadOptions(sheet=sheet)).rows for sheet in sheets] == [150, 150]


@pytest.mark.parametrize("name", ["applicants.rds", "applicants.rda"])
def test_what_r_itself_saved(name):
    """The script that made the files is beside them."""
    table = read_table(Path(__file__).with_name("saved") / name)
    assert contents(table) == [
        ["race", "city", "age", "score", "hired", "applied", "called", "run", "sex"],
        ["White", "San José", "41", "0.5", "true", "2025-02-28", "2025-02-28 23:30:00", "840", "1"],
        ["Black", "", "", "", "", "", "", "", ""],
        ["", "Reno", "29", "0.25", "false", "1969-12-31", "2025-07-01 08:00:00", "570", "2"],
    ]
    assert table.column("sex").profile.labels == {"1": "Male", "2": "Female"}


@pytest.mark.parametrize("compression", [None, "gzip", "bzip2", "xz"])
def test_an_r_file_of_several_objects(tmp_path, compression):
    objects = {"note": "x", "hires": pd.DataFrame({"n": [1, 2]}), "pay": pd.DataFrame({"pay": [7.5]})}
    rdata.write_rda(tmp_path / "t", objects, compression=compression)
    assert read_table(tmp_path / "t").preview.sheets == ("hires", "pay")
    assert cells(read_table(tmp_path / "t", ReadOptions(sheet="pay")), "pay") == ["7.5"]


def test_an_r_file_with_no_table_or_no_end(tmp_path):
    rdata.write_rds(tmp_path / "t", [1.5, "x"], compression=None)
    with pytest.raises(InputError, match="no data frame"):
        read_table(tmp_path / "t")
    with pytest.raises(InputError, match="R file cannot be read"):
        read(tmp_path, (tmp_path / "t").read_bytes()[:-5])


def test_the_index_of_pandas_is_no_feature_and_a_named_one_is_not_lost(tmp_path):
    def saved(columns, index):
        metadata = {"pandas": json.dumps({"index_columns": [index]})}
        pl.DataFrame({"x": [0.5, 1.5]} | columns).write_parquet(tmp_path / "t", metadata=metadata)
        return read_table(tmp_path / "t")

    unnamed = "__index_level_0__"
    assert saved({unnamed: [17, 3]}, unnamed).names == ["x"]
    assert saved({unnamed: ["b", "a"]}, unnamed).column(unnamed).profile.kind == "identifier"
    counted = {"kind": "range", "name": "loan", "start": 10, "stop": 14, "step": 2}
    assert cells(saved({}, counted), "loan") == ["10", "12"]
