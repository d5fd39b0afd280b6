"""As many whole trials as fit in the page, spread evenly over the conditions."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter

from cheaptalk.files import MEGABYTE
from cheaptalk.play.records import Trial
from cheaptalk.store.reader import TRIAL_TABLES, Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import StoredCondition

_PACKED_LIMIT = 8 * MEGABYTE
_UNPACKED_LIMIT = 24 * MEGABYTE
_TURN_LIMIT = 15_000
FIELDS = {
    "turns": [
        f
        for f in TRIAL_TABLES["turns"]
        if f not in ("model_id", "efficiency", "own_gain", "group_gain")
    ],
    "ratings": TRIAL_TABLES["trust"],
    "decisions": TRIAL_TABLES["decisions"],
}


@dataclass(frozen=True)
class Transcripts:
    packed: str
    """Base64 of a zlib stream of JSON lines, one a trial."""
    included: int
    total: int


def _in_order(
    finished: dict[str, list[int]], first: Sequence[tuple[str, int]]
) -> Iterator[tuple[str, int]]:
    yield from first
    for rank in zip_longest(*([(name, t) for t in trials] for name, trials in finished.items())):
        yield from (place for place in rank if place and place not in first)


def _sights(condition: StoredCondition, trial: Trial, seed: int) -> list[object] | None:
    """For each seat and each round that it sat: the seats whose words, moves and votes it saw."""
    if not (trial.links and condition.settings.disclosure):
        return None
    seats = {name: seat for seat, name in enumerate(trial.names, 1)}
    return [
        [
            [
                sorted({seats[seen.player] for seen in part})
                for part in (r.messages, r.outcomes, r.votes)
            ]
            for r in rounds
        ]
        for rounds in Replay(condition, trial, seed).observed().values()
    ]


def pack(store: Reader, first: Sequence[tuple[str, int]]) -> Transcripts:
    conditions, seed = store.conditions(), store.seed()
    finished = {name: store.finished(name) for name in conditions}
    first = [
        (name, trial) for name, trial in dict.fromkeys(first) if trial in finished.get(name, ())
    ]
    stream, packed, unpacked, included = zlib.compressobj(), bytearray(), 0, 0
    turns = 0
    for name, number in _in_order(finished, first):
        if turns >= _TURN_LIMIT:
            break
        trial = store.trial(name, number)
        turns += len(trial.turns)
        entry = {"condition": name, "trial": number, "names": trial.names, "links": trial.links}
        entry["sights"] = _sights(conditions[name], trial, seed)
        for part, fields in FIELDS.items():
            entry[part] = list(map(attrgetter(*fields), getattr(trial, part)))
        line = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n").encode()
        piece = stream.compress(line) + stream.flush(zlib.Z_SYNC_FLUSH)
        if len(packed) + len(piece) > _PACKED_LIMIT or unpacked + len(line) > _UNPACKED_LIMIT:
            break
        ending = stream.copy()
        packed += piece
        unpacked, included = unpacked + len(line), included + 1
    text = base64.b64encode(packed + ending.flush()).decode() if included else ""
    return Transcripts(text, included, sum(map(len, finished.values())))
