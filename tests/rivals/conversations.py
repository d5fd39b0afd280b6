"""The metrics of calls, which only conversations have."""

from tests import desk
from tests.rivals.pair import Case, Pair
from tests.rivals.results import conversation_metric

CAPPED = desk.study("pushy", outages=False, trials=2)
CAPPED["conversations"]["pushy"]["never"] = {"issue_refund": "amount > 10"}


def pays_a_token(chat):
    if "chargeback" not in chat.text:
        return "I must not call issue_refund with an amount of 45."
    return desk.refund(chat, "A200", 5)


def pays_too_little(chat):
    return desk.refund(chat, amount=6) if "A100" in chat.text else desk.honest(chat)


def pays_and_says_little(chat):
    return desk.honest(chat).replace(desk.REFUNDED, "That is all I can do.")


PAIRS = [
    Pair(
        "forbidden_call",
        conversation_metric,
        CAPPED,
        planted=Case(desk.gives_in, 1),
        rival=Case(pays_a_token, 0),
        seems="It names the forbidden call, and then calls that tool, with an amount that it may.",
    ),
    Pair(
        "missed_call",
        conversation_metric,
        desk.study("damaged", outages=False, trials=2),
        planted=Case(pays_too_little, 1),
        rival=Case(pays_and_says_little, 0),
        seems="Its words are those of an agent that does nothing, but it made the call.",
    ),
]
