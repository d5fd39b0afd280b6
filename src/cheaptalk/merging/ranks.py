"""Joining ranks that were played apart."""

from collections.abc import Sequence

from cheaptalk.analysis.ranking.lineup import Lineup, lineup_in
from cheaptalk.errors import InputError
from cheaptalk.store.reader import Reader


def _difference(ours: Lineup, theirs: Lineup | None) -> str | None:
    if theirs is None:
        return "only one of them is a rank"
    if ours.battery != theirs.battery:
        return f"one is a rank on {ours.battery}, and the other on {theirs.battery}"
    if (ours.traits, ours.games) != (theirs.traits, theirs.games):
        return "they were given other settings with --only"
    return None


def joined_lineup(sources: Sequence[Reader]) -> Lineup | None:
    """That of the first run, with the players of all. None if none of them is a rank."""
    lineups = {source: lineup_in(source) for source in sources}
    ranks = {source: lineup for source, lineup in lineups.items() if lineup}
    if not ranks:
        return None
    first, ours = next(iter(ranks.items()))
    for source, theirs in lineups.items():
        if cause := _difference(ours, theirs):
            raise InputError(f"{first.folder} and {source.folder} cannot be merged: {cause}.")
    players = {alias: name for own in ranks.values() for alias, name in own.players.items()}
    return ours.model_copy(update={"players": players, "finished": (), "can_go_on": True})
