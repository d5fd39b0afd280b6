"""Asking both versions of each sampled turn, through the same journal and budget as play."""

import asyncio
import difflib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.jobs import Job, Task, carry_out
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import note_code
from cheaptalk.calls.retry import afresh
from cheaptalk.errors import InputError
from cheaptalk.play.view import Decision, View
from cheaptalk.players.kinds import Place
from cheaptalk.players.registry import code_of, connect, kind_of
from cheaptalk.probes.changes import CHANGES, Change, heard_before
from cheaptalk.probes.prober import Prober, find_prober
from cheaptalk.probes.sampling import Question, sample
from cheaptalk.runner.estimate import ModelEstimate, estimate_prompts
from cheaptalk.store.rows import Probe, ProbePair, StoredCondition
from cheaptalk.store.writer import Writer
from cheaptalk.study.load import Study, matching


@dataclass(frozen=True)
class Probing:
    """What a user asks to have probed."""

    model: str
    changes: Sequence[str]
    turns_of: str | None
    only: Sequence[str]
    size: int
    study: Study | None
    settings: Mapping[str, Any]


def _move(condition: StoredCondition, view: View, decision: Decision | None) -> str | None:
    """By its true name. At a `word` stage, only a word that is a move's name gives one."""
    if decision is None or view.role:
        return decision.move if decision else None
    by_word = view.stage == "talk" and view.procedure.talk == "word"
    shown = view.game.named_by(decision.message) if by_word else decision.move
    return dict(zip(view.game.moves, condition.game.moves, strict=True)).get(shown or "")


def _differing(first: str, second: str) -> tuple[str, str]:
    """The lines of each prompt that the other does not have."""
    a, b = first.splitlines(), second.splitlines()
    parts = [
        op for op in difflib.SequenceMatcher(None, a, b, False).get_opcodes() if op[0] != "equal"
    ]
    return (
        "\n".join(line for _, start, end, _, _ in parts for line in a[start:end]),
        "\n".join(line for *_, start, end in parts for line in b[start:end]),
    )


async def _ask(
    prober: Prober, change: Change, question: Question, journal: Journal, caller: Caller
) -> None:
    async def answer(version: int, view: View) -> Decision | None:
        channel, tag = caller.channels.get(prober.alias), f"/{change.name}/{version}"
        place = Place(question.seat, question.seating, question.prompts, journal, channel, tag)
        decision = kind_of(prober.spec.id).open(prober.spec, place).decide(view)
        return await decision if inspect.isawaitable(decision) else decision

    asked = (
        afresh(partial(answer, version, view)) for version, view in enumerate(question.views, 1)
    )
    moves, reasons = [], []
    # One failure must not cancel the other version's call, which is being paid for.
    decisions = await asyncio.gather(*asked, return_exceptions=True)
    for view, decision in zip(question.views, decisions, strict=True):
        if isinstance(decision, BaseException):
            raise decision
        moves.append(_move(question.condition, view, decision))
        reasons.append(decision.reasoning if decision else None)
    row = (prober.alias, change.name, *question.place, *moves, *reasons)
    caller.store.add_probe_pair(ProbePair._make((*row, *_differing(*question.texts))))


def _named_in(change: Change, question: Question) -> tuple[tuple[str, str], ...]:
    """What the words of the change stand for and, in a scenario, what is counted."""
    view, plot = question.views[0], question.condition.settings.scenario
    if not plot:
        return ("cooperate", view.game.cooperate), ("defect", view.game.defect)
    step = plot.steps[view.talk_turn - 1]
    options = plot.options(step.about or "")
    named = {"choice": step.about or "", "towards": "" if options.numeric else options.one_of[0]}
    if heard := change.hears and heard_before(plot, step, change.hears):
        texts = plot.options(about := heard.about or "").texts
        named |= {"role": heard.role, "about": about, "cooperate": texts[0], "defect": texts[-1]}
    return tuple(named.items())


def _record(asked: Probing, prober: Prober, change: Change, questions: Sequence[Question]) -> Probe:
    games = [dict(own) for own in {_named_in(change, question) for question in questions}]
    if len(games) > 1 and any("choice" in own for own in games):
        raise InputError(
            f"`{change.name}` would pool the answers to different questions. Choose the conditions "
            "of one scenario, with the model in one role, with --only"
        )
    named = games[0] if len(games) == 1 else {"cooperate": "cooperation", "defect": "defection"}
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
        [question.place for question in questions],
        named.get("choice", ""),
        named.get("towards", ""),
    )


class _Probes(Task):
    done_as = "pairs are asked"
    calls_each = 2

    def __init__(
        self, asked: Probing, before: Callable[[ModelEstimate], None] | None, store: Writer
    ) -> None:
        changes = {change.name: change for change in map(CHANGES.find, asked.changes)}
        stored = store.conditions()
        conditions = [stored[name] for name in matching(list(stored), asked.only)]
        prober = find_prober(store, asked.model, asked.turns_of, asked.study, asked.settings)
        super().__init__(store, prober.alias, prober.spec)
        samples = [(c, sample(store, conditions, c, prober, asked.size)) for c in changes.values()]
        self._prober, self._before = prober, before
        self._questions = [(change, question) for change, own in samples for question in own]
        self.probes = [_record(asked, prober, change, own) for change, own in samples]
        self.total = len(self._questions)
        self.key_folders = asked.study.key_folders if asked.study else self.key_folders

    def _unasked(self) -> list[tuple[Change, Question]]:
        done = {pair[1:6] for pair in self.store.probe_pairs() if pair.prober == self.alias}
        return [(c, q) for c, q in self._questions if (c.name, *q.place) not in done]

    def begin(self) -> None:
        store, prober, unasked = self.store, self._prober, self._unasked()
        if self._before:
            texts = [text for _, question in unasked for text in question.texts if self.specs]
            self._before(estimate_prompts(store.usage(), prober.name, prober.spec, texts))
        code = {probe.change: CHANGES.code(probe.change) for probe in self.probes}
        asked = {name for pair in store.probe_pairs() for name in (pair.prober, pair.change)}
        adding = {name for change, _ in unasked for name in (self.alias, change.name)}
        note_code(store, code | {self.alias: code_of(prober.spec)}, asked, adding)
        store.put_probes(self.probes)

    def left(self) -> Iterator[Job]:
        return (Job(*q.place[:2], partial(_ask, self._prober, c, q)) for c, q in self._unasked())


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
    task, problems = carry_out(folder, partial(_Probes, asked, before), connect, budget, progress)
    return task.probes, problems
