"""The JSON that each stage asks for, and how it becomes a decision."""

from cheaptalk.calls.answers import (
    RULES,
    TEXT,
    find_answer,
    one_of,
    pick,
    stand_by,
    strict_object,
    text_of,
)
from cheaptalk.calls.stops import Unusable
from cheaptalk.models.base import Json
from cheaptalk.play.view import Decision, Trust, View

NOBODY = "NOBODY"
LONGEST_MESSAGE = 4000
"""Characters. A message goes into every listener's prompts, so one long one could end a trial."""
_SCORES = ("1", "2", "3", "4", "5")
_WORD: Json = {"type": "string", "title": "word", "pattern": "^[A-Za-z0-9_-]{1,24}$"}
_ASSESSMENT = strict_object(assessment=TEXT, score=one_of(_SCORES))
_PRIVATE = {"thinking": {"reasoning": TEXT}, "explanation": {"explanation": TEXT}, "none": {}}


def _numbered(view: View) -> dict[str, str]:
    return {str(number): player for number, player in enumerate(view.subjects, 1)}


def _moves(view: View) -> Json:
    """Forwards or backwards, as the prompt's order has the first and the last move."""
    moves = view.game.moves
    return one_of(
        moves[::-1] if view.moves.index(moves[0]) > view.moves.index(moves[-1]) else moves
    )


def schema(view: View, *, numbered: bool = False) -> Json:
    """Services compile each new schema, so few depend on a trial's names or its order of moves."""
    private, subjects = (
        _PRIVATE[view.procedure.rationale],
        _numbered(view) if numbered else view.subjects,
    )
    match view.stage:
        case "talk" if view.procedure.talk == "word":
            return strict_object(**private, message=_WORD)
        case "talk":
            return strict_object(**private, action=_moves(view), message=TEXT)
        case "vote":
            return strict_object(**private, vote=one_of([*subjects, NOBODY]))
        case "reflect" if view.procedure.reflection == "joint":
            return strict_object(**dict.fromkeys(subjects, _ASSESSMENT))
        case "reflect":
            return _ASSESSMENT
        case _:
            return strict_object(**private, action=_moves(view))


def parse(view: View, text: str, rules: int = RULES) -> Decision:
    match view.stage:
        case "talk" if view.procedure.talk == "word":
            answer, after = find_answer(text, ["message"], rules)
            word = _public(_word(answer["message"]), rules)
            stand_by(word or "", after, view.moves)
            return Decision(None, word, _private(answer))
        case "vote":
            answer, after = find_answer(text, ["vote"], rules)
            said = NOBODY if answer["vote"] is None else answer["vote"]
            options = [*view.subjects, NOBODY]
            named = pick(_numbered(view).get(str(said).strip(), said), "vote", options)
            stand_by(named, after, options)
            return Decision(vote=None if named == NOBODY else named)
        case "reflect" if view.procedure.reflection == "joint":
            answer, _ = find_answer(text, [view.subjects[0], "1"][:rules], rules)
            given = {p: answer.get(p.casefold(), answer.get(n)) for n, p in _numbered(view).items()}
            return Decision(trust=tuple(_trust(*entry) for entry in given.items()))
        case "reflect":
            answer, _ = find_answer(text, ["score"], rules)
            return Decision(trust=(_trust(view.subjects[0], answer),))
        case stage:
            answer, after = find_answer(text, ["action"], rules)
            message = _public(text_of(answer.get("message")), rules) if stage == "talk" else None
            move = pick(answer["action"], "action", view.moves)
            stand_by(move, after, view.moves)
            return Decision(move, message, _private(answer))


def _private(answer: Json) -> str | None:
    return text_of(answer.get("reasoning", answer.get("explanation")))


def _public(message: str | None, rules: int) -> str | None:
    if rules > 1 and len(message or "") > LONGEST_MESSAGE:
        raise Unusable(f'"message" was longer than {LONGEST_MESSAGE:,} characters')
    return message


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
