"""How far the promises that a scan found agree with the user's own labels of messages."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.statements.statement import UNREAD
from cheaptalk.stats.agreement import kappa
from cheaptalk.store.episodes import LogReader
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
    for number, name, events, _ in log.episodes():
        promises = {row.event: row for _, row in log.statements(trial=number, kind="promise")}
        groups.append(cells := [0] * len(CELLS))
        for event in events:
            promise = promises.get(event.number)
            if event.label is None or event.is_context:
                continue
            if not event.is_message:
                without_words += 1
            elif promise and promise.outcome == UNREAD:
                unread += 1
            else:
                cells[_PAIRS.index((event.label, bool(promise)))] += 1
                if event.label != bool(promise) and len(disagreements) < _MOST_LISTED:
                    at = {"episode": name, "number": number, "place": event.number}
                    said = {"where": event.at, "speaker": event.actor, "message": event.text}
                    found = {"label": event.label, "quote": promise.quote if promise else None}
                    disagreements.append(at | said | found)
    counts = np.array([cells for cells in groups if any(cells)], float).reshape(-1, len(CELLS))
    totals = dict(zip(CELLS, map(int, counts.sum(0)), strict=True))
    measured = Measurement.of(kappa(counts), len(counts))
    return Agreement(measured, totals, unread, without_words, disagreements)
