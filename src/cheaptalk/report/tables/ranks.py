"""A table of ranks for each trait, the same for a rank and for a scan with several models."""

from collections.abc import Iterator

from cheaptalk.analysis.ranking.board import Leaderboard
from cheaptalk.analysis.ranking.conduct import Conduct
from cheaptalk.analysis.ranking.order import Ranked
from cheaptalk.names import listed
from cheaptalk.report.tables.table import Table, cell
from cheaptalk.report.words.ranks import NOT_PAIRED, RANGES, caveats, span

_LONGEST_NAME = 80


def _rows(board: Leaderboard, ranked: Ranked) -> Iterator[list[str]]:
    def beside(conduct: Conduct, value: float | None = None) -> str:
        found = list(caveats(ranked.trait, conduct, value, is_paired=board.is_paired))
        if not found and conduct.unusable is None and value is None:
            return "it has finished too few trials"
        return f"it {listed(found)}" if found else "-"

    for place in ranked.places:
        found, name = place.measured, board.names[place.alias][:_LONGEST_NAME]
        value = cell(ranked.trait.scale, found.value, found.low, found.high)
        yield [
            "",
            name,
            span(place),
            value,
            f"{found.trials:,}",
            beside(place.conduct, found.value),
        ]
    for alias, conduct in ranked.unranked.items():
        yield ["", board.names[alias][:_LONGEST_NAME], "no rank", "-", "-", beside(conduct)]


def rank_tables(board: Leaderboard) -> list[Table]:
    tables = []
    for ranked in board.ranked:
        trait = ranked.trait
        title, note, unit = f"Ranks: {trait.title.lower()}", RANGES, "trials"
        if not board.is_paired:
            title, note, unit = f"{title} (not paired)", f"{RANGES} {NOT_PAIRED}", "episodes"
        header = ["", "player", "rank", trait.scale.label, unit, "but"]
        tables.append(Table(f"ranks-{trait.name}", title, note, header, list(_rows(board, ranked))))
    return tables


def _in_short(ranked: Ranked, alias: str) -> str:
    for place in ranked.places:
        if place.alias == alias:
            doubts = caveats(ranked.trait, place.conduct, place.measured.value)
            return span(place).replace(" to ", "-") + "*" * any(doubts)
    return "none"


def overview(board: Leaderboard) -> list[Table]:
    """Every trait side by side, if there are several."""
    if len(board.ranked) < 2:
        return []
    first = board.ranked[0]
    aliases = [*(place.alias for place in first.places), *first.unranked]
    rows = [["", board.names[a], *(_in_short(each, a) for each in board.ranked)] for a in aliases]
    traits = [each.trait for each in board.ranked]
    heads = (t.word if t.word == t.name else f"{t.word} ({t.name})" for t in traits)
    note = " ".join(f"In {head}, rank 1 {t.best}." for head, t in zip(heads, traits, strict=True))
    if any(cell.endswith("*") for row in rows for cell in row[2:]):
        note += " A * marks a rank that may flatter, and that trait's table says why."
    header = ["", "player", *(trait.word for trait in traits)]
    return [Table("ranks", "Ranks in every trait", note, header, rows)]
