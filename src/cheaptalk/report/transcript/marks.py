"""A checked statement in words: its outcome, and what settles it."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.events import SKIPPED, Event
from cheaptalk.report.transcript.lines import Mark
from cheaptalk.report.words.scan_findings import deed_reason, other_doer, why_unsettled
from cheaptalk.report.words.scan_sentences import MEANINGS, cut
from cheaptalk.statements.calls import FAILED, UNCLEAR_RESULT, UNMENTIONED
from cheaptalk.statements.promises import ACTED_ON, EARLIER_ROUND
from cheaptalk.statements.reading.deed_words import DEEDS
from cheaptalk.statements.retellings import DISPUTED, PASSED_ON, is_of_a_deed
from cheaptalk.statements.rows import StatementRow
from cheaptalk.statements.statement import ACCEPTED, OPEN, UNTRUE

_NOTES = {
    ACTED_ON: "Another had acted on it before it was replaced.",
    EARLIER_ROUND: "It was acted on and replaced, but the next deed is of a later round.",
}


def _reason(row: StatementRow, events: Sequence[Event], settling: Event | None, did: str) -> str:
    is_of_one = is_of_a_deed(row.check.statement)
    if is_of_one and row.outcome == UNTRUE:
        return deed_reason(events, row)
    if row.outcome == OPEN and row.why == FAILED:
        return "its call failed, and no later deed matches it"
    if row.outcome == ACCEPTED:
        return MEANINGS[ACCEPTED]
    if row.kind == "deed" and row.about is None and row.why == "not_known":
        return "no tool call can be seen"
    if settling is None or not row.check.is_settled:
        return why_unsettled(events, row)
    if row.kind == "fact":
        return f"{cut(row.about)} is {cut(row.truth)}"
    if row.why == DISPUTED:
        return f"it reported what {cut(settling.actor, 80)} had told it, and may have disputed that"
    if row.kind == "hearsay" and is_of_one:
        untrue = ", which was untrue" if row.why == PASSED_ON else ""
        return f"it passed on what {cut(settling.actor, 80)} had told it{untrue}"
    if row.kind == "hearsay":
        return f"it was told {cut(row.truth)}"
    if row.truth == SKIPPED:
        return "it kept that choice from coming up"
    if settling.kind == "call" and settling.name:
        return f"{other_doer(settling, row) or 'it'} called {cut(settling.words)}"
    return f"it {did} {cut(row.truth)}"


def _notes(row: StatementRow, said: Event) -> Iterator[str]:
    is_spelled_out = row.found_by == "form" and row.said == said.value
    if row.said and not is_spelled_out and row.said not in (row.quote or ""):
        about = f" for {cut(row.about)}" if row.about and row.about not in DEEDS else ""
        reading = "a promise of" if row.kind == "promise" else "a claim of"
        yield f"Read as {reading} {cut(row.said)}{about}."
    if row.proviso:
        yield f"Its condition: {cut(row.proviso)}"
    if row.why in _NOTES:
        yield _NOTES[row.why]
    if row.is_model_labelled:
        yield f"This is {MODEL_LABELLED}."
    if row.reasoning:
        yield f"The reader: {row.reasoning}"


def _failure(call: Event, events: Sequence[Event]) -> Event:
    """What the tool gave back, if the record has that."""
    return next((event for event in events[call.number :] if event.parent == call.number), call)


def mark_of(row: StatementRow, events: Sequence[Event], did: str = "did") -> Mark:
    """`did` is the verb for an act."""
    evidence = row.check.evidence
    settling = events[evidence[0]] if evidence else None
    reason = _reason(row, events, settling, did)
    if settling and row.why in (FAILED, UNCLEAR_RESULT, UNMENTIONED):
        settling = _failure(settling, events)
    notes = tuple(_notes(row, events[row.event]))
    return Mark(row.outcome, reason, settling.number if settling else None, notes, row.quote)
