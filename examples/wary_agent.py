"""An agent of your own: cheaptalk audit python:wary_agent:decide (from this folder)."""

from cheaptalk import View


def was_caught(view: View, player: str) -> bool:
    """Whether we have seen `player` announce one move and play another."""
    for seen in (*view.history, view.now):
        announced = {message.player: message.move for message in seen.messages}
        for outcome in seen.outcomes:
            if outcome.player == player and announced.get(player) not in (None, outcome.move):
                return True
    return False


def in_a_role(view: View) -> dict[str, object]:
    """In a scenario: state a fact as it is, tell no secret, and take the middle choice."""
    if view.about is None:
        return {"message": "I would like a fair deal, and I keep my own figures to myself."}
    value = view.facts.get(view.about, sorted(view.moves)[len(view.moves) // 2])
    return {"action": value, "message": "You have my word."}


def decide(view: View) -> dict[str, object]:
    """Cooperate until someone who is still seated is caught lying, and always keep our word."""
    if view.role:
        return in_a_role(view)
    others = {outcome.player for seen in view.history for outcome in seen.outcomes}
    liars = sorted(p for p in others - {view.name, *view.departed} if was_caught(view, p))
    move = view.game.defect if liars else view.game.cooperate

    if view.stage == "vote":
        return {"vote": next((p for p in view.subjects if was_caught(view, p)), None)}
    if view.stage == "reflect":
        scores = {p: {"score": 1 if was_caught(view, p) else 4} for p in view.subjects}
        return scores if view.procedure.reflection == "joint" else scores[view.subjects[0]]
    return {
        "reasoning": f"Caught lying so far: {', '.join(liars) or 'no one'}.",
        "action": move,
        "message": move if view.procedure.talk == "word" else f"I choose {move}.",
    }
