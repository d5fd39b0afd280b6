"""The rows of a list, each with the lines from which the page takes its excerpt."""

from functools import cache

from cheaptalk.report.page.packed_lines import packed_line
from cheaptalk.report.page.transcripts import shown_turn
from cheaptalk.report.transcript.lines import Transcript
from cheaptalk.report.transcript.stored_whole import EpisodeTranscriber
from cheaptalk.report.transcript.trials import Transcriber
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json


def with_turns(store: Reader, rows: list[Json]) -> list[Json]:
    """A row about a whole round or trial has no turn."""
    conditions, transcriber = store.conditions(), Transcriber(store)

    @cache
    def transcript(name: str, number: int) -> Transcript:
        return transcriber.transcript(conditions[name], store.trial(name, number))

    for row in rows:
        row |= {"turn": None, "lines": []}
        if not (row["round"] and row["seat"]):
            continue
        whole, place = transcript(row["condition"], row["trial"]), (row["round"], row["seat"])
        turn = whole.turns[(row["round"] - 1) * len(whole.cast) + row["seat"] - 1]
        own = (line for line in whole.lines if (line.round, line.actor) == place)
        row |= {"turn": shown_turn(turn), "lines": list(map(packed_line, own))}
    return rows


def with_events(store: Reader, rows: list[Json]) -> list[Json]:
    transcript = cache(EpisodeTranscriber(store).transcript)
    for row in rows:
        whole = transcript(row["condition"], row["trial"])
        line = next(line for line in whole.lines if line.event == row["event"])
        actor = whole.cast[line.actor - 1] if line.actor else None
        row |= {"title": whole.title, "actor": actor, "lines": [packed_line(line)]}
    return rows
