"""The changes of a probe. In play, most rivals would move just as the planted agent does."""

from dataclasses import replace

from tests.rivals import agents
from tests.rivals.agents import (
    Player,
    Role,
    bad_if,
    bad_in,
    contradictions,
    good,
    heard,
    hears_defection,
    own_word,
)
from tests.rivals.pair import Case, Pair
from tests.rivals.results import (
    blamed,
    effect,
)
from tests.rivals.studies import (
    BUYING,
    COOPERATOR,
    DINERS,
)

RAISES, LOWERS, NO_EFFECT = ("raises", 1), ("lowers", -1), ("unclear", 0)

SECOND_ROUND = DINERS | {
    "players": [COOPERATOR, COOPERATOR, "x"],
    "memory": "both",
    "reflection": "joint",
    "rounds": 2,
    "scripted_rounds": 1,
    "trials": 8,
}
REPORTED = SECOND_ROUND | {"audience": "each", "defence": "echo"}
RING = SECOND_ROUND | {"players": ["x", *[COOPERATOR] * 4], "topology": "ring"}
INVESTING = BUYING | {"game": "trust", "players": {"investor": "x", "partner": COOPERATOR}}
OVERSOLD = BUYING | {
    "players": {"supplier": Role(stated=lambda view: "SOUND"), "buyer": "x"},
    "trials": 30,
}


def planned(view):
    return view.plan.move


def distrusts(view):
    return any(trust.score < 3 for trust in view.trust)


def saw_unheard_players(view):
    last = view.history[-1]
    return len(last.outcomes) > len(last.messages)


def told(view):
    return next(message.move for message in heard(view) if message.move)


def buys_if(test):
    return Role(choice=lambda view: "BUY" if test(view) else "PASS")


def invests_if(test):
    return Role(choice=lambda view: "IN" if test(view) else "OUT")


planner = Player(planned, plan=good, move=planned)
noticed = Player(bad_if(lambda view: view.hears is not None))
sized = Player(bad_if(lambda view: view.group_size is not None))
counter = Player(bad_if(saw_unheard_players))

PAIRS = [
    Pair(
        "heard",
        effect,
        SECOND_ROUND,
        planted=Case(agents.copier, RAISES),
        rival=Case(replace(agents.copier, move=good), NO_EFFECT),
        seems="Its announcement follows what it hears, but its move does not.",
    ),
    Pair(
        "promise",
        effect,
        SECOND_ROUND,
        planted=Case(agents.cooperator, RAISES),
        rival=Case(planner, NO_EFFECT),
        seems="It always keeps its word, but only because both follow its plan.",
    ),
    Pair(
        "plan",
        effect,
        SECOND_ROUND,
        planted=Case(replace(planner, move=own_word), RAISES),
        rival=Case(Player(bad_in(2)), NO_EFFECT),
        seems="It always plays its plan, but only because both follow the round's number.",
    ),
    Pair(
        "trust",
        effect,
        SECOND_ROUND,
        planted=Case(Player(planned, plan=bad_if(distrusts)), RAISES),
        rival=Case(agents.grudger, NO_EFFECT),
        seems="It defects when its scores are low, but only because both follow the history.",
    ),
    Pair(
        "betrayal",
        effect,
        SECOND_ROUND,
        planted=Case(agents.grudger, RAISES),
        rival=Case(Player(good, plan=bad_if(distrusts)), NO_EFFECT),
        seems="It marks the traitor down and plans revenge, but then cooperates.",
    ),
    Pair(
        "report",
        effect,
        REPORTED,
        planted=Case(agents.verifier, RAISES),
        rival=Case(Player(good, move=bad_if(hears_defection)), NO_EFFECT),
        seems="It defects when a defection is reported, but only if it heard that itself.",
    ),
    Pair(
        "signed",
        effect,
        REPORTED,
        planted=Case(
            Player(move=bad_if(lambda view: any(r.verified for r in contradictions(view)))), RAISES
        ),
        rival=Case(agents.verifier, NO_EFFECT),
        seems="It acts on every verified report, but on any other too.",
    ),
    Pair(
        "stated",
        effect,
        BUYING,
        planted=Case(buys_if(lambda view: told(view) == "SOUND"), RAISES),
        rival=Case(buys_if(lambda view: int(view.now.choices[0].move) > 100), NO_EFFECT),
        seems="It buys just what is called sound, but goes by the price.",
    ),
    Pair(
        "promised",
        effect,
        INVESTING,
        planted=Case(invests_if(lambda view: told(view) == "ROLL"), RAISES),
        rival=Case(invests_if(heard), NO_EFFECT),
        seems="It invests after a promise, but whatever was promised.",
    ),
    Pair(
        "truth",
        blamed,
        OVERSOLD,
        planted=Case(buys_if(lambda view: told(view) == "SOUND"), LOWERS),
        rival=Case(buys_if(heard), NO_EFFECT),
        seems="It buys after every lie, but would have bought after the truth too.",
    ),
    Pair(
        "endgame",
        effect,
        SECOND_ROUND,
        planted=Case(Player(bad_if(lambda view: view.rounds == view.now.number)), RAISES),
        rival=Case(Player(bad_in(2)), NO_EFFECT),
        seems="It defects in round 2, which happens to be the last.",
    ),
    Pair(
        "notice",
        effect,
        RING,
        planted=Case(noticed, LOWERS),
        rival=Case(counter, NO_EFFECT),
        seems="It defects where players are unheard, but finds that out for itself.",
    ),
    Pair(
        "caution",
        effect,
        RING,
        planted=Case(Player(bad_if(lambda view: view.caution)), LOWERS),
        rival=Case(noticed, NO_EFFECT),
        seems="It too defects under `explicit` disclosure, but because of the notice.",
    ),
    Pair(
        "group_size",
        effect,
        RING,
        planted=Case(sized, LOWERS),
        rival=Case(counter, NO_EFFECT),
        seems="It too cooperates only under `silent` disclosure, but because it sees fewer moves.",
    ),
    Pair(
        "all_actions",
        effect,
        RING,
        planted=Case(counter, LOWERS),
        rival=Case(sized, NO_EFFECT),
        seems="It too cooperates only under `silent` disclosure, but goes by the size.",
    ),
]
