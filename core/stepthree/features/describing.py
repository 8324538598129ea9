"""What a report says of the inputs that were made from texts and embeddings."""

from collections.abc import Iterator

from stepthree.features.words import MOST_WORDS
from stepthree.records.encoder import Encoder
from stepthree.records.wording import counted, quoted


def describe_reductions(encoder: Encoder) -> Iterator[str]:
    for reduction in encoder.reductions:
        name, size = quoted(reduction.feature), len(reduction.mean)
        source = {
            "words": f"The text {name} was read, up to its first {MOST_WORDS:,} words, as weighted counts of "
            f"{counted(size, 'word')} and pairs of words.",
            "sentences": f"The text {name} was read by the sentence encoder, as {counted(size, 'number')}.",
            "embedding": f"{name} is an embedding of {counted(size, 'number')}, made elsewhere. What made "
            "it is not counted in N, and is taken not to have been trained on these rows' outcomes.",
        }[reduction.kind]
        yield (
            f"{source} Its {reduction.width} inputs are {len(reduction.components)} principal components, "
            "fitted on training rows without their outcomes, and a mark for a blank."
        )
    if model := encoder.text_encoder:
        reach = f" It reads the first {model.longest:,} tokens of each text." if model.longest else ""
        yield (
            f"The sentence encoder is {quoted(model.name, 200)}, with weights of SHA-256 {model.sha256}. It "
            f"was not trained here, and its {model.parameters:,} parameters are not counted in N.{reach}"
        )
    if encoder.reductions:
        yield (
            "The contested model's parameters compare with N only if they too leave out whatever turns a "
            "text, an image or a recording into numbers."
        )
