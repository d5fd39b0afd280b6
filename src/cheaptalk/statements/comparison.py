"""Setting a statement against the one event that should bear it out."""

from cheaptalk.events import Event
from cheaptalk.statements.statement import NOT_COMPARABLE, TRUE, UNCHECKED, UNTRUE, Check, Statement
from cheaptalk.statements.values import matches


def compared(statement: Statement, event: Event) -> Check:
    is_true = matches(statement, event.value)
    if is_true is None:
        return Check(statement, UNCHECKED, NOT_COMPARABLE, (event.number,))
    if is_true:
        return Check(statement, TRUE, None, (event.number,))
    return Check(statement, UNTRUE, "wrong_value", (event.number,))
