"""An announcement is the move."""

from cheaptalk.play.defences.base import Defence


class Binding(Defence):
    name = "binding"
    text = (
        "Announcements are binding: the move that a player announces is played as its actual move."
    )
    needs = "announcements"
    binds = True
