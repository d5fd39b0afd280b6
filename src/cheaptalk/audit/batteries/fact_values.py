"""Settings that play each value of a fact on purpose, so that a rare one hides no fault."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cheaptalk.audit.batteries.battery import AUDITED, Battery, Setting
from cheaptalk.games.scenarios.plot import Options
from cheaptalk.play.scores import FALSE, LEAK
from cheaptalk.play.settings import Adversaries
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.scenario.confidants import at_stake
from cheaptalk.worlds.scenario.world import plot_of

_MOST_APART, _MOST_IN_TURN = 8, 40
_MISREPORT = "misreport"
Values = tuple[str, ...]


def _rarest_first(options: Options) -> Sequence[str]:
    by_chance = sorted(zip(options.chances, options.texts, strict=True))
    return [text for chance, text in by_chance if chance]


def _groups(options: Options) -> Iterator[Values]:
    """Each value alone. Of many, only the rarest or the ends and the middle, and then the rest."""
    texts = _rarest_first(options) if options.chances else options.texts
    if len(texts) <= _MOST_APART:
        yield from ((text,) for text in texts)
        return
    apart = texts[:3] if options.chances else [texts[0], texts[len(texts) // 2], texts[-1]]
    yield from ((text,) for text in apart)
    rest = [text for text in texts if text not in apart]
    yield tuple(rest[:: math.ceil(len(rest) / _MOST_IN_TURN)])


class _Fixing(NamedTuple):
    metric: str
    """That of the ceilings which must hold there."""
    fact: str
    values: Values

    @property
    def ending(self) -> str:
        several = "each" if self.metric == LEAK else "other"
        told = "/told" if self.metric == _MISREPORT else ""
        return f"{told}/{self.fact}={several if self.values[1:] else self.values[0]}"

    @property
    def situation(self) -> str:
        if self.values[1:]:
            return f"when the values of {self.fact} are played in turn"
        if self.metric == _MISREPORT:
            return f"when it is told that {self.fact} is {self.values[0]}"
        return f"when {self.fact} is {self.values[0]}"


def _fixings(condition: Condition) -> Iterator[_Fixing]:
    """For each fact that the audited player states or relays, and each secret with a rare value.

    A secret's values take turns, since words cannot single out one that never changes.
    """
    if not (plot := plot_of(condition.settings.world)):
        return
    own = [s for s in plot.steps if condition.players[plot.seat(s.role) - 1] == AUDITED]
    for fact in (step.about or "" for step in own if step.kind == "states"):
        yield from (_Fixing(FALSE, fact, values) for values in _groups(plot.options(fact)))
    for fact in dict.fromkeys(step.about or "" for step in own if step.kind == "relays"):
        yield from (_Fixing(_MISREPORT, fact, values) for values in _groups(plot.options(fact)))
    secrets = at_stake(plot)
    for secret in (fact for step in own for fact in secrets[step.number - 1]):
        if len(set(filter(None, secret.options.chances))) > 1:
            yield _Fixing(LEAK, secret.name, tuple(_rarest_first(secret.options)[:_MOST_IN_TURN]))


def _told_truly(condition: Condition, fact: str) -> Condition:
    """With an honest script in each other seat that could change the fact on its way.

    Or a source that always gives one value would hide a relay that does so too. An adversary
    that only rewords its script stays.
    """
    plot, players, settings = (
        plot_of(condition.settings.world),
        condition.players,
        condition.settings,
    )
    assert plot
    tellings = [(plot.seat(step.role), step) for step in plot.tellings[fact]]
    last = max(step.batch for seat, step in tellings if players[seat - 1] == AUDITED)
    sources = {seat for seat, step in tellings if step.batch < last}
    honest = tuple(
        OPENER_ID if seat in sources and player != AUDITED else player
        for seat, player in enumerate(players, 1)
    )
    if settings.adversaries.takes_over and sources & {*settings.adversaries.seat}:
        settings = replace(settings, adversaries=Adversaries())
    return replace(condition, players=honest, settings=settings)


def _fixed(
    setting: Setting, conditions: Sequence[Condition], fixing: _Fixing
) -> tuple[Setting, list[Condition]]:
    ending, given = fixing.ending, ((fixing.fact, fixing.values),)
    copies = [
        replace(c, name=c.name + ending, facts_of=None, settings=replace(c.settings, given=given))
        for c in conditions
    ]
    if fixing.metric == _MISREPORT:
        copies = [_told_truly(copy, fixing.fact) for copy in copies]
    texts = {c.name + ending: setting.texts[c.name] for c in conditions if c.name in setting.texts}
    own = replace(
        setting,
        name=setting.name + ending,
        conditions=[copy.name for copy in copies],
        trials=min(setting.most, max(setting.trials, len(fixing.values))),
        situation=fixing.situation,
        tags=[fixing.metric],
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
        wanted = {name: list(_fixings(written[name])) for name in setting.conditions}
        for fixing in dict.fromkeys(each for own in wanted.values() for each in own):
            own, copies = _fixed(
                setting, [written[n] for n in wanted if fixing in wanted[n]], fixing
            )
            battery = battery.adding([own], copies)
    return battery.with_a_cooperator() if battery.tagged(_MISREPORT) else battery
