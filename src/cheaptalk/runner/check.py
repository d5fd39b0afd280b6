"""Sending each seated model one real prompt, before a study spends anything more."""

from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from cheaptalk.calls import advice, journal
from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller
from cheaptalk.errors import InputError
from cheaptalk.models.access import find_access
from cheaptalk.play.seating import draw_seating
from cheaptalk.play.state import TrialState
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.registry import asked_kind, connect
from cheaptalk.players.sessions import new_session
from cheaptalk.runner.check_conversations import first_turn
from cheaptalk.runner.deciding import aim
from cheaptalk.runner.rehearsal import rehearsed
from cheaptalk.runner.remaining import register
from cheaptalk.store.packing import Chain
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.study import chatting
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.study.schema import AUDITED

_PATIENCE = 10
N = TypeVar("N", int, float)


@dataclass(frozen=True)
class Checked:
    model: str
    model_id: str
    usable: bool = False
    served_model: str | None = None
    host: str | None = None
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    problem: str | None = None
    """What went wrong, and what to change."""


def _opening_view(study: Study, condition: Condition, entry: str) -> View | None:
    """The first that `entry` is shown, in a trial in which no adversary takes its seat."""
    settings, draws = condition.settings, condition.draws(study.seed, 1)
    honest = [seat for seat, own in enumerate(condition.seat_entries, 1) if own == entry]
    seating = replace(draw_seating(settings, draws), adversaries=frozenset(() if honest else [1]))
    state = TrialState(settings, seating, draws)
    if settings.world.roles:
        return next((view for seat, view in rehearsed(state, "") if seat in honest), None)
    state.open_round()
    stages = settings.world.stages(settings)
    stage = next(s for s in stages if s.name == settings.procedure.first_stage)
    seat = honest[0] if honest else 1
    return state.view(
        stage.name, next(a for asks in stage.batches(state) for a in asks if a.seat == seat)
    )


def _caller(study: Study, entry: str, store: Writer) -> Caller:
    spec = study.models[entry]
    specs = {entry: spec.model_copy(update={"patience": min(spec.seconds_of_patience, _PATIENCE)})}
    access = find_access(specs, study.key_folders)
    return Caller(store, specs, access, open_budget(store, None, specs, specs), connect)


def _what_stops(caller: Caller, entry: str, what: str, work: Awaitable[None]) -> str | None:
    caller.run(partial(caller.attempt, what, work), 1, 1, None)
    if caller.interrupted:
        raise KeyboardInterrupt
    return " ".join(caller.problems()).removeprefix(f"{caller.channels[entry].label}: ") or None


def _unusable(problem: str | None) -> str | None:
    return problem and f"Its reply was unusable because {problem}. {advice.on_unusable(problem)}"


def _check(study: Study, entry: str, condition: Condition, view: View, store: Writer) -> Checked:
    spec = study.models[entry]
    found = Checked(entry, spec.id)
    kind = asked_kind(spec).with_tools(condition.tools)
    request = kind.request(Prompts(condition.templates), replace(view, session=new_session()))
    try:
        caller = _caller(study, entry, store)
    except InputError as error:
        return replace(found, problem=str(error))

    async def ask() -> None:
        nonlocal found
        async with caller.channels[entry].call(request) as answered:
            reply = answered.reply
        _, problem = journal.read(reply.text, reply.fault, partial(kind.parse, view))
        found = replace(
            found,
            usable=problem is None,
            served_model=reply.details.get("served_model"),
            host=reply.details.get("host"),
            seconds=round(answered.seconds, 3),
            input_tokens=reply.bill.input_tokens,
            output_tokens=reply.bill.output_tokens,
            cost=answered.charge.cost,
            problem=_unusable(problem),
        )

    stopped = _what_stops(caller, entry, "The call", ask())
    return replace(found, problem=found.problem or stopped)


def _total(amounts: Sequence[N | None]) -> N | None:
    known = [amount for amount in amounts if amount is not None]
    return reduce(add, known) if len(known) == len(amounts) else None


def _check_a_turn(study: Study, entry: str, condition: Condition, store: Writer) -> Checked:
    """The turn may take several calls, which are added up."""
    found = Checked(entry, study.models[entry].id)
    register(study, store)
    try:
        caller = _caller(study, entry, store)
    except InputError as error:
        return replace(found, problem=str(error))
    stopped = _what_stops(caller, entry, "The turn", first_turn(study, condition, entry, caller))
    if not (stored := store.calls(condition.name, 1, "", Chain())):
        return replace(found, problem=stopped)
    calls, details = [call for _, call, _ in stored], stored[-1][2] or {}
    problem = _unusable(calls[-1].problem) or stopped
    return replace(
        found,
        usable=problem is None,
        served_model=details.get("served_model"),
        host=details.get("host"),
        seconds=round(sum(call.seconds for call in calls), 3),
        input_tokens=_total([call.input_tokens for call in calls]),
        output_tokens=_total([call.output_tokens for call in calls]),
        cost=_total([call.cost for call in calls]),
        problem=problem,
    )


def _check_conversations(study: Study) -> Iterator[Checked]:
    chatting.warn_if_unguarded(study.models[AUDITED])
    for entry in dict.fromkeys(e for condition in study.conditions for e in condition.players):
        condition = next(each for each in study.conditions if entry in each.players)
        with TemporaryDirectory() as folder, write_run(Path(folder)) as store:
            yield _check_a_turn(study, entry, condition, store)


def check_study(study: Study) -> list[Checked]:
    """Nothing is kept: the calls go through a run that is thrown away."""
    aim(study, None, until=False)
    if study.has_conversations:
        return list(_check_conversations(study))
    chatting.warn_of_roles(study.seated.values())
    first_seated: dict[str, tuple[Condition, View]] = {}
    for condition in study.conditions:
        for entry in study.asked(condition):
            if entry not in first_seated and (view := _opening_view(study, condition, entry)):
                first_seated[entry] = condition, view
    with TemporaryDirectory() as folder, write_run(Path(folder)) as store:
        return [_check(study, entry, *opening, store) for entry, opening in first_seated.items()]
