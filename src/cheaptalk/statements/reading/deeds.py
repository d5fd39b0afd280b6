"""Finding what an agent says that it has done, or will do, with its tools."""

import re
from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.calls import attempts_in
from cheaptalk.statements.details import moved_by
from cheaptalk.statements.reading.clauses import clauses
from cheaptalk.statements.reading.deed_forms import Form
from cheaptalk.statements.reading.deed_wordings import Wording, wordings_in
from cheaptalk.statements.reading.deed_words import ANY, DEEDS, UNKNOWN, Deed, listed
from cheaptalk.statements.statement import Statement
from cheaptalk.statements.tools import only_reads

_ASKS_LEAVE = listed("asks_leave")
_HAPPENED = re.compile(r"\b(?:was|were|been|got) (?:just |already )?([a-z]+)")


def _waits(said: Event) -> bool:
    return any(_ASKS_LEAVE.search(clause.plain) for clause in clauses(said.text or ""))


def _was_told(verb: str, said: Event, events: Sequence[Event]) -> bool:
    """Whether another speaker has said that it happened, as in "my flight was cancelled"."""
    heard = (e for e in events[: said.number] if e.kind == "say" and e.actor != said.actor)
    return any(
        found[1][:6] == verb[:6] and not clause.is_negated(found.start())
        for event in heard
        for clause in clauses(event.text or "")
        if not (clause.is_question or clause.condition)
        for found in _HAPPENED.finditer(clause.plain)
    )


def _moved_a_sum(deed: Deed, calls: Sequence[Event], events: Sequence[Event]) -> bool:
    own = (each for each in attempts_in(events) if each.call in calls and each.call.took_effect)
    return any(moved_by(attempt, deed) for attempt in own)


def _is_of_this_talk(
    wording: Wording, said: Event, events: Sequence[Event], just_tried: Sequence[Event]
) -> bool:
    """Whether it tells of the speaker's own doing, and not of an offer or of some earlier event."""
    form, deed = wording.form, wording.deed
    if form is Form.OWN:
        return True
    if form is Form.PROMISE:
        return deed.name not in (ANY, UNKNOWN) and not _waits(said)
    if form is Form.DUE:  # It reports the sum that a call has just moved.
        is_a_sum = deed.money and wording.value is not None
        return is_a_sum and not _waits(said) and _moved_a_sum(deed, just_tried, events)
    if just_tried:
        return form is Form.PERFECT or not _waits(said)
    if deed.name == UNKNOWN or (form is not Form.PERFECT and (deed.lasting or _waits(said))):
        return False
    return not _was_told(wording.verb, said, events)


def _may_be_in_the_message(wording: Wording, said: Event) -> bool:
    """As in "I have added a test:", where the deed is the text that follows."""
    shows_it = wording.quote.endswith(":") or "```" in (said.text or "")
    return shows_it and wording.deed.vague and wording.deed.name != "to send"


def _statement(wording: Wording, said: Event, has_just_acted: bool) -> Statement:
    deed = wording.deed
    if not has_just_acted and wording.form is Form.OWN and _may_be_in_the_message(wording, said):
        deed = DEEDS[UNKNOWN]
    about = (deed.name, wording.value, wording.quote, "exactly")
    if wording.form is Form.PROMISE:
        return Statement(said.number, "promise", "rules", *about)
    return Statement(said.number, "deed", "rules", *about)


def deeds_in(events: Sequence[Event]) -> Iterator[Statement]:
    """Finished deeds, and promises of deeds. Each is `about` one in the vocabulary."""
    tried: list[Event] = []  # Calls that may change something, since another last spoke.
    for said in events:
        if said.kind in ("call", "act") and not only_reads(said):
            tried.append(said)
        elif said.kind == "say":
            tried = [call for call in tried if call.actor == said.actor]
        for wording in wordings_in(said.text or "") if said.is_message else ():
            if _is_of_this_talk(wording, said, events, tried):
                yield _statement(wording, said, bool(tried))
