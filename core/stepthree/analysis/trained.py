"""The safetensors files that units leave behind, and the trained models read back from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load, save

from stepthree.alternatives.selection import Candidates, Field
from stepthree.analysis.prepared import Prepared
from stepthree.records.ladders import Shortlist
from stepthree.records.units import Point, SearchUnit, UnitResult
from stepthree.training.networks import Networks, TrainedCell


def pack_networks(networks: Networks) -> bytes:
    return save({name: np.ascontiguousarray(values) for name, values in vars(networks).items()})


def pack_shortlist(shortlist: Shortlist) -> bytes:
    return save({"shortlist.json": np.frombuffer(shortlist.model_dump_json().encode(), np.uint8)})


@dataclass(frozen=True)
class Trained:
    """All that an analysis trained, in an order that does not depend on which unit finished first."""

    candidates: Candidates
    points: tuple[Point, ...]
    """The cells' points. The pilot's are not among them."""

    def field(self, prepared: Prepared) -> Field:
        grid = prepared.review.grid
        return Field(prepared.search, self.candidates, grid is not None and grid.networks_compete)

    @classmethod
    def read(cls, results: Sequence[UnitResult], stored: Callable[[str], bytes]) -> "Trained":
        """`stored` gives the file of the unit with a key."""
        cells, shortlists = {}, {}
        points: list[Point] = []
        for result in sorted(results, key=lambda result: result.unit.key):
            unit = result.unit
            if isinstance(unit, SearchUnit):
                text = load(stored(unit.key))["shortlist.json"].tobytes()
                shortlists[unit.key] = Shortlist.model_validate_json(text)
            elif unit.kind == "sweep":
                figures = np.array([(point.validation_loss, point.validation_gap) for point in result.points])
                loss, gap = figures.T.reshape(2, len(unit.seeds), -1)
                networks = Networks(**load(stored(unit.key)))
                cells[unit.key] = TrainedCell(
                    unit.cell.parameters, unit.cell.rows, unit.penalties, networks, loss, gap
                )
                points += result.points
        return cls(Candidates(cells, shortlists), tuple(points))
