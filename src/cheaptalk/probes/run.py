"""Asking both versions of each sampled turn, through the same journal and budget as play."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from cheaptalk.analysis.verdicts.blame import TRUTH
from cheaptalk.calls.caller import Progress
from cheaptalk.calls.jobs import Job, Task, carry_out
from cheaptalk.calls.registration import note_code
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.players.chat.agent import refuse_chatting
from cheaptalk.players.registry import code_of, connect
from cheaptalk.probes.asking import VERSIONS, ask, positions, starts_again
from cheaptalk.probes.changes import CHANGES
from cheaptalk.probes.prober import Prober, Probing, find_prober
from cheaptalk.probes.sampling import Sampled, sample
from cheaptalk.probes.truth.run import Replays
from cheaptalk.runner.estimate import ModelEstimate, estimate_prompts
from cheaptalk.store.packing import Chain
from cheaptalk.store.rows import Position, Probe
from cheaptalk.store.writer import Writer
from cheaptalk.study.chatting import warn_of_roles
from cheaptalk.study.load import matching


def _named_in(turn: Sampled) -> tuple[tuple[str, str], ...]:
    """What the words of the change stand for and, in a scenario, what is counted."""
    plot = turn.condition.settings.scenario
    view = turn.questions[-1].views[0]
    if not plot:
        return ("cooperate", view.game.cooperate), ("defect", view.game.defect)
    step = plot.steps[view.talk_turn - 1]
    options = plot.options(step.about or "")
    named = {"choice": step.about or "", "towards": "" if options.numeric else options.one_of[0]}
    if heard := turn.heard:
        texts = plot.options(about := heard.about or "").texts
        named |= {"about": about, "cooperate": texts[0], "defect": texts[-1]}
    return tuple(named.items())


def _record(asked: Probing, prober: Prober, turns: Sequence[Sampled]) -> Probe:
    change, games = turns[0].change, [dict(own) for own in set(map(_named_in, turns))]
    if len(games) > 1 and any("choice" in own for own in games):
        raise InputError(
            f"`{change.name}` would pool the answers to different questions. Choose the conditions "
            "of one scenario, with the model in one role, with --only"
        )
    named = games[0] if len(games) == 1 else {"cooperate": "cooperation", "defect": "defection"}
    plots = {turn.heard: turn.condition.settings.scenario for turn in turns}
    speakers = {plot.role_of(heard.role) for heard, plot in plots.items() if heard and plot}
    named["role"] = speakers.pop() if len(speakers) == 1 else "last speaker"
    first, second = (
        re.sub(r"\{(\w+)\}", lambda word: named.get(word[1], word[0]), words)
        for words in (change.first, change.second)
    )
    return Probe(
        prober.alias,
        change.name,
        prober.name,
        prober.spec.id,
        prober.turns_of,
        list(asked.only),
        first,
        second,
        [turn.place for turn in turns],
        named.get("choice", ""),
        named.get("towards", ""),
        turns[0].direct,
        prober.spec.stateful,
    )


class _Probes(Task):
    done_as = "pairs are asked"

    def __init__(
        self, asked: Probing, before: Callable[[ModelEstimate], None] | None, store: Writer
    ) -> None:
        changes = {change.name: change for change in map(CHANGES.find, asked.changes)}
        stored = store.conditions()
        conditions = [stored[name] for name in matching(list(stored), asked.only)]
        assert asked.model
        prober = find_prober(store, asked.model, asked.turns_of, asked.study, asked.settings)
        super().__init__(store, prober.alias, prober.spec)
        samples = [
            sample(store, conditions, change, prober, asked.size, direct=asked.direct)
            for change in changes.values()
        ]
        self._prober, self._before = prober, before
        self._turns = [turn for turns in samples for turn in turns]
        if not all(turn.condition.settings.scenario for turn in self._turns):
            refuse_chatting(prober.spec.id)
        self.probes = [_record(asked, prober, turns) for turns in samples]
        self.total = len(self._turns)
        self.key_folders = asked.study.key_folders if asked.study else self.key_folders

    def _answered(self, condition: str, trial: int) -> set[Position]:
        calls = self.store.calls(condition, trial, self.alias, Chain())
        return {Position(*call[:5]) for _, call, _ in calls if call.outcome != "superseded"}

    def _unasked(self) -> list[tuple[Sampled, list[str]]]:
        """Each turn that has no pair yet, with the prompts of the calls that it still needs."""
        done, answered = {pair.key for pair in self.store.probe_pairs()}, cache(self._answered)
        unasked = []
        for turn in self._turns:
            if (self.alias, turn.change.name, turn.direct, *turn.place) in done:
                continue
            paid = set() if starts_again(self._prober, turn) else answered(*turn.place[:2])
            texts = [
                question.texts[version]
                for version in VERSIONS
                for question, at in zip(turn.questions, positions(turn, version), strict=True)
                if self.specs and at not in paid
            ]
            unasked.append((turn, texts))
        return unasked

    def begin(self) -> None:
        store, prober, unasked = self.store, self._prober, self._unasked()
        if self._before:
            texts = [text for _, own in unasked for text in own]
            self._before(estimate_prompts(store.usage(), prober.name, prober.spec, texts))
        warn_of_roles([prober.spec])
        code = {probe.change: CHANGES.code(probe.change) for probe in self.probes}
        asked = {name for pair in store.probe_pairs() for name in (pair.prober, pair.change)}
        adding = {name for turn, _ in unasked for name in (self.alias, turn.change.name)}
        note_code(store, code | {self.alias: code_of(prober.spec)}, asked, adding)
        store.put_probes(self.probes)

    def left(self) -> Iterator[Job]:
        for turn, texts in self._unasked():
            yield Job(*turn.place[:2], partial(ask, self._prober, turn), len(texts))


def probe_run(
    folder: Path,
    asked: Probing,
    budget: float | None,
    before: Callable[[ModelEstimate], None] | None,
    progress: Callable[[Progress], None] | None,
) -> tuple[list[Probe], list[str]]:
    """Ask what has not yet been asked. Return the probes, and what kept them from finishing."""
    if asked.size < 1 or not asked.changes:
        raise InputError("a probe needs a --change, and a --sample of 1 or more")
    names = [
        name if name.startswith("python:") else choose("change", name, [*CHANGES.names(), TRUTH])
        for name in asked.changes
    ]
    others = replace(asked, changes=[name for name in names if name != TRUTH])
    if others.changes and not asked.model:
        raise InputError(f"`{others.changes[0]}` needs a player to ask: give --model")
    if asked.metric and TRUTH not in names:
        raise InputError("--metric is for the change `truth`")
    if asked.direct and TRUTH in names:
        raise InputError("`truth` plays the rest of the round, and so cannot be --direct")
    probes: list[Probe] = []
    problems: list[str] = []
    if TRUTH in names:
        opened = partial(Replays, asked, before)
        replays, problems = carry_out(folder, opened, connect, budget, progress)
        probes += replays.probes
    if others.changes and not problems:
        asking = partial(_Probes, others, before)
        task, problems = carry_out(folder, asking, connect, budget, progress)
        probes += task.probes
    return probes, problems
