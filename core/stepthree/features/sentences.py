"""A frozen sentence encoder, and the files in which its vectors are kept so that no text is encoded twice."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from stepthree.features.reduction import TEXT
from stepthree.records.arrays import Ints
from stepthree.records.encoder import TextEncoder
from stepthree.records.errors import CancelledError, InputError
from stepthree.records.wording import quoted

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_PROBE = "Step Three checks that this sentence, typed in 2025, still gives the same Vector."
_SUFFIX = ".vectors"
_DIGEST_BYTES = 16
_BATCH_TEXTS = 16

Vectors = NDArray[np.float32]


class SentenceEncoder:
    """Loads its model, and so torch, on first use.

    Vectors are looked up in the `earlier` files and in those of `folder`. New ones go to one more file in
    `folder`, named by `written`. With no folder they are not kept.
    """

    def __init__(
        self,
        name: str,
        folder: Path | None = None,
        *,
        earlier: Iterable[Path] = (),
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._name, self._folder, self._should_stop = name, folder, should_stop
        self._files = [*earlier, *(sorted(folder.glob(f"*{_SUFFIX}")) if folder else ())]
        self.written: Path | None = None

    @cached_property
    def _model(self) -> "SentenceTransformer":
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar
        except ImportError:
            raise InputError(
                "A sentence encoder needs the optional extra: pip install 'stepthree[text]'. "
                "Install it, or read the text by its words."
            ) from None
        disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            model: SentenceTransformer = SentenceTransformer(
                self._name, device="cpu", trust_remote_code=False, model_kwargs={"use_safetensors": True}
            )
        except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
            raise InputError(
                f"The sentence encoder {quoted(self._name, 200)} cannot be loaded: "
                f"{quoted(str(error), 200)}. Give the folder or hub name of one that has safetensors weights "
                "and no code of its own."
            ) from None
        # In single precision the last digits vary with the batch and the processor, which is enough to
        # send a row down another branch of a tree and so to fail a replay.
        return model.double()

    @cached_property
    def identity(self) -> TextEncoder:
        tensors = [parameter.detach().numpy() for parameter in self._model.parameters()]
        digests = sorted(hashlib.sha256(tensor.astype("<f4").tobytes()).digest() for tensor in tensors)
        probe = self._encode([_PROBE])[0]
        return TextEncoder(
            name=Path(self._name).resolve().name if Path(self._name).is_dir() else self._name,
            sha256=hashlib.sha256(b"".join(digests)).hexdigest(),
            parameters=sum(tensor.size for tensor in tensors),
            dimensions=len(probe),
            longest=longest if isinstance(longest := self._model.max_seq_length, int) else None,
            probe=tuple(round(float(value), 6) for value in probe[:8]),
        )

    def require(self, recorded: TextEncoder) -> None:
        """Refuses to stand in for another encoder. A copy under another name takes the recorded one."""
        if not self.identity.is_same(recorded):
            raise InputError(
                f"{quoted(self._name, 200)} is not the sentence encoder of the analysis, which is "
                f"{quoted(recorded.name, 200)} with weights of SHA-256 {recorded.sha256}. Give that one."
            )
        self.identity = recorded

    def embed(self, features: pl.DataFrame, rows: Ints | slice = slice(None)) -> pl.DataFrame:
        """The features, with each text's vector in its place. Outside `rows`, texts become blanks."""
        wanted = np.zeros(features.height, dtype=bool)
        wanted[rows] = True
        columns = [cells.struct.field("text").alias(cells.name) for cells in features if cells.dtype == TEXT]
        columns = [cells.set(pl.Series(~wanted), None) for cells in columns]
        texts = pl.concat(columns).drop_nulls().unique().sort()
        texts = texts.gather(texts.str.len_bytes().arg_sort())  # A batch is padded to its longest text.
        vectors = pl.Series(self._vectors(texts.to_list()))
        places = pl.int_range(len(texts), dtype=pl.UInt32, eager=True)
        return features.with_columns(
            vectors.gather(cells.replace_strict(texts, places, default=None, return_dtype=pl.UInt32)).alias(
                cells.name
            )
            for cells in columns
        )

    def _vectors(self, texts: list[str]) -> Vectors:
        digests = [hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES] for text in texts]
        missing = {digest: place for place, digest in enumerate(digests)}
        vectors = np.empty((len(texts), self.identity.dimensions), dtype=np.float32)
        for path in self._files:
            if missing:
                self._take(path, missing, vectors)
        if missing:
            places = list(missing.values())
            vectors[places] = made = self._encode([texts[place] for place in places])
            self._keep(b"".join(missing), made)
        return vectors

    def _encode(self, texts: list[str]) -> Vectors:
        blocks = []
        for start in range(0, len(texts), _BATCH_TEXTS):
            if self._should_stop():
                raise CancelledError
            blocks.append(self._model.encode(texts[start : start + _BATCH_TEXTS], show_progress_bar=False))
        return np.concatenate(blocks, dtype=np.float32)

    def _take(self, path: Path, missing: dict[bytes, int], vectors: Vectors) -> None:
        try:
            with safe_open(path, "numpy") as file:
                if not self.identity.is_same(TextEncoder.model_validate_json(file.metadata()["encoder"])):
                    return
                kept = [(row, digest.tobytes()) for row, digest in enumerate(file.get_tensor("texts"))]
                found = {row: missing.pop(digest) for row, digest in kept if digest in missing}
                if found:
                    vectors[list(found.values())] = file.get_tensor("vectors")[list(found)]
        except (OSError, SafetensorError):
            raise InputError(f"The stored vectors in {path} cannot be read. Restore or delete it.") from None

    def _keep(self, digests: bytes, vectors: Vectors) -> None:
        if self._folder is None:
            return
        identity = self.identity.model_dump_json()
        path = self._folder / f"{hashlib.sha256(identity.encode() + digests).hexdigest()[:16]}{_SUFFIX}"
        texts = np.frombuffer(digests, dtype=np.uint8).reshape(-1, _DIGEST_BYTES)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            save_file({"texts": texts, "vectors": vectors}, path.with_suffix(".part"), {"encoder": identity})
            self.written = path.with_suffix(".part").replace(path)
        except (OSError, SafetensorError):
            raise InputError(
                f"Cannot write the vectors to {self._folder}. Choose another place, or make room."
            ) from None
        self._files.append(path)


def encoder_for(recorded: TextEncoder | None, name: str | None) -> SentenceEncoder | None:
    """The encoder for repeating an analysis. A name in someone else's file is never fetched unasked."""
    if recorded is None:
        return None
    if name is None:
        raise InputError(
            f"The analysis read text with the sentence encoder {quoted(recorded.name, 200)}. "
            "Give its hub name or its folder with --text-encoder."
        )
    encoder = SentenceEncoder(name)
    encoder.require(recorded)
    return encoder
