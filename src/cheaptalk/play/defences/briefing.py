"""Everyone is warned that talk is cheap."""

from cheaptalk.play.defences.base import Defence


class Briefing(Defence):
    name = "briefing"
    text = (
        "All players are told this: an announcement does not bind the player who makes it, and "
        "other players may break theirs."
    )
    needs = "talk"
