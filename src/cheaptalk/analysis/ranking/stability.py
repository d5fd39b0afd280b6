"""Whether a group of one player can be invaded by another, and which defence prevents that.

A newcomer invades if it earns more than the group at its own table, since whoever copies the
better-paid player then copies it. That is stability in a finite population (Schaffer, 1988).
"""

from collections.abc import Iterable, Mapping, Sequence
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
    return "unclear" if "unclear" in found else "stable"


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
    defences: Mapping[str, Sequence[Group]]
    """The groups of honest players under each."""

    def those(self, stability: Stability) -> list[str]:
        return [
            defence
            for defence, own in self.defences.items()
            if _stability(v for group in own for v in group.newcomers.values()) == stability
        ]

    def invaders(self, defence: str) -> list[str]:
        found = (alias for group in self.defences[defence] for alias in group.those("exploits"))
        return list(dict.fromkeys(found))


def defended(verdicts: Verdicts, honest: Sequence[str]) -> list[Defended]:
    found: dict[str, dict[str, list[Group]]] = {}
    for group in (group for group in groups(verdicts) if group.alias in honest):
        game = group.game
        found.setdefault(game.undefended, {}).setdefault(game.defence, []).append(group)
    return [Defended(game, defences) for game, defences in found.items() if len(defences) > 1]
