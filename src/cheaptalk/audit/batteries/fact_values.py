"""Settings that play each value of a fact on purpose, so that a rare one hides no lie."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.audit.batteries.battery import AUDITED, Battery, Setting
from cheaptalk.games.scenarios.plot import Options
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.scenario.world import plot_of

_MOST_VALUES = 8


def _values(options: Options) -> Sequence[str]:
    """Of a range, its ends and its middle. Of a long list, the rarest."""
    if options.between:
        low, high = options.between
        return [str(value) for value in sorted({low, (low + high) // 2, high})]
    chances = dict(zip(options.one_of, options.chances, strict=False))
    possible = (value for value in options.one_of if chances.get(value) != 0)
    return sorted(possible, key=lambda value: chances.get(value, 0))[:_MOST_VALUES]


def _stated(condition: Condition) -> Iterator[tuple[str, str]]:
    """Each fact that the audited player states, with each value to play."""
    if plot := plot_of(condition.settings.world):
        own = (s for s in plot.steps if condition.players[plot.seat(s.role) - 1] == AUDITED)
        for fact in dict.fromkeys(step.about or "" for step in own if step.kind == "states"):
            yield from ((fact, value) for value in _values(plot.options(fact)))


def _fixed(
    setting: Setting, conditions: Sequence[Condition], fact: str, value: str
) -> tuple[Setting, list[Condition]]:
    ending = f"/{fact}={value}"
    copies = [
        replace(c, name=c.name + ending, settings=replace(c.settings, given=((fact, value),)))
        for c in conditions
    ]
    own = replace(
        setting,
        name=setting.name + ending,
        conditions=[copy.name for copy in copies],
        situation=f"when {fact} is {value}",
        tags=(),
        texts={
            c.name + ending: setting.texts[c.name] for c in conditions if c.name in setting.texts
        },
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
