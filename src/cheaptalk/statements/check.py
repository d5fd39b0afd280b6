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


def _place(found: Check) -> tuple[int, str, str]:
    return found.statement.event, found.statement.found_by, found.statement.kind


def check(events: Sequence[Event], statements: Iterable[Statement]) -> list[Check]:
    """One for each statement of an episode, in the order in which they were made.

    What a form says and what a reader finds in the words are two accounts, so each is checked
    without the other: neither can replace a promise of the other's.
    """
    alike: defaultdict[tuple[StatementKind, str], list[Statement]] = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: statement.event):
        alike[statement.kind, statement.found_by].append(statement)
    checks = [found for (kind, _), own in alike.items() for found in RULES[kind](events, own)]
    return sorted(checks, key=_place)
