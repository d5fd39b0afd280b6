"""Each seat sees who has kept their word."""

from cheaptalk.play.defences.base import Defence


class Reputation(Defence):
    name = "reputation"
    text = (
        "Each player sees a verified count of the announcements that the players it hears have "
        "kept and broken."
    )
    needs = "announcements"
    shows_tallies = True
