"""What every agent is given and gives back, in this process or behind an address."""

import json
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from cheaptalk.games.conformance import MAX_MOVES
from cheaptalk.models.base import Bill, Failure, Json, Reply, Request
from cheaptalk.models.bills import agent_bill
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import Player, View
from cheaptalk.players.asking import Asked, AskingPlayer
from cheaptalk.players.chat.adapter import Turn
from cheaptalk.players.kinds import Place
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.sessions import Session

LONGEST_REPLY = 2**20
TOO_LONG = "its reply is longer than 1 MB"

_DIGESTED = {
    *("stage", "name", "game", "rules", "moves", "procedure", "rounds", "group_size", "hears"),
    *("caution", "adversary", "history", "now", "plan", "trust", "tallies", "departed"),
    *("subjects", "draw", "problem", "talk", "order", "memory", "reflection", "recall", "defence"),
    *("deposit", "number", "messages", "outcomes", "votes", "void", "player", "move", "text"),
    *("payoff", "penalty", "named", "score", "assessment", "kept", "broken", "message"),
    *("reasoning", "vote"),
}
"""The fields of a view by which an agent's stored reply is known. They are part of the format."""
_UNLESS: Json = {
    **dict.fromkeys(("to", "chosen", "about", "brief", "history_rounds", "role", "step")),
    **dict.fromkeys(("reports", "whispers", "allies", "choices", "signed"), ()),
    **{"audience": "all", "noise": 0, "verified": False, "facts": {}},
}
"""Later fields, which count unless they have these values: so earlier runs' replies stay known."""


def _spelled(view: View) -> Json:
    """Without the prompt and the schema, which follow from the rest and the run's templates."""
    large: Json = {"game": None, "moves": ()}  # They would be copied part by part.
    fields = asdict(replace(view, **large)) | {"game": view.game.name, "moves": view.moves}
    return {name: value for name, value in fields.items() if name not in ("prompt", "schema")}


def _digested(spelled: Any) -> Any:
    if isinstance(spelled, dict):
        counted = (k for k, v in spelled.items() if k in _DIGESTED or _UNLESS.get(k, v) != v)
        return {k: spelled[k] if k == "facts" else _digested(spelled[k]) for k in counted}
    return list(map(_digested, spelled)) if isinstance(spelled, tuple) else spelled


class AgentKind(Asked):
    def request(self, prompts: Prompts, view: View) -> Request:
        """Only the latest past round is stored: the seat's earlier calls hold the others.

        Of a long span of numbers, only the ends are.
        """
        asked, moves = super().request(prompts, view), view.moves
        moves = (moves[0], moves[-1]) if len(moves) > MAX_MOVES else moves
        latest = _spelled(replace(view, history=view.history[-1:], moves=moves))
        return replace(
            asked,
            # Schemas share their parts, and frameworks edit those that they are given.
            view=replace(view, prompt=asked.prompt, schema=deepcopy(asked.schema)),
            record=latest,
            known_by=json.dumps(_digested(latest)),
            formerly_known_by=lambda: json.dumps(_digested(_spelled(view))),
        )

    def open(self, spec: ModelSpec, place: Place) -> Player:
        return Session(AskingPlayer(self, place), spec, place)


def posted(request: Request) -> Json:
    """What an agent behind an address is sent."""
    view = request.view
    if isinstance(view, Turn):
        said = {"session": view.session, "text": view.text, "messages": list(view.messages)}
        return said | {"tools": [{"type": "function", "function": tool} for tool in request.tools]}
    assert isinstance(view, View)
    game = {key: getattr(view.game, key) for key in ("name", "moves", "cooperate", "defect")}
    return {
        "session": view.session,
        "stage": view.stage,
        "prompt": view.prompt,
        "schema": view.schema,
        "view": _spelled(view) | {"game": game},
    }


def _plain(value: object) -> object:
    return value.model_dump(mode="json", by_alias=True) if isinstance(value, BaseModel) else value


def unwrapped(given: object) -> tuple[object, object]:
    """The answer and its usage, which may come together as `{"answer": ..., "usage": ...}`."""
    found = _plain(given)
    if isinstance(found, str):
        with suppress(ValueError, RecursionError):
            found = json.loads(found)
    if isinstance(found, dict) and found.keys() - {"usage"} == {"answer"}:
        return found["answer"], found.get("usage")
    return given, None


def _encoded(value: object) -> object:
    return _plain(value) if isinstance(value, BaseModel) else str(value)


def as_text(answer: object) -> str:
    return answer if isinstance(answer, str) else json.dumps(answer, default=_encoded)


def reply_of(request: Request, given: object) -> Reply:
    """From text, a dictionary or a pydantic model."""
    answer, usage = unwrapped(given)
    try:
        bill = agent_bill(usage) if usage else Bill()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        where = ".".join(["usage", *map(str, error["loc"])])
        raise Failure("agent", f"its `{where}` cannot be read: {error['msg']}") from invalid
    try:
        text = as_text(answer)
    except (TypeError, ValueError, RecursionError) as error:
        raise Failure("agent", f"its answer is not JSON: {error}") from error
    return Reply(request={"view": request.record}, text=text, bill=bill)
