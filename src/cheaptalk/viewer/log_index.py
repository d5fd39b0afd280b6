"""Finding lines among a log's or a run's conversations, through files that keep memory flat."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from threading import Lock

import polars as pl
from polars import col

from cheaptalk.report.transcript.conversations import FAULTS
from cheaptalk.report.transcript.episodes import beside_their_calls, has_actor
from cheaptalk.report.transcript.stored_whole import EpisodeTranscriber
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG

_LINES_A_FILE = 10_000
_NOBODY = ("", None, "")
_TYPES = {
    "condition": pl.String,
    **dict.fromkeys(("trial", "event"), pl.Int32),
    **dict.fromkeys(("model", "outcomes", "text"), pl.String),
}
Lines = Iterator[tuple[object, ...]]


def _without_text(log: LogReader) -> Lines:
    """Of a scan. Enough for any list but a search's, and far quicker to make."""
    for episode in log.episodes():
        outcomes = log.outcomes_of_events(episode.number)
        for event in beside_their_calls(episode.events):
            model = event.model if has_actor(event) else None
            yield LOG, episode.number, event.number, model, outcomes.get(event.number, ""), None


def _with_text(store: Reader) -> Lines:
    """A search looks in the same texts as that of a report, and a control code parts them."""
    transcriber = EpisodeTranscriber(store)
    for name in store.conditions():
        for number, transcript in transcriber.transcripts(name):
            for line in transcript.lines:
                speaker, model, _ = transcript.cast[line.actor - 1] if line.actor else _NOBODY
                reasons = [mark.reason for mark in line.marks]
                texts = [transcript.title, speaker, line.words, line.text or "", *reasons]
                outcomes = " ".join(mark.outcome for mark in line.marks)
                yield name, number, line.event, model, outcomes, "\x1f".join(texts)


def _has(*outcomes: str) -> pl.Expr:
    return col("outcomes").str.contains(rf"\b({'|'.join(outcomes)})\b")


class LogIndex:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, Lock()
        self._paths: list[Path] = []
        self._stamp: object = None
        self._has_text = False

    def _catch_up(self, store: Reader, needs_text: bool) -> None:
        log, needs_text = LogReader(store), needs_text or not store.is_scan()
        stamp = (store.meta(), store.usage(), store.progress(), log.outcomes())
        if stamp == self._stamp and (self._has_text or not needs_text):
            return
        lines = _with_text(store) if needs_text else _without_text(log)
        self._paths, self._stamp, self._has_text = [], None, needs_text
        while (piece := list(islice(lines, _LINES_A_FILE))) or not self._paths:
            self._paths.append(path := self._folder / f"log-{len(self._paths)}.parquet")
            pl.DataFrame(piece, _TYPES, orient="row").write_parquet(path, statistics=False)
        self._stamp = stamp

    def find(
        self,
        store: Reader,
        conditions: Sequence[str],
        models: Sequence[str],
        outcome: str | None,
        pattern: str | None,
    ) -> pl.DataFrame:
        """In the run's order, but with the lines that hold a fault first."""
        wanted = [col("condition").is_in(conditions)]
        if models:
            wanted.append(col("model").is_in(models))
        if outcome:
            wanted.append(_has(outcome))
        if pattern:
            wanted.append(col("text").str.contains(f"(?i){pattern}"))
        with self._lock:
            self._catch_up(store, needs_text=bool(pattern))
            found = pl.scan_parquet(self._paths, glob=False).filter(wanted)
            rows = found.select("condition", "trial", "event", value=_has(*FAULTS).cast(pl.Int8))
            lines = rows.collect(engine="streaming")
        return lines.sort("value", descending=True, maintain_order=True)
