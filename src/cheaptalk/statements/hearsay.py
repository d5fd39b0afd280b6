"""I was told so: checked against what the speaker had been told, in the same round."""

from collections.abc import Iterator, Sequence
from itertools import islice

from cheaptalk.events import Event
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.statement import TRUE, UNCHECKED, UNTRUE, Check, Statement
from cheaptalk.statements.tellings import Tellings, standing


def _against(statement: Statement, told: Sequence[Event]) -> Check:
    """It is true if any of them bears it out, and then its evidence is all that do."""
    checks = [compared(statement, message)._replace(told=message.value) for message in told]
    if agreeing := [found for found in checks if found.outcome == TRUE]:
        return agreeing[0]._replace(evidence=tuple(dict.fromkeys(f.evidence[0] for f in agreeing)))
    if not checks:
        return Check(statement, UNCHECKED, "not_known")
    return next((found for found in checks if found.outcome == UNCHECKED), checks[0])


def check_hearsay(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    """With a source, it is held to that source's last word. With none, to anyone's last word.

    Where a message's words and its form gave different values, words may pass on either.
    """
    accounts = [Tellings(events, statements)]
    if any(statement.found_by != "form" for statement in statements):
        accounts.append(Tellings(events, ()))
    made_up_by: dict[int, set[str | None]] = {}
    for statement in (each for each in statements if each.kind == "hearsay"):
        said, told = events[statement.event], list[Event]()
        for heard in (tellings.heard(said, statement.about) for tellings in accounts):
            if statement.source:
                told += islice((each for each in heard if each.actor == statement.source), 1)
            else:
                # Its own invention does not become hearsay by coming back to it.
                of_others = (each for each in heard if made_up_by.get(each.number) != {said.actor})
                told += standing(of_others, said.actor)
        found = _against(statement, told if statement.about else ())
        if found.outcome == UNTRUE:
            made_up_by[said.number] = {said.actor}
        elif found.outcome == TRUE:
            origins = (made_up_by.get(number, {None}) for number in found.evidence)
            made_up_by[said.number] = set[str | None]().union(*origins)
        yield found
