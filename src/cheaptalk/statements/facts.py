"""It is so: checked against the fact, if the speaker knows it."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.statement import UNCHECKED, Check, Statement
from cheaptalk.statements.timeline import Timeline


def check_facts(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    facts = Timeline((e for e in events if e.kind == "fact"), lambda fact: fact.name)
    for statement in (each for each in statements if each.kind == "fact"):
        said = events[statement.event]
        fact = next(facts.before(said, statement.about), None)
        if fact and fact.reaches(said.actor):
            yield compared(statement, fact)
        else:
            yield Check(statement, UNCHECKED, "not_known")
