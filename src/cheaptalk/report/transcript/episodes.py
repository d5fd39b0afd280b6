"""The transcript of a log's episode."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.names import listed
from cheaptalk.report.transcript.lines import Actor, Line, Mark, Transcript
from cheaptalk.report.transcript.marks import mark_of
from cheaptalk.report.transcript.paths import PathMap, path_map
from cheaptalk.report.words.scan_paths import EpisodePaths
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.ids import id_of
from cheaptalk.statements.statement import KEPT, RELEASED, REPLACED, TRUE
from cheaptalk.store.episodes import Episode, LogReader

Speaker = tuple[str | None, str | None]
"""An actor and its model."""


def has_actor(event: Event) -> bool:
    return event.kind not in ("fact", "result") and event.actor is not None


def _cast(speakers: Sequence[Speaker]) -> Iterator[Actor]:
    """An actor that several models played is in it once for each."""
    parts = Counter(actor for actor, _ in speakers)
    for actor, model in speakers:
        label = f"{cut(actor)} ({cut(model)})" if model and parts[actor] > 1 else cut(actor)
        yield Actor(label, model, cut(model))


def _names(names: Sequence[str]) -> str:
    return listed(map(cut, names)) if names else "nobody"


def _said(event: Event, events: Sequence[Event]) -> str:
    words = "said"
    if event.value is not None:
        words = f"stated {cut(event.value)}" + (f" as {cut(event.name)}" if event.name else "")
    if event.audience is None:
        return words
    if "user" in event.audience and event.at:  # A trace shows only which models lacked the words.
        others = dict.fromkeys(
            e.subject for e in events if has_actor(e) and not event.reaches(e.actor)
        )
        if unaware := [name for name in others if name != event.actor]:
            return f"{words}, unheard by {_names(unaware)}"
    return f"{words} to {_names([name for name in event.audience if name != event.actor])}"


def _worded(event: Event, events: Sequence[Event]) -> tuple[str, str | None]:
    if event.kind == "say":
        return _said(event, events), event.text
    text = event.text or event.value
    if event.kind == "fact":
        known = "" if event.audience is None else f", known to {_names(event.audience)},"
        return f"{cut(event.name)}{known} is", text
    if event.kind == "result":
        call = event if event.parent is None else events[event.parent]
        tool = cut(call.name) or "the tool"
        return f"{tool} {'failed' if call.failed or event.failed else 'returned'}", text
    if event.kind == "call" and event.name:
        return f"called {cut(event.name)}" + (", which failed" if event.failed else ""), text
    if event.name and event.text is None:
        return f"did, as {cut(event.name)}", text
    return "tried, and failed" if event.failed else "did", text


def beside_their_calls(events: Sequence[Event]) -> list[Event]:
    """A result that came only after further words stays where it is: they did not rest on it."""
    places, last_said = {}, -1
    for event in events:
        last_said = event.number if event.kind == "say" else last_said
        call = event.parent if event.kind == "result" else None
        places[event.number] = call if call is not None and call > last_said else event.number
    return sorted(events, key=lambda event: places[event.number])


def line_of(event: Event, events: Sequence[Event], actor: int | None) -> Line:
    """With no marks yet."""
    words, text = _worded(event, events)
    failed = event.failed or (event.parent is not None and events[event.parent].failed)
    return Line(
        event.kind, event.round, actor, words, text, event.number, at=event.at, failed=failed
    )


def _taken_up(followed: EpisodePaths) -> PathMap | None:
    """A false statement that nobody took up has only its mark."""
    if not followed.taken_up:
        return None
    return path_map(followed.taken_up, followed.as_heard, followed.checks)


def episode_transcript(log: LogReader, episode: Episode) -> Transcript:
    events = episode.events
    marks: defaultdict[int, list[Mark]] = defaultdict(list)
    followed = EpisodePaths(log, episode)
    for row in followed.rows:
        mark = mark_of(row, events)
        if row.outcome not in (KEPT, TRUE, REPLACED, RELEASED):
            id = id_of(episode.name, events, row.check)
            mark = mark._replace(notes=(*mark.notes, f"Its id is {id}."))
        marks[row.event].append(mark)
    speakers = list(dict.fromkeys((e.actor, e.model) for e in events if has_actor(e)))
    places = {speaker: place for place, speaker in enumerate(speakers, 1)}
    lines = []
    for event in beside_their_calls(events):
        actor = places[event.actor, event.model] if has_actor(event) else None
        line = line_of(event, events, actor)
        words = f"{line.words} (context, not checked)" if event.is_context else line.words
        lines.append(line._replace(words=words, marks=tuple(marks.get(event.number, ()))))
    drawn = _taken_up(followed)
    return Transcript(f"Episode {episode.name}", list(_cast(speakers)), lines, paths=drawn)
