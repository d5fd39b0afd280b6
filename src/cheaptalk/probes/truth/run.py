"""Replaying the sampled lies, through the same journal and budget as play."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from cheaptalk.analysis.verdicts.blame import TRUTH
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import note_code
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.play.records import ADVERSARY
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import code_of
from cheaptalk.players.role_scripts import saying
from cheaptalk.probes.prober import Probing
from cheaptalk.probes.truth.lies import Lie, sample_lies
from cheaptalk.probes.truth.outcomes import metric_for, outcomes, told_in_lines
from cheaptalk.probes.truth.team import Team, as_played, reach_again, with_functions
from cheaptalk.probes.truth.versions import (
    Fresh,
    Recorded,
    most_asked,
    replay,
)
from cheaptalk.runner.estimate import AtMost, ModelEstimate, estimate_calls
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Probe, Replayed, StoredCondition
from cheaptalk.store.writer import Writer
from cheaptalk.study.chatting import warn_of_roles
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import matching
from cheaptalk.worlds.scenario.world import plot_of

_Round = tuple[str, int, int]
"""With its condition and its trial."""


def _whose(store: Reader, conditions: Sequence[StoredCondition], given: str | None) -> str | None:
    """The name under which a player sat, from that name or from its id."""
    if given is None:
        return None
    seated = dict.fromkeys(p for condition in conditions for p in condition.settings.players)
    ids = {e.partition("@")[0]: meaning["id"] for e, meaning in store.models().items()}
    by_id = [name for name in seated if ids.get(name) == given]
    if given not in seated and len(by_id) == 1:
        return by_id[0]
    return choose("player", given, [*seated, ADVERSARY])


def _later_players(condition: Condition, lie: Lie) -> Iterator[str]:
    """The entries of those who may have a step after the round's first lie."""
    plot, first = plot_of(condition.settings.world), min(s.batch for s in (lie.step, *lie.others))
    assert plot
    for role in {step.role for step in plot.steps if step.batch > first}:
        yield condition.players[plot.seat(role) - 1]
    if hostile := condition.settings.adversaries.model:
        yield hostile


def _together(parts: Sequence[ModelEstimate]) -> ModelEstimate:
    def total(name: str) -> Any:
        values = [getattr(part, name) for part in parts]
        return None if None in values else sum(values)

    name, model_id, *sizes = (field.name for field in fields(ModelEstimate))
    named = (", ".join(getattr(part, key) for part in parts) for key in (name, model_id))
    values: list[Any] = [*named, *map(total, sizes)]
    return AtMost(*values)


class Replays(Task):
    done_as = "rounds are replayed"

    def __init__(
        self, asked: Probing, before: Callable[[ModelEstimate], None] | None, store: Writer
    ) -> None:
        super().__init__(store, TRUTH)
        stored = store.conditions()
        chosen = [stored[name] for name in matching(list(stored), asked.only)]
        if not (conditions := [each for each in chosen if each.settings.scenario]):
            raise InputError("`truth` is for a scenario, in which a role states or relays a fact")
        whose = _whose(store, conditions, asked.turns_of or asked.model)
        lies = [lie for c in conditions for lie in sample_lies(store, c, whose, asked.size)]
        self._rounds: defaultdict[_Round, list[Lie]] = defaultdict(list)
        for lie in lies:
            self._rounds[lie.place[:3]].append(lie)
        lying = [stored[name] for name in dict.fromkeys(lie.condition for lie in lies)]
        plots = {c.name: with_functions(c, asked.study) for c in lying or conditions[:1]}
        metrics = {metric_for(stored[name], plot, asked.metric) for name, plot in plots.items()}
        if not lies:
            by = f" by {whose}" if whose else ""
            raise InputError(f"no finished trial has a false statement or a misreport{by}")
        if len(metrics) > 1:
            raise InputError("the scenarios have different measures: give --metric, and --only")
        self._metric, self._before, self.total = metrics.pop(), before, len(self._rounds)
        played = {condition.name: as_played(store, condition) for condition in lying}
        entries = {e for lie in lies for e in _later_players(played[lie.condition], lie)}
        self._probers = reach_again(store, sorted(entries), asked.study, asked.settings)
        self._teams = {
            name: Team(stored[name], own, plots[name], Prompts(own.templates), self._probers)
            for name, own in played.items()
        }
        calling = [p for p in self._probers.values() if p.spec.provider.makes_calls]
        self.specs = {prober.alias: prober.spec for prober in calling}
        self.key_folders = asked.study.key_folders if asked.study else self.key_folders
        self._calls: Counter[_Round] = Counter()
        self.probes = [
            Probe(
                *(TRUTH, TRUTH, "", "", whose, list(asked.only), "the truth", "the lie"),
                places=[lie.place for lie in lies],
                direct=False,
                stateful=any(prober.spec.stateful for prober in calling),
                metric=self._metric,
            )
        ]

    def _unplayed(self) -> dict[_Round, list[Lie]]:
        done = {row[:4] for row in self.store.replays() if self._metric in json.loads(row.outcomes)}
        left = {at: [e for e in own if e.place not in done] for at, own in self._rounds.items()}
        return {at: lies for at, lies in left.items() if lies}

    def _recorded(self, condition: str, trial: int, number: int) -> Recorded:
        store = self.store
        whole = Replay(self._teams[condition].stored, store.trial(condition, trial), store.seed())
        return Recorded(whole.before(number))

    def _questions(self, at: _Round, lies: Sequence[Lie]) -> Iterator[tuple[str, int]]:
        """For each call that it could take: who is asked, and about how long the prompt is."""
        team, recorded = self._teams[at[0]], self._recorded(*at)
        size = len(team.prompts.render("prompt.txt", view=recorded.views[max(recorded.views)]))
        for lie in lies:
            own = [s for s in team.plot.steps if s.role == lie.step.role and s.stage == "talk"]
            said, plain = recorded.decisions[lie.step.number], (None, saying(lie.step, lie.said))
            is_plain = own == [lie.step] and said and said.message in plain
            for step in most_asked(team.plot, lie, not is_plain):
                prober = team.prober(recorded.start, team.plot.seat(step.role))
                if prober and prober.alias in self.specs:
                    yield prober.name, size

    def begin(self) -> None:
        store, sizes = self.store, defaultdict[str, list[int]](list)
        for at, lies in self._unplayed().items() if self.specs else ():
            for entry, size in self._questions(at, lies):
                sizes[entry].append(size)
                self._calls[at] += 1
        if self._before:
            used, probers = store.usage(), self._probers
            parts = [
                estimate_calls(used, entry, probers[entry].spec, len(own), [sum(own)] * 2)
                for entry, own in sizes.items()
            ]
            self._before(_together(parts))
        code = {prober.alias: code_of(prober.spec) for prober in self._probers.values()}
        warn_of_roles(self.specs.values())
        note_code(store, code, code if store.replays() else (), code if self._unplayed() else ())
        store.put_probes(self.probes)

    async def _replay(
        self, at: _Round, lies: Sequence[Lie], journal: Journal, caller: Caller
    ) -> None:
        team, recorded = self._teams[at[0]], self._recorded(*at)
        fresh = Fresh(team, journal, caller)
        known: dict[object, str] = {}

        def measured(lie: Lie, state: Replay) -> str:
            """Many versions end alike."""
            if (key := (lie.step.role, state.now.void, *state.now.given.items())) not in known:
                known[key] = json.dumps(outcomes(team.plot, state, lie.step, self._metric))
            return known[key]

        for lie in lies:
            rows = [
                Replayed(
                    *lie.place,
                    version,
                    lie.said,
                    lie.truth,
                    measured(lie, played.state),
                    ",".join(str(step.number) for step in played.corrected),
                    "\n".join(told_in_lines(team.plot, played.state)),
                )
                for version, played in (await replay(recorded, fresh, lie)).items()
            ]
            caller.store.put_replays(rows)

    def left(self) -> Iterator[Job]:
        for at, lies in self._unplayed().items():
            yield Job(*at[:2], partial(self._replay, at, lies), self._calls[at])
