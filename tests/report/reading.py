"""Reading a PDF or a workbook back, with libraries that had no part in writing it."""

import io

import fastexcel
from pypdf import PdfReader

MARKUP = "=1+1 #panic() *b* _i_ $x$ <b>@ref \\ // `raw`"


def opened(pdf):
    return PdfReader(io.BytesIO(pdf))


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in opened(pdf).pages]


def text(pdf):
    return " ".join(pages(pdf))


def sheets(workbook):
    book = fastexcel.read_excel(workbook)
    return {
        name: book.load_sheet(name, header_row=None, dtypes="string").to_polars().rows()
        for name in book.sheet_names
    }


def squeezed(words):
    """Without spaces, which extraction does not keep faithfully where a line or a cell wraps."""
    return "".join(str(words).split())
