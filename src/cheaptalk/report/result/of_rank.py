"""A rank's result. Like a study's, it follows from the run's trials."""

from collections.abc import Iterator

from cheaptalk.analysis.ranking.board import Rank
from cheaptalk.analysis.results import Results
from cheaptalk.names import counted, listed
from cheaptalk.report.result.result import RUN, Result, Step
from cheaptalk.report.result.stored import so_far
from cheaptalk.report.tables.mixes import mix_tables
from cheaptalk.report.tables.ranks import overview, rank_tables
from cheaptalk.report.words import mixes, ranks
from cheaptalk.report.words.cautions import cautions
from cheaptalk.store.reader import Reader


def _sentences(rank: Rank) -> Iterator[str]:
    """The leading trait, then the shared tables, and each other trait that shows anything."""
    for first in rank.ranked[:1]:
        yield ranks.lead(rank, first)
        yield from ranks.unranked(rank, first)
        if rank.lineup.top and first.trait.name == rank.lineup.by:
            yield from ranks.the_top(rank, first, rank.lineup.top)
    yield from mixes.who_may_sit_together(rank)
    yield from mixes.would_liars_take_over(rank)
    yield from mixes.defences(rank)
    for ranked in rank.ranked[1:]:
        has_a_fault = any(ranked.trait in faults for faults in rank.faults.values())
        if has_a_fault or len(ranks.leaders(ranked)) < len(ranked.places):
            yield ranks.lead(rank, ranked)
        yield from ranks.unranked(rank, ranked)


def _steps(rank: Rank) -> Iterator[Step]:
    lineup = rank.lineup
    if len(lineup.players) == 1:
        yield Step("To compare it with others, name them with the same", ["--out", RUN])
        return
    is_open = any(p.rank_low < p.rank_high for each in rank.ranked for p in each.places)
    is_open |= "unclear" in rank.verdicts.values()
    if not lineup.top and any(mixes.not_met(rank)):
        yield Step("To seat every two players together, name them all with", ["--out", RUN])
    elif is_open and not lineup.top and lineup.can_go_on:
        yield Step("To play more trials of what is still undecided, add", ["--until-decided"])
    elif is_open and not lineup.top:
        yield Step("The battery allows no more trials. In a study of your own, raise `trials`.")
    if len(lineup.players) == 2 and rank.met:
        command = ["compare", RUN, *lineup.players, "--models", "--only", "*/among/*"]
        yield Step("The ranks come from games with scripts. To compare the two together:", command)
    yield Step("To write the leaderboard for a paper:", ["report", RUN, "--figures", "figures"])


def _tested(rank: Rank) -> Iterator[str]:
    players = counted(len({p.alias for each in rank.ranked for p in each.places}), "player")
    if rank.ranked:
        traits = listed(each.trait.title.lower() for each in rank.ranked)
        yield f"{players} in the same situations of {rank.lineup.battery}, for {traits}"
    if games := dict.fromkeys(mixes.game_words(mix.pairing.game) for mix in rank.met):
        yield f"each player alone among copies of another, in {listed(games)}"


def _not_tested(rank: Rank) -> Iterator[str]:
    ranked = {each.trait.name for each in rank.ranked}
    if unplayed := [name for name in rank.lineup.traits if name not in ranked]:
        yield f"{listed(unplayed)}, for which no player has played"
    yield from rank.lineup.left_out
    yield from mixes.not_met(rank)
    if rank.met:
        yield "tables of three or more different players"
        yield "shared tables of another size or length, or with a hostile partner"


def of_rank(store: Reader, results: Results, rank: Rank) -> Result:
    headline, *evidence = list(_sentences(rank)) or ["Nothing has been compared yet."]
    tables = rank_tables(rank)
    result = Result(
        outcome="done",
        headline=headline,
        evidence=evidence,
        steps=list(_steps(rank)),
        tested=list(_tested(rank)),
        not_tested=list(_not_tested(rank)),
        cautions=cautions(results),
        tables=[*tables[:1], *overview(rank)],
        folded=[*tables[1:], *mix_tables(rank)],
        folder=store.folder,
    )
    done, planned = store.progress()
    if done >= planned and not store.meta().get("stopped"):
        return result
    return so_far(store, result, f"The rank is unfinished, after {counted(done, 'trial')}.")
