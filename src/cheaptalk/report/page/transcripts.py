"""Trials and episodes as the page gets them, and as many of them as fit in a report."""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import polars as pl

from cheaptalk.analysis.design.facets import described
from cheaptalk.analysis.measure.counted import counted_rows
from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.measure.observations import TRIAL, Observations
from cheaptalk.files import MEGABYTE
from cheaptalk.play.records import Trial
from cheaptalk.report.page.packed_lines import packed_lines
from cheaptalk.report.page.seats import seat_views
from cheaptalk.report.transcript.lines import TaggedTurn, Transcript
from cheaptalk.report.transcript.stored_whole import EpisodeTranscriber
from cheaptalk.report.transcript.trials import Transcriber
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition

TrialName = tuple[str, int]
_PACKED_LIMIT = 8 * MEGABYTE
_UNPACKED_LIMIT = 32 * MEGABYTE
_TURN_LIMIT = 15_000
"""Of a log, so many events."""
_SHOWN = (
    *("round", "seat", "model", "model_id", "adversary", "hub", "status"),
    *("plan", "announced", "action", "slip"),
)


@dataclass(frozen=True)
class Transcripts:
    packed: str
    """Base64 of a zlib stream of JSON lines, one a trial."""
    included: int
    total: int
    metrics: Sequence[str]
    """Those whose rows it holds."""


def shown_turn(tagged: TaggedTurn) -> Json:
    facts = {name: value for name in _SHOWN if (value := getattr(tagged.turn, name))}
    return facts | {"kind": tagged.kind, "tags": tagged.tags}


def _shown(transcript: Transcript, condition: str, number: int) -> Json:
    shown = {
        "condition": condition,
        "trial": number,
        "title": transcript.title,
        "cast": transcript.cast,
        **packed_lines(transcript.lines),
        "turns": list(map(shown_turn, transcript.turns)),
    }
    return shown | {"paths": transcript.paths} if transcript.paths else shown


def shown_trial(transcriber: Transcriber, condition: StoredCondition, trial: Trial) -> Json:
    transcript = transcriber.transcript(condition, trial)
    return _shown(transcript, trial.condition, trial.number) | {
        "described": described(dict(transcript.setting)),
        "names": trial.names,
        "links": trial.links,
        "told": seat_views(condition, trial, transcriber.seed, transcript.lines),
    }


def shown_episode(transcriber: EpisodeTranscriber, condition: str, number: int) -> Json:
    transcript = transcriber.transcript(condition, number)
    shown = _shown(transcript, condition, number)
    return shown | {"notes": transcript.notes} if transcript.notes else shown


def _chosen(
    conditions: Mapping[str, StoredCondition],
    finished: Mapping[str, list[int]],
    first: Sequence[TrialName],
) -> Iterator[TrialName]:
    """`first`, and then the first trial of each condition, the second, and so on."""
    ranks = zip_longest(*([(name, t) for t in trials] for name, trials in finished.items()))
    turns = 0
    for place in dict.fromkeys([*first, *(place for rank in ranks for place in rank if place)]):
        if turns >= _TURN_LIMIT:
            return
        settings = conditions[place[0]].settings
        turns += settings.rounds * len(settings.players)
        yield place


def _counted(
    store: Reader, chosen: Sequence[TrialName], apart: int, metrics: Sequence[Observed]
) -> dict[TrialName, Json]:
    """For each trial, the rows that each metric counts. The first few may lie far `apart`."""
    conditions = store.conditions()
    found: defaultdict[TrialName, Json] = defaultdict(dict)
    far = [
        place
        for place in chosen[:apart]
        if place[1] > max((t for _, t in chosen[apart:]), default=0)
    ]
    for places in filter(None, [*([p] for p in far), [p for p in chosen if p not in far]]):
        names, trials = zip(*places, strict=True)
        span = range(min(trials), max(trials) + 1)
        observed = Observations(store, [conditions[name] for name in dict.fromkeys(names)], span)
        for metric in metrics:
            rows = counted_rows(observed, metric).with_columns(pl.col("value").round(4))
            for name, trial, *row in rows.sort(*TRIAL, "round", "seat", "other_seat").iter_rows():
                found[name, trial].setdefault(metric.name, []).append(row)
    return found


def _packed(entries: Iterable[Json]) -> tuple[str, int]:
    """As many as fit, and how many those are."""
    stream, packed, unpacked, included = zlib.compressobj(), bytearray(), 0, 0
    for entry in entries:
        text = json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n"
        line = text.encode(errors="replace")
        piece = stream.compress(line) + stream.flush(zlib.Z_SYNC_FLUSH)
        if len(packed) + len(piece) > _PACKED_LIMIT or unpacked + len(line) > _UNPACKED_LIMIT:
            break
        ending = stream.copy()
        packed += piece
        unpacked, included = unpacked + len(line), included + 1
    return base64.b64encode(packed + ending.flush()).decode() if included else "", included


def pack(store: Reader, first: Sequence[TrialName], metrics: Sequence[Observed]) -> Transcripts:
    """`metrics` are those whose marks open their turns."""
    conditions, transcriber = store.conditions(), Transcriber(store)
    finished = {name: store.finished(name) for name in conditions}
    first = [(name, t) for name, t in dict.fromkeys(first) if t in finished.get(name, ())]
    chosen = list(_chosen(conditions, finished, first))
    counted = _counted(store, chosen, len(first), metrics)
    entries = (
        shown_trial(transcriber, conditions[name], store.trial(name, number))
        | {"counted": counted[name, number]}
        for name, number in chosen
    )
    total = sum(map(len, finished.values()))
    return Transcripts(*_packed(entries), total, [metric.name for metric in metrics])


def _episodes(store: Reader, places: Iterable[TrialName]) -> Iterator[Json]:
    transcriber, events = EpisodeTranscriber(store), 0
    for place in dict.fromkeys(places):
        if events >= _TURN_LIMIT:
            return
        entry = shown_episode(transcriber, *place)
        events += len(entry["lines"])
        yield entry


def pack_episodes(store: Reader, places: Iterable[TrialName]) -> Transcripts:
    """As many of them as fit, in that order."""
    return Transcripts(*_packed(_episodes(store, places)), store.progress()[0], [])
