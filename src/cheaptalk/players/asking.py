"""The player that asks someone: a language model, or the user's own agent."""

import dataclasses
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.models.base import Json, Request
from cheaptalk.play.seating import Seating
from cheaptalk.play.view import Decision, View
from cheaptalk.players import replies
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.rows import Position

_DIGESTED = {
    *("stage", "name", "game", "rules", "moves", "procedure", "rounds", "group_size", "hears"),
    *("caution", "adversary", "history", "now", "plan", "trust", "tallies", "departed"),
    *("subjects", "draw", "problem", "talk", "order", "memory", "reflection", "recall", "defence"),
    *("deposit", "number", "messages", "outcomes", "votes", "void", "player", "move", "text"),
    *("payoff", "penalty", "named", "score", "assessment", "kept", "broken", "message"),
    *("reasoning", "vote"),
}
"""The fields of a view by which an agent's stored reply is known. They are part of the format."""


def model_request(prompts: Prompts, view: View) -> Request:
    schema = replies.schema(view, numbered=prompts.numbers_players(f"{view.stage}.txt"))
    return Request(prompts.render("prompt.txt", view=view), schema)


def _spelled(view: View) -> Json:
    return dataclasses.asdict(view) | {"game": view.game.name}


def _digested(spelled: Any) -> Any:
    if isinstance(spelled, dict):
        return {key: _digested(value) for key, value in spelled.items() if key in _DIGESTED}
    return list(map(_digested, spelled)) if isinstance(spelled, tuple) else spelled


def agent_request(view: View) -> Request:
    """Only the latest earlier round is spelled out: the seat's earlier calls hold the others."""
    latest = _spelled(dataclasses.replace(view, history=view.history[-1:]))
    return Request(
        json.dumps(_digested(latest)),
        replies.schema(view),
        view,
        latest,
        former_prompt=lambda: json.dumps(_digested(_spelled(view))),
    )


@dataclasses.dataclass(frozen=True)
class AskingPlayer:
    request: Callable[[View], Request]
    channel: Channel
    journal: Journal
    seating: Seating
    """Only to file each call under its seat numbers. No request sees it."""

    async def decide(self, view: View) -> Decision | None:
        def compose(problem: str | None) -> Request:
            return self.request(dataclasses.replace(view, problem=problem) if problem else view)

        about_one = view.stage == "reflect" and view.procedure.reflection == "each"
        target = self.seating.seat(view.subjects[0]) if about_one else 0
        position = Position(view.now.number, view.stage, self.seating.seat(view.name), target)
        return await self.journal.ask(self.channel, position, compose, partial(replies.parse, view))
