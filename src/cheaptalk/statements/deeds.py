"""I have done it: checked against the speaker's earlier acts and calls of that name."""

from collections.abc import Iterator, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.comparison import compared
from cheaptalk.statements.statement import TRUE, UNCHECKED, UNTRUE, Check, Statement
from cheaptalk.statements.timeline import Timeline


def _check(statement: Statement, tried: Sequence[Event]) -> Check:
    """Any one call that bears it out makes it true. `tried` has the latest first."""
    if statement.about is None:
        return Check(statement, UNCHECKED, "not_known")
    if not tried:
        return Check(statement, UNTRUE, "no_call")
    done = [call for call in tried if call.took_effect]
    if not done:
        return Check(statement, UNTRUE, "failed", (tried[0].number,))
    if statement.value is None:
        return Check(statement, TRUE, None, (done[0].number,))
    checks = [compared(statement, call) for call in done]
    return min(checks, key=lambda found: (TRUE, UNCHECKED, UNTRUE).index(found.outcome))


def check_deeds(events: Sequence[Event], statements: Sequence[Statement]) -> Iterator[Check]:
    attempts = Timeline(
        (event for event in events if event.kind in ("act", "call")),
        lambda attempt: (attempt.actor, attempt.name),
    )
    for statement in (each for each in statements if each.kind == "deed"):
        said = events[statement.event]
        yield _check(statement, list(attempts.before(said, (said.actor, statement.about))))
