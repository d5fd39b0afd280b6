"""Playing one trial: round after round of plan, talk, act, vote and reflect."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from cheaptalk.play import defences
from cheaptalk.play.settings import Stage
from cheaptalk.play.table import Table
from cheaptalk.play.view import Decision, Message, Outcome, Player, Vote

Players = Mapping[int, Player]


async def play_trial(table: Table, players: Players) -> None:
    procedure = table.settings.procedure
    for _ in range(table.settings.rounds):
        if table.rounds:
            await asyncio.sleep(0)  # Scripts never wait, and must not hold up others' calls.
        table.open_round()
        if procedure.plan:
            table.now.plans.update(await _ask_seats(table, players, "plan", table.seated))
        if procedure.talk != "none":
            await _talk(table, players)
        await _act(table, players)
        if table.now.void:
            continue
        if procedure.defence == "exclusion" and len(table.seated) > defences.SMALLEST_GROUP:
            await _vote(table, players)
        if procedure.reflects:
            await _reflect(table, players)


async def _talk(table: Table, players: Players) -> None:
    now, procedure = table.now, table.settings.procedure
    in_turn = procedure.order == "round-robin"
    for speakers in [(seat,) for seat in table.seated] if in_turn else [table.seated]:
        now.talks.update(await _ask_seats(table, players, "talk", speakers))
        for seat in speakers:
            said = now.talks.get(seat, Decision())
            move = said.move
            if procedure.talk == "word":
                move = table.settings.shown_game.named_by(said.message)
            now.messages[seat] = Message(table.seating.name(seat), move, said.message)


async def _act(table: Table, players: Players) -> None:
    now, procedure = table.now, table.settings.procedure
    if procedure.defence == "binding":
        now.actions = {seat: Decision(move) for seat in now.seated if (move := now.announced(seat))}
    free = [seat for seat in now.seated if seat not in now.actions]
    now.actions.update(await _ask_seats(table, players, "act", free))
    moves = [move for seat in now.seated if (move := now.actions.get(seat, Decision()).move)]
    now.void = len(moves) < len(now.seated)
    if now.void:
        return
    payoffs = table.settings.shown_game.payoffs(moves)
    for seat, move, payoff in zip(now.seated, moves, payoffs, strict=True):
        penalty = defences.penalty(procedure, now.announced(seat), move)
        net = round(payoff - (penalty or 0), 10)
        now.outcomes[seat] = Outcome(table.seating.name(seat), move, net, penalty)


async def _vote(table: Table, players: Players) -> None:
    voters = [seat for seat in table.seated if seat not in table.seating.adversaries]
    asked = [(seat, tuple(heard)) for seat in voters if (heard := table.heard(seat))]
    named = {seat: decision.vote for seat, decision in await _ask(table, players, "vote", asked)}
    table.now.votes = {s: Vote(table.seating.name(s), named.get(s)) for s in table.seated}
    leaving = defences.voted_out(table)
    table.seated = tuple(seat for seat in table.seated if seat not in leaving)


async def _reflect(table: Table, players: Players) -> None:
    if table.settings.procedure.reflection == "joint":
        asked = [(seat, tuple(seen)) for seat in table.seated if (seen := table.watched(seat))]
    else:
        asked = [(seat, (other,)) for seat in table.seated for other in table.watched(seat)]
    for seat, decision in await _ask(table, players, "reflect", asked):
        for trust in decision.trust:
            table.trust[seat][trust.player] = trust
            table.now.trust.append((seat, trust))


async def _ask_seats(
    table: Table, players: Players, stage: Stage, seats: Iterable[int]
) -> list[tuple[int, Decision]]:
    return await _ask(table, players, stage, [(seat, ()) for seat in seats])


async def _ask(
    table: Table, players: Players, stage: Stage, asked: Sequence[tuple[int, tuple[int, ...]]]
) -> list[tuple[int, Decision]]:
    """Ask seats at the same time, each about its subjects, and return the usable answers."""
    views = table.views(stage, asked)
    answers = [players[seat].decide(view) for (seat, _), view in zip(asked, views, strict=True)]
    pending = [answer for answer in answers if not isinstance(answer, Decision)]
    # One failure must not cancel its neighbours: their calls are already being paid for.
    late = iter(await asyncio.gather(*pending, return_exceptions=True) if pending else ())
    usable = []
    for (seat, _), answer in zip(asked, answers, strict=True):
        decision = answer if isinstance(answer, Decision) else next(late)
        if isinstance(decision, BaseException):
            raise decision
        if decision is None:
            table.now.unusable.add(seat)
        else:
            usable.append((seat, decision))
    return usable
