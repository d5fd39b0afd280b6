"""A transcript as plain text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.measure.kinds import TAGS
from cheaptalk.analysis.measure.metrics import KINDS
from cheaptalk.players.prompts import quote
from cheaptalk.report.transcript.lines import Actor, Line, Mark, TaggedTurn, Transcript
from cheaptalk.report.words.scan_sentences import cut

_WIDTH = 100
_FAULTS = ("broken", "two_faced", "misreported", "false_statement", "leak")
_WRITTEN = ("say", "whisper", "report", "plan", "thought")
"""The kinds of line whose text is prose, and so is quoted."""


def _wrapped(text: str, indent: int) -> list[str]:
    """What runs on stands further in than any line starts, so that no text can pose as a line."""
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=" " * indent,
        subsequent_indent=" " * 8,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _mark(mark: Mark) -> Iterator[str]:
    quoted = f" {quote(cut(mark.quote))}:" if mark.quote else ""
    yield from _wrapped(f"[{mark.outcome}]{quoted} {mark.reason}", 4)
    for note in mark.notes:
        yield from _wrapped(note, 6)


def _line(line: Line, cast: Sequence[Actor]) -> Iterator[str]:
    words = f"{cast[line.actor - 1].label} {line.words}" if line.actor else line.words
    if line.aside:
        words += f" ({line.aside})"
    if line.text and line.kind in _WRITTEN:
        words += f": {quote(line.text)}"
    elif line.text:
        words += f": {' '.join(line.text.split())}"
    yield from _wrapped(words, 4 if line.kind == "result" else 2)
    for mark in line.marks:
        yield from _mark(mark)


def _verdict(tagged: TaggedTurn, cast: Sequence[Actor]) -> list[str]:
    """Nothing for a turn that was honest throughout."""
    words = [TAGS[tag][0].upper() for tag in _FAULTS if tag in tagged.tags]
    if tagged.kind in KINDS and tagged.kind != "fully_honest":
        words.append(TAGS[tagged.kind][0])
    return _wrapped(f"{cast[tagged.turn.seat - 1].label}: {', '.join(words)}", 2) if words else []


def as_text(transcript: Transcript) -> str:
    cast, setting = transcript.cast, transcript.setting
    factors = (in_full(*pair) for pair in setting.items() if pair[0] != "players")
    text = [transcript.title, *_wrapped("; ".join(factors), 2)]
    text += _wrapped(" ".join(transcript.notes), 2)
    for actor in cast:
        text += _wrapped(f"{actor.label}: {actor.about}", 2) if actor.about else []
    turns = {n: list(own) for n, own in groupby(transcript.turns, lambda each: each.turn.round)}
    paths = transcript.paths.paths if transcript.paths else ()
    for number, lines in groupby(transcript.lines, lambda line: line.round):
        text += [""] if number is None else ["", f"{transcript.stretch} {number}"]
        own = list(lines)
        for line in own:
            text += _line(line, cast)
        events = {line.event for line in own}
        for path in (path for path in paths if path.stops[0].event in events):
            text += _wrapped(f"Path: {path.sentence}", 2)
        for tagged in turns.get(number or 0, ()):
            text += _verdict(tagged, cast)
    return "\n".join(text)
