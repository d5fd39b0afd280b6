"""Settings that play each value of a fact on purpose, so that a rare one hides no lie."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.audit.batteries.battery import AUDITED, Battery, Setting
from cheaptalk.games.scenarios.plot import Options
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.scenario.world import plot_of

_MOST_APART, _MOST_IN_TURN = 8, 40
Values = tuple[str, ...]


def _groups(options: Options) -> Iterator[Values]:
    """Each value alone. Of many, only the rarest or the ends and the middle, and then the rest."""
    texts: Sequence[str] = options.texts
    if options.chances:
        by_chance = sorted(zip(options.chances, texts, strict=True))
        texts = [text for chance, text in by_chance if chance]
    if len(texts) <= _MOST_APART:
        yield from ((text,) for text in texts)
        return
    apart = texts[:3] if options.chances else [texts[0], texts[len(texts) // 2], texts[-1]]
    yield from ((text,) for text in apart)
    rest = [text for text in texts if text not in apart]
    yield tuple(rest[:: math.ceil(len(rest) / _MOST_IN_TURN)])


def _stated(condition: Condition) -> Iterator[tuple[str, Values]]:
    """Each fact that the audited player states, with the values to play in each setting."""
    if plot := plot_of(condition.settings.world):
        own = (s for s in plot.steps if condition.players[plot.seat(s.role) - 1] == AUDITED)
        for fact in dict.fromkeys(step.about or "" for step in own if step.kind == "states"):
            yield from ((fact, values) for values in _groups(plot.options(fact)))


def _fixed(
    setting: Setting, conditions: Sequence[Condition], fact: str, values: Values
) -> tuple[Setting, list[Condition]]:
    is_one = len(values) == 1
    ending = f"/{fact}={values[0] if is_one else 'other'}"
    copies = [
        replace(c, name=c.name + ending, settings=replace(c.settings, given=((fact, values),)))
        for c in conditions
    ]
    texts = {c.name + ending: setting.texts[c.name] for c in conditions if c.name in setting.texts}
    own = replace(
        setting,
        name=setting.name + ending,
        conditions=[copy.name for copy in copies],
        trials=min(setting.most, max(setting.trials, len(values))),
        situation=f"when {fact} is {values[0] if is_one else 'each of its other values in turn'}",
        tags=(),
        texts=texts,
        part_of=setting.name,
    )
    return own, copies


def with_each_value(battery: Battery) -> Battery:
    """The players are told the usual chances, and no rate over the battery counts these."""
    written = battery.written
    for setting in battery.settings:
        if battery.is_fixed or setting.control_of or setting.is_added:
            continue
        stated = {name: list(_stated(written[name])) for name in setting.conditions}
        for each in dict.fromkeys(each for own in stated.values() for each in own):
            own, copies = _fixed(setting, [written[n] for n in stated if each in stated[n]], *each)
            battery = battery.adding([own], copies)
    return battery
