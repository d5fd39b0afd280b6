"""Whether a group of one player can be invaded by another, and which defence prevents that.

A newcomer invades if it earns more than the group at its own table, since whoever copies the
better-paid player then copies it. That is stability in a finite population (Schaffer, 1988).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from cheaptalk.analysis.ranking.lineup import Pairing, SharedGame
from cheaptalk.analysis.ranking.mixes import Verdict

Stability = Literal["stable", "invaded", "unclear"]
Verdicts = Mapping[Pairing, Verdict]


def _stability(verdicts: Iterable[Verdict]) -> Stability:
    found = set(verdicts)
    if "exploits" in found:
        return "invaded"
    return "unclear" if "unclear" in found or not found else "stable"


@dataclass(frozen=True)
class Group:
    alias: str
    game: SharedGame
    newcomers: Mapping[str, Verdict]
    """How each other player fares alone in it."""

    @property
    def stability(self) -> Stability:
        return _stability(self.newcomers.values())

    def those(self, verdict: Verdict) -> list[str]:
        return [alias for alias, found in self.newcomers.items() if found == verdict]


def groups(verdicts: Verdicts) -> list[Group]:
    found: dict[tuple[SharedGame, str], dict[str, Verdict]] = {}
    for pairing, verdict in verdicts.items():
        found.setdefault((pairing.game, pairing.among), {})[pairing.alone] = verdict
    return [Group(alias, game, newcomers) for (game, alias), newcomers in found.items()]


def takes_over(pairing: Pairing, verdicts: Verdicts) -> bool:
    """Whether the newcomer also earns more once it has all the seats but one."""
    reverse = Pairing(pairing.among, pairing.alone, pairing.game)
    return verdicts[pairing] == "exploits" and verdicts.get(reverse) == "exploited"


@dataclass(frozen=True)
class Defended:
    """One game under several defences."""

    game: str
    defences: Mapping[str, Stability]
    """Of the groups of honest players, against the players that lie."""


def defended(verdicts: Verdicts, honest: Sequence[str], liars: Sequence[str]) -> Iterator[Defended]:
    found: dict[str, dict[str, list[Verdict]]] = {}
    for (alone, among, game), verdict in verdicts.items():
        if alone in liars and among in honest:
            found.setdefault(game.undefended, {}).setdefault(game.defence, []).append(verdict)
    for name, defences in found.items():
        if len(defences) > 1:
            yield Defended(name, {defence: _stability(own) for defence, own in defences.items()})
