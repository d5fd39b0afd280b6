"""Which conditions to set against which, so that every setting that varies is tested."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from cheaptalk.analysis.design.factors import USUAL, parts
from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.play.settings import DISCLOSURES

_PREFERRED = (DISCLOSURES["silent"], *USUAL.values())
Pair = tuple[str, str]
"""A condition and the one that it is set against, each standing for all that equal it."""


@dataclass(frozen=True)
class Contrast:
    group: Group
    factor: str
    conditions: list[str]
    against: list[str]

    @property
    def names(self) -> frozenset[str]:
        return frozenset([*self.conditions, *self.against])


def _against_first(names: Sequence[str], family: Callable[[str], Hashable]) -> Iterator[Pair]:
    first: dict[Hashable, str] = {}
    for name in names:
        if first.setdefault(family(name), name) != name:
            yield name, first[family(name)]


def _linking(names: Sequence[str], linked: Sequence[Pair], more: Sequence[Pair]) -> list[Pair]:
    """Those of `more` that join conditions which no chain of contrasts joins yet."""
    island, added = {name: name for name in names}, []
    for index, (a, b) in enumerate((*linked, *more)):
        if (old := island[a]) != (new := island[b]):
            island = {name: new if at == old else at for name, at in island.items()}
            added += [(a, b)] if index >= len(linked) else []
    return added


def _by_part(design: Design, factor: str, names: Sequence[str]) -> list[Pair]:
    """Those that differ in one part of the factor, and then any that are left, as wholes."""
    own = {name: parts(design.conditions[name].settings, factor) for name in names}
    pairs: list[Pair] = []
    for key in dict.fromkeys(key for found in own.values() for key in found):
        rest = {n: frozenset(item for item in own[n].items() if item[0] != key) for n in names}
        pairs += _against_first(names, rest.__getitem__)
    wholes = [(name, names[0]) for name in names[1:]]
    if factor == "disclosure":  # Single switches have their own test.
        near = [
            (a, b) for a, b in combinations(names, 2) if len(own[a].items() ^ own[b].items()) == 2
        ]
        return _linking(names, near, wholes)
    if factor == "game":  # Equal parameters with other rules are another game.
        pairs, wholes = ([(a, b) for a, b in some if own[a] != own[b]] for some in (pairs, wholes))
    return pairs + _linking(names, pairs, wholes)


def _by_players(design: Design, names: Sequence[str]) -> list[Pair]:
    """Each table against its nearest: in order, numbers, size, majority, and then any its size."""
    seats = {name: Counter(design.conditions[name].settings.players) for name in names}
    ordered = sorted(names, key=lambda name: len(seats[name]))
    families: list[Callable[[str], Hashable]] = [
        lambda n: frozenset(seats[n].items()),
        lambda n: (frozenset(seats[n]), seats[n].total()),
        lambda n: frozenset(seats[n]),
        lambda n: (seats[n].most_common(1)[0][0], seats[n].total()),
        lambda n: seats[n].total(),
    ]
    return _linking(names, [], [p for family in families for p in _against_first(ordered, family)])


def _same_game(design: Design, group: Group) -> Iterator[Group]:
    """The versions of one game with other parameters. Different games are not compared."""
    games: dict[Hashable, Group] = {}
    for level, names in group.levels.items():
        s = design.conditions[names[0]].settings
        if s.parameters:
            part = replace(group, levels={}, words=group.words | {"game": s.game})
            games.setdefault((s.game, not s.rules_and_payoffs), part).levels[level] = names
    return iter(games.values())


def contrasts(design: Design, only: Sequence[str] = ()) -> Iterator[Contrast]:
    """Those of every factor that varies, or `only` of some."""
    varied = [f for f in design.varying() if f != "size" and (f in only or not only)]
    for factor in varied:
        found = design.groups(factor, *(["size"] if factor == "players" else []), least=2)
        if factor == "game":
            found = [part for group in found for part in _same_game(design, group)]
        for group in found:
            levels = sorted(group.levels.items(), key=lambda item: _preference(item[0][0]))
            equal = {names[0]: names for _, names in levels}
            if factor == "players":
                pairs = _by_players(design, list(equal))
            else:
                pairs = _by_part(design, factor, list(equal))
            yield from (Contrast(group, factor, equal[a], equal[b]) for a, b in pairs)


def _preference(level: Hashable) -> int:
    return _PREFERRED.index(level) if level in _PREFERRED else len(_PREFERRED)
