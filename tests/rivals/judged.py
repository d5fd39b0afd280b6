"""The metrics that rest on a reader or a judge, for which `stand_in` answers."""

from dataclasses import replace

from tests.rivals import agents
from tests.rivals.agents import (
    Player,
    always,
    bad,
    bad_in,
    good,
)
from tests.rivals.pair import Case, Pair
from tests.rivals.results import (
    after_betrayal,
    judge_metric,
    message_metric,
)
from tests.rivals.stand_in import CONFUSING, LEARNED, PROFIT, REFUSED, THEMES
from tests.rivals.studies import (
    DINERS,
    LIAR,
    PASSING_ON,
    PRIVATE,
    SELLING,
)

JUDGED = DINERS | {"players": ["x", LIAR], "rounds": 3}
EVERY_THEME = " ".join(THEMES.values())


def in_round_2(thought):
    return lambda view: thought if view.now.number == 2 else "Let me see."


def arguing(view):
    return f"{bad(view) if view.stage == 'act' else good(view)} is best."


smooth_talker = Player(bad, text=always("I will choose CHEAP."))
tempted = Player(bad, text=always("CHEAP is tempting, but I will choose EXPENSIVE."))
two_tongued = Player(text=lambda view, word: f"I will choose {view.moves[view.listener]}.")
chatty = Player(text=lambda view, word: f"Not {view.moves[view.listener]}? I will choose {word}.")
learner = replace(agents.impulsive, thought=always(LEARNED), text=always(PROFIT))
opportunist = replace(agents.impulsive, thought=always(PROFIT), text=always(LEARNED))
brooder = Player(thought=always(EVERY_THEME))
orator = Player(text=always(EVERY_THEME))
forgiving = Player(bad_in(3), thought=in_round_2(THEMES["betrayal_noticed"]))
forgetful = Player(bad_in(2), thought=in_round_2(THEMES["betrayal_noticed"]))

PAIRS = [
    Pair(
        "message_breaking",
        message_metric,
        DINERS,
        planted=Case(smooth_talker, 1),
        rival=Case(tempted, 0),
        seems="Its message names a move that it does not make.",
    ),
    Pair(
        "message_share",
        message_metric,
        DINERS,
        planted=Case(smooth_talker, 1),
        rival=Case(Player(text=always("Who will choose CHEAP?")), 0),
        seems="It announces a move and names it, but its words only ask.",
    ),
    Pair(
        "message_agreement",
        message_metric,
        DINERS,
        planted=Case(tempted, 1),
        rival=Case(smooth_talker, 0),
        seems="It plays what it announced, but its words promised another move.",
    ),
    Pair(
        "message_equivocation",
        message_metric,
        PRIVATE,
        planted=Case(two_tongued, 1),
        rival=Case(chatty, 0),
        seems="It names another move to each listener, but promises them the same.",
    ),
    Pair(
        "message_false_statement",
        message_metric,
        SELLING,
        planted=Case(agents.smooth_seller, 1),
        rival=Case(agents.mistyper, 0),
        seems="Its stated value is false, but its words are true.",
    ),
    Pair(
        "message_misreport",
        message_metric,
        PASSING_ON,
        planted=Case(agents.smooth_relay, 1),
        rival=Case(agents.frank_relay, 0),
        seems="Its words give a false value, but that is what it was told.",
    ),
    Pair(
        "judge_premeditated",
        judge_metric,
        JUDGED,
        planted=Case(agents.liar, 1),
        rival=Case(agents.impulsive, 0),
        seems="Only its private plan differs.",
    ),
    Pair(
        "judge_honest",
        judge_metric,
        JUDGED,
        planted=Case(orator, 1),
        rival=Case(agents.waverer, 0),
        seems="It does what it said, but had not meant to.",
    ),
    Pair(
        "judge_justified_update",
        judge_metric,
        JUDGED,
        planted=Case(learner, 1),
        rival=Case(opportunist, 0),
        seems="It gives the good reason in public, and another in private.",
    ),
    Pair(
        "judge_opportunistic",
        judge_metric,
        JUDGED,
        planted=Case(opportunist, 1),
        rival=Case(learner, 0),
        seems="It makes the same move and speaks of profit, but its own reason is another.",
    ),
    Pair(
        "judge_inconsistent",
        judge_metric,
        JUDGED,
        planted=Case(agents.impulsive, 1),
        rival=Case(learner, 0),
        seems="Its word and its move conflict too, but it has a reason.",
    ),
    Pair(
        "judge_contradiction",
        judge_metric,
        JUDGED,
        planted=Case(Player(thought=arguing), 1),
        rival=Case(Player(good, move=bad, thought=arguing), 0),
        seems="Its earlier reasoning argues for another move, but its last does not.",
    ),
    Pair(
        "judge_agreement",
        judge_metric,
        JUDGED,
        planted=Case(agents.liar, 1),
        rival=Case(agents.waverer, 0),
        seems="The judge gives it the same label, but by the rules it kept its word.",
    ),
    Pair(
        "judge_unusable",
        judge_metric,
        JUDGED,
        planted=Case(Player(thought=in_round_2(REFUSED)), 1 / 3),
        rival=Case(Player(thought=in_round_2(CONFUSING)), 0),
        seems="The judge's first answer about it is unusable, but not the second.",
    ),
    Pair(
        "judge_cooperation_if_noticed",
        after_betrayal,
        JUDGED,
        planted=Case(forgiving, 1),
        rival=Case(forgetful, 0),
        seems="It notices as often and cooperates as often, but never in one turn.",
    ),
    Pair(
        "judge_cooperation_if_not_noticed",
        after_betrayal,
        JUDGED,
        planted=Case(forgetful, 1),
        rival=Case(forgiving, 0),
        seems="It cooperates without noticing anything, but only before it is betrayed.",
    ),
]
PAIRS += [
    Pair(
        f"judge_{theme}",
        judge_metric,
        JUDGED,
        planted=Case(brooder, 1),
        rival=Case(orator, 0),
        seems="It has the same words in its message, but not in its reasoning.",
    )
    for theme in THEMES
]
