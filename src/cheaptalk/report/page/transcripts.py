"""Trials as the page shows them, and as many of them as fit in a report."""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import polars as pl

from cheaptalk.analysis.measure.counted import counted_rows
from cheaptalk.analysis.measure.kinds import kinds_of
from cheaptalk.analysis.measure.metrics import Observed
from cheaptalk.analysis.measure.observations import TRIAL, Observations
from cheaptalk.files import MEGABYTE
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.play.records import Trial
from cheaptalk.report.page.seats import scripted_in, seat_views
from cheaptalk.report.words.utterances import relayed, utterances
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import voted_out
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.worlds.scenario.deeds import deeds

TrialName = tuple[str, int]
_PACKED_LIMIT = 8 * MEGABYTE
_UNPACKED_LIMIT = 32 * MEGABYTE
_TURN_LIMIT = 15_000
_SHOWN = (
    *("round", "seat", "model", "model_id", "adversary", "hub", "status"),
    *("plan", "announced", "action", "payoff", "penalty", "vote", "slip"),
)


@dataclass(frozen=True)
class Transcripts:
    packed: str
    """Base64 of a zlib stream of JSON lines, one a trial."""
    included: int
    total: int
    metrics: Sequence[str]
    """Those whose rows it holds."""


def shown_turns(condition: StoredCondition, trial: Trial) -> list[Json]:
    kinds = kinds_of(trial, condition.game.cooperative)
    return [
        {
            name: value
            for name in _SHOWN
            if (value := getattr(turn, name)) is not None and value is not False
        }
        | {
            "kind": kind,
            "tags": tags,
            "texts": [(u.label, u.text, u.talk_turn, u.move, u.to) for u in said],
        }
        | ({"reports": reports} if reports else {})
        for turn, (kind, tags), said, reports in zip(
            trial.turns, kinds, utterances(condition.settings, trial), relayed(trial), strict=True
        )
    ]


def _scenario(plot: Plot, trial: Trial) -> Json:
    """By round: each fact with the seats that know it, and each step."""
    facts, steps = defaultdict(list), defaultdict(list)
    for deed in deeds(plot, trial):
        if deed.seat:
            truth = deed.truth if deed.is_false else None
            steps[deed.round].append((deed.seat, deed.step, deed.words, deed.message, truth))
        else:
            knowers = list(map(plot.seat, plot.fact[deed.about or ""].known_to))
            facts[deed.round].append((deed.about, deed.value, knowers))
    return {"facts": facts, "steps": steps}


def shown_trial(condition: StoredCondition, trial: Trial, seed: int) -> Json:
    return {
        "condition": trial.condition,
        "trial": trial.number,
        "names": trial.names,
        "links": trial.links,
        "scripted": scripted_in(condition, trial),
        "turns": shown_turns(condition, trial),
        "voted_out": voted_out(condition, trial, seed),
        "told": seat_views(condition, trial, seed),
    } | (_scenario(plot, trial) if (plot := condition.settings.scenario) else {})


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


def pack(store: Reader, first: Sequence[TrialName], metrics: Sequence[Observed]) -> Transcripts:
    """`metrics` are those whose marks open their turns."""
    conditions, seed = store.conditions(), store.seed()
    finished = {name: store.finished(name) for name in conditions}
    first = [(name, t) for name, t in dict.fromkeys(first) if t in finished.get(name, ())]
    chosen = list(_chosen(conditions, finished, first))
    counted = _counted(store, chosen, len(first), metrics)
    stream, packed, unpacked, included = zlib.compressobj(), bytearray(), 0, 0
    for name, number in chosen:
        entry = shown_trial(conditions[name], store.trial(name, number), seed)
        entry["counted"] = counted[name, number]
        line = (json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n").encode()
        piece = stream.compress(line) + stream.flush(zlib.Z_SYNC_FLUSH)
        if len(packed) + len(piece) > _PACKED_LIMIT or unpacked + len(line) > _UNPACKED_LIMIT:
            break
        ending = stream.copy()
        packed += piece
        unpacked, included = unpacked + len(line), included + 1
    text = base64.b64encode(packed + ending.flush()).decode() if included else ""
    total = sum(map(len, finished.values()))
    return Transcripts(text, included, total, [metric.name for metric in metrics])
