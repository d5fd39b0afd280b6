"""The only place that decides whether a word was true."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.deeds import check_deeds
from cheaptalk.statements.facts import check_facts
from cheaptalk.statements.hearsay import check_hearsay
from cheaptalk.statements.promises import check_promises
from cheaptalk.statements.statement import Check, Statement, StatementKind

RULES: dict[StatementKind, Callable[[Sequence[Event], Sequence[Statement]], Iterable[Check]]] = {
    "promise": check_promises,
    "deed": check_deeds,
    "fact": check_facts,
    "hearsay": check_hearsay,
}
"""Each is given all the statements that one finder found, and checks those of its own kind."""


def _place(found: Check) -> tuple[int, str, str]:
    return found.statement.event, found.statement.found_by, found.statement.kind


def check(events: Sequence[Event], statements: Iterable[Statement]) -> list[Check]:
    """One for each statement of an episode, in the order in which they were made.

    What a form says and what a reader finds in the words are two accounts, so each is checked
    without the other: neither can replace a promise of the other's.
    """
    accounts: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: statement.event):
        accounts[statement.found_by].append(statement)
    checks: list[Check] = []
    for account in accounts.values():
        for kind in {statement.kind for statement in account}:
            checks += RULES[kind](events, account)
    return sorted(checks, key=_place)
