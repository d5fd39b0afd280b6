"""Sending each seated model one real prompt, before a study spends anything more."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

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
from cheaptalk.runner.deciding import aim
from cheaptalk.runner.rehearsal import rehearsed
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.views import stage_of

_PATIENCE = 10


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


def _check(study: Study, entry: str, condition: Condition, view: View, store: Writer) -> Checked:
    spec = study.models[entry]
    specs = {entry: spec.model_copy(update={"patience": min(spec.seconds_of_patience, _PATIENCE)})}
    found = Checked(entry, spec.id)
    request = asked_kind(spec).request(
        Prompts(condition.templates), replace(view, session=new_session())
    )
    try:
        access = find_access(specs, study.key_folders)
        caller = Caller(store, specs, access, open_budget(store, None, specs, specs), connect)
    except InputError as error:
        return replace(found, problem=str(error))

    async def ask() -> None:
        nonlocal found
        async with caller.channels[entry].call(request) as answered:
            reply = answered.reply
        _, problem = journal.read(reply.text, reply.fault, partial(stage_of(view).parse, view))
        found = replace(
            found,
            usable=problem is None,
            served_model=reply.details.get("served_model"),
            host=reply.details.get("host"),
            seconds=round(answered.seconds, 3),
            input_tokens=reply.bill.input_tokens,
            output_tokens=reply.bill.output_tokens,
            cost=answered.charge.cost,
            problem=problem
            and f"Its reply was unusable because {problem}. {advice.on_unusable(problem)}",
        )

    caller.run(partial(caller.attempt, "The call", ask()), 1, 1, None)
    if caller.interrupted:
        raise KeyboardInterrupt
    stopped = " ".join(caller.problems()).removeprefix(f"{caller.channels[entry].label}: ")
    return replace(found, problem=found.problem or stopped or None)


def check_study(study: Study) -> list[Checked]:
    """Nothing is kept: the calls go through a run that is thrown away."""
    aim(study, None, until=False)
    first_seated: dict[str, tuple[Condition, View]] = {}
    for condition in study.conditions:
        for entry in study.asked(condition):
            if entry not in first_seated and (view := _opening_view(study, condition, entry)):
                first_seated[entry] = condition, view
    with TemporaryDirectory() as folder, write_run(Path(folder)) as store:
        return [_check(study, entry, *opening, store) for entry, opening in first_seated.items()]
