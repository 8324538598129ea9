"""How a bundle's files differ from recomputed ones. Codes and figures must agree, and sentences need not."""

import io
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

TOLERANCE = 1e-4
"""Processors round differently. Figures agree when they are this close, absolutely or in proportion."""
SENTENCES = frozenset(
    {"reason", "sentence", "statement", "limits", "notes", "warnings", "description"}
    | {"asks", "evidence", "meanwhile", "detail", "request", "among"}
    | {"split.method", "sensitivity.label", "error_rates.tables"}
)
"""The keys that hold the software's prose. Every other text is a code or the user's own, and is compared."""
_UNSTEADY = frozenset({"constants", "resources"})
"""Figures that rounding can move far while the fitted curve stays the same."""
_OF_THE_RELEASE = frozenset({"version", "error_rates"})
_BY_COLUMN = frozenset({"keep", "missing", "kinds", "readings"})
"""Below these a key is the name of a column, whatever it reads like."""
_ABSENT = object()
_Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Difference:
    text: str
    fails: bool = True
    """If not, it is only pointed out: an honest bundle from another release or processor can have it."""


def compare_file(name: str, stored: bytes, computed: bytes, *, same_release: bool) -> list[Difference]:
    """Another release of the same method may lack a later field, and has its own measured error rates."""
    if stored == computed:
        return []
    try:
        parsed = _parse(name, stored)
    except (ValueError, pl.exceptions.PolarsError):
        return [Difference(f"{name} cannot be read.")]
    found = []
    for path, then, now in _unequal(parsed, _parse(name, computed), ()):
        keys = [key for key in path if isinstance(key, str)]
        excused = not same_release and (then is _ABSENT or bool(_OF_THE_RELEASE.intersection(keys[:1])))
        where = name + "".join(f": {key}" if isinstance(key, str) else f"[{key}]" for key in path)
        text = f"{where} is {_shown(then)} in the bundle, and {_shown(now)} when recomputed."
        found.append(Difference(text, _must_agree(keys) and not excused))
    return found


def _unequal(stored: object, computed: object, path: _Path) -> Iterator[tuple[_Path, object, object]]:
    if stored == computed:
        return
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in {**stored, **computed}:
            yield from _unequal(stored.get(key, _ABSENT), computed.get(key, _ABSENT), (*path, key))
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        for place, (then, now) in enumerate(zip(stored, computed, strict=True)):
            yield from _unequal(then, now, (*path, place))
    elif not (
        isinstance(stored, float)
        and isinstance(computed, float)
        and math.isclose(stored, computed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ):
        yield path, stored, computed


def _must_agree(keys: list[str]) -> bool:
    if not keys or _BY_COLUMN.intersection(keys):
        return True
    return not (SENTENCES & {keys[-1], ".".join(keys[-2:])} or _UNSTEADY.intersection(keys))


def _shown(value: object) -> str:
    if value is _ABSENT:
        return "absent"
    return f"{value:.6g}" if isinstance(value, float) else f"{value!r:.200}"


def _parse(name: str, content: bytes) -> object:
    if name.endswith(".json"):
        return json.loads(content)
    return pl.read_csv(io.BytesIO(content), infer_schema_length=None).to_dict(as_series=False)
