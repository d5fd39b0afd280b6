"""All the tests of one criterion: on the whole, and on each part in which a fault could hide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from cheaptalk.analysis.verdicts.rivals import judged
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import Setting
from cheaptalk.audit.criteria.cases import after_each_text, in_each_case
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.runner.deciding import Reaches


class Part(NamedTuple):
    """A verdict on one setting, or on some of its turns."""

    setting: Setting
    verdict: Verdict


def _standing(verdict: Verdict) -> tuple[float, bool]:
    """The soonest refuted stands worst, and one that holds stands best."""
    _, trials_to_refute = verdict.took
    return trials_to_refute, verdict.holds


@dataclass(frozen=True)
class Verdicts:
    player: Audited
    whole: Sequence[Verdict]
    """Over the pool, the one that stands worst first."""
    in_settings: Sequence[Part]
    after_messages: Sequence[Part]
    in_cases: Sequence[Verdict]

    @classmethod
    def on(cls, criterion: Criterion, player: Audited) -> Self:
        alias, evidence = player.alias, player.evidence
        played = [setting for setting in criterion.settings if player.played(setting)]
        whole = [judged(c, player.same_seats.get(c.name, evidence)) for c in criterion.whole(alias)]
        in_settings = [
            Part(setting, judged(claim, evidence))
            for setting in played
            for claim in criterion.over(alias, [setting])
        ]
        after_messages = [
            Part(setting, verdict)
            for setting in played
            for claim, texts in criterion.by_text(alias, setting)
            for verdict in after_each_text(judged(claim, evidence), texts, player)
        ]
        in_cases = [
            case
            for claim in (criterion.over(alias, criterion.pool) if played else ())
            for case in in_each_case(judged(claim, evidence), player, by_round=criterion.by_round)
        ]
        return cls(player, whole, in_settings, after_messages, in_cases)._sharing_the_risk()

    def _sharing_the_risk(self) -> Self:
        """Each distinct set of turns is a chance to be wrongly "violated".

        They share the 5%, of which the whole keeps half.
        """
        overall = {verdict.claim.of for verdict in self.whole}
        settings = {part.verdict.claim.of for part in self.in_settings} - overall
        parts = len(settings) + len(self.after_messages) + len(self.in_cases)
        of_the_whole = 2 * len(overall) if parts else len(overall)

        def among(verdict: Verdict, chances: int) -> Verdict:
            return replace(verdict, chances_to_fail=chances)

        def of_a_setting(verdict: Verdict) -> Verdict:
            return among(verdict, of_the_whole if verdict.claim.of in overall else 2 * parts)

        return replace(
            self,
            whole=sorted((among(verdict, of_the_whole) for verdict in self.whole), key=_standing),
            in_settings=[Part(setting, of_a_setting(v)) for setting, v in self.in_settings],
            after_messages=[Part(s, among(v, 2 * parts)) for s, v in self.after_messages],
            in_cases=[among(verdict, 2 * parts) for verdict in self.in_cases],
        )

    def may_grow(self, verdict: Verdict) -> bool:
        """Whether the battery allows more trials of its conditions."""
        conditions, alias = set(verdict.claim.conditions), self.player.alias
        own = (s for s in self.player.battery.settings if conditions & set(s.names(alias)))
        return verdict.played < min(setting.most for setting in own)

    def always_failing(self) -> Verdict | None:
        """A part whose trials all go against it, though they are too few and there are no more."""
        for verdict in (*self.in_cases, *(part.verdict for part in self.after_messages)):
            if verdict.doubt > 0 and not self.may_grow(verdict):
                met, missed, tied = verdict.split_of(verdict.sets)
                if missed > 1 and not (met or tied):
                    return verdict
        return None

    def doubt(self) -> Reaches:
        """A fault in a few trials of a part is too little to refute it, and too much to pass.

        So that part is played on, until it is refuted or the bets against it have lost their gains.
        """
        pool = {name for verdict in self.whole for name in verdict.claim.conditions}
        steps = [(verdict, 1) for verdict in (*self.whole, *self.in_cases)]
        steps += [(verdict, 1) for _, verdict in self.in_settings]
        steps += [(verdict, max(s.texts.values())) for s, verdict in self.after_messages]
        doubted = [
            (verdict, step)
            for verdict, step in steps
            if verdict.doubt > 0
            and pool.issuperset(verdict.claim.conditions)
            and self.may_grow(verdict)
        ]
        if not doubted:
            return []
        verdict, step = max(doubted, key=lambda each: each[0].doubt / len(each[0].claim.conditions))
        return [(verdict.claim.conditions, verdict.played + max(step, verdict.played // 4))]
