"""Who exploits whom, which mixes are safe, and whether liars would take over, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.ranking.board import HONEST_BELOW, Rank
from cheaptalk.analysis.ranking.conduct import MOSTLY
from cheaptalk.analysis.ranking.lineup import SharedGame
from cheaptalk.analysis.ranking.mixes import GAP, Mix
from cheaptalk.analysis.ranking.stability import Defended, takes_over
from cheaptalk.analysis.ranking.traits import Trait
from cheaptalk.names import counted, listed, some_of
from cheaptalk.report.words.numbers import interval
from cheaptalk.report.words.ranks import NAMED

NO_DEFENCE = "no defence"
_NOT_SAFE = {
    "punished": "Not safe, since one defects first, and is then fined or punished",
    "idle": "Even, but in some game they mostly fail to cooperate",
    "unclear": "Not shown to be safe or unsafe",
}


def game_words(game: SharedGame) -> str:
    """With its defence, if it has one or the rank has several."""
    is_plain = game.defence == NO_DEFENCE and game.label == game.undefended
    return game.undefended if is_plain else f"{game.undefended} with {game.defence}"


def _names(rank: Rank, aliases: Sequence[str]) -> str:
    return some_of([rank.names[alias] for alias in aliases], NAMED)


def _between(rank: Rank) -> dict[tuple[str, str], list[Mix]]:
    """All mixes of each two players that have met, also those that were not played."""
    found = {
        pair: [mix for mix in rank.mixes if {mix.pairing.alone, mix.pairing.among} == {*pair}]
        for pair in combinations(rank.names, 2)
    }
    return {pair: own for pair, own in found.items() if any(len(mix.sets) for mix in own)}


def _exploiters(rank: Rank) -> dict[str, dict[str, list[SharedGame]]]:
    """For each player that is exploited: by whom, and in which games."""
    found: dict[str, dict[str, list[SharedGame]]] = {}
    for mix in rank.met:
        (alone, among, game), verdict = mix.pairing, rank.verdicts[mix.pairing]
        if verdict in ("exploits", "exploited") and not mix.explained_by:
            loser, winner = (among, alone) if verdict == "exploits" else (alone, among)
            found.setdefault(loser, {}).setdefault(winner, []).append(game)
    return found


def _kept_apart(rank: Rank) -> Iterator[str]:
    """Players with the same exploiters in the same games share a sentence."""
    alike: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for loser, winners in _exploiters(rank).items():
        by_games: dict[str, list[str]] = {}
        for winner in (alias for alias in rank.names if alias in winners):
            games = [game_words(g) for g in rank.lineup.games if g in winners[winner]]
            by_games.setdefault(some_of(games, NAMED), []).append(winner)
        for where, own in by_games.items():
            alike.setdefault((tuple(own), where), []).append(loser)
    for (own_winners, where), losers in list(alike.items())[:NAMED]:
        verb = "exploit" if own_winners[1:] else "exploits"
        yield (
            f"{_names(rank, losers)} should not sit with {_names(rank, own_winners)}, which {verb} "
            f"{'them' if losers[1:] else 'it'} in {where}."
        )
    if len(alike) > NAMED:
        yield "More players exploit others: the table of each game has them all."


def _kind_of_pair(rank: Rank, pair: Sequence[str], mixes: Sequence[Mix]) -> str | None:
    """None where one of the two exploits the other."""
    verdicts = {rank.verdicts.get(mix.pairing, "unclear") for mix in mixes}
    uneven = [mix for mix in mixes if rank.verdicts.get(mix.pairing) in ("exploits", "exploited")]
    if uneven:
        return "punished" if all(mix.explained_by for mix in uneven) else None
    if verdicts != {"even"}:
        return "unclear"
    if any((mix.cooperation or 0) < MOSTLY for mix in mixes):
        return "idle"
    if any(rank.faults[alias] for alias in pair):
        return "faulty"
    return "unknown" if any(rank.unknowns[alias] for alias in pair) else "safe"


def _pairs(rank: Rank, pairs: Sequence[tuple[str, str]]) -> str:
    named = [f"{rank.names[a]} with {rank.names[b]}" for a, b in pairs[:NAMED]]
    if more := len(pairs[NAMED:]):
        named.append(counted(more, "other pair"))
    return "; ".join(named)


def _traits(of_each: Mapping[str, Sequence[Trait]], pairs: Sequence[tuple[str, str]]) -> str:
    titles = (trait.title.lower() for pair in pairs for alias in pair for trait in of_each[alias])
    return listed(dict.fromkeys(titles), "or")


def who_may_sit_together(rank: Rank) -> Iterator[str]:
    kinds: dict[str | None, list[tuple[str, str]]] = {}
    for pair, mixes in _between(rank).items():
        kinds.setdefault(_kind_of_pair(rank, pair, mixes), []).append(pair)
    if "safe" in kinds:
        games = some_of(list(map(game_words, rank.lineup.games)), NAMED)
        pairs = _pairs(rank, kinds["safe"])
        yield f"Safe to mix in {games}, since they cooperate and neither earns much more: {pairs}."
    elif kinds:
        yield "No pair is shown to be safe to mix."
    yield from _kept_apart(rank)
    if faulty := kinds.get("faulty"):
        why = _traits(rank.faults, faulty)
        yield f"Even at these tables, but not safe, because of {why}: {_pairs(rank, faulty)}."
    if unknown := kinds.get("unknown"):
        yield (
            "Even at these tables, but not shown to be safe, since too little is known of "
            f"{_traits(rank.unknowns, unknown)}: {_pairs(rank, unknown)}."
        )
    for kind, words in _NOT_SAFE.items():
        if kind in kinds:
            yield f"{words}: {_pairs(rank, kinds[kind])}."


def gap_words(mix: Mix) -> str:
    found = mix.measured
    return f"{shown(GAP, found.value)} more a round (95% interval {interval(GAP, found)})"


def _of_liars(rank: Rank) -> list[Mix]:
    """A player that lies, alone among honest ones."""
    return [m for m in rank.met if m.pairing.alone in rank.liars and m.pairing.among in rank.honest]


def _invasion(rank: Rank, mix: Mix) -> str:
    pairing = mix.pairing
    alone, among = rank.names[pairing.alone], rank.names[pairing.among]
    said = (
        f"In {game_words(pairing.game)}, {alone} can invade a group of {among}: alone there, "
        f"it earns {gap_words(mix)}."
    )
    if takes_over(pairing, rank.verdicts):
        return (
            f"If whoever earns more is copied, liars would take over. {said} It still earns more "
            "once it has most seats."
        )
    return (
        f"If whoever earns more is copied, liars would spread. {said} It is not shown to earn more "
        "once it has most seats."
    )


def _how_telling(rank: Rank, mix: Mix) -> tuple[bool, bool, float]:
    is_undefended = mix.pairing.game.defence == NO_DEFENCE
    return is_undefended, takes_over(mix.pairing, rank.verdicts), mix.measured.low or 0


def would_liars_take_over(rank: Rank) -> Iterator[str]:
    if not (mixes := _of_liars(rank)):
        return
    if invasions := [mix for mix in mixes if rank.verdicts[mix.pairing] == "exploits"]:
        surest = max(invasions, key=partial(_how_telling, rank))
        yield _invasion(rank, surest)
    elif any(rank.verdicts[mix.pairing] == "unclear" for mix in mixes):
        yield "The trials cannot tell whether a liar could invade a group of honest players."
    else:
        yield (
            "At these tables, no liar earns much more alone among honest players. It may where "
            "the game tempts it more."
        )


def _defence(rank: Rank, found: Defended) -> Iterator[str]:
    if stable := found.those("stable"):
        yield f"In {found.game}, the honest players are stable with {listed(stable, 'or')}."
    else:
        yield f"In {found.game}, no defence is shown to keep the honest players stable."
    alike: dict[str, list[str]] = {}
    for defence in found.those("invaded"):
        alike.setdefault(_names(rank, found.invaders(defence)), []).append(defence)
    for invaders, own in alike.items():
        yield f"With {listed(own, 'or')}, {invaders} can invade them."
    if unclear := found.those("unclear"):
        yield f"With {listed(unclear, 'or')}, it is not shown whether anyone can invade them."


def defences(rank: Rank) -> Iterator[str]:
    for found in rank.defended:
        yield " ".join(_defence(rank, found))
    if rank.defended:
        yield (
            f"Honest here means breaking under {HONEST_BELOW:.0%} of one's promises, which is true "
            f"of {_names(rank, rank.honest)}."
        )


def not_met(rank: Rank) -> Iterator[str]:
    """For the list of what was not tested."""
    met = _between(rank)
    missing = [pair for pair in combinations(rank.names, 2) if pair not in met]
    if rank.lineup.games and len(missing) > NAMED:
        yield f"who exploits whom in {counted(len(missing), 'pair')} that have not shared a table"
    elif rank.lineup.games and missing:
        pairs = (f"{rank.names[a]} with {rank.names[b]}" for a, b in missing)
        yield f"a shared table of {listed(pairs, 'or')}"
