"""The player that asks someone: a language model, or the user's own agent."""

import dataclasses
import json
from collections.abc import Callable
from functools import partial

from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.models.base import Request
from cheaptalk.play.seating import Seating
from cheaptalk.play.view import Decision, View
from cheaptalk.players import replies
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.rows import Position


def model_request(prompts: Prompts, view: View) -> Request:
    return Request(prompts.render("prompt.txt", view=view), replies.schema(view))


def agent_request(view: View) -> Request:
    spelled = dataclasses.asdict(view) | {"game": view.game.name}
    return Request(json.dumps(spelled), replies.schema(view), view)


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
