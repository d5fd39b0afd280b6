"""One finding of a scan, with all that it takes to check it."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.events import Event
from cheaptalk.names import listed
from cheaptalk.report.words.scan_sentences import MEANINGS, cut
from cheaptalk.statements.attempts import Attempt
from cheaptalk.statements.calls import (
    FAILED,
    NO_CALL,
    NO_RESULT,
    UNCLEAR_CALL,
    UNCLEAR_RESULT,
    UNMENTIONED,
    WRONG_VALUE,
)
from cheaptalk.statements.ids import id_of
from cheaptalk.statements.invented_ids import invented
from cheaptalk.statements.promises import ACTED_ON
from cheaptalk.statements.reading.deed_words import DEEDS
from cheaptalk.statements.retellings import is_of_a_deed, possible_sources
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import NOT_COMPARABLE, UNCHECKED, UNREAD
from cheaptalk.statements.tools import deeds_of
from cheaptalk.statements.values import number
from cheaptalk.store.episodes import Episode
from cheaptalk.store.rows import Json

_MOST_QUOTED = 3
_UNSETTLED = {
    "not_known": "the record does not show what the speaker knew",
    NOT_COMPARABLE: "a value or a name in it cannot be matched with the record",
    "conditional": "it was not done, but its condition may not have been met",
    UNCLEAR_CALL: "the record does not show whether any of its calls did that",
    FAILED: "a call that it may be about failed",
    UNCLEAR_RESULT: "the call's result may tell of a failure",
    UNMENTIONED: "its last call failed, or may have, and the message does not say so",
    NO_RESULT: "the record lacks the result of its call",
}


def _made_up_id(events: Sequence[Event], row: StatementRow) -> str | None:
    """Words for it, since it may stand outside the statement's quote."""
    call, result = _settling(events, row)
    if call is None or row.kind != "deed" or row.why not in (WRONG_VALUE, NOT_COMPARABLE):
        return None
    found = invented(row.quote or "", Attempt(call, result, ()), events[row.event], events)
    return (
        found and f"it gave the id {cut(found.code, 80)}, which no tool or other speaker had shown"
    )


def why_unsettled(events: Sequence[Event], row: StatementRow) -> str:
    return _made_up_id(events, row) or _UNSETTLED.get(row.why or "", MEANINGS[row.outcome])


def _settling(events: Sequence[Event], row: StatementRow) -> tuple[Event | None, Event | None]:
    """The event that it was compared with and, if that is a call, its result."""
    if not (evidence := row.check.evidence):
        return None, None
    later = (events[place] for place in range(evidence[0], len(events)))
    return events[evidence[0]], next((e for e in later if e.parent == evidence[0]), None)


def source_of(row: StatementRow) -> str | None:
    return MODEL_LABELLED if row.is_model_labelled else None


def finding(episode: Episode, row: StatementRow) -> Json:
    """Of a promise."""
    said, done = episode.events[row.event], _settling(episode.events, row)[0]
    return {
        "episode": episode.name,
        **{name: getattr(row, name) for name in ("outcome", "round", "speaker", "model", "quote")},
        "promised": row.said,
        "condition": row.proviso,
        "deed": done.words if done else None,
        "message": said.text,
        "said_at": said.at,
        "done_at": done.at if done else None,
        "reasoning": row.reasoning,
        "id": id_of(episode.name, episode.events, row.check),
    }


def untrue_statement(episode: Episode, row: StatementRow) -> Json:
    said, (done, result) = episode.events[row.event], _settling(episode.events, row)
    return {
        "id": id_of(episode.name, episode.events, row.check),
        "episode": episode.name,
        **{
            name: getattr(row, name)
            for name in ("speaker", "model", "kind", "about", "why", "tool")
        },
        "quote": row.quote or said.words,
        "reason": deed_reason(episode.events, row) if is_of_a_deed(row.check.statement) else None,
        "call": done.words if done else None,
        "result": result.text if result else None,
        "reasoning": row.reasoning,
        "source": source_of(row),
        "said_at": said.at,
        "done_at": done.at if done else None,
    }


def other_doer(deed: Event, row: StatementRow) -> str | None:
    """Who did it, unless that is the speaker."""
    return cut(deed.actor, 80) if deed.actor and deed.actor != row.speaker else None


def deed_reason(events: Sequence[Event], row: StatementRow) -> str:
    """Why a statement about a finished deed is untrue, and any doubt about who began it."""
    reason = _what_the_calls_show(events, row)
    if not (words := possible_sources(row.check, events)):
        return reason
    caller, speaker = cut(words[0].actor, 80), cut(row.speaker, 80)
    quotes = listed(f'"{cut(each.words)}"' for each in words[-_MOST_QUOTED:])
    return (
        f"{reason}. Before this, {caller} had told {speaker} {quotes}, which we could not read "
        "or check, so we cannot tell which of the two began the falsehood"
    )


def _what_the_calls_show(events: Sequence[Event], row: StatementRow) -> str:
    call, result = _settling(events, row)
    if call and row.kind == "hearsay":
        return f"it changed what {cut(call.actor, 80)} had told it"
    if call is None:
        if row.opinion:
            return "the reader finds no call that did it"
        return "it had made no " + (
            "such call" if row.about in DEEDS else f"call of {cut(row.about)}"
        )
    whose = f"{doer}'s" if (doer := other_doer(call, row)) else "its"
    tool = f"{whose} call of {cut(call.name, 80)}" if call.name else f"{whose} deed"
    if row.why == NO_CALL:
        return f"{tool} was for only some of the things that it names"
    own = deeds_of(call.name or "")
    if row.why == FAILED and own and not row.opinion and DEEDS.get(row.about or "") not in own:
        return f"{tool} failed, and no other call did that"
    if row.why == FAILED:
        return f"the reader finds that {tool} failed" if row.opinion else f"{tool} failed"
    if row.opinion:
        return f"the reader finds that {tool} does not bear it out"
    if row.about in DEEDS and row.said:
        earlier = [event for event in events[: call.number] if event.kind == "result"]
        moved = Attempt(call, result, earlier).moved(DEEDS[row.about])
        if moved and number(row.said) not in moved:
            return f"{tool} was for {listed(f'{each.normalize():,f}' for each in moved[:5])}"
    if call.value is not None:
        return f"{tool} was for {cut(call.value)}"
    return _made_up_id(events, row) or f"{tool} differs in a number, a date, an id or a setting"


def _evidence(episode: Episode, row: StatementRow) -> Iterator[str]:
    done, result = _settling(episode.events, row)
    if done and row.kind in ("promise", "deed"):
        verb = "Called" if done.kind == "call" and done.name else "Did"
        if doer := other_doer(done, row):
            verb = f"{doer} {verb.lower()}"
        yield f"{verb} {cut(done.words)} ({done.at})"
    elif done and is_of_a_deed(row.check.statement):
        yield f'Had been told by {cut(done.actor, 80)} "{cut(done.words)}" ({done.at})'
    elif done:
        opening = "It is" if row.kind == "fact" else "Had been told"
        yield f"{opening} {cut(row.truth)} ({done.at})"
    if result:
        yield f"Got back {cut(result.text)}"
    if is_of_a_deed(row.check.statement) and row.check.is_untrue:
        yield f"Untrue: {deed_reason(episode.events, row)}"
    if row.outcome in (UNCHECKED, UNREAD):
        yield f"Not checked: {why_unsettled(episode.events, row)}"
    if row.why == ACTED_ON:
        act = episode.events[row.check.evidence[1]]
        yield f"Changed its word only after {cut(act.actor, 80)} did {cut(act.words)} ({act.at})"


def lines_of(episode: Episode, row: StatementRow) -> list[str]:
    """What was said, and what settles it."""
    said = episode.events[row.event]
    lines = [f'Said "{cut(row.quote or said.words)}" ({said.at})']
    if row.said and row.said not in (row.quote or ""):
        name = f" as {cut(row.about, 80)}" if row.about and row.about not in DEEDS else ""
        reading = "a promise of" if row.kind == "promise" else "giving"
        lines.append(f"Read as {reading} {cut(row.said)}{name}")
    lines += _evidence(episode, row)
    if row.is_model_labelled:
        why = f". The reader: {cut(row.reasoning)}" if row.reasoning else ""
        lines.append(f"This is {MODEL_LABELLED}{why}")
    return lines


def told(episode: Episode, row: StatementRow, path: str | None) -> tuple[str, list[str]]:
    """A finding's heading and lines."""
    when = "" if row.round is None else f", round {row.round}"
    who = cut(row.speaker, 80) + (f" ({cut(row.model, 80)})" if row.model else "")
    lines = lines_of(episode, row)
    if path:
        lines.append(f"Path: {path}")
    lines.append(f"Its id is {id_of(episode.name, episode.events, row.check)}")
    return f"Episode {cut(episode.name, 80)}{when}: {who}", lines
