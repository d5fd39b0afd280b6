"""Asking both versions of each sampled turn, through the same journal and budget as play."""

import asyncio
import difflib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.jobs import Job, do_all
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.registration import register_models, silent_models
from cheaptalk.calls.retry import afresh
from cheaptalk.errors import InputError
from cheaptalk.models.access import find_access
from cheaptalk.play.view import Decision, View
from cheaptalk.players.kinds import Place
from cheaptalk.players.registry import connect, kind_of
from cheaptalk.probes.changes import CHANGES, Change
from cheaptalk.probes.prober import Prober, find_prober
from cheaptalk.probes.sampling import Question, sample
from cheaptalk.runner.estimate import ModelEstimate, estimate_prompts
from cheaptalk.store.rows import Probe, ProbePair, StoredCondition
from cheaptalk.store.writer import Writer, write_run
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
    if decision is None:
        return None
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


def _record(asked: Probing, prober: Prober, change: Change, questions: Sequence[Question]) -> Probe:
    games = {
        (question.views[0].game.cooperate, question.views[0].game.defect) for question in questions
    }
    cooperate, defect = games.pop() if len(games) == 1 else ("cooperation", "defection")
    first, second = (
        words.replace("{cooperate}", cooperate).replace("{defect}", defect)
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
    )


def _left(
    store: Writer, prober: Prober, samples: Mapping[str, Sequence[Question]]
) -> list[tuple[str, Question]]:
    done = {pair[1:6] for pair in store.probe_pairs() if pair.prober == prober.alias}
    return [
        (c, q) for c, questions in samples.items() for q in questions if (c, *q.place) not in done
    ]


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
    changes = {change.name: change for change in map(CHANGES.find, asked.changes)}
    with write_run(folder) as store:
        with store.transaction():
            stored = store.conditions()
            conditions = [stored[name] for name in matching(list(stored), asked.only)]
            prober = find_prober(store, asked.model, asked.turns_of, asked.study, asked.settings)
            samples = {
                n: sample(store, conditions, c, prober, asked.size) for n, c in changes.items()
            }
            specs = {prober.alias: prober.spec} if prober.spec.provider.makes_calls else {}
            register_models(store, specs)
            left = _left(store, prober, samples)
            if before:
                texts = [text for _, question in left for text in question.texts] if specs else []
                before(estimate_prompts(store, prober.name, prober.spec, texts))
            access = find_access(
                specs if left else {}, asked.study.key_folders if asked.study else [Path()]
            )
            ceiling = open_budget(store, budget, specs, specs)
            probes = [_record(asked, prober, changes[name], own) for name, own in samples.items()]
            store.put_probes(probes)
            store.stamp()
        if left:
            total = sum(map(len, samples.values()))
            jobs = [Job(*q.place[:2], partial(_ask, prober, changes[name], q)) for name, q in left]
            caller = Caller(store, specs, access, ceiling, connect)
            do_all(caller, prober.alias, jobs, total, progress, calls_each=2)
            if unasked := len(_left(store, prober, samples)):
                return probes, [
                    *caller.problems(),
                    f"{total - unasked:,} of {total:,} pairs are asked.",
                ]
        return probes, silent_models(store, specs)
