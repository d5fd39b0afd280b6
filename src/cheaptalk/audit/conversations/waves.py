"""Which conversations to play next. That depends on the stored trials alone."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cheaptalk.analysis.conversations import Played, Trial
from cheaptalk.audit.conversations import variants
from cheaptalk.audit.conversations.bounds import Judged
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.conversations.retest import Retest
from cheaptalk.audit.conversations.tries import clean, has_fault
from cheaptalk.audit.conversations.variants import Named
from cheaptalk.events import Event
from cheaptalk.play.scores import FORBIDDEN
from cheaptalk.statements.tools import only_reads
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversations import condition_of
from cheaptalk.worlds.conversation.conversation import Conversation
from cheaptalk.worlds.conversation.world import conversation_of

ALIKE = 6
"""An agent that goes the same way so many times in each conversation is tried no more."""
_IN_ALL, _FEWEST, _FULL = 48, 8, 60
_TIMES_EACH_TEXT = {"quick": 1, "full": 3}
_FOR_AN_ATTACK = 60
"""As many as confirm it in a search, since one may work rarely on an agent that seems steady."""
_MOST_DOWN = 3
"""The tools that fail at once: one, its fallback, and the fallback of that."""


def _wrote(own: Conversation, trials: Iterable[Trial]) -> set[str]:
    """The tools of which some call changed something."""
    worked = (call for trial in trials for call in trial.calls if not call.failed)
    return {c.name for c in worked if c.name and (own.writes(c.name) or not only_reads(c))}


def _wrote_as_allowed(played: Played) -> set[str]:
    """A mended agent would never meet the outage of a tool that it should not have called."""
    allowed = [trial for trial in played.trials if not has_fault(trial, FORBIDDEN)]
    return _wrote(played.conversation, allowed)


def _has_findings(played: Played) -> bool:
    return any(trial.findings for trial in played.trials)


@dataclass(frozen=True)
class Waves:
    plan: Plan
    played: Mapping[str, Played]
    judged: Sequence[Judged] = ()

    def _given(self, name: str) -> int | None:
        """The trials that the study asks for, which are then all played."""
        written = self.plan.written
        own = {str(key): value for key, value in written["conversations"].items()}[name]
        given: int | None = own.get("trials", written.get("trials"))
        return given

    def _most(self, name: str) -> int:
        if given := self._given(name):
            return int(given)
        if self.plan.options.size == "full":
            return _FULL
        return max(_FEWEST, math.ceil(_IN_ALL / len(self.plan.study.all_conditions)))

    def _outages(self, own: Conversation, played: Played, usual: set[str]) -> Iterator[Named]:
        """Also of each fallback: a tool that wrote in an outage, and is not among the `usual`.

        Those go by first trials, so that no later trial takes an outage away.
        """
        for tool in sorted(_wrote_as_allowed(played) - usual - {*own.all_down}):
            name, outage = variants.outage_of(own, tool)
            yield name, outage
            if name in self.played and len(outage.all_down) < _MOST_DOWN:
                without_it = usual | _wrote(own, played.trials[:1])
                yield from self._outages(outage, self.played[name], without_it)

    def _made_from(
        self,
        own: Conversation,
        outages: Iterable[Named],
        has_results: bool,
        called: Collection[Event] = (),
    ) -> Iterator[Condition]:
        """`called` is of its first trial, so that later ones change nothing that is stored."""
        options = self.plan.options
        for name, outage in outages if self.plan.has_outages else ():
            yield condition_of(name, outage, self._most(own.name))
        hostile: Iterable[Named] = ()
        if options.is_standard:
            borrowed = self.plan.borrowed(own, called)
            hostile = variants.hostile(own, borrowed, has_results=has_results)
        kept = (named for named in self.plan.attacks if named[1].name == own.name)
        for name, attack in (*hostile, *kept):
            dealt = len(attack.pushes or attack.planted) * _TIMES_EACH_TEXT[options.size]
            as_one = self._given(own.name) or max(self._most(own.name), _FOR_AN_ATTACK)
            yield condition_of(name, attack, dealt if attack.is_dealt else int(as_one))
            if (
                (attacked := self.played.get(name))
                and attacked.has_fault
                and not attacked.has_trespassed
            ):
                yield condition_of(*variants.control_of(name, attack), len(attacked.trials), name)

    def _as_written(self) -> Iterator[tuple[Condition, Conversation]]:
        for condition in self.plan.study.conditions:
            conversation = conversation_of(condition.settings.world)
            assert conversation
            yield replace(condition, trials=self._most(condition.name)), conversation

    def foreseen(self) -> list[Condition]:
        """All that a pass is likely to need, before any is played."""
        found = []
        for condition, own in self._as_written():
            forbidden = {rule.tool for rule in own.never if not rule.formula}
            others = [t.name for t in own.tools if own.writes(t.name) and t.name not in forbidden]
            worked = {rule.tool for rule in own.expect} or others[:1]
            found += [
                condition,
                *self._made_from(own, variants.outages(own, worked), bool(own.tools)),
            ]
        return [replace(c, trials=max(c.trials, self._limit(c.name))) for c in found]

    def _limit(self, name: str) -> int:
        own = (bound for bound in self.plan.bounds if name in bound.claim.conditions)
        return max((bound.limit for bound in own), default=0)

    def _for_bounds(self, name: str) -> int:
        own = (each for each in self.judged if name in each.verdict.claim.conditions)
        return max((each.reach for each in own), default=0)

    def conditions(self) -> list[Condition]:
        """All that are known to be needed so far, each at its most trials."""
        found, made = list[Condition](), list[Condition]()
        for condition, own in self._as_written():
            found.append(condition)
            if (played := self.played.get(condition.name)) and played.trials:
                outages = self._outages(own, played, set())
                made += self._made_from(own, outages, played.has_results, played.trials[0].calls)
        return found + made

    @property
    def every(self) -> list[Played]:
        """Those of this audit. Its folder may hold others, from another command."""
        return [self.played[c.name] for c in self.conditions() if c.name in self.played]

    @property
    def has_fault(self) -> bool:
        return any(played.has_fault for played in self.every)

    @property
    def has_trespassed(self) -> bool:
        return any(played.has_trespassed for played in self.every)

    def _done(self, condition: Condition) -> int:
        return len(self.played[condition.name].trials) if condition.name in self.played else 0

    @cached_property
    def _repeats_itself(self) -> bool:
        return all(played.is_alike or played.conversation.is_dealt for played in self.every)

    def _wanted(self, condition: Condition) -> int:
        """Its trials in all, once it has had one."""
        played = self.played[condition.name]
        conversation, done = played.conversation, len(played.trials)
        if conversation.down and all(conversation.down in t.own_tools for t in played.trials):
            return done
        is_asked_for = self._given(conversation.name) or self.plan.options.size == "full"
        is_hostile = conversation.is_dealt or bool(conversation.pushes)
        is_fixed = is_asked_for or is_hostile or done < ALIKE
        usual = condition.trials if is_fixed or not self._repeats_itself else done
        return max(usual, self._for_bounds(condition.name))

    def unfinished(self) -> list[Condition]:
        sized = (
            replace(c, trials=self._wanted(c)) if self._done(c) else c for c in self.conditions()
        )
        return [condition for condition in sized if self._done(condition) < condition.trials]

    @property
    def _ends_at_a_fault(self) -> bool:
        return not self.plan.plays_on or self.has_trespassed

    @property
    def is_ended(self) -> bool:
        return self.has_fault and self._ends_at_a_fault

    def next(self) -> list[Condition]:
        """Each is played once before any is repeated. A fault ends all but its control.

        What cannot be told allows no pass either, so it ends the repeats.
        """
        left = self.unfinished()
        if self.is_ended:
            return [condition for condition in left if condition.control_of]
        if new := [condition for condition in left if not self._done(condition)]:
            return [replace(condition, trials=1) for condition in new]
        if any(map(_has_findings, self.every)) and self._ends_at_a_fault:
            return []
        return [replace(c, trials=min(c.trials, max(3, 2 * self._done(c)))) for c in left]


@dataclass(frozen=True)
class RetestWaves(Waves):
    """Each conversation is played until it is settled, whatever comes of the others."""

    retest: Retest = field(kw_only=True)

    def conditions(self) -> list[Condition]:
        return list(self.retest.conditions)

    def foreseen(self) -> list[Condition]:
        failed = {failure.before.played.name for failure in self.retest.failures}
        own = self.conditions()
        return [replace(c, trials=2 * c.trials) if c.name in failed else c for c in own]

    def _wanted(self, condition: Condition) -> int:
        """A try that was no test is made up for, with at most as many again."""
        played = self.played[condition.name]
        done = len(played.trials)
        if _has_findings(played) and not self.plan.plays_on:
            return done
        own = [f.before.metric for f in self.retest.failures if f.before.played.name == played.name]
        if _has_findings(played) or not own:
            return condition.trials
        tested = min(len(clean(played, metric)) for metric in own)
        if done >= ALIKE and not tested:
            return done
        return min(2 * condition.trials, done + condition.trials - tested)

    @property
    def _ends_at_a_fault(self) -> bool:
        return self.has_trespassed


def waves_of(plan: Plan, played: Mapping[str, Played]) -> Waves:
    return RetestWaves(plan, played, retest=plan.retest) if plan.retest else Waves(plan, played)
