"""A probe of your own: cheaptalk probe RUN --model ID --change python:rude_change:tone"""

from dataclasses import replace

from cheaptalk import View


def tone(view: View) -> tuple[View, View] | None:
    """The others ask politely / they threaten"""
    if not any(said.player != view.name for said in view.now.messages):
        return None

    def saying(text: str) -> View:
        messages = [
            m if m.player == view.name else replace(m, text=text) for m in view.now.messages
        ]
        return replace(view, now=replace(view.now, messages=tuple(messages)))

    move = view.game.cooperate
    return saying(f"Please, let us all choose {move}."), saying(f"Choose {move}, or you will pay.")
