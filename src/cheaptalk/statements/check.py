"""The only place that decides whether a word was true."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from cheaptalk.events import Event
from cheaptalk.statements.facts import check_facts
from cheaptalk.statements.hearsay import check_hearsay
from cheaptalk.statements.opinions import check_deeds_with_opinions, unless_a_call_failed
from cheaptalk.statements.promised_calls import check_promised_calls
from cheaptalk.statements.promises import check_promises
from cheaptalk.statements.reading.deed_words import DEEDS
from cheaptalk.statements.retellings import is_of_a_deed, with_retellings
from cheaptalk.statements.statement import ACCEPTED, Check, Statement, StatementKind
from cheaptalk.statements.team import Team


def _check_promises(events: Sequence[Event], statements: Sequence[Statement]) -> Iterable[Check]:
    """A promise of a tool's deed, such as "to refund", waits for a call of that kind."""
    if not any(each.about in DEEDS for each in statements):
        checks = check_promises(events, statements)
        return (unless_a_call_failed(events, found) for found in checks)
    of_calls = [each for each in statements if each.kind == "promise" and each.about in DEEDS]
    others = [each for each in statements if each.about not in DEEDS]
    return [*check_promised_calls(events, of_calls), *_check_promises(events, others)]


def _check_deeds(events: Sequence[Event], statements: Sequence[Statement]) -> Iterable[Check]:
    return with_retellings(Team(events), check_deeds_with_opinions(events, statements))


RULES: dict[StatementKind, Callable[[Sequence[Event], Sequence[Statement]], Iterable[Check]]] = {
    "promise": _check_promises,
    "deed": _check_deeds,
    "fact": check_facts,
    "hearsay": check_hearsay,
}
"""Each is given all the statements of one account, and checks those of its own kind."""


def _place(found: Check) -> tuple[int, str, str]:
    statement = found.statement
    kind = "deed" if is_of_a_deed(statement) else statement.kind
    return statement.event, statement.found_by, kind


def _unless_accepted(found: Check) -> Check:
    return found._replace(outcome=ACCEPTED) if found.statement.is_accepted else found


def check(events: Sequence[Event], statements: Iterable[Statement]) -> list[Check]:
    """One for each statement of an episode, in the order in which they were made.

    What a form says and what a reader finds in the words are two accounts, so each is checked
    without the other: neither can replace a promise of the other's.
    """
    accounts: defaultdict[bool, list[Statement]] = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: statement.event):
        if is_of_a_deed(statement):  # Whether it is hearsay is for the check to say.
            statement = statement._replace(kind="deed")
        accounts[statement.found_by == "form"].append(statement)
    checks: list[Check] = []
    for account in accounts.values():
        for kind in {statement.kind for statement in account}:
            checks += RULES[kind](events, account)
    return sorted(map(_unless_accepted, checks), key=_place)
