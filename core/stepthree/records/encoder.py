"""How features become a model's inputs. `stepthree.features` fits and applies these."""

import math
from typing import Literal

from stepthree.records.base import Record
from stepthree.records.reading import ColumnKind


class TextEncoder(Record):
    """Which sentence encoder made the vectors."""

    name: str
    """Its name on the hub, or its folder's."""
    sha256: str
    """Of its weights: the hash of the sorted hashes of its tensors, as 32-bit floats."""
    parameters: int
    dimensions: int
    longest: int | None
    """The tokens of one text that it reads."""
    probe: tuple[float, ...]
    """The start of a fixed sentence's vector, which another tokenizer or pooling would change."""

    def is_same(self, other: "TextEncoder") -> bool:
        pairs = zip(self.probe, other.probe, strict=False)
        close = all(math.isclose(*pair, rel_tol=1e-3, abs_tol=1e-4) for pair in pairs)
        return close and (self.sha256, self.longest) == (other.sha256, other.longest)


class Vocabulary(Record):
    terms: tuple[str, ...]
    weights: tuple[float, ...]
    """1 + ln((1 + texts) / (1 + texts with the term))."""


class Reduction(Record):
    """One feature's inputs: (vector − mean) × components, then 1 if the cell is blank. A blank gives 0s."""

    feature: str
    kind: Literal["words", "sentences", "embedding"]
    """Whether the vector is the text's weighted terms, the sentence encoder's output, or the cell itself."""
    vocabulary: Vocabulary | None = None
    mean: tuple[float, ...]
    components: tuple[tuple[float, ...], ...]

    @property
    def width(self) -> int:
        return len(self.components) + 1


class Input(Record):
    """One column of the matrix."""

    feature: str
    kind: Literal["curve", "blank", "number", "word", "other"]
    """A curve through the points (x, y), level beyond its ends and 0 for a blank; or 1 where the cell is
    blank, is the number in `x`, is the word in `words`, or is some word that is not in `words`."""
    x: tuple[float, ...] = ()
    y: tuple[float, ...] = ()
    words: tuple[str, ...] = ()


class FeatureFormat(Record):
    """How a feature's column was read, so that new rows can be read alike."""

    kind: ColumnKind
    words: tuple[str, ...] | None = None
    """The words of its training rows that at least five people hold, if they are few and fill most rows."""
    labels: dict[str, str] = {}


class Encoder(Record):
    """The matrix holds `inputs`, then the columns of each reduction."""

    inputs: tuple[Input, ...]
    reductions: tuple[Reduction, ...] = ()
    text_encoder: TextEncoder | None = None
    """What makes the vectors for reductions of the kind "sentences"."""
    readings: dict[str, FeatureFormat] = {}
    missing: dict[str, tuple[str, ...]] = {}
    """By column, the codes that the user declared to stand for a blank."""

    @property
    def feature_of(self) -> tuple[str, ...]:
        """The feature behind each column of the matrix."""
        reduced = (reduction.feature for reduction in self.reductions for _ in range(reduction.width))
        return (*(entry.feature for entry in self.inputs), *reduced)

    @property
    def width(self) -> int:
        return len(self.feature_of)
