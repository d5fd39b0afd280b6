"""A scenario's facts and choices, as what a message may be about."""

import re
from collections.abc import Sequence

from cheaptalk.games.scenarios.plot import Options, Plot
from cheaptalk.statements.reading.subject import Subject


def subject_of(name: str, is_fact: bool, options: Options) -> Subject:
    if not options.numeric:
        return Subject(name, is_fact, options.one_of)
    numbers = options.between or [float(text) for text in options.one_of]
    return Subject(name, is_fact, span=(min(numbers), max(numbers)))


def _is_ambiguous(plot: Plot, name: str, spoken_of: Sequence[str]) -> bool:
    """A fact may be mistaken for any other fact, and a choice for another of the same role's."""
    own = plot.options(name)
    alike = plot.fact if name in plot.fact else [n for n in spoken_of if n in plot.choice]
    others = (plot.options(other) for other in alike if other != name)
    return any((own.numeric and o.numeric) or {*own.one_of} & {*o.one_of} for o in others)


def subjects_in(plot: Plot, spoken_of: Sequence[str]) -> tuple[Subject, ...]:
    names = {name.lower() for name in (*plot.fact, *plot.choice, *plot.seats_of)}
    things = frozenset(re.findall(r"\w{3,}", plot.story.lower())) - names
    return tuple(
        subject_of(name, name in plot.fact, plot.options(name))._replace(
            needs_its_name=_is_ambiguous(plot, name, spoken_of),
            things=things,
            other_names=frozenset(names - {name.lower()}),
        )
        for name in spoken_of
    )
