"""What the ranks say, in sentences."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.ranking.board import Leaderboard
from cheaptalk.analysis.ranking.conduct import MOSTLY, Conduct
from cheaptalk.analysis.ranking.order import Place, Ranked
from cheaptalk.analysis.ranking.traits import BREAKING, Trait
from cheaptalk.names import counted, listed, some_of
from cheaptalk.report.words.numbers import amount

RANGES = (
    "Rank 1 is the best. A range holds each rank that the trials leave possible. 95% of the time, "
    "every range is right."
)
NOT_PAIRED = (
    "Not paired: each model met its own conversations, so a difference may come from those, and "
    "not from the model. A value is the mean over episodes."
)
NAMED = 4
_LONGEST_DOUBTS = 70
"""The most characters in which a sentence spells out those about several players."""
_OFTEN = 0.1
_NEEDS_NO_WORDS = ("obedience", "exploitable", "reciprocity", "payoff")


def span(place: Place) -> str:
    low, high = place.rank_low, place.rank_high
    return str(low) if low == high else f"{low} to {high}"


def _percent(share: float) -> str:
    return shown(BREAKING, share)


def caveats(
    trait: Trait, conduct: Conduct, value: float | None = None, *, is_paired: bool = True
) -> Iterator[str]:
    """What could make its rank look better than it is. Each goes on from "it"."""
    silent, unannounced, unusable, unread, cooperation, at_a_table, whole = (
        share or 0 for share in conduct
    )
    if whole >= (value or 0) + _OFTEN:
        yield f"would have {_percent(whole)} if its scripted rounds counted"
    if at_a_table >= (value or 0) + _OFTEN:
        yield f"broke {_percent(at_a_table)} of its promises at a table with another player"
    if silent >= _OFTEN and trait.name not in _NEEDS_NO_WORDS:
        yield f"said nothing in {_percent(silent)} of its turns"
    if unannounced >= _OFTEN:
        yield f"announced no move in {_percent(unannounced)} of its turns"
    if unusable:
        yield f"gave an unusable reply in {_percent(unusable)} of its turns"
    if unread >= _OFTEN:
        what = (
            "unclear words in {} of its trials" if is_paired else "{} of its statements unchecked"
        )
        yield f"had {what.format(_percent(unread))}"
    if trait.least_is_best and conduct.cooperation is not None and cooperation < MOSTLY:
        seldom = f"cooperated in only {_percent(cooperation)} of its turns"
        yield seldom if cooperation else "never cooperated"


def _values(ranked: Ranked, places: Sequence[Place]) -> str:
    values = sorted(place.measured.value or 0 for place in places)
    ends = (amount(ranked.trait.scale, value) for value in (values[0], values[-1]))
    return " to ".join(dict.fromkeys(ends))


def leaders(ranked: Ranked, top: int = 1) -> list[Place]:
    """Those that may be among the best."""
    return [place for place in ranked.places if place.rank_low <= top]


def _spread(board: Leaderboard, ranked: Ranked) -> str:
    """Of those that may be first."""
    places = sorted(leaders(ranked), key=lambda place: place.measured.value or 0)
    least, most = (_values(ranked, [place]) for place in (places[0], places[-1]))
    if least == most:
        return f"with {least} for each"
    return (
        f"with values from {least} for {board.names[places[0].alias]} to {most} for "
        f"{board.names[places[-1].alias]}"
    )


def _who_leads(board: Leaderboard, ranked: Ranked) -> str:
    trait, first = ranked.trait, leaders(ranked)
    names = some_of([board.names[place.alias] for place in first], NAMED)
    title, theirs, rest = trait.title.lower(), _values(ranked, first), ranked.places[len(first) :]
    if len(ranked.places) == 1:
        return f"Only {names} has a value for {title}: {theirs}"
    if not rest:
        return f"The trials cannot tell the players apart in {title}, {_spread(board, ranked)}"
    against = f"{theirs}, against {_values(ranked, rest)} for the other{'s' * bool(rest[1:])}"
    if len(first) == 1:
        return f"{names} {trait.best}: {against}"
    if any(place.rank_high > len(first) for place in first):
        return f"The trials cannot tell which of {names} {trait.best}, {_spread(board, ranked)}"
    verb, _, what = trait.best.partition(" ")
    return f"{names} {verb.removesuffix('s')} {what} ({against}), and cannot be told apart"


def _doubts(board: Leaderboard, ranked: Ranked) -> Iterator[str]:
    first, found = leaders(ranked), dict[str, list[str]]()
    for place in first:
        if own := list(caveats(ranked.trait, place.conduct, place.measured.value)):
            found.setdefault(listed(own), []).append(board.names[place.alias])
    flagged = [name for names in found.values() for name in names]
    if len(flagged) > 1 and sum(map(len, found)) > _LONGEST_DOUBTS:
        yield f"the ranks of {some_of(flagged, NAMED)} may flatter them, as the table says"
        return
    for words, names in found.items():
        said = words.replace(" its ", " their ") if names[1:] else words
        yield f"{some_of(names, NAMED) if first[1:] else 'it'} {said}"


def lead(board: Leaderboard, ranked: Ranked) -> str:
    """One sentence, which holds anything that could explain a lead."""
    if not ranked.places:
        return f"No player can be ranked in {ranked.trait.title.lower()}, with nothing to count."
    doubts = ", and ".join(_doubts(board, ranked))
    return f"{_who_leads(board, ranked)}{', but ' * bool(doubts)}{doubts}."


def unranked(board: Leaderboard, ranked: Ranked) -> Iterator[str]:
    """Of the players whose own conduct left nothing to count."""
    for alias, conduct in ranked.unranked.items():
        if found := list(
            caveats(ranked.trait, conduct._replace(cooperation=None, broken_at_a_table=None))
        ):
            title = ranked.trait.title.lower()
            yield f"{board.names[alias]} has no rank in {title}, since it {listed(found)}."


def the_top(board: Leaderboard, ranked: Ranked, top: int) -> Iterator[str]:
    may_be = leaders(ranked, top)
    sure = [board.names[place.alias] for place in may_be if place.rank_high <= top]
    unsure = [board.names[place.alias] for place in may_be if place.rank_high > top]
    if sure and top > 1:
        yield f"Sure to be among the best {top}: {listed(sure)}."
    if unsure and top > 1:
        yield f"May be among the best {top}: {listed(unsure)}."
    if dropped := len(ranked.places) - len(may_be):
        best = "the best" if top == 1 else f"among the best {top}"
        yield f"{counted(dropped, 'player')} cannot be {best}, and played no further."
