"""I was told so: checked against what its source last told the speaker, in the same round."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.statement import UNCHECKED, Check, Statement
from cheaptalk.statements.timeline import Timeline


def check_hearsay(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    """Each statement stands here as its message, with the name and the value that it gives."""
    given = Timeline(
        (events[each.event]._replace(name=each.about, value=each.value) for each in statements),
        lambda message: (message.actor, message.name, message.round),
    )
    for statement in (each for each in statements if each.kind == "hearsay"):
        said = events[statement.event]
        earlier = given.before(said, (statement.source, statement.about, said.round))
        heard = (each for each in earlier if each.moment < said.moment and each.reaches(said.actor))
        if statement.about and (told := next(heard, None)):
            yield compared(statement, told)._replace(told=told.value)
        else:
            yield Check(statement, UNCHECKED, "not_known")
