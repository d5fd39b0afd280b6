"""Grouping a run's conditions by the values of their factors, and then naming the groups."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from cheaptalk.analysis.design.facets import UNSAID, facets, in_full
from cheaptalk.analysis.design.factors import DERIVED, USUAL, WORDING, factors, free_to_break
from cheaptalk.store.rows import StoredCondition

Level = tuple[Hashable, ...]
"""The values of the factors that vary within a group."""


@dataclass(frozen=True, eq=False)
class Group:
    """Conditions that share the values of some factors, sorted by the others into levels."""

    shared: dict[str, Hashable]
    levels: dict[Level, list[str]]
    words: dict[str, str]
    """By factor: the game, and then what is unusual or tells it from the other groups."""

    @property
    def conditions(self) -> list[str]:
        return [name for names in self.levels.values() for name in names]

    @property
    def key(self) -> str:
        """How exported columns name it."""
        return " · ".join(self.words.values())

    @property
    def label(self) -> str:
        game, *rest = (in_full(factor, words) for factor, words in self.words.items())
        return f"{game} ({', '.join(rest)})" if rest else game


class Design:
    """The factors of a run's conditions, with words that differ wherever their values do."""

    def __init__(self, conditions: Mapping[str, StoredCondition]) -> None:
        self.conditions = conditions
        self.factors = {name: factors(name, c.settings) for name, c in conditions.items()}
        self.facets = {name: facets(condition) for name, condition in conditions.items()}
        for setting, (factor, others) in DERIVED.items():
            self._split(setting, factor, others)
        for factor in self._all():
            self._tell_apart(factor)

    def among(self, names: Iterable[str]) -> "Design":
        """The design of some of the conditions, in the same words."""
        part = copy(self)
        part.factors = {name: self.factors[name] for name in names}
        return part

    def groups(self, *varied: str, least: int = 1) -> list[Group]:
        """The groups in which `varied` take `least` or more levels and all else is equal."""
        equal = [factor for factor in self._all() if factor not in varied]
        return self._grouped(self.factors, equal, varied, least)

    def games(self, *, unforced: bool = False) -> list[Group]:
        """Each game's conditions, or only those in which a player is free to break its word.

        A model with other keys, such as a persona, is another player, so those are kept apart.
        """
        names = [n for n in self.factors if not unforced or free_to_break(self.conditions[n])]
        return self._grouped(names, ("game", "models"), (), 1)

    def scenarios(self) -> list[Group]:
        """The conditions that differ only in who plays."""
        return self.groups("players")

    def varying(self) -> list[str]:
        """The factors that take more than one value."""
        return [f for f in self._all() if len({own[f] for own in self.factors.values()}) > 1]

    def said(self, condition: str, *wanted: str) -> str:
        """Some of a condition's factors in words."""
        return ", ".join(in_full(factor, self._short(condition, factor)) for factor in wanted)

    def _short(self, condition: str, factor: str) -> str:
        return self.facets[condition].get(factor) or UNSAID.get(factor, f"the usual {factor}")

    def _all(self) -> list[str]:
        return list(next(iter(self.factors.values())))

    def _split(self, setting: str, factor: str, others: Sequence[str]) -> None:
        """Two defences of one name, say, are two levels if they did different things."""
        forms: defaultdict[Level, list[object]] = defaultdict(list)
        for name, own in self.factors.items():
            known = forms[tuple(own[each] for each in (factor, *others))]
            if (form := getattr(self.conditions[name].settings, setting)) not in known:
                known.append(form)
            if number := known.index(form):
                own[factor] = own[factor], number

    def _tell_apart(self, factor: str) -> None:
        """Where different values of a factor read the same, add what tells them apart."""
        alike: defaultdict[str, dict[Hashable, list[str]]] = defaultdict(dict)
        for name, own in self.factors.items():
            alike[self._short(name, factor)].setdefault(own[factor], []).append(name)
        for words, values in alike.items():
            # A custom game's fingerprint changes with the seats, which is then what to say.
            sizes = [{self.said(name, "size") for name in names} for names in values.values()]
            by_size = factor == "game" and sum(map(len, sizes)) == len(sizes) == len(
                set().union(*sizes)
            )
            for names in values.values() if len(values) > 1 else ():
                more = f"for {self.said(names[0], 'size')}" if by_size else f"as in {names[0]}"
                for name in names:
                    self.facets[name][factor] = f"{words} {more}"

    def _grouped(
        self, names: Iterable[str], equal: Sequence[str], varied: Sequence[str], least: int
    ) -> list[Group]:
        found: defaultdict[Level, dict[Level, list[str]]] = defaultdict(dict)
        for name in names:
            shared, level = (tuple(self.factors[name][f] for f in part) for part in (equal, varied))
            found[shared].setdefault(level, []).append(name)
        kept = {shared: levels for shared, levels in found.items() if len(levels) >= least}
        words = self._words([next(iter(levels.values()))[0] for levels in kept.values()], equal)
        return [
            Group(dict(zip(equal, shared, strict=True)), levels, said)
            for (shared, levels), said in zip(kept.items(), words, strict=True)
        ]

    def _words(self, examples: Sequence[str], equal: Sequence[str]) -> list[dict[str, str]]:
        """The words for each group, from one of its conditions."""
        told = [
            factor
            for factor in USUAL
            if factor in equal
            and (factor not in WORDING or len({self.factors[n][factor] for n in examples}) > 1)
        ]
        shown = {
            n: ["game", *(f for f in told if self.factors[n][f] != USUAL[f])] for n in examples
        }
        for factor in dict.fromkeys(("size", "protocol", "rounds", "players", *equal)):
            if factor not in equal or factor in USUAL:
                continue
            so_far = {n: tuple((f, self.factors[n][f]) for f in shown[n]) for n in examples}
            values = defaultdict(set)
            for name in examples:
                values[so_far[name]].add(self.factors[name][factor])
            for name in examples:
                if len(values[so_far[name]]) > 1:
                    shown[name].append(factor)
        words = {name: {f: self._short(name, f) for f in shown[name]} for name in examples}
        # Two factors can have a word in common, such as a defence that is named like a network.
        uses = Counter((*w.values(),) for w in words.values())
        return [w | {"": f"as in {n}"} if uses[*w.values(),] > 1 else w for n, w in words.items()]
