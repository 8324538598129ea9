"""Typst, its fonts, and what becomes of a character that no font has."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from importlib.resources import files

import typst

from stepthree.records.errors import InputError

FONTS_SETTING = "STEPTHREE_FONTS"

_LINE_BREAKS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Control codes have no glyph, and a direction override in a name would turn the sentence around it.
_CONTROLS = re.compile("[\x00-\x09\x0e-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]")
# Word takes its bullets from the fonts Symbol and Wingdings, whose characters are pasted as private codes.
_WORD_BULLETS = re.compile(r"(?m)\uf0b7|^[ \t]*[\uf020-\uf0ff](?=\s)")
# Any other private code means something only in a font of its author's, and ours would print another sign.
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
# Without a left-to-right mark, the figures after a quoted Arabic or Hebrew name would be set to its left.
_AFTER_RIGHT_TO_LEFT = re.compile('(?<=[\u0590-\u08ff])(?=")')
_PROBE = b"#set document(date: datetime(year: 1970, month: 1, day: 1))\n#sys.inputs.text"
_PICTURE = b"#set page(width: 6.5in, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), width: 100%)"
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH"}


def typeset(document: object) -> bytes:
    """The document reaches the template as JSON, so nothing in it can be read as markup.

    A character that no font has is printed as its code, such as [U+5C71]. The machine's own fonts are used
    only where the built-in ones do not suffice, so that most reports come out the same everywhere.
    """
    data = json.dumps(_cleaned(document), ensure_ascii=False)
    compiler = _compiler(installed=needs_installed_fonts(data))
    data = data.translate({ord(char): _code(char) for char in _missing(compiler, _characters(data))})
    template = files("stepthree.report").joinpath("report.typ").read_bytes()
    try:
        return _compile(compiler, template, data)
    except typst.TypstError:
        # A letter and its accent must come from one font, though each prints alone.
        marks = [char for char in _characters(data) if _joins_its_neighbor(char)]
        return _compile(compiler, template, data.translate({ord(char): _code(char) for char in marks}))


def rasterize(svg: str) -> bytes:
    """As a PNG, several times faster than drawing the chart again."""
    png = _compiler(installed=False).compile(_PICTURE, format="png", ppi=200, sys_inputs={"svg": svg})
    if not isinstance(png, bytes):
        raise TypeError("Typst returned no PNG.")
    return png


def check_printable(texts: Iterable[str]) -> None:
    """Raises InputError, naming the font to add, if the report would print a letter or a sign as its code."""
    standard = [char for char in _characters(clean(" ".join(texts))) if unicodedata.name(char, "")]
    if standard and (char := next(_missing(_compiler(installed=True), standard), None)):
        raise _no_font(char)


def needs_installed_fonts(text: str) -> bool:
    return any(_missing(_compiler(installed=False), _characters(clean(text))))


def _compiler(*, installed: bool) -> typst.Compiler:
    folders = [
        folder for folder in os.environ.get(FONTS_SETTING, "").split(os.pathsep) if folder and installed
    ]
    return typst.Compiler(font_paths=typst.Fonts(include_system_fonts=installed, font_paths=folders))


def _compile(compiler: typst.Compiler, source: bytes, text: str) -> bytes:
    pdf = compiler.compile(source, format="pdf", sys_inputs={"text": text}, pdf_standards="a-2b")
    if not isinstance(pdf, bytes):
        raise TypeError("Typst returned no PDF.")
    return pdf


def _characters(text: str) -> list[str]:
    return [char for char in dict.fromkeys(text) if not char.isascii()]


def _missing(compiler: typst.Compiler, chars: list[str]) -> Iterator[str]:
    """Those that no font has, found by halving."""
    try:
        _compile(compiler, _PROBE, " ".join(chars))
    except typst.TypstError:
        if len(chars) <= 1:
            yield from chars
            return
        for half in (chars[: len(chars) // 2], chars[len(chars) // 2 :]):
            yield from _missing(compiler, half)


def _joins_its_neighbor(char: str) -> bool:
    return unicodedata.category(char) in ("Mn", "Mc", "Me", "Cf", "Sk", "Lm")


def _code(char: str) -> str:
    return f"[U+{ord(char):04X}]"


def _no_font(char: str) -> InputError:
    script = re.split("[ -]", unicodedata.name(char))[0]
    if script in _EAST_ASIAN or 0x3000 <= ord(char) <= 0x33FF:
        font, package = "Noto Sans CJK", "fonts-noto-cjk"
    elif unicodedata.category(char)[0] in "LM":
        font, package = f"Noto Sans for the {script.title()} script", "fonts-noto-core"
    elif ord(char) >= 0x1F000:
        font, package = "Noto Color Emoji", "fonts-noto-color-emoji"
    else:
        font, package = "Noto Sans Symbols", "fonts-noto-core"
    return InputError(
        f'The report cannot print "{char}" (U+{ord(char):04X}), because no installed font has it. Install '
        f"{font} (on Debian or Ubuntu, the package {package}), or put the font's file in a folder and set "
        f"{FONTS_SETTING} to that folder."
    )


def clean(text: str) -> str:
    text = _CONTROLS.sub(" ", _LINE_BREAKS.sub("\n", _INVISIBLE.sub("", text)))
    text = _PRIVATE.sub(lambda found: _code(found[0]), _WORD_BULLETS.sub("•", text))
    return _AFTER_RIGHT_TO_LEFT.sub("\u200e", text)


def _cleaned(value: object) -> object:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item) for item in value]
    return value
