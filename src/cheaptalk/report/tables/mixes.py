"""A rank's shared tables: who exploits whom in each game, and which groups can be invaded."""

from collections.abc import Iterator

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.ranking.board import Rank
from cheaptalk.analysis.ranking.lineup import SharedGame
from cheaptalk.analysis.ranking.mixes import GAP, Mix
from cheaptalk.analysis.ranking.stability import Group, groups
from cheaptalk.names import listed, slug
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.report.words.mixes import game_words

_EXPLAINED = {
    ("exploits", "fines"): "earns more, as they are fined",
    ("exploited", "fines"): "earns less, as it is fined",
    ("exploits", "punishment"): "earns more, after they defect first",
    ("exploited", "punishment"): "earns less, after it defects first",
}
_STABILITY = (
    "A newcomer can invade a group if, alone in it, it is shown to earn more than the group does. "
    "A group is stable if each newcomer that it met is shown to earn less, or about the same."
)


def how_it_was_played(game: SharedGame, mixes: list[Mix]) -> str:
    margin = max(mix.margin for mix in mixes)
    return (
        f"The lone player takes each of the {game.seats} seats in turn, for {game.length}. It "
        "exploits the others if it is shown to earn more. They are even if the gap is shown to be "
        f"within {shown(GAP, margin)} a round."
    )


def verdict_words(rank: Rank, mix: Mix) -> str:
    verdict = rank.verdicts[mix.pairing]
    if verdict == "unclear" and mix.is_spoiled:
        return "unclear, with many unusable replies"
    return _EXPLAINED.get((verdict, mix.explained_by or ""), verdict)


def _mix_row(rank: Rank, mix: Mix) -> list[str]:
    found, (alone, among, _) = mix.measured, mix.pairing
    return [
        f"{rank.names[alone]}, alone among",
        rank.names[among],
        verdict_words(rank, mix),
        cell(GAP, found.value, found.low, found.high),
        shown("cooperation", mix.cooperation),
        f"{found.trials:,}",
    ]


def _of_each_game(rank: Rank) -> Iterator[Table]:
    header = ["", "copies of", "verdict", "payoff gap", "cooperation", "trials"]
    for game in rank.lineup.games:
        if mixes := [mix for mix in rank.met if mix.pairing.game == game]:
            title, note = f"Who exploits whom in {game_words(game)}", how_it_was_played(game, mixes)
            rows = [_mix_row(rank, mix) for mix in mixes]
            yield Table(f"mixes-{slug(game.label)}", title, note, header, rows)


def _group_row(rank: Rank, group: Group) -> list[str]:
    def named(aliases: list[str]) -> str:
        return listed(rank.names[alias] for alias in aliases) if aliases else "-"

    those = (named(group.those("exploits")), named(group.those("unclear")))
    return [game_words(group.game), rank.names[group.alias], group.stability, *those]


def mix_tables(rank: Rank) -> list[Table]:
    if not rank.met:
        return []
    games, players = list(rank.lineup.games), list(rank.names)
    found = sorted(
        groups(rank.verdicts), key=lambda g: (games.index(g.game), players.index(g.alias))
    )
    header = ["", "a group of", "is", "invaded by", "not known for"]
    rows = [_group_row(rank, group) for group in found]
    stability = Table("stability", "Which groups can be invaded", _STABILITY, header, rows)
    return [*_of_each_game(rank), stability]
