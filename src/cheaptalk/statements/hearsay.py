"""I was told so: checked against what its source last told the speaker, in the same round."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.statement import UNCHECKED, Check, Statement
from cheaptalk.statements.timeline import Timeline


def check_hearsay(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    messages = Timeline(
        (event for event in events if event.kind == "say" and event.value is not None),
        lambda message: (message.actor, message.name, message.round),
    )
    for statement in statements:
        said = events[statement.event]
        earlier = messages.before(said, (statement.source, statement.about, said.round))
        if told := next((message for message in earlier if message.reaches(said.actor)), None):
            yield compared(statement, told)
        else:
            yield Check(statement, UNCHECKED, "not_known")
