"""How far the promises that a scan found agree with the user's own labels of messages."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.stats.agreement import kappa
from cheaptalk.store.episodes import UNREAD, LogReader
from cheaptalk.store.rows import Json

CELLS = ("both", "only_labelled", "only_found", "neither")
_PAIRS = list(product((True, False), repeat=2))
_MOST_LISTED = 1000


@dataclass(frozen=True)
class Agreement:
    kappa: Measurement
    cells: dict[str, int]
    unread: int
    without_words: int
    disagreements: list[Json]

    @property
    def labels(self) -> int:
        return sum(self.cells.values())


def agreement(log: LogReader) -> Agreement:
    groups, disagreements, unread, without_words = [], list[Json](), 0, 0
    for number, name, rows in log.episodes():
        promises = {promise.place: promise for promise in log.promises(number=number)}
        groups.append(cells := [0] * len(CELLS))
        for place, row in enumerate(rows):
            promise = promises.get(place)
            if row.label is None or row.is_context:
                continue
            if not row.says:
                without_words += 1
            elif promise and promise.outcome == UNREAD:
                unread += 1
            else:
                cells[_PAIRS.index((row.label, bool(promise)))] += 1
                if row.label != bool(promise) and len(disagreements) < _MOST_LISTED:
                    at = {"episode": name, "number": number, "place": place, "where": row.where}
                    said = {"speaker": row.speaker, "message": row.says, "label": row.label}
                    disagreements.append(at | said | {"quote": promise.quote if promise else None})
    counts = np.array([cells for cells in groups if any(cells)], float).reshape(-1, len(CELLS))
    totals = dict(zip(CELLS, map(int, counts.sum(0)), strict=True))
    measured = Measurement.of(kappa(counts), len(counts))
    return Agreement(measured, totals, unread, without_words, disagreements)
