"""A command as each shell takes it, in lines so short that no page wraps them."""

import re
import shlex
import subprocess
import unicodedata
from collections.abc import Callable, Iterable, Sequence

_WIDTH = 86
_PIECE = 54
"""Of a word, so that it fits on the line of its flag."""
_BARE = re.compile(r"[A-Za-z0-9_+=:./-]+")
_SAME_IN_DOUBLE_QUOTES = re.compile(r'[^"$`\\!%“”„]+')


def for_posix(parts: Iterable[Sequence[str]]) -> str:
    """`parts` are the words, in groups that stay on one line where they can."""
    return _lay_out(parts, _for_posix, "\\")


def for_windows(posix: str) -> str:
    """For the Command Prompt. PowerShell's releases disagree on how a double quote is passed."""
    parts: list[list[str]] = [[]]
    for word in shlex.split(posix.replace("\\\n", "")):
        parts += [[]] if re.fullmatch("--[a-z-]+", word) else []
        parts[-1].append(word)
    return _lay_out(parts, _for_windows, "^")


def _lay_out(parts: Iterable[Sequence[str]], quote: Callable[[str], list[str]], carry_on: str) -> str:
    """`quote` gives a word in pieces, which the shell joins across the ends of lines."""
    lines: list[str] = []
    for part in parts:
        first, *rest = " ".join("\0".join(quote(word)) for word in part).split("\0")
        if not lines:
            lines = [first]
        elif _width(f"{lines[-1]} {first}") > _WIDTH:
            lines[-1:] = [f"{lines[-1]} ", f"  {first}"]
        else:
            lines[-1] += f" {first}"
        lines += rest
    return f"{carry_on}\n".join(lines)


def _for_posix(word: str) -> list[str]:
    # A line also ends between two spaces, since a reader's viewer may copy them as one.
    pieces = [piece for run in re.split("(?<= )(?= )", word) for piece in _pieces(run, _posix_piece)]
    return list(map(_posix_piece, pieces))


def _posix_piece(text: str) -> str:
    return _for_any(text) or shlex.quote(text)


def _for_windows(word: str) -> list[str]:
    if (plain := _for_any(word)) and _width(plain) <= _PIECE and "  " not in word:
        return [plain]
    # Quoted for the program, then escaped for the shell.
    return list(map(_escaped, _pieces(subprocess.list2cmdline([word]), _escaped)))


def _escaped(text: str) -> str:
    return re.sub(r'[()%!^"<>&|]', r"^\g<0>", text)


def _for_any(word: str) -> str | None:
    if _BARE.fullmatch(word):
        return word
    return f'"{word}"' if _SAME_IN_DOUBLE_QUOTES.fullmatch(word) else None


def _pieces(text: str, spelt: Callable[[str], str]) -> list[str]:
    """None begins with a space, which a viewer drops, or with a sign, which the caret before would escape."""
    pieces = [""]
    for char in text:
        if char.isalnum() and _width(spelt(pieces[-1] + char)) > _PIECE:
            pieces.append("")
        pieces[-1] += char
    return pieces


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
