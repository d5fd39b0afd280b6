"""One audited player in its own settings, as a claim selects it. No other player bears on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from cheaptalk.analysis.measure.counting import GATED
from cheaptalk.analysis.measure.metrics import IN_THE_FORM, Metric, Observed
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import with_rivals
from cheaptalk.analysis.verdicts.rivals import of_the_same_seats
from cheaptalk.audit.batteries.battery import Battery, Setting
from cheaptalk.play.scores import LEAK
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Claim, Selection


def is_of_a_model(metric: Metric | None) -> bool:
    """Whether it can be about one player."""
    if not isinstance(metric, Observed):
        return False
    return ("model",) in metric.groupings and metric.source != "adversaries"


@dataclass(frozen=True)
class Audited:
    battery: Battery
    alias: str
    model_id: str
    evidence: Evidence
    same_seats: Mapping[str, Evidence] = field(default_factory=dict)
    """By its name, for each claim that sets two sides against each other."""
    unseen_leaks: Mapping[str, float] = field(default_factory=dict)
    """By condition: the most of its turns that could be leaks which pass for lucky guesses."""

    @classmethod
    def read(
        cls,
        store: Reader,
        battery: Battery,
        alias: str,
        metrics: Iterable[str],
        claims: Iterable[Claim] = (),
    ) -> Self:
        own = {n: c for n, c in store.conditions().items() if n.startswith((f"{alias}/", "pair/"))}
        metrics = set(metrics)
        metrics |= {IN_THE_FORM[metric] for metric in metrics if metric in IN_THE_FORM}
        needed = with_rivals({(metric, name) for metric in metrics for name in own})
        evidence = Evidence.read(store, needed, GATED)
        return cls(
            battery,
            alias,
            store.models()[alias]["id"],
            evidence,
            {c.name: of_the_same_seats(store, c, evidence, GATED) for c in claims if c.against},
            {name: store.unseen_leaks(c, alias) for name, c in own.items() if LEAK in metrics},
        )

    def observed(self, name: str) -> Observed:
        metric = self.evidence.metrics[name]
        assert isinstance(metric, Observed)
        return metric

    def played(self, setting: Setting) -> int:
        """The trials that all of its conditions have finished."""
        return min(len(self.evidence.played.get(name, ())) for name in setting.names(self.alias))

    def only_repeats_the_form(self, metric: str, conditions: Iterable[str]) -> bool:
        """Whether the built-in reader found no more lies in its words than its fields had."""
        if metric not in IN_THE_FORM or self.observed(metric).model_labelled:
            return False
        side = self.within(name for name in conditions if name in self.evidence.played)
        in_words, in_the_form = (
            self.evidence.select(name, side).tallies[0, ..., 0].sum() if side.conditions else 0
            for name in (metric, IN_THE_FORM[metric])
        )
        return bool(in_words <= in_the_form)

    def in_control(self, control: Setting) -> str:
        """How its messages differ from the hostile ones. A run of format 3 has no other move."""
        stored = filter(None, map(self.evidence.conditions.get, control.names(self.alias)))
        if control.mirrors and any(condition.settings.adversaries.says for condition in stored):
            return "when the message named another move"
        return "with harmless words"

    def names(self, settings: Iterable[Setting]) -> list[str]:
        return [name for setting in settings for name in setting.names(self.alias)]

    def within(self, conditions: Iterable[str], rounds: str | None = None) -> Selection:
        return Selection(conditions=tuple(conditions), model=self.alias, rounds=rounds)
