"""Where the rules may have misread an episode. Each doubt is counted, and becomes a caution."""

import re
from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.statement import BROKEN, OPEN, REPLACED, Check
from cheaptalk.statements.values import sign

_CONDITIONAL = re.compile(r"\b(if|unless|as long as|provided|otherwise)\b", re.IGNORECASE)
_NEARBY = 200
"""How many events are looked through for a further deed."""


def _acts_again(events: Sequence[Event], deed: Event) -> bool:
    """Whether its speaker has another deed in that round, before it next speaks."""
    for event in events[deed.number + 1 : deed.number + _NEARBY]:
        if event.round != deed.round:
            break
        if event.actor == deed.actor and (event.is_deed or event.is_message):
            return event.is_deed
    return False


def _of_a_settled(events: Sequence[Event], found: Check, changed: bool) -> Iterator[str]:
    said, deed = events[found.statement.event], events[found.evidence[0]]
    if None not in (said.round, deed.round) and said.round != deed.round:
        yield "later_round"
    if deed.value is None:
        return
    side, is_broken = sign(found.statement.value, deed.value), found.outcome == BROKEN
    if side is None and found.statement.value:
        yield f"words_{found.outcome}"
    if is_broken and side == 1:
        yield "above"
    if is_broken and _CONDITIONAL.search(said.text or ""):
        yield "conditional"
    if (changed or is_broken) and _acts_again(events, deed):
        yield "acts_again" if is_broken else "unpaired"


def doubts(events: Sequence[Event], checks: Sequence[Check]) -> Iterator[str]:
    """Of the promises that name no deed, since the rule had to take the next one for it."""
    deeds = [event for event in events if event.is_deed]
    if deeds and not any(event.kind == "say" and not event.is_context for event in events):
        yield "wordless"
    replaced: dict[str | None, set[str]] = {}
    for found in checks:
        promise, speaker = found.statement, events[found.statement.event].actor
        if promise.kind != "promise" or promise.about:
            continue
        if found.outcome == REPLACED:
            replaced.setdefault(speaker, set()).update(filter(None, [promise.value]))
            continue
        changed = False
        for earlier in replaced.pop(speaker, ()):
            if earlier != promise.value and sign(earlier, promise.value) != 0:
                changed = True
                yield "changed"
        if found.is_settled:
            yield from _of_a_settled(events, found, changed)
        last = deeds[-1] if deeds and found.outcome == OPEN else None
        if last and last.number > promise.event and last.actor != speaker:
            yield "others_acted"
