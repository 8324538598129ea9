"""Small made-up tables, and shorthand for writing and reading them."""

import csv
import io
from datetime import date, timedelta

import numpy as np
import polars as pl

from stepthree.features.choice import with_features
from stepthree.reading.files import read_table
from stepthree.reading.spelling import spell
from stepthree.records.reading import ReadOptions
from stepthree.records.roles import Roles
from stepthree.sample.draw import draw_sample

HEADER = ["applicant_id", "race", "age", "applied", "income", "city", "zip", "score", "hired"]


def applicants(rows=40):
    """A header and rows, as text in the spelling that reading should give back."""
    rng = np.random.default_rng(0)
    body = [
        [
            str(1000 + row),
            ["Black", "White", "Métis"][row % 3],
            str(rng.integers(20, 65)),
            str(date(2023, 1, 1) + timedelta(int(rng.integers(400)))),
            f"{rng.integers(1000, 90000)}.{rng.integers(1, 10)}",
            ["San José", "Reno", "New York, NY"][rng.integers(3)],
            ["02134", "89501", "10001"][rng.integers(3)],
            f"0.{rng.integers(10, 100)}{rng.integers(1, 10)}",
            ["Yes", "No"][rng.integers(2)],
        ]
        for row in range(rows)
    ]
    body[4][4] = body[8][8] = ""
    return [list(HEADER), *body]


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def changed(rows, name, change, only=None):
    """The rows with `change` applied to a column's filled cells, or to the one in row `only`."""
    place = rows[0].index(name)
    result = [list(row) for row in rows]
    for number, row in enumerate(result):
        if number and row[place] and only in (None, number):
            row[place] = change(row[place])
    return result


def read(folder, content, **options):
    """Reads text, bytes or rows from a file with no extension, as an upload is stored."""
    path = folder / f"table-{len(list(folder.iterdir()))}"
    content = as_text(content) if isinstance(content, list) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ReadOptions(**options))


def cells(table, name):
    return spell(table.column(name).cells).to_list()


def contents(table):
    columns = [[name, *(cell or "" for cell in cells(table, name))] for name in table.names]
    return [list(row) for row in zip(*columns, strict=True)]


def loans(rows=2000, seed=0):
    """Columns of a lending table whose honest features predict the outcome moderately well."""
    rng = np.random.default_rng(seed)
    protected = rng.random(rows) < 0.4
    x, z = rng.normal(size=(2, rows))
    x -= 0.5 * protected
    chance = 1 / (1 + np.exp(-x - z))
    return {
        "race": np.where(protected, "Black", "White"),
        "x": x.round(4),
        "z": z.round(4),
        "score": chance.round(4),
        "repaid": (rng.random(rows) < chance).astype(int),
    }


def table_of(folder, columns, **options):
    frame = pl.DataFrame({name: pl.Series(list(values), strict=False) for name, values in columns.items()})
    return read(folder, frame.fill_nan(None).write_csv(), **options)


def roles(**changes):
    usual = {"group": "race", "protected": ["Black"], "reference": ["White"]}
    return Roles(
        **usual | {"outcome": "repaid", "favorable": ["1"], "score": "score", "cutoff": 0.5} | changes
    )


def sample_of(folder, columns, **changes):
    return with_features(draw_sample(table_of(folder, columns), roles(**changes)))
