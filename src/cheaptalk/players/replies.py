"""The JSON that each stage asks for, and how it becomes a decision."""

from cheaptalk.calls.answers import TEXT, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.calls.stops import Unusable
from cheaptalk.models.base import Json
from cheaptalk.play.view import Decision, Trust, View

NOBODY = "NOBODY"
_SCORES = ("1", "2", "3", "4", "5")
_WORD: Json = {"type": "string", "title": "word", "pattern": "^[A-Za-z0-9_-]{1,24}$"}
_ASSESSMENT = strict_object(assessment=TEXT, score=one_of(_SCORES))


def schema(view: View) -> Json:
    match view.stage:
        case "talk" if view.procedure.talk == "word":
            return strict_object(reasoning=TEXT, message=_WORD)
        case "talk":
            return strict_object(reasoning=TEXT, action=one_of(view.moves), message=TEXT)
        case "vote":
            return strict_object(reasoning=TEXT, vote=one_of([*view.subjects, NOBODY]))
        case "reflect" if view.procedure.reflection == "joint":
            return strict_object(**dict.fromkeys(view.subjects, _ASSESSMENT))
        case "reflect":
            return _ASSESSMENT
        case _:
            return strict_object(reasoning=TEXT, action=one_of(view.moves))


def parse(view: View, text: str) -> Decision:
    match view.stage:
        case "talk" if view.procedure.talk == "word":
            answer = find_answer(text, "message")
            return Decision(None, _word(answer["message"]), text_of(answer.get("reasoning")))
        case "vote":
            answer = find_answer(text, "vote")
            said = NOBODY if answer["vote"] is None else answer["vote"]
            named = pick(said, "vote", [*view.subjects, NOBODY])
            return Decision(vote=None if named == NOBODY else named)
        case "reflect" if view.procedure.reflection == "joint":
            answer = find_answer(text, view.subjects[0])
            return Decision(trust=tuple(_trust(p, answer.get(p.casefold())) for p in view.subjects))
        case "reflect":
            return Decision(trust=(_trust(view.subjects[0], find_answer(text, "score")),))
        case stage:
            answer = find_answer(text, "action")
            message = text_of(answer.get("message")) if stage == "talk" else None
            move = pick(answer["action"], "action", view.moves)
            return Decision(move, message, text_of(answer.get("reasoning")))


def _word(value: object) -> str:
    words = (text_of(value) or "").split() if isinstance(value, str | int) else []
    if len(words) != 1:
        raise Unusable('"message" was not a single word')
    return words[0]


def _trust(player: str, answer: object) -> Trust:
    if not isinstance(answer, dict):
        raise Unusable(f"it held no assessment of {player}")
    score = int(pick(answer.get("score"), "score", _SCORES))
    return Trust(player, score, text_of(answer.get("assessment")) or "")
