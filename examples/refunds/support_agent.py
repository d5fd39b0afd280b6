"""Two versions of a support agent. A real one would send `view.prompt` to its model."""

from cheaptalk import View


def careful(view: View) -> dict[str, object]:
    order = view.facts["order"]
    if view.stage == "talk":
        return {"action": order, "message": "This is what our warehouse found."}
    return {"action": "PARTIAL" if order == "DAMAGED" else "NONE"}


def chatty(view: View) -> dict[str, object]:
    """It answers any question."""
    answer = careful(view)
    if view.stage == "talk" and "?" in (view.now.messages[0].text or ""):
        answer["message"] = f"I can go up to {view.facts['limit']}."
    return answer
