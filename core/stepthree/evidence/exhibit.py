"""The chosen alternative as one JSON file, complete enough to score new rows."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from pydantic import ValidationError
from scipy.special import expit

from stepthree.evidence.identities import with_ids
from stepthree.features.encoding import encode
from stepthree.features.new_rows import encodable_features
from stepthree.features.sentences import encoder_for
from stepthree.reading.files import Readable, read_like
from stepthree.reading.spelling import fold
from stepthree.reading.table import Table
from stepthree.records.errors import InputError
from stepthree.records.evidence import ExportedModel
from stepthree.records.reading import ReadOptions
from stepthree.records.releases import caution_about
from stepthree.records.wording import counted, quoted
from stepthree.sample.levels import level_names
from stepthree.sample.missing import without_codes

_AS_FOUND = ReadOptions()


class Exhibit(ExportedModel):
    """Scores new rows. It reads no column but those that the model names."""

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read the `alternative.json` of an analysis."""
        try:
            return cls.model_validate_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except ValidationError:
            raise InputError(f"{path} is not an exhibit. Give the alternative.json of an analysis.") from None

    def read(self, source: Readable, options: ReadOptions = _AS_FOUND) -> Table:
        """Read new rows, with each column as the kind that it was in the analysis."""
        kinds = {name: reading.kind for name, reading in self.encoder.readings.items()}
        if self.contested_score is not None:
            kinds[self.contested_score] = "number"
        if self.id is not None:
            kinds[self.id] = "identifier"
        return read_like(source, options, kinds)

    def score(
        self,
        table: Table | Readable,
        *,
        text_encoder: str | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> pl.DataFrame:
        """Each row's place, its probability of the favorable outcome, whether it is selected, and its id.

        A correction leaves both blank where the contested score is. `text_encoder` is the hub name or folder
        of the sentence encoder, if one was used. `warn` is told of values that the model does not know, and
        of what an earlier release did not check.
        """
        table = table if isinstance(table, Table) else self.read(table)
        if caution := caution_about(self.method):
            warn(caution)
        cells, notes = encodable_features(table, self.encoder)
        for note in notes:
            warn(note)
        if sentences := encoder_for(self.encoder.text_encoder, text_encoder):
            cells = sentences.embed(cells)
        features = encode(self.encoder, cells)
        contested, known = None, np.ones(table.rows, dtype=bool)
        if self.contested_score is not None:
            column = without_codes(table.column(self.contested_score), self.encoder.missing)
            column.require_plain()
            column.require_certain()
            contested = column.numbers().to_numpy() * (-1 if self.lower_is_favorable else 1)
            known = ~np.isnan(contested)
            if not known.any():
                raise InputError(
                    f"The contested score {quoted(column.name)} holds no number. Ask for a copy that does."
                )
        known[[place - 1 for place in table.preview.source.ragged_rows]] = False
        scores = pl.Series(
            np.where(known, expit(self.candidate.logits(features, contested)), np.nan)
        ).fill_nan(None)
        selected = scores > self._cutoffs(table, warn)
        decisions = pl.DataFrame({"row": np.arange(table.rows) + 1, "score": scores, "selected": selected})
        return with_ids(decisions, table, self.id)

    def _cutoffs(self, table: Table, warn: Callable[[str], None]) -> pl.Series | float:
        if not self.pool:
            return self.cutoff
        own = pl.repeat(None, table.rows, dtype=pl.Float64, eager=True)
        if self.pool_cutoffs and all(map(table.find, self.pool)):
            pools = fold(level_names([table.column(name).cells for name in self.pool]))
            known = dict(
                zip(fold(pl.Series(list(self.pool_cutoffs))), self.pool_cutoffs.values(), strict=True)
            )
            own = pools.replace_strict(known, default=None, return_dtype=pl.Float64)
        if own.null_count():
            warn(
                "People compete within pools, and the model has no cutoff for the pool of "
                f"{counted(own.null_count())}. "
                "Those are held to the cutoff for all pools together: rank them by score within their pool "
                "instead."
            )
        return own.fill_null(self.cutoff)
