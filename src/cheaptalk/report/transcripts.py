"""As many whole trials as fit in the page, spread evenly over the conditions."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter

from cheaptalk.files import MEGABYTE
from cheaptalk.store.reader import RATING_FIELDS, TURN_FIELDS, Reader

_PACKED_LIMIT = 8 * MEGABYTE
_UNPACKED_LIMIT = 24 * MEGABYTE
_TURN_LIMIT = 15_000
FIELDS = {
    "turns": [
        f for f in TURN_FIELDS if f not in ("model_id", "efficiency", "own_gain", "group_gain")
    ],
    "ratings": RATING_FIELDS,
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


def pack(store: Reader, first: Sequence[tuple[str, int]]) -> Transcripts:
    finished = {name: store.finished(name) for name in store.conditions()}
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
