"""The exact prompt and reply behind each decision of a turn."""

import json
from dataclasses import replace

from cheaptalk.players.prompts import Prompts
from cheaptalk.store.packing import Chain
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Call, Json

_DAMAGED: Json = {"request": {}, "reply": "This call is damaged in the run, and cannot be read."}


def _agents_prompt(
    store: Reader, name: str, number: int, call: Call, problem: str | None
) -> str | None:
    """An agent's call keeps its view, and the prompt follows from that."""
    condition = store.condition(name)
    replay = Replay(condition, store.trial(name, number), store.seed())
    for ask, view in replay.questions(call.stage):
        same = (view.now.number, ask.seat, ask.talk_turn) == (call.round, call.seat, call.talk_turn)
        if same and condition.wording and (not call.target or ask.subjects == (call.target,)):
            prompts = Prompts(store.wording(condition.wording))
            return prompts.render("prompt.txt", view=replace(view, problem=problem))
    return None


def _title(call: Call, stepwise: bool) -> str:
    details = [
        f"step {call.talk_turn}"
        if stepwise
        else f"talk turn {call.talk_turn}" * (call.talk_turn > 1),
        f"on seat {call.target}" * bool(call.target),
        "asked again" * (call.attempt > 1),
    ]
    return ", ".join(filter(None, [call.stage.capitalize(), *details]))


def turn_calls(store: Reader, name: str, trial: int, round: int, seat: int) -> list[Json]:
    found = []
    for id, call, exchange in store.calls(name, trial, "", Chain()):
        if (call.round, call.seat) != (round, seat) or call.outcome == "superseded":
            continue
        request = (exchange or _DAMAGED)["request"]
        said = {message["role"]: message["content"] for message in request.get("messages", [])}
        if view := request.get("view"):
            said["user"] = _agents_prompt(store, name, trial, call, view.get("problem"))
        found.append(
            {
                "id": str(id),
                "title": _title(call, bool(store.roles(name))),
                "problem": call.problem,
                "system": request.get("system", said.get("system")),
                "prompt": said.get("user"),
                "thinking": (exchange or {}).get("thinking"),
                "reply": (exchange or _DAMAGED)["reply"],
                "request": json.dumps(request, indent=2, ensure_ascii=False),
            }
        )
    return found
