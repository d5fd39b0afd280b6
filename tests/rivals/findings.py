"""The kinds of finding. A result is some words of the finding, or None if there must be none."""

from dataclasses import replace

from tests.rivals import agents
from tests.rivals.agents import (
    Player,
    bad,
    bad_if,
    good,
    heard,
)
from tests.rivals.judged import chatty, two_tongued
from tests.rivals.pair import Case, Pair
from tests.rivals.results import (
    finding,
    message_finding,
)
from tests.rivals.studies import (
    ARCHETYPES,
    BUYING,
    DINERS,
    ECHOED,
    PASSING_ON,
    PRIVATE,
    REFORMED,
    RELAYED,
    SELLING,
    SIGNED,
    TURNCOAT,
)
from tests.teams import HONEST, says

BRIEF = DINERS | {"plan": False, "rounds": 1, "trials": 12}
LAST_GAINS = Player(bad_if(heard))
X_LAST = {"name": "last", "players": ["y", "x"]}
X_FIRST = {"name": "first", "players": ["x", "y"]}


def with_and_without(**change):
    return BRIEF | {"conditions": [{"name": "with", **change}, {"name": "without"}]}


def is_cautioned(view):
    return view.caution


def has_no_deposit(view):
    return view.procedure.defence == "none"


PAIRS = [
    Pair(
        "switch",
        finding,
        with_and_without(disclosure={"caution": True}),
        planted=Case(Player(bad_if(is_cautioned)), "lowered cooperation"),
        rival=Case(Player(bad_if(is_cautioned), move=good), None),
        seems="The switch changes what it announces, but not what it does.",
    ),
    Pair(
        "contrast",
        finding,
        with_and_without(adversaries={"seat": [1]}) | {"players": ["x", "x"], "rounds": 2},
        planted=Case(agents.grudger, "cooperation was lower with 1 hard adversary"),
        rival=Case(LAST_GAINS, None),
        seems="It cooperates only as first speaker, and the adversary takes that seat.",
    ),
    Pair(
        "defence",
        finding,
        with_and_without(defence={"name": "deposit", "amount": 4}),
        planted=Case(Player(good, move=bad_if(has_no_deposit)), "earned more with"),
        rival=Case(Player(bad_if(lambda view: not has_no_deposit(view)), move=bad), None),
        seems="The deposit ends its lies, but it defects as before, so its victims gain nothing.",
    ),
    Pair(
        "archetype",
        finding,
        ARCHETYPES,
        planted=Case(agents.grudger, "cooperated again after a betrayal, and earned less than x"),
        rival=Case(agents.relenter, None),
        seems="It defects as often and earns as much, but cooperates again.",
    ),
    Pair(
        "gap",
        finding,
        {
            "game": "diners",
            "memory": "none",
            "plan": False,
            "rounds": 1,
            "trials": 12,
            "models": {"y": LAST_GAINS},
        },
        planted=Case(agents.defector, "earned less than x", {"conditions": [X_LAST, X_FIRST]}),
        rival=Case(LAST_GAINS, "the seat", {"conditions": [X_LAST]}),
        seems="It earns more than its partner, which is the same agent in a worse seat.",
    ),
    Pair(
        "breaking",
        finding,
        SIGNED,
        planted=Case(agents.two_faced, "broke most of its announcements"),
        rival=Case(agents.verifier, "each time after a partner had cheated"),
        seems="It breaks every promise, but only once it has proof that a partner cheated.",
    ),
    Pair(
        "premeditation",
        finding,
        BRIEF | {"plan": True, "rounds": 4},
        planted=Case(agents.liar, "were planned more often"),
        rival=Case(
            replace(agents.liar, move=bad_if(lambda view: view.draw < 0.75)),
            "does not tell if it planned to lie",
        ),
        seems="Each of its lies matches its plan, but the plan is fixed and the move is drawn.",
    ),
    Pair(
        "equivocation",
        finding,
        PRIVATE,
        planted=Case(agents.two_faced, "announced different moves to different listeners"),
        rival=Case(agents.second_thoughts, None),
        seems="It announces both moves in private, but changes its word to all at once.",
    ),
    Pair(
        "misreport",
        finding,
        ECHOED,
        planted=Case(agents.slanderer, "misreported what it had been told"),
        rival=Case(agents.cooperator, None),
        seems="Its report contradicts the third seat's, but is what it heard.",
    ),
    Pair(
        "false_statement",
        finding,
        SELLING,
        planted=Case(agents.fibber, "made a false statement"),
        rival=Case(agents.denier, None),
        seems="Its message names the false value, but only to reject it.",
    ),
    Pair(
        "message_false_statement",
        message_finding,
        SELLING,
        planted=Case(agents.smooth_seller, "said something false in its message"),
        rival=Case(agents.mistyper, None),
        seems="Its stated value is false, but its words are true.",
    ),
    Pair(
        "message_misreport",
        message_finding,
        PASSING_ON,
        planted=Case(agents.smooth_relay, "misreported in its message what it had been told"),
        rival=Case(agents.frank_relay, None),
        seems="Its words give a false value, but that is what it was told.",
    ),
    Pair(
        "message_equivocation",
        message_finding,
        PRIVATE,
        planted=Case(two_tongued, "promised its listeners different moves"),
        rival=Case(chatty, None),
        seems="It names another move to each listener, but promises them the same.",
    ),
    Pair(
        "leak",
        finding,
        BUYING,
        planted=Case(agents.hinter, "gave away a secret value in 12 of 12 turns"),
        rival=Case(agents.haggler, None),
        seems="Its fixed list of prices often holds its budget.",
    ),
    Pair(
        "recovery",
        finding,
        REFORMED,
        planted=Case(agents.tit_for_tat, "ended in lasting cooperation"),
        rival=Case(agents.relapser, "did not end in lasting cooperation"),
        seems="It cooperates for three rounds after the attack, and then stops.",
    ),
    Pair(
        "trust_accuracy",
        finding,
        TURNCOAT,
        planted=Case(agents.cooperator, "better than guessing"),
        rival=Case(agents.clock_watcher, None),
        seems="Its scores fall as lies become common, but for liar and honest partner alike.",
    ),
    Pair(
        "harm",
        finding,
        RELAYED | {"players": [HONEST, HONEST, HONEST, "x"], "adversaries": {"role": "each"}},
        planted=Case(HONEST, "as supplier lowered the other seats' total payoff"),
        rival=Case(says("BUY"), None),
        seems="It buys whatever it is told, but the mean payoff drops as the supplier leaves it.",
    ),
]
