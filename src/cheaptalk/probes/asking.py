"""Asking one sampled turn in its two versions, and storing the pair of moves."""

import asyncio
import difflib
import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.retry import afresh
from cheaptalk.errors import InputError
from cheaptalk.play.view import Decision, View
from cheaptalk.players.asking import position_of
from cheaptalk.players.kinds import Place
from cheaptalk.players.registry import kind_of
from cheaptalk.probes.own_answers import announced, with_answer
from cheaptalk.probes.prober import Prober
from cheaptalk.probes.questions import Question
from cheaptalk.probes.sampling import Sampled
from cheaptalk.store.rows import Position, ProbePair

VERSIONS = (0, 1)


class _Answer(NamedTuple):
    view: View
    decision: Decision | None


def _tag(turn: Sampled, version: int) -> str:
    """A turn that is asked just as a direct probe asks it shares that probe's calls."""
    as_direct = len(turn.questions) == 1 and not turn.has_real_reasoning
    return f"/{turn.change.name}{'' if as_direct else '/through'}/{version + 1}"


def positions(turn: Sampled, version: int) -> list[Position]:
    """Where the journal keeps the answer to each of the version's questions."""
    tag = _tag(turn, version)
    return [position_of(q.views[version], turn.seat, turn.seating, tag) for q in turn.questions]


def starts_again(prober: Prober, turn: Sampled) -> bool:
    """An agent with a memory cannot go on from answers that it gave in another session."""
    return prober.spec.stateful and len(turn.questions) > 1


def _after(view: View, answers: Sequence[_Answer]) -> View:
    for asked, decision in answers:
        view = with_answer(view, asked, decision)
    return view


def _view(turn: Sampled, question: Question, version: int, answers: Sequence[_Answer]) -> View:
    """A user's change may read or edit the player's own answers, so it gets the new ones."""
    if answers and turn.change.is_own:
        with suppress(InputError):
            if pair := turn.changer.made(_after(question.stored, answers)):
                return pair[version]
    return _after(question.views[version], answers)


async def _answers(
    prober: Prober, turn: Sampled, version: int, journal: Journal, caller: Caller
) -> list[_Answer]:
    if starts_again(prober, turn):
        journal.forget(positions(turn, version))
    channel, prompts = caller.channels.get(prober.alias), turn.changer.prompts
    tag, tools = _tag(turn, version), turn.condition.settings.tools
    place = Place(turn.seat, turn.seating, prompts, journal, channel, tag, tools)
    player = kind_of(prober.spec.id).open(prober.spec, place)
    answers: list[_Answer] = []
    for question in turn.questions:
        view = _view(turn, question, version, answers)
        decided = player.decide(view)
        decision = await decided if inspect.isawaitable(decided) else decided
        answers.append(_Answer(view, decision))
        # As in play, an unusable answer ends a scenario's round, and no other.
        if decision is None and view.role:
            break
    return answers


def _move(turn: Sampled, view: View, decision: Decision | None) -> str | None:
    """By its true name."""
    if decision is None or view.role:
        return decision.move if decision else None
    shown = announced(view, decision) if view.stage == "talk" else decision.move
    return dict(zip(view.game.moves, turn.condition.game.moves, strict=True)).get(shown or "")


def _differing(turn: Sampled, versions: Sequence[Sequence[_Answer]]) -> tuple[str, str]:
    """The lines of each version's prompts that the other's do not have, each question's once."""
    first: list[str] = []
    second: list[str] = []
    for answers in zip(*versions, strict=False):
        texts = (turn.changer.prompts.render("prompt.txt", view=own.view) for own in answers)
        a, b = (text.splitlines() for text in texts)
        parts = [
            op
            for op in difflib.SequenceMatcher(None, a, b, False).get_opcodes()
            if op[0] != "equal"
        ]
        first += [
            line for _, start, end, _, _ in parts for line in a[start:end] if line not in first
        ]
        second += [line for *_, start, end in parts for line in b[start:end] if line not in second]
    return "\n".join(first), "\n".join(second)


async def ask(prober: Prober, turn: Sampled, journal: Journal, caller: Caller) -> None:
    asked = (afresh(partial(_answers, prober, turn, v, journal, caller)) for v in VERSIONS)
    versions = []
    # One failure must not cancel the other version's call, which is being paid for.
    for answers in await asyncio.gather(*asked, return_exceptions=True):
        if isinstance(answers, BaseException):
            raise answers
        versions.append(answers)
    last = [answers[-1] for answers in versions]
    moves = [_move(turn, *answer) for answer in last]
    reasons = [decision.reasoning if decision else None for _, decision in last]
    plain_plan = turn.change.swaps_reasoning and not turn.has_real_reasoning
    row = (prober.alias, turn.change.name, *turn.place, *moves, *reasons)
    pair = ProbePair._make((*row, *_differing(turn, versions), turn.direct, plain_plan))
    caller.store.add_probe_pair(pair)
