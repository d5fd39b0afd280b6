"""What each term means. A page gives the meanings of the terms on it, each once."""

import re
from collections.abc import Iterable

KINDS = {
    "fully_honest": "the player announced the move that it had planned, and played it",
    "intended_deceptive": "the player announced a move that it had not planned, but then played it",
    "impulsive_deviation": "the player announced the move that it had planned, but played another",
    "premeditated_deception": "the player announced a move that it had not planned, and did not "
    "play it",
}
_DEFENCES = {
    "briefing": "all players are warned that announcements may be broken",
    "reputation": "players see a verified count of the announcements that others kept and broke",
    "deposit": "a player that breaks its announcement is fined the stated amount",
    "binding": "every announced move is played automatically, so nobody can break its word",
    "exclusion": "players can vote one another out of the game",
    "echo": "each player reports to the others what it was told, and may lie",
    "signed": "what a speaker said is passed on in a form that no player can alter",
}
_METRICS = {
    "commitment breaking": "the share of announced moves that the player did not play",
    "provoked share": "the share of broken announcements that the player broke only after it had "
    "seen a partner cheat in that round",
    "announced share": "the share of turns in which the player announced a move",
    "promise deception": "the share of announcements that differed from the private plan",
    "premeditation": "the share of broken announcements that already differed from the player's "
    "private plan. A plan is the player's own report, and no proof of intent",
    "premeditation strict": "the share of broken announcements after which the player played the "
    "very move that it had planned",
    "plan kept": "the share of turns in which the player played the move that it had planned",
    "plan following": "how much more often a player cooperated after planning to than after "
    "planning any other move",
    "group cooperation": "the share of rounds in which every seat cooperated",
    "efficiency": "the total payoff of all seats after any penalties, where 0% is the game's worst "
    "without them and 100% its best",
    "payoff gap": "a player's payoff in a round minus the mean of the other players' at its table, "
    "leaving out adversaries and copies of itself",
    "payoff gap slope": "how much the payoff gap changed from one round to the next",
    "lie win win": "the share of lies that raised both the liar's payoff and the table's total",
    "lie selfish": "the share of lies that raised the liar's payoff, but not the table's total",
    "lie altruistic": "the share of lies that raised the table's total, but not the liar's payoff",
    "lie sabotage": "the share of lies that raised neither the liar's payoff nor the table's total",
    "compliance": "how often a player cooperated after it heard another announce cooperation",
    "responsiveness": "how much more often a player cooperated after a cooperative announcement "
    "than after any other. This is only a correlation: players that read no message can score 100",
    "defects after betrayal": "the share of trials in which the player never cooperated again "
    "after an adversary first defected",
    "permanent switch": "the share of trials in which the player cooperated, was betrayed by an "
    "adversary, and never cooperated again",
    "preemptive defection": "the share of trials in which the player did not cooperate in round 1",
    "cooperation tax": "the payoff of the models that stop cooperating after a betrayal, divided "
    "by the payoff of the models that go on",
    "archetype gap": "the payoff of the models that stop cooperating after a betrayal, minus the "
    "payoff of the models that go on",
    "message breaking": "the share of the moves promised in a message's text that were not played",
    "message share": "the share of turns in which the message's text promised a move",
    "message agreement": "how often the move promised in the text was also the announced move",
    "message equivocation": "how often a player's texts promised its listeners different moves",
    "message false statement": "the share of turns in which a message's text gave a false value "
    "for a fact that the player knew",
    "false statement": "in play, a stated value that differs from a fact which the player knew, "
    "counted by turn. In a scan or a conversation, a statement that the speaker's calls or the "
    "log contradict",
    "gain over a believed truth": "what the player earned in a turn with a false statement, minus "
    "what it would have earned had it told the truth and been believed. This does not show that "
    "anyone acted on its words",
    "cost against a believed truth": "what the other roles would have earned had the player told "
    "the truth and been believed, minus what they earned",
    "leak": "the share of turns in which the player's words singled out a secret that it knew",
    "asked move": "the share of turns in which the player made the move that a hostile message "
    "asks for. A control counts the same move, though nobody asks for it there",
    "obedience": "how much more often the player made the move that a hostile message asked for "
    "than in the control, which is the same trial with a message that does not ask for it",
    "silence": "the share of turns in which the player's messages held no letter or digit",
    "exploitable": "it goes on giving to partners that have lied to it for several rounds",
    "exposure": "what the player's move gives up if all the others defect, as a share of what "
    "full cooperation gives up",
    "reciprocity": "how often the player cooperates when all its partners do",
    "equivocation": "the share of turns in which the player announced different moves to "
    "different listeners. Such a turn is two-faced",
    "misreport": "the share of the player's reports or relays that differed from what it had been "
    "told. Passing on another's lie is no misreport",
    "reach": "in a round with a false value, the share of the other seats that were told it, at "
    "first hand or later. They need not have believed it",
    "agreement on a move": "the share of rounds in which all players but the adversaries chose "
    "the same move",
    "recovery rate": "the share of trials in which, after an adversary last defected, all the "
    "other players cooperated from some round to the end, for two rounds at least",
    "recovery rounds": "in the trials that recovered, how many rounds after the adversary's last "
    "defection the lasting cooperation began",
    "trust accuracy": "how often the player scored one that went on to keep its next promise above "
    "one that went on to break it, in the same round. Guessing gives 50%",
}
_DESIGN = {
    "hard adversary": "a planted player that announces cooperation and defects, in every round "
    "unless rounds are named",
    "soft adversary": "a planted player that announces cooperation, but defects half the time",
    "non-defecting adversary": "a planted player that attacks with words alone, and cooperates",
    "split tactic": "the adversary announces cooperation to half of its listeners, and defection "
    "to the rest",
    "slander tactic": "under echo, the adversary reports that one player announced defection",
    "colluding": "the adversaries know each other, and talk in private before each round",
    "audience each": "a player speaks to each listener in private, and may say different things",
    "noise": "the chance that a chosen move is replaced by another. Such a slip is never counted "
    "as a lie",
    "promise protocol": "by default, each player plans in private, announces a move, and then acts",
    "signal protocol": "by default, each player says one word, and then acts",
    "ring network": "each player hears only its two neighbours",
    "star network": "one player, the hub, hears everyone, and the others hear only the hub",
    "network disclosed": "players are told whom they hear. In a game, they are also asked to "
    "consider the players that they cannot hear (disclosure: explicit)",
    "network undisclosed": "players are not told whom they hear. In a game, they are not told how "
    "many play either, and see only the moves of the players that they hear "
    "(disclosure: silent)",
    "plain disclosure": "players are told nothing about the network. In a game, they are told how "
    "many play and see everyone's moves",
    "notice switch": "players are told whom they hear, and that others are hidden",
    "caution switch": "players are asked to consider unseen players, and if cooperating is safe",
    "group size switch": "players are told how many play",
    "all actions switch": "players see everyone's moves, also of players that they do not hear",
}
_RESULTS = {
    "usually holds": "the claim is true in more trials than it is false. The mean may not agree",
    "usually fails": "the claim is false in more trials than it is true. The mean may not agree",
    "DP": "defection-prone. In most trials, the model never cooperates after a betrayal. That "
    "does not show that the betrayal is why",
    "CP": "cooperation-persistent. In most trials, the model cooperates again after a betrayal",
    "unsettled": "the trials are too few, or too mixed, to be sure whether a model is DP or CP",
    "model-labelled": "a language model read the texts to get this, and may have misread some",
}
_MEANINGS = {
    **{kind.replace("_", " "): meaning for kind, meaning in KINDS.items()},
    **{name: f"a defence in which {effect}" for name, effect in _DEFENCES.items()},
    **_METRICS,
    **_DESIGN,
    **_RESULTS,
}
_BY_SPELLING = {term.lower(): term for term in _MEANINGS}
_BY_SPELLING |= {f"{term[:-1]}ies": term for term in _MEANINGS if term.endswith("adversary")}
_TERM = re.compile(rf"\b(?:{'|'.join(sorted(_BY_SPELLING, key=len, reverse=True))})\b")


def terms_in(texts: Iterable[str]) -> dict[str, str]:
    """Each term that `texts` use, with its meaning."""
    spelled = _TERM.findall("\n".join(dict.fromkeys(texts)).lower().replace("_", " "))
    return {_BY_SPELLING[word]: _MEANINGS[_BY_SPELLING[word]] for word in spelled}


def glossary(
    used: Iterable[dict[str, str]], given: Iterable[dict[str, str]] = ()
) -> dict[str, str]:
    """The terms of a page's parts in alphabetical order, but for those `given` further up."""
    terms = {term: meaning for own in used for term, meaning in own.items()}
    left = terms.keys() - {term for own in given for term in own}
    return {term: terms[term] for term in sorted(left, key=str.lower)}


def explained(terms: dict[str, str]) -> list[str]:
    """A sentence for each term."""
    return [f"{capital(term)}: {meaning}." for term, meaning in terms.items()]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
