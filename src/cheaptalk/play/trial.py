"""Playing one trial: round after round of its stages."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence

from cheaptalk.play.stage import Stage
from cheaptalk.play.state import Ask, TrialState
from cheaptalk.play.view import Decision, Player


def batches(state: TrialState) -> Iterator[tuple[Stage, list[Ask]]]:
    """Who is asked at once, in the order of play. Each batch must be settled before the next."""
    stages = state.settings.world.stages(state.settings)
    for _ in range(state.settings.rounds):
        state.open_round()
        for stage in stages:
            if not state.now.void:
                for asks in stage.batches(state):
                    yield stage, asks
        state.close_round()


def settle(
    state: TrialState, stage: Stage, asks: Sequence[Ask], decisions: Sequence[Decision | None]
) -> None:
    answers = dict(zip(asks, decisions, strict=True))
    for ask, decision in answers.items():
        if decision is None:
            state.now.unusable.add(ask.seat)
        else:
            state.now.record += stage.entries(state, ask, decision)
    stage.settle(state, answers)


async def decided(
    state: TrialState, stage: Stage, asks: Sequence[Ask], players: Mapping[int, Player]
) -> list[Decision | None]:
    """The answers to one batch, whose seats are asked at once."""
    views = zip(asks, state.views(stage.name, asks), strict=True)
    answers = [players[ask.seat].decide(view) for ask, view in views]
    pending = [answer for answer in answers if not isinstance(answer, Decision)]
    # One failure must not cancel its neighbours: their calls are already being paid for.
    late = iter(await asyncio.gather(*pending, return_exceptions=True) if pending else ())
    decisions = []
    for answer in answers:
        decision = answer if isinstance(answer, Decision) else next(late)
        if isinstance(decision, BaseException):
            raise decision
        decisions.append(decision)
    return decisions


async def play_trial(state: TrialState, players: Mapping[int, Player]) -> None:
    rounds = 1
    for stage, asks in batches(state):
        if rounds < (rounds := state.now.number):
            await asyncio.sleep(0)  # Scripts never wait, and must not hold up others' calls.
        settle(state, stage, asks, await decided(state, stage, asks, players))
