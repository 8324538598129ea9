"""A command that is copied out of the PDF gives the program the very words that were meant."""

import re
import subprocess

import pytest

from stepthree.records.shells import for_posix, for_windows
from stepthree.report import pdf
from stepthree.report.commands import for_each_shell
from tests.support.services import find_program

VALUES = [
    "the group",
    ">=40",
    "it's $HOME & `more`!",
    '"Black, not Hispanic",Asian',
    "50% or %PATH%",
    "(a|b)^c",
    "C:\\my tables\\",
    "~",
    "*",
    "office “B” — Müller",
    ",".join(f'"a long, long name {number} & co"' for number in range(12)),
    "x" * 300,
]
PARTS = [["stepthree", "analyze", "my table.csv"], *(["--protected", value] for value in VALUES)]
WORDS = [word for part in PARTS for word in part][1:]


def split_by_posix(command):
    script = f'stepthree() {{ printf "%s\\0" "$@"; }}\n{command}'
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True).stdout.split("\0")[:-1]


def split_by_windows(command):
    """By the documented rules of cmd.exe, and then of the C runtime."""
    line = ""
    for escaped, quoted, plain in re.findall(r'\^\n?(.)|("[^"\n]*")|(.|\n)', command):
        assert plain not in tuple('&|<>%"\n')
        assert "%" not in quoted
        line += escaped or quoted or plain
    words, inside = [""], False
    for slashes, quote, other in re.findall(r'(\\*)(")|(.)', line):
        if other == " " and not inside:
            words += [""] if words[-1] else []
        elif quote:
            words[-1] += slashes[: len(slashes) // 2] + '"' * (len(slashes) % 2)
            inside ^= len(slashes) % 2 == 0
        else:
            words[-1] += other
    return words[1:]


@pytest.fixture(scope="module")
def pasted(shapes):
    """The two commands as Poppler copies them, which drops the spaces that begin a line."""
    build = pdf.build_sections

    def with_the_commands(*arguments):
        first, *others = build(*arguments)
        blocks = ["BEGIN", *for_each_shell(for_posix(PARTS)), "END"]
        return [first, *others, type(first)(**{**vars(first), "key": "expert", "blocks": blocks})]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf, "build_sections", with_the_commands)
        report = pdf.render_report(shapes["step one"], title="Commands")
    text = subprocess.run([find_program("pdftotext"), "-raw", "-", "-"], input=report, capture_output=True)
    return re.search(r"BEGIN\n(.+)\nThe same, .+?:\n(.+)\nEND", text.stdout.decode(), re.DOTALL).groups()


def test_in_a_posix_shell(pasted):
    assert split_by_posix(pasted[0]) == WORDS
    assert split_by_posix(re.sub(" +", " ", for_posix([["stepthree", "two  spaces"]]))) == ["two  spaces"]


def test_in_the_command_prompt(pasted):
    assert split_by_windows(pasted[1]) == split_by_windows(for_windows(for_posix(PARTS))) == WORDS


def test_a_short_command_is_the_same_everywhere_and_is_printed_once():
    [block] = for_each_shell(for_posix([["stepthree", "score", "my table.csv"], ["--keep", "age=>=40"]]))
    assert block.text == 'stepthree score "my table.csv" --keep "age=>=40"'
