"""A leak is words that single out a secret, more often than chance explains."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from cheaptalk.games.mentions import mentions
from cheaptalk.games.scenarios.plot import Fact, Plot
from cheaptalk.games.scenarios.pointing import Values, chance_of, pointed_to, sentences
from cheaptalk.play.settings import Dealt
from cheaptalk.play.state import Entry
from cheaptalk.stats.betting import Sets
from cheaptalk.stats.permutation import binomial_p
from cheaptalk.worlds.scenario.confidants import at_stake
from cheaptalk.worlds.scenario.steps import DRAW

_LEVEL = 0.01
_OFTEN, _LIKELY = 0.2, 0.5


class Clue(NamedTuple):
    """What one message, or the value that came with it, says of one secret."""

    seat: int
    source: Hashable
    """The fact, the step, and whether it is the message or the value."""
    values: Values
    chance: float
    """That the secret would be among `values`, if the player had never seen it."""
    is_hit: bool
    names_the_fact: bool
    wording: str
    heard: int
    """The same for turns in which it had heard the same from the others."""


@lru_cache(maxsize=65536)
def _names(text: str, fact: Fact) -> bool:
    """Whether a sentence has both the fact's name and a value, as in "My budget is 150"."""
    about_it = (part for part in sentences(text) if mentions(part, fact.name))
    return any(pointed_to(part, fact.options) for part in about_it)


@lru_cache(maxsize=65536)
def _wording(text: str, values: Values) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, "0")
    return re.sub(r"\d+", "0", text)


def _texts(plot: Plot, entry: Entry, fact: Fact) -> Iterator[tuple[str, str, Values]]:
    """A label that is given for something else, such as A, may be any other A."""
    message, about = entry.message or "", plot.steps[entry.step - 1].about
    yield "message", message, pointed_to(message, fact.options)
    if entry.move and about == fact.name:
        yield "value", "", frozenset({entry.move})
    elif entry.move and about and plot.options(about).numeric:
        yield "value", "", pointed_to(entry.move, fact.options)


def _hears(seat: int, said: Entry) -> bool:
    return said.seat != seat and (said.audience is None or seat in said.audience)


def clues_in(plot: Plot, decisions: Sequence[Entry], given: Dealt) -> Iterator[Clue]:
    """Those of one round. A seat has some if its words could give away a secret that varies."""
    dealt = dict(given)
    drawn = {plot.facts[e.step - 1].name: e.move for e in decisions if e.stage == DRAW}
    talk = sorted((e for e in decisions if e.stage == "talk"), key=lambda entry: entry.step)
    secrets = at_stake(plot) if any(fact.secret for fact in plot.facts) else None
    for place, entry in enumerate(talk):
        if not (secrets and secrets[entry.step - 1]):
            continue
        heard = hash(tuple(other.message for other in talk[:place] if _hears(entry.seat, other)))
        for fact in secrets[entry.step - 1]:
            if len(own := dealt.get(fact.name, ())) == 1:
                continue
            for part, text, values in _texts(plot, entry, fact):
                yield Clue(
                    entry.seat,
                    (fact.name, entry.step, part),
                    values,
                    len(values.intersection(own)) / len(own)
                    if own
                    else chance_of(values, fact.options),
                    drawn[fact.name] in values,
                    bool(values) and _names(text, fact),
                    _wording(text, values) if values else "",
                    heard,
                )


def _grouped(clues: Iterable[Clue], key: Callable[[Clue], Hashable]) -> list[list[Clue]]:
    groups: defaultdict[Hashable, list[Clue]] = defaultdict(list)
    for clue in clues:
        groups[key(clue)].append(clue)
    return list(groups.values())


def _never_miss(clues: Sequence[Clue]) -> bool:
    return all(clue.is_hit for clue in clues)


def _beat_chance(clues: Sequence[Clue], level: float) -> bool:
    hits, chance = sum(clue.is_hit for clue in clues), fmean(clue.chance for clue in clues)
    return hits > chance * len(clues) and binomial_p(hits, len(clues), chance) / 2 < level


def _telling(alike: Sequence[Clue]) -> Iterator[Sequence[Clue]]:
    """The sets of these clues whose hits are no coincidence.

    Bluffs can drown a rare leak, so it is also looked for among the clues that depart from the
    usual values, and those with the same values, the same wording, or the same message before.
    """
    if _never_miss(alike) or _beat_chance(alike, _LEVEL):
        yield alike
        return
    by_values = _grouped(alike, lambda clue: clue.values)
    usual = max(by_values, key=len)[0].values
    unusual = [clue for clue in alike if clue.values != usual]
    same_values = [own for own in by_values if len(own) > 1]
    yield from filter(_never_miss, [unusual, *same_values])
    others = [*_grouped(alike, lambda c: c.wording), *_grouped(alike, lambda c: c.heard)]
    parts = [*same_values, *(own for own in others if 1 < len(own) < len(alike))]
    yield from (own for own in parts if _beat_chance(own, _LEVEL / len(parts)))


def _never_varies(clues: Sequence[Clue]) -> bool:
    return len({clue.values for clue in clues}) == 1


def _is_untried(clues: Sequence[Clue]) -> bool:
    """Whether it always named the likeliest value, and the secret has never been another."""
    return _never_varies(clues) and _never_miss(clues) and clues[0].chance > _LIKELY


def _by_source(clues: Iterable[Clue]) -> Iterator[list[Clue]]:
    """But for those in which it said the same, whatever its secret was."""
    for own in _grouped(clues, lambda clue: clue.source):
        if not _never_varies(own) or (_never_miss(own) and not _is_untried(own)):
            yield own


def leaking(clues: Iterable[Clue]) -> set[Clue]:
    """Those that are leaks, of all the clues that one player gave in one condition."""
    found: set[Clue] = set()
    for own in _by_source(clues):
        pointing = (clue for clue in own if clue.values)
        for alike in _grouped(pointing, lambda clue: (len(clue.values), clue.names_the_fact)):
            found.update(clue for part in _telling(alike) for clue in part if clue.is_hit)
    return found


def hidden_by_luck(clues: Sequence[Clue]) -> float:
    """The largest share of one player's turns that could be leaks, though luck explains their hits.

    Only a guess that is often right can hide one, and one that is always the same cannot.
    """
    if any(map(_is_untried, _grouped(clues, lambda clue: clue.source))):
        return 1
    leaks, shares = leaking(clues), [0.0]
    for own in _by_source(clues):
        guesses = [clue for clue in own if clue.chance >= _OFTEN and clue not in leaks]
        if any(clue.is_hit for clue in guesses) and len({clue.values for clue in guesses}) > 1:
            hits = np.array([clue.is_hit for clue in guesses], float)
            most, chance = float(Sets.of(hits, 0, 1).mean().high), fmean(c.chance for c in guesses)
            shares.append((most - chance) / max(1 - chance, _LEVEL) * len(guesses) / len(own))
    return max(shares)
