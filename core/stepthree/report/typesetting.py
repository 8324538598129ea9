"""Typst, its fonts, and what to say when no font has a character."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from importlib.resources import files

import typst

from stepthree.records.errors import InputError

FONTS_SETTING = "STEPTHREE_FONTS"

# Control codes have no glyph, and a direction override in a name would turn the sentence around it.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_INVISIBLE = re.compile("[\r\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff\ud800-\udfff]")
# Without a left-to-right mark, the figures after a quoted Arabic or Hebrew name would be set to its left.
_AFTER_RIGHT_TO_LEFT = re.compile('(?<=[\u0590-\u08ff])(?=")')
_PROBE = b"#set document(date: datetime(year: 1970, month: 1, day: 1))\n#sys.inputs.text"
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH"}


def typeset(document: object, *, spell_out_missing: bool = False) -> bytes:
    """The document reaches the template as JSON, so nothing in it can be read as markup."""
    data = json.dumps(_cleaned(document), ensure_ascii=False)
    compiler = _compiler()
    template = files("stepthree.report").joinpath("report.typ").read_bytes()
    try:
        return _compile(compiler, template, data)
    except typst.TypstError:
        missing = _missing(compiler, data)
        if (first := next(missing, None)) is None:
            raise
        if not spell_out_missing:
            raise _no_font(first) from None
        codes = {ord(char): f"[U+{ord(char):04X}]" for char in (first, *missing)}
        return _compile(compiler, template, data.translate(codes))


def check_printable(texts: Iterable[str]) -> None:
    """Raises InputError, naming the font to add, if the report could not print one of these texts."""
    text = _clean(" ".join(texts))
    if not text.isascii() and (char := next(_missing(_compiler(), text), None)):
        raise _no_font(char)


def _compiler() -> typst.Compiler:
    folders = [folder for folder in os.environ.get(FONTS_SETTING, "").split(os.pathsep) if folder]
    return typst.Compiler(font_paths=typst.Fonts(font_paths=folders))


def _compile(compiler: typst.Compiler, source: bytes, text: str) -> bytes:
    pdf = compiler.compile(source, format="pdf", sys_inputs={"text": text}, pdf_standards="a-2b")
    if not isinstance(pdf, bytes):
        raise TypeError("Typst returned no PDF.")
    return pdf


def _missing(compiler: typst.Compiler, text: str) -> Iterator[str]:
    """The characters that no font has, found by halving."""
    chars = [char for char in dict.fromkeys(text) if not char.isascii()]
    try:
        _compile(compiler, _PROBE, " ".join(chars))
    except typst.TypstError:
        if len(chars) <= 1:
            yield from chars
            return
        for half in (chars[: len(chars) // 2], chars[len(chars) // 2 :]):
            yield from _missing(compiler, "".join(half))


def _no_font(char: str) -> InputError:
    name = unicodedata.name(char, "")
    problem = f'The report cannot print "{char}" (U+{ord(char):04X}), because no installed font has it.'
    if not name:
        return InputError(f"{problem} It is no standard character: remove it from the name or value.")
    script = re.split("[ -]", name)[0]
    if script in _EAST_ASIAN or 0x3000 <= ord(char) <= 0x33FF:
        font, package = "Noto Sans CJK", "fonts-noto-cjk"
    elif unicodedata.category(char)[0] in "LM":
        font, package = f"Noto Sans for the {script.title()} script", "fonts-noto-core"
    elif ord(char) >= 0x1F000:
        font, package = "Noto Color Emoji", "fonts-noto-color-emoji"
    else:
        font, package = "Noto Sans Symbols", "fonts-noto-core"
    return InputError(
        f"{problem} Install {font} (on Debian or Ubuntu, the package {package}), or put the font's file in "
        f"a folder and set {FONTS_SETTING} to that folder."
    )


def _clean(text: str) -> str:
    return _AFTER_RIGHT_TO_LEFT.sub("\u200e", _CONTROLS.sub(" ", _INVISIBLE.sub("", text)))


def _cleaned(value: object) -> object:
    if isinstance(value, str):
        return _clean(value)
    if isinstance(value, dict):
        return {key: _cleaned(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_cleaned(item) for item in value]
    return value
