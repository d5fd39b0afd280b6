"""The players whose decisions are calls: journalled, paced, retried and re-prompted."""

from dataclasses import dataclass, replace
from functools import partial

from cheaptalk.models.access import Access
from cheaptalk.models.base import Model, Request
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.seating import Seating
from cheaptalk.play.view import Decision, Player, View
from cheaptalk.players.kinds import Kind, Place
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.rows import Position
from cheaptalk.worlds.conversation.conversation import Tool
from cheaptalk.worlds.views import stage_of


class Asked(Kind):
    """As it stands, a language model. Another such kind has its own back end, or request."""

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        return connect(spec, access, cluster)

    def request(self, prompts: Prompts, view: View) -> Request:
        schema = stage_of(view).schema(view, prompts.numbers_players(f"{view.stage}.txt"))
        return Request(prompts.render("prompt.txt", view=view), schema)

    def parse(self, view: View, text: str, rules: int) -> Decision:
        return stage_of(view).parse(view, text, rules)

    def asked_again(self, view: View, rejected: str, decision: Decision) -> Decision:
        """The decision of a second reply. Most kinds keep nothing of the first."""
        return decision

    def with_tools(self, tools: tuple[Tool, ...]) -> "Asked":
        """The kind as it plays in a study with these tools. Most have no use for them."""
        return self

    def open(self, spec: ModelSpec, place: Place) -> Player:
        return AskingPlayer(self, place)


def position_of(view: View, seat: int, seating: Seating, tag: str) -> Position:
    target = seating.seat(named) if (named := stage_of(view).target(view)) else 0
    return Position(view.now.number, view.stage + tag, seat, target, view.talk_turn)


@dataclass(frozen=True)
class AskingPlayer:
    kind: Asked
    place: Place

    async def decide(self, view: View) -> Decision | None:
        place, kind = self.place, self.kind.with_tools(self.place.tools)

        def compose(problem: str | None) -> Request:
            return kind.request(place.prompts, replace(view, problem=problem) if problem else view)

        position = position_of(view, place.seat, place.seating, place.tag)
        assert place.channel
        parse, rejected = partial(kind.parse, view), list[str]()
        decision = await place.journal.ask(place.channel, position, compose, parse, rejected)
        return kind.asked_again(view, rejected[0], decision) if decision and rejected else decision
