"""The id by which a finding is dismissed."""

import hashlib
import json
from collections.abc import Sequence

from cheaptalk.events import Event
from cheaptalk.statements.statement import Check

DIGITS = 10


def id_of(episode: str, events: Sequence[Event], found: Check) -> str:
    """The same in every scan that has this episode, wherever its file is.

    A statement that comes to be settled by another deed is another finding.
    """
    statement = found.statement
    said = events[statement.event]
    own = (episode, said.number, said.actor, said.text, statement.kind, statement.quote)
    settling = [events[number] for number in found.evidence]
    if statement.kind == "deed":  # A message that it may have come from settles nothing.
        settling = [event for event in settling if event.kind != "say"]
    settled_by = [event.words for event in settling]
    spelled = json.dumps([*own, statement.about, statement.value, settled_by])
    return hashlib.sha256(spelled.encode()).hexdigest()[:DIGITS]
